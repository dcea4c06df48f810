package cli

import (
	"github.com/spf13/cobra"
)

// Needs say what a command on a world requires. Each gives the command a flag, or a step before it runs.
//
// Without NeedsSettings or NeedsContent, an error in a settings file is only a warning. That is for a command
// that calls the server or recovers a world. Such a command must call LoadContent before it changes a stopped world.
type Needs int

const (
	// NeedsSettings requires valid settings. It skips the content, so that a broken pack cannot block the command.
	NeedsSettings Needs = 1 << iota
	// NeedsContent requires valid settings, content and packs. It is for a command that always loads a world.
	NeedsContent
	// NeedsStore finds the world's store.
	NeedsStore
	// NeedsAPI adds the flags that say where the server's admin API is.
	NeedsAPI
	// NeedsLock adds --force, to a command that takes the world's lock.
	NeedsLock
	// NeedsConsent adds --yes, to a command that replaces or deletes something.
	NeedsConsent
	// NeedsZone refuses a TZ that names an unknown zone, for a command whose main output is local times.
	// JSON output has only Unix times, so it needs no zone.
	NeedsZone

	// NeedsNothing is for a command that must work whatever is broken.
	NeedsNothing Needs = 0
)

// Command gives c its RunE, and --json. Unless c sets Args, it takes no argument.
func Command(c *cobra.Command, run func(args []string) error) *cobra.Command {
	c.Flags().Bool("json", false, "print one JSON value")
	if c.Args == nil {
		c.Args = cobra.NoArgs
	}
	c.RunE = MarkRunErrors(func(_ *cobra.Command, args []string) error { return run(args) })
	return c
}

// WorldCommand is Command for a command that works on one world.
func WorldCommand(c *cobra.Command, needs Needs, run func(Job) error) *cobra.Command {
	AddHostFlags(c, "world", "store")
	if needs&NeedsAPI != 0 {
		AddHostFlags(c, "admin-listen", "admin-token")
		c.Flag("admin-listen").Usage = "the `address` of the server's admin API (default: the one that it has published)"
		c.Flag("admin-token").Usage = "that API's `token`"
	}
	if needs&NeedsLock != 0 {
		c.Flags().Bool("force", false, "take a world in a database from a server that has not stopped cleanly, and may be running")
	}
	if needs&NeedsConsent != 0 {
		c.Flags().BoolP("yes", "y", false, "do not ask first")
	}
	return Command(c, func(args []string) error { return runJob(c, args, needs, run) })
}
