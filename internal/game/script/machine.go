// Package script runs Starlark within bounds. It knows nothing of the game.
//
// Starlark's own step limit does not bound a script, because one step can copy, hash or print a value of any size.
// So the syntax tree is rewritten before it is compiled: each operation that can take long goes through a built-in that
// first charges fuel for its operands. Fuel is counted and never timed, so a script stops at the same point on every machine.
// One unit stands for about a tenth of a microsecond, or a hundred bytes.
package script

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"
)

// A Value is anything that a script can hold.
type Value = starlark.Value

// None is what a function returns if it has no result.
const None = starlark.None

// A Mode says what a script may do to the world.
type Mode int

// The modes.
const (
	Loading Mode = iota // the top level of a file is running, and there is no world yet
	Reading
	Writing
)

// A Machine runs one function at a time. It belongs to one goroutine.
type Machine struct {
	// Context is for the functions of the API.
	Context any

	thread      starlark.Thread
	mode        Mode
	fuel, limit int64
	decoder     jsontext.Decoder
}

const machineKey = "machine"

// NewMachine returns a machine that is not running anything.
func NewMachine(context any) *Machine {
	m := &Machine{Context: context}
	m.thread.SetLocal(machineKey, m)
	return m
}

func machineOf(thread *starlark.Thread) *Machine { return thread.Local(machineKey).(*Machine) }

// ErrNoFuel marks the failure of a script that has done too much.
var ErrNoFuel = errors.New("the script has used up its limit")

// Charge takes fuel before some work is done, and fails if there is too little.
func (m *Machine) Charge(fuel int64) error {
	if fuel > m.fuel {
		m.fuel = 0
		return fmt.Errorf("%w of %d fuel; do less at once, and leave the rest to a timer", ErrNoFuel, m.limit)
	}
	m.fuel -= fuel
	return nil
}

// Call runs a function with so much fuel, and returns how much it has used. The error is an *Error.
func (m *Machine) Call(function Value, mode Mode, fuel int64, args ...Value) (result Value, used int64, err error) {
	err = m.run(mode, fuel, func() (err error) {
		result, err = starlark.Call(&m.thread, function, args, nil)
		return err
	})
	return result, fuel - m.fuel, err
}

// run turns a crash in the interpreter or the API into an error, because no script may stop the server.
func (m *Machine) run(mode Mode, fuel int64, work func() error) (err error) {
	m.mode, m.fuel, m.limit = mode, fuel, fuel
	defer func() {
		switch crash := recover().(type) {
		case nil:
		case runtime.Error:
			err = errorOf(fmt.Errorf("%w: %w", ErrBug, crash))
		default:
			panic(crash)
		}
	}()
	if err := work(); err != nil {
		return errorOf(err)
	}
	return nil
}

// ErrBug marks a failure that is the server's fault.
var ErrBug = errors.New("a bug in the server, please report it")

// An Error says where a script has failed.
type Error struct {
	// Place is the file and the line, like "main.star, line 3". It is "" if that is not known.
	Place string
	// Stack has the functions that were running, the innermost first, like "ring (main.star, line 3)".
	Stack []string
	Err   error
}

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	const maxStack = 8
	text := withHint(strings.ToValidUTF8(fmt.Sprintf("%.300s", e.Err), "?"))
	if e.Place != "" {
		text = e.Place + ": " + text
	}
	if len(e.Stack) > 0 {
		text += "; in " + strings.Join(e.Stack[:min(len(e.Stack), maxStack)], ", called from ")
	}
	return text
}

// ErrorIn returns an error at the first line of a script's function.
func ErrorIn(function Value, err error) *Error {
	return &Error{Place: placeOf(function.(*starlark.Function).Position()), Err: err}
}

func errorOf(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known // from a file that was being loaded
	}
	e := &Error{Err: err}
	failure, ok := errors.AsType[*starlark.EvalError](err)
	for i := 0; ok && i < len(failure.CallStack); i++ {
		frame := failure.CallStack.At(i)
		if frame.Pos.Line == 0 {
			continue // a built-in
		}
		if e.Place == "" {
			e.Place = placeOf(frame.Pos)
		}
		if frame.Name != "<toplevel>" {
			e.Stack = append(e.Stack, fmt.Sprintf("%.64s (%s)", frame.Name, shortPlaceOf(frame.Pos)))
		}
	}
	return e
}
