package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/config"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// changeTimeout allows for a restart, a trial, and another restart that takes the change back.
const changeTimeout = 3 * time.Minute

const changeHelp = "The change is checked first, and the file's comments are kept. A running server applies it at once, and\n" +
	"players reconnect by themselves. If the server finds that it does not work, everything stays as it was."

func newConfigSet() *cobra.Command {
	c := &cobra.Command{
		Use:   "set KEY VALUE [KEY VALUE]...",
		Short: "Change settings",
		Long:  "Change settings of one file. A list has commas, and the key of a pack's setting is PREFIX.NAME.\n" + changeHelp,
		Example: "  driftlandsd config set maxPlayers 8\n  driftlandsd config set https true acmeAgree true openRouter true\n" +
			"  driftlandsd config set homestead.starterKit true",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args)%2 != 0 {
				return errors.New("give a key and then its value, with a space between them, as in: config set maxPlayers 8")
			}
			return nil
		},
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) (err error) {
		change := setup.Change{Set: map[string]string{}}
		for i := 0; i < len(j.Args); i += 2 {
			if change.Set[j.Args[i]], err = config.AbsoluteValue(j.Args[i], j.Args[i+1]); err != nil {
				return err
			}
		}
		return changeSettings(j, change)
	})
}

func newConfigUnset() *cobra.Command {
	c := &cobra.Command{
		Use:     "unset KEY...",
		Short:   "Give settings their defaults again",
		Long:    "Remove settings from their file.\n" + changeHelp,
		Example: "  driftlandsd config unset maxPlayers",
		Args:    cobra.MinimumNArgs(1),
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error { return changeSettings(j, setup.Change{Unset: j.Args}) })
}

// A changedSettings is the result of `config set` and `config unset`.
type changedSettings struct {
	Keys   []string            `json:"keys"`
	Reload *admin.ReloadResult `json:"reload,omitzero"` // nil if no server is running
}

func changeSettings(j cli.Job, change setup.Change) error {
	result := changedSettings{Keys: change.Keys()}
	reload, err := cli.Send(j, changeTimeout, admin.ChangeSettings, change)
	if err == nil {
		result.Reload = &reload
	} else if errors.Is(err, admin.ErrNotRunning) || errors.Is(err, worlds.ErrNoUniqueWorld) {
		err = changeStoredSettings(*j.Setup, change)
	}
	if err != nil {
		return err
	}
	return cli.Report(j.Cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "Changed %s.\n", display.Text(strings.Join(result.Keys, ", ")))
		if result.Reload == nil {
			fmt.Fprintln(w, "No server was reached, so this takes effect at the next start or reload.")
		} else {
			printReload(w, reload)
		}
	})
}

func changeStoredSettings(s setup.Setup, change setup.Change) error {
	if s.LoadContent() != nil { // the change may be what repairs this, and so needs the packs' settings
		s.Content = config.Defaults().Content
		_ = s.ReadPacks()
		_ = s.BuildContent(false)
	}
	edit, err := s.PlanChange(change)
	if err != nil {
		return err
	}
	return edit.Write(disk.OS{})
}
