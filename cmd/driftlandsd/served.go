package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/display"
	"driftlands/internal/worlds"
)

// A command that works on the stored world uses these to tell the operator how that relates to the server.

const (
	// queryTimeout is short, because a server that hangs must not hold up a rescue.
	queryTimeout = 3 * time.Second
	// usualUnsavedMs is longer than any healthy server leaves a change unsaved.
	usualUnsavedMs = 2000
)

// queryServer asks the server of the job's world, and never falls back to the stored world.
func queryServer[Result any](j job, command admin.Command[admin.Empty, Result]) (Result, error) {
	ctx, cancel := context.WithTimeout(j.ctx, queryTimeout)
	defer cancel()
	client := j.client()
	client.Settings.World, _ = j.Store.Identify()
	return command.Send(ctx, client, admin.Empty{})
}

// warnIfUnsaved says so if the stored world lacks the newest play. It returns the
// server's status, whose Running is false if no server has answered.
func (j job) warnIfUnsaved() admin.Status {
	status, err := queryServer(j, admin.GetStatus)
	switch {
	case errors.Is(err, admin.ErrNotRunning):
	case err != nil:
		j.Warn(fmt.Errorf("warning: cannot tell whether the server has saved the newest play: %w", err))
	case isBehind(status):
		unsaved := time.Duration(status.UnsavedMs) * time.Millisecond
		j.Warn(fmt.Errorf("warning: the server is failing to save, so this is the world as it was %v ago, at %s, "+
			"without the last %v of play. `driftlandsd status` says why",
			since(status.LastSavedT), display.Time(status.LastSavedT), unsaved.Round(time.Second)))
	}
	return status
}

func isBehind(status admin.Status) bool {
	return status.UnsavedMs > usualUnsavedMs || status.Running && !status.SaveHealthy
}

// loadPresent loads the stored world, and warns where that differs from what its server has.
func (j job) loadPresent(migrate bool) (*worlds.Loaded, error) {
	status := j.warnIfUnsaved()
	loaded, err := j.Load(migrate)
	if err == nil && status.ContentHash != "" && status.ContentHash != worlds.ContentHash(loaded.World) {
		j.Warn(
			errors.New("warning: the server is running with other content, packs or tide settings than this command has read"))
	}
	return loaded, err
}

// noteOfflineChange names the world that a command has changed by itself. The operator may have meant
// a server that runs on another copy.
func (j job) noteOfflineChange() {
	id, name := j.Store.Identify()
	showStage("")
	j.cmd.PrintErrf("The server is not running. This changed the world %q in %s\n",
		cmp.Or(name, id), display.Text(j.Store.String()))
}

// noteHistoryChange is noteOfflineChange for a command that also works while the world is served.
func (j job) noteHistoryChange() {
	if _, err := queryServer(j, admin.GetStatus); errors.Is(err, admin.ErrNotRunning) {
		j.noteOfflineChange()
	}
}
