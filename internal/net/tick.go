package net

import (
	"slices"
	"strconv"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A Frame is one tick message for one client. The message is Shared followed by Own, in JSON or in the compact form.
// Shared is encoded once and used for every client.
type Frame struct {
	Drain       int64
	Shared, Own []byte
}

// A tickEncoder builds the frames of one drain.
//
// Most of a tick is the same for every client, so that part is encoded once, as an unfinished JSON object. If
// there are public changes, it ends inside the "changes" object, so that a client's private rows can follow. Each
// client's own part adds those rows and the client's results, and closes the open braces.
type tickEncoder struct {
	progress         protocol.Progress
	events           []protocol.Event
	changes          []table.Change
	hasPublicContent bool   // there are events or public changes
	needsJSON        bool   // there are events, or public changes other than motion
	hasPublicChanges bool   // the shared part ends inside "changes"
	shared           []byte // nil until the first frame needs it
}

func newTickEncoder(outcome drain.Outcome, commit table.Commit, durable drain.Durable) tickEncoder {
	t := tickEncoder{
		progress: protocol.Progress{
			Drain:       commit.Drain,
			Durable:     durable.Drain,
			T:           outcome.T,
			SaveFailing: durable.Failing,
		},
		events:  outcome.Events,
		changes: commit.Changes,
	}
	t.hasPublicChanges = slices.ContainsFunc(t.changes, func(c table.Change) bool {
		return c.Audience == table.Everyone
	})
	t.needsJSON = len(t.events) > 0 || slices.ContainsFunc(t.changes, func(c table.Change) bool {
		return c.Audience == table.Everyone && c.ID != protocol.MotionTable
	})
	t.hasPublicContent = t.hasPublicChanges || len(t.events) > 0
	return t
}

var closingBraces = []byte("}}")

// frame returns the frame that ends with own. If own is nil, the frame only closes the shared part's braces.
func (t *tickEncoder) frame(own []byte) Frame {
	if t.shared == nil {
		t.shared = t.encodeShared()
	}
	if own == nil {
		own = closingBraces[:1]
		if t.hasPublicChanges {
			own = closingBraces
		}
	}
	return Frame{t.progress.Drain, t.shared, own}
}

// frameWith is frame for a client that may have events of its own, and then cannot use the shared part.
func (t *tickEncoder) frameWith(events []protocol.Event, own []byte) Frame {
	if events == nil {
		return t.frame(own)
	}
	private := *t
	private.events = slices.Concat(t.events, events)
	private.shared = nil
	return private.frame(own)
}

func (t *tickEncoder) encodeShared() []byte {
	text := make([]byte, 0, 256)
	text = append(text, `{"type":"tick","drain":`...)
	text = strconv.AppendInt(text, t.progress.Drain, 10)
	text = append(text, `,"durable":`...)
	text = strconv.AppendInt(text, t.progress.Durable, 10)
	text = append(text, `,"t":`...)
	text = strconv.AppendInt(text, t.progress.T, 10)
	if t.progress.SaveFailing {
		text = append(text, `,"saveFailing":true`...)
	}
	if len(t.events) > 0 {
		text = append(text, `,"events":`...)
		text = append(text, jsonfile.Encode(t.events)...)
	}
	changesOpen := false
	for _, change := range t.changes {
		if change.Audience == table.Everyone {
			text = appendChange(text, changesOpen, change.ID, change.Rows)
			changesOpen = true
		}
	}
	return text
}

// ownRows returns the start of a client's own part, or nil if none of its rows has changed.
func (t *tickEncoder) ownRows(o *Outbox) (text []byte) {
	changesOpen := t.hasPublicChanges
	for _, change := range t.changes {
		if change.Audience != table.Owner {
			continue
		}
		if i := slices.IndexFunc(change.Rows, func(r table.Row) bool { return r.Key == o.Player }); i >= 0 {
			text = appendChange(text, changesOpen, change.ID, change.Rows[i:i+1])
			changesOpen = true
		}
	}
	return text
}

// ownPart returns the end of a frame with a client's own rows and results, or nil if it has none.
func (t *tickEncoder) ownPart(rows []byte, results []protocol.Result) []byte {
	if rows == nil && len(results) == 0 {
		return nil
	}
	text := slices.Grow(rows, 48)
	if rows != nil || t.hasPublicChanges {
		text = append(text, '}')
	}
	separator := `,"results":[`
	for i := range results {
		text = appendResult(append(text, separator...), &results[i])
		separator = ","
	}
	if len(results) > 0 {
		text = append(text, ']')
	}
	return append(text, '}')
}

// appendChange appends one table's rows to the "changes" object, and opens that object first if necessary.
func appendChange(text []byte, changesOpen bool, id string, rows []table.Row) []byte {
	text = append(text, ',')
	if !changesOpen {
		text = append(text, `"changes":{`...)
	}
	text = append(text, '"')
	text = append(text, id...)
	text = append(text, `":{`...)
	for i, row := range rows {
		text = appendRow(text, i > 0, row)
	}
	return append(text, '}')
}

func appendRow(text []byte, comma bool, row table.Row) []byte {
	if comma {
		text = append(text, ',')
	}
	text = append(row.AppendKey(text), ':')
	if row.JSON == nil {
		return append(text, "null"...)
	}
	return append(text, row.JSON...)
}

func appendResult(list []byte, result *protocol.Result) []byte {
	if result.IsPlain() { // a fast path for the most common result
		list = append(list, `{"seq":`...)
		list = strconv.AppendInt(list, result.Seq, 10)
		return append(list, `,"ok":true}`...)
	}
	return append(list, jsonfile.Encode(result)...)
}
