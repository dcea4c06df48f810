package protocol

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Envelope holds the fields that all client messages have in common.
type Envelope struct {
	Type string // "" if it is missing or not a string
	Seq  int64  // 0 if it is missing or not valid
}

// ParseEnvelope returns an error, which is a Close, only if message is not a JSON object in UTF-8. Any other
// mistake in a command is answered with a Result, and the caller needs the seq for that.
func ParseEnvelope(message []byte) (Envelope, error) {
	if !utf8.Valid(message) {
		return Envelope{}, Violation("not UTF-8")
	}
	var fields struct {
		Type jsontext.Value `json:"type"`
		Seq  jsontext.Value `json:"seq"`
	}
	err := json.Unmarshal(message, &fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err != nil || bytes.TrimSpace(message)[0] != '{' {
		return Envelope{}, Violation("not a JSON object")
	}
	var e Envelope
	if name, err := jsontext.AppendUnquote(nil, fields.Type); err == nil {
		e.Type = string(name)
	}
	if seq, err := strconv.ParseInt(string(fields.Seq), 10, 64); err == nil {
		if 1 <= seq && seq <= 1<<53 {
			e.Seq = seq
		}
	} else if seq, err := strconv.ParseFloat(string(fields.Seq), 64); err == nil {
		if 1 <= seq && seq <= 1<<53 && seq == math.Trunc(seq) {
			e.Seq = int64(seq)
		}
	}
	return e, nil
}

// A Hello is a client's first message. Its numbers are floats because some
// game engines can only write floats.
type Hello struct {
	Type          string       `json:"type"`
	Protocol      float64      `json:"protocol"`
	Token         string       `json:"token"`
	Name          string       `json:"name,omitzero"`
	Invite        string       `json:"invite,omitzero"`
	Passphrase    string       `json:"passphrase,omitzero"`
	ConfigVersion *float64     `json:"configVersion,omitzero"`
	Resume        ConnectionID `json:"resume,omitzero"`
	Compact       bool         `json:"compact,omitzero"`
}

// SetPassphrase is the one command that never reaches the rules.
type SetPassphrase struct {
	Type       string  `json:"type"`
	Seq        float64 `json:"seq,omitzero"`
	Passphrase string  `json:"passphrase"`
}

// SetPassphraseType is its Type.
const SetPassphraseType = "setPassphrase"

// ParseHello returns a hello with its name trimmed, or a Close.
func ParseHello(message []byte) (Hello, error) {
	envelope, err := ParseEnvelope(message)
	if err != nil {
		return Hello{}, err
	}
	if envelope.Type != "hello" {
		return Hello{}, Violation("the first message must be a hello")
	}
	var h Hello
	if json.Unmarshal(message, &h) != nil {
		return Hello{}, Violation("a field of the hello is repeated or of the wrong kind")
	}
	if h.Protocol != Version {
		return Hello{}, Violation("this server speaks protocol " + strconv.Itoa(Version))
	}
	if n := utf8.RuneCountInString(h.Token); n < 22 || n > 128 {
		return Hello{}, Violation("a token has 22 to 128 characters")
	}
	if h.Name != "" {
		h.Name = strings.TrimSpace(h.Name)
		if err := CheckName(h.Name); err != nil {
			return Hello{}, Violation(err.Error())
		}
	}
	return h, nil
}

// CheckName says what is wrong with a player's name, if anything. Saves are checked with it too, so a stricter
// rule here would make them unreadable. The game has further rules for choosing a name.
func CheckName(name string) error {
	if n := utf8.RuneCountInString(name); n > 32 || StripInvisible(name) == "" {
		return errors.New("a name has 1 to 32 characters")
	}
	if strings.ContainsFunc(name, isControl) {
		return errors.New("a name has no control characters")
	}
	return nil
}

// StripInvisible returns a name without the characters that draw nothing.
func StripInvisible(name string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, name))
}

func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// IsBlank reports whether r shows as a gap or as nothing.
func IsBlank(r rune) bool {
	switch r {
	case 0x2800, // Braille pattern blank
		0xfffc,  // object replacement character
		0x13441, // Egyptian hieroglyph full blank
		0x13442, // Egyptian hieroglyph half blank
		0x16fe4, // Khitan small script filler
		0x1d159: // musical symbol null notehead
		return true
	}
	return unicode.IsSpace(r) || isInvisible(r)
}

// isControl reports whether r is a control character, a line or paragraph separator, or a mark that changes the
// direction of the text after it.
func isControl(r rune) bool {
	return unicode.IsControl(r) || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}
