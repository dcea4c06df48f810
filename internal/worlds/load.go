package worlds

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/table"
)

// A Loader makes games from saves.
type Loader = persist.Loader[*game.Game]

// NewLoader returns the loader for games with these options, at the time now.
// Unless the options name one, each game gets a branch of the activity log of its own.
func NewLoader(options game.Options, now time.Time) Loader {
	return Loader{
		Empty: func() *game.Game {
			own := options
			own.LogBranch = cmp.Or(own.LogBranch, rand.Text()[:12])
			return game.New(own)
		},
		ConfigVersion: options.Content.Rules.ConfigVersion,
		Tide:          options.Tide,
		Now:           now.Unix(),
	}
}

// Loaded is a game, and the save that it came from.
type Loaded = persist.Loaded[*game.Game]

// A World is loaded and ready to be served.
type World struct {
	*Loaded
	Store    store.Store
	Access   *access.List
	LoadTime time.Duration
	Warnings []Warning

	lostAccess Warning // about a missing access list; each later run repeats it
}

// A Warning is something that the operator should know about a start.
type Warning struct {
	Text   string
	Advice string // "" if nobody has to act
	// Finding is the kind of the load's finding that it is about, if it is about one.
	Finding table.Kind
}

// Warn logs a warning and keeps it for the status, unless it has no Text. Call it only before the world is served.
func (w *World) Warn(log zerolog.Logger, warning Warning) {
	if warning.Text == "" {
		return
	}
	w.Warnings = append(w.Warnings, warning)
	event := log.Warn()
	if warning.Advice != "" {
		event.Str("advice", warning.Advice)
	}
	event.Msg(warning.Text)
}

// adviceFor lists the findings of a load that are worth a warning.
var adviceFor = map[table.Kind]string{
	table.ClockBehind: "", // the status checks the clock as it is now
	table.NewEpoch:    "",
	table.MissingPack: "nothing, if you removed the pack on purpose; otherwise put it back and run `driftlandsd reload`",
	table.Unreadable:  "stop the server and fix that part of the save, or restore a snapshot",
}

// Load loads a world to be served. The caller must hold the store's lock. If Load refuses the save, it
// has changed nothing. Unless invite is "", it becomes the standing invite.
func Load(s store.Store, loader Loader, invite string, log zerolog.Logger) (*World, error) {
	began := time.Now()
	loaded, err := loader.Load(s)
	if err != nil {
		return nil, err
	}
	w := &World{Loaded: loaded, Store: s}
	w.LoadTime = time.Since(began)
	for _, damage := range w.Skipped {
		event := log.Error().Err(damage.Problem).Str("unusable", damage.Path).Str("loaded", w.From)
		if !damage.Missing {
			aside, err := w.Store.SetAside(damage.Path, time.Unix(loader.Now, 0))
			if err != nil {
				return nil, fmt.Errorf("setting a damaged save aside: %w", disk.Explain(err))
			}
			event.Str("keptAs", aside)
		}
		event.Msg("a save could not be used, so an older backup was loaded")
	}
	if w.Access, err = access.Open(w.Store.Access(), invite, log); err != nil {
		return nil, err
	}
	if w.Access.IsNew && w.World.HasPlayers() {
		w.lostAccess = Warning{
			Text:   "this world had players but no " + access.FileName + ", so it has a new invite and no bans",
			Advice: "stop the server and put a copy of that file back, or else restart to clear this",
		}
	}
	w.logReport(log)
	return w, nil
}

func (w *World) logReport(log zerolog.Logger) {
	w.Warn(log, w.lostAccess)
	counts := map[table.Kind]int{}
	for _, f := range w.Report {
		counts[f.Kind]++
		if advice, found := adviceFor[f.Kind]; found {
			w.Warn(log, Warning{Text: f.Detail, Advice: advice, Finding: f.Kind})
		}
		log.Debug().Str("kind", string(f.Kind)).Str("table", f.Table).Str("key", f.Key).Str("detail", f.Detail).Msg("finding")
	}
	if edited := w.Report.Tables(table.Edited); edited != nil {
		log.Warn().Str("file", w.From).Strs("tables", edited).Msg("checksums do not match; that is fine if you edited the save")
	}
	log.Info().Str("worldId", string(w.Header.WorldID)).Str("worldName", w.Header.WorldName).
		Str("file", w.From).Interface("findings", counts).Msg("world loaded")
}

// ContentHash identifies the content, packs and tide settings of a game.
func ContentHash(g *game.Game) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(jsonfile.Encode(g.ClientContent())))
}
