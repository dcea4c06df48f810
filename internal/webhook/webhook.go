// Package webhook tells a chat channel or another program what happens. Send
// never waits; the goroutine of Run does the posting. The URL is a secret, and
// stays out of the log.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
)

const (
	queueLength = 64
	postTimeout = 10 * time.Second

	// A join or a leave is tried chatterAttempts times, and any other event for newsRetryPeriod.
	chatterAttempts = 4
	newsRetryPeriod = time.Hour

	// The pause between two attempts doubles from minPause to maxBackoff, unless Retry-After asks for another.
	minPause      = time.Second
	maxBackoff    = time.Minute
	maxRetryAfter = 10 * time.Minute

	// grace is how long Run goes on after its context has ended. With the default
	// stop time-out, that is still within Docker's ten seconds.
	grace = 1500 * time.Millisecond
)

// A Hook is one URL. A nil one takes events and does nothing.
type Hook struct {
	url, format, world string
	log                zerolog.Logger
	client             *http.Client
	redactor           redactor

	// Comings and goings must not crowd out the news that saves are failing.
	news, chatter chan Event
	dropped       atomic.Int64
	problem       atomic.Value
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
		url: withDiscordVersion(address), format: format, world: world, redactor: newRedactor(address),
		log: log.Sample(&zerolog.BurstSampler{Burst: 3, Period: time.Minute}),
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
	if e.isChatter() {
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
		h.deliver(posting, e)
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

// deliver posts an event or logs why it could not. Its first attempt is at once, whatever became of earlier events.
func (h *Hook) deliver(ctx context.Context, e Event) {
	began := time.Now()
	backoff := minPause
	for attempt := 1; ; attempt++ {
		failed := h.post(ctx, e)
		if failed == nil {
			h.problem.Store("")
			return
		}
		h.problem.Store(failed.problem)

		exhausted := time.Since(began) >= newsRetryPeriod
		if e.isChatter() {
			exhausted = attempt == chatterAttempts
		}
		if !failed.retryable || exhausted || !h.pause(ctx, e, cmp.Or(failed.retryAfter, backoff)) {
			h.log.Warn().Str(zerolog.ErrorFieldName, failed.problem).Str("event", string(e.Kind)).Msg("the webhook failed")
			return
		}
		backoff = min(2*backoff, maxBackoff)
	}
}

// pause waits before the next attempt at e, and reports false if ctx has ended.
// While a join or a leave waits, it delivers the other events.
func (h *Hook) pause(ctx context.Context, e Event, length time.Duration) bool {
	var overtaking <-chan Event
	if e.isChatter() {
		overtaking = h.news
	}
	over := time.After(length)
	for ctx.Err() == nil {
		select {
		case <-over:
			return true
		case news := <-overtaking:
			h.deliver(ctx, news)
		case <-ctx.Done():
		}
	}
	return false
}

// A failure is an attempt that did not deliver its event.
type failure struct {
	problem    string
	retryable  bool
	retryAfter time.Duration // 0 if the other end did not say
}

// post returns nil if the event was accepted.
func (h *Hook) post(ctx context.Context, e Event) *failure {
	body := bytes.NewReader(e.body(h.format))
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, h.url, body) // the URL has been checked
	request.Header.Set("Content-Type", "application/json")
	response, err := h.client.Do(request)
	if err != nil {
		cause := errors.Unwrap(err) // the outer error only adds the URL
		return &failure{problem: h.redactor.redact(cause.Error()), retryable: true}
	}
	defer response.Body.Close()
	status := response.StatusCode
	if status < 300 {
		return nil
	}
	problem := fmt.Sprintf("it answers %d", status)
	if reason := h.redactor.redact(reasonIn(response.Body)); reason != "" {
		problem += ": " + reason
	}
	return &failure{
		problem:    problem,
		retryable:  status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500,
		retryAfter: parseRetryAfter(response.Header.Get("Retry-After")),
	}
}

// parseRetryAfter returns a pause from minPause to maxRetryAfter, or 0 if the header is neither seconds nor a date.
func parseRetryAfter(header string) time.Duration {
	if secs, err := strconv.ParseFloat(header, 64); err == nil && secs >= 0 {
		secs = min(secs, maxRetryAfter.Seconds())
		return max(time.Duration(secs*float64(time.Second)), minPause)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(time.Until(date), minPause), maxRetryAfter)
	}
	return 0
}
