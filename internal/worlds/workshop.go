package worlds

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/access"
	"driftlands/internal/disk"
	"driftlands/internal/game"
	"driftlands/internal/history"
	"driftlands/internal/persist"
	"driftlands/internal/store"
)

// Loaded is a game, and the save that it came from.
type Loaded = persist.Loaded[*game.Game]

// A Maintenance is for an operator's jobs on one world. It opens what they need,
// when they need it, and Close closes all that.
type Maintenance struct {
	Store    store.Store
	Loader   Loader
	Version  string
	Progress func(stage string)
	Warn     func(error)

	locked  bool
	history *history.History
}

// Lock must come before any job that replaces the save.
func (w *Maintenance) Lock() error {
	err := w.Store.Lock()
	w.locked = err == nil
	return err
}

// Close releases the history and the lock.
func (w *Maintenance) Close() {
	if w.history != nil {
		_ = w.history.Close()
	}
	if w.locked {
		_ = w.Store.Unlock()
	}
}

// History opens the world's history. Only with the lock can a bad one be replaced.
func (w *Maintenance) History(ctx context.Context, role history.Role) (h *history.History, err error) {
	if w.history != nil {
		return w.history, nil
	}
	if w.locked && role == history.Writer {
		role = history.LockHolder
	}
	w.Progress("checking the history")
	if h, err = w.Store.History(ctx, role); err != nil {
		return nil, err
	}
	if h.SetAside != nil {
		w.Warn(h.SetAside)
	}
	h.Progress, w.history = w.Progress, h
	return h, nil
}

// Load loads the world as a start would, but writes nothing. With migrate, an older one too.
func (w *Maintenance) Load(migrate bool) (*Loaded, error) {
	w.Progress("loading the world")
	loader := w.Loader
	loader.Migrate = migrate
	loaded, err := loader.Load(w.Store)
	if err == nil {
		for _, damage := range loaded.Skipped {
			w.Warn(fmt.Errorf("using %s, because %w", loaded.From, damage.Problem))
		}
	}
	return loaded, err
}

// CheckAccess returns what a start would have against the access list.
func (w *Maintenance) CheckAccess() error {
	_, err := access.Read(w.Store.Access(), zerolog.Nop())
	return err
}

// LoadSnapshot is Load for a snapshot, at the time when it was made.
func (w *Maintenance) LoadSnapshot(ctx context.Context, s history.Snapshot, migrate bool) (*Loaded, error) {
	text, err := w.history.Read(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	loader := w.Loader
	loader.Migrate, loader.Now = migrate, s.CreatedT
	return loader.Decode(fmt.Sprint("snapshot ", s.ID), text)
}

// Snapshot stores the save as it was read, before any reconciling.
func (w *Maintenance) Snapshot(ctx context.Context, of *Loaded, kind history.Kind, name string, pinned bool) (history.Snapshot, error) {
	h, err := w.History(ctx, history.Writer)
	if err != nil {
		return history.Snapshot{}, err
	}
	s := history.Snapshot{Kind: kind, Name: name, Pinned: pinned, CreatedT: w.Loader.Now, WorldID: string(of.Header.WorldID), Server: w.Version}
	if of.World != nil {
		s.Summary = history.Summary(game.Summarize(of.World.Tables().Peek()))
	}
	return h.Add(ctx, s, of.Text, history.Retention{})
}

// replace is the end of every job that changes the save. It deletes nothing:
// damaged files are set aside, and a caller that takes anything away has pinned it.
func (w *Maintenance) replace(ctx context.Context, text []byte, damaged []persist.Damage) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w.Progress("writing the save")
	for _, damage := range damaged {
		if damage.Missing {
			continue
		}
		aside, err := w.Store.SetAside(damage.Path, time.Unix(w.Loader.Now, 0))
		if err != nil {
			return disk.Explain(err)
		}
		w.Warn(errors.New("a damaged file is kept as " + aside))
	}
	return disk.Explain(w.Store.Overwrite(text))
}

func encode(l *Loaded) []byte { return l.Encoder.Encode(l.World.Tables().Peek()) }

// Migrate writes a world that Load has raised. The old save is pinned, and also
// kept as a file that the old server can read.
func (w *Maintenance) Migrate(ctx context.Context, raised *Loaded) (pinned history.Snapshot, oldFile string, err error) {
	if pinned, err = w.Snapshot(ctx, raised, history.BeforeMigrate, "", true); err != nil {
		return pinned, "", err
	}
	if oldFile, err = w.Store.KeepBeforeMigrate(raised.Text, time.Unix(w.Loader.Now, 0)); err != nil {
		return pinned, "", disk.Explain(err)
	}
	return pinned, oldFile, w.replace(ctx, encode(raised), raised.Skipped)
}

// ResetClock pins the current world, and starts a new epoch at today's time.
func (w *Maintenance) ResetClock(ctx context.Context, current *Loaded) (history.Snapshot, error) {
	loader := w.Loader
	loader.ResetClock = true
	reset, err := loader.Decode(current.From, current.Text)
	if err != nil {
		return history.Snapshot{}, err
	}
	pinned, err := w.Snapshot(ctx, current, history.Manual, "before-reset-clock", true)
	if err != nil {
		return pinned, err
	}
	return pinned, w.replace(ctx, encode(reset), current.Skipped)
}
