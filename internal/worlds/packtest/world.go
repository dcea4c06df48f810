package packtest

import (
	"fmt"
	"maps"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/pack"
	"driftlands/internal/persist"
	"driftlands/internal/worlds"
)

// firstT is when every case begins. It is midnight, so that a test knows when the day changes.
var firstT = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// A world is a scenario.World whose first pack is under test.
type world struct {
	game.Stage
	packs    []pack.Pack
	settings map[string]jsontext.Value
	land     content.ID // "" for all
	options  game.Options
	loaded   *worlds.Loaded
}

func (w *world) loadContent() error {
	defaults := config.Defaults()
	files := maps.Clone(defaults.Content)
	if w.settings != nil {
		files[pack.SettingsFile] = jsonfile.New(pack.SettingsFile, jsonfile.Encode(map[string]any{w.packs[0].Prefix(): w.settings}))
	}
	c, err := content.Load(files, w.packs...)
	if err != nil {
		return err
	}
	if w.land != "" {
		land, ok := c.Lands[w.land]
		if !ok {
			return fmt.Errorf("there is no land %.64q%s", w.land, content.Suggest(string(w.land), c.Lands))
		}
		land.Weight = 1
		c.Lands = map[content.ID]content.Land{w.land: land}
	}
	scripts, err := game.LoadScripts(c)
	w.options = game.Options{
		Content:        c,
		Scripts:        scripts,
		Tide:           defaults.Tide,
		MaxPlayers:     defaults.Host.MaxPlayers,
		CheckpointSecs: defaults.Save.TideCheckpointSecs,
	}
	return err
}

func (w *world) create() error {
	header := persist.Header{ConfigVersion: w.options.Content.Rules.ConfigVersion, WorldID: "00000000-0000-4000-8000-000000000000"}
	w.loaded = worlds.NewLoader(w.options, firstT).New(header)
	if err := w.Start(w.loaded.World, firstT.Unix()); err != nil {
		return err
	}
	return w.Settle()
}

// Restart implements scenario.World.
func (w *world) Restart(secs int64) error {
	now := w.Stop() + secs
	save := w.loaded.Encoder.Encode(w.View()).Text()
	loaded, err := worlds.NewLoader(w.options, time.Unix(now, 0)).Decode(persist.Parse("save.json", save))
	if err != nil {
		return err
	}
	w.loaded = loaded
	return w.Start(loaded.World, now)
}

// Set implements scenario.World.
func (w *world) Set(name string, value []byte) error {
	if w.settings == nil {
		w.settings = map[string]jsontext.Value{}
	}
	w.settings[name] = value
	return w.loadContent()
}

// OnlyLand implements scenario.World.
func (w *world) OnlyLand(id content.ID) error {
	w.land = id
	return w.loadContent()
}
