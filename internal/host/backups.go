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
	"driftlands/internal/report/webhook"
	"driftlands/internal/table"
)

const (
	// divergedReminder is how often the log repeats that the backups have diverged.
	divergedReminder = time.Hour
	// maxBackupLag is how long play can wait for the disk before the backups take it from memory.
	// With the default interval of 10 s, it leaves 3 of the promised 15 seconds for the upload.
	maxBackupLag = 2 * time.Second
	// minLastBackupTime is what the last archive gets when the final flush has used up the stop time-out.
	minLastBackupTime = 5 * time.Second
)

// recentPlay is what the loop tells the backups.
type recentPlay struct {
	mu    sync.Mutex
	names []string // of the players who last joined or left, the latest first
}

func (p *recentPlay) note(outcome drain.Outcome, commit table.Commit) {
	for _, event := range outcome.Events {
		if event.Type == protocol.Joined || event.Type == protocol.Left {
			p.noteName(game.NameIn(commit.View, event.By))
		}
	}
}

func (p *recentPlay) noteName(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(p.names), func(other string) bool { return other == name })
	p.names = append([]string{name}, others[:min(len(others), backup.MaxLastPlayers-1)]...)
}

// LastPlayers names those who have most recently joined or left in this run.
func (h *Host) LastPlayers() []string {
	h.play.mu.Lock()
	defer h.play.mu.Unlock()
	return h.play.names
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
		LastPlayers: h.LastPlayers(),
		IsUnsaved:   isUnsaved,
	}
}

// startBackups returns a task that makes a last archive when it is stopped. The end of abort interrupts it.
func (h *Host) startBackups(abort context.Context) task {
	return h.startGuarded(func(ctx context.Context) {
		if h.Backups != nil {
			h.Backups.Run(abort, ctx.Done(), h.worldToBackUp)
		}
	})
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
		h.log.Error().Msg("the last backup did not finish within the stop time-out")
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

// backupAlarms remembers what the log and the webhook have been told of the backups.
type backupAlarms struct {
	isFailing  bool
	divergedAt time.Time // when that was last logged; zero unless they have diverged
}

func (h *Host) reportBackups(told *backupAlarms, now time.Time) {
	health := h.Backups.Health()
	switch isFailing := health.Problem != ""; {
	case isFailing && !told.isFailing:
		h.log.Error().Str("error", health.Problem).Msg("backups are failing")
		h.webhook.Send(webhook.Event{Kind: webhook.BackupFailing})
	case !isFailing && told.isFailing:
		h.log.Info().Msg("backups are working again")
		h.webhook.Send(webhook.Event{Kind: webhook.BackupRecovered})
	}
	told.isFailing = health.Problem != ""

	if health.Diverged == "" {
		told.divergedAt = time.Time{}
		return
	}
	if told.divergedAt.IsZero() {
		h.webhook.Send(webhook.Event{Kind: webhook.BackupDiverged})
	}
	if now.Sub(told.divergedAt) > divergedReminder {
		told.divergedAt = now
		h.log.Warn().Str("advice", backup.DivergedAdvice).Msg(health.Diverged)
	}
}

func (h *Host) addBackupMetrics() {
	m := h.Metrics
	health := func() backup.Health { return h.Backups.Health() }
	m.Gauge("backup_enabled", "1 if the server has a place for backups.",
		func() float64 { return oneIf(health().Place != "") })
	m.Gauge("backup_healthy", "0 while backups are failing.",
		func() float64 { return oneIf(health().Problem == "") })
	m.Gauge("backup_diverged", "1 while the place has play that this world lacks.",
		func() float64 { return oneIf(health().Diverged != "") })
	m.Gauge("backup_unsent_age_seconds", "The age of the oldest play that no archive has.",
		func() float64 { return float64(health().UnsentMs) / 1000 })
	m.Counter("backup_archives_total", "Archives that were written.", func() int64 { return health().Made })
	m.Counter("backup_failures_total", "Attempts to back up that failed.", func() int64 { return health().Failures })
	m.Counter("backup_sent_bytes_total", "Bytes of archives that were written.", func() int64 { return health().SentBytes })
}
