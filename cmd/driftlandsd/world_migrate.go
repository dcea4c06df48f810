package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/table"
)

// A migration is the result of `world migrate`.
type migration struct {
	FromConfigVersion int64        `json:"fromConfigVersion"`
	ConfigVersion     int64        `json:"configVersion"`
	Migrated          bool         `json:"migrated"`
	Findings          table.Report `json:"findings"`
	admin.OldWorld
}

func newWorldMigrate() *cobra.Command {
	c := &cobra.Command{
		Use:     "migrate",
		Short:   "Bring a world up to this server's versions",
		Example: "  driftlandsd world migrate --dry-run\n  driftlandsd world migrate",
	}
	dryRun := c.Flags().Bool("dry-run", false, "report what it would do, and write nothing")
	return cli.WorldCommand(c, cli.NeedsContent|cli.NeedsLock|cli.NeedsConsent, func(j cli.Job) error {
		if !*dryRun {
			j.Setup.AllowUpgrade()
		}
		if _, err := j.FindStore(); err != nil {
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
			if err := j.Confirm(question); err != nil {
				return err
			}
			if m.OldWorld, err = cli.Call(j, admin.MigrateWorld, upgraded); err != nil {
				return err
			}
		}
		return cli.Report(c, m, m.print)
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
