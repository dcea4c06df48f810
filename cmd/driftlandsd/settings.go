package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/cli"
	"driftlands/internal/config"
	"driftlands/internal/worlds/setup"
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
	{"https", "https", "serve HTTPS with a certificate that the server gets and renews by itself"},
	{"open-router", "openRouter", "ask the home router to forward the game's port, by UPnP or NAT-PMP"},
	{"acme-agree", "acmeAgree", "with --https: accept the certificate authority's terms without being asked"},
	{"acme-email", "acmeEmail", "with --https: a mail `address` for the authority to write to (default: none)"},
	{"acme-directory", "acmeDirectory", "with --https: the ACME directory `URL` of an authority (default: Let's Encrypt)"},
	{"tls-cert", "tlsCert", "a PEM `file` with the certificate chain, to serve HTTPS; it is reloaded when it changes"},
	{"tls-key", "tlsKey", "a PEM `file` with that certificate's key"},
	{
		"trusted-proxies",
		"trustedProxies",
		"the `addresses` or ranges, with commas, whose X-Forwarded-For is believed (default: none)",
	},
	{"admin-listen", "adminListen", "the `address` of the admin API and the metrics (default: a free port on 127.0.0.1)"},
	{"admin-token", "adminToken", "the admin API's `token`, at least 16 characters (default: made up at each start)"},
	{"backup-to", "backupTo", "the `place` for continuous backups: an existing folder, or s3://BUCKET/PREFIX (default: none)"},
	{"backup-interval", "backupInterval", "the `time` between two archives while people play (default 10s)"},
	{"webhook", "webhook", "a `URL` that gets a post for each join, leave, start, stop and failure to save or back up"},
	{"webhook-format", "webhookFormat", "discord, slack or json (default: by the URL's host)"},
}

// switches are the flags that take no value.
var switches = []string{"standby", "https", "open-router", "acme-agree"}

// linkFlags are what a command needs to build a link while no server is running.
var linkFlags = []string{"public-url", "listen", "https", "open-router"}

// addHostFlags adds the named flags to c. If no names are given, it adds all of them.
func addHostFlags(c *cobra.Command, names ...string) {
	for _, f := range hostFlags[2:] { // the first two are persistent flags of the root command
		switch {
		case len(names) > 0 && !slices.Contains(names, f.name):
		case slices.Contains(switches, f.name):
			c.Flags().Bool(f.name, false, f.usage)
		default:
			c.Flags().String(f.name, "", f.usage)
		}
	}
}

// flagOrEnv returns the value of a flag or, if the flag was not given, of its environment variable.
// The source is the name of that flag or variable, or "" if neither is set.
func flagOrEnv(c *cobra.Command, name string) (value, source string) {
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

// A setupMode says which settings and content must be valid for a command to run.
type setupMode int

const (
	// withContent is for a command that always loads a world.
	withContent setupMode = iota
	// withoutContent skips the content, so that a broken pack cannot block the command.
	// The command can still call loadContent.
	withoutContent
	// despiteBrokenSettings skips the content too, and turns an error in a settings file into a warning.
	// It is for a command that calls the server or recovers a world. Such a command must call loadContent
	// before it changes a stopped world.
	despiteBrokenSettings
)

// loadSettings reads the settings. If essential keys are given, an error in any other key is only a warning.
func loadSettings(c *cobra.Command, essential ...string) (settings config.Settings, err error) {
	for _, name := range []string{"data-dir", "config-dir", "world", "store", "backup-to"} {
		// An empty value is most likely an unset shell variable, and the default could be the wrong world, or no backups.
		if value, source := flagOrEnv(c, name); value == "" && source != "" {
			return settings, cli.UsageErrorf("%s: cannot be empty", source)
		}
	}
	configDir, _ := flagOrEnv(c, "config-dir")
	if len(essential) > 0 {
		settings, err = config.LoadPartial(configDir, overrides(c), essential...)
	} else {
		settings, err = config.Load(configDir, overrides(c))
	}
	if err != nil {
		return settings, setup.SettingsError{Err: err}
	}
	if settings.LoadErr != nil {
		c.PrintErrln("driftlandsd: warning:", settings.LoadErr)
		c.PrintErrln("This command uses only the settings that can be read. The server will not start again with this file.")
	}
	return settings, nil
}

// overrides returns the settings that are given by flags and environment variables.
func overrides(c *cobra.Command) []config.Override {
	var all []config.Override
	for _, f := range hostFlags {
		if value, source := flagOrEnv(c, f.name); source != "" {
			all = append(all, config.Override{Source: source, Key: f.key, Value: value})
		}
	}
	return all
}

func loadSetup(c *cobra.Command, mode setupMode) (s setup.Setup, err error) {
	var essential []string
	if mode == despiteBrokenSettings {
		essential = []string{"dataDir", "store"}
	}
	settings, err := loadSettings(c, essential...)
	if err == nil {
		s, err = setup.New(settings)
	}
	if err == nil && mode == withContent {
		err = s.LoadContent()
	}
	return s, err
}
