package jsonfile

import (
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

// LooseInteger reads one value of a file that people write, where the range is not known until the program runs.
func LooseInteger(value jsontext.Value, least, most int64) (int64, error) {
	n, err := convertScalar(reflect.TypeFor[int64](), bounds{least, most}, value.Kind(), scalarText(value))
	if err != nil {
		return 0, err
	}
	return n.(int64), nil
}

// scalarText returns a valid JSON value as it is written, or a string without its quotes.
func scalarText(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	unquoted, _ := jsontext.AppendUnquote(nil, value)
	return string(unquoted)
}
