package webhook

import (
	"cmp"
	"encoding/base64"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
)

const (
	maxBodyBytes    = 4096
	maxProblemRunes = 200
	// A word that has this many bytes in a row in common with the URL counts as a quote of the URL.
	minQuoteBytes = 8
)

// readReason returns the reason in the body of an error response, or "". Discord sends a JSON object with a message,
// and Slack sends plain text. A web page gives no reason.
func readReason(body io.Reader) string {
	raw, _ := io.ReadAll(io.LimitReader(body, maxBodyBytes)) // whatever has arrived will do
	var object struct {
		Message string `json:"message"`
		Error   string `json:"error"`
	}
	text := strings.TrimSpace(string(raw))
	if strings.HasPrefix(text, "<") {
		return ""
	}
	if json.Unmarshal(raw, &object) == nil {
		return cmp.Or(object.Message, object.Error, text)
	}
	return text
}

// A redactor cleans text from the remote service before it goes to the log and the status. The service may quote
// the secret URL in full, in part or encoded, so the redactor hides every word that overlaps the URL.
type redactor struct {
	spellings string   // the URL, in each form in which it may be quoted
	parts     []string // the runs of letters and digits in the URL's credentials, path and query
}

func newRedactor(address string) redactor {
	u, _ := url.Parse(address) // it has been checked
	password, _ := u.User.Password()
	credentials := u.User.Username() + ":" + password
	query, _ := url.QueryUnescape(u.RawQuery) // a query that cannot be decoded can only be quoted as it is
	secrets := strings.Join([]string{credentials, u.Path, query, u.RequestURI()}, " ")
	return redactor{
		spellings: address + " " + secrets + " " + base64.StdEncoding.EncodeToString([]byte(credentials)),
		parts:     alphanumericRuns(secrets),
	}
}

func alphanumericRuns(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// redact returns one short line of printable characters, without any word that quotes the URL.
func (r redactor) redact(text string) string {
	text = text[:min(len(text), maxBodyBytes)]
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(c rune) bool {
		return c == ' ' || !unicode.IsPrint(c)
	})
	for i, word := range words {
		if r.quotesURL(word) {
			words[i] = "[hidden]"
		}
	}
	line := []rune(strings.Join(words, " "))
	if len(line) > maxProblemRunes {
		return string(line[:maxProblemRunes]) + "..."
	}
	return string(line)
}

func (r redactor) quotesURL(word string) bool {
	for i := 0; i+minQuoteBytes <= len(word); i++ {
		if strings.Contains(r.spellings, word[i:i+minQuoteBytes]) {
			return true
		}
	}
	// A secret can be shorter than minQuoteBytes.
	return slices.ContainsFunc(alphanumericRuns(word), func(run string) bool { return slices.Contains(r.parts, run) })
}
