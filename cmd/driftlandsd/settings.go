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
	"driftlands/internal/store"
	"driftlands/internal/store/postgres"
	"driftlands/internal/worlds"
)

// hostFlags are the settings of host.json, each with its flag.
var hostFlags = []struct{ name, key, usage string }{
	{"data-dir", "dataDir", ""},
	{"pack", "pack", ""},
	{"world", "world", "the world's id, name or folder name (default: the only one)"},
	{"store", "store", "a postgres:// `URL` of the database that holds the worlds (default: the data folder does)"},
	{"standby", "standby", "while another process has the world, wait to take over"},
	{"listen", "listen", "the `address` of the game's port; port 0 picks a free one (default :7780)"},
	{"invite", "invite", "the standing invite `code`, at least 8 characters (default: made up once, and kept)"},
	{"max-players", "maxPlayers", "the `number` who can be on at once, up to 1024 (default 32)"},
	{"stop-timeout", "stopTimeout", "the `time` that a stop waits for the final flush (default 8s)"},
	{"log-format", "logFormat", "console or json (default: console on a terminal)"},
	{"log-level", "logLevel", "debug, info, warn or error (default info)"},
	{"public-url", "publicUrl", "the `URL` at which friends reach the game, for links (default: this machine's address)"},
	{"base-path", "basePath", "a `path` under which the game is served too, for a proxy that strips no prefix"},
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
		switch {
		case len(names) > 0 && !slices.Contains(names, f.name):
		case f.name == "standby":
			c.Flags().Bool(f.name, false, f.usage)
		default:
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

// loadSettings reads the settings. For a command that is marked with
// despiteBrokenSettings, a broken file is a warning, and the result's Broken is set.
func loadSettings(c *cobra.Command) (config.Settings, error) {
	for _, name := range []string{"data-dir", "config-dir", "world", "store"} {
		// Most likely an unset shell variable, and the default could be the wrong world.
		if value, source := given(c, name); value == "" && source != "" {
			return config.Settings{}, settingsError{errors.New(source + ": cannot be empty")}
		}
	}
	configDir, _ := given(c, "config-dir")
	var settings config.Settings
	var err error
	switch {
	case c.Name() == "healthcheck":
		settings, err = config.LoadPartly(configDir, overrides(c), "listen")
	case c.Annotations["settings"] == "partial":
		settings, err = config.LoadPartly(configDir, overrides(c), "dataDir", "store")
	default:
		settings, err = config.Load(configDir, overrides(c))
	}
	if err != nil {
		return settings, settingsError{err}
	}
	if settings.Broken != nil {
		c.PrintErrln("driftlandsd: warning:", settings.Broken)
		c.PrintErrln("Going on with the settings that can be read. The server will not start again until this is fixed.")
	}
	return settings, nil
}

// overrides returns the settings that flags and variables give.
func overrides(c *cobra.Command) []config.Override {
	var all []config.Override
	for _, f := range hostFlags {
		if value, source := given(c, f.name); source != "" {
			all = append(all, config.Override{Source: source, Key: f.key, Value: value})
		}
	}
	return all
}

// A setup is the settings, the site that they name, and their content, checked.
type setup struct {
	config.Settings
	site    store.Catalog
	content *content.Content
}

func loadSetup(c *cobra.Command) (s setup, err error) {
	if s.Settings, err = loadSettings(c); err != nil {
		return s, err
	}
	if s.site, err = openSite(s.Host.Store, s.Host.DataDir); err != nil {
		return s, settingsError{fmt.Errorf("--store: %w", err)}
	}
	if c.Annotations["content"] == "unused" {
		return s, nil
	}
	return s.withContent()
}

// openSite returns the database, or without one the data folder.
func openSite(url config.StoreURL, dataDir string) (store.Catalog, error) {
	if url == "" {
		return store.DataDir{FS: disk.OS{}, Path: dataDir}, nil
	}
	return postgres.Open(string(url))
}

// withContent adds the content and the packs. It refuses settings that were
// only partly read, so that no world is loaded or changed with them.
func (s setup) withContent() (_ setup, err error) {
	if s.Broken != nil {
		return s, settingsError{s.Broken}
	}
	if err = s.ReadPacks(); err == nil {
		s.content, err = content.Load(s.Content, s.Packs...)
	}
	if err != nil {
		return s, settingsError{err}
	}
	return s, nil
}

func (s setup) loader() worlds.Loader {
	if s.content == nil {
		return worlds.Loader{}
	}
	return worlds.NewLoader(game.Options{
		Content: s.content, Tide: s.Tide, MaxPlayers: s.Host.MaxPlayers, CheckpointSecs: s.Save.TideCheckpointSecs, Stats: s.Save.Stats,
	}, time.Now())
}

func (s setup) findWorld() (store.Store, error) {
	entry, err := worlds.Find(s.site, s.Host.World)
	if err == nil {
		return s.site.Open(entry), nil
	} else if s.Host.Store != "" {
		return nil, err
	}
	return nil, fmt.Errorf("%w%s", err, config.ServiceHint())
}
