// Driftlandsd is the dedicated server of Driftlands.
package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/cli"
)

func main() {
	cobra.MousetrapHelpText = "" // or else cobra refuses to run from Windows' Explorer
	if hasOwnWindow() {
		os.Exit(runInOwnWindow(newRoot(), os.Args[1:]))
	}
	os.Exit(cli.Execute(newRoot()))
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false // the help lists what is needed most first
	root := cli.Group("driftlandsd", "The dedicated server of Driftlands")
	addSection(root, "Start here:", newServe(), newOwner(), newStatus(), newInvite(), newBackup(), newStop())
	addSection(root, "Players:",
		newPlayers(), newSay(), newGive(), newRun(), newMute(), newUnmute(), newKick(), newBan(), newUnban(),
		newCoHost(), newActivity(), newUndo())
	addSection(root, "Worlds:", newWorld(), newSnapshot(), newSave(), newTide())
	addSection(root, "Settings and content:", newConfig(), newPack(), newReload())
	root.AddCommand(newBots(), newHealthcheck(), newVersion(), newMan())
	root.Long = root.Short + ".\n\n" +
		"To host a world, run `driftlandsd serve` and send your friends the link that it prints.\n" +
		"Every flag that is a setting also has a variable: --data-dir is DRIFTLANDS_DATA_DIR."
	root.Example = "  driftlandsd serve\n  driftlandsd serve --https --open-router\n  driftlandsd status"
	root.Version = version
	root.SilenceErrors = true
	root.SilenceUsage = true
	cli.AddGlobalFlags(root)
	root.InitDefaultCompletionCmd()
	for _, c := range root.Commands() {
		if c.HasSubCommands() {
			c.Args = root.Args
			c.RunE = root.RunE
			c.Example = examplesOf(c.Commands())
		}
	}
	return root
}

// addSection adds commands that the help lists under a title of their own.
func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, c := range commands {
		c.GroupID = title
	}
	root.AddCommand(commands...)
}

// examplesOf returns the first example of each command. A command without an example gets its own path as one.
func examplesOf(commands []*cobra.Command) string {
	var lines []string
	for _, c := range commands {
		c.Example = cmp.Or(c.Example, "  "+c.CommandPath())
		first, _, _ := strings.Cut(c.Example, "\n")
		lines = append(lines, first)
	}
	return strings.Join(lines, "\n")
}
