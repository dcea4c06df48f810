package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
	"driftlands/internal/store/history"
	"driftlands/internal/table"
)

// A migration is the result of `world migrate`.
type migration struct {
	FromConfigVersion int64             `json:"fromConfigVersion"`
	ConfigVersion     int64             `json:"configVersion"`
	Migrated          bool              `json:"migrated"`
	Findings          table.Report      `json:"findings"`
	Snapshot          *history.Snapshot `json:"snapshot,omitzero"`
	OldFile           string            `json:"oldFile,omitzero"`
}

func newWorldMigrate() *cobra.Command {
	c := &cobra.Command{
		Use:     "migrate",
		Short:   "Bring a world up to this server's versions",
		Example: "  driftlandsd world migrate --dry-run\n  driftlandsd world migrate",
	}
	dryRun := c.Flags().Bool("dry-run", false, "report what it would do, and write nothing")
	return jobCommand(takesLock(destructive(c)), withContent, func(j job) error {
		if !*dryRun {
			j.setup.AllowUpgrade()
		}
		if _, err := j.findStore(); err != nil {
			return err
		}
		if !*dryRun {
			if err := j.Lock(); err != nil {
				return err
			}
		}
		upgraded, err := j.Load(true)
		if err != nil {
			return err
		}
		m := migration{ConfigVersion: upgraded.Header.ConfigVersion, Findings: upgraded.Report}
		_, m.FromConfigVersion = upgraded.Document.Versions()
		m.Migrated = !*dryRun && m.FromConfigVersion != m.ConfigVersion
		if m.Migrated {
			question := fmt.Sprintf("Take this world from config version %d to %d?",
				m.FromConfigVersion, m.ConfigVersion)
			if err := j.confirm(question); err != nil {
				return err
			}
			m.Snapshot = new(history.Snapshot)
			if *m.Snapshot, m.OldFile, err = j.Migrate(j.ctx, upgraded); err != nil {
				return err
			}
			j.noteOfflineChange()
			j.Note(j.ctx, "migrated", fmt.Sprint("migrated the world to config version ", m.ConfigVersion))
			j.backUpChange()
		}
		return report(c, m, m.print)
	})
}

func (m migration) print(w io.Writer) {
	switch {
	case m.FromConfigVersion == m.ConfigVersion:
		fmt.Fprintln(w, "The world is up to date.")
		return
	case m.Migrated:
		fmt.Fprintf(w, "Migrated. The old world is snapshot %d, and %s\n", m.Snapshot.ID, display.Text(m.OldFile))
	default:
		fmt.Fprintln(w, "This is a dry run: nothing was written.")
	}
	printFindings(w, m.Findings)
}

func newWorldResetClock() *cobra.Command {
	c := &cobra.Command{
		Use:     "reset-clock",
		Short:   "Free a tide that a wrong clock has left stuck in the future",
		Example: "  driftlandsd world reset-clock",
	}
	return worldCommand(takesLock(destructive(c)), withContent, func(j job) error {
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
		if err := j.confirm(question); err != nil {
			return err
		}
		pinned, err := j.ResetClock(j.ctx, current)
		if err != nil {
			return err
		}
		j.Note(j.ctx, "clockReset", "reset the world's clock")
		j.noteOfflineChange()
		j.backUpRestore()
		return report(c, map[string]any{"t": j.Loader.Now, "snapshot": pinned}, func(w io.Writer) {
			fmt.Fprintf(w, "The tide starts anew from %s. The world as it was is snapshot %d.\n",
				display.Time(j.Loader.Now), pinned.ID)
		})
	})
}
