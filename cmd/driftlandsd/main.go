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
	addSection(root, "Start here:", newServe(), newStatus(), newInvite(), newBackup(), newStop())
	addSection(root, "Players:",
		newPlayers(), newSay(), newGive(), newKick(), newBan(), newUnban(), newCoHost(), newActivity(), newUndo())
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
	root.PersistentFlags().String("data-dir", "",
		"the folder for worlds and settings (default: Driftlands in your data folder)")
	root.PersistentFlags().String("config-dir", "", "the folder for settings (default: config in the data folder)")
	root.PersistentFlags().StringArray("pack", nil,
		"a content pack's `folder` or zip file; may be repeated (default: each one in packs in the data folder)")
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

// worldCommand adds the flags and the RunE of a command that works on one stored world.
// It finds the world's store before it calls run.
func worldCommand(c *cobra.Command, mode setupMode, run func(cli.Job) error) *cobra.Command {
	return jobCommand(c, mode, func(j cli.Job) error {
		if _, err := j.FindStore(); err != nil {
			return err
		}
		return run(j)
	})
}

// jobCommand is like worldCommand, but leaves it to run to find the world's store.
func jobCommand(c *cobra.Command, mode setupMode, run func(cli.Job) error) *cobra.Command {
	addHostFlags(c, "world", "store")
	cli.AddJSONFlag(c)
	if c.Args == nil {
		c.Args = cobra.NoArgs
	}
	c.RunE = cli.MarkRunErrors(func(c *cobra.Command, args []string) error {
		setup, err := loadSetup(c, mode)
		if err != nil {
			return err
		}
		return cli.RunJob(c, args, setup, version, run)
	})
	return c
}

// adminCommand adds the flags and the RunE of a command that calls the admin API.
func adminCommand(c *cobra.Command, run func(cli.Job) error) *cobra.Command {
	addHostFlags(c, "admin-listen", "admin-token")
	c.Flags().Lookup("admin-listen").Usage =
		"the `address` of the server's admin API (default: the one that it has published)"
	c.Flags().Lookup("admin-token").Usage = "that API's `token`"
	return jobCommand(c, despiteBrokenSettings, run)
}
