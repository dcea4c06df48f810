package jsonfile

import (
	"bytes"
	"fmt"
)

// The limits on files that people write. The hujson parser has none of its own, and it needs hundreds of bytes for
// each value, so a small zip could otherwise take all of a server's memory.
const (
	// MaxBytes and maxValues apply to all the files of one Budget together. A key counts as a value.
	MaxBytes  = 4 << 20
	maxValues = 100_000
	// These keep paths short, of which a patch or an error makes many copies.
	// Valid content is nested 5 deep, and its keys have up to 64 bytes.
	maxDepth    = 8
	maxKeyBytes = 128
)

// A Budget counts files that are in memory together against the limits. The zero Budget has counted nothing.
type Budget struct{ bytes, values int }

// spend counts a file, or refuses it and counts nothing.
func (b *Budget) spend(name string, text []byte) error {
	values, err := countValues(text)
	switch {
	case err != nil:
		return fmt.Errorf("%s, %w", name, err)
	case values == 0:
		return fmt.Errorf("%s is empty; write {} in it, or delete it", name)
	case b.bytes+len(text) > MaxBytes || b.values+values > maxValues:
		return fmt.Errorf("%s is too large: all packs together, like the config folder, "+
			"may have %d MiB of JSON and %d keys and values", name, MaxBytes>>20, maxValues)
	}
	b.bytes += len(text)
	b.values += values
	return nil
}

// countValues counts the keys and values of text, until they pass the limit. It checks the depth and the keys,
// and leaves the syntax to the parser.
func countValues(text []byte) (values int, err error) {
	var depth, stringBytes int
	var inWord bool // such as a number, or true
	for rest := text; len(rest) > 0 && values <= maxValues; {
		length := 1
		wasInWord := inWord
		inWord = false
		switch c := rest[0]; {
		case bytes.HasPrefix(rest, []byte("//")):
			length = lengthOfComment(rest, "\n")
		case bytes.HasPrefix(rest, []byte("/*")):
			length = lengthOfComment(rest, "*/")
		case c == '"':
			length = lengthOfString(rest)
			stringBytes = length - len(`""`)
			values++
		case c == '{', c == '[':
			depth++
			values++
		case c == '}', c == ']':
			depth--
		case c > ' ' && c != ',' && c != ':':
			inWord = true
			if !wasInWord {
				values++
			}
		}
		line := func() int { return 1 + bytes.Count(text[:len(text)-len(rest)], []byte("\n")) }
		if depth > maxDepth {
			return 0, fmt.Errorf("line %d: lists and objects are nested more than %d deep", line(), maxDepth)
		}
		if rest[0] == ':' && stringBytes > maxKeyBytes {
			return 0, fmt.Errorf("line %d: a key is longer than %d bytes", line(), maxKeyBytes)
		}
		rest = rest[length:]
	}
	return values, nil
}

// lengthOfComment takes text that starts with // or /*.
func lengthOfComment(text []byte, end string) int {
	_, after, _ := bytes.Cut(text[2:], []byte(end))
	return len(text) - len(after)
}

// lengthOfString takes text that starts with a quote. A string that is not closed ends with its line.
func lengthOfString(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"', '\n':
			return i + 1
		}
	}
	return len(text)
}
