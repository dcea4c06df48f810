package worlds

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/base/parallel"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/table"
)

// A Snapshotter makes the automatic snapshots of a world that is being served. One goroutine uses it,
// and never the loop's. A failure shows in the log and in Health, and does not affect saving.
type Snapshotter struct {
	store     store.Store
	encoder   *persist.Encoder
	template  history.Snapshot
	retention history.Retention
	log       zerolog.Logger

	history *history.History // nil until it has been opened
	problem string           // the last one that was logged
	lastID  int64            // of the newest snapshot that was seen

	mu     sync.Mutex
	health HistoryHealth
}

// HistoryHealth is how the automatic snapshots of this run have gone.
type HistoryHealth struct {
	Made      int64  `json:"made" show:"readonly"`
	Failures  int64  `json:"failures" show:"readonly"`
	LastMadeT int64  `json:"lastMadeT" show:"readonly"`
	Bytes     int64  `json:"bytes" show:"readonly"`
	Problem   string `json:"problem"`
	// Lost says why earlier snapshots went missing during this run, or is "".
	Lost string `json:"lost"`
}

// Health may be called by any goroutine. A nil Snapshotter has done nothing.
func (s *Snapshotter) Health() HistoryHealth {
	if s == nil {
		return HistoryHealth{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.health
}

func (s *Snapshotter) updateHealth(err error, now time.Time) {
	bytes := s.Health().Bytes
	if s.history != nil {
		bytes = s.history.Size()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.health.Bytes = bytes
	s.health.Problem = s.problem
	if err == nil {
		s.health.Made++
		s.health.LastMadeT = now.Unix()
	} else if !errors.Is(err, history.ErrUnchanged) {
		s.health.Failures++
	}
}

// NewSnapshotter opens nothing yet, so that checking a large history delays no start.
func NewSnapshotter(w *World, retention history.Retention, version string, log zerolog.Logger) *Snapshotter {
	return &Snapshotter{
		store: w.Store, encoder: w.Encoder.Fork(), retention: retention, log: log,
		template: history.Snapshot{Kind: history.Auto, WorldID: string(w.Header.WorldID), Server: version},
	}
}

// Snapshot makes a snapshot of view, if anything but the clock has changed.
func (s *Snapshotter) Snapshot(view table.View, now time.Time) {
	wasOpen := s.history != nil
	err := s.add(view, now)
	if wasOpen && err != nil && !errors.Is(err, history.ErrUnchanged) {
		// The file may have been deleted or damaged since it was opened.
		s.Close()
		err = s.add(view, now)
	}
	defer s.updateHealth(err, now)
	switch {
	case err != nil && !errors.Is(err, history.ErrUnchanged):
		if err.Error() != s.problem {
			s.log.Error().Err(err).Msg("the history is getting no snapshots; the world is still being saved")
		}
		s.problem = err.Error()
		s.Close() // the next attempt opens the file again, which checks it
	case s.problem != "":
		s.problem = ""
		s.log.Info().Msg("the history is getting snapshots again")
	}
}

func (s *Snapshotter) add(view table.View, now time.Time) error {
	return parallel.CatchBug(func() error { return s.openAndAdd(view, now) })
}

func (s *Snapshotter) openAndAdd(view table.View, now time.Time) (err error) {
	ctx := context.Background()
	if s.history == nil {
		if s.history, err = s.store.History(ctx, history.LockHolder); err != nil {
			return err
		}
		if s.history.SetAside != nil {
			s.reportLoss(s.history.SetAside)
		}
		s.history.Progress = func(stage string) { s.log.Debug().Str("stage", stage).Msg("snapshot") }
	}
	snapshot := s.template
	snapshot.CreatedT = now.Unix()
	snapshot.Summary = backup.Summarize(view)
	snapshot, err = s.history.Add(ctx, snapshot, s.encoder.Encode(view), s.retention)
	if err == nil && snapshot.ID <= s.lastID { // a history never issues an id twice
		s.reportLoss(errors.New("it was deleted, or an older one was put in its place"))
	}
	if err == nil || errors.Is(err, history.ErrUnchanged) {
		s.lastID = snapshot.ID
	}
	return err
}

func (s *Snapshotter) reportLoss(cause error) {
	s.log.Error().Err(cause).Msg("the history was replaced")
	s.lastID = 0
	s.mu.Lock()
	defer s.mu.Unlock()
	s.health.Lost = cause.Error()
}

// Close closes the history, if it is open.
func (s *Snapshotter) Close() {
	if s.history != nil {
		_ = s.history.Close() // every snapshot was committed when it was made
		s.history = nil
	}
}
