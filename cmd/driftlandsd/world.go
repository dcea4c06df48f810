package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/game/mapimage"
	"driftlands/internal/persist"
)

func newWorld() *cobra.Command {
	return cli.Group("world", "Create, inspect, copy, upgrade and delete worlds",
		newWorldCreate(), newWorldList(), newWorldInspect(), newWorldVerify(),
		newWorldMap(), newWorldCopy(), newWorldRename(), newWorldDelete(), newWorldMigrate(), newWorldResetClock())
}

func newWorldList() *cobra.Command {
	c := &cobra.Command{
		Use:     "list",
		Short:   "List the worlds in the data folder, or in the database",
		Long:    "List the worlds in the data folder, or in the database. The id and the name are empty if no save can be read.",
		Example: "  driftlandsd world list --json",
	}
	cli.AddHostFlags(c, "store")
	return cli.Command(c, func([]string) error {
		s, err := cli.LoadSetup(c, cli.NeedsSettings)
		if err != nil {
			return err
		}
		entries, err := s.Catalog.List()
		if err != nil {
			return err
		}
		return cli.Report(c, entries, func(w io.Writer) {
			if len(entries) == 0 {
				fmt.Fprintf(w, "There is no world in %s yet. driftlandsd serve makes one.\n",
					display.Text(s.Catalog.String()))
				return
			}
			fmt.Fprintln(w, "NAME\tID\tPATH")
			for _, e := range entries {
				fmt.Fprintf(w, "%s\t%s\t%s\n",
					display.Text(e.WorldName), display.Text(cmp.Or(e.WorldID, "(no readable save)")),
					display.Text(e.Path))
			}
		})
	})
}

// A verifiedWorld is the result of `world verify`.
type verifiedWorld struct {
	OK    bool                   `json:"ok"`
	Files []persist.VerifyResult `json:"files"`
}

func newWorldVerify() *cobra.Command {
	c := &cobra.Command{
		Use:   "verify",
		Short: "Check the save, the previous saves, the access list and the history",
		Long: "Load the save and each previous save. Check their checksums, the access list and the history.\n" +
			"It exits 1 on any problem.",
		Example: "  driftlandsd world verify",
	}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsContent, func(j cli.Job) error {
		j.WarnIfUnsaved()
		results, err := j.Verify(j.Ctx)
		if err != nil {
			return err
		}
		ok := !slices.ContainsFunc(results, func(v persist.VerifyResult) bool { return !v.OK })
		err = cli.Report(c, verifiedWorld{ok, results}, func(w io.Writer) {
			for _, v := range results {
				fmt.Fprintf(w, "%s\t%s\n", filepath.Base(v.Path), cmp.Or(v.Problem, "ok"))
			}
		})
		if !ok {
			return errors.New("some of the world's files have problems")
		}
		return err
	})
}

func newWorldMap() *cobra.Command {
	c := &cobra.Command{
		Use:     "map -o FILE.png",
		Short:   "Draw a world, or a snapshot of it, from above",
		Long:    "Draw a world, or a snapshot of it, from above. It overwrites a picture of that name.",
		Example: "  driftlandsd world map --snapshot 41 -o friday.png",
	}
	path := cli.OutputFlag(c)
	snapshot := c.Flags().String("snapshot", "", "a snapshot's `id` or name")
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsContent, func(j cli.Job) error {
		if !strings.EqualFold(filepath.Ext(*path), ".png") { // so that only an image can be overwritten
			return cli.UsageErrorf("--output: must end in .png")
		}
		loaded, err := loadSnapshotOrCurrent(j, *snapshot)
		if err != nil {
			return err
		}
		picture, err := mapimage.Draw(loaded.World.MapRects())
		if err != nil {
			return err
		}
		return j.WriteOutput(*path, picture.PNG)
	})
}

func newWorldResetClock() *cobra.Command {
	c := &cobra.Command{
		Use:     "reset-clock",
		Short:   "Free a tide that a wrong clock has left stuck in the future",
		Example: "  driftlandsd world reset-clock",
	}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsContent|cli.NeedsLock|cli.NeedsConsent, func(j cli.Job) error {
		if err := j.Lock(); err != nil {
			return err
		}
		current, err := j.Load(false)
		if err != nil {
			return err
		}
		_, worldClock := current.World.Schedule()
		question := fmt.Sprintf(
			"Set the world's clock from %s to %s? New lands come, and anyone on the old ones washes ashore.",
			display.Time(worldClock), display.Time(j.Loader.Now))
		if err := j.Confirm(question); err != nil {
			return err
		}
		return cli.CallAndReport(j, admin.ResetClock, current, func(w io.Writer, reset admin.ClockReset) {
			fmt.Fprintf(w, "The tide starts anew from %s. The world as it was is snapshot %d.\n",
				display.Time(reset.T), reset.Snapshot.ID)
		})
	})
}

// lockChosenWorld locks the world that an argument names, in place of --world.
func lockChosenWorld(j cli.Job, args []string) error {
	if len(args) > 0 {
		if j.Cmd.Flags().Changed("world") || args[0] == "" {
			return cli.UsageErrorf("name the world once, either as an argument or with --world")
		}
		j.Setup.Host.World = args[0]
	}
	if _, err := j.FindStore(); err != nil {
		return err
	}
	// Even a default world is not renamed or deleted unless it is named.
	if j.Setup.Host.World == "" {
		if all, err := j.Setup.Catalog.List(); err != nil {
			return err
		} else if len(all) > 1 {
			return cli.UsageErrorf("there are %d worlds, so name one; `driftlandsd world list` lists them", len(all))
		}
	}
	return j.Lock()
}
