package webhook

import (
	"slices"
	"sync"
	"time"
)

// returnPeriod is how long a player may be away without a post. A phone drops its connection all the time.
const returnPeriod = time.Minute

// absences holds the leaves of the players who may still come back, at most one for each player.
// Its lock is never held while anything waits.
type absences struct {
	mu     sync.Mutex
	leaves []*heldLeave // the oldest first
}

type heldLeave struct {
	event Event
	timer *time.Timer
}

// begin calls post after returnPeriod, unless the absence has been cancelled or ended. post must not block.
func (a *absences) begin(left Event, post func(Event)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	held := &heldLeave{event: left}
	held.timer = time.AfterFunc(returnPeriod, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if i := slices.Index(a.leaves, held); i >= 0 {
			a.remove(i)
			post(left)
		}
	})
	a.leaves = append(a.leaves, held)
}

// cancel reports whether the player's leave was still held.
func (a *absences) cancel(player string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.leaves, func(held *heldLeave) bool { return held.event.Player == player })
	if i >= 0 {
		a.remove(i)
	}
	return i >= 0
}

// endAll posts every held leave now.
func (a *absences) endAll(post func(Event)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(a.leaves) > 0 {
		post(a.leaves[0].event)
		a.remove(0)
	}
}

func (a *absences) remove(i int) {
	a.leaves[i].timer.Stop()
	a.leaves = slices.Delete(a.leaves, i, i+1)
}
