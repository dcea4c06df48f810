package display

import (
	"regexp"
	"runtime"
	"strings"
)

// ShellWord quotes a word of a command that the reader may paste.
func ShellWord(word string) string {
	if runtime.GOOS == "windows" {
		return windowsWord(word)
	}
	return unixWord(word)
}

var plainUnixWord = regexp.MustCompile(`^[\w./:=@+-]+$`)

func unixWord(word string) string {
	if plainUnixWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(Text(word), "'", `'\''`) + "'"
}

var (
	plainWindowsWord = regexp.MustCompile(`^[\w./\\:=+-]+$`)
	// activeInQuotes matches what the Command Prompt or PowerShell acts on even between double quotes.
	activeInQuotes = regexp.MustCompile("[\"“”„`]" + `|\$+[^\\]|%.*%`)
)

// windowsWord uses double quotes, the only kind that both the Command Prompt and PowerShell know. The two have no escape
// in common, so what would need one becomes a question mark: the command then fails, but a player's name runs nothing.
func windowsWord(word string) string {
	if plainWindowsWord.MatchString(word) {
		return word
	}
	word = activeInQuotes.ReplaceAllString(Text(word), "?")
	lastBackslashes := word[len(strings.TrimRight(word, `\`)):] // doubled, or they would escape the closing quote
	return `"` + word + lastBackslashes + `"`
}
