package parallel

import (
	"context"
	"errors"
)

// ErrNoAnswer means that a caller has stopped waiting for a write.
var ErrNoAnswer = errors.New("the disk does not answer")

// A Mutex lets one write to a disk run at a time, and lets its callers give up on a disk that hangs.
type Mutex chan struct{}

// NewMutex returns an unlocked mutex.
func NewMutex() Mutex { return make(Mutex, 1) }

// Lock reports whether it has locked m. It never does once ctx has ended, even if m is free.
func (m Mutex) Lock(ctx context.Context) bool {
	select {
	case m <- struct{}{}:
		if ctx.Err() == nil {
			return true
		}
		m.Unlock()
	case <-ctx.Done():
	}
	return false
}

// Unlock may be called on another goroutine than Lock.
func (m Mutex) Unlock() { <-m }

// IsLocked does not wait.
func (m Mutex) IsLocked() bool { return len(m) > 0 }

// Do runs write with m locked. When ctx ends it returns ErrNoAnswer, and a write that has begun goes on in the
// background, with m locked until it ends. A panic in write becomes its error.
func (m Mutex) Do(ctx context.Context, write func() error) error {
	return m.DoOrRepair(ctx, write, func() {})
}

// DoOrRepair is Do, but calls repair if write has failed or has been abandoned, before any other write can begin.
func (m Mutex) DoOrRepair(ctx context.Context, write func() error, repair func()) error {
	if !m.Lock(ctx) {
		return ErrNoAnswer
	}
	result := make(chan error, 1)
	go func() { result <- CatchBug(write) }()
	select {
	case err := <-result:
		defer m.Unlock()
		if err != nil {
			repair()
		}
		return err
	case <-ctx.Done():
		repair()
		go func() {
			<-result
			m.Unlock()
		}()
		return ErrNoAnswer
	}
}
