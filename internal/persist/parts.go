package persist

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Split cuts a save before and after each table, so that one which has not
// changed can be stored once. The parts join to the same bytes, whatever they are.
func Split(text []byte) (parts [][]byte) {
	dec, start := jsontext.NewDecoder(bytes.NewBuffer(text)), int64(0)
	cut := func() { parts, start = append(parts, text[start:dec.InputOffset()]), dec.InputOffset() }
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() == '"' {
		if key, _ := dec.ReadToken(); key.Kind() != '"' || key.String() != "tables" {
			err = dec.SkipValue()
			continue
		}
		for _, err = dec.ReadToken(); err == nil && dec.PeekKind() == '"'; {
			cut()
			err = errors.Join(dec.SkipValue(), dec.SkipValue())
		}
		cut()
		break
	}
	return append(parts, text[start:])
}

// The clock, the time played that runs with it, and the checksum that covers both.
var clockText = regexp.MustCompile(`"(lastKnownGoodT|playedSecs)":\d+|"header": "[0-9a-f]{64}"`)

// Fingerprint is equal for two of the daemon's saves, given in parts, that differ only in their clocks.
func Fingerprint(parts [][]byte) []byte {
	h := sha256.New()
	for i, part := range parts {
		if i == 0 || i == len(parts)-1 {
			part = clockText.ReplaceAll(part, nil)
		}
		h.Write(part)
	}
	return h.Sum(nil)
}

// Versions returns the format and config version that a save states, or 0.
func Versions(text []byte) (format, config int64) {
	found := skim(text, "saveFormatVersion", "configVersion")
	number := func(key string) int64 {
		n, _ := strconv.ParseInt(found[key].String(), 10, 64)
		return n
	}
	return number("saveFormatVersion"), number("configVersion")
}
