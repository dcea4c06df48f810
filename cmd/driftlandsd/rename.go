package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/recovery"
)

// chooseWorld finds the store of the world that an argument names, in place of --world.
func (j job) chooseWorld(args []string) error {
	if len(args) > 0 {
		if j.cmd.Flags().Changed("world") || args[0] == "" {
			return usageErrorf("name the world once, either as an argument or with --world")
		}
		j.setup.Host.World = args[0]
	}
	if _, err := j.findStore(); err != nil || j.setup.Host.World != "" {
		return err
	}
	// Even a default world is not renamed or deleted unless it is named.
	all, err := j.setup.Catalog.List()
	if len(all) > 1 {
		return usageErrorf("there are %d worlds, so name one; `driftlandsd world list` lists them", len(all))
	}
	return err
}

func newWorldRename() *cobra.Command {
	c := &cobra.Command{
		Use:     "rename [WORLD] NEW_NAME",
		Short:   "Give a stopped world another name",
		Example: "  driftlandsd world rename winter\n  driftlandsd world rename home winter",
		Args:    cobra.RangeArgs(1, 2),
	}
	return jobCommand(c, withContent, func(j job) error {
		configured := j.setup.Host.World
		name := strings.TrimSpace(j.args[len(j.args)-1])
		if !worlds.IsValidName(name) {
			return usageErrorf("NEW_NAME: must have 1 to 64 characters, and no control characters")
		}
		if err := j.chooseWorld(j.args[:len(j.args)-1]); err != nil {
			return err
		}
		if err := j.Lock(); err != nil {
			return err
		}
		all, err := j.setup.Catalog.List()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(all, func(e store.Entry) bool { return e.WorldName == name && e.Path != j.Store.String() }) {
			return usageErrorf("another world is called %q already", name)
		}
		id, oldName := j.Store.Identify()
		loaded, err := j.Load(true)
		if err != nil {
			return err
		}
		if err := j.Rename(j.ctx, loaded, name); err != nil {
			return err
		}
		j.Note(j.ctx, "worldRenamed", "renamed the world to "+name)
		j.backUpChange()
		return report(c, store.Entry{WorldID: id, WorldName: name, Path: j.Store.String()}, func(w io.Writer) {
			fmt.Fprintf(w, "The world %q is now called %q.\n", oldName, name)
			if configured == oldName && oldName != name && oldName != "" {
				fmt.Fprintln(w, "Change --world, or the world setting, wherever it has the old name.")
			}
		})
	})
}

// A deletion is the result of `world delete`.
type deletion struct {
	store.Entry
	Archive recovery.Written `json:"archive"`
}

func newWorldDelete() *cobra.Command {
	c := &cobra.Command{
		Use:     "delete [WORLD]",
		Short:   "Write a full archive of a stopped world, and then delete the world",
		Example: "  driftlandsd world delete winter",
		Args:    cobra.MaximumNArgs(1),
	}
	// Not backupTo: the world may live on as a copy that backs up there, and this archive would fork its backups.
	c.Flags().String("to", "", "the `place` for the archive (default: archives in the data folder)")
	return jobCommand(takesLock(destructive(c)), withContent, func(j job) error {
		if err := j.chooseWorld(j.args); err != nil {
			return err
		}
		if err := j.Lock(); err != nil {
			return err
		}
		var place backup.Place = recovery.LocalArchives(disk.OS{}, *j.setup)
		if c.Flags().Changed("to") {
			to, err := j.findPlace("to")
			if err != nil {
				return err
			}
			if place, err = j.openToWrite(to); err != nil {
				return err
			}
		}
		d := deletion{Entry: store.Entry{Path: j.Store.String()}}
		d.WorldID, d.WorldName = j.Store.Identify()
		question := fmt.Sprintf("This writes a full archive of the world %q to %s, and then deletes %s with all that is in it.\n"+
			"Delete it?", d.WorldName, display.Text(place.String()), display.Text(d.Path))
		if err := j.confirm(question); err != nil {
			return err
		}
		if !c.Flags().Changed("to") {
			if err := disk.MkdirAll(disk.OS{}, place.String()); err != nil {
				return usageErrorf("%w; give another place for the archive with --to", err)
			}
		}
		var err error
		if d.Archive, err = recovery.Delete(j.ctx, *j.setup, j.Maintenance, place); err != nil {
			return err
		}
		return report(c, d, func(w io.Writer) {
			printWritten(w, d.Archive)
			fmt.Fprintf(w, "Deleted the world %q. To bring it back:\n  driftlandsd backup restore --from %s%s\n",
				d.WorldName, display.ShellWord(d.Archive.Path), j.locationFlags())
		})
	})
}
