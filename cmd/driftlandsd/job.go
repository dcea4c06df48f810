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
	"driftlands/internal/daemon"
	"driftlands/internal/history"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
)

// A job is one run of a command on a world. Ctrl-C cancels its context, and leaves the world as it was.
type job struct {
	*worlds.Maintenance
	setup *daemon.Setup
	ctx   context.Context
	cmd   *cobra.Command
	args  []string
}

// worldCommand completes a command that works on one stored world.
func worldCommand(c *cobra.Command, need need, run func(job) error) *cobra.Command {
	return jobCommand(c, need, func(j job) error {
		if _, err := j.findStore(); err != nil {
			return err
		}
		return run(j)
	})
}

// jobCommand is worldCommand without finding the world's store.
func jobCommand(c *cobra.Command, need need, run func(job) error) *cobra.Command {
	addHostFlags(c, "world", "store")
	addJSONFlag(c)
	if c.Args == nil {
		c.Args = cobra.NoArgs
	}
	c.RunE = markRunErrors(func(c *cobra.Command, args []string) error {
		setup, err := loadSetup(c, need)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process

		m := &worlds.Maintenance{Version: version, Progress: showStage}
		m.Force, _ = c.Flags().GetBool("yes")
		m.Warn = func(err error) {
			showStage("")
			c.PrintErrln("driftlandsd:", err)
		}
		if need == withContent {
			m.Loader = setup.Loader()
		}
		defer showStage("")
		defer m.Close()
		j := job{m, &setup, ctx, c, args}
		if err := run(j); err != nil {
			return j.explain(err)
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
	err := j.setup.LoadContent()
	if err == nil {
		j.Loader = j.setup.Loader()
	}
	return err
}

// explain adds what the operator can do to the errors that any job may have.
func (j job) explain(err error) error {
	switch {
	case j.ctx.Err() != nil && !errors.Is(err, admin.ErrNoAnswer):
		return errors.New("cancelled; the save is as it was")
	case errors.Is(err, worlds.ErrMayBeRunning) && j.cmd.Flags().Lookup("yes") != nil:
		return fmt.Errorf("%w. If you are sure that it has stopped, add --yes", err)
	case errors.Is(err, worlds.ErrMayBeRunning):
		return fmt.Errorf("%w. If it has stopped, serve it again first", err)
	case errors.Is(err, history.ErrUnusable):
		return fmt.Errorf("%w.\nThe save does not depend on the history. "+
			"The next start of the server sets the file aside and begins a new one. "+
			"To keep your snapshots, first delete history.sqlite and any history.sqlite-*, and put a copy back", err)
	case errors.Is(err, persist.ErrNoValidSave):
		return j.setup.WithRestoreAdvice(j.ctx, err, j.Store)
	}
	return err
}

// showStage keeps one line of progress on a terminal, or clears it.
func showStage(stage string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%-40s\r", stage)
	}
}

// destructive adds --yes to a command that replaces or deletes something.
func destructive(c *cobra.Command) *cobra.Command {
	c.Flags().BoolP("yes", "y", false, "do not ask first")
	return c
}

// confirm asks before a destructive step, unless --yes was given.
func (j job) confirm(question string) error {
	if j.Force {
		return nil
	}
	showStage("")
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return usageErrorf("%s", question+"\nNothing was changed. Add --yes to go ahead")
	}
	j.cmd.PrintErr(question + " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		if line == "y" || line == "yes" {
			return nil
		}
	case <-j.ctx.Done():
	}
	return errors.New("nothing was changed")
}
