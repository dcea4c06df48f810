package game

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"driftlands/internal/protocol"
)

// SameName reports whether a and b are one name. They may differ in letter case, in how accents are encoded, and in
// invisible characters.
func SameName(a, b string) bool {
	return foldCase(norm.NFD, protocol.StripInvisible(a)) == foldCase(norm.NFD, protocol.StripInvisible(b))
}

// NamesLookAlike reports whether a player could be taken for another by these names. Nobody may take a name that looks
// like another player's, but a save can hold such a pair. It is true wherever SameName is.
//
// Letters of different scripts, like the Latin and the Cyrillic "a", count as different.
func NamesLookAlike(a, b string) bool { return appearanceOf(a).matches(appearanceOf(b)) }

func foldCase(form norm.Form, text string) string {
	return form.String(cases.Fold().String(form.String(text)))
}

// An appearance is a name as a reader sees it, without letter case and compatibility forms such as wide letters.
type appearance struct {
	letters string // without any spacing
	words   string // with one space between words
	// unclearSpacing is set by any blank character but the ordinary space. Whether such a character shows as a gap
	// depends on the font, so the name can pass for the same letters with any spacing.
	unclearSpacing bool
}

func appearanceOf(name string) appearance {
	printed := strings.Map(func(r rune) rune {
		if r != ' ' && protocol.IsBlank(r) {
			return -1
		}
		return r
	}, name)
	words := strings.Fields(foldCase(norm.NFKD, printed))
	return appearance{
		letters:        strings.Join(words, ""),
		words:          strings.Join(words, " "),
		unclearSpacing: printed != name,
	}
}

func (a appearance) matches(b appearance) bool {
	return a.letters == b.letters && (a.words == b.words || a.unclearSpacing || b.unclearSpacing)
}

// A nameIndex holds the players' names by their letters.
type nameIndex map[string][]indexedName

// An indexedName is how a name in use looks, and whose it is.
type indexedName struct {
	owner      playerKey
	appearance appearance
}

func (g *Game) indexName(owner playerKey, name playerName) {
	index, a := g.roster.names, appearanceOf(string(name))
	journalEntry(g, index, a.letters)
	index[a.letters] = append(index[a.letters], indexedName{owner, a})
}

func (g *Game) unindexName(owner playerKey, name playerName) {
	index, a := g.roster.names, appearanceOf(string(name))
	journalEntry(g, index, a.letters)
	index[a.letters] = without(index[a.letters], indexedName{owner, a})
	if len(index[a.letters]) == 0 {
		delete(index, a.letters)
	}
}

// ownerOf returns the first player whose name looks like this one, or "".
func (index nameIndex) ownerOf(name string) playerKey {
	a := appearanceOf(name)
	for _, other := range index[a.letters] {
		if other.appearance.matches(a) {
			return other.owner
		}
	}
	return ""
}

// isTaken reports whether name looks like the name of any player other than asker.
func (index nameIndex) isTaken(asker playerKey, name playerName) bool {
	a := appearanceOf(string(name))
	return slices.ContainsFunc(index[a.letters], func(other indexedName) bool {
		return other.owner != asker && other.appearance.matches(a)
	})
}

func (n playerName) isBlank() bool { return strings.TrimFunc(string(n), protocol.IsBlank) == "" }
