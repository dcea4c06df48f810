package main

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/net/internet"
	"driftlands/internal/store/access"
)

// linkFlags are what a command needs to build a link while no server is running.
var linkFlags = []string{"public-url", "listen", "https", "open-router"}

func newInvite() *cobra.Command {
	c := cli.Group("invite", "Make, list and revoke the links that let friends in",
		newInviteCreate(), newInviteList(), newInviteRevoke())
	for _, sub := range c.Commands() {
		cli.AddHostFlags(sub, linkFlags...)
	}
	return c
}

func newInviteCreate() *cobra.Command {
	c := &cobra.Command{
		Use:   "create",
		Short: "Make a link for new friends, or for one who has lost their character",
		Long: "Without a flag, make a link that works for anyone until it is revoked.\n" +
			"With --player, make a return link: it works once, and whoever opens it is that player.\n" +
			"Using it, or opening it as that player, closes their other return links.",
		Example: "  driftlandsd invite create --uses 1 --expires 2d\n  driftlandsd invite create --player Ada\n" +
			"  driftlandsd invite create --all-players",
	}
	var request admin.InviteRequest
	uses := c.Flags().String("uses", "", "the `number` of friends it lets in (default: any)")
	c.Flags().String("expires", "", "the `time` that it lasts, like 12h or 7d (default: until it is revoked, or 7d for a player)")
	c.Flags().StringVar((*string)(&request.Player), "player", "", "make a one-time link to the character with this `name`")
	c.Flags().BoolVar(&request.Replace, "replace", false,
		"with --player or --all-players: shut out every browser that has such a character now")
	allPlayers := c.Flags().Bool("all-players", false,
		"make such a link for every player who is not banned, as after a move to a new address")
	for _, other := range []string{"uses", "player"} {
		c.MarkFlagsMutuallyExclusive("all-players", other)
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) (err error) {
		request.Uses, _ = strconv.ParseInt(*uses, 10, 64)
		if c.Flags().Changed("uses") && (request.Uses < 1 || request.Uses > 1024) {
			return cli.UsageErrorf("--uses: must be a whole number from 1 to 1024")
		}
		// An empty name would create a link that anyone can use.
		if c.Flags().Changed("player") && request.Player == "" {
			return cli.UsageErrorf("--player: cannot be empty")
		}
		if request.ExpiresInSecs, err = cli.SecondsFlag(c, "expires", 3650); err != nil {
			return err
		}
		if *allPlayers {
			return inviteAllPlayers(j, admin.AllPlayersRequest{ExpiresInSecs: request.ExpiresInSecs, Replace: request.Replace})
		}
		invite, err := cli.Call(j, admin.CreateInvite, request)
		if err != nil {
			return err
		}
		applyPublicURL(j, &invite)
		return cli.Report(c, invite, func(w io.Writer) {
			fmt.Fprintf(w, "This link is %s:\n%s\n", describeInvite(invite), invite.Link)
			if request.Replace {
				fmt.Fprintln(w, "Their old browsers and personal links no longer work.")
			}
		})
	})
}

func inviteAllPlayers(j cli.Job, request admin.AllPlayersRequest) error {
	invites, err := cli.Call(j, admin.InviteAllPlayers, request)
	if err != nil {
		return err
	}
	for i := range invites {
		applyPublicURL(j, &invites[i])
	}
	return cli.Report(j.Cmd, invites, func(w io.Writer) {
		if len(invites) == 0 {
			fmt.Fprintln(w, "There is no player to make a link for.")
			return
		}
		fmt.Fprintln(w, "Each link works once, and makes whoever opens it that player. Send each friend only their own.")
		for _, invite := range invites {
			fmt.Fprintf(w, "%s\t%s\n", display.Text(invite.Name), invite.Link)
		}
		if request.Replace {
			fmt.Fprintln(w, "Their old browsers and personal links no longer work.")
		}
	})
}

// applyPublicURL rebuilds the invite's link if this command was given --public-url, which overrides the server's URL.
func applyPublicURL(j cli.Job, invite *admin.Invite) {
	if j.Cmd.Flags().Changed("public-url") && j.Setup.Host.PublicURL != "" && !invite.CodeHidden {
		invite.Link = admin.Link(internet.GameURL(j.Setup.Host, ""), invite.Code)
	}
}

func describeInvite(invite admin.Invite) string {
	text := "for any number of friends"
	switch {
	case invite.Player != "":
		text = "for becoming " + display.Text(cmp.Or(invite.Name, invite.Player)) + ", once"
	case invite.Standing:
		text = "the standing invite"
	case invite.Uses == 1:
		text = "for one friend"
	case invite.Uses > 1:
		text = fmt.Sprintf("for %d friends", invite.Uses)
	}
	if invite.ExpiresT > 0 {
		text += ", until " + display.Time(invite.ExpiresT)
	}
	return text
}

func newInviteList() *cobra.Command {
	c := &cobra.Command{
		Use:     "list",
		Short:   "List the invites, with the links of those that are open",
		Example: "  driftlandsd invite list",
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		invites, err := cli.Call(j, admin.ListInvites, admin.Empty{})
		if err != nil {
			return err
		}
		for i := range invites {
			applyPublicURL(j, &invites[i])
		}
		return cli.Report(c, invites, func(w io.Writer) {
			defer printNeededLinks(j, w)
			fmt.Fprintln(w, "ID\tSTATE\tUSED\tWHAT\tLINK OR CODE")
			for _, invite := range invites {
				shown := invite.Code
				if invite.CodeHidden {
					shown = "(not in the backup that this world came from)"
				} else if invite.State == access.Usable {
					shown = invite.Link
				}
				fmt.Fprintf(w, "%d\t%s\t%d\t%s\t%s\n",
					invite.ID, invite.State, invite.Used, describeInvite(invite), display.Text(shown))
			}
		})
	})
}

func newInviteRevoke() *cobra.Command {
	c := &cobra.Command{
		Use:   "revoke CODE",
		Short: "Close an invite permanently, given its code, link or id",
		Example: "  driftlandsd invite revoke K5TQ2ZJ7WMAB3XYD\n" +
			"  driftlandsd invite revoke K5TQ2ZJ7WMAB3XYD --ban-players",
		Args: cobra.ExactArgs(1),
	}
	banPlayers := c.Flags().Bool("ban-players", false, "also ban everyone whom it let in, who otherwise stay")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		code := j.Args[0]
		if _, escaped, isLink := strings.Cut(code, "/#invite="); isLink {
			code, _ = url.PathUnescape(escaped)
		}
		request := admin.RevokeRequest{Code: code, BanPlayers: *banPlayers}
		return cli.CallAndReport(j, admin.RevokeInvite, request, func(w io.Writer, r admin.RevokeResult) {
			fmt.Fprintf(w, "Revoked invite %d. `driftlandsd invite create` makes a new one.\n", r.ID)
			if r.Player != "" && r.Used > 0 {
				fmt.Fprintf(w, "It had been used, and whoever used it is still in. To shut them out:\n"+
					"  driftlandsd invite create --player %s --replace\n", display.ShellWord(r.Player))
			}
			for _, p := range r.Players {
				switch {
				case p.Banned:
					fmt.Fprintf(w, "  %s is banned\n", nameOf(p))
				case p.Name == "":
					fmt.Fprintf(w, "  somebody without a character can still join, unless you run: driftlandsd ban %s\n",
						display.ShellWord(p.Key))
				default:
					fmt.Fprintf(w, "  %s can still join\n", nameOf(p))
				}
			}
		})
	})
}

// printNeededLinks names those who have no way in, as after a change of the server's address.
func printNeededLinks(j cli.Job, w io.Writer) {
	// The list above is worth having without these.
	players, _ := cli.Call(j, admin.ListPlayers, admin.Empty{})
	coHosts, _ := cli.Call(j, admin.ListCoHosts, admin.Empty{})
	for _, p := range players {
		if p.NeedsReturnLink {
			fmt.Fprintf(w, "\n%s has no passphrase, and needs a return link:\n  driftlandsd invite create --player %s\n",
				display.Text(p.Name), display.ShellWord(p.Name))
		}
	}
	for _, coHost := range coHosts {
		if !coHost.Retired {
			continue
		}
		command := "driftlandsd cohost add " + display.ShellWord(coHost.Name)
		if coHost.ReadOnly {
			command += " --read-only"
		}
		fmt.Fprintf(w, "\nThe co-host %s needs a new key:\n  %s\n", display.Text(coHost.Name), command)
	}
}
