package host

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

const (
	// maxBackupLag is how long play can wait for the disk before the backups take it from memory.
	// With the default interval of 10 s, it leaves 3 of the promised 15 seconds for the upload.
	maxBackupLag = 2 * time.Second
	// minLastBackupTime is what the last archive gets when the final flush has used up the stop time-out.
	minLastBackupTime = 5 * time.Second
)

// RecentPlayers is what the loop tells the backups.
type RecentPlayers struct {
	mu    sync.Mutex
	names []string // of the players who last joined or left, the latest first
}

func (p *RecentPlayers) note(outcome drain.Outcome, commit table.Commit) {
	for _, event := range outcome.Events {
		if event.Type == protocol.Joined || event.Type == protocol.Left {
			p.noteName(game.NameIn(commit.View, event.By))
		}
	}
}

func (p *RecentPlayers) noteName(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(p.names), func(other string) bool { return other == name })
	p.names = append([]string{name}, others[:min(len(others), backup.MaxLastPlayers-1)]...)
}

// Names lists those who have most recently joined or left.
func (p *RecentPlayers) Names() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.names
}

// worldToBackUp reads the access list after the save, so that the list knows every player in the save.
func (h *Host) worldToBackUp() backup.World {
	isUnsaved := h.saveProblem() != "" || h.flusher.Health(time.Now()).Unsaved > maxBackupLag || h.stopFailed.Load()
	view, drain := h.flusher.LastFlushed()
	if isUnsaved {
		view, drain = h.flusher.LastConfirmed()
	}
	return backup.World{
		View:        view,
		Drain:       drain,
		Access:      h.world.Access.Text(),
		LastPlayers: h.Players.Names(),
		IsUnsaved:   isUnsaved,
	}
}

// backUp makes a last archive when stop is closed. The end of ctx interrupts it.
func (h *Host) backUp(ctx context.Context, stop <-chan struct{}) {
	if h.Backups != nil {
		h.Backups.Run(ctx, stop, h.worldToBackUp)
	}
}

// awaitLastBackup waits for the stopped task until the deadline, and for at least minLastBackupTime after a failed flush.
// It adds to that failure whether the backups have the play.
func (h *Host) awaitLastBackup(deadline context.Context, backingUp task, failure error) error {
	if h.Backups == nil {
		return failure
	}
	if !h.Saved() {
		until, _ := deadline.Deadline()
		var cancel context.CancelFunc
		deadline, cancel = context.WithTimeout(context.Background(), max(time.Until(until), minLastBackupTime))
		defer cancel()
	}
	if !backingUp.endsBy(deadline) {
		h.Log.Error().Msg("the last backup did not finish within the stop time-out")
	}
	switch {
	case h.Saved():
		return failure
	case h.Backups.HasEverything():
		return fmt.Errorf("%w. The newest archive in %s has all play. When the disk works again, "+
			"bring it back with `driftlandsd backup restore --replace --from %s`",
			failure, h.Backups.Place, display.ShellWord(h.Backups.Place.String()))
	default:
		return fmt.Errorf("%w. The backups in %s lack the last play too", failure, h.Backups.Place)
	}
}
