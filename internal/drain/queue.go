// Package drain has the queue that feeds the loop, and the types that describe a drain's results.
// A drain is one tick's batch of inputs: everything that was queued since the tick before.
package drain

import "sync"

// A Queue holds items of type T from senders named by S. Any goroutine may push, and the loop takes
// everything at once, in order of arrival.
//
// Each sender may put a fixed number of items in one batch. A sender that has used its quota waits for the next drain,
// so nothing is dropped and no sender crowds out another.
type Queue[S comparable, T any] struct {
	quota int

	mu      sync.Mutex
	drained sync.Cond
	items   []T
	spare   []T       // the previous batch, whose array the next Drain reuses
	used    map[S]int // how many items each sender has in the current batch
	closed  bool
}

// New returns a queue that accepts up to quota items from each sender in one batch.
func New[S comparable, T any](quota int) *Queue[S, T] {
	q := &Queue[S, T]{quota: quota, used: map[S]int{}}
	q.drained.L = &q.mu
	return q
}

// Push adds an item to the next batch that has room for it. It reports false,
// having added nothing, once the queue is closed.
func (q *Queue[S, T]) Push(sender S, item T) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.used[sender] >= q.quota && !q.closed {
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
// returned slice is valid until the next call.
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
