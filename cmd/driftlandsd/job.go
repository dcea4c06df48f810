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
	"driftlands/internal/history"
	"driftlands/internal/persist"
	"driftlands/internal/worlds"
)

// A job is one run of a command on a world. Ctrl-C cancels its context, and
// every job is whole or not at all.
type job struct {
	*worlds.Maintenance
	setup setup
	ctx   context.Context
	cmd   *cobra.Command
	args  []string
}

// onWorld completes a command that works on one world.
func onWorld(c *cobra.Command, run func(job) error) *cobra.Command {
	return asJob(c, func(j job) (err error) {
		if j.Store, err = j.setup.findWorld(); err != nil {
			return err
		}
		return run(j)
	})
}

// asJob leaves it to run to find the world's store.
func asJob(c *cobra.Command, run func(job) error) *cobra.Command {
	addHostFlags(c, "world", "store")
	addJSONFlag(c)
	if c.Args == nil {
		c.Args = cobra.NoArgs
	}
	c.RunE = runs(func(c *cobra.Command, args []string) error {
		s, err := loadSetup(c)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process
		warn := func(err error) {
			showStage("")
			c.PrintErrln("driftlandsd:", err)
		}
		j := job{&worlds.Maintenance{Loader: s.loader(), Version: version, Progress: showStage, Warn: warn}, s, ctx, c, args}
		defer showStage("")
		defer j.Close()
		if _, err := localZone(); err != nil && !c.Flags().Changed("at") {
			if c.Annotations["times"] == "needed" && !wantsJSON(c) {
				return err
			}
			warn(fmt.Errorf("%w. Until then, times are in UTC", err))
		}
		switch err = run(j); {
		case err != nil && ctx.Err() != nil && !errors.Is(err, admin.ErrNoAnswer):
			return errors.New("cancelled; the save is as it was")
		case errors.Is(err, history.ErrUnusable):
			return fmt.Errorf("%w.\nThe save does not depend on the history. The next start of the server sets the file aside and "+
				"begins a new one. To keep your snapshots, first delete every history.sqlite* and put a copy back", err)
		case errors.Is(err, persist.ErrNoValidSave):
			return withRestoreAdvice(ctx, err, s, j.Store)
		}
		return err
	})
	return c
}

// Lock does not take a world unasked from a server that may only be cut off from its database.
func (j job) Lock() error {
	yes, _ := j.cmd.Flags().GetBool("yes")
	if _, lapsed, _ := j.Store.Endpoint(); lapsed && !yes {
		advice := "serve it again first"
		if j.cmd.Flags().Lookup("yes") != nil {
			advice = "add --yes"
		}
		return fmt.Errorf("%w, or had it and never stopped. If it is only cut off from the database, this would lose its unsaved play. If it is gone, %s", persist.ErrInUse, advice)
	}
	return j.Maintenance.Lock()
}

// withoutContent marks a command that may do without a loader, so that a broken pack cannot stand in its way.
func withoutContent(c *cobra.Command) *cobra.Command {
	return annotate(c, "content", "unused")
}

// despiteBrokenSettings marks a command that reaches the server or rescues a world, so that a typo cannot stand in its way.
// It must not change a stopped world without calling withContent, which refuses broken settings.
func despiteBrokenSettings(c *cobra.Command) *cobra.Command {
	return annotate(withoutContent(c), "settings", "partial")
}

// showsTimes marks a command whose point is local times, so that it refuses an unknown time zone.
func showsTimes(c *cobra.Command) *cobra.Command { return annotate(c, "times", "needed") }

func annotate(c *cobra.Command, key, value string) *cobra.Command {
	if c.Annotations == nil {
		c.Annotations = map[string]string{}
	}
	c.Annotations[key] = value
	return c
}

// showStage keeps one line of progress on a terminal, or clears it.
func showStage(stage string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%-40s\r", stage)
	}
}

func (s setup) retention() history.Retention {
	return history.Retention{Newest: s.Save.HistoryNewest, Hours: s.Save.HistoryHours, Days: s.Save.HistoryDays, Weeks: s.Save.HistoryWeeks}
}

// destructive adds --yes to a command that replaces or deletes something.
func destructive(c *cobra.Command) *cobra.Command {
	c.Flags().BoolP("yes", "y", false, "do not ask first")
	return c
}

func (j job) confirm(question string) error {
	if yes, _ := j.cmd.Flags().GetBool("yes"); yes {
		return nil
	}
	showStage("")
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return settingsError{errors.New(question + "\nNothing was changed. Add --yes to go ahead")}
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

// snapshot finds one by its id or name.
func (j job) snapshot(choice string) (*history.History, history.Snapshot, error) {
	h, err := j.History(j.ctx, history.Reader)
	if errors.Is(err, history.ErrNone) {
		err = settingsError{err}
	}
	if err != nil {
		return nil, history.Snapshot{}, err
	}
	s, err := h.Find(j.ctx, choice)
	return h, s, err
}

// loadSnapshotOr loads a snapshot to look at, or for "" the present world.
func (j job) loadSnapshotOr(choice string) (*worlds.Loaded, error) {
	if choice == "" {
		return j.loadPresent(true)
	}
	_, s, err := j.snapshot(choice)
	if err != nil {
		return nil, err
	}
	return j.LoadSnapshot(j.ctx, s, true)
}

func playTime(secs int64) string { return fmt.Sprintf("%d:%02d h", secs/3600, secs/60%60) }

func describe(s history.Snapshot) string {
	text := fmt.Sprintf("snapshot %d (%s, %s)", s.ID, printable(string(s.Kind)), localTime(s.CreatedT))
	if s.Name != "" {
		text += fmt.Sprintf(" %q", s.Name)
	}
	return text
}

func changeList(changes []string) string {
	if len(changes) == 0 {
		return "  no structure, item, player or discovery differs\n"
	}
	var text strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&text, "  %s\n", printable(change))
	}
	return text.String()
}
