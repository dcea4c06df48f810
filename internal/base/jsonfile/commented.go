package jsonfile

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// NewCommented is New for a file that people write. It may have comments, trailing
// commas and a $schema key for editors, and its values are read loosely.
func NewCommented(name string, raw []byte) (File, error) { return new(Budget).NewCommented(name, raw) }

// NewCommented is the function of that name for one of several files that share the limits.
func (b *Budget) NewCommented(name string, raw []byte) (File, error) {
	f, err := New(name, raw)
	if err != nil {
		return File{}, err
	}
	text := []byte(lineEnds.Replace(string(f.Text)))
	if err := b.spend(name, text); err != nil {
		return File{}, err
	}
	text, err = hujson.Standardize(append(text, '\n')) // it wants a newline after a last comment
	if err != nil {
		return File{}, fmt.Errorf("%s, %s", name, explainSyntax(err))
	}
	blankSchemaKey(text)
	return File{Name: name, Text: text, Raw: raw, Loose: true}, nil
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

const quoteAdvice = `not a valid value; text goes in "double quotes", with each \ doubled`

// syntaxCauses translate the parser's errors into advice. The first matching pattern is used.
var syntaxCauses = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`^invalid literal`), quoteAdvice},
	{regexp.MustCompile(`^invalid character '[“”„‘’«»]'`),
		`a curly quote, as word processors write them; use straight "double quotes"`},
	{regexp.MustCompile(`^invalid character '\\''`), `a single quote; keys and text go in "double quotes"`},
	{regexp.MustCompile("^invalid character '`'"), "a backtick; delete the ``` lines that came with the copied text"},
	{regexp.MustCompile(`^invalid character '#'`), "a comment starts with //, not with #"},
	{regexp.MustCompile(`^invalid character '\\(x|u0000)|^invalid UTF-8`), notUTF8},
	{regexp.MustCompile(`^invalid character '\\u`),
		"an invisible character, such as a no-break space from a web page; type this line again"},
	{regexp.MustCompile(`^parsing comment`), "a comment that starts with /* is never closed with */"},
	{regexp.MustCompile(`^parsing string`), "a closing quote is missing"},
	{regexp.MustCompile(`unexpected EOF$`), "the text is cut short; a closing } or ] is missing"},
	{regexp.MustCompile(`after top-level value$`), "more text follows the end; everything goes inside one pair of { }"},
	{regexp.MustCompile(`at start of object name$`), `a key goes in "double quotes"`},
	{regexp.MustCompile(`after object name$`), "a colon must follow the key"},
	{regexp.MustCompile(`after (object|array) value`),
		`a comma or a closing bracket is missing before this place, or a " is missing or one too many`},
	{regexp.MustCompile(`^invalid character '[,\]}]'`), "a value is missing here, or a comma is one too many"},
}

const notUTF8 = "this is not UTF-8 text; save the file as plain text in UTF-8"

// explainSyntax returns the line and column of a parser error, with advice.
// It drops the parser's own words, because they quote the text, which may be a secret.
func explainSyntax(err error) string {
	place, problem, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	for _, known := range syntaxCauses {
		if known.pattern.MatchString(problem) {
			return place + ": " + known.cause
		}
	}
	return place + ": " + quoteAdvice
}
