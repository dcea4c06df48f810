package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

func newMute() *cobra.Command {
	c := playerCommand("mute", "Keep a player from chatting", "They can still play, and are told for how long they are muted.")
	c.Example += "\n  driftlandsd mute Ada --for 10m"
	c.Flags().String("for", "", "the `time` that the mute lasts, like 10m or 2d (default: until unmute)")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		secs, err := cli.SecondsFlag(c, "for", 3650)
		if err != nil {
			return err
		}
		request := admin.MuteRequest{Player: j.Args[0], ForSecs: secs}
		return cli.CallAndReport(j, admin.Mute, request, func(w io.Writer, p admin.Player) {
			fmt.Fprintf(w, "Muted %s%s.\n", nameOf(p), until(p.MutedUntilT))
		})
	})
}

func newUnmute() *cobra.Command {
	c := playerCommand("unmute", "Let a muted player chat again", "If they are online, they are told.")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.Unmute, admin.PlayerRef{Player: j.Args[0]}, func(w io.Writer, p admin.Player) {
			fmt.Fprintf(w, "%s may chat.\n", nameOf(p))
		})
	})
}
