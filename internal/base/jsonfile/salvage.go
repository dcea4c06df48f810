package jsonfile

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Member is a key of an object and the text of its value, which may be invalid.
type Member struct{ Key, Value string }

// Salvage extracts members of the outermost object from a file whose syntax may be broken. It takes a member only if
// its start and end are clear, and its value is one word, one string or a flat list.
// All other text, apart from comments, is returned as leftOver.
func (f File) Salvage() (members []Member, leftOver string) {
	text := []byte(lineEnds.Replace(string(f.Text)))
	words := slices.DeleteFunc(slices.Collect(scan(text)), func(word lexeme) bool {
		// A # after a space was meant as a comment.
		return strings.HasPrefix(word.text, "#") && (word.offset == 0 || text[word.offset-1] <= ' ')
	})
	var rest strings.Builder
	depth := 0
	for i := 0; i < len(words); i++ {
		if depth <= 1 && (i == 0 || canStartMember(text, words[i-1], words[i])) {
			if member, length := readMember(words[i:]); length > 0 {
				members = append(members, member)
				i += length - 1
				continue
			}
		}
		switch words[i].text {
		case "{":
			depth++
		case "}":
			depth--
		}
		rest.WriteString(words[i].text + " ")
	}
	return members, rest.String()
}

// canStartMember reports whether a member can start at word, which follows previous.
func canStartMember(text []byte, previous, word lexeme) bool {
	startsLine := bytes.ContainsRune(text[previous.offset:word.offset], '\n')
	return startsLine || previous.text == "{" || previous.text == ","
}

// readMember returns the member at the start of words, and its length in words. The length is 0 if there is no member.
func readMember(words []lexeme) (Member, int) {
	at := func(i int) string {
		if i < len(words) {
			return words[i].text
		}
		return ""
	}
	key, err := strconv.Unquote(at(0))
	if err != nil || at(1) != ":" || at(2) == "" || at(2) == "{" {
		return Member{}, 0
	}
	end := 3
	if at(2) == "[" {
		for at(end) == "," || strings.HasPrefix(at(end), `"`) {
			end++
		}
		if at(end) != "]" {
			return Member{}, 0
		}
		end++
	}
	nextIsKey := strings.HasPrefix(at(end), `"`) && at(end+1) == ":"
	if !nextIsKey && !slices.Contains([]string{",", "}", ""}, at(end)) {
		return Member{}, 0
	}
	var value strings.Builder
	for _, word := range words[2:end] {
		value.WriteString(word.text)
	}
	return Member{key, value.String()}, end
}

// A lexeme is a string, a punctuation mark, the rest of a line from #, or a run of anything else.
type lexeme struct {
	text   string
	offset int
}

// lexemePattern matches the next lexeme or comment. An unclosed string ends at the end
// of its line, and an unclosed block comment at the end of the text.
var lexemePattern = regexp.MustCompile(
	`^(?:"(?:[^"\\\n]|\\.)*"?|//.*|#.*|/\*(?s:.*?)(?:\*/|\z)|[^\s"/#\[\]{}:,]+|(?s:.))`)

// scan splits text into lexemes, and leaves out spaces and comments. The text need not be valid JSON.
func scan(text []byte) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		rest := bytes.TrimLeft(text, " \t\r\n")
		for len(rest) > 0 {
			word := string(lexemePattern.Find(rest))
			offset := len(text) - len(rest)
			// After a colon, // more likely belongs to a URL that lacks its quotes.
			isLineComment := strings.HasPrefix(word, "//") && !bytes.HasSuffix(text[:offset], []byte(":"))
			isBlockComment := strings.HasPrefix(word, "/*") && strings.HasSuffix(word[2:], "*/")
			if !isLineComment && !isBlockComment && !yield(lexeme{word, offset}) {
				return
			}
			rest = bytes.TrimLeft(rest[len(word):], " \t\r\n")
		}
	}
}
