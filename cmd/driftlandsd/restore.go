package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/history"
	"driftlands/internal/store"
	"driftlands/internal/store/postgres"
	"driftlands/internal/worlds"
)

func newSnapshotRestore() *cobra.Command {
	c := &cobra.Command{
		Use:   "restore ID | --at TIME",
		Short: "Take the whole world back to a snapshot",
		Long: "Take the whole world back to a snapshot. The server must be stopped. It first shows what would change,\n" +
			"and pins the present world, so that you can undo it. It deletes nothing.",
		Example: "  driftlandsd snapshot restore 41\n  driftlandsd snapshot restore --at \"10m ago\"\n  driftlandsd snapshot restore --at \"2026-12-25 18:00\"",
		Args:    cobra.MaximumNArgs(1),
	}
	at := c.Flags().String("at", "", "the last snapshot made by this `time`, which is local unless it says otherwise")
	migrate := c.Flags().Bool("migrate", false, "bring a snapshot of an older config version up to date")
	return onWorld(destructive(c), func(j job) error {
		if (*at == "") == (len(j.args) == 0) {
			return settingsError{errors.New("give either a snapshot's id or name, or --at")}
		}
		if err := j.Lock(); err != nil {
			return err
		}
		plan, err := j.PlanRestore(j.ctx, func(worldID string) (history.Snapshot, error) {
			if *at != "" {
				return j.snapshotAt(*at, worldID)
			}
			_, s, err := j.snapshot(j.args[0])
			return s, err
		}, *migrate)
		if err != nil {
			return err
		}
		if err := j.confirm("Restoring " + describe(plan.Snapshot) + " means:\n" + changeList(plan.Changes) + "Restore it?"); err != nil {
			return err
		}
		if err := j.Restore(j.ctx, plan); err != nil {
			return err
		}
		j.noteOfflineChange()
		return report(c, plan, func(w io.Writer) {
			fmt.Fprintf(w, "Restored %s:\n%s", describe(plan.Snapshot), changeList(plan.Changes))
			if plan.Undo != nil {
				fmt.Fprintf(w, "To undo it: %s\n", restoreCommand(j.setup, j.Store, plan.Undo.ID))
			}
		})
	})
}

func (j job) snapshotAt(text, worldID string) (history.Snapshot, error) {
	zone, err := localZone()
	if err != nil {
		return history.Snapshot{}, err
	}
	t, err := parseTime(text, time.Now().In(zone))
	if err != nil {
		return history.Snapshot{}, settingsError{err}
	}
	_, all, err := j.snapshots()
	all = slices.DeleteFunc(all, func(s history.Snapshot) bool { return s.WorldID != worldID || s.CreatedT > t.Unix() })
	if len(all) == 0 {
		return history.Snapshot{}, cmp.Or(err, fmt.Errorf("%w: none was made by %s", history.ErrChoice, localTime(t.Unix())))
	}
	// By time and not by id, or one made under a clock that said 1970 would hide all before it.
	return slices.MaxFunc(all, func(a, b history.Snapshot) int { return cmp.Compare(a.CreatedT, b.CreatedT) }), nil
}

// restoreCommand can be pasted into a shell, wherever that stands.
func restoreCommand(s setup, world store.Store, id int64) string {
	words := []string{"driftlandsd", "snapshot", "restore", strconv.FormatInt(id, 10), "--data-dir", s.Host.DataDir, "--world", filepath.Base(world.String())}
	if s.Host.Store != "" {
		words = append(words, "--store", postgres.Redact(string(s.Host.Store)))
	}
	if configDir, _ := filepath.Abs(s.ConfigDir); s.ConfigDir != "" && configDir != filepath.Join(s.Host.DataDir, "config") {
		words = append(words, "--config-dir", configDir)
	}
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

// withRestoreAdvice adds the way out, if there is one, to the news that no save is whole.
func withRestoreAdvice(ctx context.Context, problem error, s setup, world store.Store) error {
	shop := worlds.Maintenance{Store: world, Loader: s.loader(), Progress: func(string) {}}
	defer shop.Close()
	snapshot, err := shop.NewestValidSnapshot(ctx)
	if errors.Is(err, history.ErrNone) {
		return worlds.WithStrayAdvice(problem, s.site)
	} else if err != nil {
		return fmt.Errorf("%w.\nThe history is no help: %s", problem, err.Error())
	}
	command := restoreCommand(s, world, snapshot.ID)
	if snapshot.ConfigVersion != shop.Loader.ConfigVersion {
		command += " --migrate"
	}
	return fmt.Errorf("%w.\nOr go back to %s, from the history:\n  %s", problem, localTime(snapshot.CreatedT), command)
}
