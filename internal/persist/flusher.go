package persist

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/disk"
	"driftlands/internal/table"
)

const (
	minRetryPause = 50 * time.Millisecond
	maxRetryPause = time.Second
	// hungAfter is when a disk that does not answer counts as a failing one.
	hungAfter = 10 * time.Second
)

var errPanicked = errors.New("a bug interrupted the last flush")

// A FlushOptions is when and how a Flusher writes.
type FlushOptions struct {
	Debounce      time.Duration
	Deadline      time.Duration
	PreviousSaves int
	// OnAttempt, if set, hears how each attempt went.
	OnAttempt func(took time.Duration, err error)
}

// Durable is how much of a run is on disk.
type Durable struct {
	Drain   int64 // every saved change up to this drain survives a power cut
	Flushes int64 // how many have succeeded
	Failing bool  // the last one did not, or a change has waited for longer than hungAfter
}

// Health is how saving is going, for people.
type Health struct {
	LastSaved time.Time
	Unsaved   time.Duration // the age of the oldest change that is not on disk
	Problem   string        // "" while all is well
}

// A Flusher writes views behind the loop's back.
//
// It holds at most two: the one being written and the newest since, which
// replaces any other that was waiting, as each is the whole world. Its mutex is
// never held across a disk operation or a log line, so EndOfDrain and Durable
// cannot be kept waiting. One goroutine at a time calls the other methods.
type Flusher struct {
	saves   Saves
	encoder *Encoder
	options FlushOptions
	log     zerolog.Logger
	wake    chan struct{}

	mu               sync.Mutex
	running, waiting *job
	status           Durable // whose Drain is the last that ended
	lastDrainAt      time.Time
	health           Health

	lastProblem, lastWarning string // each is logged once, not at every attempt
}

// A job is a view, and the oldest change in it that is not on disk.
type job struct {
	view      table.View
	touched   map[RowID]bool // nil if the whole world must be written
	oldest    int64
	confirmed time.Time
	late      bool // and logged as such
}

func (j *job) add(commit table.Commit) {
	j.view = commit.View
	for _, change := range commit.Changes {
		if change.Saved && j.touched != nil {
			for _, row := range change.Rows {
				j.touched[RowID{change.ID, row.Key}] = true
			}
		}
	}
}

// merge takes over a later job, after a failure.
func (j *job) merge(later *job) {
	if j.view = later.view; j.touched != nil {
		maps.Copy(j.touched, later.touched)
	}
}

// NewFlusher returns a flusher with nothing to write.
func NewFlusher(saves Saves, encoder *Encoder, policy FlushOptions, log zerolog.Logger) *Flusher {
	return &Flusher{saves: saves, encoder: encoder, options: policy, log: log, wake: make(chan struct{}, 1)}
}

// EndOfDrain takes every commit, once clients have been told of it at now.
func (f *Flusher) EndOfDrain(commit table.Commit, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.status.Drain = commit.Drain
	f.lastDrainAt = now
	if !commit.Unsaved {
		return
	}
	if f.waiting == nil {
		f.waiting = &job{oldest: commit.Drain, confirmed: now}
		if commit.Drain > 0 {
			f.waiting.touched = map[RowID]bool{}
		}
	}
	f.waiting.add(commit)
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Durable returns the drain before the oldest change that is not on disk, or
// the last drain if all are.
func (f *Flusher) Durable() Durable {
	f.mu.Lock()
	defer f.mu.Unlock()
	status := f.status
	if j := cmp.Or(f.running, f.waiting); j != nil {
		status.Drain = j.oldest - 1
		status.Failing = status.Failing || f.lastDrainAt.Sub(j.confirmed) > hungAfter
	}
	return status
}

// Health may be called by any goroutine.
func (f *Flusher) Health(now time.Time) Health {
	f.mu.Lock()
	defer f.mu.Unlock()
	health := f.health
	if j := cmp.Or(f.running, f.waiting); j != nil {
		health.Unsaved = max(now.Sub(j.confirmed), 0)
	}
	if health.Problem == "" && health.Unsaved > hungAfter {
		health.Problem = "the disk does not answer"
	}
	return health
}

// Run flushes whatever is handed over until ctx ends. It finishes the write in progress.
func (f *Flusher) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		}
		if sleep(ctx, f.debounceLeft()) {
			_ = f.FlushWithRetry(ctx) // every failure is in the log
		}
	}
}

func (f *Flusher) debounceLeft() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.waiting == nil {
		return 0
	}
	return time.Until(f.waiting.confirmed.Add(f.options.Debounce))
}

// FlushWithRetry flushes, and retries until that succeeds, ctx ends or the world is lost.
func (f *Flusher) FlushWithRetry(ctx context.Context) error {
	for pause := minRetryPause; ; pause = min(2*pause, maxRetryPause) {
		if err := f.Flush(); err == nil || errors.Is(err, ErrLost) || !sleep(ctx, pause) {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) (whole bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Flush makes one attempt to write the waiting view, if there is one.
// After a failure or a panic, the view is waiting again.
func (f *Flusher) Flush() error {
	f.mu.Lock()
	j := f.waiting
	f.running, f.waiting = j, nil
	f.mu.Unlock()
	if j == nil {
		return nil
	}

	warning, err := f.attempt(j)
	f.logAttempt(disk.Explain(warning), err)
	return err
}

// attempt writes the running job, and settles it however the write ends.
func (f *Flusher) attempt(j *job) (warning, err error) {
	outcome := errPanicked // unless the store returns
	defer func() { f.finish(j, outcome) }()
	stopWatching := f.watchDeadline(j)
	defer stopWatching()

	began := time.Now()
	warning, err = f.saves.Flush(PendingSave{f.encoder, j.view, j.touched}, f.options.PreviousSaves)
	outcome = disk.Explain(err)
	if f.options.OnAttempt != nil {
		f.options.OnAttempt(time.Since(began), outcome)
	}
	return warning, outcome
}

// finish records how the running job ended. A job that failed is put back, because a
// database is sent only the touched rows, and later jobs do not know this one's.
func (f *Flusher) finish(j *job, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.running = nil
	f.status.Failing = err != nil
	if err == nil {
		f.status.Flushes++
		f.health = Health{LastSaved: time.Now()}
		return
	}
	f.health.Problem = err.Error()
	if errors.Is(err, errPanicked) {
		j.touched = nil // the bug may be in writing changes, so the next attempt does without that code
	}
	if f.waiting != nil {
		j.merge(f.waiting)
	}
	f.waiting = j
}

// watchDeadline logs a late flush even if the disk never answers.
func (f *Flusher) watchDeadline(j *job) (stop func()) {
	deadline := j.confirmed.Add(f.options.Debounce + f.options.Deadline)
	check := sync.OnceFunc(func() {
		if !j.late && !time.Now().Before(deadline) {
			j.late = true
			f.log.Warn().Int64("lastDurableDrain", j.oldest-1).Int64("waitedMs", time.Since(j.confirmed).Milliseconds()).
				Int64("flushDeadlineMs", f.options.Deadline.Milliseconds()).Msg("save flush late")
		}
	})
	timer := time.AfterFunc(time.Until(deadline), check)
	return func() {
		timer.Stop()
		check()
	}
}

func (f *Flusher) logAttempt(warning, err error) {
	if changed(&f.lastProblem, err) {
		if err != nil {
			f.log.Error().Err(err).Msg("save flush failed")
		} else {
			f.log.Info().Msg("save flush recovered")
		}
	}
	if err == nil && changed(&f.lastWarning, warning) && warning != nil {
		f.log.Warn().Err(warning).Msg("the world is saved, but its backups were not renewed")
	}
}

func changed(last *string, err error) bool {
	was := *last
	if *last = ""; err != nil {
		*last = err.Error()
	}
	return *last != was
}
