package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
)

const aboutPlayer = "PLAYER is a name in any letter case, or a key from `driftlandsd players`.\n" +
	"Put -- before a name that starts with a dash."

func nameOf(p admin.Player) string { return display.Text(cmp.Or(p.Name, p.Key)) }

func newPlayers() *cobra.Command {
	c := &cobra.Command{
		Use:     "players",
		Short:   "List everyone who has joined, and by which invite",
		Example: "  driftlandsd players\n  driftlandsd players --json",
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.ListPlayers, admin.Empty{}, func(w io.Writer, players []admin.Player) {
			fmt.Fprintln(w, "NAME\tSTATE\tKEY\tINVITE\tSINCE")
			for _, p := range players {
				admitted := "-"
				if p.AdmittedT > 0 {
					admitted = display.Time(p.AdmittedT)
				}
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n",
					display.Text(cmp.Or(p.Name, "(no character)")), stateOf(p), display.Text(p.Key),
					display.Text(cmp.Or(p.Invite, "-")), admitted)
			}
		})
	})
}

func stateOf(p admin.Player) string {
	state := "away"
	if p.Banned {
		state = "banned" + until(p.BannedUntilT)
	} else if p.Online {
		state = "online"
	}
	if p.Muted {
		state += ", muted" + until(p.MutedUntilT)
	}
	return state
}

// until is "" for a ban or a mute without an end.
func until(t int64) string {
	if t == 0 {
		return ""
	}
	return " until " + display.Time(t)
}

// playerCommand describes a command whose only argument is a player.
func playerCommand(verb, short, details string) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " PLAYER",
		Short:   short,
		Long:    short + ".\n" + details + "\n" + aboutPlayer,
		Example: "  driftlandsd " + verb + " Ada",
		Args:    cobra.ExactArgs(1),
	}
}
