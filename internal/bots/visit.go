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

// thinkPeriod makes about ten commands a second, which is a busy player's.
const thinkPeriod = 90 * time.Millisecond

// silenceLimit is how long a server may say nothing before it counts as gone.
const silenceLimit = 10 * time.Second

var errSilent = errors.New("the server does not answer")

// A line is one connection of a bot. One goroutine listens, and another plays.
type line struct {
	*client.Client
	swarm   *Swarm
	results chan protocol.Result

	mu      sync.Mutex
	carry   carry
	kind    string // of the one command in flight, if there is one
	sent    time.Time
	unsaved []confirmation
}

type confirmation struct {
	drain int64
	at    time.Time
}

func (s *Swarm) visit(ctx context.Context, hello protocol.Hello, b *brain) (err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	silence := time.AfterFunc(silenceLimit, func() { giveUp(errSilent) })
	defer func() {
		silence.Stop()
		err = cmp.Or(context.Cause(ctx), err)
		giveUp(nil)
	}()
	c, err := client.Dial(ctx, s.plan.URL, hello)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	l, you := &line{Client: c, swarm: s, results: make(chan protocol.Result, 1)}, c.Welcome.You
	c.Row("carries", you, &l.carry)
	mirror := c.Mirror
	c.Mirror = nil
	if err := s.world.adopt(mirror); err != nil {
		return errors.Join(err, c.Close())
	}
	s.tally.joined(1)
	defer s.tally.joined(-1)

	playing, stop := context.WithCancel(ctx)
	var player sync.WaitGroup
	b.you = you
	player.Go(func() { l.play(playing, b) })
	err = l.listen(you, mirror.Welcome.RunID, silence)
	stop()
	_ = c.Close()
	if player.Wait(); l.kind != "" {
		s.tally.abandoned(time.Since(l.sent))
	}
	return err
}

func (l *line) play(ctx context.Context, b *brain) {
	for pause(ctx, around(thinkPeriod)) {
		l.mu.Lock()
		bag := l.carry
		l.mu.Unlock()
		kind, fields := b.think(bag, time.Now())
		if kind == "" {
			continue
		}
		l.mu.Lock()
		l.kind, l.sent = kind, time.Now()
		l.mu.Unlock()
		if _, err := l.Send(kind, fields); err != nil {
			return // the listener finds out why
		}
		select {
		case result := <-l.results:
			b.learn(kind, result)
		case <-ctx.Done():
		}
	}
}

func (l *line) listen(you, run string, silence *time.Timer) error {
	for {
		message, err := l.Read()
		if err != nil {
			return err
		}
		now := time.Now()
		silence.Reset(silenceLimit)
		var drain, durable int64
		var results []protocol.Result
		var carries map[string]carry
		member(message, `"drain":`, &drain)
		member(message, `"durable":`, &durable)
		member(message, `"results":`, &results)
		member(message, `"carries":`, &carries)
		if err := l.swarm.world.apply(drain, message); err != nil {
			return err
		}
		l.swarm.tally.received(len(message), run, drain, now)
		l.note(drain, durable, results, carries, you, now)
	}
}

func (l *line) note(drain, durable int64, results []protocol.Result, carries map[string]carry, you string, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, result := range results {
		l.swarm.tally.answered(l.kind, result, now.Sub(l.sent))
		l.kind = ""
		l.results <- result
	}
	if bag, changed := carries[you]; changed {
		l.carry, l.unsaved = bag, append(l.unsaved, confirmation{drain, now})
	}
	for len(l.unsaved) > 0 && l.unsaved[0].drain <= durable {
		l.swarm.tally.saved(now.Sub(l.unsaved[0].at))
		l.unsaved = l.unsaved[1:]
	}
}

// member decodes one value without reading the rest. Its quoted key cannot be
// inside a string, where quotes are escaped, and no row has such a key.
func member(message []byte, key string, v any) {
	if _, rest, found := bytes.Cut(message, []byte(key)); found {
		_ = json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(rest)), v) // world.apply finds bad JSON
	}
}
