package cli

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
	// QueryTimeout is short, because a server that hangs must not delay a recovery.
	QueryTimeout = 3 * time.Second
	// maxHealthyUnsavedMs is an upper bound on how long a healthy server leaves a change unsaved.
	maxHealthyUnsavedMs = 2000
)

// QueryServer sends a command to the server of the job's world. Unlike Call, it never falls back
// to the stored world.
func QueryServer[Result any](j Job, command admin.Command[admin.Empty, Result]) (Result, error) {
	ctx, cancel := context.WithTimeout(j.Ctx, QueryTimeout)
	defer cancel()
	client := j.Client()
	client.Settings.World, _ = j.Store.Identify()
	return command.Send(ctx, client, admin.Empty{})
}

// WarnIfUnsaved prints a warning if the server has changes that it is failing to save. It returns the
// server's status, in which Running is false if no server answered.
func (j Job) WarnIfUnsaved() admin.Status {
	status, err := QueryServer(j, admin.GetStatus)
	switch {
	case errors.Is(err, admin.ErrNotRunning):
	case err != nil:
		j.Warn(fmt.Errorf("warning: cannot tell whether the server has saved the newest play: %w", err))
	case IsBehindOnSaving(status):
		unsaved := time.Duration(status.UnsavedMs) * time.Millisecond
		j.Warn(fmt.Errorf("warning: the server is failing to save, so this is the world as it was %v ago, at %s, "+
			"without the last %v of play. `driftlandsd status` says why",
			TimeFromNow(status.LastSavedT), display.Time(status.LastSavedT), unsaved.Round(time.Second)))
	}
	return status
}

func IsBehindOnSaving(status admin.Status) bool {
	return status.UnsavedMs > maxHealthyUnsavedMs || status.Running && !status.SaveHealthy
}

// LoadCurrent loads the stored world. It warns if a running server has unsaved changes or different content.
func (j Job) LoadCurrent(migrate bool) (*worlds.Loaded, error) {
	status := j.WarnIfUnsaved()
	loaded, err := j.Load(migrate)
	if err == nil && status.ContentHash != "" && status.ContentHash != worlds.ContentHash(loaded.World) {
		j.Warn(errors.New(
			"warning: the server is running with other content, packs or tide settings than this command has read"))
	}
	return loaded, err
}

// NoteOfflineChange prints which world a command has changed without a server. The operator may have meant
// to reach a server that runs on another copy of the world.
func (j Job) NoteOfflineChange() {
	id, name := j.Store.Identify()
	showProgress("")
	j.Cmd.PrintErrf("The server is not running. This changed the world %q in %s\n",
		cmp.Or(name, id), display.Text(j.Store.String()))
}

// BackUpChange sends a change to a stopped world to the backups, or says that they lack it.
func (j Job) BackUpChange() {
	if err := j.Setup.BackUpStopped(j.Ctx, j.Maintenance); err != nil {
		j.Warn(fmt.Errorf("warning: the backups lack this change until the server's next start: %w", err))
	} else if place := j.Setup.Host.BackupTo; place != "" {
		showProgress("")
		j.Cmd.PrintErrf("The backups in %s have this change.\n", display.Text(string(place)))
	}
}

// BackUpRestore is backUpChange for a change that has put the world's clock back on purpose.
func (j Job) BackUpRestore() {
	backup.NewTracker(j.Store.BackupState()).NoteRestore(j.Ctx)
	j.BackUpChange()
}

// NoteHistoryChange calls noteOfflineChange if no server is running. It is for the commands that change
// the history, which also work while the world is being served.
func (j Job) NoteHistoryChange() {
	if _, err := QueryServer(j, admin.GetStatus); errors.Is(err, admin.ErrNotRunning) {
		j.NoteOfflineChange()
	}
}
