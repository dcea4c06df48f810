package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/worlds"
)

// Helpers for commands that work on the stored world. They tell the operator whether a server is running,
// and whether the server's world differs from the stored world.

const (
	// queryTimeout is short, because a server that hangs must not delay a recovery.
	queryTimeout = 3 * time.Second
	// maxHealthyUnsavedMs is an upper bound on how long a healthy server leaves a change unsaved.
	maxHealthyUnsavedMs = 2000
)

// queryServer sends a command to the server of the job's world. Unlike callAdmin, it never falls back
// to the stored world.
func queryServer[Result any](j job, command admin.Command[admin.Empty, Result]) (Result, error) {
	ctx, cancel := context.WithTimeout(j.ctx, queryTimeout)
	defer cancel()
	client := j.client()
	client.Settings.World, _ = j.Store.Identify()
	return command.Send(ctx, client, admin.Empty{})
}

// warnIfUnsaved prints a warning if the server has changes that it is failing to save. It returns the
// server's status, in which Running is false if no server answered.
func (j job) warnIfUnsaved() admin.Status {
	status, err := queryServer(j, admin.GetStatus)
	switch {
	case errors.Is(err, admin.ErrNotRunning):
	case err != nil:
		j.Warn(fmt.Errorf("warning: cannot tell whether the server has saved the newest play: %w", err))
	case isBehindOnSaving(status):
		unsaved := time.Duration(status.UnsavedMs) * time.Millisecond
		j.Warn(fmt.Errorf("warning: the server is failing to save, so this is the world as it was %v ago, at %s, "+
			"without the last %v of play. `driftlandsd status` says why",
			timeFromNow(status.LastSavedT), display.Time(status.LastSavedT), unsaved.Round(time.Second)))
	}
	return status
}

func isBehindOnSaving(status admin.Status) bool {
	return status.UnsavedMs > maxHealthyUnsavedMs || status.Running && !status.SaveHealthy
}

// loadCurrent loads the stored world. It warns if a running server has unsaved changes or different content.
func (j job) loadCurrent(migrate bool) (*worlds.Loaded, error) {
	status := j.warnIfUnsaved()
	loaded, err := j.Load(migrate)
	if err == nil && status.ContentHash != "" && status.ContentHash != worlds.ContentHash(loaded.World) {
		j.Warn(errors.New(
			"warning: the server is running with other content, packs or tide settings than this command has read"))
	}
	return loaded, err
}

// noteOfflineChange prints which world a command has changed without a server. The operator may have meant
// to reach a server that runs on another copy of the world.
func (j job) noteOfflineChange() {
	id, name := j.Store.Identify()
	showProgress("")
	j.cmd.PrintErrf("The server is not running. This changed the world %q in %s\n",
		cmp.Or(name, id), display.Text(j.Store.String()))
}

// backUpChange sends a change to a stopped world to the backups, or says that they lack it.
func (j job) backUpChange() {
	if err := j.setup.BackUpStopped(j.ctx, j.Maintenance); err != nil {
		j.Warn(fmt.Errorf("warning: the backups lack this change until the server's next start: %w", err))
	} else if place := j.setup.Host.BackupTo; place != "" {
		showProgress("")
		j.cmd.PrintErrf("The backups in %s have this change.\n", display.Text(string(place)))
	}
}

// backUpRestore is backUpChange for a change that has put the world's clock back on purpose.
func (j job) backUpRestore() {
	backup.NewTracker(j.Store.BackupState()).NoteRestore(j.ctx)
	j.backUpChange()
}

// noteHistoryChange calls noteOfflineChange if no server is running. It is for the commands that change
// the history, which also work while the world is being served.
func (j job) noteHistoryChange() {
	if _, err := queryServer(j, admin.GetStatus); errors.Is(err, admin.ErrNotRunning) {
		j.noteOfflineChange()
	}
}
