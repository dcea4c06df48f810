package script

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"
)

// MaxValueBytes is the most JSON that one saved value may have.
const MaxValueBytes = 8 << 10

var errValueTooLarge = fmt.Errorf("the value is larger than the limit of %d KiB of JSON", MaxValueBytes>>10)

// Encode returns a copy of a value as JSON. A dict keeps its order, and a tuple becomes a list.
func (m *Machine) Encode(v Value) ([]byte, error) {
	text, err := appendJSON(nil, v, 0)
	if err == nil && len(text) > MaxValueBytes {
		err = errValueTooLarge
	}
	if fuelErr := m.Charge(int64(len(text)) / 2); err == nil {
		err = fuelErr
	}
	return text, err
}

func appendJSON(text []byte, v Value, depth int) (_ []byte, err error) {
	if depth > maxNesting/2 {
		return text, fmt.Errorf("a saved value may be nested only %d deep", maxNesting/2)
	}
	if len(text) > MaxValueBytes {
		return text, errValueTooLarge
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return append(text, "null"...), nil
	case starlark.Bool:
		return strconv.AppendBool(text, bool(v)), nil
	case starlark.Int:
		return strconv.AppendInt(text, intOf(v), 10), nil
	case starlark.String:
		if len(v) > MaxValueBytes {
			return text, errValueTooLarge
		}
		text, _ = jsontext.AppendQuote(text, string(v)) // it replaces what is not UTF-8
		return text, nil
	case *starlark.List, starlark.Tuple:
		text = append(text, '[')
		for item := range starlark.Elements(v.(starlark.Iterable)) {
			if text, err = appendJSON(separated(text), item, depth+1); err != nil {
				return text, err
			}
		}
		return append(text, ']'), nil
	case *starlark.Dict:
		return appendDict(text, v, depth)
	}
	return text, fmt.Errorf("a %s cannot be saved, but only None, bools, integers, strings, lists and dicts", v.Type())
}

func appendDict(text []byte, dict *starlark.Dict, depth int) (_ []byte, err error) {
	text = append(text, '{')
	for key, value := range dict.Entries() {
		name, ok := key.(starlark.String)
		if !ok || (Args{key}).Text(0) != string(name) {
			return text, fmt.Errorf("a saved dict's keys must be strings of whole characters, and one is a %s", key.Type())
		}
		if text, err = appendJSON(separated(text), key, depth+1); err == nil {
			text, err = appendJSON(append(text, ':'), value, depth+1)
		}
		if err != nil {
			return text, err
		}
	}
	return append(text, '}'), nil
}

// separated adds a comma, unless a list or an object has just begun.
func separated(text []byte) []byte {
	if last := text[len(text)-1]; last == '[' || last == '{' {
		return text
	}
	return append(text, ',')
}

// Decode returns a new value. The text may come from a save that was edited by hand. No text at all is None.
func (m *Machine) Decode(text []byte) (Value, error) {
	if len(text) == 0 {
		return None, nil
	}
	if err := m.Charge(int64(len(text)) / 4); err != nil {
		return nil, err
	}
	m.decoder.Reset(bytes.NewBuffer(text))
	return m.decodeValue(0)
}

func (m *Machine) decodeValue(depth int) (Value, error) {
	token, err := m.decoder.ReadToken()
	if err == nil {
		err = m.Charge(2)
	}
	if err == nil && depth > maxNesting {
		err = errTooDeep
	}
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 'n':
		return None, nil
	case 't', 'f':
		return starlark.Bool(token.Bool()), nil
	case '"':
		return starlark.String(token.String()), nil
	case '0':
		n, err := strconv.ParseInt(token.String(), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the saved number %.30s is not an integer", token.String())
		}
		return checked(starlark.MakeInt64(n), nil)
	}
	isList := token.Kind() == '['
	var items []Value
	for kind := m.decoder.PeekKind(); kind != ']' && kind != '}'; kind = m.decoder.PeekKind() {
		item, err := m.decodeValue(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := m.decoder.ReadToken(); err != nil || isList {
		return starlark.NewList(items), err
	}
	dict := starlark.NewDict(len(items) / 2)
	err = m.Charge(dictFuel + int64(len(items)*len(items))/(32*keysPerFuel))
	for i := 0; i < len(items) && err == nil; i += 2 {
		err = dict.SetKey(items[i], items[i+1])
	}
	return dict, err
}

// Format returns a value as text, in the way that str does.
func (m *Machine) Format(v Value) (string, error) {
	text, err := starlark.Call(&m.thread, builtins["str"], starlark.Tuple{v}, nil)
	if err != nil {
		return "", err
	}
	return Args{text}.Text(0), nil
}
