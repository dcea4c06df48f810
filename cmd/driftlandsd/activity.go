package main

import (
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/store/activity"
)

var tilePattern = regexp.MustCompile(`^\s*\(?\s*(-?\d{1,6})\s*,\s*(-?\d{1,6})\s*\)?\s*$`)

func newActivity() *cobra.Command {
	c := &cobra.Command{
		Use:   "activity",
		Short: "Show who built, demolished, stored, took, discarded or said what, and what operators did",
		Long:  "List the newest entries of the activity log, oldest first: what players and operators did.",
		Example: "  driftlandsd activity --since \"1h ago\"\n" +
			"  driftlandsd activity --player Eve --near 12,-4",
	}
	var request admin.ActivityRequest
	c.Flags().StringVar(&request.Player, "player", "", "only the player who has, or once had, this `name` or key")
	cli.AddSpanFlags(c)
	near := c.Flags().String("near", "", fmt.Sprintf("only within %d tiles of the tile `X,Y`", activity.NearTiles))
	noChat := c.Flags().Bool("no-chat", false, "leave out the chat")
	limit := c.Flags().String("limit", strconv.Itoa(admin.DefaultActivityLimit), "the `number` of newest entries to show, up to 100000")
	return cli.WorldCommand(c, cli.NeedsAPI|cli.NeedsZone, func(j cli.Job) (err error) {
		if c.Flags().Changed("player") && request.Player == "" {
			return cli.UsageErrorf("--player: cannot be empty")
		}
		if request.SinceT, request.UntilT, err = cli.SpanFlags(c); err != nil {
			return err
		}
		if request.Limit, _ = strconv.Atoi(*limit); request.Limit < 1 || request.Limit > 100_000 {
			return cli.UsageErrorf("--limit: must be a whole number from 1 to 100000")
		}
		if match := tilePattern.FindStringSubmatch(*near); match != nil {
			x, _ := strconv.ParseInt(match[1], 10, 64) // the pattern allows only numbers
			y, _ := strconv.ParseInt(match[2], 10, 64)
			request.X, request.Y = &x, &y
		} else if c.Flags().Changed("near") {
			return cli.UsageErrorf("--near: must be a tile like 12,-4, as this command prints them")
		}
		if *noChat {
			request.Chat = new(false)
		}
		entries, err := cli.Call(j, admin.ListActivity, request)
		if err != nil {
			return err
		}
		if len(entries) == request.Limit && !c.Flags().Changed("limit") {
			defer c.PrintErrf("These are the newest %d entries. For more, raise --limit, or give --until.\n", len(entries))
		}
		return cli.Report(c, entries, func(w io.Writer) { printActivity(w, entries) })
	})
}

func printActivity(w io.Writer, entries []admin.Entry) {
	if len(entries) == 0 {
		fmt.Fprintln(w, "The log has no such entry.")
		return
	}
	fmt.Fprintln(w, "WHEN\tWHERE\tWHAT")
	for _, e := range entries {
		var where, undone string
		if e.Tile != nil {
			where = fmt.Sprintf("%d,%d", e.X, e.Y)
		}
		if e.Undone {
			undone = " (undone)"
		}
		fmt.Fprintf(w, "%s\t%s\t%s%s\n", display.Time(e.T), where, display.Text(e.Text), undone)
	}
}
