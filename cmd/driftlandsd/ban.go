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
	keepInvite := c.Flags().Bool("keep-invite", false, "leave that invite open")
	cli.AddHostFlags(c, linkFlags...)
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.Ban, admin.BanRequest{Player: j.Args[0], KeepInvite: *keepInvite}, printBan)
	})
}

func printBan(w io.Writer, b admin.BanResult) {
	fmt.Fprintf(w, "Banned %s.\n", nameOf(b.Player))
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
