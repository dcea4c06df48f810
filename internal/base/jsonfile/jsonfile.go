// Package jsonfile decodes JSON strictly, with errors that name the file, the
// line and the key.
//
// A Go type is the schema. Every field is required unless it is tagged
// omitzero, null is never a value, and integers stay within their min and max
// tags and within 2^53. A string type with a Check method is checked wherever
// it appears, as a value or as a map key.
//
// A file that people write is decoded loosely: a value is accepted in any unambiguous form, such as "8" or 8.0 for 8,
// and every mistake is reported. All other text is decoded strictly, up to its first mistake.
package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxInteger is the largest integer that every JSON reader holds exactly.
const MaxInteger = 1 << 53

// A File is JSON text, and the name by which errors call it.
type File struct {
	Name string
	Text []byte
	// Raw is a file that people write as it was read, with its comments.
	Raw []byte
	// BuiltIn is set for a file that comes with the program, so that errors do not ask the operator to fix it.
	BuiltIn bool
	// Err is set for a file that is there, but could not be read or parsed. Overlay and DecodeValidParts return it.
	Err error
}

// New makes a File from raw bytes. If they start with a byte order mark, it removes the mark and converts to UTF-8.
func New(name string, raw []byte) File {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // it replaces what it cannot convert
	return File{Name: name, Text: text}
}

// Decode validates strict text against the type that v points to, and stores the result in v.
func (f File) Decode(v any) error { return f.Locate(Decode(f.Text, v)) }

// Overlay decodes a file that people write. No key is required: what the file leaves out keeps its value.
// After a mistake, v is unchanged.
func (f File) Overlay(v any) error {
	if f.Err != nil {
		return f.Err
	}
	strict, mistakes := makeStrict(f.Text, v, true)
	if len(mistakes) == 0 {
		return f.Locate(unmarshal(strict, v))
	}
	var errs []error
	for _, mistake := range mistakes {
		errs = append(errs, f.Locate(mistake))
	}
	return errors.Join(errs...)
}

// Decode is File.Decode for text that is not a whole file. Its errors have no file name or line.
func Decode(text []byte, v any) error {
	if err := validate(text, reflect.TypeOf(v).Elem(), nil); err != nil {
		return err
	}
	return unmarshal(text, v)
}

// Overlay is File.Overlay for loose text that is not a file, such as a flag.
func Overlay(text []byte, v any) error {
	strict, mistakes := makeStrict(text, v, true)
	if len(mistakes) > 0 {
		return mistakes[0]
	}
	return unmarshal(strict, v)
}

// Encode returns v on one line, with its maps in key order. It panics on a
// value that JSON cannot hold, which only a bug can produce.
func Encode(v any) []byte {
	text, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return text
}

// EncodeIndented is Encode for a file that people read.
func EncodeIndented(v any) []byte {
	text := jsontext.Value(Encode(v))
	if err := text.Indent(jsontext.WithIndent("  ")); err != nil {
		panic(err)
	}
	return append(text, '\n')
}

// unmarshal does not look for duplicate keys, because validate does, and looking twice is slow.
func unmarshal(text []byte, v any) error {
	return json.Unmarshal(text, v, jsontext.AllowDuplicateNames(true))
}

// A pathError is a problem at a path of keys and indexes. File.Locate turns the path or the offset into a line.
type pathError struct {
	path    []string
	offset  int64 // where the syntax broke, or 0
	problem string
	missing string // the key that the object at path lacks, if that is the problem
	meant   string // the key that the last step of path is a misspelling of, if that is the problem
}

func (e *pathError) Error() string {
	if len(e.path) == 0 {
		return e.problem
	}
	// Quoting keeps a key's control characters away from terminals.
	quoted := strconv.Quote(strings.Join(e.path, "."))
	return quoted[1:len(quoted)-1] + ": " + e.problem
}

// Errorf reports a problem with the value at path.
func (f File) Errorf(path []string, format string, args ...any) error {
	return f.Locate(&pathError{path: path, problem: fmt.Sprintf(format, args...)})
}

// Locate adds the file and the line to an error about the value at path, or
// about something inside that value. It passes nil through.
func (f File) Locate(err error, path ...string) error {
	if err == nil {
		return nil
	}
	e := pathError{problem: err.Error()}
	if inner, ok := errors.AsType[*pathError](err); ok {
		e = *inner
	}
	e.path = append(path[:len(path):len(path)], e.path...)
	if e.offset == 0 || len(path) > 0 {
		e.offset = f.offsetOf(e.path)
	}
	line := 1 + bytes.Count(f.Text[:min(e.offset, int64(len(f.Text)))], []byte{'\n'})
	return fmt.Errorf("%s, line %d: %w", f.Name, line, &e)
}

// offsetOf returns the byte offset of the value at path. If the text has only the start of the path, it stops there.
func (f File) offsetOf(path []string) (offset int64) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(f.Text))
	for _, step := range path {
		if !seek(dec, step) {
			break
		}
		offset = dec.InputOffset()
	}
	return int64(len(f.Text) - len(bytes.TrimLeft(f.Text[offset:], ", \t\r\n")))
}

// seek enters the next value and stops before its member called step.
func seek(dec *jsontext.Decoder, step string) bool {
	open, err := dec.ReadToken()
	inObject := open.Kind() == '{'
	for i := 0; err == nil; i++ {
		name := strconv.Itoa(i)
		if inObject {
			key, keyErr := dec.ReadToken()
			if keyErr != nil || key.Kind() != '"' {
				return false
			}
			name = key.String()
		}
		if name == step {
			return true
		}
		err = dec.SkipValue()
	}
	return false
}
