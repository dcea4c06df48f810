// Package net carries messages between WebSocket clients and the loop. The loop
// calls only Hub.Broadcast, which fills bounded outboxes and never waits; each
// connection's own goroutines do the rest. It does not know what any command or
// row means.
package net

import (
	"crypto/rand"
	"strconv"
	"sync"

	"driftlands/internal/drain"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// heartbeatDrains keeps ticks under a second apart, with room for jitter.
const heartbeatDrains = protocol.TickRate * 9 / 10

// A Hub is the outboxes of all admitted connections. It touches no socket.
type Hub struct {
	welcome protocol.Welcome // the parts that are the same for everyone

	mu       sync.Mutex
	outboxes map[protocol.ConnectionID]*Outbox
	opened   int64
	shut     *protocol.Close
	durable  drain.Durable // as last broadcast
}

// NewHub starts a run. Of welcome it takes Server, Content and the header of Snapshot.
func NewHub(welcome protocol.Welcome) *Hub {
	welcome.Type, welcome.Protocol, welcome.TickRate, welcome.RunID = "welcome", protocol.Version, protocol.TickRate, rand.Text()[:16]
	return &Hub{welcome: welcome, outboxes: map[protocol.ConnectionID]*Outbox{}}
}

// Open returns the outbox of a new connection. It gets nothing until a drain welcomes it.
func (h *Hub) Open(player string) *Outbox {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.opened++
	o := newOutbox(protocol.ConnectionID(h.welcome.RunID+"-"+strconv.FormatInt(h.opened, 10)), player)
	h.outboxes[o.ID] = o
	if h.shut != nil {
		o.Close(*h.shut)
	}
	return o
}

// Release forgets an outbox.
func (h *Hub) Release(o *Outbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.outboxes, o.ID)
}

// Empty reports whether nobody is connected.
func (h *Hub) Empty() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.outboxes) == 0
}

// Shut closes every outbox, present and future, behind what it already holds.
func (h *Hub) Shut(reason protocol.Close) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.shut = &reason
	for _, o := range h.outboxes {
		o.Close(reason)
	}
}

// Broadcast gives each client its tick of a drain, and each joiner the view
// that the drain left, so that nothing is missed or repeated in between.
func (h *Hub) Broadcast(outcome drain.Outcome, commit table.Commit, durable drain.Durable) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := newTick(outcome, commit, durable)
	forAll := t.public || durable.Flushes != h.durable.Flushes || durable.Failing != h.durable.Failing ||
		durable.Drain == commit.Drain
	h.durable = durable

	for _, result := range outcome.Results {
		if o := h.outboxes[result.Connection]; o != nil {
			o.results = appendResult(o.results, result.Message)
		}
	}
	for _, id := range outcome.Welcomed {
		if o := h.outboxes[id]; o != nil {
			w := &Welcome{Welcome: h.welcome, view: commit.View}
			w.ConnectionID, w.You, w.Progress = o.ID, o.Player, t.progress
			o.welcome(w)
			o.told = commit.Drain
		}
	}
	for _, o := range h.outboxes {
		if o.told != 0 && o.told != commit.Drain {
			if own := t.ownPart(o); own != nil || forAll || commit.Drain-o.told >= heartbeatDrains {
				o.push(t.frame(own))
				o.told = commit.Drain
			}
		}
		o.results = o.results[:0]
	}
	for _, closed := range outcome.Closed {
		if o := h.outboxes[closed.Connection]; o != nil {
			o.Close(closed.Message)
		}
	}
}
