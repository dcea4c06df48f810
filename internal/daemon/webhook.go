package daemon

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"driftlands/internal/base/parallel"
	"driftlands/internal/report/webhook"
)

func (r *run) webhookTarget() webhook.Target {
	target := webhook.Target{URL: string(r.Host.Webhook), Format: string(r.Host.WebhookFormat), World: r.world.Header.WorldName}
	if r.Host.WebhookEvents == nil {
		target.Topics = webhook.DefaultTopics
	}
	for _, topic := range r.Host.WebhookEvents {
		target.Topics = append(target.Topics, webhook.Topic(topic))
	}
	return target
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
func (p *poster) setTarget(target webhook.Target, hideSecrets func(string) string, log zerolog.Logger) bool {
	if p.cancel != nil && reflect.DeepEqual(target, p.target) {
		return false
	}
	p.stop()
	hook := webhook.New(target, hideSecrets, log)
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
