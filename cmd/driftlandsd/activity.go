package main

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/store/activity"
)

var tilePattern = regexp.MustCompile(`^\s*\(?\s*(-?\d{1,6})\s*,\s*(-?\d{1,6})\s*\)?\s*$`)

func newActivity() *cobra.Command {
	c := &cobra.Command{
		Use:   "activity",
		Short: "Show who built, demolished, stored, took or discarded what, and what operators did",
		Example: "  driftlandsd activity --since \"1h ago\"\n" +
			"  driftlandsd activity --player Eve --near 12,-4",
	}
	var request admin.ActivityRequest
	c.Flags().StringVar(&request.Player, "player", "", "only the player who has, or once had, this `name`")
	addSpanFlags(c)
	near := c.Flags().String("near", "", fmt.Sprintf("only within %d tiles of the tile `X,Y`", activity.NearTiles))
	limit := c.Flags().String("limit", strconv.Itoa(admin.DefaultActivityLimit), "the `number` of newest entries to show")
	return adminCommand(c, func(j job) (err error) {
		if err := requireZone(c); err != nil {
			return err
		}
		if c.Flags().Changed("player") && request.Player == "" {
			return usageErrorf("--player: cannot be empty")
		}
		if request.SinceT, request.UntilT, err = spanFlags(c); err != nil {
			return err
		}
		if request.Limit, _ = strconv.Atoi(*limit); request.Limit < 1 || request.Limit > 100_000 {
			return usageErrorf("--limit: must be a whole number from 1 to 100000")
		}
		if match := tilePattern.FindStringSubmatch(*near); match != nil {
			x, _ := strconv.ParseInt(match[1], 10, 64) // the pattern allows only numbers
			y, _ := strconv.ParseInt(match[2], 10, 64)
			request.X, request.Y = &x, &y
		} else if c.Flags().Changed("near") {
			return usageErrorf("--near: must be a tile like 12,-4, as this command prints them")
		}
		entries, err := callAdmin(j, admin.ListActivity, request)
		if err != nil {
			return err
		}
		if len(entries) == request.Limit && !c.Flags().Changed("limit") {
			defer c.PrintErrf("These are the newest %d entries. For more, raise --limit, or give --until.\n", len(entries))
		}
		return report(c, entries, func(w io.Writer) { printActivity(w, entries) })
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
			undone = " (covered by an undo)"
		}
		fmt.Fprintf(w, "%s\t%s\t%s%s\n", display.Time(e.T), where, display.Text(e.Text), undone)
	}
}

func addSpanFlags(c *cobra.Command) {
	c.Flags().String("since", "", "from this `time` on, like \"30m ago\" or \"2026-12-25 18:00\"")
	c.Flags().String("until", "", "up to and including this `time` (default: now)")
}

// spanFlags returns 0 for a flag that was not given.
func spanFlags(c *cobra.Command) (sinceT, untilT int64, err error) {
	for name, unix := range map[string]*int64{"since": &sinceT, "until": &untilT} {
		text := c.Flag(name).Value.String()
		if !c.Flags().Changed(name) || name == "until" && strings.EqualFold(text, "now") {
			continue
		}
		if _, isDuration := parseDuration(text); isDuration {
			text += " ago" // "--since 1h" can mean nothing else
		}
		t, err := timeFlag(name, text)
		if err != nil {
			return 0, 0, err
		}
		*unix = max(t.Unix(), 1)
	}
	if untilT != 0 && untilT < sinceT {
		return 0, 0, usageErrorf("--until: is before --since")
	}
	if sinceT > time.Now().Unix() {
		return 0, 0, usageErrorf("--since: %s is in the future", display.Time(sinceT))
	}
	return sinceT, untilT, nil
}
