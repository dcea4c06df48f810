package net

import (
	"sync"

	"driftlands/internal/protocol"
)

// A client that falls this far behind is closed as too slow.
const (
	maxBehindBytes  = 4 << 20
	maxBehindDrains = 10 * protocol.TickRate
)

// An Outbox is the bounded queue of messages for one connection. The hub fills it from the loop's goroutine, and
// the connection's writer empties it with Take: first the welcome, then the ticks, and last the close reason.
//
// Adding a message never waits, so a slow client cannot delay the loop. Instead, an outbox that holds too many
// bytes or too old a tick drops its ticks and closes with TooSlow. A welcome can take long to send, so the age of
// ticks counts only from the moment when the welcome has been sent.
//
// Waking the writer costs more than a write. So a writer with nothing to do can have push write for it; see delegate.
type Outbox struct {
	ID     protocol.ConnectionID
	Player string

	ready  chan struct{} // signals that Take may have a message
	closed chan struct{}

	mu             sync.Mutex
	pendingWelcome *Welcome
	frames         []Frame
	bytes          int
	newestDrain    int64 // the drain of the last frame pushed
	welcomeSent    bool  // the writer has finished the welcome
	lagBaseDrain   int64 // newestDrain when welcomeSent was set; no frame counts as older than this
	reason         protocol.Close
	writeNow       func(Frame) (canGoOn bool) // nil unless the writer has delegated its work

	// These fields belong to the hub, and the hub's mutex guards them.
	lastSentDrain int64 // the drain of the last message queued, or 0 before the welcome
	isCompact     bool
	actor         int64             // the player's actor id
	results       []protocol.Result // of the drain that is being broadcast
	events        []protocol.Event  // for this client alone; those of its welcome's drain wait for the next
}

// Outgoing is the next message to write. Exactly one of its fields is set.
type Outgoing struct {
	Welcome *Welcome
	Frame   Frame
	Close   protocol.Close
}

func newOutbox(id protocol.ConnectionID, player string) *Outbox {
	return &Outbox{ID: id, Player: player, ready: make(chan struct{}, 1), closed: make(chan struct{})}
}

func (o *Outbox) isClosed() bool { return o.reason.Code != 0 }

func (o *Outbox) wake() {
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

func (o *Outbox) pushWelcome(w *Welcome) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.isClosed() {
		o.pendingWelcome = w
		o.wake()
	}
}

func (o *Outbox) push(f Frame) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isClosed() {
		return
	}
	o.newestDrain = f.Drain
	if o.writeNow != nil && len(o.frames) == 0 {
		if !o.writeNow(f) {
			o.writeNow = nil
			o.wake()
		}
		return
	}
	o.frames = append(o.frames, f)
	o.bytes += len(f.Shared) + len(f.Own)
	tooBig := o.bytes > maxBehindBytes && len(o.frames) > 1 // one huge tick is not the client's fault
	tooOld := o.welcomeSent && f.Drain-max(o.frames[0].Drain, o.lagBaseDrain) > maxBehindDrains
	if tooBig || tooOld {
		o.frames = nil
		o.close(protocol.TooSlow)
	}
	o.wake()
}

// delegate has push write each frame itself, until the next Take or until write reports false. Write must not wait.
func (o *Outbox) delegate(write func(Frame) (canGoOn bool)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writeNow = write
	o.noteWelcomeSent()
}

func (o *Outbox) noteWelcomeSent() {
	if !o.welcomeSent {
		o.welcomeSent = true
		o.lagBaseDrain = o.newestDrain
	}
}

// Close stops the outbox from accepting messages. Take returns the reason after the messages that are already
// queued. If Close is called more than once, the first reason is kept.
func (o *Outbox) Close(reason protocol.Close) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.close(reason)
}

func (o *Outbox) close(reason protocol.Close) {
	if !o.isClosed() {
		o.reason = reason
		close(o.closed)
		o.wake()
	}
}

// Take returns the next message, if there is one. The caller must have finished writing the previous message.
func (o *Outbox) Take() (next Outgoing, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writeNow = nil
	switch {
	case o.pendingWelcome != nil:
		next.Welcome = o.pendingWelcome
		o.pendingWelcome = nil
	case len(o.frames) > 0:
		next.Frame = o.frames[0]
		o.frames[0] = Frame{}
		if len(o.frames) == 1 {
			o.frames = o.frames[:0] // keep the array for the next tick
		} else {
			o.frames = o.frames[1:]
		}
		o.bytes -= len(next.Frame.Shared) + len(next.Frame.Own)
		o.noteWelcomeSent()
	case o.isClosed():
		next.Close = o.reason
	default:
		return next, false
	}
	return next, true
}
