package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

var expectationForms = []Form{
	{"has HOLDER ITEMS...", "Exactly so many of each of these items, whatever else is there", (*Runner).expectCounts},
	{"bag WHO [STACKS...]", "Exactly these stacks, in order: `bag ada wood:3 stone_axe#1 weapon=2`", (*Runner).expectStacks},
	{"box STRUCTURE [STACKS...]", "The same for a container", (*Runner).expectStacks},
	{"at WHO X Y", "They stand on this tile", func(r *Runner, a args) error {
		at := r.world.Tile(a.who)
		return expect(fmt.Sprint(a.numbers[0], a.numbers[1]), fmt.Sprint(at.X, at.Y))
	}},
	{"kind PLACE KIND...", "The kind of a structure, by its tile or its id, or `none`", func(r *Runner, a args) error {
		id, err := r.structureAt(a.word)
		return cmp.Or(err, expect(a.text, cmp.Or(decode[structureRow](r.row("structures", id)).Kind, "none")))
	}},
	{"built [STRUCTURES...]", "Exactly these structures: `built 1:chest@1,0 2:wall@2,0`", func(r *Runner, a args) error {
		var words []string
		for id, s := range all[structureRow](r, "structures") {
			words = append(words, fmt.Sprintf("%s:%s@%d,%d", id, s.Kind, s.X, s.Y))
		}
		return expect(oneSpaced(a.text), strings.Join(words, " "))
	}},
	{"label STRUCTURE [TEXT...]", "Its label", func(r *Runner, a args) error {
		_, err := r.standing(a.structure)
		return cmp.Or(err, expectLines(a.text, decode[textRow](r.row("labels", a.structure)).Text))
	}},
	{"note WHO [TEXT...]", "Their note", func(r *Runner, a args) error {
		return expectLines(a.text, decode[textRow](r.row("notes", r.world.Key(a.who))).Text)
	}},
	{"dialog WHO [TEXT...]", "The title, any text, and the buttons of their dialog: `dialog ada Shop | Buy | Sell`", func(r *Runner, a args) error {
		d := r.dialog(a.who)
		parts := append([]string{d.Title, d.Text}, d.Buttons...)
		return expectLines(a.text, slices.DeleteFunc(parts, func(part string) bool { return part == "" })...)
	}},
	{"told WHO [TEXT...]", "The lines that they alone have got since the last such line: `told ada Hello | Goodbye`", func(r *Runner, a args) error {
		key := r.world.Key(a.who)
		return r.expectSaid(a.text, "told "+key, func(e protocol.Event) bool { return e.Type == protocol.Told && e.Player == key })
	}},
	{"said [TEXT...]", "The same for what scripts have said to everyone", func(r *Runner, a args) error {
		return r.expectSaid(a.text, "said", func(e protocol.Event) bool { return e.Type == protocol.Said && e.By == "" })
	}},
	{"printed [TEXT...]", "The same for what scripts have printed", func(r *Runner, a args) error {
		defer r.world.ForgetMessages(false)
		return expectLines(a.text, r.world.Messages(false)...)
	}},
	{"events [TYPES...]", "The same for the protocol's events: `events joined placed`", func(r *Runner, a args) error {
		var types []string
		for _, event := range r.Unread("events") {
			types = append(types, string(event.Type))
		}
		return expect(oneSpaced(a.text), strings.Join(types, " "))
	}},
	{"because TEXT...", "The text with which the last action was refused", func(r *Runner, a args) error { return expectLines(a.text, r.refusalText) }},
	{"storage OWNER KEY VALUE...", "A saved value of the pack, as JSON or plain text, or `none`: `storage ada visits 2`", (*Runner).expectStorage},
	{"skipped [TEXT...]", "What the last undo has left open, with `; ` between its lines", func(r *Runner, a args) error {
		return expectLines(a.text, strings.Join(r.skipped, "; "))
	}},
	{"failed [TEXT...]", "One failure of a script, which contains the text", func(r *Runner, a args) error {
		failures := r.world.Messages(true)
		r.world.ForgetMessages(true)
		if len(failures) == 1 && a.text != "" && strings.Contains(failures[0], a.text) {
			return nil
		}
		return expect(a.text, strings.Join(failures, " | "))
	}},
	{"row TABLE KEY TEXT...", "A row of the protocol that contains the text, or `none`: `row sessionActors $ada \"hp\":100`", (*Runner).expectRow},
}

func expect(want, got string) error {
	if want != got {
		return Mismatch{want, got}
	}
	return nil
}

func oneSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// matches reports whether text is the pattern, in which "..." stands for any text.
func matches(pattern, text string) bool {
	parts := strings.Split(pattern, "...")
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}

func expectLines(want string, lines ...string) error {
	got := strings.ReplaceAll(strings.Join(lines, " | "), "\n", `\n`)
	if matches(want, strings.TrimSpace(got)) && (got != "" || want == "") {
		return nil
	}
	return Mismatch{want, got}
}

// Unread returns the events since the last call with this reader.
func (r *Runner) Unread(reader string) []protocol.Event {
	events := r.world.Events()
	first := max(r.read[reader], r.forgotten)
	r.read[reader] = len(events)
	return events[first:]
}

func (r *Runner) expectSaid(want, reader string, isWanted func(protocol.Event) bool) error {
	var lines []string
	for _, event := range r.Unread(reader) {
		if isWanted(event) {
			lines = append(lines, event.Text)
		}
	}
	return expectLines(want, lines...)
}

func (r *Runner) expectStacks(a args) error {
	held, err := r.inventory(a)
	got := describe(held.Stacks)
	for slot, tag := range held.Equipment {
		if tag != "" {
			got += fmt.Sprintf(" %s=%s", content.Slots[slot], tag)
		}
	}
	return cmp.Or(err, expect(oneSpaced(a.text), oneSpaced(got)))
}

func (r *Runner) expectCounts(a args) error {
	held, err := r.inventory(a)
	got := make([]stack, len(a.items))
	for i, want := range a.items {
		err = cmp.Or(err, r.world.CheckItem(want.ItemID))
		got[i].ItemID = want.ItemID
		for _, items := range held.Stacks {
			if items.ItemID == want.ItemID && (want.Tag == "" || want.Tag == items.Tag) {
				got[i].Count += items.Count
				got[i].Tag = want.Tag
			}
		}
	}
	return cmp.Or(err, expect(describe(a.items), describe(got)))
}

func (r *Runner) expectStorage(a args) error {
	owner := "world"
	if a.who != "" {
		owner = "player:" + r.world.Key(a.who)
	} else if a.structure != "" {
		owner = "structure:" + a.structure
	}
	want, got := "none", "none"
	if a.text != want {
		want = string(jsonOf(a.text))
	}
	if row := r.row("pack:"+r.pack, owner+":storage:"+a.key); row != nil {
		got = string(jsonOf(cmp.Or(string(decode[map[string]jsontext.Value](row)["value"]), "null")))
	}
	return expect(want, got)
}

func (r *Runner) expectRow(a args) error {
	if _, ok := r.table(a.word); !ok && !strings.HasPrefix(a.word, "pack:") {
		return fmt.Errorf("there is no table %.40q", a.word)
	}
	got := cmp.Or(string(r.row(a.word, a.key)), "none")
	if !strings.Contains(got, a.text) {
		return Mismatch{a.text, got}
	}
	return nil
}
