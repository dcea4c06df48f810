package worlds

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/access"
	"driftlands/internal/disk"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/table"
)

// A Loader makes games from saves.
type Loader = persist.Loader[*game.Game]

// NewLoader returns the loader for games with these options, at the time now.
func NewLoader(options game.Options, now time.Time) Loader {
	return Loader{
		Empty:         func() *game.Game { return game.New(options) },
		ConfigVersion: options.Content.Rules.ConfigVersion,
		Tide:          options.Tide,
		Now:           now.Unix(),
	}
}

// A World is one that this process has locked and loaded. Close releases it.
type World struct {
	*persist.Loaded[*game.Game]
	Store    store.Store
	Access   *access.List
	LoadTime time.Duration
	Warnings []string // what the operator should know of the load
}

// Close does nothing the second time.
func (w *World) Close() error { return w.Store.Unlock() }

// Open locks and loads a world. If it refuses the save, it has changed nothing.
// An invite other than "" becomes the standing one.
func Open(s store.Store, loader Loader, invite string, log zerolog.Logger) (*World, error) {
	if err := s.Lock(); err != nil {
		return nil, fmt.Errorf("opening the world: %w", err)
	}
	w := &World{Store: s}
	if err := w.load(loader, invite, log); err != nil {
		return nil, errors.Join(err, s.Unlock())
	}
	return w, nil
}

func (w *World) load(loader Loader, invite string, log zerolog.Logger) (err error) {
	began := time.Now()
	if w.Loaded, err = loader.Load(w.Store); err != nil {
		return err
	}
	w.LoadTime = time.Since(began)
	for _, damage := range w.Skipped {
		event := log.Error().Err(damage.Problem).Str("unusable", damage.Path).Str("loaded", w.From)
		if !damage.Missing {
			aside, err := w.Store.SetAside(damage.Path, time.Unix(loader.Now, 0))
			if err != nil {
				return fmt.Errorf("setting a damaged save aside: %w", disk.Explain(err))
			}
			event.Str("keptAs", aside)
		}
		event.Msg("a save could not be used, so an older backup was loaded")
	}
	w.Text = nil // which could be large, and is not needed again
	if w.Access, err = access.Open(w.Store.Access(), invite, log); err != nil {
		return err
	}
	if w.Access.IsNew && len(w.World.Residents()) > 0 {
		w.Warnings = []string{"this world had players but no " + access.FileName + ", so it has a new invite and no bans"}
	}
	w.logReport(log)
	return nil
}

func (w *World) logReport(log zerolog.Logger) {
	counts := map[table.Kind]int{}
	for _, f := range w.Report {
		counts[f.Kind]++
		if slices.Contains([]table.Kind{table.ClockBehind, table.NewEpoch, table.MissingPack, table.Unreadable}, f.Kind) {
			w.Warnings = append(w.Warnings, f.Detail)
		}
		log.Debug().Str("kind", string(f.Kind)).Str("table", f.Table).Str("key", f.Key).Str("detail", f.Detail).Msg("finding")
	}
	for _, warning := range w.Warnings {
		log.Warn().Msg(warning)
	}
	if edited := w.Report.Tables(table.Edited); edited != nil {
		log.Warn().Str("file", w.From).Strs("tables", edited).Msg("checksums do not match; that is fine if you edited the save")
	}
	log.Info().Str("worldId", string(w.Header.WorldID)).Str("worldName", w.Header.WorldName).
		Str("file", w.From).Interface("findings", counts).Msg("world loaded")
}
