package worlds

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/persist/history"
	"driftlands/internal/table"
)

// A Keeper makes the automatic snapshots of a world that is being served. One
// goroutine, never the loop's, uses it. Its failures go to the log and nowhere else.
type Keeper struct {
	dir       string
	encoder   *persist.Encoder
	template  history.Snapshot
	retention history.Retention
	log       zerolog.Logger

	history *history.History // nil until it has been opened
	problem string           // logged once, not every minute
}

// NewKeeper opens nothing yet, so that checking a large history delays no start.
func NewKeeper(w *World, retention history.Retention, version string, log zerolog.Logger) *Keeper {
	return &Keeper{
		dir: w.Folder.Dir, encoder: w.Encoder.Fork(), retention: retention, log: log,
		template: history.Snapshot{Kind: history.Auto, WorldID: string(w.Header.WorldID), Server: version},
	}
}

// Keep makes a snapshot of view, if anything but the clock has changed.
func (k *Keeper) Keep(view table.View, now time.Time) {
	switch err := k.add(view, now); {
	case err != nil && !errors.Is(err, history.ErrUnchanged):
		if err.Error() != k.problem {
			k.log.Error().Err(err).Msg("the history is getting no snapshots; the world is still being saved")
		}
		k.problem = err.Error()
		k.Close() // opening it again checks it
	case k.problem != "" && err == nil:
		k.problem = ""
		k.log.Info().Msg("the history is getting snapshots again")
	}
}

func (k *Keeper) add(view table.View, now time.Time) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("a bug, please report it: %v", problem)
		}
	}()
	ctx := context.Background()
	if k.history == nil {
		if k.history, err = history.Open(ctx, k.dir, history.Holder); err != nil {
			return err
		}
		if k.history.SetAside != nil {
			k.log.Error().Err(k.history.SetAside).Msg("the history was replaced")
		}
		k.history.Progress = func(stage string) { k.log.Debug().Str("stage", stage).Msg("snapshot") }
	}
	s := k.template
	s.CreatedT, s.Summary = now.Unix(), history.Summary(game.Summarize(view))
	_, err = k.history.Add(ctx, s, k.encoder.Encode(view), k.retention)
	return err
}

// Close closes the history, if it is open.
func (k *Keeper) Close() {
	if k.history != nil {
		_ = k.history.Close() // every snapshot was committed when it was made
		k.history = nil
	}
}
