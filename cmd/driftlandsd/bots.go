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

	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/client/bots"
	"driftlands/internal/protocol"
)

func newBots() *cobra.Command {
	c := &cobra.Command{
		Use:   "bots --url URL",
		Short: "Play with scripted players, and report how the server coped",
		Long: "Play with scripted players who walk, harvest, fight, craft and build, and report how the server coped.\n" +
			"They stay in the world as characters, so use a world made for this. It exits 1 if any was dropped.",
		Example: "  driftlandsd bots --url http://127.0.0.1:7780 --invite K5TQ2ZJ7WMAB3XYD --count 30 --for 2m",
	}
	var options bots.Options
	link := c.Flags().String("url", "", "the server's `URL`, or a whole invite link")
	c.Flags().String("invite", "", "the invite `code`, unless the link has it")
	c.Flags().IntVar(&options.Count, "count", 8, "the `number` of bots")
	c.Flags().String("for", "", "the `time` that they play (default 1m)")
	c.Flags().String("stay", "", "make each bot leave and rejoin after about this `time` (default: never)")
	_ = c.MarkFlagRequired("url") // cannot fail, because the flag exists
	return cli.Command(c, func([]string) error {
		playSecs, forErr := cli.SecondsFlag(c, "for", 7)
		staySecs, stayErr := cli.SecondsFlag(c, "stay", 7)
		if err := cmp.Or(forErr, stayErr, parseTarget(&options, *link)); err != nil {
			return err
		}
		if options.Count < 1 || options.Count > 1024 {
			return cli.UsageErrorf("--count: must be from 1 to 1024")
		}
		if invite, source := cli.FlagOrEnv(c, "invite"); source == "--invite" || options.Invite == "" {
			options.Invite = invite
		}
		options.Stay = time.Duration(staySecs) * time.Second
		return runBots(c, options, time.Duration(cmp.Or(playSecs, 60))*time.Second)
	})
}

// parseTarget sets the WebSocket URL and the invite code in options. The link may be a host and port,
// an HTTP or WebSocket URL, or an invite link.
func parseTarget(options *bots.Options, link string) error {
	if !strings.Contains(link, "://") {
		link = "http://" + link
	}
	u, err := url.Parse(link)
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "ws", "wss"}, u.Scheme) {
		return cli.UsageErrorf(`--url: must be like "http://127.0.0.1:7780" or "http://[::1]:7780"`)
	}
	options.Invite, _ = strings.CutPrefix(u.Fragment, "invite=")
	wsURL := url.URL{
		Scheme: strings.Replace(u.Scheme, "http", "ws", 1),
		Host:   u.Host,
		Path:   strings.TrimSuffix(strings.TrimSuffix(u.Path, "/ws"), "/") + "/ws",
	}
	options.URL = wsURL.String()
	return nil
}

func runBots(c *cobra.Command, options bots.Options, duration time.Duration) error {
	ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	swarm := bots.New(options)
	done := make(chan error)
	go func() { done <- swarm.Run(ctx) }()
	period, lineEnd := 10*time.Second, "\n"
	if term.IsTerminal(int(os.Stderr.Fd())) {
		period, lineEnd = time.Second, "\r"
	}
	progress := time.Tick(period)
	for {
		select {
		case <-progress:
			r := swarm.Report()
			c.PrintErrf("%4.0f s  %4d online  %4.1f Hz  p99 %6.1f ms  %d drops%s",
				r.Secs, r.Online, r.DrainsPerSec, r.Latency.P99, sumCounts(r.Drops), lineEnd)
		case err := <-done:
			if lineEnd == "\r" {
				c.PrintErrln()
			}
			r := swarm.Report()
			if errors.Is(err, protocol.NotInvited) {
				err = fmt.Errorf("%w; give the whole invite link as --url, or its code as --invite", err)
			}
			if err != nil && r.Joins == 0 {
				return err
			}
			drops := sumCounts(r.Drops)
			if drops == 0 && r.Joins == 0 {
				return errors.New("the server did not answer")
			}
			if err == nil && drops > 0 {
				err = fmt.Errorf("the bots joined %d times, and were dropped or turned away %d times", r.Joins, drops)
			}
			if r.Drops[protocol.Full.Reason] > 0 {
				err = fmt.Errorf("%w; raise the server's --max-players", err)
			}
			return errors.Join(err, cli.Report(c, r, func(w io.Writer) { printBots(w, r) }))
		}
	}
}

func sumCounts(counts map[string]int64) (sum int64) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

func printBots(w io.Writer, r bots.Report) {
	formatCounts := func(counts map[string]int64) string {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			parts = append(parts, fmt.Sprint(counts[name], " ", display.Text(name)))
		}
		return cmp.Or(strings.Join(parts, ", "), "none")
	}
	formatTimes := func(t bots.Percentiles) string {
		if t.Samples == 0 {
			return "no samples"
		}
		return fmt.Sprintf("p50 %.1f ms, p99 %.1f ms, longest %.1f ms", t.P50, t.P99, t.Max)
	}
	fmt.Fprintf(w, "Bots\t%d for %.0f s, with %d joins; %.1f MB received\n",
		r.Count, r.Secs, r.Joins, float64(r.ReceivedBytes)/1e6)
	fmt.Fprintf(w, "Loop\t%.1f drains a second, of 50\n", r.DrainsPerSec)
	fmt.Fprintf(w, "Command to result\t%s\nResult to durable\t%s\n", formatTimes(r.Latency), formatTimes(r.Durable))
	fmt.Fprintf(w, "Done\t%s\nRefused\t%s\nDropped\t%s\n",
		formatCounts(r.Commands), formatCounts(r.Refusals), formatCounts(r.Drops))
}
