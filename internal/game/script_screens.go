package game

import (
	"slices"
	"strings"

	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// Clients see no extension. So labels, notes and dialogs are copied from the packs' state into tables that are not saved.

// A textRow is a structure's label or a player's note. If several packs have set one, each has a line of it.
type textRow struct {
	Text string `json:"text"`
}

// A dialogRow is a question that a player has been shown.
type dialogRow struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Buttons []string `json:"buttons"`
	// Field is the caption of a line that the player can type in, if there is one.
	Field *string `json:"field,omitzero"`
}

func (r dialogRow) Clone() dialogRow {
	r.Buttons = slices.Clone(r.Buttons)
	if r.Field != nil {
		r.Field = new(*r.Field)
	}
	return r
}

// showState brings what clients see up to date, after a row of a pack's state has changed.
func (g *Game) showState(key stateKey) {
	switch owner, part := key.split(); {
	case part == labelPart && g.structures.Has(owner.structure()):
		showText(g.labels, owner.structure(), g.textOfAllPacks(key))
	case part == labelPart:
		g.labels.Delete(owner.structure())
	case key == worldNoteKey:
		for _, p := range g.roster.online {
			g.showNote(p.key)
		}
	case part == notePart:
		g.showNote(owner.player())
	case part == dialogPart:
		if s, row := g.dialogOf(owner.player()); s != nil {
			g.dialogs.Put(owner.player(), *row.Dialog)
		} else {
			g.dialogs.Delete(owner.player())
		}
	}
}

// showNote puts a player's own notes above those for everyone. For a player who is offline, the latter wait until they join.
func (g *Game) showNote(player playerKey) {
	showText(g.notes, player, g.textOfAllPacks(playerOwner(player).key(notePart), worldNoteKey))
}

func (g *Game) textOfAllPacks(keys ...stateKey) string {
	var lines []string
	for _, key := range keys {
		for s := range g.packStates {
			if row, ok := s.rows.Get(key); ok {
				lines = append(lines, row.Text)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func showText[K table.Key](in *table.Table[K, textRow], key K, text string) {
	if text == "" {
		in.Delete(key)
	} else if old, _ := in.Get(key); old.Text != text {
		in.Put(key, textRow{text})
	}
}

// dialogOf returns a nil state if the player has no dialog.
func (g *Game) dialogOf(player playerKey) (*packState, stateRow) {
	for s := range g.packStates {
		if row, _ := s.rows.Get(playerOwner(player).key(dialogPart)); row.Dialog != nil {
			return s, row
		}
	}
	return nil, stateRow{}
}

// An answerText is what a player has typed into a dialog.
type answerText string

func (t answerText) Check() error {
	return errorUnless(len([]rune(t)) <= maxTitleLength, "must have at most 200 characters")
}

// closeButton closes a dialog without running its handler.
const closeButton = -1

// answer is a player's command to press a button of their dialog.
type answer struct {
	envelope
	Dialog string     `json:"dialog"`
	Button int64      `json:"button" min:"-1"`
	Text   answerText `json:"text,omitzero"`
}

func (c *answer) run(g *Game, p *player) protocol.Result {
	s, row := g.dialogOf(p.key)
	switch {
	case s == nil || row.Dialog.ID != c.Dialog:
		return protocol.NotFound.With("That question is no longer open.")
	case c.Button >= int64(len(row.Dialog.Buttons)):
		return protocol.BadCommand.With("button: the dialog has no such button")
	case c.Text != "" && row.Dialog.Field == nil:
		return protocol.BadCommand.With("text: the dialog has no field")
	}
	g.deleteState(s, playerOwner(p.key).key(dialogPart))
	h := s.dialogs[row.Handler]
	if h == nil || c.Button == closeButton {
		return done
	}
	e := &scriptEvent{name: dialogPart, player: p.key, structure: serial(row.Structure), data: row.Value, fields: c}
	return g.runForCommand(h, e, script.Writing)
}
