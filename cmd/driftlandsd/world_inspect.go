package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/table"
)

// An inspection is the result of `world inspect`.
type inspection struct {
	WorldID           persist.WorldID `json:"worldId"`
	WorldName         string          `json:"worldName"`
	WorldSeed         uint64          `json:"worldSeed,string"`
	Path              string          `json:"path"`
	File              string          `json:"file"`
	SaveFormatVersion int64           `json:"saveFormatVersion"`
	ConfigVersion     int64           `json:"configVersion"`
	Rows              map[string]int  `json:"rows"`
	Players           []playerStats   `json:"players"`
	Findings          table.Report    `json:"findings"`
}

// playerStats is one player's entry in an inspection.
type playerStats struct {
	Key   string      `json:"key"`
	Name  string      `json:"name"`
	Stats *game.Stats `json:"stats,omitzero"`
}

func newWorldInspect() *cobra.Command {
	c := &cobra.Command{
		Use:     "inspect",
		Short:   "Show what is in a world, each player's stats, and what a load would do",
		Example: "  driftlandsd world inspect --json",
	}
	return cli.WorldCommand(c, cli.NeedsStore|cli.NeedsContent, func(j cli.Job) error {
		loaded, err := j.LoadCurrent(false)
		if err != nil {
			return err
		}
		result := inspection{
			WorldID:           loaded.Header.WorldID,
			WorldName:         loaded.Header.WorldName,
			WorldSeed:         loaded.Header.WorldSeed,
			Path:              j.Store.String(),
			File:              loaded.From,
			SaveFormatVersion: persist.FormatVersion,
			ConfigVersion:     loaded.Header.ConfigVersion,
			Rows:              map[string]int{},
			Findings:          loaded.Report,
		}
		view := loaded.World.Tables().Peek()
		for _, p := range game.PlayersIn(view) {
			result.Players = append(result.Players, playerStats{p.Key, p.Name, loaded.World.StatsOf(p.Key)})
		}
		for _, rows := range view.Tables {
			if rows.Saved && rows.Version == 0 {
				result.Rows[rows.ID] = rows.Len()
			}
		}
		return cli.Report(c, result, result.print)
	})
}

func (in inspection) print(w io.Writer) {
	fmt.Fprintf(w, "World %q, id %s, seed %d\n%s (format %d, config %d)\n",
		in.WorldName, in.WorldID, in.WorldSeed, display.Text(in.File), in.SaveFormatVersion, in.ConfigVersion)
	fmt.Fprintf(w, "Structures: %d. Containers: %d. Gear: %d. Known lands: %d. Known recipes: %d.\n",
		in.Rows["structures"], in.Rows["sharedStorage"], in.Rows["instanceMetadata"], in.Rows["knownLandTemplates"],
		in.Rows["knownRecipes"])
	if len(in.Players) > 0 {
		fmt.Fprintln(w, "\nPLAYER\tPLAYED\tHARVESTED\tCRAFTED\tBUILT\tREVIVES")
	}
	for _, p := range in.Players {
		if s := p.Stats; s != nil {
			fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%d\t%d\n",
				display.Text(p.Name), playTime(s.PlayedSecs), s.Harvested, s.Crafted, s.Built, s.Revives)
		} else {
			fmt.Fprintf(w, "%s\t-\t-\t-\t-\t-\n", display.Text(p.Name))
		}
	}
	printFindings(w, in.Findings)
}

func printFindings(w io.Writer, findings table.Report) {
	if len(findings) == 0 {
		fmt.Fprintln(w, "\nA load finds nothing to reconcile.")
		return
	}
	fmt.Fprintln(w, "\nA LOAD FINDS\tIN\tKEY")
	for _, f := range findings {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", f.Kind, f.Table, display.Text(f.Key), display.Text(f.Detail))
	}
}
