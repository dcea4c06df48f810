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

// An Outbox is what waits to be written to one connection.
type Outbox struct {
	ID     protocol.ConnectionID
	Player string

	ready  chan struct{} // there may be mail
	closed chan struct{}

	mu      sync.Mutex
	first   *Welcome
	frames  []Frame
	bytes   int
	newest  int64 // the drain of the last frame pushed
	ticking bool  // the first frame has been taken, so the welcome is out
	since   int64 // newest at that moment; no frame counts as older
	reason  protocol.Close

	// The hub's, under its mutex.
	told    int64 // the drain of its last message, or 0 before its welcome
	results []byte
}

// Outgoing is the next thing to write. One of its fields is set.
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

func (o *Outbox) welcome(w *Welcome) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.isClosed() {
		o.first = w
		o.wake()
	}
}

func (o *Outbox) push(f Frame) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isClosed() {
		return
	}
	o.frames, o.newest = append(o.frames, f), f.Drain
	o.bytes += len(f.Shared) + len(f.Own)
	tooBig := o.bytes > maxBehindBytes && len(o.frames) > 1 // one huge tick is not the client's fault
	if tooBig || o.ticking && f.Drain-max(o.frames[0].Drain, o.since) > maxBehindDrains {
		o.frames = nil
		o.close(protocol.TooSlow)
	}
	o.wake()
}

// Close ends the mail, behind what is already there. The first reason stands.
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

// Take returns the next mail, if there is any. The caller has written the last.
func (o *Outbox) Take() (mail Outgoing, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.first != nil:
		mail.Welcome, o.first = o.first, nil
	case len(o.frames) > 0:
		mail.Frame, o.frames[0] = o.frames[0], Frame{}
		if len(o.frames) == 1 {
			o.frames = o.frames[:0] // keep the array for the next tick
		} else {
			o.frames = o.frames[1:]
		}
		o.bytes -= len(mail.Frame.Shared) + len(mail.Frame.Own)
		if !o.ticking {
			o.ticking, o.since = true, o.newest
		}
	case o.isClosed():
		mail.Close = o.reason
	default:
		return mail, false
	}
	return mail, true
}
