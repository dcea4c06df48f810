// Package bots is scripted players, for sizing a machine. Each has a connection
// of its own, but they share one mirror of the world: decoding every tick for
// every bot would cost far more than the server spends on sending them.
package bots

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"time"

	"driftlands/internal/protocol"
)

// retryPause keeps a bot that was dropped within the limit on rejoining.
const retryPause = time.Second

// A Plan is a run.
type Plan struct {
	URL    string // of the WebSocket
	Invite string
	Count  int
	// Stay is about how long each bot plays before it leaves for a moment. With 0, none leaves.
	Stay time.Duration
}

// A Swarm is the bots of one run.
type Swarm struct {
	plan  Plan
	world world
	tally tally
}

// New returns a swarm that has not joined yet.
func New(plan Plan) *Swarm { return &Swarm{plan: plan, tally: newTally()} }

// Run plays until ctx ends. It fails early if the server is not there, or will never let the bots in.
func (s *Swarm) Run(ctx context.Context) error {
	playing, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var all sync.WaitGroup
	family := rand.Text()[:4]
	for i := 0; i < s.plan.Count && pause(playing, time.Millisecond); i++ {
		hello := protocol.Hello{Token: rand.Text(), Name: fmt.Sprintf("bot %s-%d", family, i+1), Invite: s.plan.Invite}
		all.Go(func() {
			if err := s.live(playing, hello); err != nil {
				fail(err)
			}
		})
	}
	all.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(playing)
}

func (s *Swarm) live(ctx context.Context, hello protocol.Hello) error {
	for b := (&brain{world: &s.world}); ; {
		visit, leave := context.WithCancel(ctx)
		if s.plan.Stay > 0 {
			time.AfterFunc(around(s.plan.Stay), leave)
		}
		err := s.visit(visit, hello, b)
		left := visit.Err() != nil
		leave()
		if !left {
			closed, _ := errors.AsType[protocol.Close](err)
			if isFinal(closed) || closed.Code == 0 && !s.world.isKnown() {
				return fmt.Errorf("joining %s: %w", s.plan.URL, err)
			}
			s.tally.dropped(closed.Reason)
		}
		if !pause(ctx, retryPause+around(s.plan.Stay/4)) {
			return nil
		}
	}
}

func isFinal(closed protocol.Close) bool {
	return closed.Code >= 4000 && closed != protocol.Full && closed != protocol.TooSlow && closed != protocol.Flooding
}

// around keeps the bots out of step with each other and with the tick.
func around(d time.Duration) time.Duration { return d/2 + mathrand.N(d+1) }

func pause(ctx context.Context, d time.Duration) (whole bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
