package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"driftlands/internal/bots"
	"driftlands/internal/display"
	"driftlands/internal/protocol"
)

func newBots() *cobra.Command {
	c := &cobra.Command{
		Use: "bots --url URL", Short: "Play with scripted players, and report how the server coped",
		Long: "Play with scripted players who walk, harvest, fight, craft and build, and report how the server coped.\n" +
			"They stay in the world as characters, so use a world made for this. It exits 1 if any was dropped.",
		Example: "  driftlandsd bots --url http://127.0.0.1:7780 --invite K5TQ2ZJ7WMAB3XYD --count 30 --for 2m",
		Args:    cobra.NoArgs,
	}
	var plan bots.Options
	link := c.Flags().String("url", "", "the server's `URL`, or a whole invite link")
	c.Flags().String("invite", "", "the invite `code`, unless the link has it")
	c.Flags().IntVar(&plan.Count, "count", 8, "the `number` of bots")
	c.Flags().String("for", "", "the `time` that they play (default 1m)")
	c.Flags().String("stay", "", "have each leave for a moment after about this `time` (default: never)")
	_ = c.MarkFlagRequired("url") // it has just been added
	addJSONFlag(c)
	c.RunE = markRunErrors(func(c *cobra.Command, _ []string) error {
		secs, forErr := secondsFlag(c, "for", 7)
		stay, stayErr := secondsFlag(c, "stay", 7)
		if err := cmp.Or(forErr, stayErr, parseTarget(&plan, *link)); err != nil {
			return err
		}
		if plan.Count < 1 || plan.Count > 1024 {
			return usageErrorf("--count: must be from 1 to 1024")
		}
		if invite, source := flagOrEnv(c, "invite"); source == "--invite" || plan.Invite == "" {
			plan.Invite = invite
		}
		plan.Stay = time.Duration(stay) * time.Second
		return runBots(c, plan, time.Duration(cmp.Or(secs, 60))*time.Second)
	})
	return c
}

// parseTarget takes an address in any of the forms that people have at hand.
func parseTarget(plan *bots.Options, link string) error {
	if !strings.Contains(link, "://") {
		link = "http://" + link
	}
	u, err := url.Parse(link)
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "ws", "wss"}, u.Scheme) {
		return usageErrorf(`--url: must be like "http://127.0.0.1:7780"`)
	}
	plan.Invite, _ = strings.CutPrefix(u.Fragment, "invite=")
	socket := url.URL{
		Scheme: strings.Replace(u.Scheme, "http", "ws", 1),
		Host:   u.Host,
		Path:   strings.TrimSuffix(strings.TrimSuffix(u.Path, "/ws"), "/") + "/ws",
	}
	plan.URL = socket.String()
	return nil
}

func runBots(c *cobra.Command, plan bots.Options, span time.Duration) error {
	ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, span)
	defer cancel()
	swarm, done := bots.New(plan), make(chan error)
	go func() { done <- swarm.Run(ctx) }()
	period, lineEnd := 10*time.Second, "\n"
	if term.IsTerminal(int(os.Stderr.Fd())) {
		period, lineEnd = time.Second, "\r"
	}
	for progress := time.Tick(period); ; {
		select {
		case <-progress:
			r := swarm.Report()
			c.PrintErrf("%4.0f s  %4d online  %4.1f Hz  p99 %6.1f ms  %d drops%s",
				r.Secs, r.Online, r.DrainsPerSec, r.Latency.P99, total(r.Drops), lineEnd)
		case err := <-done:
			if lineEnd == "\r" {
				c.PrintErrln()
			}
			r := swarm.Report()
			if err != nil && r.Joins == 0 {
				return err
			}
			if n := total(r.Drops); n == 0 && r.Joins == 0 {
				return errors.New("the server did not answer")
			} else if err == nil && n > 0 {
				err = fmt.Errorf("the bots joined %d times, and were dropped or turned away %d times", r.Joins, n)
			}
			if r.Drops[protocol.Full.Reason] > 0 {
				err = fmt.Errorf("%w; raise the server's --max-players", err)
			}
			return errors.Join(err, report(c, r, func(w io.Writer) { printBots(w, r) }))
		}
	}
}

func total(counts map[string]int64) (sum int64) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

func printBots(w io.Writer, r bots.Report) {
	list := func(counts map[string]int64) string {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			parts = append(parts, fmt.Sprint(counts[name], " ", display.Text(name)))
		}
		return cmp.Or(strings.Join(parts, ", "), "none")
	}
	times := func(t bots.Percentiles) string {
		if t.Samples == 0 {
			return "no samples"
		}
		return fmt.Sprintf("p50 %.1f ms, p99 %.1f ms, longest %.1f ms", t.P50, t.P99, t.Max)
	}
	fmt.Fprintf(w, "Bots\t%d for %.0f s, with %d joins; %.1f MB received\n",
		r.Count, r.Secs, r.Joins, float64(r.ReceivedBytes)/1e6)
	fmt.Fprintf(w, "Loop\t%.1f drains a second, of 50\n", r.DrainsPerSec)
	fmt.Fprintf(w, "Command to result\t%s\nResult to durable\t%s\n", times(r.Latency), times(r.Durable))
	fmt.Fprintf(w, "Done\t%s\nRefused\t%s\nDropped\t%s\n", list(r.Commands), list(r.Refusals), list(r.Drops))
}
