package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/persist"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// The exit codes. Their comments are the table in docs/reference/commands.md.
const (
	exitOK          = 0 // Done. For `serve`: stopped with everything on disk
	exitFailed      = 1 // Failed
	exitUsage       = 2 // Wrong usage or settings, or no single world, snapshot or archive matches
	exitVersion     = 3 // The save, an archive or the database's schema is of another version
	exitNoValidSave = 4 // There is no valid save
	exitInUse       = 5 // Another process has the world, or its folder was replaced while it was served
)

// Execute runs the command that the arguments name, and prints its error. It returns the exit code.
func Execute(root *cobra.Command) int {
	command, err := root.ExecuteC()
	if err == nil {
		return exitOK
	}
	if _, logged := errors.AsType[reportedError](err); !logged {
		fmt.Fprintln(os.Stderr, "driftlandsd:", err)
	}
	if _, ran := errors.AsType[runError](err); !ran {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	}
	return exitCode(err)
}

type (
	// A runError comes from a command that ran. Any other error is a usage error from cobra.
	runError struct{ error }
	// A reportedError has been printed or logged already.
	reportedError struct{ error }
)

func (e runError) Unwrap() error      { return e.error }
func (e reportedError) Unwrap() error { return e.error }

// Reported marks an error that the user has been told of, so that it only sets the exit code.
func Reported(err error) error { return reportedError{err} }

// UsageErrorf reports an invalid flag or argument that cobra cannot detect. The program then exits with code 2.
func UsageErrorf(format string, args ...any) error {
	return setup.SettingsError{Err: fmt.Errorf(format, args...)}
}

// MarkRunErrors returns a RunE that calls run and wraps its error in a runError.
func MarkRunErrors(run func(c *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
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
