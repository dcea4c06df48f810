package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/config"
	"driftlands/internal/store/postgres"
	"driftlands/internal/worlds/setup"
)

func newConfig() *cobra.Command {
	return cli.Group("config", "Show, change and check the settings",
		newConfigShow(), newConfigSet(), newConfigUnset(), newConfigInit(), newConfigCheck())
}

func newConfigShow() *cobra.Command {
	c := &cobra.Command{
		Use:     "show",
		Short:   "Print the settings that serve would use, with secrets hidden",
		Example: "  driftlandsd config show --max-players 8",
	}
	cli.AddHostFlags(c)
	return cli.Command(c, func([]string) error {
		settings, err := cli.LoadSettings(c)
		if err != nil {
			return err
		}
		store := postgres.Redact(string(settings.Host.Store)) // all but the password is worth showing
		settings.Host.HideSecrets()
		settings.Host.Store = config.StoreURL(store)
		return cli.Report(c, settings, func(w io.Writer) { fmt.Fprintf(w, "%s\n", cli.IndentedJSON(settings)) })
	})
}

func newConfigInit() *cobra.Command {
	return &cobra.Command{
		Use:   "init DIR",
		Short: "Write the built-in settings and content to a folder, to edit",
		Long: "Write the built-in settings and content to a folder. It never overwrites a file.\n" +
			"Delete what you do not change, so that it follows later versions.",
		Example: "  driftlandsd config init ./config && driftlandsd serve --config-dir ./config",
		Args:    cobra.ExactArgs(1),
		RunE: cli.MarkRunErrors(func(c *cobra.Command, args []string) error {
			dir := args[0]
			// This command is a way to recover from broken settings, so errors in them are ignored.
			// The settings are read only to learn which folders it must not write to.
			configDir, _ := cli.FlagOrEnv(c, "config-dir")
			settings, _ := config.Load(configDir, cli.Overrides(c))
			if err := settings.CheckNewConfigDir(dir); err != nil && settings.Host.DataDir != "" {
				return cli.UsageErrorf("DIR: %w", err)
			}
			if err := writeBuiltInFiles(dir); err != nil {
				return err
			}
			fmt.Fprintf(c.OutOrStdout(), "Wrote the settings and content to %s\n", display.Text(dir))
			return nil
		}),
	}
}

// writeBuiltInFiles writes the default settings and content to dir, unless one of the files exists.
func writeBuiltInFiles(dir string) error {
	files := config.DefaultFiles()
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			return errors.New(display.Text(path) + " exists already, so nothing was written; name an empty folder")
		}
	}
	for _, name := range names {
		if err := config.WriteFile(disk.OS{}, filepath.Join(dir, name), files[name]); err != nil {
			return disk.Explain(err)
		}
	}
	return nil
}

func newConfigCheck() *cobra.Command {
	c := &cobra.Command{
		Use:     "check",
		Short:   "Check the settings, content, packs and certificate, and list all mistakes",
		Example: "  driftlandsd config check --config-dir ./config",
	}
	cli.AddHostFlags(c)
	return cli.Command(c, func([]string) error {
		s, err := checkSetup(c)
		if err != nil {
			return err
		}
		s.Warnings = slices.Concat(s.Warnings, s.Unread, cli.ZoneWarnings())
		s.Game.Warnings = slices.Concat(s.Misfits, s.Game.Warnings)
		warnings := slices.Concat(s.Warnings, s.Game.Warnings)
		result := map[string]any{"ok": true, "configDir": s.ConfigDir, "packs": s.Game.Packs, "warnings": warnings}
		return cli.Report(c, result, func(w io.Writer) { printCheck(w, s) })
	})
}

// checkSetup goes on to the content after a mistake in the config folder, so that all mistakes are reported at once.
func checkSetup(c *cobra.Command) (setup.Setup, error) {
	settings, err := cli.LoadSettings(c)
	if mistakes, ok := errors.AsType[setup.SettingsError](err); ok && settings.ConfigDir != "" {
		settings.LoadErr = mistakes.Err
	} else if err != nil {
		return setup.Setup{}, err
	}
	s, err := setup.New(settings)
	if err != nil {
		return s, err
	}
	err = cmp.Or(s.Check(), setup.CheckAgreement(s.Host))
	return s, err
}

func printCheck(w io.Writer, s setup.Setup) {
	for _, warning := range slices.Concat(s.Warnings, s.Game.Warnings) {
		fmt.Fprintf(w, "Warning: %s\n", warning)
	}
	location := display.Text(cmp.Or(s.ConfigDir, "built in"))
	switch {
	case len(s.Warnings) > 0:
		fmt.Fprintf(w, "The server would start without the ignored files. The rest is valid (%s).\n", location)
	case len(s.Game.Warnings) > 0:
		fmt.Fprintf(w, "The server would start despite these warnings. The settings and content are valid (%s).\n", location)
	default:
		fmt.Fprintf(w, "The settings and content are fine (%s).\n", location)
	}
	for _, prefix := range s.Game.Packs {
		fmt.Fprintf(w, "The pack %s is valid.\n", prefix)
	}
}
