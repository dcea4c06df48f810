package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/game"
	"driftlands/internal/game/content"
)

// forecastCycles is how many dockings of each socket are shown, beside the live one.
const forecastCycles = 3

type forecast struct {
	Docking    string     `json:"docking"`
	Socket     int64      `json:"socket"`
	TemplateID content.ID `json:"templateId"`
	ArrivesT   int64      `json:"arrivesT"`
	DepartsT   int64      `json:"departsT"`
	Docked     bool       `json:"docked"`
}

func newTide() *cobra.Command {
	c := &cobra.Command{
		Use:     "tide",
		Short:   "Show the coming dockings, in local time",
		Long:    "Show the lands that are docked and those that come next. It writes nothing, and works while the world is served.",
		Example: "  driftlandsd tide --world home",
	}
	return onWorld(c, func(j job) error {
		loaded, err := j.Load(false)
		if err != nil {
			return err
		}
		dockings := forecastOf(loaded.World)
		return report(c, dockings, func(w io.Writer) {
			local := func(t int64) string { return time.Unix(t, 0).Format("Mon 2 Jan 15:04:05") }
			fmt.Fprintln(w, "PIER\tLAND\tARRIVES\tLEAVES")
			for _, d := range dockings {
				arrives := local(d.ArrivesT)
				if d.Docked {
					arrives = "here now"
				}
				fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", d.Socket+1, printable(j.setup.content.Lands[d.TemplateID].Name), arrives, local(d.DepartsT))
			}
		})
	})
}

func forecastOf(g *game.Game) (dockings []forecast) {
	schedule, t := g.Schedule()
	for socket := range schedule.SocketCount {
		for cycle := range int64(1 + forecastCycles) {
			if v := schedule.Latest(socket, t+cycle*schedule.CycleSecs); t < v.DepartsT {
				dockings = append(dockings, forecast{v.Docking.String(), socket, g.TemplateOf(v.Docking), v.ArrivesT, v.DepartsT, cycle == 0})
			}
		}
	}
	slices.SortStableFunc(dockings, func(a, b forecast) int { return cmp.Compare(a.ArrivesT, b.ArrivesT) })
	return dockings
}
