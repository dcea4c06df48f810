package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

const ownerLinkText = "Your own page for this server, for this machine only. The link works once, within ten minutes:\n  %s\n"

func newOwner() *cobra.Command {
	c := &cobra.Command{
		Use:   "owner",
		Short: "Print a link to the owner's page of the running server",
		Long: "Print a link to the page on which you set up and look after the server. The link works once, within ten minutes,\n" +
			"and only on the server's machine. From elsewhere, forward its port with ssh -L.",
		Example: "  driftlandsd owner",
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.GetOwnerLink, admin.Empty{}, func(w io.Writer, owner admin.OwnerLink) {
			fmt.Fprintln(w, owner.Link)
		})
	})
}

// showOwnerLink prints the link only on a terminal, because any other output may be kept as a log.
func showOwnerLink(c *cobra.Command, link string, open bool) {
	isHidden, _ := c.Flags().GetBool("hide-invite")
	if term.IsTerminal(int(os.Stdout.Fd())) && !isHidden {
		fmt.Fprintf(c.OutOrStdout(), ownerLinkText, link)
	}
	if !open {
		return
	}
	browser.Stdout, browser.Stderr = nil, nil // a browser may print the link
	if err := browser.OpenURL(link); err != nil {
		c.PrintErrln("driftlandsd: no browser could be opened; `driftlandsd owner` prints a link to the owner's page")
	}
}

// openRunningServersPage reports false unless a server has answered.
func openRunningServersPage(c *cobra.Command) bool {
	s, err := cli.LoadSetup(c, cli.NeedsNothing)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(c.Context(), cli.QueryTimeout)
	defer cancel()
	owner, err := admin.GetOwnerLink.Send(ctx, admin.Client{Settings: s.Host, FindStore: s.FindStore}, admin.Empty{})
	if err != nil {
		return false
	}
	fmt.Fprintln(c.OutOrStdout(), "This world is running already.")
	showOwnerLink(c, owner.Link, true)
	return true
}
