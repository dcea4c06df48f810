package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A Checker knows whether its own value is allowed.
type Checker interface{ Check() error }

// A shape walks JSON text beside a Go type. It refuses what the library would
// let pass (null, missing keys, values out of range), and words the rest for
// people who do not know Go.
type shape struct {
	dec     *jsontext.Decoder
	partial bool
	rewrite *rewrite // nil for strict text
}

// bounds apply to an integer field, and to the integers in a list or map field.
type bounds struct{ min, max int64 }

var anyInteger = bounds{-MaxInteger, MaxInteger}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

func checkShape(text []byte, t reflect.Type, partial bool, r *rewrite) error {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBuffer(text))

	err := shape{dec, partial, r}.value(t, anyInteger)
	if errors.Is(err, io.EOF) {
		return &fault{problem: "it is empty"}
	}
	if err == nil {
		if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
			return &fault{offset: dec.InputOffset(), problem: "more text follows the end"}
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		e := &fault{path: slices.Collect(syntax.JSONPointer.Tokens()), offset: syntax.ByteOffset, problem: syntax.Err.Error()}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			e.problem = "the text is cut short"
		} else if errors.Is(err, jsontext.ErrDuplicateName) {
			e.problem = "duplicate key"
		} else if r != nil {
			e.problem = notUTF8 // the syntax of loose text has been checked, but not its characters
		}
		return e
	}
	return err
}

func (s shape) errorf(format string, args ...any) error {
	return &fault{path: slices.Collect(s.dec.StackPointer().Tokens()), problem: fmt.Sprintf(format, args...)}
}

func (s shape) value(t reflect.Type, b bounds) error {
	if t == reflect.TypeFor[jsontext.Value]() {
		return s.dec.SkipValue()
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s.rewrite != nil && slices.Contains([]jsontext.Kind{'"', '0', 't', 'f'}, s.dec.PeekKind()) {
		return s.looseValue(t, b)
	}
	token, err := s.dec.ReadToken()
	if err != nil {
		return err
	}
	switch kind := token.Kind(); t.Kind() {
	case reflect.Struct:
		if kind == '{' {
			return s.object(fieldsOf(t))
		}
	case reflect.Map:
		if kind == '{' {
			return s.dictionary(t, b)
		}
	case reflect.Slice, reflect.Array:
		if kind == '[' {
			return s.list(t, b)
		}
	case reflect.String:
		if kind == '"' {
			return s.text(t, token)
		}
	case reflect.Bool:
		if kind == 't' || kind == 'f' {
			return nil
		}
	case reflect.Uint64:
		if _, err := strconv.ParseUint(token.String(), 10, 64); kind == '0' && err == nil {
			return nil
		}
	default:
		if n, err := strconv.ParseInt(token.String(), 10, 64); kind == '0' && err == nil && b.min <= n && n <= b.max {
			return nil
		}
	}
	return s.errorf("must be %s, not %s", wanted(t, b), describe(token))
}

// wanted describes the values of a type.
func wanted(t reflect.Type, b bounds) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Uint64:
		return "a whole number from 0 to 2^64-1"
	default:
		return strings.ReplaceAll(fmt.Sprintf("a whole number from %d to %d", b.min, b.max), "9007199254740992", "2^53")
	}
}

func describe(token jsontext.Token) string {
	switch token.Kind() {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return fmt.Sprintf("the string %.40q", token.String())
	default:
		return fmt.Sprintf("%.40s", token.String())
	}
}

func (s shape) text(t reflect.Type, token jsontext.Token) error {
	if !t.Implements(reflect.TypeFor[Checker]()) {
		return nil
	}
	if err := reflect.ValueOf(token.String()).Convert(t).Interface().(Checker).Check(); err != nil {
		return s.errorf("%v", err)
	}
	return nil
}

func (s shape) list(t reflect.Type, b bounds) error {
	length := 0
	for ; s.dec.PeekKind() != ']'; length++ {
		if err := s.value(t.Elem(), b); err != nil {
			return err
		}
	}
	_, err := s.dec.ReadToken()
	if err == nil && t.Kind() == reflect.Array && length != t.Len() {
		return s.errorf("must have %d entries, not %d", t.Len(), length)
	}
	return err
}

func (s shape) dictionary(t reflect.Type, b bounds) error {
	for {
		key, err := s.dec.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		if err := s.text(t.Key(), key); err != nil {
			return err
		}
		if err := s.value(t.Elem(), b); err != nil {
			return err
		}
	}
}

func (s shape) object(fields []field) error {
	var seen uint64
	for position := 1; ; position++ {
		key, err := s.dec.ReadToken()
		if err != nil {
			return err
		}
		if key.Kind() == '}' {
			break
		}
		name := key.String()
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			return s.unknownKey(name, position, fields)
		}
		seen |= 1 << i
		if err := s.value(fields[i].typ, fields[i].bounds); err != nil {
			return err
		}
	}
	for i, f := range fields {
		if seen&(1<<i) == 0 && !f.optional && !s.partial {
			return s.errorf("the key %q is missing", f.name)
		}
	}
	return nil
}

type field struct {
	name     string
	typ      reflect.Type
	optional bool
	bounds   bounds
}

func names(fields []field) string {
	if len(fields) == 0 {
		return "none"
	}
	list := make([]string, len(fields))
	for i, f := range fields {
		list[i] = f.name
	}
	return strings.Join(list, ", ")
}

var fieldCache sync.Map // reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, sf := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		f := field{name: name, typ: sf.Type, optional: options == "omitzero", bounds: anyInteger}
		if n, err := strconv.ParseInt(sf.Tag.Get("min"), 10, 64); err == nil {
			f.bounds.min = n
		}
		if n, err := strconv.ParseInt(sf.Tag.Get("max"), 10, 64); err == nil {
			f.bounds.max = n
		}
		fields = append(fields, f)
	}
	fieldCache.Store(t, fields)
	return fields
}
