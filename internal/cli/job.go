// Package cli has what the commands of driftlandsd share: output, prompts, times, exit codes and the way to a world.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/recovery"
	"driftlands/internal/worlds/setup"
)

// A Job is one run of a command on a world. Ctrl-C cancels its context.
type Job struct {
	*worlds.Maintenance
	Setup *setup.Setup
	Ctx   context.Context
	Cmd   *cobra.Command
	Args  []string
}

// runJob meets a command's needs, calls run, and then releases whatever the job holds.
func runJob(c *cobra.Command, args []string, needs Needs, run func(Job) error) error {
	setup, err := LoadSetup(c, needs)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process

	m := &worlds.Maintenance{Version: c.Root().Version, Progress: showProgress}
	m.Force, _ = c.Flags().GetBool("force")
	m.Warn = func(err error) {
		showProgress("")
		c.PrintErrln("driftlandsd:", err)
	}
	if setup.Game != nil {
		m.Loader = setup.Loader()
	}
	defer showProgress("")
	defer m.Close()
	j := Job{Maintenance: m, Setup: &setup, Ctx: ctx, Cmd: c, Args: args}
	if needs&NeedsStore != 0 {
		if _, err := j.FindStore(); err != nil {
			return j.withAdvice(err)
		}
	}
	if _, err := display.Zone(); err != nil && needs&NeedsZone != 0 && !wantsJSON(c) {
		return UsageErrorf("%w", err)
	}
	if err := run(j); err != nil {
		return j.withAdvice(err)
	}
	for _, warning := range ZoneWarnings() {
		m.Warn(errors.New(warning))
	}
	return nil
}

// FindStore sets and returns the store of the world that the settings choose.
func (j Job) FindStore() (_ store.Store, err error) {
	if j.Store == nil {
		j.Store, err = j.Setup.FindStore()
	}
	return j.Store, err
}

// LoadContent reads the content and the packs, unless the job has them.
func (j Job) LoadContent() error {
	if j.Setup.Game != nil {
		return nil
	}
	err := j.Setup.LoadContent()
	if err == nil {
		j.Loader = j.Setup.Loader()
	}
	return err
}

// withAdvice adds advice for the operator to the errors that are common to all jobs.
func (j Job) withAdvice(err error) error {
	switch {
	case errors.Is(err, admin.ErrNoAnswer), errors.Is(err, recovery.ErrUnfinished):
	case j.Ctx.Err() != nil:
		return errors.New("cancelled; the save is as it was")
	case errors.Is(err, worlds.ErrMayBeRunning) && j.Cmd.Flags().Lookup("force") != nil:
		return fmt.Errorf("%w. If you are sure that it has stopped, add --force", err)
	case errors.Is(err, worlds.ErrMayBeRunning):
		return fmt.Errorf("%w. If it has stopped, serve it again first", err)
	case j.Store == nil: // the rest is about the job's own world
	case errors.Is(err, history.ErrUnusable):
		return fmt.Errorf("%w.\nThe save does not depend on the history. "+
			"The next start of the server sets the file aside and begins a new one. "+
			"To keep your snapshots, first delete history.sqlite and any history.sqlite-*, and put a copy back", err)
	case errors.Is(err, persist.ErrNoValidSave):
		return j.Setup.WithRestoreAdvice(j.Ctx, err, j.Store)
	}
	return err
}
