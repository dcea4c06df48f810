// Package webhook tells a chat channel or another program what happens. Send
// never waits; the goroutine of Run does the posting. The URL is a secret, and
// stays out of the log.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
)

const (
	queueLength = 64
	// The pause between attempts doubles from a second, so these span 7 s and over an hour.
	chatterAttempts, newsAttempts = 4, 13
	postTimeout                   = 10 * time.Second
	longestWait                   = time.Hour
	// grace is how long Run goes on after its context has ended. With the default
	// stop time-out, that is still within Docker's ten seconds.
	grace = 1500 * time.Millisecond
)

// A Hook is one URL. A nil one takes events and does nothing.
type Hook struct {
	url, format, world string
	log                zerolog.Logger
	client             *http.Client

	// Comings and goings must not crowd out the news that saves are failing.
	news, chatter chan Event
	dropped       atomic.Int64
	problem       atomic.Value
	notBefore     time.Time
}

// New returns nil for no address. With no format, the address decides.
func New(address, format, world string, log zerolog.Logger) *Hook {
	if address == "" {
		return nil
	}
	if format == "" {
		format = formatOf(address)
	}
	return &Hook{
		url: address, format: format, world: world, log: log.Sample(&zerolog.BurstSampler{Burst: 3, Period: time.Minute}),
		// A redirect would turn the POST into a GET that seems to succeed.
		client: &http.Client{Timeout: postTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		news:   make(chan Event, queueLength), chatter: make(chan Event, queueLength),
	}
}

// Send queues an event, or drops it if the queue is full.
func (h *Hook) Send(e Event) {
	if h == nil {
		return
	}
	queue := h.news
	if e.Player != "" {
		queue = h.chatter
	}
	e.T, e.World = time.Now().Unix(), h.world
	select {
	case queue <- e:
	default:
		h.dropped.Add(1)
	}
}

// Problem says why the last post failed, or is "".
func (h *Hook) Problem() (problem string) {
	if h != nil {
		problem, _ = h.problem.Load().(string)
	}
	return problem
}

// Run posts until ctx ends, and then whatever is queued, as far as the grace allows.
func (h *Hook) Run(ctx context.Context) {
	if h == nil {
		return
	}
	defer h.client.CloseIdleConnections()
	posting, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, giveUp) })()
	for posting.Err() == nil {
		e, ok := h.next(ctx)
		if !ok {
			return
		}
		if err := h.deliver(posting, e); err != nil {
			h.log.Warn().Err(err).Str("event", string(e.Kind)).Msg("the webhook failed")
		}
		if n := h.dropped.Swap(0); n > 0 {
			h.log.Warn().Int64("events", n).Msg("the webhook fell behind, and events were dropped")
		}
	}
}

func (h *Hook) next(ctx context.Context) (Event, bool) {
	for len(h.news) == 0 {
		select {
		case e := <-h.news:
			return e, true
		case e := <-h.chatter:
			return e, true
		case <-ctx.Done():
			if len(h.news)+len(h.chatter) == 0 {
				return Event{}, false
			}
		}
	}
	return <-h.news, true
}

func (h *Hook) deliver(ctx context.Context, e Event) (err error) {
	attempts := newsAttempts
	if e.Player != "" {
		attempts = chatterAttempts
	}
	for attempt := range attempts {
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(time.Until(h.notBefore)):
		}
		var status int
		h.notBefore = time.Now().Add(time.Second << attempt)
		if status, err = h.post(ctx, e); err == nil && status >= 300 {
			err = fmt.Errorf("it answers %d", status)
		}
		if h.problem.Store(""); err != nil {
			h.problem.Store(err.Error())
		}
		if status != 0 && status != http.StatusTooManyRequests && status < 500 { // trying again would not help
			h.notBefore = time.Time{}
			return err
		}
	}
	return err
}

func (h *Hook) post(ctx context.Context, e Event) (status int, err error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(e.body(h.format))) // the URL has been checked
	request.Header.Set("Content-Type", "application/json")
	response, err := h.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, failure.Err // without the URL
	}
	defer response.Body.Close()
	after := response.Header.Get("Retry-After")
	if secs, err := strconv.ParseFloat(after, 64); err == nil && secs >= 0 {
		h.notBefore = time.Now().Add(time.Duration(min(secs, longestWait.Seconds()) * float64(time.Second)))
	} else if t, err := http.ParseTime(after); err == nil {
		h.notBefore = time.Now().Add(min(time.Until(t), longestWait))
	}
	return response.StatusCode, nil
}
