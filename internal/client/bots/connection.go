package bots

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
)

// commandInterval gives about ten commands a second, as many as a busy player sends.
const commandInterval = 90 * time.Millisecond

// idleTimeout is how long a bot waits for a message before it disconnects.
const idleTimeout = 10 * time.Second

var errIdleTimeout = errors.New("the server does not answer")

// A connection is one bot's link to the server. One goroutine runs readLoop, and another runs sendLoop.
// At most one command is in flight: sendLoop waits until readLoop passes it the result.
type connection struct {
	*client.Client
	swarm   *Swarm
	results chan protocol.Result

	mu       sync.Mutex
	bag      inventory
	inFlight string      // the type of the command in flight, or ""
	sentAt   time.Time   // when that command was sent
	unsaved  []bagChange // the oldest first
}

// A bagChange is a change to the bot's bag that the server has broadcast, and not yet reported as durable.
type bagChange struct {
	drain int64
	at    time.Time
}

// runSession joins the server, and plays until ctx ends or the connection fails.
func (s *Swarm) runSession(ctx context.Context, hello protocol.Hello, b *brain) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	idleTimer := time.AfterFunc(idleTimeout, func() { cancel(errIdleTimeout) })
	defer func() {
		idleTimer.Stop()
		err = cmp.Or(context.Cause(ctx), err)
		cancel(nil)
	}()
	hello.Compact = true
	c, err := client.Dial(ctx, s.plan.URL, hello)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	conn := &connection{Client: c, swarm: s, results: make(chan protocol.Result, 1)}
	playerKey := c.Welcome.You
	c.Row("carries", playerKey, &conn.bag)
	mirror := c.Mirror
	c.Mirror = nil
	if err := s.world.applyWelcome(mirror); err != nil {
		return errors.Join(err, c.Close())
	}
	s.recorder.addOnline(1)
	defer s.recorder.addOnline(-1)

	playing, stop := context.WithCancel(ctx)
	var sender sync.WaitGroup
	b.playerKey = playerKey
	sender.Go(func() { conn.sendLoop(playing, b) })
	err = conn.readLoop(playerKey, mirror.Welcome.RunID, idleTimer)
	stop()
	_ = c.Close()
	sender.Wait()
	if conn.inFlight != "" {
		s.recorder.abandoned(time.Since(conn.sentAt))
	}
	return err
}

func (conn *connection) sendLoop(ctx context.Context, b *brain) {
	for sleep(ctx, jitter(commandInterval)) {
		conn.mu.Lock()
		bag := conn.bag
		conn.mu.Unlock()
		kind, fields := b.nextCommand(bag, time.Now())
		if kind == "" {
			continue
		}
		conn.mu.Lock()
		conn.inFlight = kind
		conn.sentAt = time.Now()
		conn.mu.Unlock()
		if _, err := conn.Send(kind, fields); err != nil {
			return // readLoop fails too, and reports the cause
		}
		select {
		case result := <-conn.results:
			b.handleResult(kind, result)
		case <-ctx.Done():
		}
	}
}

func (conn *connection) readLoop(playerKey, run string, idleTimer *time.Timer) error {
	for {
		message, err := conn.Read()
		if err != nil {
			return err
		}
		now := time.Now()
		idleTimer.Reset(idleTimeout)
		var tick protocol.Tick
		var carries map[string]inventory
		if protocol.IsCompact(message) {
			if tick, err = protocol.ParseCompactTick(message, func(protocol.Motion) {}); err != nil {
				return err
			}
		} else {
			decodeMember(message, `"drain":`, &tick.Drain)
			decodeMember(message, `"durable":`, &tick.Durable)
			decodeMember(message, `"results":`, &tick.Results)
			decodeMember(message, `"carries":`, &carries)
		}
		if err := conn.swarm.world.apply(tick.Drain, message); err != nil {
			return err
		}
		conn.swarm.recorder.received(len(message), run, tick.Drain, now)
		conn.recordTick(tick, carries, playerKey, now)
	}
}

// recordTick passes a tick's results to sendLoop, updates the bag, and records the latencies.
func (conn *connection) recordTick(tick protocol.Tick, carries map[string]inventory, playerKey string, now time.Time) {
	conn.mu.Lock()
	defer conn.mu.Unlock()
	for _, result := range tick.Results {
		conn.swarm.recorder.answered(conn.inFlight, result, now.Sub(conn.sentAt))
		conn.inFlight = ""
		conn.results <- result
	}
	if bag, changed := carries[playerKey]; changed {
		conn.bag = bag
		conn.unsaved = append(conn.unsaved, bagChange{tick.Drain, now})
	}
	for len(conn.unsaved) > 0 && conn.unsaved[0].drain <= tick.Durable {
		conn.swarm.recorder.saved(now.Sub(conn.unsaved[0].at))
		conn.unsaved = conn.unsaved[1:]
	}
}

// decodeMember finds a quoted key in a message and decodes its value, without parsing the rest. A text search is
// safe here: quotes inside strings are escaped, and no row has any of the keys that readLoop asks for.
func decodeMember(message []byte, key string, v any) {
	if _, rest, found := bytes.Cut(message, []byte(key)); found {
		_ = json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(rest)), v) // world.apply reports bad JSON
	}
}
