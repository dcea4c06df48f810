package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/game"
	"driftlands/internal/worlds"
)

func newTide() *cobra.Command {
	c := &cobra.Command{
		Use:   "tide",
		Short: "Show the coming dockings, in local time",
		Long: "Show the lands that are docked and those that come next: as the server has them, or while it is stopped,\n" +
			"as the next start would. It writes nothing.",
		Example: "  driftlandsd tide --world home",
	}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsZone, func(j cli.Job) error {
		dockings, err := forecast(j)
		if err != nil {
			return err
		}
		return cli.Report(c, dockings, func(w io.Writer) {
			fmt.Fprintln(w, "PIER\tLAND\tARRIVES\tLEAVES")
			for _, d := range dockings {
				arrives := display.Time(d.ArrivesT)
				if d.Docked {
					arrives = "here now"
				}
				fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", d.Socket+1, display.Text(d.Name), arrives, display.Time(d.DepartsT))
			}
		})
	})
}

func forecast(j cli.Job) ([]game.Forecast, error) {
	dockings, err := cli.Send(j, cli.QueryTimeout, admin.GetTide, admin.Empty{})
	if err == nil {
		return dockings, nil
	}
	if !errors.Is(err, admin.ErrNotRunning) {
		j.Warn(fmt.Errorf("warning: this is the tide that the next start would have, "+
			"because the server could not be asked: %w", err))
	}
	if err := j.LoadContent(); err != nil {
		return nil, err
	}
	loaded, err := j.Load(false)
	if err != nil {
		return nil, err
	}
	return (&worlds.OfflineWorld{Maintenance: j.Maintenance, Loaded: loaded}).Forecast(), nil
}
