package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"driftlands/configs"
	"driftlands/internal/config"
	"driftlands/internal/persist/postgres"
)

func newConfig() *cobra.Command {
	return group("config", "Show, start and check the settings", newConfigShow(), newConfigInit(), newConfigCheck())
}

func newConfigShow() *cobra.Command {
	c := &cobra.Command{
		Use:     "show",
		Short:   "Print the settings that serve would use",
		Example: "  driftlandsd config show --max-players 8",
		Args:    cobra.NoArgs,
		RunE: runs(func(c *cobra.Command, _ []string) error {
			settings, err := loadSettings(c)
			if err != nil {
				return err
			}
			hide(&settings.Host.Invite)
			hide(&settings.Host.AdminToken)
			hide(&settings.Host.Webhook)
			settings.Host.Store = config.StoreURL(postgres.Redact(string(settings.Host.Store)))
			return report(c, settings, func(w io.Writer) { fmt.Fprintf(w, "%s\n", indented(settings)) })
		}),
	}
	addHostFlags(c)
	addJSONFlag(c)
	return c
}

// hide leaves something that would be refused if it were pasted back.
func hide[S ~string](secret *S) {
	if *secret != "" {
		*secret = "***"
	}
}

func newConfigInit() *cobra.Command {
	return &cobra.Command{
		Use:   "init DIR",
		Short: "Write the built-in settings and content to a folder, to edit",
		Long: "Write the built-in settings and content to a folder. It never overwrites a file.\n" +
			"Delete what you do not change, so that it follows later versions.",
		Example: "  driftlandsd config init ./config && driftlandsd serve --config-dir ./config",
		Args:    cobra.ExactArgs(1),
		RunE: runs(func(c *cobra.Command, args []string) error {
			dir := args[0]
			err := fs.WalkDir(configs.Files, ".", func(name string, entry fs.DirEntry, _ error) error {
				if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && !entry.IsDir() {
					return errors.New(printable(filepath.Join(dir, name)) + " exists already, so nothing was written; name an empty folder")
				}
				return nil
			})
			if err == nil {
				err = os.CopyFS(dir, configs.Files)
			}
			if err == nil {
				fmt.Fprintf(c.OutOrStdout(), "Wrote the settings and content to %s\n", printable(dir))
			}
			return err
		}),
	}
}

func newConfigCheck() *cobra.Command {
	c := &cobra.Command{
		Use:     "check",
		Short:   "Check the settings and content without starting",
		Example: "  driftlandsd config check --config-dir ./config",
		Args:    cobra.NoArgs,
		RunE: runs(func(c *cobra.Command, _ []string) error {
			s, err := loadSetup(c)
			if err != nil {
				return err
			}
			if _, err := checkServing(s.Host, zerolog.Nop()); err != nil {
				return err
			}
			return report(c, map[string]any{"ok": true, "configDir": s.ConfigDir, "packs": s.content.Packs}, func(w io.Writer) {
				fmt.Fprintf(w, "The settings and content are fine (%s).\n", printable(cmp.Or(s.ConfigDir, "built in")))
				for _, prefix := range s.content.Packs {
					fmt.Fprintf(w, "So is the pack %s.\n", prefix)
				}
			})
		}),
	}
	addHostFlags(c)
	addJSONFlag(c)
	return c
}
