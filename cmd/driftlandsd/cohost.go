package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/net/internet"
	"driftlands/internal/store/access"
)

func newCoHost() *cobra.Command {
	return cli.Group("cohost", "Let friends look after the world from their phones",
		newCoHostAdd(), newCoHostList(), newCoHostRemove())
}

func newCoHostAdd() *cobra.Command {
	c := &cobra.Command{
		Use:   "add NAME",
		Short: "Make a link to the host page, with a key of its own",
		Long: "Make a link to the host page. Whoever has it can kick, ban, invite, undo, and restore snapshots.\n" +
			"The link is shown only this once.",
		Example: "  driftlandsd cohost add Bo\n  driftlandsd cohost add Bridge --read-only",
		Args:    cobra.ExactArgs(1),
	}
	readOnly := c.Flags().Bool("read-only", false, "make a key for a bot instead, which only reads the status and the events")
	cli.AddHostFlags(c, linkFlags...)
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		added, err := cli.Call(j, admin.AddCoHost, admin.CoHostRequest{Name: j.Args[0], ReadOnly: *readOnly})
		if err != nil {
			return err
		}
		if c.Flags().Changed("public-url") && j.Setup.Host.PublicURL != "" {
			added.Link = added.LinkAt(internet.GameURL(j.Setup.Host, ""))
		}
		return cli.Report(c, added, func(w io.Writer) { printNewCoHost(w, added) })
	})
}

func printNewCoHost(w io.Writer, added admin.NewCoHost) {
	name := display.Text(added.Name)
	if added.ReadOnly {
		fmt.Fprintf(w, "This is the read-only key for %s. It is shown only this once:\n%s\n", name, added.Key)
		fmt.Fprintf(w, "To watch the events with it:\n  curl -N -H \"Authorization: Bearer %s\" %s\n",
			added.Key, display.ShellWord(added.Link))
	} else {
		fmt.Fprintf(w, "Send this link to %s, and to nobody else. It is shown only this once:\n%s\n", name, added.Link)
	}
	fmt.Fprintln(w, "It works over HTTPS, and on this machine's own network.")
}

func newCoHostList() *cobra.Command {
	c := &cobra.Command{Use: "list", Short: "List the co-hosts", Example: "  driftlandsd cohost list"}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.ListCoHosts, admin.Empty{}, func(w io.Writer, all []access.CoHost) {
			if len(all) == 0 {
				fmt.Fprintln(w, "This world has no co-host. `driftlandsd cohost add NAME` adds one.")
				return
			}
			fmt.Fprintln(w, "NAME\tSINCE\tKEY")
			for _, coHost := range all {
				key := "full"
				if coHost.Retired {
					key = "retired"
				} else if coHost.ReadOnly {
					key = "read-only"
				}
				fmt.Fprintf(w, "%s\t%s\t%s\n", display.Text(coHost.Name), display.Time(coHost.CreatedT), key)
			}
		})
	})
}

func newCoHostRemove() *cobra.Command {
	c := &cobra.Command{
		Use:     "remove NAME",
		Short:   "End a co-host's key at once, and revoke their open invites",
		Example: "  driftlandsd cohost remove Mia",
		Args:    cobra.ExactArgs(1),
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.RemoveCoHost, admin.CoHostRef{Name: j.Args[0]}, printRemovedCoHost)
	})
}

func printRemovedCoHost(w io.Writer, r admin.RemovedCoHost) {
	fmt.Fprintf(w, "The key of %s no longer works. Open invites of theirs that were revoked: %d.\n",
		display.Text(r.Name), len(r.RevokedInvites))
	if len(r.Relinked) > 0 {
		fmt.Fprintln(w, "They relinked these characters, and may still be able to play as them. To make sure that they cannot:")
	}
	for _, p := range r.Relinked {
		fmt.Fprintf(w, "  For %s:\n", display.Text(cmp.Or(p.Name, p.Key)))
		fmt.Fprintf(w, "    driftlandsd invite create --replace --player %s\n", display.ShellWord(p.Key))
	}
	if !r.ReadOnly {
		fmt.Fprintln(w, "They may also have seen your own open invites, which `driftlandsd invite list` shows.")
	}
}
