package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/daemon"
	"driftlands/internal/worlds"
)

func newWorldCreate() *cobra.Command {
	var options worlds.CreateOptions
	var seed string // a number flag would read 010 as octal
	c := &cobra.Command{
		Use:     "create",
		Short:   "Make a new world",
		Example: "  driftlandsd world create --name winter --seed 42",
	}
	c.Flags().StringVar(&options.Name, "name", "", "the world's name (default: home, home-2, ...)")
	c.Flags().StringVar(&seed, "seed", "", "a `number` that decides which lands the tide brings (default: a random one that starts well)")
	c.Flags().BoolVar(&options.IfMissing, "if-missing", false,
		"do nothing if there is a world of that name or, without a name, any world")
	cli.AddHostFlags(c, "store", "standby")
	c.Flags().Lookup("standby").Usage = "with --if-missing, wait for a database that is unavailable"
	return cli.Command(c, func([]string) error {
		options.Name = strings.TrimSpace(options.Name)
		if c.Flags().Changed("name") && !worlds.IsValidName(options.Name) {
			return cli.UsageErrorf("--name: must have 1 to 64 characters, and no control characters")
		}
		var err error
		if options.Seed, err = strconv.ParseUint(seed, 10, 64); err != nil && c.Flags().Changed("seed") {
			return cli.UsageErrorf("--seed: must be a whole number from 0 to 2^64-1")
		}
		s, err := cli.LoadSetup(c, cli.NeedsContent)
		if err != nil {
			return err
		}
		if !c.Flags().Changed("seed") {
			options.Seed = s.NewSeed()
		}
		entry, err := worlds.Create(c.Context(), s.Catalog, options, s.Loader())
		for s.Host.Standby && options.IfMissing && daemon.IsRetryable(err) {
			c.PrintErrln("driftlandsd: waiting, because", err)
			time.Sleep(2 * time.Second)
			entry, err = worlds.Create(c.Context(), s.Catalog, options, s.Loader())
		}
		if err != nil {
			return err
		}
		if entry.Path == "" {
			if entry, err = worlds.Find(s.Catalog, options.Name); err != nil {
				return err
			}
			return cli.Report(c, entry, func(w io.Writer) {
				fmt.Fprintf(w, "The world %q is there already.\n", entry.WorldName)
			})
		}
		idOrName := entry.WorldName
		if found, _ := worlds.Find(s.Catalog, idOrName); found != entry {
			idOrName = entry.WorldID // another world has this name
		}
		return cli.Report(c, entry, func(w io.Writer) {
			fmt.Fprintf(w, "Made the world %q in %s\nTo host it, add --world %q to driftlandsd serve.\n",
				entry.WorldName, display.Text(entry.Path), idOrName)
			if inUse, err := worlds.Find(s.Catalog, s.Host.World); err == nil && inUse != entry {
				fmt.Fprintf(w, "Without that flag, commands keep to the world %q.\n", inUse.WorldName)
			}
		})
	})
}
