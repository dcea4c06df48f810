package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"driftlands/internal/config"
	"driftlands/internal/worlds/setup"
)

// AddGlobalFlags adds the flags that every command has.
func AddGlobalFlags(root *cobra.Command) {
	root.PersistentFlags().String("config-dir", "", "the folder for settings (default: config in the data folder)")
	for _, setting := range config.HostSettings {
		if setting.Is(config.Global) {
			addFlag(root.PersistentFlags(), setting)
		}
	}
}

// AddHostFlags adds the named flags to c. If no names are given, it adds all that are not global.
func AddHostFlags(c *cobra.Command, names ...string) {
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

// FlagOrEnv returns the value of a flag or, if the flag was not given, of its environment variable.
// The source is the name of that flag or variable, or "" if neither is set.
func FlagOrEnv(c *cobra.Command, name string) (value, source string) {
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

// LoadSettings reads the settings. If locating keys are given, a broken file may be only a warning: see LoadPartial.
func LoadSettings(c *cobra.Command, locating ...string) (settings config.Settings, err error) {
	nonEmpty := []string{"config-dir"}
	for _, setting := range config.HostSettings {
		if setting.Is(config.NonEmpty) {
			nonEmpty = append(nonEmpty, setting.Flag())
		}
	}
	for _, name := range nonEmpty {
		// An empty value is most likely an unset shell variable, and the default could be the wrong world, or no backups.
		if value, source := FlagOrEnv(c, name); value == "" && source != "" {
			return settings, UsageErrorf("%s: cannot be empty", source)
		}
	}
	configDir, _ := FlagOrEnv(c, "config-dir")
	if len(locating) > 0 {
		settings, err = config.LoadPartial(configDir, Overrides(c), locating...)
	} else {
		settings, err = config.Load(configDir, Overrides(c))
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

// Overrides returns the settings that are given by flags and environment variables.
func Overrides(c *cobra.Command) []config.Override {
	var all []config.Override
	for _, setting := range config.HostSettings {
		if value, source := FlagOrEnv(c, setting.Flag()); source != "" {
			all = append(all, config.Override{Source: source, Key: setting.Key, Value: value})
		}
	}
	return all
}

// LoadSetup reads the settings and, with NeedsContent, the content.
func LoadSetup(c *cobra.Command, needs Needs) (s setup.Setup, err error) {
	var locating []string
	if needs&(NeedsSettings|NeedsContent) == 0 {
		locating = []string{"dataDir", "store"}
	}
	settings, err := LoadSettings(c, locating...)
	if err == nil {
		s, err = setup.New(settings)
	}
	if err == nil && needs&NeedsContent != 0 {
		err = s.LoadContent()
	}
	return s, err
}
