package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
)

func nameOf(p admin.Player) string { return display.Text(cmp.Or(p.Name, p.Key)) }

func newPlayers() *cobra.Command {
	c := &cobra.Command{
		Use:     "players",
		Short:   "List everyone who has joined, and by which invite",
		Example: "  driftlandsd players\n  driftlandsd players --json",
	}
	return adminCommand(c, func(j job) error {
		return callAndReport(j, admin.ListPlayers, admin.Empty{}, func(w io.Writer, players []admin.Player) {
			fmt.Fprintln(w, "NAME\tSTATE\tKEY\tINVITE\tSINCE")
			for _, p := range players {
				state, admitted := "away", "-"
				if p.Banned {
					state = "banned"
				} else if p.Online {
					state = "online"
				}
				if p.AdmittedT > 0 {
					admitted = display.Time(p.AdmittedT)
				}
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n",
					display.Text(cmp.Or(p.Name, "(no character)")), state, display.Text(p.Key),
					display.Text(cmp.Or(p.Invite, "-")), admitted)
			}
		})
	})
}

// playerCommand makes a command whose only argument is a player's key, or a name that only one player has.
func playerCommand[Result any](
	verb, short string,
	command admin.Command[admin.PlayerRef, Result],
	printText func(io.Writer, Result),
) *cobra.Command {
	return adminCommand(describePlayerCommand(verb, short), func(j job) error {
		return callAndReport(j, command, admin.PlayerRef{Player: j.args[0]}, printText)
	})
}

func describePlayerCommand(verb, short string) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " PLAYER",
		Short:   short,
		Long:    short + ". PLAYER is a name, or a key from `driftlandsd players`.",
		Example: "  driftlandsd " + verb + " Ada",
		Args:    cobra.ExactArgs(1),
	}
}

func newKick() *cobra.Command {
	return playerCommand("kick", "Disconnect a player, who may come back", admin.Kick, func(w io.Writer, p admin.Player) {
		fmt.Fprintf(w, "Kicked %s.\n", nameOf(p))
	})
}

func newBan() *cobra.Command {
	c := describePlayerCommand("ban", "Keep a player out, and close the invite that they came by")
	keepInvite := c.Flags().Bool("keep-invite", false, "leave that invite open")
	addHostFlags(c, linkFlags...)
	return adminCommand(c, func(j job) error {
		return callAndReport(j, admin.Ban, admin.BanRequest{Player: j.args[0], KeepInvite: *keepInvite}, printBan)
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

func newUnban() *cobra.Command {
	return playerCommand("unban", "Let a banned player back in", admin.Unban, func(w io.Writer, p admin.Player) {
		fmt.Fprintf(w, "%s may join.\n", nameOf(p))
	})
}

func newGive() *cobra.Command {
	c := &cobra.Command{
		Use:     "give PLAYER ITEM COUNT",
		Short:   "Put items in a player's bag",
		Long:    "Put items in a player's bag. ITEM is an item's id, or its name in the game.",
		Example: "  driftlandsd give Ada wood 20\n  driftlandsd give Ada \"Stone axe\" 1",
		Args:    cobra.ExactArgs(3),
	}
	return adminCommand(c, func(j job) error {
		count, err := strconv.ParseInt(j.args[2], 10, 64)
		if err != nil {
			return usageErrorf("COUNT must be a whole number")
		}
		request := admin.GiveRequest{Player: j.args[0], ItemID: j.args[1], Count: count}
		return callAndReport(j, admin.Give, request, func(w io.Writer, given admin.GiveRequest) {
			fmt.Fprintf(w, "Gave %s %d %s.\n", display.Text(j.args[0]), given.Count, given.ItemID)
		})
	})
}
