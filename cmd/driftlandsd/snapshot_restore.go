package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/persist"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

func newSnapshotRestore() *cobra.Command {
	c := &cobra.Command{
		Use:   "restore ID | --at TIME",
		Short: "Take the whole world back to a snapshot",
		Long: "Take the whole world back to a snapshot. The server must be stopped, unless you add --live.\n" +
			"It first shows what would change, and pins the present world, so that you can undo it. It deletes nothing.",
		Example: "  driftlandsd snapshot restore 41\n" +
			"  driftlandsd snapshot restore --at \"10m ago\" --live --in 30s\n" +
			"  driftlandsd snapshot restore --at \"2026-12-25 18:00\"",
		Args: cobra.MaximumNArgs(1),
	}
	at := c.Flags().String("at", "", "the last snapshot made by this `time`, which is local unless it says otherwise")
	migrate := c.Flags().Bool("migrate", false, "bring a snapshot of an older config version up to date")
	live := c.Flags().Bool("live", false, "restore a world that is being served; its players reconnect by themselves")
	c.Flags().String("in", "", "with --live: after a countdown of this `time`, up to an hour, which players see")
	cancel := c.Flags().Bool("cancel", false, "call off a restore that is counting down, whoever began it")
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsSettings|cli.NeedsLock|cli.NeedsConsent, func(j cli.Job) error {
		if *cancel {
			return cli.CallAndReport(j, admin.CancelRestore, admin.Empty{}, func(w io.Writer, called admin.Countdown) {
				fmt.Fprintf(w, "The restore of snapshot %d is called off.\n", called.SnapshotID)
			})
		}
		if (*at == "") == (len(j.Args) == 0) {
			return cli.UsageErrorf("give either a snapshot's id or name, or --at")
		}
		inSecs, err := cli.SecondsFlag(c, "in", 1)
		if err != nil || inSecs > 3600 || inSecs > 0 && !*live {
			return cli.UsageErrorf(`--in: needs --live, and must be a time like "30s" or "5m", of at most an hour`)
		}
		choose := func(worldID string) (history.Snapshot, error) {
			if *at != "" {
				return snapshotAt(j, *at, worldID)
			}
			_, s, err := findSnapshot(j, j.Args[0])
			return s, err
		}

		var plan *worlds.RestorePlan
		_, serverErr := j.ServerStatus()
		isLive := *live && !errors.Is(serverErr, admin.ErrNotRunning)
		if isLive {
			plan, err = restoreLive(j, choose, *migrate, inSecs)
		} else {
			plan, err = restoreStopped(j, choose, *migrate)
		}
		if errors.Is(err, persist.ErrInUse) && serverErr == nil {
			return fmt.Errorf("%w. Or add --live, to restore it while it is served", err)
		} else if err != nil {
			return err
		}
		return cli.Report(c, plan, func(w io.Writer) {
			fmt.Fprintf(w, "Restored %s:\n%s", describeSnapshot(plan.Snapshot), changeList(plan.Changes))
			if plan.Undo != nil && isLive {
				fmt.Fprintf(w, "To undo it: %s --live\n", j.Setup.RestoreCommand(j.Store, plan.Undo.ID))
			} else if plan.Undo != nil {
				fmt.Fprintf(w, "To undo it: %s\n", j.Setup.RestoreCommand(j.Store, plan.Undo.ID))
			}
		})
	})
}

// A snapshotChooser picks one of a world's snapshots.
type snapshotChooser = func(worldID string) (history.Snapshot, error)

func confirmRestore(j cli.Job, s history.Snapshot, changes []string) error {
	return j.Confirm(fmt.Sprintf("Restoring %s means:\n%sRestore it?", describeSnapshot(s), changeList(changes)))
}

func restoreStopped(j cli.Job, choose snapshotChooser, migrate bool) (*worlds.RestorePlan, error) {
	if err := j.LoadContent(); err != nil {
		return nil, err
	}
	if err := j.Lock(); err != nil {
		return nil, err
	}
	plan, err := j.PlanRestore(j.Ctx, choose, migrate)
	if err != nil {
		return nil, err
	}
	if err := confirmRestore(j, plan.Snapshot, plan.Changes); err != nil {
		return nil, err
	}
	return cli.Call(j, admin.RestoreStoredSnapshot, plan)
}

// restoreLive leaves all loading to the server, whose content may differ from this command's.
func restoreLive(j cli.Job, choose snapshotChooser, migrate bool, inSecs int64) (*worlds.RestorePlan, error) {
	id, _ := j.Store.Identify()
	s, err := choose(id)
	if err != nil {
		return nil, err
	}
	ref := admin.SnapshotRef{ID: s.ID, Migrate: migrate}
	view, err := cli.Call(j, admin.ViewSnapshot, ref)
	if err != nil {
		return nil, err
	}
	if err := confirmRestore(j, view.Snapshot, view.Changes); err != nil {
		return nil, err
	}
	countdown := time.Duration(inSecs) * time.Second
	if countdown > 0 {
		j.Cmd.PrintErrf("Restoring in %v. Ctrl-C calls it off.\n", countdown)
	}
	request := admin.RestoreRequest{SnapshotRef: ref, InSecs: inSecs}
	restoreAt := time.Now().Add(countdown)
	plan, err := cli.Send(j, countdown+j.ResponseTimeout(), admin.RestoreSnapshot, request)
	if j.Ctx.Err() != nil && time.Until(restoreAt) > time.Second {
		return nil, j.Ctx.Err() // the server has called it off
	}
	return plan, err
}

// snapshotAt returns the world's last snapshot that was made at or before the time given by text.
func snapshotAt(j cli.Job, text, worldID string) (history.Snapshot, error) {
	t, err := cli.TimeFlag("at", text)
	if err != nil {
		return history.Snapshot{}, err
	}
	_, all, err := listSnapshots(j)
	all = slices.DeleteFunc(all, func(s history.Snapshot) bool {
		return s.WorldID != worldID || s.CreatedT > t.Unix()
	})
	if len(all) == 0 {
		notFound := fmt.Errorf("%w: none was made by %s", history.ErrNoUniqueSnapshot, display.Time(t.Unix()))
		return history.Snapshot{}, cmp.Or(err, notFound)
	}
	// Compare times, not ids. Otherwise a snapshot made while the clock said 1970 would be chosen
	// over every snapshot with a lower id.
	return slices.MaxFunc(all, func(a, b history.Snapshot) int { return cmp.Compare(a.CreatedT, b.CreatedT) }), nil
}
