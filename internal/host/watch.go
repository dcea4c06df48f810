package host

import (
	"context"
	"errors"
	"slices"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/store"
	"driftlands/internal/table"
	"driftlands/internal/webhook"
)

// What the operator gets to see: the log, the webhook, the status and the metrics.

const watchPeriod = 250 * time.Millisecond

// report ends a tick, and like the rest of it waits for nothing.
func (h *Host) report(inputs int, outcome protocol.Outcome, view table.View) {
	h.Metrics.Drained(inputs, outcome)
	h.pending.deliver(outcome.Results)
	for _, loss := range outcome.Losses {
		h.log.Info().Str("player", loss.Player).Str("name", loss.Name).Str("what", loss.What).
			Str("instance", loss.Instance).Int64("count", loss.Count).Msg("player " + loss.How)
	}
	for _, event := range outcome.Events {
		if event.Type == protocol.Joined || event.Type == protocol.Left {
			h.webhook.Send(webhook.Event{Kind: webhook.Kind(event.Type), Player: event.By, Name: game.NameIn(view, event.By)})
		}
	}
}

// watch sees to what has no tick of its own, until ctx ends.
func (h *Host) watch(ctx context.Context) {
	ticker := time.NewTicker(watchPeriod)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			h.countDown(now)
			if problem := h.world.Store.Problem(); errors.Is(problem, persist.ErrLost) {
				h.quit() // the final flush is refused, and says so
			} else if errors.Is(problem, store.ErrBehind) {
				if !failing {
					h.log.Warn().Err(problem).Msg("writing the whole world again")
				}
				_, _ = h.Apply(ctx, game.Checkpoint{}) // it fails only at a stop, which flushes too
			}
			if isFailing := h.saveProblem() != ""; isFailing && !failing {
				h.webhook.Send(webhook.Event{Kind: webhook.SaveFailing})
			} else if failing && !isFailing {
				h.webhook.Send(webhook.Event{Kind: webhook.SaveRecovered})
			} else {
				continue
			}
			failing = !failing
		}
	}
}

// Status implements admin.Server.
func (h *Host) Status() admin.Status {
	durable, health, latest := h.flusher.Durable(), h.flusher.Health(time.Now()), h.latest.Load()
	problem := h.saveProblem()
	s := admin.Status{
		Running: true, Version: h.version, WorldID: string(h.world.Header.WorldID), WorldName: h.world.Header.WorldName, StartedT: h.started.Unix(),
		Drain: max(latest.drain, durable.Drain), Ticking: h.Healthy(), Tick: h.Metrics.Recent(),
		PlayersOnline: latest.online, MaxPlayers: h.settings.Host.MaxPlayers, Tide: h.game.PiersIn(latest.view),
		Online:           slices.DeleteFunc(game.PlayersIn(latest.view), func(p game.PlayerInfo) bool { return !p.Online }),
		LastDurableDrain: durable.Drain, SaveHealthy: problem == "", SaveProblem: problem,
		LastSavedT: health.LastSaved.Unix(), UnsavedMs: health.Unsaved.Milliseconds(),
		History: h.Snapshotter.Health(), WebhookProblem: h.webhook.Problem(), ContentHash: h.contentHash,
		ClockBehindSecs: max(game.TimeIn(latest.view)-time.Now().Unix(), 0),
	}
	for _, warning := range h.world.Warnings {
		s.Warnings = append(s.Warnings, warning.Text)
		if warning.Advice != "" {
			s.Problems = append(s.Problems, admin.Problem{Check: "start", Text: warning.Text, Advice: warning.Advice})
		}
	}
	if len(h.world.Skipped) > 0 {
		s.LoadedBackup = h.world.From
	}
	h.countdown.mu.Lock()
	defer h.countdown.mu.Unlock()
	if s.StopsWhenEmpty = h.countdown.whenEmpty; !h.countdown.at.IsZero() {
		s.StopsT = h.countdown.at.Unix()
	}
	return s
}

// Forecast implements admin.Server.
func (h *Host) Forecast() []game.Forecast { return h.game.ForecastIn(h.View(), time.Now().Unix()) }

func (h *Host) addMetrics() {
	m := h.Metrics
	for _, finding := range h.world.Report {
		m.Found(string(finding.Kind))
	}
	m.Gauge("load_duration_seconds", "How long the load took.", h.world.LoadTime.Seconds)
	m.Gauge("loaded_backup", "1 if the start had to load a backup.", func() float64 { return oneIf(len(h.world.Skipped) > 0) })
	m.Gauge("players_online", "The players who are connected.", func() float64 { return float64(h.latest.Load().online) })
	m.Counter("received_bytes_total", "Bytes from WebSockets.", h.traffic.Received.Load)
	m.Counter("sent_bytes_total", "Bytes to WebSockets.", h.traffic.Sent.Load)
	m.Gauge("save_healthy", "1 while saves succeed.", func() float64 { return oneIf(h.saveProblem() == "") })
	m.Gauge("oldest_unsaved_change_age_seconds", "0 while everything is on disk.", func() float64 { return h.flusher.Health(time.Now()).Unsaved.Seconds() })
	m.Gauge("history_healthy", "1 while snapshots succeed.", func() float64 { return oneIf(h.Snapshotter.Health().Problem == "") })
	m.Gauge("history_bytes", "The size of the history.", func() float64 { return float64(h.Snapshotter.Health().Bytes) })
	m.Counter("history_snapshots_total", "Automatic snapshots that were made.", func() int64 { return h.Snapshotter.Health().Made })
	m.Counter("history_failures_total", "Automatic snapshots that failed.", func() int64 { return h.Snapshotter.Health().Failures })
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
