package daemon

import (
	"slices"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/report/health"
	"driftlands/internal/report/webhook"
	"driftlands/internal/table"
)

// publish tells the webhook and the event streams. It does not block, and any goroutine may call it.
func (d *daemon) publish(e webhook.Event) {
	d.webhook.Send(e)
	d.streams.Send(e)
}

// announce publishes that the run begins. The players whom a handover has disconnected count as having left,
// so nothing is said of those who are back soon.
func (r *run) announce(disconnected []game.PlayerInfo) {
	d := r.daemon
	d.streams.SetWorld(r.world.Header.WorldName)
	if d.webhook.setTarget(r.webhookTarget(), r.world.Access.HideSecrets, d.log) {
		d.alarms = health.NewAlarms(d.log, d.publish) // a new webhook must be told of the alarms again
	}
	d.publish(webhook.Event{Kind: r.began})
	for _, player := range disconnected {
		left := webhook.Event{Kind: webhook.Left, Player: player.Key, Name: player.Name}
		d.webhook.Send(left)
		d.streams.HoldLeave(left)
	}
	r.Watch(time.Now())
}

// GameEvent implements host.Observer.
func (r *run) GameEvent(e protocol.Event, view table.View) {
	switch e.Type {
	case protocol.Joined, protocol.Left, protocol.Said, protocol.LandDocked, protocol.LandDiscovered:
	case protocol.LandLeaving:
		if r.daemon.leavingLands[e.Docking] {
			return // each run warns its players again
		}
		r.daemon.leavingLands[e.Docking] = true
	case protocol.LandDeparted:
		delete(r.daemon.leavingLands, e.Docking)
	default:
		return
	}
	r.daemon.publish(webhook.Event{
		Kind:       webhook.Kind(e.Type),
		Player:     e.By,
		Name:       game.NameIn(view, e.By),
		Text:       e.Text,
		Land:       r.Game.Lands[content.ID(e.TemplateID)].Name,
		TemplateID: e.TemplateID,
	})
}

// Watch implements host.Observer.
func (r *run) Watch(now time.Time) {
	d := r.daemon
	state := r.state()
	d.alarms.Update(state, now)
	var failing []string
	for _, problem := range state.Find(health.Problem) {
		failing = append(failing, problem.Check)
	}
	if failing = slices.Compact(failing); !slices.Equal(failing, d.failingChecks) {
		d.failingChecks = failing
		d.publish(webhook.Event{Kind: webhook.HealthChanged, Failing: failing})
	}
}

// Stopped implements host.Observer. The last posts go out while the run waits for its last snapshot and archive.
func (r *run) Stopped(failure error) {
	kind := webhook.Stopped
	if failure != nil {
		kind = webhook.StoppedUnsaved
	}
	r.daemon.publish(webhook.Event{Kind: kind})
	r.daemon.webhook.stop()
	r.daemon.gamePort.close(0)
}
