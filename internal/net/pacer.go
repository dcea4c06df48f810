package net

import (
	"net"
	"slices"
	"sync"
	"time"
)

// collectLimit bounds what readers can cost a tick. What they have not decoded by then waits for the next.
const collectLimit = 4 * time.Millisecond

// A Batcher has the connections read once a tick.
//
// Waking a thread for a message costs several times more than handling it, and
// no command is looked at before the next drain anyway. So a paced socket does
// not announce its input. Its reader parks here, and just before each drain
// Collect reads every socket once and wakes those that had something.
//
// The zero value is ready. Only plain TCP on Linux is paced.
type Batcher struct {
	mu      sync.Mutex
	parked  []*wire
	round   int64
	pending int           // readers woken in this round that have not come back
	settled chan struct{} // closed when none is

	woken []*wire // Collect's own
}

// A wire is the reading side of a paced socket. While it is parked, Collect owns it.
type wire struct {
	*socket
	pacer  *Batcher
	closed <-chan struct{}
	wake   chan struct{}

	round  int64 // in which it was last woken
	buffer []byte
	n      int
	err    error
}

func (p *Batcher) pace(s *socket, closed <-chan struct{}) *wire {
	s.announceInput(false)
	return &wire{socket: s, pacer: p, closed: closed, wake: make(chan struct{}, 1), round: -1}
}

// Collect returns when what had arrived is in the queue. It waits for decoding, and for no socket.
func (p *Batcher) Collect() {
	p.mu.Lock()
	p.round++
	p.woken = p.woken[:0]
	p.parked = slices.DeleteFunc(p.parked, func(w *wire) bool {
		if w.n, w.err = w.poll(w.buffer); w.n == 0 && w.err == nil {
			return false
		}
		w.round, p.woken = p.round, append(p.woken, w)
		return true
	})
	if p.pending = len(p.woken); p.pending == 0 {
		p.mu.Unlock()
		return
	}
	settled := make(chan struct{})
	p.settled = settled
	p.mu.Unlock()

	for _, w := range p.woken {
		w.wake <- struct{}{}
	}
	clear(p.woken)
	select {
	case <-settled:
	case <-time.After(collectLimit):
	}
}

// settle needs the mutex.
func (p *Batcher) settle(w *wire) {
	if w.round == p.round {
		if p.pending--; p.pending == 0 {
			close(p.settled)
		}
	}
	w.round = -1
}

func (w *wire) Read(buffer []byte) (int, error) {
	if w.n > 0 && w.n == len(w.buffer) { // so there may be more
		w.buffer = buffer
		if w.n, w.err = w.poll(buffer); w.n > 0 || w.err != nil {
			return w.n, w.err
		}
	}
	p := w.pacer
	p.mu.Lock()
	p.settle(w)
	w.buffer, p.parked = buffer, append(p.parked, w)
	p.mu.Unlock()
	select {
	case <-w.wake:
		return w.n, w.err
	case <-w.closed:
		w.leave()
		return 0, net.ErrClosed
	}
}

// leave ends the pacing. It may be called twice.
func (w *wire) leave() {
	p := w.pacer
	p.mu.Lock()
	p.settle(w)
	p.parked = slices.DeleteFunc(p.parked, func(other *wire) bool { return other == w })
	p.mu.Unlock()
	w.announceInput(true)
}
