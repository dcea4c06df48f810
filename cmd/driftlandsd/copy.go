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
	"driftlands/internal/config"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

func newWorldCopy() *cobra.Command {
	c := &cobra.Command{
		Use:   "copy --to DATA_DIR | URL",
		Short: "Copy a world to another data folder or a database, also while it is served",
		Long: "Copy a world's save, access list and history to a data folder or a database that does not have that world.\n" +
			"A data folder also gets the packs and the world's settings, which name no address, path or secret.",
		Example: "  driftlandsd world copy --to /mnt/backup/driftlands-$(date +%F)\n" +
			"  driftlandsd world copy --to postgres://driftlands@db.example/driftlands",
	}
	to := c.Flags().String("to", "", "the other data `folder`, or a postgres:// URL")
	_ = c.MarkFlagRequired("to") // cannot fail, because the flag exists
	name := c.Flags().String("name", "", "the name that a database lists it under (default: its own)")
	return worldCommand(c, despiteBrokenSettings, func(j job) error {
		target, err := j.setup.CopyTarget(*to)
		if err != nil {
			return usageErrorf("--to: %w", err)
		}
		dataDir, isFolder := target.(folder.DataDir)
		if c.Flags().Changed("name") && (isFolder || !worlds.IsValidName(*name)) {
			return usageErrorf(
				"--name: is for a copy to a database, and must have 1 to 64 characters, and no control characters")
		}
		// The save is copied byte for byte. Content is needed only to check that the save is not damaged.
		contentErr := j.loadContent()
		if contentErr != nil {
			j.Warn(fmt.Errorf("warning: checking the save against the built-in content, because of this: %w", contentErr))
			j.Loader = setup.FallbackLoader()
		}
		status := j.warnIfUnsaved()
		var notCopied string // why the settings and packs were left behind
		copied, err := j.CopyTo(j.ctx, target, *name, func(otherWorlds int) (err error) {
			switch {
			case contentErr != nil:
				notCopied = "they have a mistake"
			case isFolder:
				notCopied, err = j.copySettings(dataDir.Path, otherWorlds)
			case len(j.setup.World()) > 0:
				notCopied = "a database holds none"
			}
			return err
		})
		if err != nil {
			return err
		}
		copied.HasSettings = notCopied == ""
		if isBehindOnSaving(status) {
			copied.UnsavedMs = status.UnsavedMs
		}
		return report(c, copied, func(w io.Writer) {
			fmt.Fprintf(w, "Copied the world %q to %s\n", copied.WorldName, display.Text(copied.Path))
			if notCopied != "" {
				fmt.Fprintf(w, "Your settings and packs were not copied, because %s. "+
					"To serve it from there, bring them along.\n", notCopied)
			} else if omitted := j.setup.OmittedKeys(); len(omitted) > 0 && isFolder {
				fmt.Fprintf(w, "These settings belong to this machine, and were not copied: %s\n", strings.Join(omitted, ", "))
			}
		})
	})
}

// copySettings gives another data folder the world's settings and packs. It changes nothing
// that is in use there, and then returns the reason.
func (j job) copySettings(dataDir string, otherWorlds int) (notCopied string, err error) {
	target, loadErr := config.Load("", []config.Override{{Source: "--to", Key: "dataDir", Value: dataDir}})
	var installation *config.Installation // nil if the folder's own settings cannot be read
	if cmp.Or(loadErr, target.ReadPacks()) == nil {
		if planned, err := target.PlanInstallation(j.setup.Settings, time.Now()); err == nil {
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
