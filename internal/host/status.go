package host

import (
	"slices"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/game"
	"driftlands/internal/table"
)

// Status implements admin.Server.
func (h *Host) Status() admin.Status {
	h.catchUp()
	durable := h.flusher.Durable()
	health := h.flusher.Health(time.Now())
	latest := h.latest.Load()
	problem := h.saveProblem()
	s := admin.Status{
		Running:          true,
		Version:          h.version,
		WorldID:          string(h.world.Header.WorldID),
		WorldName:        h.world.Header.WorldName,
		StartedT:         h.started.Unix(),
		ContentHash:      h.contentHash,
		Drain:            max(latest.drain, durable.Drain),
		Ticking:          h.Healthy(),
		Tick:             h.Metrics.RecentTiming(),
		PlayersOnline:    latest.online,
		MaxPlayers:       h.settings.Host.MaxPlayers,
		Online:           slices.DeleteFunc(game.PlayersIn(latest.view), func(p game.PlayerInfo) bool { return !p.Online }),
		Tide:             h.game.PiersIn(latest.view),
		ClockBehindSecs:  max(game.TimeIn(latest.view)-time.Now().Unix(), 0),
		LastDurableDrain: durable.Drain,
		SaveHealthy:      problem == "",
		SaveProblem:      problem,
		LastSavedT:       health.LastSaved.Unix(),
		UnsavedMs:        health.Unsaved.Milliseconds(),
		History:          h.Snapshotter.Health(),
		Backup:           h.Backups.Health(),
		Activity:         h.Activity.Health(),
		Internet:         h.Internet.Health(),
		WebhookProblem:   h.webhook.Problem(),
	}
	if len(h.world.Skipped) > 0 {
		s.LoadedBackup = h.world.From
	}
	s.StopsT, s.StopsWhenEmpty = h.countdown.plan()

	warn := func(check, text, advice string) {
		s.Warnings = append(s.Warnings, text)
		if advice != "" {
			s.Problems = append(s.Problems, admin.Problem{Check: check, Text: text, Advice: advice})
		}
	}
	for _, warning := range h.world.Warnings {
		if warning.Finding == table.MissingPack {
			s.Notices = append(s.Notices, admin.Notice{Check: admin.MissingPackCheck, Text: warning.Text, Advice: warning.Advice})
			warning.Advice = ""
		}
		warn("start", warning.Text, warning.Advice)
	}
	notices, _ := h.storeCheck.result()
	for _, notice := range notices {
		warn("files", notice, "see Recovery in the manual; delete a kept file once you do not need it, and restart")
	}
	return s
}

func (h *Host) addMetrics() {
	m := h.Metrics
	for _, finding := range h.world.Report {
		m.RecordFinding(string(finding.Kind))
	}
	m.Gauge("load_duration_seconds", "How long the load took.", h.world.LoadTime.Seconds)
	m.Gauge("loaded_backup", "1 if the start had to load a previous save.",
		func() float64 { return oneIf(len(h.world.Skipped) > 0) })
	m.Gauge("players_online", "The players who are connected.",
		func() float64 { return float64(h.latest.Load().online) })
	m.Counter("received_bytes_total", "Bytes from WebSockets.", h.traffic.Received.Load)
	m.Counter("sent_bytes_total", "Bytes to WebSockets.", h.traffic.Sent.Load)
	m.Gauge("save_healthy", "1 while saves succeed.",
		func() float64 { return oneIf(h.saveProblem() == "") })
	m.Gauge("oldest_unsaved_change_age_seconds", "0 while everything is on disk.",
		func() float64 { return h.flusher.Health(time.Now()).Unsaved.Seconds() })
	m.Gauge("history_healthy", "1 while snapshots succeed.",
		func() float64 { return oneIf(h.Snapshotter.Health().Problem == "") })
	m.Gauge("history_bytes", "The size of the history.",
		func() float64 { return float64(h.Snapshotter.Health().Bytes) })
	m.Counter("history_snapshots_total", "Automatic snapshots that were made.",
		func() int64 { return h.Snapshotter.Health().Made })
	m.Counter("history_failures_total", "Automatic snapshots that failed.",
		func() int64 { return h.Snapshotter.Health().Failures })
	m.Gauge("activity_healthy", "1 while the activity log is being written.",
		func() float64 { return oneIf(h.Activity.Health().Problem == "") })
	m.Counter("activity_entries_total", "Entries that were written to the activity log.",
		func() int64 { return h.Activity.Health().Written })
	h.addBackupMetrics()
	h.addInternetMetrics()
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
