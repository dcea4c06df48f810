package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
)

func newGive() *cobra.Command {
	c := &cobra.Command{
		Use:   "give PLAYER ITEM COUNT",
		Short: "Put items in a player's bag",
		Long: "Put items in a player's bag: all of them, or none if it lacks room. It returns once they are on disk.\n" +
			"ITEM is an item's id, or its name in the game. " + aboutPlayer,
		Example: "  driftlandsd give Ada wood 20\n  driftlandsd give Ada \"Stone axe\" 1",
		Args:    cobra.ExactArgs(3),
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		count, err := strconv.ParseInt(j.Args[2], 10, 64)
		if err != nil {
			return cli.UsageErrorf("COUNT must be a whole number")
		}
		request := admin.GiveRequest{Player: j.Args[0], ItemID: j.Args[1], Count: count}
		return cli.CallAndReport(j, admin.Give, request, func(w io.Writer, given admin.GiveRequest) {
			fmt.Fprintf(w, "Gave %s %d %s.\n", display.Text(j.Args[0]), given.Count, given.ItemID)
		})
	})
}
