// Package logging queues log lines, so that the daemon keeps running when nothing reads its log.
package logging

import (
	"bytes"
	"io"
	"sync/atomic"
	"time"
)

const (
	maxQueuedLines = 1024
	// flushTimeout is how long stop waits for the queued lines to be written.
	flushTimeout = 500 * time.Millisecond
)

// A Writer is an io.Writer that never blocks. Write queues a line, and the goroutine of Start writes it out.
// When the queue is full, Write drops the line and counts it.
type Writer struct {
	out     io.Writer
	lines   chan []byte
	dropped atomic.Int64
}

// NewWriter returns a writer that passes lines to out once it is started.
func NewWriter(out io.Writer) *Writer {
	return &Writer{out: out, lines: make(chan []byte, maxQueuedLines)}
}

func (w *Writer) Write(line []byte) (int, error) {
	select {
	case w.lines <- bytes.Clone(line):
	default:
		w.dropped.Add(1)
	}
	return len(line), nil
}

// Start writes out queued lines on a new goroutine until stop is called. When the queue
// becomes empty after lines were dropped, it calls onDropped with their number.
func (w *Writer) Start(onDropped func(lines int64)) (stop func()) {
	stopping := make(chan struct{})
	done := make(chan struct{})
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
		case <-time.After(flushTimeout):
		}
	}
}
