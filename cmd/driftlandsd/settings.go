package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"driftlands/internal/cli"
	"driftlands/internal/config"
	"driftlands/internal/worlds/setup"
)

// linkFlags are what a command needs to build a link while no server is running.
var linkFlags = []string{"public-url", "listen", "https", "open-router"}

// addGlobalFlags adds the flags that every command has.
func addGlobalFlags(root *cobra.Command) {
	root.PersistentFlags().String("config-dir", "", "the folder for settings (default: config in the data folder)")
	for _, setting := range config.HostSettings {
		if setting.Is(config.Global) {
			addFlag(root.PersistentFlags(), setting)
		}
	}
}

// addHostFlags adds the named flags to c. If no names are given, it adds all that are not global.
func addHostFlags(c *cobra.Command, names ...string) {
	for _, setting := range config.HostSettings {
		if !setting.Is(config.Global) && (len(names) == 0 || slices.Contains(names, setting.Flag())) {
			addFlag(c.Flags(), setting)
		}
	}
}

func addFlag(flags *pflag.FlagSet, setting config.Setting) {
	switch {
	case setting.IsSwitch():
		flags.Bool(setting.Flag(), false, setting.Usage())
	case setting.IsRepeated():
		flags.StringArray(setting.Flag(), nil, setting.Usage())
	default:
		flags.String(setting.Flag(), "", setting.Usage())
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

// loadSettings reads the settings. If locating keys are given, a broken file may be only a warning: see LoadPartial.
func loadSettings(c *cobra.Command, locating ...string) (settings config.Settings, err error) {
	nonEmpty := []string{"config-dir"}
	for _, setting := range config.HostSettings {
		if setting.Is(config.NonEmpty) {
			nonEmpty = append(nonEmpty, setting.Flag())
		}
	}
	for _, name := range nonEmpty {
		// An empty value is most likely an unset shell variable, and the default could be the wrong world, or no backups.
		if value, source := flagOrEnv(c, name); value == "" && source != "" {
			return settings, cli.UsageErrorf("%s: cannot be empty", source)
		}
	}
	configDir, _ := flagOrEnv(c, "config-dir")
	if len(locating) > 0 {
		settings, err = config.LoadPartial(configDir, overrides(c), locating...)
	} else {
		settings, err = config.Load(configDir, overrides(c))
	}
	if err != nil {
		return settings, setup.SettingsError{Err: err}
	}
	if settings.LoadErr != nil {
		c.PrintErrln("driftlandsd: warning:", settings.LoadErr)
		c.PrintErrln("This command goes on without that file. The server will not start again until it is fixed.")
	}
	return settings, nil
}

// overrides returns the settings that are given by flags and environment variables.
func overrides(c *cobra.Command) []config.Override {
	var all []config.Override
	for _, setting := range config.HostSettings {
		if value, source := flagOrEnv(c, setting.Flag()); source != "" {
			all = append(all, config.Override{Source: source, Key: setting.Key, Value: value})
		}
	}
	return all
}

func loadSetup(c *cobra.Command, mode setupMode) (s setup.Setup, err error) {
	var locating []string
	if mode == despiteBrokenSettings {
		locating = []string{"dataDir", "store"}
	}
	settings, err := loadSettings(c, locating...)
	if err == nil {
		s, err = setup.New(settings)
	}
	if err == nil && mode == withContent {
		err = s.LoadContent()
	}
	return s, err
}
