package worlds

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/game"
	"driftlands/internal/history"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/table"
)

// A Snapshotter makes the automatic snapshots of a world that is being served. One
// goroutine, never the loop's, uses it. Its failures go to the log and nowhere else.
type Snapshotter struct {
	store     store.Store
	encoder   *persist.Encoder
	template  history.Snapshot
	retention history.Retention
	log       zerolog.Logger

	history *history.History // nil until it has been opened
	problem string           // logged once, not every minute
	lastID  int64            // of the newest snapshot that was seen

	mu     sync.Mutex
	health HistoryHealth
}

// HistoryHealth is how the automatic snapshots of this run have gone.
type HistoryHealth struct {
	Made      int64  `json:"made"`
	Failures  int64  `json:"failures"`
	LastMadeT int64  `json:"lastMadeT"`
	Bytes     int64  `json:"bytes"`
	Problem   string `json:"problem"`
	// Lost says why earlier snapshots went missing during this run, or is "".
	Lost string `json:"lost"`
}

// Health may be called by any goroutine. A nil Keeper has done nothing.
func (k *Snapshotter) Health() HistoryHealth {
	if k == nil {
		return HistoryHealth{}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.health
}

func (k *Snapshotter) note(err error, now time.Time) {
	bytes := k.Health().Bytes
	if k.history != nil {
		bytes = k.history.Size()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.health.Bytes, k.health.Problem = bytes, k.problem
	if err == nil {
		k.health.Made, k.health.LastMadeT = k.health.Made+1, now.Unix()
	} else if !errors.Is(err, history.ErrUnchanged) {
		k.health.Failures++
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
func (k *Snapshotter) Snapshot(view table.View, now time.Time) {
	wasOpen := k.history != nil
	err := k.add(view, now)
	if wasOpen && err != nil && !errors.Is(err, history.ErrUnchanged) {
		// The file may have been deleted or damaged since it was opened.
		k.Close()
		err = k.add(view, now)
	}
	defer k.note(err, now)
	switch {
	case err != nil && !errors.Is(err, history.ErrUnchanged):
		if err.Error() != k.problem {
			k.log.Error().Err(err).Msg("the history is getting no snapshots; the world is still being saved")
		}
		k.problem = err.Error()
		k.Close() // opening it again checks it
	case k.problem != "":
		k.problem = ""
		k.log.Info().Msg("the history is getting snapshots again")
	}
}

func (k *Snapshotter) add(view table.View, now time.Time) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("a bug, please report it: %v", problem)
		}
	}()
	ctx := context.Background()
	if k.history == nil {
		if k.history, err = k.store.History(ctx, history.LockHolder); err != nil {
			return err
		}
		if k.history.SetAside != nil {
			k.reportLoss(k.history.SetAside)
		}
		k.history.Progress = func(stage string) { k.log.Debug().Str("stage", stage).Msg("snapshot") }
	}
	s := k.template
	s.CreatedT, s.Summary = now.Unix(), history.Summary(game.Summarize(view))
	s, err = k.history.Add(ctx, s, k.encoder.Encode(view), k.retention)
	if err == nil && s.ID <= k.lastID { // a history never issues an id twice
		k.reportLoss(errors.New("it was deleted, or an older one was put in its place"))
	}
	if err == nil || errors.Is(err, history.ErrUnchanged) {
		k.lastID = s.ID
	}
	return err
}

func (k *Snapshotter) reportLoss(cause error) {
	k.log.Error().Err(cause).Msg("the history was replaced")
	k.lastID = 0
	k.mu.Lock()
	defer k.mu.Unlock()
	k.health.Lost = cause.Error()
}

// Close closes the history, if it is open.
func (k *Snapshotter) Close() {
	if k.history != nil {
		_ = k.history.Close() // every snapshot was committed when it was made
		k.history = nil
	}
}
