package activity

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/parallel"
	"driftlands/internal/drain"
)

const (
	// maxWaiting is how many entries may wait for the disk. Later ones are dropped, and leave a gap.
	maxWaiting = 20_000
	// writeInterval lets a busy world write many entries at once.
	writeInterval = time.Second
	// The log is pruned at the first write, and again after this much time or this share of its limit in entries.
	pruneInterval = time.Hour
	pruneShare    = 20
	// stalledAfter is how long a write can take before it counts as failing.
	stalledAfter = 10 * time.Second
)

// MayWait reports whether there is room for an entry behind those that wait. Chat cannot use up the room of the rest.
func MayWait(e drain.Entry, waiting int) bool {
	return waiting < maxWaiting/4 || waiting < maxWaiting && e.Action != drain.Said
}

// A Writer adds entries to a log in the background. Add never waits, and a failure only shows in Health.
type Writer struct {
	Log    Log
	logger zerolog.Logger
	wake   chan struct{}

	mu           sync.Mutex
	limits       Limits
	waiting      []row
	branches     Branches
	health       Health
	writeStarted time.Time // zero unless a write is in progress

	writing parallel.Mutex
	pruning parallel.Mutex

	// Only Run uses these.
	prunedAt       time.Time
	writtenAtPrune int64
}

// Health is how writing the log has gone.
type Health struct {
	Problem string `json:"problem"`
	// Lost says why the log has had to begin again, or is "".
	Lost    string `json:"lost"`
	Written int64  `json:"written" show:"readonly"`
	Dropped int64  `json:"dropped" show:"readonly"`
}

// NewWriter returns a writer that prunes nothing until SetLimits.
func NewWriter(log Log, logger zerolog.Logger) *Writer {
	return &Writer{
		Log:      log,
		logger:   logger,
		wake:     make(chan struct{}, 1),
		writing:  parallel.NewMutex(),
		pruning:  parallel.NewMutex(),
		branches: Branches{},
	}
}

// SetLimits takes effect at the next prune.
func (w *Writer) SetLimits(limits Limits) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.limits = limits
}

// Health may be called by any goroutine. A nil Writer has done nothing.
func (w *Writer) Health() Health {
	if w == nil {
		return Health{}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	health := w.health
	if !w.writeStarted.IsZero() && time.Since(w.writeStarted) > stalledAfter {
		health.Problem = parallel.ErrNoAnswer.Error()
	}
	return health
}

// Add queues entries about what is durable, with the branches that the save lists. A nil Writer drops them.
func (w *Writer) Add(entries []drain.Entry, branches Branches) {
	if w == nil || len(entries) == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range entries {
		if MayWait(e, len(w.waiting)) {
			w.waiting = append(w.waiting, rowOf(e))
		} else {
			w.health.Dropped++
		}
	}
	maps.Copy(w.branches, branches)
	w.signal()
}

func (w *Writer) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Run writes what is queued until ctx ends. Call Flush afterwards for the rest.
func (w *Writer) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.wake:
		}
		if w.Flush(ctx) != nil {
			w.signal()
		} else {
			w.pruneIfDue(ctx)
		}
		select {
		case <-ctx.Done():
		case <-time.After(writeInterval):
		}
	}
}

// Flush writes what is queued now. When ctx ends it returns, and a write that has begun goes on in the background.
func (w *Writer) Flush(ctx context.Context) error {
	return w.writing.Do(ctx, func() error { return w.write(context.WithoutCancel(ctx)) })
}

func (w *Writer) write(ctx context.Context) error {
	w.mu.Lock()
	rows, branches := w.waiting, maps.Clone(w.branches)
	if len(rows) > 0 {
		w.writeStarted = time.Now()
	}
	w.mu.Unlock()
	if len(rows) == 0 {
		return nil
	}
	err := parallel.CatchBug(func() error { return w.Log.add(ctx, rows, branches) })

	w.mu.Lock()
	defer w.mu.Unlock()
	w.writeStarted = time.Time{}
	wasFailing := w.health.Problem != ""
	if errors.Is(err, errNewLog) {
		w.health.Lost = err.Error()
	}
	if err != nil {
		w.health.Problem = err.Error()
		if !wasFailing {
			w.logger.Error().Err(err).Msg("the activity log is not being written; the world is still being saved")
		}
		return err
	}
	if wasFailing {
		w.logger.Info().Msg("the activity log is being written again")
	}
	w.health.Problem = ""
	w.health.Written += int64(len(rows))
	w.waiting = slices.Clone(w.waiting[len(rows):])
	if len(w.waiting) == 0 {
		clear(w.branches)
	}
	return nil
}

// WithoutPruning runs a read that must not lose entries between its pages.
func (w *Writer) WithoutPruning(ctx context.Context, read func() error) error {
	return w.pruning.Do(ctx, read)
}

func (w *Writer) pruneIfDue(ctx context.Context) {
	w.mu.Lock()
	limits, written := w.limits, w.health.Written
	w.mu.Unlock()
	if limits == (Limits{}) || time.Since(w.prunedAt) < pruneInterval && written-w.writtenAtPrune <= limits.Entries/pruneShare {
		return
	}
	w.prunedAt = time.Now()
	w.writtenAtPrune = written
	err := w.pruning.Do(ctx, func() error { return w.Log.Prune(ctx, limits) })
	if errors.Is(err, errNewLog) {
		w.mu.Lock()
		w.health.Lost = err.Error()
		w.mu.Unlock()
	}
	if err != nil && ctx.Err() == nil {
		w.logger.Warn().Err(err).Msg("the activity log could not be pruned")
	}
}
