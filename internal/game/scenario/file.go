package scenario

import (
	"fmt"
	"slices"
	"strings"

	"driftlands/internal/base/jsonfile"
)

// A Case is played in a world of its own.
type Case struct {
	Title string
	Lines []Line
}

// A Line is neither empty nor a comment, and has no space around it.
type Line struct {
	Number int
	Text   string
}

// Parse splits a file at each "--- TITLE". The lines before the first title begin every case.
// A file without titles is one case, unless it has no lines.
func Parse(file []byte) []Case {
	cases := []Case{{}}
	for i, text := range strings.Split(string(jsonfile.PlainText(file)), "\n") {
		text = strings.TrimSpace(text)
		if title, ok := strings.CutPrefix(text, "---"); ok {
			cases = append(cases, Case{strings.Trim(title, "- \t"), slices.Clone(cases[0].Lines)})
		} else if text != "" && text[0] != '#' {
			last := &cases[len(cases)-1]
			last.Lines = append(last.Lines, Line{i + 1, text})
		}
	}
	if len(cases) > 1 {
		cases = cases[1:]
	}
	return slices.DeleteFunc(cases, func(c Case) bool { return len(c.Lines) == 0 })
}

// A Mismatch is an expectation that was not met.
type Mismatch struct{ Want, Got string }

func (m Mismatch) Error() string { return fmt.Sprintf("expected %q, but got %q", m.Want, m.Got) }
