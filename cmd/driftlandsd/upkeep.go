package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/config"
	"driftlands/internal/disk"
	"driftlands/internal/game/content"
	"driftlands/internal/history"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/table"
)

func newWorldCopy() *cobra.Command {
	c := &cobra.Command{
		Use:   "copy --to DATA_DIR | URL",
		Short: "Copy a world to another data folder or a database, also while it is served",
		Long: "Copy a world's save, access list and history to a data folder or a database that does not have that world.\n" +
			"Settings and packs are not the world's, and are not copied.",
		Example: "  driftlandsd world copy --to /mnt/backup/driftlands-$(date +%F)\n  driftlandsd world copy --to postgres://driftlands@db.example/driftlands",
	}
	to := c.Flags().String("to", "", "the other data `folder`, or a postgres:// URL")
	_ = c.MarkFlagRequired("to") // it has just been added
	name := c.Flags().String("name", "", "the name that a database lists it under (default: its own)")
	return onWorld(despiteBrokenSettings(c), func(j job) error {
		target, err := j.siteAt(*to)
		if err != nil {
			return settingsError{fmt.Errorf("--to: %w", err)}
		}
		if _, isFolder := target.(store.DataDir); c.Flags().Changed("name") && (isFolder || !isName(*name)) {
			return settingsError{errors.New("--name: is for a copy to a database, and must have 1 to 64 characters, and no control characters")}
		}
		// A copy keeps the save's bytes, so it needs content only to tell a valid save from a damaged one.
		s, err := j.setup.withContent()
		if err != nil {
			j.Warn(fmt.Errorf("warning: checking the save against the built-in content, because of this: %w", err))
			s = builtInSetup()
		}
		j.Loader = s.loader()
		status := j.warnIfUnsaved()
		made, err := j.CopyTo(j.ctx, target, *name)
		if err != nil {
			return err
		}
		if isBehind(status) {
			made.UnsavedMs = status.UnsavedMs
		}
		return report(c, made, func(w io.Writer) {
			fmt.Fprintf(w, "Copied the world %q to %s\n", made.WorldName, printable(made.Path))
			if j.setup.ConfigDir != "" || len(s.Packs) > 0 {
				fmt.Fprintln(w, "Your settings and packs were not copied. To serve it from there, bring them along.")
			}
		})
	})
}

func builtInSetup() setup {
	s := setup{Settings: config.Defaults()}
	s.content, _ = content.Load(s.Content) // the tests load it too
	return s
}

// siteAt returns the target of a copy.
func (j job) siteAt(place string) (store.Catalog, error) {
	if url := config.StoreURL(place); strings.Contains(place, "://") || strings.HasPrefix(place, "postgres:") || strings.Contains(place, "password=") {
		if err := url.Check(); err != nil {
			return nil, err
		}
		return openSite(url, "")
	}
	path, err := filepath.Abs(place)
	if err != nil || place == "" {
		return nil, errors.New("must be a folder, or a postgres:// URL")
	}
	if err := cmp.Or(config.CheckLocalPath(place), j.setup.CheckOutsideOwnFolders(path)); err != nil {
		return nil, err
	}
	if dir := (store.DataDir{FS: disk.OS{}, Path: path}).EnclosingWorlds(); dir != "" {
		return nil, fmt.Errorf("%s holds the worlds of a data folder, and a copy inside it would break the next start there. "+
			"To add this world to that data folder, name %s", printable(dir), printable(filepath.Dir(dir)))
	}
	return openSite("", path)
}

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
		Use: "migrate", Short: "Bring a world up to this server's versions",
		Example: "  driftlandsd world migrate --dry-run\n  driftlandsd world migrate",
	}
	dryRun := c.Flags().Bool("dry-run", false, "report what it would do, and write nothing")
	return onWorld(destructive(c), func(j job) error {
		if !*dryRun {
			if err := j.Lock(); err != nil {
				return err
			}
		}
		raised, err := j.Load(true)
		if err != nil {
			return err
		}
		m := migration{ConfigVersion: raised.Header.ConfigVersion, Findings: raised.Report}
		_, m.FromConfigVersion = persist.Versions(raised.Text)
		if m.Migrated = !*dryRun && m.FromConfigVersion != m.ConfigVersion; m.Migrated {
			if err := j.confirm(fmt.Sprintf("Take this world from config version %d to %d?", m.FromConfigVersion, m.ConfigVersion)); err != nil {
				return err
			}
			m.Snapshot = new(history.Snapshot)
			if *m.Snapshot, m.OldFile, err = j.Migrate(j.ctx, raised); err != nil {
				return err
			}
			j.noteOfflineChange()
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
		fmt.Fprintf(w, "Migrated. The old world is snapshot %d, and %s\n", m.Snapshot.ID, printable(m.OldFile))
	default:
		fmt.Fprintln(w, "This is a dry run: nothing was written.")
	}
	printFindings(w, m.Findings)
}

func newWorldResetClock() *cobra.Command {
	c := &cobra.Command{Use: "reset-clock", Short: "Free a tide that a wrong clock has left stuck in the future", Example: "  driftlandsd world reset-clock"}
	return onWorld(destructive(c), func(j job) error {
		if err := j.Lock(); err != nil {
			return err
		}
		current, err := j.Load(false)
		if err != nil {
			return err
		}
		_, t := current.World.Schedule()
		if err := j.confirm(fmt.Sprintf("Set the world's clock from %s to %s? New lands come, and anyone on the old ones washes ashore.", localTime(t), localTime(j.Loader.Now))); err != nil {
			return err
		}
		pinned, err := j.ResetClock(j.ctx, current)
		if err != nil {
			return err
		}
		j.noteOfflineChange()
		return report(c, map[string]any{"t": j.Loader.Now, "snapshot": pinned}, func(w io.Writer) {
			fmt.Fprintf(w, "The tide starts anew from %s. The world as it was is snapshot %d.\n", localTime(j.Loader.Now), pinned.ID)
		})
	})
}
