// Package net carries messages between WebSocket clients and the loop. The loop
// calls only Hub.Broadcast, which writes what a socket takes at once and never waits; each
// connection's own goroutines do the rest. Of the commands it knows only move, and of
// the rows only motion and the actor id of a session.
package net

import (
	"crypto/rand"
	"slices"
	"strconv"
	"sync"

	"driftlands/internal/drain"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// heartbeatDrains is the longest that a client goes without a tick. It is under a second, with room for jitter.
const heartbeatDrains = protocol.TickRate * 9 / 10

// A Hub holds the outboxes of all admitted connections, and is the only link from the loop to the clients.
//
// A connection calls Open when it is admitted and Release when it ends. After each drain the loop calls Broadcast,
// which turns the drain's results into messages and gives them to the outboxes. Broadcast never waits for a client.
type Hub struct {
	welcome protocol.Welcome // the parts that are the same for everyone

	mu         sync.Mutex
	outboxes   map[protocol.ConnectionID]*Outbox
	lastID     int64
	shutReason *protocol.Close
	durable    drain.Durable // as last broadcast
	motion     motionLog
}

// NewHub returns a hub with a new run id. The caller fills in welcome's Server, Content and Snapshot header.
func NewHub(welcome protocol.Welcome) *Hub {
	welcome.Type = "welcome"
	welcome.Protocol = protocol.Version
	welcome.TickRate = protocol.TickRate
	welcome.RunID = rand.Text()[:16]
	return &Hub{welcome: welcome, outboxes: map[protocol.ConnectionID]*Outbox{}, motion: motionLog{latest: map[int64]protocol.Motion{}}}
}

// MarkRestored makes every welcome say that the run began with a restore. Call it before the first drain.
func (h *Hub) MarkRestored() { h.welcome.Restored = true }

// SetChat gives later welcomes these lines, which must not change afterwards. Only the loop may call it.
func (h *Hub) SetChat(lines []protocol.ChatLine) { h.welcome.Chat = lines }

// Open returns the outbox of a new connection. The outbox stays empty until a drain accepts the join.
func (h *Hub) Open(player string, isCompact bool) *Outbox {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastID++
	o := newOutbox(protocol.ConnectionID(h.welcome.RunID+"-"+strconv.FormatInt(h.lastID, 10)), player)
	h.outboxes[o.ID] = o
	o.isCompact = isCompact
	if h.shutReason != nil {
		o.Close(*h.shutReason)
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

// CloseAll closes every outbox, including those opened later. Messages that are already queued are still sent.
func (h *Hub) CloseAll(reason protocol.Close) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.shutReason = &reason
	for _, o := range h.outboxes {
		o.Close(reason)
	}
}

// Broadcast sends or queues the messages of one drain. A client that joined in this drain gets a welcome with the view at
// the end of the drain, and ticks from the next drain on, so it misses no change and gets none twice. Any other
// client gets a tick if there is something that cannot wait, or a heartbeat is due.
func (h *Hub) Broadcast(outcome drain.Outcome, commit table.Commit, durable drain.Durable) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := newTickEncoder(outcome, commit, durable)
	saveStatusChanged := durable.Flushes != h.durable.Flushes || durable.Failing != h.durable.Failing
	hasSaveNews := saveStatusChanged || durable.Drain == commit.Drain
	h.durable = durable
	hasDeletion := h.motion.add(t.progress, commit.Changes)
	t.needsJSON = t.needsJSON || hasDeletion

	for _, result := range outcome.Results {
		if o := h.outboxes[result.Connection]; o != nil {
			o.results = append(o.results, result.Message)
		}
	}
	for _, told := range outcome.Told {
		if o := h.outboxes[told.Connection]; o != nil {
			o.events = append(o.events, told.Message)
		}
	}
	for _, id := range outcome.Welcomed {
		if o := h.outboxes[id]; o != nil {
			w := &Welcome{Welcome: h.welcome, view: commit.View}
			w.ConnectionID = o.ID
			w.You = o.Player
			w.Progress = t.progress
			w.Compact = o.isCompact
			o.actor = actorOf(commit.View, o.Player)
			o.pushWelcome(w)
			o.lastSentDrain = commit.Drain
		}
	}
	for _, o := range h.outboxes {
		if o.lastSentDrain != 0 && o.lastSentDrain != commit.Drain {
			h.sendTick(o, &t, hasSaveNews || commit.Drain-o.lastSentDrain >= heartbeatDrains)
		}
		o.results = o.results[:0]
	}
	for _, closed := range outcome.Closed {
		if o := h.outboxes[closed.Connection]; o != nil {
			o.Close(closed.Message)
		}
	}
}

// sendTick sends or queues a client's tick, if there is something that cannot wait.
func (h *Hub) sendTick(o *Outbox, t *tickEncoder, isDue bool) {
	drain, rows := t.progress.Drain, t.ownRows(o)
	isDue = isDue || rows != nil || o.events != nil || len(o.results) > 0
	needsJSON := !o.isCompact || t.needsJSON || rows != nil || o.events != nil ||
		slices.ContainsFunc(o.results, func(r protocol.Result) bool { return !r.IsPlain() })
	switch {
	case !needsJSON && (isDue || h.motion.isDue(o, drain)):
		o.push(h.motion.frame(o))
	case needsJSON && (isDue || t.hasPublicContent):
		if earlier, isWaiting := h.motion.waiting(o); isWaiting {
			o.push(earlier)
		}
		o.push(t.frameWith(o.events, t.ownPart(rows, o.results)))
		o.events = nil
	default:
		return
	}
	o.lastSentDrain = drain
}
