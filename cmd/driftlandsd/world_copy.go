package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/config"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

func newWorldCopy() *cobra.Command {
	c := &cobra.Command{
		Use:   "copy --to DATA_DIR | URL",
		Short: "Copy a world to another data folder or a database, also while it is served",
		Long: "Copy a world's save, access list, history and activity log to a data folder or a database that does not have that world.\n" +
			"A data folder also gets the packs and the world's settings, which name no address, path or secret.\n" +
			"They stay behind if it has others, if another world there would get them, or if they have a mistake.\n" +
			"It warns if the history cannot be read, and leaves that out; and if the server is failing to save.\n" +
			"The target cannot be inside a worlds, packs or config folder, or on another machine.",
		Example: "  driftlandsd world copy --to /mnt/backup/driftlands-$(date +%F)\n" +
			"  driftlandsd world copy --to postgres://driftlands@db.example/driftlands",
	}
	to := c.Flags().String("to", "", "the other data `folder`, or a postgres:// URL")
	_ = c.MarkFlagRequired("to") // cannot fail, because the flag exists
	name := c.Flags().String("name", "", "the name that a database lists it under, if another world has its name (default: its own)")
	return cli.WorldCommand(c, cli.NeedsStore, func(j cli.Job) error {
		target, err := j.Setup.CopyTarget(*to)
		if err != nil {
			return cli.UsageErrorf("--to: %w", err)
		}
		dataDir, isFolder := target.(folder.DataDir)
		if c.Flags().Changed("name") && (isFolder || !worlds.IsValidName(*name)) {
			return cli.UsageErrorf(
				"--name: is for a copy to a database, and must have 1 to 64 characters, and no control characters")
		}
		// The save is copied byte for byte. Content is needed only to check that the save is not damaged.
		contentErr := j.LoadContent()
		if contentErr != nil {
			j.Warn(fmt.Errorf("warning: checking the save against the built-in content, because of this: %w", contentErr))
			j.Loader = setup.FallbackLoader()
		}
		status := j.WarnIfUnsaved()
		var notCopied string // why the settings and packs were left behind
		copied, err := j.CopyTo(j.Ctx, target, *name, func(otherWorlds int) (err error) {
			switch {
			case contentErr != nil:
				notCopied = "they have a mistake"
			case isFolder:
				notCopied, err = copySettings(j, dataDir.Path, otherWorlds)
			case len(j.Setup.World()) > 0:
				notCopied = "a database holds none"
			}
			return err
		})
		if err != nil {
			return err
		}
		copied.HasSettings = notCopied == ""
		if cli.IsBehindOnSaving(status) {
			copied.UnsavedMs = status.UnsavedMs
		}
		return cli.Report(c, copied, func(w io.Writer) {
			fmt.Fprintf(w, "Copied the world %q to %s\n", copied.WorldName, display.Text(copied.Path))
			if notCopied != "" {
				fmt.Fprintf(w, "Your settings and packs were not copied, because %s. "+
					"To serve it from there, bring them along.\n", notCopied)
			} else if omitted := j.Setup.OmittedKeys(); len(omitted) > 0 && isFolder {
				fmt.Fprintf(w, "These settings belong to this machine, and were not copied: %s\n", strings.Join(omitted, ", "))
			}
		})
	})
}

// copySettings gives another data folder the world's settings and packs. It changes nothing
// that is in use there, and then returns the reason.
func copySettings(j cli.Job, dataDir string, otherWorlds int) (notCopied string, err error) {
	target, loadErr := config.Load("", []config.Override{{Source: "--to", Key: "dataDir", Value: dataDir}})
	var installation *config.Installation // nil if the folder's own settings cannot be read
	if cmp.Or(loadErr, target.ReadPacks()) == nil {
		if planned, err := target.PlanInstallation(j.Setup.Settings, time.Now()); err == nil {
			installation = planned
		}
	}
	switch {
	case installation == nil || target.Host.DataDir != dataDir || installation.Displaces:
		return "that folder has its own", nil
	case len(installation.Changes) > 0 && otherWorlds > 0:
		return "another world there would get them too", nil
	}
	return "", installation.Run(disk.OS{})
}
