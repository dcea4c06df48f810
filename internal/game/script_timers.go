package game

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/tidwall/btree"
)

// retrySecs is how long a timer waits whose handler was refused, as it is when a container is full.
const retrySecs = 5

// A timerQueue orders a pack's timers by the time of their next attempt. A timer that has failed is saved, but not queued.
type timerQueue struct {
	ordered *btree.BTreeG[queuedTimer]
	byKey   map[stateKey]queuedTimer
	firstT  int64 // kept, because every drain asks for it
}

type queuedTimer struct {
	t, id int64
	key   stateKey
}

func newTimerQueue() timerQueue {
	less := func(a, b queuedTimer) bool {
		return cmp.Or(cmp.Compare(a.t, b.t), cmp.Compare(a.id, b.id), cmp.Compare(a.key, b.key)) < 0
	}
	return timerQueue{btree.NewBTreeGOptions(less, btree.Options{NoLocks: true}), map[stateKey]queuedTimer{}, math.MaxInt64}
}

func (q *timerQueue) add(key stateKey, t int64) {
	id := serial(key[strings.LastIndexByte(string(key), ':')+1:])
	q.byKey[key] = queuedTimer{t, id.number(), key}
	q.ordered.Set(q.byKey[key])
	q.firstT = min(q.firstT, t)
}

const notQueued = -1

// runT returns the time of a timer's next attempt, or notQueued.
func (q *timerQueue) runT(key stateKey) int64 {
	if queued, ok := q.byKey[key]; ok {
		return queued.t
	}
	return notQueued
}

func (q *timerQueue) remove(key stateKey) {
	q.ordered.Delete(q.byKey[key])
	delete(q.byKey, key)
	q.firstT = math.MaxInt64
	if first, ok := q.ordered.Min(); ok {
		q.firstT = first.t
	}
}

// runTimers runs those that are due, the oldest first, while there is fuel. The others wait for a later drain.
func (g *Game) runTimers(s *packState) {
	for s.queue.firstT <= g.t && g.hasFuelFor(s) {
		first, _ := s.queue.ordered.Min()
		err := g.runTimer(s, first.key)
		s.queue.remove(first.key)
		if _, isRefused := refusalIn(err); isRefused {
			s.queue.add(first.key, g.t+retrySecs)
		}
	}
}

// runTimer deletes the timer's row, unless its handler fails or is refused.
func (g *Game) runTimer(s *packState, key stateKey) (err error) {
	owner, _ := key.split()
	row, _ := s.rows.Get(key)
	g.scripts.usedFuel += rowFuel
	if owner != worldOwner && !g.structures.Has(owner.structure()) {
		return nil
	}
	h := s.timers[row.Handler]
	if h == nil {
		g.reportFailure(s.packScript, fmt.Errorf("the saved timer %.40q has no handler any more", row.Handler))
		return nil
	}
	e := &scriptEvent{name: "timer", structure: owner.structure(), data: row.Value, details: lateDetails{g.t - row.DueT}}
	g.transact(func() bool {
		g.deleteState(s, key)
		err = g.runByItself(h, e)
		return err == nil
	})
	return err
}
