package jsonfile

import (
	"bytes"
	"cmp"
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

// A Checker is a string type that validates its own value.
type Checker interface{ Check() error }

// A validator reads JSON tokens and compares them with a Go type, without storing any value. It refuses
// what the JSON library would accept: null, missing keys and values out of range. It also reports the library's
// own errors, such as a wrong type, in words for people who do not know Go.
type validator struct {
	dec     *jsontext.Decoder
	rewrite *rewrite // nil for strict text
}

// bounds apply to an integer field, and to the integers in a list or map field.
type bounds struct{ min, max int64 }

var anyInteger = bounds{-MaxInteger, MaxInteger}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// validate checks that text is a single JSON value that fits the type t. For loose text, r collects the strict form.
func validate(text []byte, t reflect.Type, r *rewrite) error {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBuffer(text))

	err := validator{dec, r}.checkValue(t, anyInteger)
	if errors.Is(err, io.EOF) {
		return &pathError{problem: "the text is empty"}
	}
	if err == nil {
		if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
			return &pathError{offset: dec.InputOffset(), problem: "more text follows the end"}
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		e := &pathError{
			path:    slices.Collect(syntax.JSONPointer.Tokens()),
			offset:  syntax.ByteOffset,
			problem: syntax.Err.Error(),
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			e.problem = "the text is cut short"
		} else if errors.Is(err, jsontext.ErrDuplicateName) {
			e.problem = "duplicate key"
			if r != nil && r.holdsSecrets && len(r.mistakes) > 0 {
				e.path = nil // it may be an unknown key, which may be a secret
			}
		} else if r != nil {
			// The syntax of loose text has been checked, but not its characters.
			e.problem = "this is not UTF-8 text; save the file as plain text in UTF-8"
		}
		return e
	}
	return err
}

func (v validator) errorf(format string, args ...any) *pathError {
	return &pathError{path: slices.Collect(v.dec.StackPointer().Tokens()), problem: fmt.Sprintf(format, args...)}
}

// report returns the mistake if validation is to stop at it. In loose text it is noted, and validation goes on.
func (v validator) report(mistake *pathError) error {
	if v.rewrite == nil || len(v.rewrite.mistakes) == MaxProblems {
		return mistake
	}
	v.rewrite.mistakes = append(v.rewrite.mistakes, mistake)
	return nil
}

func (v validator) checkValue(t reflect.Type, b bounds) error {
	if t == reflect.TypeFor[jsontext.Value]() {
		return v.dec.SkipValue()
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if v.rewrite != nil && !opens(v.dec.PeekKind(), t) {
		return v.rewriteValue(t, b)
	}
	token, err := v.dec.ReadToken()
	if err != nil {
		return err
	}
	kind := token.Kind()
	switch t.Kind() {
	case reflect.Struct:
		if kind == '{' {
			return v.checkStruct(fieldsOf(t))
		}
	case reflect.Map:
		if kind == '{' {
			return v.checkMap(t, b)
		}
	case reflect.Slice, reflect.Array:
		if kind == '[' {
			return v.checkList(t, b)
		}
	case reflect.String:
		if kind == '"' {
			return v.checkString(t, token)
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
		n, err := strconv.ParseInt(token.String(), 10, 64)
		if kind == '0' && err == nil && b.min <= n && n <= b.max {
			return nil
		}
	}
	return v.errorf("must be %s, not %s", describeType(t, b), describeToken(token))
}

// describeType says which values a type allows, for an error.
func describeType(t reflect.Type, b bounds) string {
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
		description := fmt.Sprintf("a whole number from %d to %d", b.min, b.max)
		return strings.ReplaceAll(description, "9007199254740992", "2^53")
	}
}

func describeToken(token jsontext.Token) string {
	if token.Kind() == '"' {
		return fmt.Sprintf("the string %.40q", token.String())
	}
	return cmp.Or(notScalars[token.Kind()], fmt.Sprintf("%.40s", token.String()))
}

func (v validator) checkString(t reflect.Type, token jsontext.Token) error {
	if !t.Implements(reflect.TypeFor[Checker]()) {
		return nil
	}
	if err := reflect.ValueOf(token.String()).Convert(t).Interface().(Checker).Check(); err != nil {
		return v.report(v.errorf("%v", err))
	}
	return nil
}

func (v validator) checkList(t reflect.Type, b bounds) error {
	length := 0
	for ; v.dec.PeekKind() != ']'; length++ {
		if err := v.checkValue(t.Elem(), b); err != nil {
			return err
		}
	}
	_, err := v.dec.ReadToken()
	if err == nil && t.Kind() == reflect.Array && length != t.Len() {
		return v.errorf("must have %d entries, not %d", t.Len(), length)
	}
	return err
}

func (v validator) checkMap(t reflect.Type, b bounds) error {
	for {
		key, err := v.dec.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		if err := v.checkString(t.Key(), key); err != nil {
			return err
		}
		if err := v.checkValue(t.Elem(), b); err != nil {
			return err
		}
	}
}

func (v validator) checkStruct(fields []field) error {
	var seen uint64 // bit i is set if fields[i] was present, perhaps misspelt
	for position := 1; ; position++ {
		key, err := v.dec.ReadToken()
		if err != nil {
			return err
		}
		if key.Kind() == '}' {
			break
		}
		name := key.String()
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			if err := v.skipUnknownKey(name, position, fields); err != nil {
				return err
			}
			if meant := meantField(name, fields); meant >= 0 {
				seen |= 1 << meant
			}
			continue
		}
		seen |= 1 << i
		if err := v.checkValue(fields[i].typ, fields[i].bounds); err != nil {
			return err
		}
	}
	for i, f := range fields {
		if seen&(1<<i) != 0 || f.optional || v.rewrite != nil && v.rewrite.partial {
			continue
		}
		mistake := v.errorf("the key %q is missing", f.name)
		mistake.missing = f.name
		if err := v.report(mistake); err != nil {
			return err
		}
	}
	return nil
}

// A field is a key of a JSON object, as a struct field's tags declare it.
type field struct {
	name     string
	typ      reflect.Type
	optional bool
	bounds   bounds
}

func fieldNames(fields []field) string {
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
