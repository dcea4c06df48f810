package cli

import (
	"errors"
	"fmt"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/worlds"
)

// maxHealthyUnsavedMs is an upper bound on how long a healthy server leaves a change unsaved.
const maxHealthyUnsavedMs = 2000

// ServerStatus asks the world's server, and gives up soon.
func (j Job) ServerStatus() (admin.Status, error) {
	return Send(j, QueryTimeout, admin.GetStatus, admin.Empty{})
}

// WarnIfUnsaved prints a warning if the server has changes that it is failing to save. It returns the
// server's status, in which Running is false if no server answered.
func (j Job) WarnIfUnsaved() admin.Status {
	status, err := j.ServerStatus()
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

// IsBehindOnSaving reports whether a server has play that it should have saved by now.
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
