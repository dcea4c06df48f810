package jsonfile

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// PlainText returns a file as UTF-8, with the line ends of Unix.
func PlainText(raw []byte) []byte { return []byte(lineEnds.Replace(string(New("", raw).Text))) }

// NewCommented is New for a file that people write. It may have comments, trailing
// commas and a $schema key for editors. It counts the file against the limits.
func (b *Budget) NewCommented(name string, raw []byte) (File, error) {
	text := PlainText(raw)
	if err := b.spend(name, text); err != nil {
		return File{}, err
	}
	text, err := hujson.Standardize(append(text, '\n')) // it wants a newline after a last comment
	if err != nil {
		return File{}, fmt.Errorf("%s, %s", name, syntaxError(err))
	}
	blankSchemaKey(text)
	return File{Name: name, Text: text, Raw: raw}, nil
}

// blankSchemaKey overwrites the top object's $schema member with spaces, and keeps every other line where it is.
func blankSchemaKey(text []byte) {
	dec := jsontext.NewDecoder(bytes.NewReader(text))
	if dec.PeekKind() != '{' || !seek(dec, "$schema") {
		return
	}
	start := bytes.LastIndexByte(text[:dec.InputOffset()-1], '"')
	if dec.SkipValue() != nil {
		return
	}
	end := int(dec.InputOffset())
	if before := bytes.TrimSpace(text[:start]); bytes.HasSuffix(before, []byte(",")) {
		start = bytes.LastIndexByte(text[:start], ',')
	} else if after := bytes.TrimSpace(text[end:]); bytes.HasPrefix(after, []byte(",")) {
		end += bytes.IndexByte(text[end:], ',') + 1
	}
	for i := start; i < end; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
}

// syntaxError returns the parser's error, which has the line and the column.
// It leaves out the text of an invalid literal, because that may be a secret.
func syntaxError(err error) string {
	const invalidLiteral = "invalid literal"
	message := strings.TrimPrefix(err.Error(), "hujson: ")
	if place, _, found := strings.Cut(message, invalidLiteral); found {
		return place + invalidLiteral
	}
	return message
}
