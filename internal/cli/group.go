package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// Group makes a command that only holds subcommands. It sets Args and RunE because, without them,
// cobra would answer a mistyped subcommand by printing the help and exiting 0.
func Group(name, short string, commands ...*cobra.Command) *cobra.Command {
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
