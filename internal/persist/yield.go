package persist

import (
	"context"
	"time"
)

// Yield lets another writer replace the save, while this flusher writes nothing. If write fails, or has not
// ended when ctx does, it may still have changed the store. This flusher then writes its whole world again after it.
func (f *Flusher) Yield(ctx context.Context, write func() error) error {
	return f.writing.DoOrRepair(ctx, write, f.writeAgain)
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
