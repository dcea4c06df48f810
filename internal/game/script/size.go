package script

import (
	"fmt"

	"go.starlark.net/starlark"
)

const (
	// maxInteger is the largest that JSON holds exactly.
	maxInteger = 1 << 53
	// maxNesting bounds every walk of a value, so a value that contains itself is refused too.
	maxNesting    = 32
	maxNameLength = 64
	// bytesPerFuel is for work that looks at each byte of a string.
	bytesPerFuel = 8
	// keysPerFuel prices a dict as if all its keys had the same hash, because a script can arrange that.
	keysPerFuel = 4
	// bigIntegerFuel is for one beyond 32 bits, which Starlark keeps as a big.Int.
	bigIntegerFuel = 5
	// dictFuel is for making a dict. Even an empty one takes 500 bytes.
	dictFuel = 8
)

var (
	errTooDeep  = fmt.Errorf("a value is nested more than %d deep, or contains itself", maxNesting)
	errTooLarge = fmt.Errorf("a number is beyond the limit of %d", int64(maxInteger))
)

// length is the fuel for copying a value without what it refers to.
func length(v Value) int64 {
	switch v := v.(type) {
	case starlark.String:
		return 1 + int64(len(v))/bytesPerFuel
	case starlark.Int:
		if intOf(v) != int64(int32(intOf(v))) {
			return bigIntegerFuel
		}
	case starlark.Callable, Object:
		return maxNameLength / bytesPerFuel // for printing its name
	}
	return 1 + max(int64(starlark.Len(v)), 0)
}

// chargeSize charges for a walk of all of a value, as hashing, comparing and printing make one, and returns that fuel.
// A part counts each time that it occurs, because sixty steps can build a tuple with 2^60 parts.
func (m *Machine) chargeSize(v Value) (int64, error) {
	before := m.fuel
	err := m.walk(v, 0, false)
	return before - m.fuel, err
}

// walk follows a function to the values that it has captured only for a freeze.
func (m *Machine) walk(v Value, depth int, isFreeze bool) error {
	if depth > maxNesting {
		return errTooDeep
	}
	if err := m.Charge(length(v)); err != nil {
		return err
	}
	var parts []Value
	switch v := v.(type) {
	case starlark.Tuple:
		parts = v
	case *starlark.List:
		for i := range v.Len() {
			if err := m.walk(v.Index(i), depth+1, isFreeze); err != nil {
				return err
			}
		}
	case *starlark.Dict:
		return m.walkDict(v, depth, isFreeze)
	case *starlark.Function:
		for i := 0; isFreeze && i < v.NumParams(); i++ {
			parts = append(parts, v.ParamDefault(i))
		}
		for i := 0; isFreeze && i < v.NumFreeVars(); i++ {
			_, captured := v.FreeVar(i)
			parts = append(parts, captured)
		}
	case *starlark.Builtin:
		if isFreeze {
			parts = append(parts, v.Receiver())
		}
	}
	for _, part := range parts {
		if err := m.walk(part, depth+1, isFreeze); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) walkDict(dict *starlark.Dict, depth int, isFreeze bool) error {
	for key, value := range dict.Entries() {
		before := m.fuel
		err := m.walk(key, depth+1, isFreeze)
		if err == nil && !isFreeze { // comparing two dicts looks each key up
			err = m.Charge((before - m.fuel) * int64(dict.Len()) / (4 * keysPerFuel))
		}
		if err == nil {
			err = m.walk(value, depth+1, isFreeze)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// chargeKey charges for looking a key up among so many.
func (m *Machine) chargeKey(key Value, among int) error {
	size, err := m.chargeSize(key)
	if err != nil {
		return err
	}
	return m.Charge(size * int64(among) / keysPerFuel)
}

// checked refuses an integer beyond the limit. The next operation on one could take any time.
func checked(v Value, err error) (Value, error) {
	if number, ok := v.(starlark.Int); ok && err == nil {
		if n, fits := number.Int64(); !fits || n > maxInteger || n < -maxInteger {
			return nil, errTooLarge
		}
	}
	return v, err
}
