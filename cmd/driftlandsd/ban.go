package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

func newBan() *cobra.Command {
	c := playerCommand("ban", "Keep a player out, and close the invite that they came by",
		"Their character and items stay. A former name works too, if nobody has it now.")
	c.Example += "\n  driftlandsd ban Ada --for 2d --reason \"Wrecked the harbour\""
	var request admin.BanRequest
	c.Flags().BoolVar(&request.KeepInvite, "keep-invite", false, "leave that invite open")
	c.Flags().String("for", "", "the `time` that the ban lasts, like 12h or 2d (default: until unban)")
	c.Flags().StringVar((*string)(&request.Reason), "reason", "", "a `text` of up to 200 characters, which the player is told")
	cli.AddHostFlags(c, linkFlags...)
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) (err error) {
		request.Player = j.Args[0]
		if request.ForSecs, err = cli.SecondsFlag(c, "for", 3650); err != nil {
			return err
		}
		return cli.CallAndReport(j, admin.Ban, request, printBan)
	})
}

func printBan(w io.Writer, b admin.BanResult) {
	fmt.Fprintf(w, "Banned %s%s.\n", nameOf(b.Player), until(b.BannedUntilT))
	switch {
	case b.StandingLink != "":
		fmt.Fprintf(w, "The invite that let them in is closed. Those who have played need no new link. "+
			"For new friends, the standing link is now:\n%s\n", b.StandingLink)
	case b.InviteOpen:
		fmt.Fprintln(w, "The invite that let them in is still open, so they could come back under another name.")
	case b.ClosedInviteID != 0:
		fmt.Fprintln(w, "The invite that let them in is closed. `driftlandsd invite create` makes a new one.")
	case b.Invite != "":
		fmt.Fprintln(w, "The invite that let them in is closed.")
	default:
		fmt.Fprintln(w, "It is not known which invite let them in. `driftlandsd invite list` shows those that are open.")
	}
}
