package protocol

import (
	"encoding/binary"
	"errors"
	"slices"
)

// The compact form has two binary messages: a tick with only motion and plain results, and a move.
// docs/clients/protocol.md has their layout.

// The first byte of a binary message.
const (
	compactTick        = 1
	compactTickFailing = 2 // the same, with saveFailing
	compactMove        = 1
)

const (
	// MotionTable is the id of the one table that a compact tick can change.
	MotionTable = "motion"
	// MaxMotionDelay is how many drains the motion of other actors may wait for a frame.
	MaxMotionDelay = 2

	maxInteger = 1 << 53
)

// A Motion is a row of MotionTable, and the drain at whose end it is true.
type Motion struct {
	Actor, Drain int64
	X, Y, VX, VY int64
	// IsTurn means that the actor has taken one step at the new velocity from where it was a drain before.
	// A compact tick then leaves X and Y out.
	IsTurn bool
}

// TurnAfter returns where a turn puts an actor whose row was former.
func (m Motion) TurnAfter(former Motion) (x, y int64) {
	steps := m.Drain - 1 - former.Drain
	return former.X + steps*former.VX + m.VX, former.Y + steps*former.VY + m.VY
}

// AppendMotions appends the rows of one drain, which are sorted by actor. No actor is faster than 99.
func AppendMotions(data []byte, rows []Motion) []byte {
	data = binary.AppendUvarint(data, uint64(len(rows)))
	var actor int64
	for _, m := range rows {
		head := uint64(m.Actor-actor) << 1
		actor = m.Actor
		if !m.IsTurn {
			head++
		}
		data = append(binary.AppendUvarint(data, head), byte(m.VX), byte(m.VY))
		if !m.IsTurn {
			data = binary.AppendVarint(binary.AppendVarint(data, m.X), m.Y)
		}
	}
	return data
}

// CompactTick returns a tick up to its results. motions has what AppendMotions gave for the last drains, oldest first.
func CompactTick(p Progress, motions [][]byte) []byte {
	kind := byte(compactTick)
	if p.SaveFailing {
		kind = compactTickFailing
	}
	head := append(make([]byte, 0, 16), kind)
	for _, n := range []int64{p.Drain, p.Drain - p.Durable, p.T, int64(len(motions))} {
		head = binary.AppendUvarint(head, uint64(n))
	}
	return slices.Concat(slices.Insert(motions, 0, head)...)
}

// AppendCompactResult appends a result that has only its seq and OK.
func AppendCompactResult(data []byte, seq int64) []byte {
	return binary.AppendUvarint(data, uint64(seq))
}

// IsCompact tells a binary message of the server from a text message.
func IsCompact(message []byte) bool { return len(message) > 0 && message[0] != '{' }

// A compactReader gives zeros once it has failed.
type compactReader struct {
	rest      []byte
	hasFailed bool
}

func (r *compactReader) unsigned() int64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > maxInteger {
		r.rest, r.hasFailed = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return int64(n)
}

func (r *compactReader) signed() int64 {
	n := r.unsigned()
	return n>>1 ^ -(n & 1)
}

func (r *compactReader) int8() int64 {
	if len(r.rest) == 0 {
		r.hasFailed = true
		return 0
	}
	n := int8(r.rest[0])
	r.rest = r.rest[1:]
	return int64(n)
}

// ParseCompactTick returns a tick without Changes, and gives its rows to onRow in order. It returns the zero Tick for a
// kind of message that it does not know.
func ParseCompactTick(message []byte, onRow func(Motion)) (tick Tick, err error) {
	r := compactReader{rest: message}
	kind := r.int8()
	if kind != compactTick && kind != compactTickFailing {
		return Tick{}, nil
	}
	tick.Type, tick.SaveFailing = "tick", kind == compactTickFailing
	tick.Drain = r.unsigned()
	tick.Durable = tick.Drain - r.unsigned()
	tick.T = r.unsigned()
	for drain := tick.Drain - r.unsigned() + 1; drain <= tick.Drain && !r.hasFailed; drain++ {
		var actor int64
		for left := r.unsigned(); left > 0 && !r.hasFailed; left-- {
			head := r.unsigned()
			actor += head >> 1
			m := Motion{Actor: actor, Drain: drain, VX: r.int8(), VY: r.int8(), IsTurn: head&1 == 0}
			if !m.IsTurn {
				m.X, m.Y = r.signed(), r.signed()
			}
			onRow(m)
		}
	}
	for len(r.rest) > 0 {
		tick.Results = append(tick.Results, Result{Seq: r.unsigned(), OK: true})
	}
	if r.hasFailed {
		return Tick{}, errors.New("a compact tick is cut short")
	}
	return tick, nil
}

// AppendCompact appends the move as a binary message. It must be valid.
func (m Move) AppendCompact(data []byte) []byte {
	return binary.AppendUvarint(append(data, compactMove, byte(m.DX), byte(m.DY)), uint64(m.Seq))
}

// ParseCompactMove returns a Close for any other binary message.
func ParseCompactMove(message []byte) (Move, error) {
	r := compactReader{rest: message}
	kind := r.int8()
	m := Move{DX: r.int8(), DY: r.int8(), Seq: r.unsigned()}
	if kind != compactMove || r.hasFailed || len(r.rest) > 0 || !m.IsValid() {
		return Move{}, Violation("a binary message that is not a move")
	}
	return m, nil
}
