package jsonfile

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json/jsontext"
)

// A Normalizer is a string type with more than one way to write a value.
// In a loose file, Normalize gives the form that is checked and kept.
type Normalizer interface{ Normalize() string }

// A SecretHolder is a type whose JSON contains secrets. A typo can turn a secret
// into a key, so errors do not quote an unknown key that is long enough to be a secret.
type SecretHolder interface{ HoldsSecrets() }

// minSecretLength is the length of the shortest secret, an invite.
const minSecretLength = 8

// A rewrite builds a copy of loose text in which every value has its strict form, such as 8 for "8".
// The validator appends to it at each string, number or boolean, and the JSON library then decodes the copy.
type rewrite struct {
	source       []byte
	copied       int64 // the offset in source up to which result is complete
	result       []byte
	partial      bool // no key is required
	holdsSecrets bool
	mistakes     []*pathError
}

// makeStrict validates loose text against the type that v points to, and returns its strict form. In that form a
// wrong value is null. There is no strict form if a mistake kept the text from being read to its end.
func makeStrict(text []byte, v any, partial bool) (strict []byte, mistakes []*pathError) {
	_, holdsSecrets := v.(SecretHolder)
	r := &rewrite{source: text, partial: partial, holdsSecrets: holdsSecrets}
	err := validate(text, reflect.TypeOf(v).Elem(), r)
	if err == nil {
		return append(r.result, text[r.copied:]...), r.mistakes
	}
	last, ok := errors.AsType[*pathError](err)
	if !ok {
		last = &pathError{problem: err.Error()}
	}
	return nil, append(r.mistakes, last)
}

// opens reports whether a token of this kind opens the object or the list that the type t needs.
func opens(kind jsontext.Kind, t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return kind == '{'
	case reflect.Slice, reflect.Array:
		return kind == '['
	}
	return false
}

// rewriteValue reads a whole value as the type t, and writes its strict form.
func (v validator) rewriteValue(t reflect.Type, b bounds) error {
	raw, err := v.dec.ReadValue()
	if err != nil {
		return err
	}
	value, err := convertScalar(t, b, raw.Kind(), scalarText(raw))
	if err != nil {
		value = nil
		err = v.report(v.errorf("%v", err))
	}
	r := v.rewrite
	end := v.dec.InputOffset()
	r.result = append(r.result, r.source[r.copied:end-int64(len(raw))]...)
	r.result = append(r.result, Encode(value)...)
	r.copied = end
	return err
}

var notScalars = map[jsontext.Kind]string{'{': "an object", '[': "a list", 'n': "null"}

// convertScalar returns the value of type t that a loose string, number or boolean stands for.
func convertScalar(t reflect.Type, b bounds, kind jsontext.Kind, text string) (any, error) {
	if found, ok := notScalars[kind]; ok {
		return nil, fmt.Errorf("must be %s, not %s", describeType(t, b), found)
	}
	switch t.Kind() {
	case reflect.String:
		return convertString(t, kind, text)
	case reflect.Bool:
		if on, ok := booleans[strings.ToLower(strings.TrimSpace(text))]; ok {
			return on, nil
		}
	case reflect.Int, reflect.Int64:
		number := strings.TrimSpace(text)
		if thousandsPattern.MatchString(number) {
			return nil, fmt.Errorf("must be %s; write it without a point or a comma, as %s can be read in two ways",
				describeType(t, b), number)
		}
		if n, ok := parseInteger(number); ok && b.min <= n && n <= b.max {
			return n, nil
		}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.String && kind == '"' {
			only, err := convertString(t.Elem(), kind, text)
			return []string{only}, err
		}
	}
	return nil, fmt.Errorf("must be %s, not %s", describeType(t, b), describeRedacted(kind, text))
}

// convertString normalizes and checks a string. Its errors never quote the value, which may be a secret.
func convertString(t reflect.Type, kind jsontext.Kind, text string) (string, error) {
	as := func(text string) any { return reflect.ValueOf(text).Convert(t).Interface() }
	if normalizer, ok := as(text).(Normalizer); ok {
		text = normalizer.Normalize()
	}
	if checker, ok := as(text).(Checker); ok {
		if err := checker.Check(); err != nil {
			return "", err
		}
	}
	if kind != '"' {
		return "", fmt.Errorf("must be %s; put it in \"double quotes\"", describeType(t, anyInteger))
	}
	return text, nil
}

var booleans = map[string]bool{
	"true": true, "t": true, "yes": true, "on": true, "1": true,
	"false": false, "f": false, "no": false, "off": false, "0": false,
}

var (
	numberPattern = regexp.MustCompile(`^[+-]?\d{1,30}(\.\d{1,30})?([eE][+-]?\d{1,2})?$`)
	// In much of the world 1.000 is a thousand, and 1,000 is one.
	thousandsPattern = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
)

// parseInteger reads 8, 08, 8.0 and 8e0 alike, and rounds nothing.
func parseInteger(text string) (int64, bool) {
	if !numberPattern.MatchString(text) {
		return 0, false
	}
	number, ok := new(big.Rat).SetString(text)
	if !ok || !number.IsInt() || !number.Num().IsInt64() {
		return 0, false
	}
	return number.Num().Int64(), true
}

// describeRedacted describes a value for an error. It quotes only a value that is too short to be a misplaced secret.
func describeRedacted(kind jsontext.Kind, text string) string {
	short := utf8.RuneCountInString(text) < minSecretLength
	switch {
	case kind == '"' && short:
		return fmt.Sprintf("the string %q", text)
	case kind == '"':
		return "this string"
	case short:
		return text
	}
	return "this number"
}

// skipUnknownKey reports the key that was just read, which is the position-th of its object, and skips its value.
func (v validator) skipUnknownKey(key string, position int, fields []field) error {
	if err := v.report(v.unknownKey(key, position, fields)); err != nil {
		return err
	}
	if _, err := v.dec.ReadValue(); err != nil {
		// The decoder's own error would repeat the key, which may be a secret.
		return &pathError{offset: v.dec.InputOffset(), problem: "the value of that key cannot be read"}
	}
	return nil
}

// meantField returns the index of the field of which key is a misspelling, or -1.
func meantField(key string, fields []field) int {
	return slices.IndexFunc(fields, func(f field) bool { return isTypoOf(key, f.name) })
}

func (v validator) unknownKey(key string, position int, fields []field) *pathError {
	allowed := "allowed here: " + fieldNames(fields)
	if v.rewrite == nil {
		return v.errorf("unknown key; %s", allowed)
	}
	if i := meantField(key, fields); i >= 0 {
		mistake := v.errorf("unknown key; did you mean %q? Keys %s", fields[i].name, allowed)
		mistake.meant = fields[i].name
		return mistake
	}
	if v.rewrite.holdsSecrets && utf8.RuneCountInString(key) >= minSecretLength {
		problem := fmt.Sprintf("key number %d is an unknown key (not repeated, in case it is a secret); %s",
			position, allowed)
		return &pathError{offset: v.dec.InputOffset(), problem: problem}
	}
	return v.errorf("unknown key; %s", allowed)
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// isTypoOf reports whether key differs from name only in case, separators, and up to two letters.
func isTypoOf(key, name string) bool {
	distance := levenshtein.ComputeDistance(strings.ToLower(separators.Replace(key)), strings.ToLower(name))
	return distance <= min(2, (len(name)-1)/2)
}
