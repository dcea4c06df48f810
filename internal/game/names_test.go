package game

import (
	"fmt"
	"testing"
)

func TestANameThatLooksLikeAnotherPlayersIsTaken(t *testing.T) {
	for _, pair := range [][2]string{
		{"Ada Lee", "Ada\u00a0Lee"},        // no-break space
		{"Ada Lee", "Ada\u202fLee"},        // narrow no-break space
		{"Ada Lee", "Ada\u2003Lee"},        // em space
		{"Ada Lee", "Ada\u3000Lee"},        // ideographic space
		{"Ada Lee", "Ada   Lee"},           // a run of spaces
		{"Ada Lee", "Ada \u200b Lee"},      // a run with a zero-width space in it
		{"Ada Lee", "Ada\u2800Lee"},        // Braille blank
		{"Ada Lee", "Ada\u3164Lee"},        // Hangul filler
		{"Ada Lee", "Ada\uffa0Lee"},        // half-width Hangul filler
		{"Ada Lee", "Ada\U0001d159Lee"},    // null notehead
		{"Ada Lee", "A\u200ada\u115fLee"},  // one blank that hides, and one that shows
		{"Ada", "A\u200ada"},               // hair space
		{"Ada", "\u2800Ada\u2800"},         // blanks at the ends
		{"Ada", "Ada\ufffc"},               // object replacement character
		{"AdaLee", "Ada\u3164Lee"},         // in some fonts a filler has no width
		{"Ada", "\uff21\uff44\uff41"},      // wide letters
		{"Ada", "\U0001d5a0\U0001d5bda"},   // mathematical letters
		{"Ada II", "Ada \u2161"},           // Roman numeral
		{"Zo\u00eb A", "ZOE\u0308\u00a0a"}, // with case and accents
	} {
		for _, names := range [][2]string{pair, {pair[1], pair[0]}} {
			t.Run(fmt.Sprintf("%+q", names), func(t *testing.T) {
				s := newTestWorld(t)
				s.expect(s.Join("ada", names[0]), "")
				s.expect(s.Join("bo", names[1]), "NameTaken")
				s.perform("restart")
				s.expect(s.Join("bo", "Bo"), "")
				s.expect(s.Join("bo", names[1]), "NameTaken")

				// Its owner may respell a name, and frees it by taking another.
				s.expect(s.Join("ada", names[1]), "")
				s.expect(s.Join("ada", "Someone"), "")
				s.expect(s.Join("bo", names[1]), "")
			})
		}
	}
}

func TestNamesThatLookDifferentAreFree(t *testing.T) {
	s := newTestWorld(t)
	for i, name := range []string{"Ada Lee", "AdaLee", "Ad aLee", "Ada-Lee", "Ad\u00e1 Lee", "Ада Ли", "純 🐚", "⠁⠙⠁"} {
		who := fmt.Sprint("p", i)
		s.where = name
		s.expect(s.Join(who, name), "")
		s.perform("leave " + who)
	}
}

func TestNobodyCanChooseABlankName(t *testing.T) {
	s := newTestWorld(t)
	s.perform("join ada")
	for _, name := range []string{"\u2800", "\u2800 \u3164\u2800", "\U0001d159", "\ufffc"} {
		s.where = fmt.Sprintf("%+q", name)
		s.expect(s.Join("bo", name), "Protocol: a name cannot be blank")
		s.expect(s.Join("ada", name), "Protocol: a name cannot be blank")
	}
}

func TestSavedPlayersKeepNamesThatLookAlikeOrAreBlank(t *testing.T) {
	s := newTestWorld(t)
	names := map[string]string{"ada": "Ada Lee", "bo": "Ada\u00a0Lee", "cy": "\u2800"}
	for who, name := range names {
		s.game.players.Put(keyOf(who), playerRow{Name: playerName(name), X: 50, Y: 50})
	}
	s.perform("restart")
	s.perform("finding Conflict players " + string(keyOf("ada")))
	for who, name := range names {
		s.where = who
		s.expect(s.Join(who, name), "")
		s.expect(s.Join(who, ""), "")
		s.expect(NameIn(s.view, string(keyOf(who))), name)
		for other, otherName := range names { // the operator's commands find a player with SameName
			s.expect(SameName(name, otherName), other == who)
		}
	}
	s.expect(s.Join("ada", "ADA LEE"), "")
	s.expect(s.Join("bo", "Ada Lee"), "NameTaken")
	s.expect(s.Join("ada", "Ada"), "")
	s.expect(s.Join("cy", "Ada Lee"), "NameTaken") // Bo's name still looks like it
}
