package net

import (
	"slices"
	"strconv"

	"driftlands/internal/drain"
	"driftlands/internal/jsonfile"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A Frame is one tick for one client. Its bytes are Shared and then Own; the
// first are encoded once for everybody.
type Frame struct {
	Drain       int64
	Shared, Own []byte
}

// A tick makes the frames of one drain. Its shared part ends inside "changes",
// if there are public ones, so that a client's own rows can follow them.
type tick struct {
	progress    protocol.Progress
	events      []protocol.Event
	changes     []table.Change
	public      bool // there is something for everyone
	openChanges bool
	shared      []byte
}

func newTick(outcome drain.Outcome, commit table.Commit, durable drain.Durable) tick {
	t := tick{
		progress: protocol.Progress{Drain: commit.Drain, Durable: durable.Drain, T: outcome.T, SaveFailing: durable.Failing},
		events:   outcome.Events,
		changes:  commit.Changes,
	}
	t.openChanges = slices.ContainsFunc(t.changes, func(c table.Change) bool { return c.Audience == table.Everyone })
	t.public = t.openChanges || len(t.events) > 0
	return t
}

var closers = []byte("}}")

func (t *tick) frame(own []byte) Frame {
	if t.shared == nil {
		t.shared = t.encodeShared()
	}
	if own == nil {
		if own = closers[:1]; t.openChanges {
			own = closers
		}
	}
	return Frame{t.progress.Drain, t.shared, own}
}

func (t *tick) encodeShared() []byte {
	text := strconv.AppendInt(append(make([]byte, 0, 256), `{"type":"tick","drain":`...), t.progress.Drain, 10)
	text = strconv.AppendInt(append(text, `,"durable":`...), t.progress.Durable, 10)
	text = strconv.AppendInt(append(text, `,"t":`...), t.progress.T, 10)
	if t.progress.SaveFailing {
		text = append(text, `,"saveFailing":true`...)
	}
	if len(t.events) > 0 {
		text = append(append(text, `,"events":`...), jsonfile.Encode(t.events)...)
	}
	open := false
	for _, change := range t.changes {
		if change.Audience == table.Everyone {
			text, open = appendChange(text, open, change.ID, change.Rows), true
		}
	}
	return text
}

// ownPart returns the end of a frame with a client's own rows and results, or nil if it has none.
func (t *tick) ownPart(o *Outbox) (text []byte) {
	open := t.openChanges
	for _, change := range t.changes {
		if change.Audience != table.Owner {
			continue
		}
		if i := slices.IndexFunc(change.Rows, func(r table.Row) bool { return r.Key == o.Player }); i >= 0 {
			text, open = appendChange(text, open, change.ID, change.Rows[i:i+1]), true
		}
	}
	if text == nil && len(o.results) == 0 {
		return nil
	}
	if open {
		text = append(text, '}')
	}
	if len(o.results) > 0 {
		text = append(append(append(text, `,"results":[`...), o.results...), ']')
	}
	return append(text, '}')
}

func appendChange(text []byte, open bool, id string, rows []table.Row) []byte {
	if text = append(text, ','); !open {
		text = append(text, `"changes":{`...)
	}
	text = append(append(append(text, '"'), id...), `":{`...)
	for i, row := range rows {
		text = appendRow(text, i > 0, row)
	}
	return append(text, '}')
}

func appendRow(text []byte, comma bool, row table.Row) []byte {
	if comma {
		text = append(text, ',')
	}
	if text = append(row.AppendKey(text), ':'); row.JSON == nil {
		return append(text, "null"...)
	}
	return append(text, row.JSON...)
}

func appendResult(list []byte, result protocol.Result) []byte {
	if len(list) > 0 {
		list = append(list, ',')
	}
	if result == (protocol.Result{Seq: result.Seq, OK: true}) { // as nearly all are
		return append(strconv.AppendInt(append(list, `{"seq":`...), result.Seq, 10), `,"ok":true}`...)
	}
	return append(list, jsonfile.Encode(&result)...)
}
