package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/game/content"
	"driftlands/internal/worlds/setup"
)

const packChangeNeeds = cli.NeedsSettings | cli.NeedsAPI | cli.NeedsConsent

func newPackAdd() *cobra.Command {
	c := &cobra.Command{
		Use:   "add FILE",
		Short: "Check a pack and install it, or a new version of it",
		Long: "Check the pack in a zip file or a folder together with the installed packs, and copy it into the data folder.\n" +
			"A running server reloads. If anything fails, the packs stay as they were. A pack that it replaces is set aside.\n" +
			"It asks first if a docked land would change, or if the installed version is not older.",
		Example: "  driftlandsd pack add ./orchard.zip",
		Args:    cobra.ExactArgs(1),
	}
	return cli.WorldCommand(c, packChangeNeeds, func(j cli.Job) error {
		plan, err := j.Setup.PlanAddPack(j.Args[0], time.Now())
		if err != nil {
			return err
		}
		if plan.Change != content.Unchanged {
			return changePack(j, plan)
		}
		return cli.Report(c, changedPack{PackChange: plan.PackChange}, func(w io.Writer) {
			fmt.Fprintf(w, "The pack %s is installed already, with the same files. Nothing was changed.\n", plan.Prefix)
			fmt.Fprintln(w, "If a running server does not have it yet, run `driftlandsd reload`.")
		})
	})
}

func newPackRemove() *cobra.Command {
	c := &cobra.Command{
		Use:   "remove PREFIX",
		Short: "Take a pack out of use, and keep its files and what players made with it",
		Long: "Check that the other packs load without this one, and set its files aside. A running server reloads.\n" +
			"The world keeps all that it has of the pack. It asks first if a docked land would change.",
		Example: "  driftlandsd pack remove orchard",
		Args:    cobra.ExactArgs(1),
	}
	return cli.WorldCommand(c, packChangeNeeds, func(j cli.Job) error {
		plan, err := j.Setup.PlanRemovePack(j.Args[0], time.Now())
		if err != nil {
			return err
		}
		return changePack(j, plan)
	})
}

// A changedPack is the result of `pack add` and `pack remove`.
type changedPack struct {
	content.PackChange
	Path     string              `json:"path,omitzero"`
	SetAside []string            `json:"setAside"`
	Lands    []setup.LandChange  `json:"lands"`
	Reload   *admin.ReloadResult `json:"reload,omitzero"` // nil if no server is running
}

func changePack(j cli.Job, plan setup.PackPlan) error {
	all, err := j.Setup.Catalog.List()
	if err != nil {
		return err
	}
	hasWorld := len(all) > 0 || j.Setup.Host.World != ""
	result := changedPack{PackChange: plan.PackChange, Path: plan.Path, SetAside: plan.SetAside}
	var doubts string
	if hasWorld {
		if result.Lands, doubts, err = previewLands(j, plan); err != nil {
			return err
		}
	}
	if plan.Doubt != "" {
		doubts = plan.Doubt + "\n" + doubts
	}
	if doubts != "" {
		if err := j.Confirm(doubts + "Go ahead?"); err != nil {
			return err
		}
	}

	var noAnswer error
	err = plan.Run(disk.OS{}, func() error {
		if !hasWorld {
			return nil
		}
		reload, err := cli.Send(j, j.ResponseTimeout(), admin.Reload, admin.Empty{})
		switch {
		case err == nil:
			result.Reload = &reload
		case errors.Is(err, admin.ErrNoAnswer):
			noAnswer = err // the server may have reloaded, so the files stay
		case !errors.Is(err, admin.ErrNotRunning):
			return err
		}
		return nil
	})
	if err != nil {
		return err
	} else if noAnswer != nil {
		return fmt.Errorf("this %s in the data folder, and asked for a reload, but %w\nRun `driftlandsd reload` to be sure",
			plan.PackChange, noAnswer)
	}
	return cli.Report(j.Cmd, result, result.print)
}

// previewLands returns the docked lands that would change, and lines that say so.
func previewLands(j cli.Job, plan setup.PackPlan) (changes []setup.LandChange, lines string, err error) {
	if _, err := j.FindStore(); err != nil {
		return nil, "", err
	}
	present, err := forecast(j)
	if err != nil { // the change may be what repairs this
		return nil, fmt.Sprintf("It is not known whether a docked land changes, because the world does not load now:\n%v\n", err), nil
	}
	changes, err = plan.LandChanges(j.Maintenance, present)
	return changes, setup.DescribeLandChanges(changes), err
}

func (r changedPack) print(w io.Writer) {
	fmt.Fprintf(w, "This %s.\n", display.Text(r.String()))
	if r.Path != "" {
		fmt.Fprintf(w, "The pack is in %s\n", display.Text(r.Path))
	}
	for _, path := range r.SetAside {
		fmt.Fprintf(w, "The old files are kept as %s\n", display.Text(path))
	}
	fmt.Fprint(w, setup.DescribeLandChanges(r.Lands))
	if r.Reload == nil {
		fmt.Fprintln(w, "The server is not running. This takes effect at its next start.")
		return
	}
	rest := *r.Reload
	rest.Packs = slices.DeleteFunc(slices.Clone(rest.Packs), func(c content.PackChange) bool { return c.Prefix == r.Prefix })
	printReload(w, rest)
	if len(rest.Packs) == len(r.Reload.Packs) {
		fmt.Fprintln(w, "Warning: the server saw no change in this pack. "+
			"If it runs with --pack or with another data folder, it does not read these files.")
	}
}
