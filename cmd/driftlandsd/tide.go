package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/game"
)

func newTide() *cobra.Command {
	c := &cobra.Command{
		Use:   "tide",
		Short: "Show the coming dockings, in local time",
		Long: "Show the lands that are docked and those that come next: as the server has them, or while it is stopped,\n" +
			"as the next start would. It writes nothing.",
		Example: "  driftlandsd tide --world home",
	}
	return onWorld(withoutContent(showsTimes(c)), func(j job) error {
		dockings, err := j.forecast()
		if err != nil {
			return err
		}
		return report(c, dockings, func(w io.Writer) {
			fmt.Fprintln(w, "PIER\tLAND\tARRIVES\tLEAVES")
			for _, d := range dockings {
				arrives := localTime(d.ArrivesT)
				if d.Docked {
					arrives = "here now"
				}
				fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", d.Socket+1, printable(d.Name), arrives, localTime(d.DepartsT))
			}
		})
	})
}

func (j job) forecast() ([]game.Forecast, error) {
	dockings, err := glance(j, admin.GetTide)
	if err == nil {
		return dockings, nil
	}
	if !errors.Is(err, admin.ErrNotRunning) {
		j.Warn(fmt.Errorf("warning: this is the tide that the next start would have, because the server could not be asked: %w", err))
	}
	s, err := j.setup.withContent()
	if err != nil {
		return nil, err
	}
	j.Loader = s.loader()
	loaded, err := j.Load(false)
	if err != nil {
		return nil, err
	}
	return loaded.World.ForecastIn(loaded.World.Tables().Peek(), j.Loader.Now), nil
}
