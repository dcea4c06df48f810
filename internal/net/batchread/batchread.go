// Package batchread reads the players' sockets once a tick, instead of whenever a message arrives.
//
// Normally each message wakes a thread, and that costs several times more than handling the message.
// The wake-up buys nothing, because no command is looked at before the next drain. So a batched socket is
// taken from Go's poller, and the goroutine that reads it sleeps here.
// Just before each drain the loop calls [Batcher.Collect]. That reads the sockets that have data without blocking,
// wakes their readers, and waits briefly for them to decode it and come back for more.
// A Socket's writes never wait, so the loop does them too.
//
// The package works only on Linux. Under TLS, a Socket is the TCP connection underneath.
package batchread

import (
	"net"
	"sync"
	"time"
)

// collectLimit bounds how long a tick waits for the readers. What they decode later goes into the next drain.
const collectLimit = 4 * time.Millisecond

// sweepRounds is how often Collect also tries the sockets that have no data, to notice their deadlines.
const sweepRounds = 50

// A Batcher coordinates the Readers of one loop. The zero value is ready to use.
type Batcher struct {
	mu      sync.Mutex
	waiting map[int32]*Reader // by descriptor
	round   int64             // counts the calls of Collect
	busy    int               // the readers that this round has woken, and that are still handling their data
	allDone chan struct{}     // closed when busy reaches 0

	// Only Collect uses these.
	woken []*Reader
	ready readyEvents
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
func (b *Batcher) NewReader(s *Socket, closed <-chan struct{}) (*Reader, error) {
	return &Reader{socket: s, batcher: b, closed: closed, wake: make(chan struct{}, 1), round: -1}, s.detach()
}

// Collect reads the sockets of the waiting readers that have data, and wakes those readers. It returns when they have
// handled the data, or after collectLimit. It never waits for a socket.
func (b *Batcher) Collect() {
	b.mu.Lock()
	b.round++
	b.woken = b.woken[:0]
	if b.round%sweepRounds == 0 {
		for fd := range b.waiting {
			b.poll(fd)
		}
	} else if len(b.waiting) > 0 {
		b.ready.each(b.poll)
	}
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

// poll moves a socket's reader from waiting to woken, if there is data or an error. The caller holds the mutex.
func (b *Batcher) poll(fd int32) {
	if r := b.waiting[fd]; r != nil && r.poll() {
		delete(b.waiting, fd)
		r.round = b.round
		b.woken = append(b.woken, r)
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
	if b.waiting == nil {
		b.waiting = map[int32]*Reader{}
	}
	b.waiting[r.socket.fd] = r
	b.mu.Unlock()
	select {
	case <-r.wake:
		return r.n, r.err
	case <-r.closed:
		r.Stop()
		return 0, net.ErrClosed
	}
}

// Stop ends the batching. The socket's own Read works afterwards. It may be called twice.
func (r *Reader) Stop() {
	b := r.batcher
	b.mu.Lock()
	b.markDone(r)
	if b.waiting[r.socket.fd] == r { // another socket may have the descriptor by now
		delete(b.waiting, r.socket.fd)
	}
	b.mu.Unlock()
}
