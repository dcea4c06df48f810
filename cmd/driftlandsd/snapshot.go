package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/game"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

func newSnapshot() *cobra.Command {
	c := cli.Group("snapshot", "Look at a world's history, and go back in it",
		newSnapshotCreate(), newSnapshotList(), newSnapshotVerify(), newSnapshotDiff(),
		newSnapshotPin("pin", "Keep a snapshot from being pruned or deleted", true),
		newSnapshotPin("unpin", "Let a snapshot be pruned again, unless it is a manual one", false),
		newSnapshotDelete(), newSnapshotRestore(), newSnapshotExport(),
	)
	c.Long = c.Short + ".\n" +
		"ID is a snapshot's number, or its name if that is unique. Only restore without --live needs the server stopped.\n" +
		"Ctrl-C cancels any of these commands cleanly."
	return c
}

func newSnapshotCreate() *cobra.Command {
	c := &cobra.Command{
		Use:     "create",
		Short:   "Make a snapshot of the world that is never pruned",
		Long:    "Make a snapshot of what is on disk now. It is never pruned.",
		Example: "  driftlandsd snapshot create --name before-the-party",
	}
	name := c.Flags().String("name", "", "a name to find it by")
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsContent, func(j cli.Job) error {
		*name = strings.TrimSpace(*name)
		if err := worlds.CheckSnapshotName(*name); err != nil && c.Flags().Changed("name") {
			return cli.UsageErrorf("--name: %w", err)
		}
		j.WarnIfUnsaved()
		return cli.CallAndReport(j, admin.CreateStoredSnapshot, admin.SnapshotRequest{Name: *name},
			func(w io.Writer, s history.Snapshot) { fmt.Fprintf(w, "Made %s\n", describeSnapshot(s)) })
	})
}

func newSnapshotList() *cobra.Command {
	c := &cobra.Command{Use: "list", Short: "List the snapshots, newest first", Example: "  driftlandsd snapshot list"}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsZone, func(j cli.Job) error {
		_, all, err := listSnapshots(j)
		if err != nil {
			return err
		}
		return cli.Report(c, all, func(w io.Writer) {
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

// verifiedSnapshots is the result of `snapshot verify`.
type verifiedSnapshots struct {
	OK      bool    `json:"ok"`
	Checked int     `json:"checked"`
	Damaged []int64 `json:"damaged"`
}

func newSnapshotVerify() *cobra.Command {
	c := &cobra.Command{
		Use:     "verify [ID]",
		Short:   "Check every snapshot, or one, and exit 1 if any is damaged",
		Example: "  driftlandsd snapshot verify",
		Args:    cobra.MaximumNArgs(1),
	}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsSettings, func(j cli.Job) error {
		h, all, err := listSnapshots(j)
		if err == nil && len(j.Args) == 1 {
			all = make([]history.Snapshot, 1)
			_, all[0], err = findSnapshot(j, j.Args[0])
		}
		if err != nil {
			return err
		}
		result := verifiedSnapshots{Checked: len(all)}
		var problems []error
		result.Damaged, problems, err = h.Verify(j.Ctx, all)
		if err != nil {
			return err
		}
		result.OK = problems == nil
		err = cli.Report(c, result, func(w io.Writer) {
			fmt.Fprintf(w, "%d of %d snapshots are valid.\n", len(all)-len(problems), len(all))
		})
		return errors.Join(append(problems, err)...)
	})
}

func newSnapshotDiff() *cobra.Command {
	c := &cobra.Command{
		Use:   "diff ID [ID]",
		Short: "Say what changed from one snapshot to another, or to now",
		Long: "List the structures, items, players and discoveries that differ.\n" +
			"With one ID, compare that snapshot with the world as it is now.",
		Example: "  driftlandsd snapshot diff 41\n  driftlandsd snapshot diff before-the-party 57",
		Args:    cobra.RangeArgs(1, 2),
	}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsContent, func(j cli.Job) error {
		if j.Args[0] == "" {
			return cli.UsageErrorf("ID cannot be empty")
		}
		var sides [2]*game.Game
		for i, idOrName := range append(j.Args, "")[:2] {
			loaded, err := loadSnapshotOrCurrent(j, idOrName)
			if err != nil {
				return err
			}
			sides[i] = loaded.World
		}
		changes := game.Diff(sides[0], sides[1])
		return cli.Report(c, map[string][]string{"changes": changes}, func(w io.Writer) {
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
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsSettings, func(j cli.Job) error {
		_, s, err := findSnapshot(j, j.Args[0])
		if err != nil {
			return err
		}
		s.Pinned = pinned
		return cli.CallAndReport(j, admin.PinSnapshot, s, func(w io.Writer, s history.Snapshot) {
			fmt.Fprintf(w, "%s is %sned.\n", describeSnapshot(s), verb)
		})
	})
}

func newSnapshotDelete() *cobra.Command {
	c := &cobra.Command{
		Use:     "delete ID",
		Short:   "Delete a snapshot permanently",
		Example: "  driftlandsd snapshot delete 41",
		Args:    cobra.ExactArgs(1),
	}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsSettings|cli.NeedsConsent, func(j cli.Job) error {
		_, s, err := findSnapshot(j, j.Args[0])
		if err != nil {
			return err
		}
		if s.Pinned {
			return fmt.Errorf("%s is pinned; unpin it first", describeSnapshot(s))
		}
		if err := j.Confirm("Delete " + describeSnapshot(s) + "?"); err != nil {
			return err
		}
		return cli.CallAndReport(j, admin.DeleteSnapshot, s, func(w io.Writer, s history.Snapshot) {
			fmt.Fprintf(w, "Deleted %s\n", describeSnapshot(s))
		})
	})
}

func newSnapshotExport() *cobra.Command {
	c := &cobra.Command{
		Use:   "export ID -o FILE",
		Short: "Write a snapshot out as a save file",
		Long: "Write a snapshot out as a save file, but never into an existing world.\n" +
			"To serve the file, move it to worlds/NAME/save.json in a new data folder.",
		Example: "  driftlandsd snapshot export 41 -o friday.json",
		Args:    cobra.ExactArgs(1),
	}
	path := cli.OutputFlag(c)
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsConsent, func(j cli.Job) error {
		h, s, err := findSnapshot(j, j.Args[0])
		if err != nil {
			return err
		}
		save, err := h.Read(j.Ctx, s.ID)
		if err != nil {
			return err
		}
		return j.WriteOutput(*path, save.Text())
	})
}

// findSnapshot opens the history for reading and finds a snapshot by its id or name.
func findSnapshot(j cli.Job, idOrName string) (*history.History, history.Snapshot, error) {
	h, err := j.History(j.Ctx, history.Reader)
	if errors.Is(err, history.ErrNoHistory) {
		err = cli.UsageErrorf("%w", err)
	}
	if err != nil {
		return nil, history.Snapshot{}, err
	}
	s, err := h.Find(j.Ctx, idOrName)
	return h, s, err
}

// listSnapshots returns the history and its snapshots. If the world has no history, all three results are nil.
func listSnapshots(j cli.Job) (*history.History, []history.Snapshot, error) {
	h, err := j.History(j.Ctx, history.Reader)
	if errors.Is(err, history.ErrNoHistory) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	all, err := h.List(j.Ctx)
	return h, all, err
}

// loadSnapshotOrCurrent loads a snapshot for reading. If idOrName is empty, it loads the current world.
func loadSnapshotOrCurrent(j cli.Job, idOrName string) (*worlds.Loaded, error) {
	if idOrName == "" {
		return j.LoadCurrent(true)
	}
	_, s, err := findSnapshot(j, idOrName)
	if err != nil {
		return nil, err
	}
	return j.LoadSnapshot(j.Ctx, s, true)
}

func playTime(secs int64) string { return fmt.Sprintf("%d:%02d h", secs/3600, secs/60%60) }

func describeSnapshot(s history.Snapshot) string {
	text := fmt.Sprintf("snapshot %d (%s, %s)", s.ID, display.Text(string(s.Kind)), display.Time(s.CreatedT))
	if s.Name != "" {
		text += fmt.Sprintf(" %q", s.Name)
	}
	return text
}

func changeList(changes []string) string {
	if len(changes) == 0 {
		return "  no structure, item, player or discovery differs\n"
	}
	var text strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&text, "  %s\n", display.Text(change))
	}
	return text.String()
}
