// Package batchread reads all the players' sockets once a tick, instead of whenever a message arrives.
//
// Normally each message wakes a thread, and that costs several times more than handling the message.
// The wake-up buys nothing, because no command is looked at before the next drain. So a batched socket is
// told not to wake Go's poller for small amounts of input, and the goroutine that reads it sleeps here.
// Just before each drain the loop calls [Batcher.Collect]. That reads every socket once without blocking,
// wakes the readers that got data, and waits briefly for them to decode it and come back for more.
//
// A Socket's writes never wait, so the loop does them too.
//
// The package works only on Linux. Under TLS, a Socket is the TCP connection underneath.
//
// Collect also reads the sockets that have no data, because the threshold that keeps Go's poller quiet would hide the input
// from epoll too. Asking epoll would save under a tenth of the time, and needs a socket that Go's poller does not have.
package batchread

import (
	"net"
	"slices"
	"sync"
	"time"
)

// collectLimit bounds how long a tick waits for the readers. What they decode later goes into the next drain.
const collectLimit = 4 * time.Millisecond

// A Batcher coordinates the Readers of one loop. The zero value is ready to use.
type Batcher struct {
	mu      sync.Mutex
	waiting []*Reader
	round   int64         // counts the calls of Collect
	busy    int           // the readers that this round has woken, and that are still handling their data
	allDone chan struct{} // closed when busy reaches 0

	woken []*Reader // only Collect uses it
}

// A Reader reads one socket in batches. While its Read is waiting, Collect owns its fields.
type Reader struct {
	socket  *Socket
	batcher *Batcher
	closed  <-chan struct{}
	wake    chan struct{}

	round  int64 // the round that woke it, or -1 once it has handled its data
	buffer []byte
	n      int
	err    error
}

// NewReader starts to batch the reads of a socket. Closing the closed channel makes a waiting Read fail.
func (b *Batcher) NewReader(s *Socket, closed <-chan struct{}) *Reader {
	s.wakePollerOnInput(false)
	return &Reader{socket: s, batcher: b, closed: closed, wake: make(chan struct{}, 1), round: -1}
}

// Collect polls the socket of every waiting reader, and wakes the readers that got data. It returns when they have
// handled the data, or after collectLimit. It never waits for a socket.
func (b *Batcher) Collect() {
	b.mu.Lock()
	b.round++
	b.woken = b.woken[:0]
	b.waiting = slices.DeleteFunc(b.waiting, func(r *Reader) bool {
		if !r.poll() {
			return false
		}
		r.round = b.round
		b.woken = append(b.woken, r)
		return true
	})
	b.busy = len(b.woken)
	if b.busy == 0 {
		b.mu.Unlock()
		return
	}
	allDone := make(chan struct{})
	b.allDone = allDone
	b.mu.Unlock()

	for _, r := range b.woken {
		r.wake <- struct{}{}
	}
	clear(b.woken)
	select {
	case <-allDone:
	case <-time.After(collectLimit):
	}
}

// markDone notes that a reader has handled its data. The caller holds the mutex.
func (b *Batcher) markDone(r *Reader) {
	if r.round == b.round {
		b.busy--
		if b.busy == 0 {
			close(b.allDone)
		}
	}
	r.round = -1
}

// poll reports whether there was data or an error.
func (r *Reader) poll() bool {
	r.n, r.err = r.socket.poll(r.buffer)
	return r.n > 0 || r.err != nil
}

// Read waits for a Collect that finds data.
func (r *Reader) Read(buffer []byte) (int, error) {
	lastReadWasFull := r.n > 0 && r.n == len(r.buffer)
	r.buffer = buffer
	if lastReadWasFull && r.poll() {
		return r.n, r.err
	}
	b := r.batcher
	b.mu.Lock()
	b.markDone(r)
	b.waiting = append(b.waiting, r)
	b.mu.Unlock()
	select {
	case <-r.wake:
		return r.n, r.err
	case <-r.closed:
		r.Stop()
		return 0, net.ErrClosed
	}
}

// Stop returns the socket to ordinary reads. It may be called twice.
func (r *Reader) Stop() {
	b := r.batcher
	b.mu.Lock()
	b.markDone(r)
	b.waiting = slices.DeleteFunc(b.waiting, func(other *Reader) bool { return other == r })
	b.mu.Unlock()
	r.socket.wakePollerOnInput(true)
}
