// Driftlandsd is the dedicated server of Driftlands.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/persist"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// The exit codes.
const (
	exitFailed = iota + 1
	exitUsage
	exitVersion
	exitNoValidSave
	exitInUse
)

func main() {
	cobra.MousetrapHelpText = "" // or else cobra refuses to run from Windows' Explorer
	if hasOwnWindow() {
		os.Exit(runInOwnWindow(newRoot(), os.Args[1:]))
	}
	os.Exit(execute(newRoot()))
}

// execute runs the command that the arguments name, and prints its error. It returns the exit code.
func execute(root *cobra.Command) int {
	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if _, logged := errors.AsType[reportedError](err); !logged {
		fmt.Fprintln(os.Stderr, "driftlandsd:", err)
	}
	if _, ran := errors.AsType[runError](err); !ran {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	}
	return exitCode(err)
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false // the help lists what is needed most first
	root := group("driftlandsd", "The dedicated server of Driftlands")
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

// group makes a command that only holds subcommands. It sets Args and RunE because, without them,
// cobra would answer a mistyped subcommand by printing the help and exiting 0.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  refuseUnknownCommand,
		RunE:  func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	c.AddCommand(commands...)
	return c
}

// refuseUnknownCommand refuses any argument, and names a subcommand that is spelled nearly the same.
func refuseUnknownCommand(c *cobra.Command, args []string) error {
	err := cobra.NoArgs(c, args)
	if err == nil {
		return nil
	}
	c.SuggestionsMinimumDistance = 2
	if near := c.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("%w; did you mean %q?", err, near[0])
	}
	return err
}

type (
	// A runError comes from a command that ran. Any other error is a usage error from cobra.
	runError struct{ error }
	// A reportedError has been printed or logged already.
	reportedError struct{ error }
)

func (e runError) Unwrap() error      { return e.error }
func (e reportedError) Unwrap() error { return e.error }

// usageErrorf reports an invalid flag or argument that cobra cannot detect. The program then exits with code 2.
func usageErrorf(format string, args ...any) error {
	return setup.SettingsError{Err: fmt.Errorf(format, args...)}
}

// markRunErrors returns a RunE that calls run and wraps its error in a runError.
func markRunErrors(run func(c *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		if err := run(c, args); err != nil {
			return runError{err}
		}
		return nil
	}
}

func exitCode(err error) int {
	_, ran := errors.AsType[runError](err)
	_, badSettings := errors.AsType[setup.SettingsError](err)
	_, badRequest := errors.AsType[admin.InvalidRequestError](err)
	switch {
	case !ran, badSettings, badRequest,
		errors.Is(err, worlds.ErrNoUniqueWorld), errors.Is(err, history.ErrNoUniqueSnapshot),
		errors.Is(err, backup.ErrNoUniqueArchive):
		return exitUsage
	case errors.Is(err, persist.ErrVersion):
		return exitVersion
	case errors.Is(err, persist.ErrNoValidSave):
		return exitNoValidSave
	case errors.Is(err, persist.ErrInUse):
		return exitInUse
	}
	return exitFailed
}
