package access

import (
	"context"
	"errors"
	"fmt"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/base/parallel"
)

// stalledAfter is how long a write can take before it counts as failing.
const stalledAfter = 5 * time.Second

var (
	// ErrNotSaved means that a change is in effect, but would be lost in a restart.
	ErrNotSaved = errors.New("the access list could not be written")

	errStalled = fmt.Errorf("%w: %w", ErrNotSaved, parallel.ErrNoAnswer)
)

// Save writes the list if it has changed. Changes made during a write are saved together by the next write.
// When ctx ends, Save returns ErrNotSaved, and a write that has begun goes on in the background.
func (l *List) Save(ctx context.Context) error {
	err := l.writing.Do(ctx, l.write)
	if errors.Is(err, parallel.ErrNoAnswer) {
		return errStalled
	}
	return err
}

// Unsaved reports whether the list has a change that is neither on disk nor being written.
func (l *List) Unsaved() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.unsaved
}

// Text returns the list as it is in memory, in the form of its file.
func (l *List) Text() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return jsonfile.EncodeIndented(l.doc)
}

// Problem says why writes are failing or stalled. It returns "" if they work.
func (l *List) Problem() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.writeStarted.IsZero() && time.Since(l.writeStarted) > stalledAfter {
		return errStalled.Error()
	}
	return l.problem
}

func (l *List) write() error {
	return l.endWrite(parallel.CatchBug(func() error {
		if text := l.beginWrite(); text != nil {
			return l.file.Write(text)
		}
		return nil
	}))
}

// beginWrite returns the text to write, or nil if the list has not changed.
func (l *List) beginWrite() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.unsaved {
		return nil
	}
	l.unsaved = false
	l.writeStarted = time.Now()
	return jsonfile.EncodeIndented(l.doc)
}

func (l *List) endWrite(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writeStarted = time.Time{}
	l.problem = ""
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%w: %w", ErrNotSaved, disk.Explain(err))
	l.unsaved = true
	l.problem = err.Error()
	return err
}
