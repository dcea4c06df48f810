package persist

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/parallel"
	"driftlands/internal/drain"
	"driftlands/internal/table"
)

const (
	minRetryPause = 50 * time.Millisecond
	maxRetryPause = time.Second
	// hungAfter is when a disk that does not answer counts as a failing one.
	hungAfter = 10 * time.Second
)

var errPanicked = errors.New("a bug interrupted the last flush")

// FlushOptions say when and how a Flusher writes.
type FlushOptions struct {
	Debounce      time.Duration // how long a change waits for others to join it
	Deadline      time.Duration // a flush that takes longer is logged as late
	PreviousSaves int
	// OnAttempt, if set, is called after each attempt to flush.
	OnAttempt func(took time.Duration, err error)
}

// Health is how saving is going, for the status and the metrics.
type Health struct {
	LastSaved time.Time
	Unsaved   time.Duration // the age of the oldest change that is not on disk
	Problem   string        // "" while all is well
}

// A Flusher writes the world to its store in the background, and knows how much of it is durable.
//
// At the end of each drain the loop hands over a view, which is the whole world. The flusher holds at
// most two jobs: the one that is being written, and one that is waiting. A newer view replaces that of
// the waiting job, so a slow disk makes flushes rarer and never makes a queue grow. A job remembers the
// oldest drain that it covers, and everything before that drain is durable.
//
// The mutex is never held during a write or a log line, so the loop never waits in EndOfDrain or Durable.
// Only one goroutine at a time may call Run, FlushWithRetry or Flush.
type Flusher struct {
	saves   Saves
	encoder *Encoder
	options FlushOptions
	log     zerolog.Logger
	wake    chan struct{}
	writing parallel.Mutex

	mu               sync.Mutex
	running, waiting *job
	status           drain.Durable // its Drain is the last drain that has ended
	lastDrainAt      time.Time
	health           Health
	flushed          *job // the last one that succeeded

	lastProblem, lastWarning string // each is logged once, not at every attempt
}

// A job is a view that has yet to be written.
type job struct {
	view       table.View
	drain      int64          // the drain that view is from
	touched    map[RowID]bool // nil if the whole world must be written
	oldest     int64          // the first drain with a change that is not on disk
	confirmed  time.Time      // when that drain ended
	loggedLate bool
}

func (j *job) add(commit table.Commit) {
	j.view = commit.View
	j.drain = commit.Drain
	for _, change := range commit.Changes {
		if change.Saved && j.touched != nil {
			for _, row := range change.Rows {
				j.touched[RowID{change.ID, row.Key}] = true
			}
		}
	}
}

// merge adds a later job to one that has failed.
func (j *job) merge(later *job) {
	j.view = later.view
	j.drain = later.drain
	if j.touched != nil {
		maps.Copy(j.touched, later.touched)
	}
}

// NewFlusher returns a flusher with nothing to write.
func NewFlusher(saves Saves, encoder *Encoder, options FlushOptions, log zerolog.Logger) *Flusher {
	return &Flusher{
		saves:   saves,
		encoder: encoder,
		options: options,
		log:     log,
		wake:    make(chan struct{}, 1),
		writing: parallel.NewMutex(),
	}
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
	f.signal()
}

func (f *Flusher) signal() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Durable returns the drain before the oldest change that is not on disk, or
// the last drain if all are.
func (f *Flusher) Durable() drain.Durable {
	f.mu.Lock()
	defer f.mu.Unlock()
	status := f.status
	if j := cmp.Or(f.running, f.waiting); j != nil {
		status.Drain = j.oldest - 1
		status.Failing = status.Failing || f.lastDrainAt.Sub(j.confirmed) > hungAfter
	}
	return status
}

// LastFlushed returns the world as it is on disk, and the drain that it is from. A flush must have succeeded.
func (f *Flusher) LastFlushed() (view table.View, drain int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.flushed.view, f.flushed.drain
}

// LastConfirmed returns the newest world that was handed over, and the drain that it is from.
func (f *Flusher) LastConfirmed() (view table.View, drain int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	j := cmp.Or(f.waiting, f.running, f.flushed)
	return j.view, j.drain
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
		if left, isWaiting := f.debounceLeft(); isWaiting && sleep(ctx, left) {
			_ = f.FlushWithRetry(ctx) // every failure is in the log
		}
	}
}

// debounceLeft reports false if no view is waiting. One that arrives later wakes Run again, and gets its full debounce.
func (f *Flusher) debounceLeft() (left time.Duration, isWaiting bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.waiting == nil {
		return 0, false
	}
	return time.Until(f.waiting.confirmed.Add(f.options.Debounce)), true
}

// FlushWithRetry flushes, and retries until that succeeds, ctx ends or the world is lost.
func (f *Flusher) FlushWithRetry(ctx context.Context) error {
	for pause := minRetryPause; ; pause = min(2*pause, maxRetryPause) {
		err := f.Flush()
		if err == nil || errors.Is(err, ErrLost) || !sleep(ctx, pause) {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) (completed bool) {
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
	f.writing.Lock(context.Background())
	defer f.writing.Unlock()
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

// attempt writes the running job, and records the result even after a panic.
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
		f.flushed = &job{view: j.view, drain: j.drain}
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
		if !j.loggedLate && !time.Now().Before(deadline) {
			j.loggedLate = true
			f.log.Warn().Int64("lastDurableDrain", j.oldest-1).
				Int64("waitedMs", time.Since(j.confirmed).Milliseconds()).
				Int64("flushDeadlineMs", f.options.Deadline.Milliseconds()).
				Msg("save flush late")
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

// changed stores the text of err in last, and reports whether it differs from what was there.
func changed(last *string, err error) bool {
	was := *last
	*last = ""
	if err != nil {
		*last = err.Error()
	}
	return *last != was
}
