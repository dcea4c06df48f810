package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"driftlands/internal/admin"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/recovery"
	"driftlands/internal/worlds/setup"
)

// A job is one run of a command on a world. Ctrl-C cancels its context.
type job struct {
	*worlds.Maintenance
	setup *setup.Setup
	ctx   context.Context
	cmd   *cobra.Command
	args  []string
}

// worldCommand adds the flags and the RunE of a command that works on one stored world.
// It finds the world's store before it calls run.
func worldCommand(c *cobra.Command, mode setupMode, run func(job) error) *cobra.Command {
	return jobCommand(c, mode, func(j job) error {
		if _, err := j.findStore(); err != nil {
			return err
		}
		return run(j)
	})
}

// jobCommand is like worldCommand, but leaves it to run to find the world's store.
func jobCommand(c *cobra.Command, mode setupMode, run func(job) error) *cobra.Command {
	addHostFlags(c, "world", "store")
	addJSONFlag(c)
	if c.Args == nil {
		c.Args = cobra.NoArgs
	}
	c.RunE = markRunErrors(func(c *cobra.Command, args []string) error {
		setup, err := loadSetup(c, mode)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process

		m := &worlds.Maintenance{Version: version, Progress: showProgress}
		m.Force, _ = c.Flags().GetBool("force")
		m.Warn = func(err error) {
			showProgress("")
			c.PrintErrln("driftlandsd:", err)
		}
		if mode == withContent {
			m.Loader = setup.Loader()
		}
		defer showProgress("")
		defer m.Close()
		j := job{Maintenance: m, setup: &setup, ctx: ctx, cmd: c, args: args}
		if err := run(j); err != nil {
			return j.withAdvice(err)
		}
		for _, warning := range zoneWarnings() {
			m.Warn(errors.New(warning))
		}
		return nil
	})
	return c
}

func (j job) findStore() (_ store.Store, err error) {
	if j.Store == nil {
		j.Store, err = j.setup.FindStore()
	}
	return j.Store, err
}

func (j job) loadContent() error {
	if j.setup.Game != nil {
		return nil
	}
	err := j.setup.LoadContent()
	if err == nil {
		j.Loader = j.setup.Loader()
	}
	return err
}

// withAdvice adds advice for the operator to the errors that are common to all jobs.
func (j job) withAdvice(err error) error {
	switch {
	case errors.Is(err, admin.ErrNoAnswer), errors.Is(err, recovery.ErrUnfinished):
	case j.ctx.Err() != nil:
		return errors.New("cancelled; the save is as it was")
	case errors.Is(err, worlds.ErrMayBeRunning) && j.cmd.Flags().Lookup("force") != nil:
		return fmt.Errorf("%w. If you are sure that it has stopped, add --force", err)
	case errors.Is(err, worlds.ErrMayBeRunning):
		return fmt.Errorf("%w. If it has stopped, serve it again first", err)
	case j.Store == nil: // the rest is about the job's own world
	case errors.Is(err, history.ErrUnusable):
		return fmt.Errorf("%w.\nThe save does not depend on the history. "+
			"The next start of the server sets the file aside and begins a new one. "+
			"To keep your snapshots, first delete history.sqlite and any history.sqlite-*, and put a copy back", err)
	case errors.Is(err, persist.ErrNoValidSave):
		return j.setup.WithRestoreAdvice(j.ctx, err, j.Store)
	}
	return err
}

// showProgress replaces the progress line, if standard error is a terminal. An empty stage clears the line.
func showProgress(stage string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%-40s\r", stage)
	}
}

// destructive adds --yes to a command that replaces or deletes something.
func destructive(c *cobra.Command) *cobra.Command {
	c.Flags().BoolP("yes", "y", false, "do not ask first")
	return c
}

// takesLock adds --force to a command that needs the world's lock.
func takesLock(c *cobra.Command) *cobra.Command {
	c.Flags().Bool("force", false, "take a world in a database from a server that has not stopped cleanly, and may be running")
	return c
}

// confirm asks before a destructive step, unless --yes was given.
func (j job) confirm(question string) error {
	if yes, _ := j.cmd.Flags().GetBool("yes"); yes {
		return nil
	}
	showProgress("")
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return usageErrorf("%s\nNothing was changed. Add --yes to go ahead", question)
	}
	if !askYesOrNo(j.ctx, j.cmd, question) {
		return errors.New("nothing was changed")
	}
	return nil
}

// askYesOrNo reads the answer from the terminal. The end of ctx counts as no.
func askYesOrNo(ctx context.Context, c *cobra.Command, question string) bool {
	c.PrintErr(question + " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-ctx.Done():
		return false
	}
}
