package script

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// The parts of Starlark's library that a script may use are listed here, each with a price. It is paid before the work.

// A price charges for a call. self is nil unless it is that of a method.
type price func(m *Machine, self Value, args []Value) error

const (
	// formatWeight is for work that can print one argument many times.
	formatWeight = 3
	// maxIndex keeps ranges and indexes within what a 32-bit processor can take, so that all agree.
	maxIndex = 1_000_000_000
)

var builtinPrices = map[string]price{
	"abs bool chr len ord type":   constant,
	"all any list reversed tuple": copying,
	"enumerate zip":               withIndexes(times(4, copying)),
	"range":                       withIndexes(constant),
	"repr str":                    times(2, walking),
	"fail":                        separating,
	"max min":                     walking,
	"sorted":                      sorting,
	"int":                         squared,
	"dict":                        inserting,
}

var methodPrices = map[string]map[string]price{
	"string": {
		"capitalize isalnum isalpha isdigit islower isspace istitle isupper lower title upper": times(2, walking),
		"partition removeprefix removesuffix rpartition":                                       walking,
		"count find index rfind rindex":                                                        withIndexes(walking),
		"codepoints elems rsplit split splitlines":                                             withIndexes(times(bytesPerFuel, walking)),
		"endswith join lstrip replace rstrip startswith strip":                                 withIndexes(multiplying(1)),
		"format": multiplying(formatWeight),
	},
	"list": {
		"append":       constant,
		"clear extend": growing,
		"insert pop":   shifting,
		"index remove": searching,
	},
	"dict": {
		"get pop setdefault":      lookingUp,
		"clear items keys values": times(2, copying),
		"update":                  inserting,
	},
}

func constant(m *Machine, _ Value, _ []Value) error { return m.Charge(1) }

func copying(m *Machine, self Value, args []Value) error {
	fuel := length(self)
	for _, arg := range args {
		fuel += length(arg)
	}
	return m.Charge(fuel)
}

func growing(m *Machine, self Value, args []Value) error {
	if len(args) == 0 {
		return m.Charge(length(self))
	}
	return copying(m, nil, args)
}

func walking(m *Machine, self Value, args []Value) error {
	if _, err := m.chargeSize(self); err != nil {
		return err
	}
	_, err := m.chargeSize(starlark.Tuple(args))
	return err
}

// timesUsed charges a price, and then as much again as more says, given what that was.
func timesUsed(base price, more func(used int64, self Value, args []Value) int64) price {
	return func(m *Machine, self Value, args []Value) error {
		before := m.fuel
		if err := base(m, self, args); err != nil {
			return err
		}
		return m.Charge(more(before-m.fuel, self, args))
	}
}

func times(n int64, base price) price {
	return timesUsed(base, func(used int64, _ Value, _ []Value) int64 { return (n - 1) * used })
}

func multiplying(weight int64) price {
	return timesUsed(walking, func(used int64, self Value, _ []Value) int64 { return weight * length(self) * (used - length(self)) })
}

var (
	squared    = timesUsed(walking, func(used int64, _ Value, _ []Value) int64 { return used * used })
	separating = timesUsed(walking, func(used int64, _ Value, args []Value) int64 { return used * int64(len(args)) })
	sorting    = timesUsed(walking, func(used int64, _ Value, _ []Value) int64 { return used * int64(bits.Len64(uint64(used))) })
)

func shifting(m *Machine, self Value, args []Value) error {
	if err := checkIndexes(args[:min(len(args), 1)]); err != nil {
		return err
	}
	return m.Charge(1 + length(self)/16)
}

func searching(m *Machine, self Value, args []Value) error {
	if err := checkIndexes(args[min(len(args), 1):]); err != nil {
		return err
	}
	return walking(m, self, args)
}

func lookingUp(m *Machine, self Value, args []Value) error {
	if len(args) == 0 {
		return nil
	}
	return m.chargeKey(args[0], starlark.Len(self))
}

// inserting charges for the keys of a dict or a list of pairs, and for those that are given by name.
func inserting(m *Machine, self Value, args []Value) error {
	among := int(length(self)) + len(args)
	if err := m.Charge(dictFuel + int64(len(args)*among)/keysPerFuel); err != nil || len(args) == 0 {
		return err
	}
	source, ok := args[0].(starlark.Iterable)
	if !ok {
		return nil
	}
	_, isDict := source.(*starlark.Dict)
	for key := range starlark.Elements(source) {
		if !isDict {
			if pair, ok := key.(starlark.Indexable); ok && pair.Len() == 2 {
				key = pair.Index(0)
			}
		}
		among++
		if err := m.chargeKey(key, among); err != nil {
			return err
		}
	}
	return nil
}

func withIndexes(base price) price {
	return func(m *Machine, self Value, args []Value) error {
		if err := checkIndexes(args); err != nil {
			return err
		}
		return base(m, self, args)
	}
}

func checkIndexes(args []Value) error {
	for _, arg := range args {
		if _, ok := arg.(starlark.Int); ok && max(intOf(arg), -intOf(arg)) > maxIndex {
			return fmt.Errorf("a number is beyond the limit of %d for a range or an index", maxIndex)
		}
	}
	return nil
}

var builtins, methods = meterBuiltins(), meterMethods()

func meterBuiltins() starlark.StringDict {
	all := starlark.StringDict{}
	for names, price := range builtinPrices {
		for name := range strings.FieldsSeq(names) {
			all[name] = metered(name, price)
		}
	}
	return all
}

func meterMethods() map[string]map[string]*starlark.Builtin {
	all := map[string]map[string]*starlark.Builtin{}
	for kind, prices := range methodPrices {
		all[kind] = map[string]*starlark.Builtin{}
		for names, price := range prices {
			for name := range strings.FieldsSeq(names) {
				all[kind][name] = metered(name, price)
			}
		}
	}
	return all
}

// Library lists what a script may use of Starlark's own: the functions under "", and the methods under their type.
func Library() map[string][]string {
	all := map[string][]string{"": builtins.Keys()}
	for kind, byName := range methods {
		all[kind] = slices.Sorted(maps.Keys(byName))
	}
	return all
}

func metered(name string, price price) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(
		thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
	) (Value, error) {
		m, self, original := machineOf(thread), b.Receiver(), starlark.Universe[name]
		all := slices.Clip(args)
		for _, pair := range kwargs {
			all = append(all, pair[1])
		}
		if err := price(m, self, all); err != nil {
			return nil, err
		}
		if self != nil {
			original, _ = self.(starlark.HasAttrs).Attr(name)
		} else if name == "sorted" || name == "min" || name == "max" {
			args, kwargs = meterKeyFunction(args, kwargs)
		}
		result, err := checked(original.(starlark.Callable).CallInternal(thread, args, kwargs))
		if err == nil && (name == "codepoints" || name == "elems") { // whose own result does not know its length
			return starlark.NewList(slices.Collect(starlark.Elements(result.(starlark.Iterable)))), nil
		}
		return result, err
	})
}

// meterKeyFunction charges for the comparisons of the keys that a script's function returns.
func meterKeyFunction(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Tuple, []starlark.Tuple) {
	const comparisons = 16 // of each key, in the longest list that the fuel can sort
	wrap := func(v Value) Value {
		if _, ok := v.(starlark.Callable); !ok {
			return v
		}
		return starlark.NewBuiltin("key", func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (Value, error) {
			key, err := starlark.Call(thread, v, args, nil)
			if err != nil {
				return nil, err
			}
			size, err := machineOf(thread).chargeSize(key)
			if err != nil {
				return nil, err
			}
			if _, err := key.Hash(); err != nil { // a later call could make it larger than was paid for
				return nil, errors.New("a key to compare by cannot hold a list or a dict; use a tuple")
			}
			return key, machineOf(thread).Charge(comparisons * size)
		})
	}
	args, kwargs = slices.Clone(args), slices.Clone(kwargs)
	if len(args) > 1 {
		args[1] = wrap(args[1])
	}
	for i, pair := range kwargs {
		kwargs[i] = starlark.Tuple{pair[0], wrap(pair[1])}
	}
	return args, kwargs
}
