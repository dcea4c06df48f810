package client

import (
	"fmt"
	"iter"
	"maps"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/protocol"
)

// A Mirror is one client's copy of the tables: the snapshot in the welcome, with every later tick applied.
//
// A motion row holds a position and a velocity, and is sent again only when they no longer predict the position.
// The mirror remembers the drain of each motion row, so that Motion can work out the present position.
type Mirror struct {
	Welcome protocol.Welcome
	protocol.Progress

	tables      protocol.Tables
	motionDrain map[string]int64 // by actor id: the drain at which the motion row arrived
}

// NewMirror builds a mirror from a welcome message.
func NewMirror(message []byte) (*Mirror, error) {
	m := &Mirror{motionDrain: map[string]int64{}}
	if err := json.Unmarshal(message, &m.Welcome); err != nil {
		return nil, err
	}
	if m.Welcome.Type != "welcome" {
		return nil, fmt.Errorf("the first message is not a welcome: %.80q", message)
	}
	m.Progress = m.Welcome.Progress
	m.tables = m.Welcome.Snapshot.Tables
	m.Welcome.Snapshot.Tables = nil
	for id := range m.tables["motion"] {
		m.motionDrain[id] = m.Drain
	}
	return m, nil
}

// Apply updates the mirror from the next message. It ignores a message that is not a tick, and returns an empty tick.
// The motion of a compact tick is not among its Changes.
func (m *Mirror) Apply(message []byte) (protocol.Tick, error) {
	var tick protocol.Tick
	var err error
	if protocol.IsCompact(message) {
		tick, err = protocol.ParseCompactTick(message, m.applyMotion)
	} else {
		tick, err = decodeTick(message)
	}
	if err != nil || tick.Type != "tick" {
		return protocol.Tick{}, err
	}
	if tick.Drain <= m.Drain {
		return tick, fmt.Errorf("drain %d came after drain %d", tick.Drain, m.Drain)
	}
	m.Progress = tick.Progress
	for id, rows := range tick.Changes {
		for key, row := range rows {
			if row.Kind() == 'n' {
				delete(m.tables[id], key)
			} else if m.tables[id] != nil {
				m.tables[id][key] = row
			}
		}
	}
	for id := range tick.Changes["motion"] {
		m.motionDrain[id] = tick.Drain
	}
	return tick, nil
}

func (m *Mirror) applyMotion(row protocol.Motion) {
	if row.Drain <= m.Drain {
		return // a mirror that several connections feed has had it
	}
	id := strconv.FormatInt(row.Actor, 10)
	if row.IsTurn {
		var former [4]int64
		m.Row("motion", id, &former)
		row.X, row.Y = row.TurnAfter(protocol.Motion{Drain: m.motionDrain[id], X: former[0], Y: former[1], VX: former[2], VY: former[3]})
	}
	m.tables["motion"][id] = fmt.Appendf(nil, "[%d,%d,%d,%d]", row.X, row.Y, row.VX, row.VY)
	m.motionDrain[id] = row.Drain
}

// decodeTick allows for a newer server, whose new messages and events may use a known field name for another kind
// of value. It leaves out such an event.
func decodeTick(message []byte) (protocol.Tick, error) {
	var tick protocol.Tick
	if json.Unmarshal(message, &tick) == nil {
		return tick, nil
	}
	var envelope struct {
		Type string `json:"type"`
	}
	if err := json.Unmarshal(message, &envelope); err != nil || envelope.Type != "tick" {
		return protocol.Tick{}, err
	}
	var loose struct {
		protocol.Tick
		RawEvents []jsontext.Value `json:"events"`
	}
	err := json.Unmarshal(message, &loose)
	for _, raw := range loose.RawEvents {
		var event protocol.Event
		if json.Unmarshal(raw, &event) == nil {
			loose.Events = append(loose.Events, event)
		}
	}
	return loose.Tick, err
}

// Row decodes one row into what v points to, and reports whether it exists.
func (m *Mirror) Row(table, key string, v any) bool {
	row, ok := m.tables[table][key]
	return ok && json.Unmarshal(row, v) == nil
}

// Keys yields the keys of a table's rows, in any order.
func (m *Mirror) Keys(table string) iter.Seq[string] { return maps.Keys(m.tables[table]) }

// Motion returns an actor's x, y, vx and vy as of the mirror's drain.
func (m *Mirror) Motion(actorID string) (row [4]int64, ok bool) {
	ok = m.Row("motion", actorID, &row)
	elapsed := m.Drain - m.motionDrain[actorID]
	return [4]int64{row[0] + elapsed*row[2], row[1] + elapsed*row[3], row[2], row[3]}, ok
}

// Tables returns a copy of the tables, as a welcome at the mirror's drain would have them.
func (m *Mirror) Tables() protocol.Tables {
	tables := protocol.Tables{}
	for id, rows := range m.tables {
		tables[id] = maps.Clone(rows)
	}
	for id := range tables["motion"] {
		row, _ := m.Motion(id)
		tables["motion"][id] = fmt.Appendf(nil, "[%d,%d,%d,%d]", row[0], row[1], row[2], row[3])
	}
	return tables
}
