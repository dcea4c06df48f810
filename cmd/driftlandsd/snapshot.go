package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
	"driftlands/internal/game"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

func newSnapshot() *cobra.Command {
	return group("snapshot", "Look at a world's history, and go back in it",
		newSnapshotCreate(), newSnapshotList(), newSnapshotVerify(), newSnapshotDiff(),
		newSnapshotPin("pin", "Keep a snapshot from being pruned", true),
		newSnapshotPin("unpin", "Let a snapshot be pruned again, unless it is a manual one", false),
		newSnapshotDelete(), newSnapshotRestore(), newSnapshotExport(),
	)
}

func newSnapshotCreate() *cobra.Command {
	c := &cobra.Command{
		Use:     "create",
		Short:   "Make a snapshot of the world that is never pruned",
		Example: "  driftlandsd snapshot create --name before-the-party",
	}
	name := c.Flags().String("name", "", "a name to find it by")
	return worldCommand(c, withContent, func(j job) error {
		*name = strings.TrimSpace(*name)
		if err := worlds.CheckSnapshotName(*name); err != nil && c.Flags().Changed("name") {
			return usageErrorf("--name: %w", err)
		}
		j.warnIfUnsaved()
		s, err := j.SnapshotStored(j.ctx, history.Manual, *name, false)
		if err != nil {
			return err
		}
		j.noteHistoryChange()
		j.Note(j.ctx, "snapshotCreated", fmt.Sprint("made snapshot ", s.ID))
		return report(c, s, func(w io.Writer) { fmt.Fprintf(w, "Made %s\n", describeSnapshot(s)) })
	})
}

func newSnapshotList() *cobra.Command {
	c := &cobra.Command{Use: "list", Short: "List the snapshots, newest first", Example: "  driftlandsd snapshot list"}
	return worldCommand(c, despiteBrokenSettings, func(j job) error {
		if err := requireZone(c); err != nil {
			return err
		}
		_, all, err := j.listSnapshots()
		if err != nil {
			return err
		}
		return report(c, all, func(w io.Writer) {
			fmt.Fprintln(w, "ID\tMADE\tKIND\tPLAYERS\tSTRUCTURES\tPLAYED\tNAME")
			for _, s := range all {
				kind := string(s.Kind)
				if s.Pinned {
					kind += ", pinned"
				}
				fmt.Fprintf(w, "%d\t%s\t%s\t%d\t%d\t%s\t%s\n",
					s.ID, display.Time(s.CreatedT), display.Text(kind), s.Players, s.Structures, playTime(s.PlayedSecs),
					display.Text(s.Name))
			}
		})
	})
}

func newSnapshotVerify() *cobra.Command {
	c := &cobra.Command{
		Use:     "verify [ID]",
		Short:   "Check the checksums of every snapshot, or of one",
		Example: "  driftlandsd snapshot verify",
		Args:    cobra.MaximumNArgs(1),
	}
	return worldCommand(c, withoutContent, func(j job) error {
		h, all, err := j.listSnapshots()
		if err == nil && len(j.args) == 1 {
			all = make([]history.Snapshot, 1)
			_, all[0], err = j.findSnapshot(j.args[0])
		}
		if err != nil {
			return err
		}
		result := struct {
			OK      bool    `json:"ok"`
			Checked int     `json:"checked"`
			Damaged []int64 `json:"damaged"`
		}{Checked: len(all)}
		var problems []error
		result.Damaged, problems, err = h.Verify(j.ctx, all)
		if err != nil {
			return err
		}
		result.OK = problems == nil
		err = report(c, result, func(w io.Writer) {
			fmt.Fprintf(w, "%d of %d snapshots are valid.\n", len(all)-len(problems), len(all))
		})
		return errors.Join(append(problems, err)...)
	})
}

func newSnapshotDiff() *cobra.Command {
	c := &cobra.Command{
		Use:     "diff ID [ID]",
		Short:   "Say what changed from one snapshot to another, or to now",
		Example: "  driftlandsd snapshot diff 41\n  driftlandsd snapshot diff before-the-party 57",
		Args:    cobra.RangeArgs(1, 2),
	}
	return worldCommand(c, withContent, func(j job) error {
		if j.args[0] == "" {
			return usageErrorf("ID cannot be empty")
		}
		var sides [2]*game.Game
		for i, idOrName := range append(j.args, "")[:2] {
			loaded, err := j.loadSnapshotOrCurrent(idOrName)
			if err != nil {
				return err
			}
			sides[i] = loaded.World
		}
		changes := game.Diff(sides[0], sides[1])
		return report(c, map[string][]string{"changes": changes}, func(w io.Writer) {
			fmt.Fprint(w, changeList(changes))
		})
	})
}

func newSnapshotPin(verb, short string, pinned bool) *cobra.Command {
	c := &cobra.Command{
		Use:     verb + " ID",
		Short:   short,
		Example: "  driftlandsd snapshot " + verb + " 41",
		Args:    cobra.ExactArgs(1),
	}
	return worldCommand(c, withoutContent, func(j job) error {
		h, s, err := j.snapshotToChange(j.args[0])
		if err != nil {
			return err
		}
		if err := h.Pin(j.ctx, s.ID, pinned); err != nil {
			return err
		}
		s.Pinned = pinned
		j.Note(j.ctx, verb+"ned", fmt.Sprintf("%sned snapshot %d", verb, s.ID))
		j.noteHistoryChange()
		return report(c, s, func(w io.Writer) { fmt.Fprintf(w, "%s is %sned.\n", describeSnapshot(s), verb) })
	})
}

func newSnapshotDelete() *cobra.Command {
	c := &cobra.Command{
		Use:     "delete ID",
		Short:   "Delete a snapshot permanently",
		Example: "  driftlandsd snapshot delete 41",
		Args:    cobra.ExactArgs(1),
	}
	return worldCommand(destructive(c), withoutContent, func(j job) error {
		h, s, err := j.snapshotToChange(j.args[0])
		if err != nil {
			return err
		}
		if s.Pinned {
			return fmt.Errorf("%s is pinned; unpin it first", describeSnapshot(s))
		}
		if err := j.confirm("Delete " + describeSnapshot(s) + "?"); err != nil {
			return err
		}
		if err := h.Delete(j.ctx, s.ID); err != nil {
			return err
		}
		j.noteHistoryChange()
		j.Note(j.ctx, "snapshotDeleted", fmt.Sprint("deleted snapshot ", s.ID))
		return report(c, s, func(w io.Writer) { fmt.Fprintf(w, "Deleted %s\n", describeSnapshot(s)) })
	})
}

func newSnapshotExport() *cobra.Command {
	c := &cobra.Command{
		Use:     "export ID -o FILE",
		Short:   "Write a snapshot out as a save file",
		Example: "  driftlandsd snapshot export 41 -o friday.json",
		Args:    cobra.ExactArgs(1),
	}
	path := outputFlag(c)
	return worldCommand(destructive(c), despiteBrokenSettings, func(j job) error {
		h, s, err := j.findSnapshot(j.args[0])
		if err != nil {
			return err
		}
		save, err := h.Read(j.ctx, s.ID)
		if err != nil {
			return err
		}
		if isInAWorld(*path, j.Store.String()) {
			return usageErrorf("--output: %s is a world's folder, and only a restore may put a save there",
				display.Text(filepath.Dir(*path)))
		}
		if err := j.setup.CheckOutput(*path); err != nil {
			return usageErrorf("--output: %w", err)
		}
		if info, err := os.Stat(*path); err == nil && info.Mode().IsRegular() {
			if err := j.confirm("Replace " + display.Text(*path) + "?"); err != nil {
				return err
			}
		}
		return j.writeOutput(*path, save.Text())
	})
}
