package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/worlds/recovery"
)

func newBackupList() *cobra.Command {
	c := &cobra.Command{
		Use:     "list",
		Short:   "List the archives in a place, newest first, and who played last",
		Example: "  driftlandsd backup list --from s3://my-bucket/driftlands",
	}
	placeFlag(c, "from", "the `place`: a folder, or s3://BUCKET/PREFIX")
	return cli.WorldCommand(c, cli.NeedsZone, func(j cli.Job) error {
		source, err := openSource(j)
		if err != nil {
			return err
		}
		if source.File != "" {
			return cli.UsageErrorf("--from: must be the folder or the bucket, and not one archive")
		}
		worlds, err := source.Worlds(j.Ctx, j.Setup.Host.World)
		if err != nil && j.Setup.Host.World == "" {
			// The names can be listed even if the archives cannot be read.
			problem := err
			if worlds, err = source.Archives(j.Ctx); err == nil {
				j.Warn(fmt.Errorf("warning: %w", problem))
			}
		}
		if err != nil {
			return err
		}
		var all []recovery.Listed
		for _, world := range worlds {
			if world.Renamed != nil {
				j.Warn(fmt.Errorf("warning: %w", world.Renamed))
			}
			for _, a := range world.Archives {
				all = append(all, recovery.List(a))
			}
		}
		return cli.Report(c, all, func(w io.Writer) {
			if len(all) == 0 {
				fmt.Fprintf(w, "There is no archive in %s.\n", display.Text(source.Place.String()))
			}
			for _, world := range worlds {
				printArchives(w, world)
			}
		})
	})
}

func printArchives(w io.Writer, world recovery.World) {
	fmt.Fprintln(w, "NUMBER\tWRITTEN\tBRANCH\tKIND\tSIZE")
	var total int64
	for _, a := range world.Archives {
		kind := string(a.Kind)
		if a.FullSequence != 0 {
			kind += fmt.Sprint(", needs ", a.FullSequence)
		} else if a.Manual {
			kind += ", manual"
		}
		if len(world.Heads) == 1 && world.Heads[0].Supersedes(a.Name) && !world.Heads[0].DescendsFrom(a.Name) {
			kind += ", passed over"
		}
		fmt.Fprintf(w, "%d\t%s\t%s\t%s\t%s\n", a.Sequence, display.Time(a.CreatedT), a.Branch, kind, fileSize(a.Bytes))
		total += a.Bytes
	}
	fmt.Fprintf(w, "The world %.64q (%s) has %s of archives.", world.Name(), world.ID, fileSize(total))
	if len(world.Heads) == 1 {
		fmt.Fprint(w, " The newest is:")
	} else if len(world.Heads) > 1 {
		fmt.Fprint(w, " They have DIVERGED, and a restore needs --branch:")
	}
	fmt.Fprintln(w, recovery.DescribeHeads(world.Heads))
}
