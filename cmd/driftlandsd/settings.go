package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/config"
	"driftlands/internal/disk"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/worlds"
)

// hostFlags are the settings of host.json, each with its flag.
var hostFlags = []struct{ name, key, usage string }{
	{"data-dir", "dataDir", ""},
	{"pack", "pack", ""},
	{"world", "world", "the world's id, name or folder name (default: the only one)"},
	{"listen", "listen", "the `address` of the game's port; port 0 picks a free one (default :7780)"},
	{"invite", "invite", "the standing invite `code`, at least 8 characters (default: made up once, and kept)"},
	{"max-players", "maxPlayers", "the `number` who can be on at once, up to 1024 (default 32)"},
	{"stop-timeout", "stopTimeout", "the `time` that a stop waits for the final flush (default 8s)"},
	{"log-format", "logFormat", "console or json (default: console on a terminal)"},
	{"log-level", "logLevel", "debug, info, warn or error (default info)"},
	{"public-url", "publicUrl", "the `URL` at which friends reach the game, for links (default: this machine's address)"},
	{"tls-cert", "tlsCert", "a PEM `file` with the certificate chain, to serve HTTPS; it is reloaded when it changes"},
	{"tls-key", "tlsKey", "a PEM `file` with that certificate's key"},
	{"trusted-proxies", "trustedProxies", "the `addresses` or ranges, with commas, whose X-Forwarded-For is believed (default: none)"},
	{"admin-listen", "adminListen", "the `address` of the admin API and the metrics (default: a free port on 127.0.0.1)"},
	{"admin-token", "adminToken", "the admin API's `token`, at least 16 characters (default: made up at each start)"},
	{"webhook", "webhook", "a `URL` to tell of joins, leaves, starts, stops and trouble with saving"},
	{"webhook-format", "webhookFormat", "discord, slack or json (default: by the URL's host)"},
}

// addHostFlags adds the named flags, or with no names all of them.
func addHostFlags(c *cobra.Command, names ...string) {
	for _, f := range hostFlags[2:] { // the root has the first two
		if len(names) == 0 || slices.Contains(names, f.name) {
			c.Flags().String(f.name, "", f.usage)
		}
	}
}

// given returns a flag's value, or else its variable's, and which of them it was.
func given(c *cobra.Command, name string) (value, source string) {
	if f := c.Flags().Lookup(name); f != nil && f.Changed {
		if list, err := c.Flags().GetStringArray(name); err == nil {
			return strings.Join(list, config.ListSeparator), "--" + name
		}
		return f.Value.String(), "--" + name
	}
	variable := "DRIFTLANDS_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	if value := os.Getenv(variable); value != "" {
		return value, variable
	}
	return "", ""
}

func loadSettings(c *cobra.Command) (config.Settings, error) {
	for _, name := range []string{"data-dir", "config-dir", "world"} {
		// Most likely an unset shell variable, and the default could be the wrong world.
		if value, source := given(c, name); value == "" && source != "" {
			return config.Settings{}, settingsError{errors.New(source + ": cannot be empty")}
		}
	}
	var overrides []config.Override
	for _, f := range hostFlags {
		if value, source := given(c, f.name); source != "" {
			overrides = append(overrides, config.Override{Source: source, Key: f.key, Value: value})
		}
	}
	configDir, _ := given(c, "config-dir")
	settings, err := config.Load(configDir, overrides)
	if err != nil {
		return settings, settingsError{err}
	}
	return settings, nil
}

// A setup is the settings with their content checked.
type setup struct {
	config.Settings
	content *content.Content
}

func loadSetup(c *cobra.Command) (setup, error) {
	settings, err := loadSettings(c)
	if err != nil {
		return setup{}, err
	}
	if c.Annotations["content"] == "unused" {
		return setup{Settings: settings}, nil
	}
	return withContent(settings)
}

func withContent(settings config.Settings) (setup, error) {
	if err := settings.ReadPacks(); err != nil {
		return setup{}, settingsError{err}
	}
	loaded, err := content.Load(settings.Content, settings.Packs...)
	if err != nil {
		return setup{}, settingsError{err}
	}
	return setup{settings, loaded}, nil
}

func (s setup) loader() worlds.Loader {
	if s.content == nil {
		return worlds.Loader{}
	}
	return worlds.NewLoader(game.Options{
		Content: s.content, Tide: s.Tide, MaxPlayers: s.Host.MaxPlayers, CheckpointSecs: s.Save.TideCheckpointSecs, Stats: s.Save.Stats,
	}, time.Now())
}

func dataDir(s config.Settings) worlds.DataDir {
	return worlds.DataDir{FS: disk.OS{}, Path: s.Host.DataDir}
}

func (s setup) findWorld() (persist.Folder, error) {
	entry, err := dataDir(s.Settings).Find(s.Host.World)
	if err != nil {
		err = fmt.Errorf("%w%s", err, config.ServiceHint())
	}
	return persist.Folder{FS: disk.OS{}, Dir: entry.Path}, err
}
