package game

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/btree"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/table"
)

// Each pack that has scripts keeps its rows in an extension of its own. While the pack is missing, nobody adopts that.

const packStatePrefix, packStateVersion = "pack:", 1

// A stateOwner is "world", "player:KEY" or "structure:ID".
type stateOwner string

const worldOwner stateOwner = "world"

func playerOwner(key playerKey) stateOwner { return stateOwner("player:" + key) }
func structureOwner(id serial) stateOwner  { return stateOwner("structure:" + id) }

// player is "" unless the owner is one.
func (o stateOwner) player() playerKey { return playerKey(o.idAfter("player:")) }

// structure is "" unless the owner is one.
func (o stateOwner) structure() serial { return serial(o.idAfter("structure:")) }

func (o stateOwner) idAfter(prefix string) string {
	if id, ok := strings.CutPrefix(string(o), prefix); ok {
		return id
	}
	return ""
}

// The parts of an owner's state. A name follows the first two.
const (
	storagePart = "storage:"
	timerPart   = "timer:"
	labelPart   = "label"
	notePart    = "note"
	dialogPart  = "dialog"
	metaPart    = "meta"
)

// A stateKey is an owner, a colon and a part, like "structure:57:storage:rings".
type stateKey string

const (
	metaKey      = stateKey(worldOwner + ":" + metaPart)
	worldNoteKey = stateKey(worldOwner + ":" + notePart)
)

func (o stateOwner) key(part string) stateKey { return stateKey(string(o) + ":" + part) }

func (k stateKey) split() (owner stateOwner, part string) {
	kind, part, _ := strings.Cut(string(k), ":")
	if stateOwner(kind) == worldOwner {
		return worldOwner, part
	}
	id, part, _ := strings.Cut(part, ":")
	return stateOwner(k[:min(len(kind)+1+len(id), len(k))]), part
}

func (k stateKey) Check() error {
	owner, part := k.split()
	isPlayer, isStructure := owner.player().Check() == nil, owner.structure().Check() == nil
	if name, ok := strings.CutPrefix(part, storagePart); ok && (isPlayer || isStructure || owner == worldOwner) {
		return checkStorageKey(name)
	}
	if id, ok := strings.CutPrefix(part, timerPart); ok && (isStructure || owner == worldOwner) {
		return serial(id).Check()
	}
	return errorUnless(k == metaKey || k == worldNoteKey || isStructure && part == labelPart || isPlayer && (part == notePart || part == dialogPart),
		`a key is like "structure:57:storage:rings"`)
}

func checkStorageKey(name string) error {
	if utf8.RuneCountInString(name) > maxKeyLength || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("a key has no control characters, and a limit of %d characters", maxKeyLength)
	}
	return nil
}

// A stateRow has the fields that its part needs. What it refers to is replaced, and never changed in place.
type stateRow struct {
	// Of the pack as a whole: the version of its last migration, the last id of a timer or a dialog, and how many random numbers it has had.
	Version int64 `json:"version,omitzero" min:"0"`
	LastID  int64 `json:"lastId,omitzero" min:"0"`
	Draws   int64 `json:"draws,omitzero" min:"0"`

	Text    string `json:"text,omitzero"`    // of a label or a note
	Handler string `json:"handler,omitzero"` // of a timer or a dialog
	Secs    int64  `json:"secs,omitzero" min:"0"`
	DueT    int64  `json:"dueT,omitzero" min:"0"`

	Dialog    *dialogRow     `json:"dialog,omitzero"`
	Structure optionalSerial `json:"structure,omitzero"` // at which the dialog was shown

	// Value is what is stored, or the data of a timer or a dialog. None is left out.
	Value jsontext.Value `json:"value,omitzero"`
}

func (r stateRow) size(key stateKey) int {
	size := len(key) + len(r.Value) + len(r.Text) + len(r.Handler)
	if r.Dialog != nil {
		size += len(jsonfile.Encode(r.Dialog))
	}
	return size
}

// A packState is a pack's rows in one world, with their indexes.
type packState struct {
	*packScript
	rows    *table.Table[stateKey, stateRow]
	journal *table.Journal[indexChange]
	keys    btree.Set[stateKey]
	total   usage
	byOwner map[stateOwner]usage // but for the world
	queue   timerQueue

	// No transaction rolls these back.
	debt          fuelDebt
	waitingEvents int
	// The places at which handlers have failed, and timers have been refused.
	failedAt, refusedAt []string

	says sayCount
}

type sayCount struct{ minute, lines int64 }

type usage struct{ rows, bytes, timers int }

// An indexChange adds a row to the indexes if rows is 1, and removes it if rows is -1. At 0, only its size has changed.
type indexChange struct {
	key         stateKey
	rows, bytes int
	dueT        int64 // of a timer's next attempt, or 0 for none
}

func (g *Game) packExtension(p *packScript) table.Extension {
	return table.Extension{
		Name:      packStatePrefix + string(p.prefix),
		Version:   packStateVersion,
		Adopt:     func(rows []table.Row) error { return g.adoptPackState(p, rows) },
		Reconcile: func(*table.Report) { g.reconcilePackState(g.scripts.states[p.index]) },
	}
}

func (g *Game) adoptPackState(p *packScript, rows []table.Row) (err error) {
	for _, row := range rows {
		var meta stateRow
		if stateKey(row.Key) == metaKey && jsonfile.Decode(row.JSON, &meta) == nil && meta.Version > p.stateVersion {
			return errors.New("a newer version of the pack has written it, so the pack's scripts are off until that version is back")
		}
	}
	s := &packState{packScript: p, byOwner: map[stateOwner]usage{}, queue: newTimerQueue()}
	spec := table.Spec{ID: packStatePrefix + string(p.prefix), Version: packStateVersion}
	if s.rows, err = table.Adopt[stateKey, stateRow](&g.tables, spec, rows); err != nil {
		return err
	}
	s.journal = table.NewJournal(&g.tables, func(change indexChange) {
		change.rows, change.bytes = -change.rows, -change.bytes
		s.applyToIndexes(change)
	})
	g.scripts.states[p.index] = s
	return nil
}

// reconcilePackState drops nothing. The rows of a structure that went while the pack was missing wait for an undo.
func (g *Game) reconcilePackState(s *packState) {
	for key, row := range s.rows.All() {
		if row.DueT > g.t+row.Secs { // the world's clock has been reset
			row.DueT = g.t + row.Secs
			s.rows.Put(key, row)
		}
		s.index(indexChange{key, 1, row.size(key), row.DueT})
		g.showState(key)
	}
}

func (s *packState) index(change indexChange) {
	s.journal.Add(change)
	s.applyToIndexes(change)
}

func (s *packState) applyToIndexes(c indexChange) {
	owner, part := c.key.split()
	if c.rows > 0 {
		s.keys.Insert(c.key)
	} else if c.rows < 0 {
		s.keys.Delete(c.key)
	}
	if strings.HasPrefix(part, timerPart) && c.rows != 0 {
		s.total.timers += c.rows
		s.queue.remove(c.key)
		if c.rows > 0 && c.dueT > 0 {
			s.queue.add(c.key, c.dueT)
		}
	}
	s.total.rows += c.rows
	s.total.bytes += c.bytes
	if own := s.byOwner[owner]; own.rows+c.rows == 0 {
		delete(s.byOwner, owner)
	} else if owner != worldOwner {
		s.byOwner[owner] = usage{rows: own.rows + c.rows, bytes: own.bytes + c.bytes}
	}
}

// putState does not move a timer that exists. Delete that first.
func (g *Game) putState(s *packState, key stateKey, row stateRow) {
	change := indexChange{key, 1, row.size(key), row.DueT}
	if old, ok := s.rows.Get(key); ok {
		change.rows = 0
		change.bytes -= old.size(key)
	}
	s.rows.Put(key, row)
	s.index(change)
	g.showState(key)
}

func (g *Game) deleteState(s *packState, key stateKey) {
	if old, ok := s.rows.Get(key); ok {
		s.rows.Delete(key)
		s.index(indexChange{key, -1, -old.size(key), s.queue.byKey[key].t})
		g.showState(key)
	}
}

// updateMeta returns the changed row.
func (g *Game) updateMeta(s *packState, change func(*stateRow)) stateRow {
	meta, _ := s.rows.Get(metaKey)
	change(&meta)
	g.putState(s, metaKey, meta)
	return meta
}

func (g *Game) nextStateID(s *packState) serial {
	return serialOf(g.updateMeta(s, func(meta *stateRow) { meta.LastID = meta.LastID%jsonfile.MaxInteger + 1 }).LastID)
}

// checkLimits is for a write that has made the state larger.
func (s *packState) checkLimits(owner stateOwner) error {
	switch own := s.byOwner[owner]; {
	case own.rows > maxOwnerRows || own.bytes > maxOwnerBytes:
		return fmt.Errorf("the keys and timers of one player or structure are past the limit of %d, or of %d KiB", maxOwnerRows, maxOwnerBytes>>10)
	case s.total.rows > maxPackRows || s.total.bytes > maxPackBytes:
		return fmt.Errorf("the pack's saved state is past the limit of %d keys, or of %d MiB", maxPackRows, maxPackBytes>>20)
	case s.total.timers > maxTimers:
		return fmt.Errorf("the pack is past the limit of %d timers", maxTimers)
	}
	return nil
}

// keysWith yields, in order, the keys that begin with prefix. The loop body must not write to the state.
func (s *packState) keysWith(prefix stateKey) iter.Seq[stateKey] {
	return func(yield func(stateKey) bool) {
		s.keys.Ascend(prefix, func(key stateKey) bool { return strings.HasPrefix(string(key), string(prefix)) && yield(key) })
	}
}

// packStates yields the state of each pack that this world can read.
func (g *Game) packStates(yield func(*packState) bool) {
	for _, s := range g.scripts.states {
		if s != nil && !yield(s) {
			return
		}
	}
}

// stateOfPack returns nil unless the pack has scripts, and this world can read its state.
func (g *Game) stateOfPack(prefix content.ID) *packState {
	for s := range g.packStates {
		if s.prefix == prefix {
			return s
		}
	}
	return nil
}
