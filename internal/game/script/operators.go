package script

import (
	"cmp"
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// maxCallDepth keeps Go's stack small. Starlark has no recursion, but a file can have thousands of functions.
const maxCallDepth = 100

// The names of the built-ins that the rewritten tree calls. No source can spell them.
const (
	fuelName    = "$fuel"
	binaryName  = "$binary"
	inPlaceName = "$inPlace"
	numberName  = "$number"
	keyName     = "$key"
	indexName   = "$index"
	sliceName   = "$slice"
	memberName  = "$member"
)

var operators = map[string]func(m *Machine, args starlark.Tuple) (Value, error){
	fuelName: func(m *Machine, args starlark.Tuple) (Value, error) {
		if m.thread.CallStackDepth() > maxCallDepth {
			return nil, fmt.Errorf("functions call each other more than %d deep", maxCallDepth)
		}
		return starlark.True, m.Charge(intOf(args[0]) + int64(m.thread.CallStackDepth())/8)
	},
	binaryName: func(m *Machine, args starlark.Tuple) (Value, error) {
		return m.binary(syntax.Token(intOf(args[0])), args[1], args[2])
	},
	inPlaceName: func(m *Machine, args starlark.Tuple) (Value, error) {
		op := syntax.Token(intOf(args[0]))
		if list, ok := args[1].(*starlark.List); ok && op == syntax.PLUS {
			_, err := starlark.Call(&m.thread, methods["list"]["extend"].BindReceiver(list), args[2:], nil)
			return list, err
		}
		return m.binary(op, args[1], args[2])
	},
	numberName: func(_ *Machine, args starlark.Tuple) (Value, error) { return checked(args[0], nil) },
	keyName: func(m *Machine, args starlark.Tuple) (Value, error) {
		return args[0], m.chargeKey(args[0], int(intOf(args[1])))
	},
	indexName: func(m *Machine, args starlark.Tuple) (Value, error) { //nolint:unparam // all operators have one type
		if dict, ok := args[0].(*starlark.Dict); ok {
			return meteredDict{dict, m}, nil
		}
		return args[0], nil
	},
	sliceName: func(m *Machine, args starlark.Tuple) (Value, error) {
		if args[0].Type() == "range" { // its steps could overflow, and differently on each processor
			return nil, errors.New("a range cannot be sliced; make it a list first")
		}
		return args[0], m.Charge(length(args[0]))
	},
	memberName: func(m *Machine, args starlark.Tuple) (Value, error) {
		name := string(args[1].(starlark.String))
		if object, ok := args[0].(Object); ok {
			return object.member(m, name)
		}
		if method := methods[args[0].Type()][name]; method != nil {
			return method.BindReceiver(args[0]), nil
		}
		return nil, fmt.Errorf("%s has no .%s", args[0].Type(), name)
	},
}

// intOf takes an integer that is within the limit.
func intOf(v Value) int64 {
	n, _ := v.(starlark.Int).Int64()
	return n
}

func (m *Machine) binary(op syntax.Token, x, y Value) (Value, error) {
	_, isNumberX := x.(starlark.Int)
	_, isNumberY := y.(starlark.Int)
	if !isNumberX || !isNumberY {
		if err := m.chargeOperands(op, x, y); err != nil {
			return nil, err
		}
	}
	switch op {
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.GT, syntax.LE, syntax.GE:
		holds, err := starlark.Compare(op, x, y)
		return starlark.Bool(holds), err
	default:
		return checked(starlark.Binary(op, x, y))
	}
}

func (m *Machine) chargeOperands(op syntax.Token, x, y Value) error {
	dict, isDict := y.(*starlark.Dict)
	countX, isCountX := x.(starlark.Int)
	countY, isCountY := y.(starlark.Int)
	switch {
	case op == syntax.PLUS:
		return m.Charge(length(x) + length(y))
	case op == syntax.STAR && isCountX:
		return m.chargeRepeat(y, countX)
	case op == syntax.STAR && isCountY:
		return m.chargeRepeat(x, countY)
	case op == syntax.PIPE && isDict:
		return errors.New("| works only on numbers; use update for a dict")
	case (op == syntax.IN || op == syntax.NOT_IN) && isDict:
		return m.chargeKey(x, dict.Len())
	}
	sizeX, errX := m.chargeSize(x)
	sizeY, errY := m.chargeSize(y)
	if errX == nil && errY == nil && op == syntax.PERCENT && isDict { // a format can name one key many times
		return m.Charge(formatWeight * sizeX * sizeY)
	}
	if errX == nil && errY == nil && op == syntax.PERCENT {
		return m.Charge(formatWeight * sizeY)
	}
	return cmp.Or(errX, errY)
}

func (m *Machine) chargeRepeat(v Value, count starlark.Int) error {
	times := min(max(intOf(count), 0), 1<<30)
	if text, ok := v.(starlark.String); ok {
		return m.Charge(1 + int64(len(text))*times/bytesPerFuel)
	}
	return m.Charge((length(v) - 1) * times)
}

// A meteredDict stands in for a dict while it is indexed.
type meteredDict struct {
	*starlark.Dict
	m *Machine
}

func (d meteredDict) Get(key Value) (Value, bool, error) {
	if err := d.m.chargeKey(key, d.Len()); err != nil {
		return nil, false, err
	}
	return d.Dict.Get(key)
}

func (d meteredDict) SetKey(key, value Value) error {
	if err := d.m.chargeKey(key, d.Len()); err != nil {
		return err
	}
	return d.Dict.SetKey(key, value)
}
