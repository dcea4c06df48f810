package persist

import (
	"cmp"
	"context"
	"errors"
	"time"

	"driftlands/internal/base/parallel"
)

var errNoAnswer = errors.New("the disk does not answer")

// Yield lets another writer replace the save, while this flusher writes nothing. If write fails, or has not
// ended when ctx does, it may still have changed the store. This flusher then writes its whole world again after it.
func (f *Flusher) Yield(ctx context.Context, write func() error) (err error) {
	select {
	case f.writing <- struct{}{}:
	case <-ctx.Done():
		return errNoAnswer
	}
	result := make(chan error, 1)
	decided := make(chan struct{})
	defer close(decided)
	go func() {
		defer func() { <-f.writing }()
		var err error
		bug := parallel.Catch(func() { err = write() })
		result <- cmp.Or(bug, err)
		<-decided // so that a final flush cannot slip in before writeAgain
	}()
	select {
	case err = <-result:
	case <-ctx.Done():
		err = errNoAnswer
	}
	if err != nil {
		f.writeAgain()
	}
	return err
}

func (f *Flusher) writeAgain() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.waiting == nil {
		f.waiting = &job{view: f.flushed.view, drain: f.flushed.drain, oldest: f.status.Drain + 1, confirmed: time.Now()}
	}
	f.waiting.touched = nil
	f.signal()
}
