// Package drain has the queue that feeds the loop, and the types that describe a drain's results.
// A drain is one tick's batch of inputs: everything that was queued since the tick before.
package drain

import "sync"

// A Queue holds items of type T from senders named by S. Any goroutine may push, and the loop takes
// everything at once, in order of arrival.
//
// Each sender has a share of one batch. A sender that has used its share waits for the next drain,
// so nothing is dropped and no sender crowds out another.
type Queue[S comparable, T any] struct {
	share int

	mu      sync.Mutex
	drained sync.Cond
	items   []T
	spare   []T
	used    map[S]int
	closed  bool
}

// New returns a queue that takes share items a batch from each sender.
func New[S comparable, T any](share int) *Queue[S, T] {
	q := &Queue[S, T]{share: share, used: map[S]int{}}
	q.drained.L = &q.mu
	return q
}

// Push adds an item to the next batch that has room for it. It reports false,
// having added nothing, once the queue is closed.
func (q *Queue[S, T]) Push(sender S, item T) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.used[sender] >= q.share && !q.closed {
		q.drained.Wait()
	}
	if q.closed {
		return false
	}
	q.used[sender]++
	q.items = append(q.items, item)
	return true
}

// Drain returns what was pushed since the last call, without waiting. The
// batch is the caller's until the next call.
func (q *Queue[S, T]) Drain() []T {
	clear(q.spare)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items, q.spare = q.spare[:0], q.items
	clear(q.used)
	q.drained.Broadcast()
	return q.spare
}

// Close refuses further pushes. What is already queued can still be drained.
func (q *Queue[S, T]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.drained.Broadcast()
}
