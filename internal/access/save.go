package access

import (
	"context"
	"errors"
	"fmt"
	"time"

	"driftlands/internal/disk"
	"driftlands/internal/jsonfile"
)

// hungAfter is how long a write can take before it counts as failing.
const hungAfter = 5 * time.Second

var (
	// ErrNotSaved marks a change that holds for now, but would not outlive a restart.
	ErrNotSaved = errors.New("the access list could not be written")

	errNoAnswer = fmt.Errorf("%w: the disk does not answer", ErrNotSaved)
)

// Save writes the list if it has changed. Changes made during one write share the next.
// When ctx ends, Save returns ErrNotSaved, and a write that has begun goes on in the background.
func (l *List) Save(ctx context.Context) error {
	select {
	case l.writing <- struct{}{}:
	case <-ctx.Done():
		return errNoAnswer
	}
	result := make(chan error, 1)
	go func() {
		defer func() { <-l.writing }()
		result <- l.write()
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return errNoAnswer
	}
}

// Unsaved reports whether a change has yet to be written, and no write has taken it up.
func (l *List) Unsaved() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.unsaved
}

// Problem says why the list is not being written, or is "".
func (l *List) Problem() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.began.IsZero() && time.Since(l.began) > hungAfter {
		return errNoAnswer.Error()
	}
	return l.problem
}

func (l *List) write() (err error) {
	text := l.beginWrite()
	if text == nil {
		return nil
	}
	defer func() {
		if bug := recover(); bug != nil { // it would end the process before the final flush
			err = fmt.Errorf("a bug, please report it: %v", bug)
		}
		err = l.endWrite(err)
	}()
	return l.home.Write(text)
}

// beginWrite returns nil if there is nothing to write.
func (l *List) beginWrite() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.unsaved {
		return nil
	}
	l.unsaved = false
	l.began = time.Now()
	return jsonfile.EncodeIndented(l.file)
}

func (l *List) endWrite(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.began = time.Time{}
	l.problem = ""
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrNotSaved, disk.Explain(err))
		l.unsaved = true
		l.problem = err.Error()
	}
	return err
}
