package host

import (
	"slices"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/game"
	"driftlands/internal/report/health"
)

// Status returns the run's part of the server's status.
func (h *Host) Status() admin.Status {
	h.catchUp()
	durable := h.flusher.Durable()
	latest := h.latest.Load()
	s := admin.Status{
		Running:          true,
		Version:          h.Version,
		WorldID:          string(h.world.Header.WorldID),
		WorldName:        h.world.Header.WorldName,
		StartedT:         h.started.Unix(),
		ContentHash:      h.contentHash,
		Drain:            max(latest.drain, durable.Drain),
		LastDurableDrain: durable.Drain,
		Tick:             h.Metrics.RecentTiming(),
		PlayersOnline:    latest.online,
		MaxPlayers:       h.settings.Host.MaxPlayers,
		Online:           h.OnlinePlayers(),
		Tide:             h.game.PiersIn(latest.view),
		State:            h.State(),
	}
	for _, warning := range s.StartWarnings {
		s.Warnings = append(s.Warnings, warning.Text)
	}
	s.Warnings = append(s.Warnings, s.FileWarnings...)
	return s
}

// State returns the run's part of what the health checks look at. It waits for nothing.
func (h *Host) State() health.State {
	saving := h.flusher.Health(time.Now())
	problem := h.saveProblem()
	notices, _ := h.StoreCheck.result()
	return health.State{
		Ticking:         h.Healthy(),
		ClockBehindSecs: max(game.TimeIn(h.View())-time.Now().Unix(), 0),
		SaveHealthy:     problem == "",
		SaveProblem:     problem,
		LastSavedT:      saving.LastSaved.Unix(),
		UnsavedMs:       saving.Unsaved.Milliseconds(),
		History:         h.Snapshotter.Health(),
		Backup:          h.Backups.Health(),
		Activity:        h.Activity.Health(),
		StartWarnings:   h.world.Warnings,
		FileWarnings:    notices,
		ScriptFailures:  h.failedScripts(),
	}
}

// Online counts the players who are connected.
func (h *Host) Online() int { return h.latest.Load().online }

// OnlinePlayers lists them. After a handover, it lists those whom the handover has disconnected.
func (h *Host) OnlinePlayers() []game.PlayerInfo {
	return slices.DeleteFunc(game.PlayersIn(h.View()), func(p game.PlayerInfo) bool { return !p.Online })
}
