// Package logging keeps a log reader that has stopped reading from stopping
// the daemon.
package logging

import (
	"bytes"
	"io"
	"sync/atomic"
	"time"
)

const (
	queuedLines = 1024
	// patience is how long a stop waits for the last lines to be taken.
	patience = 500 * time.Millisecond
)

// A Writer never waits. When its queue is full it drops lines, and counts them.
type Writer struct {
	out     io.Writer
	lines   chan []byte
	dropped atomic.Int64
}

// NewWriter returns a writer that passes lines to out once it is started.
func NewWriter(out io.Writer) *Writer {
	return &Writer{out: out, lines: make(chan []byte, queuedLines)}
}

func (w *Writer) Write(line []byte) (int, error) {
	select {
	case w.lines <- bytes.Clone(line):
	default:
		w.dropped.Add(1)
	}
	return len(line), nil
}

// Start passes lines on until stop is called. Whenever the reader has caught up
// after a loss, onDropped gets the number of lost lines.
func (w *Writer) Start(onDropped func(lines int64)) (stop func()) {
	stopping, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case line := <-w.lines:
				_, _ = w.out.Write(line) // there is nowhere left to report a broken log
				if len(w.lines) == 0 && w.dropped.Load() > 0 {
					onDropped(w.dropped.Swap(0))
				}
			case <-stopping:
				if len(w.lines) == 0 {
					return
				}
			}
		}
	}()
	return func() {
		close(stopping)
		select {
		case <-done:
		case <-time.After(patience):
		}
	}
}
