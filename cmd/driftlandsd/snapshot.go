package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/game"
	"driftlands/internal/history"
	"driftlands/internal/persist"
)

func newSnapshot() *cobra.Command {
	return group("snapshot", "Look at a world's history, and go back in it", newSnapshotCreate(), newSnapshotList(), newSnapshotVerify(),
		newSnapshotDiff(), newSnapshotPin("pin", true), newSnapshotPin("unpin", false), newSnapshotDelete(), newSnapshotRestore(), newSnapshotExport())
}

func newSnapshotCreate() *cobra.Command {
	c := &cobra.Command{Use: "create", Short: "Keep the world as it is now, for good", Example: "  driftlandsd snapshot create --name before-the-party"}
	name := c.Flags().String("name", "", "a name to find it by")
	return onWorld(c, func(j job) error {
		if *name = strings.TrimSpace(*name); c.Flags().Changed("name") && (!isName(*name) || strings.Trim(*name, "0123456789") == "") {
			return settingsError{errors.New("--name: must have 1 to 64 characters, no control characters, and not only digits")}
		}
		j.warnIfUnsaved()
		loaded, err := j.Load(true)
		if err != nil {
			return err
		}
		if _, err := j.History(j.ctx, history.Writer); err != nil {
			// With the lock, a history that is corrupt or older can be put right.
			if lockErr := j.Lock(); errors.Is(lockErr, persist.ErrInUse) {
				return err
			}
		}
		s, err := j.Snapshot(j.ctx, loaded, history.Manual, *name, false)
		if err != nil {
			return err
		}
		j.noteHistoryChange()
		return report(c, s, func(w io.Writer) { fmt.Fprintf(w, "Made %s\n", describe(s)) })
	})
}

func (j job) snapshots() (*history.History, []history.Snapshot, error) {
	h, err := j.History(j.ctx, history.Reader)
	if errors.Is(err, history.ErrNone) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	all, err := h.List(j.ctx)
	return h, all, err
}

func newSnapshotList() *cobra.Command {
	c := &cobra.Command{Use: "list", Short: "List the snapshots, newest first", Example: "  driftlandsd snapshot list"}
	return onWorld(despiteBrokenSettings(showsTimes(c)), func(j job) error {
		_, all, err := j.snapshots()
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
				fmt.Fprintf(w, "%d\t%s\t%s\t%d\t%d\t%s\t%s\n", s.ID, localTime(s.CreatedT), printable(kind), s.Players, s.Structures, playTime(s.PlayedSecs), printable(s.Name))
			}
		})
	})
}

func newSnapshotVerify() *cobra.Command {
	c := &cobra.Command{Use: "verify [ID]", Short: "Check the checksums of every snapshot, or of one", Example: "  driftlandsd snapshot verify", Args: cobra.MaximumNArgs(1)}
	return onWorld(withoutContent(c), func(j job) error {
		h, all, err := j.snapshots()
		if err == nil && len(j.args) == 1 {
			all = make([]history.Snapshot, 1)
			_, all[0], err = j.snapshot(j.args[0])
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
		if result.Damaged, problems, err = h.Verify(j.ctx, all); err != nil {
			return err
		}
		result.OK = problems == nil
		return errors.Join(append(problems, report(c, result, func(w io.Writer) {
			fmt.Fprintf(w, "%d of %d snapshots are whole.\n", len(all)-len(problems), len(all))
		}))...)
	})
}

func newSnapshotDiff() *cobra.Command {
	c := &cobra.Command{
		Use: "diff ID [ID]", Short: "Say what changed from one snapshot to another, or to now",
		Example: "  driftlandsd snapshot diff 41\n  driftlandsd snapshot diff before-the-party 57", Args: cobra.RangeArgs(1, 2),
	}
	return onWorld(c, func(j job) error {
		if j.args[0] == "" {
			return settingsError{errors.New("ID cannot be empty")}
		}
		var sides [2]*game.Game
		for i, choice := range append(j.args, "")[:2] {
			loaded, err := j.loadSnapshotOr(choice)
			if err != nil {
				return err
			}
			sides[i] = loaded.World
		}
		changes := game.Diff(sides[0], sides[1])
		return report(c, map[string][]string{"changes": changes}, func(w io.Writer) { fmt.Fprint(w, changeList(changes)) })
	})
}

func newSnapshotPin(verb string, pinned bool) *cobra.Command {
	short := map[bool]string{true: "Keep a snapshot from being pruned", false: "Let a snapshot be pruned again, unless it is a manual one"}[pinned]
	c := &cobra.Command{Use: verb + " ID", Short: short, Example: "  driftlandsd snapshot " + verb + " 41", Args: cobra.ExactArgs(1)}
	return onWorld(withoutContent(c), func(j job) error {
		h, s, err := j.snapshot(j.args[0])
		if err == nil {
			s.Pinned, err = pinned, h.Pin(j.ctx, s.ID, pinned)
		}
		if err != nil {
			return err
		}
		j.noteHistoryChange()
		return report(c, s, func(w io.Writer) { fmt.Fprintf(w, "%s is %sned.\n", describe(s), verb) })
	})
}

func newSnapshotDelete() *cobra.Command {
	c := &cobra.Command{Use: "delete ID", Short: "Delete a snapshot for good", Example: "  driftlandsd snapshot delete 41", Args: cobra.ExactArgs(1)}
	return onWorld(withoutContent(destructive(c)), func(j job) error {
		h, s, err := j.snapshot(j.args[0])
		if err != nil {
			return err
		}
		if s.Pinned {
			return fmt.Errorf("%s is pinned; unpin it first", describe(s))
		}
		if err := j.confirm("Delete " + describe(s) + "?"); err != nil {
			return err
		}
		if err := h.Delete(j.ctx, s.ID); err != nil {
			return err
		}
		j.noteHistoryChange()
		return report(c, s, func(w io.Writer) { fmt.Fprintf(w, "Deleted %s\n", describe(s)) })
	})
}

func newSnapshotExport() *cobra.Command {
	c := &cobra.Command{Use: "export ID -o FILE", Short: "Write a snapshot out as a save file", Example: "  driftlandsd snapshot export 41 -o friday.json", Args: cobra.ExactArgs(1)}
	path := outputFlag(c)
	return onWorld(despiteBrokenSettings(destructive(c)), func(j job) error {
		h, s, err := j.snapshot(j.args[0])
		if err != nil {
			return err
		}
		text, err := h.Read(j.ctx, s.ID)
		if err != nil {
			return err
		}
		if isInAWorld(*path, j.Store.String()) {
			return settingsError{errors.New("--output: " + printable(filepath.Dir(*path)) + " is a world's folder, and only a restore may put a save there")}
		}
		if err := j.setup.CheckOutsideOwnFolders(*path); err != nil {
			return settingsError{fmt.Errorf("--output: %w", err)}
		}
		if info, err := os.Stat(*path); err == nil && info.Mode().IsRegular() {
			if err := j.confirm("Replace " + printable(*path) + "?"); err != nil {
				return err
			}
		}
		return j.writeOutput(*path, text)
	})
}
