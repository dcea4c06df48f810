// Package parallel runs work on other goroutines without letting a panic escape.
//
// A panic on a bare goroutine ends the process at once, with no final flush. These functions
// hand the panic to their caller instead, where the host can catch it and still save the world.
package parallel

import (
	"fmt"
	"runtime/debug"
)

// batchSize is enough small jobs to be worth a goroutine.
const batchSize = 8192

// Catch runs work, and returns a panic in it as an error with its stack.
func Catch(work func()) (panicked error) {
	defer func() {
		if value := recover(); value != nil {
			panicked = fmt.Errorf("%v\n%s", value, debug.Stack())
		}
	}()
	work()
	return nil
}

// CatchBug returns the error of work. A panic in work becomes an error that asks the operator for a bug report.
func CatchBug(work func() error) (err error) {
	if bug := Catch(func() { err = work() }); bug != nil {
		return fmt.Errorf("a bug, please report it: %w", bug)
	}
	return err
}

// Go starts work on another goroutine. The returned function waits for it, and its first call repeats any panic.
func Go(work func()) (wait func()) {
	result := make(chan error, 1)
	go func() {
		defer close(result)
		result <- Catch(work)
	}()
	return func() {
		if panicked := <-result; panicked != nil {
			panic(panicked)
		}
	}
}

// For calls work for each number from 0 to n-1. It uses other goroutines only if n is large.
func For(n int, work func(i int)) {
	if n <= batchSize {
		for i := range n {
			work(i)
		}
		return
	}
	for from := 0; from < n; from += batchSize {
		wait := Go(func() {
			for i := from; i < min(from+batchSize, n); i++ {
				work(i)
			}
		})
		defer wait()
	}
}
