package net

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A motionLog has the motion of the last drains in the compact form, each encoded once for every client.
type motionLog struct {
	// latest has the actors' rows as clients have them.
	latest map[int64]protocol.Motion
	rows   []protocol.Motion // reused by add
	// recent ends with the present drain.
	recent [protocol.MaxMotionDelay + 1]loggedDrain
}

type loggedDrain struct {
	progress  protocol.Progress
	hasMotion bool
	encoded   []byte
	// frames caches the shared parts that end with this drain, by how many drains' motion they have.
	frames [protocol.MaxMotionDelay + 2][]byte
}

// add logs a drain. It reports whether a row was deleted, which only JSON can say.
func (l *motionLog) add(progress protocol.Progress, changes []table.Change) (hasDeletion bool) {
	l.rows = l.rows[:0]
	for _, change := range changes {
		if change.ID != protocol.MotionTable {
			continue
		}
		for _, row := range change.Rows {
			actor, _ := strconv.ParseInt(row.Key, 10, 64)
			if row.JSON == nil {
				delete(l.latest, actor)
				hasDeletion = true
				continue
			}
			m := parseMotion(actor, progress.Drain, row.JSON)
			former, isKnown := l.latest[actor]
			x, y := m.TurnAfter(former)
			m.IsTurn = isKnown && x == m.X && y == m.Y
			l.latest[actor] = m
			l.rows = append(l.rows, m)
		}
	}
	spare := l.recent[0].encoded[:0]
	copy(l.recent[:], l.recent[1:])
	l.recent[len(l.recent)-1] = loggedDrain{progress: progress, hasMotion: len(l.rows) > 0, encoded: protocol.AppendMotions(spare, l.rows)}
	return hasDeletion
}

func parseMotion(actor, drain int64, row []byte) protocol.Motion {
	var numbers [4]int64
	rest := row[1 : len(row)-1]
	for i := range numbers {
		var text []byte
		text, rest, _ = bytes.Cut(rest, []byte(","))
		numbers[i], _ = protocol.ParsePlainInteger(text)
	}
	return protocol.Motion{Actor: actor, Drain: drain, X: numbers[0], Y: numbers[1], VX: numbers[2], VY: numbers[3]}
}

// since returns the drains from the first that has motion after a client's last frame.
func since(drains []loggedDrain, lastSent int64) []loggedDrain {
	i := slices.IndexFunc(drains, func(d loggedDrain) bool { return d.hasMotion && d.progress.Drain > lastSent })
	if i < 0 {
		return nil
	}
	return drains[i:]
}

// isDue reports whether a client must get the motion now: if its own actor has a new row, or a row has waited long enough.
func (l *motionLog) isDue(o *Outbox, drain int64) bool {
	return l.latest[o.actor].Drain == drain || len(since(l.recent[:], o.lastSentDrain)) > protocol.MaxMotionDelay
}

// frame returns a client's tick for the present drain. Its results must be plain.
func (l *motionLog) frame(o *Outbox) Frame {
	frame := frameOf(l.recent[:], o.lastSentDrain)
	for _, result := range o.results {
		frame.Own = protocol.AppendCompactResult(frame.Own, result.Seq)
	}
	return frame
}

// waiting returns the tick that has to go before a JSON tick, if motion of earlier drains is waiting.
func (l *motionLog) waiting(o *Outbox) (_ Frame, ok bool) {
	earlier := l.recent[:len(l.recent)-1]
	if !o.isCompact || since(earlier, o.lastSentDrain) == nil {
		return Frame{}, false
	}
	return frameOf(earlier, o.lastSentDrain), true
}

func frameOf(drains []loggedDrain, lastSent int64) Frame {
	last, unsent := &drains[len(drains)-1], since(drains, lastSent)
	shared := &last.frames[len(unsent)]
	if *shared == nil {
		var motions [][]byte
		for _, d := range unsent {
			motions = append(motions, d.encoded)
		}
		*shared = protocol.CompactTick(last.progress, motions)
	}
	return Frame{Drain: last.progress.Drain, Shared: *shared}
}

// actorOf returns the id of a connected player's row of motion.
func actorOf(view table.View, player string) int64 {
	var session struct {
		ActorID int64 `json:"actorId"`
	}
	row, _ := view.Table("sessionActors").Get(player)
	_ = json.Unmarshal(row.JSON, &session) // the game has just encoded it
	return session.ActorID
}
