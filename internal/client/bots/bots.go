// Package bots runs scripted players, to measure how many players a machine can serve. Each bot has its own
// connection, but all bots share one mirror of the world: decoding every tick for every bot would cost far more
// than the server spends on sending the ticks.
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

// rejoinDelay keeps a disconnected bot within the server's rate limit on joins.
const rejoinDelay = time.Second

// A Options is the settings of one run.
type Options struct {
	URL    string // the server's WebSocket URL
	Invite string
	Count  int
	// Stay is about how long each bot plays before it leaves for a moment. With 0, the bots never leave.
	Stay time.Duration
}

// A Swarm is the bots of one run.
type Swarm struct {
	plan     Options
	world    world
	recorder recorder
}

// New returns a swarm that has not joined yet.
func New(plan Options) *Swarm { return &Swarm{plan: plan, recorder: newRecorder()} }

// Run plays until ctx ends. It fails early if the server cannot be reached, or refuses the bots permanently.
func (s *Swarm) Run(ctx context.Context) error {
	playing, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var all sync.WaitGroup
	runTag := rand.Text()[:4]
	for i := 0; i < s.plan.Count && sleep(playing, time.Millisecond); i++ {
		name := fmt.Sprintf("bot %s-%d", runTag, i+1)
		hello := protocol.Hello{Token: rand.Text(), Name: name, Invite: s.plan.Invite}
		all.Go(func() {
			if err := s.runBot(playing, hello); err != nil {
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

// runBot plays one bot until ctx ends, and rejoins whenever the bot has left or was disconnected.
func (s *Swarm) runBot(ctx context.Context, hello protocol.Hello) error {
	b := &brain{world: &s.world}
	for {
		session, leave := context.WithCancel(ctx)
		if s.plan.Stay > 0 {
			time.AfterFunc(jitter(s.plan.Stay), leave)
		}
		err := s.runSession(session, hello, b)
		left := session.Err() != nil
		leave()
		if !left {
			closed, _ := errors.AsType[protocol.Close](err)
			if isPermanent(closed) || closed.Code == 0 && !s.world.hasMirror() {
				return fmt.Errorf("joining %s: %w", s.plan.URL, err)
			}
			s.recorder.dropped(closed.Reason)
		}
		if !sleep(ctx, rejoinDelay+jitter(s.plan.Stay/4)) {
			return nil
		}
	}
}

// isPermanent reports whether joining again would be refused in the same way.
func isPermanent(closed protocol.Close) bool {
	return closed.Code >= 4000 && closed != protocol.Full && closed != protocol.TooSlow && closed != protocol.Flooding
}

// jitter returns a random duration from d/2 to 3d/2. It keeps the bots out of step with each other and with the tick.
func jitter(d time.Duration) time.Duration { return d/2 + mathrand.N(d+1) }

// sleep waits for d, and returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
