package daemon

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/parallel"
	"driftlands/internal/game"
	"driftlands/internal/report/health"
	"driftlands/internal/report/webhook"
)

// announce tells the webhook that the run begins. The players whom a handover has disconnected count as having left,
// so the webhook says nothing of those who are back soon.
func (r *run) announce(disconnected []game.PlayerInfo) {
	d := r.daemon
	target := webhook.Target{URL: string(r.Host.Webhook), Format: string(r.Host.WebhookFormat), World: r.world.Header.WorldName}
	if d.webhook.setTarget(target, d.log) {
		d.alarms = health.NewAlarms(d.log, d.webhook.Send) // a new webhook must be told of the alarms again
	}
	d.webhook.Send(webhook.Event{Kind: r.began})
	for _, player := range disconnected {
		d.webhook.Send(webhook.Event{Kind: webhook.Left, Player: player.Key, Name: player.Name})
	}
	r.Watch(time.Now())
}

// PlayerEvent implements host.Observer.
func (r *run) PlayerEvent(e webhook.Event) { r.daemon.webhook.Send(e) }

// Watch implements host.Observer.
func (r *run) Watch(now time.Time) { r.daemon.alarms.Update(r.state(), now) }

// Stopped implements host.Observer. The last posts go out while the run waits for its last snapshot and archive.
func (r *run) Stopped(failure error) {
	kind := webhook.Stopped
	if failure != nil {
		kind = webhook.StoppedUnsaved
	}
	r.daemon.webhook.Send(webhook.Event{Kind: kind})
	r.daemon.webhook.stop()
	r.daemon.gamePort.close(0)
}

// A poster runs the webhook for the life of the process. It keeps its Hook, and so the waiting events, until a reload
// changes the target. Any goroutine may call Send and Problem.
type poster struct {
	hook    atomic.Pointer[webhook.Hook]
	target  webhook.Target
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (p *poster) Send(e webhook.Event) { p.hook.Load().Send(e) }

func (p *poster) Problem() string { return p.hook.Load().Problem() }

// setTarget reports whether the target is a new one.
func (p *poster) setTarget(target webhook.Target, log zerolog.Logger) bool {
	if p.cancel != nil && target == p.target {
		return false
	}
	p.stop()
	hook := webhook.New(target, log)
	ctx, cancel := context.WithCancel(context.Background())
	p.hook.Store(hook)
	p.target = target
	p.cancel = cancel
	p.running.Go(func() {
		if bug := parallel.Catch(func() { hook.Run(ctx) }); bug != nil {
			log.Error().Err(bug).Msg("the webhook was stopped by a bug, please report it")
		}
	})
	return true
}

// stop gives the waiting events a last moment to be posted. It does not wait for them.
func (p *poster) stop() {
	if p.cancel != nil {
		p.cancel()
	}
}

func (p *poster) close() {
	p.stop()
	p.running.Wait()
}
