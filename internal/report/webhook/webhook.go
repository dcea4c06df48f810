// Package webhook has the list of the server's events, and posts them to a chat channel or another program.
// Send never blocks; the goroutine of Run does the posting. The URL is a secret, and stays out of the log.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rs/zerolog"
)

const (
	queueLength = 64
	postTimeout = 10 * time.Second

	// A game event is tried gameEventAttempts times. A server event is tried for serverEventRetryPeriod.
	gameEventAttempts      = 4
	serverEventRetryPeriod = time.Hour

	// The pause between two attempts doubles from minPause to maxBackoff, unless Retry-After sets the pause.
	minPause      = time.Second
	maxBackoff    = time.Minute
	maxRetryAfter = 10 * time.Minute

	// shutdownGrace is how long Run goes on after its context has ended. With the default
	// stop time-out, that is still within Docker's ten seconds.
	shutdownGrace = 1500 * time.Millisecond
)

// A Hook posts events to one URL, one at a time, and retries failed posts. A nil Hook accepts events and drops them.
//
// Server events (the topics Server and Health) have a queue of their own, and go before game events (all others).
// A flood of joins or chat therefore cannot crowd out the event that says that saves are failing.
// Chat has a third queue, so that it crowds out no join or tide either.
type Hook struct {
	url, format, world string
	topics             []Topic
	hideSecrets        func(string) string
	log                zerolog.Logger
	client             *http.Client
	absences           absences

	serverEvents, gameEvents, chat chan Event
	dropped                        atomic.Int64 // events that found their queue full, and have not been logged yet
	problem                        atomic.Value // a string; see Problem
}

// A Target is where a world's events go.
type Target struct {
	URL    string // a valid one, or ""
	Format string // "" to choose it from the URL
	World  string
	Topics []Topic // the others are not posted
}

// New returns nil for a target without a URL. The goroutine of Run passes each line of chat through hideSecrets.
func New(target Target, hideSecrets func(string) string, log zerolog.Logger) *Hook {
	if target.URL == "" {
		return nil
	}
	return &Hook{
		url:    withDiscordVersion(target.URL),
		format: cmp.Or(target.Format, formatOf(target.URL)),
		world:  target.World,
		topics: target.Topics,
		log:    log.Sample(&zerolog.BurstSampler{Burst: 3, Period: time.Minute}),
		client: &http.Client{
			Timeout: postTimeout,
			// A redirect would turn the POST into a GET that seems to succeed.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		hideSecrets:  hideSecrets,
		serverEvents: make(chan Event, queueLength),
		gameEvents:   make(chan Event, queueLength),
		chat:         make(chan Event, queueLength),
	}
}

// Send queues an event of the target's topics, or drops it if the queue is full.
// A leave is held back for returnPeriod. If the player is back by then, neither the leave nor the join is posted.
func (h *Hook) Send(e Event) {
	if h == nil || !slices.Contains(h.topics, e.description().Topic) {
		return
	}
	e.T = time.Now().Unix()
	e.World = h.world
	switch {
	case e.Kind == Left:
		h.absences.begin(e, h.enqueue)
	case e.Kind == Joined && h.absences.cancel(e.Player):
	default:
		h.enqueue(e)
	}
}

func (h *Hook) enqueue(e Event) {
	queue := h.serverEvents
	if e.Kind == Said {
		queue = h.chat
	} else if e.isGameEvent() {
		queue = h.gameEvents
	}
	select {
	case queue <- e:
	default:
		h.dropped.Add(1)
	}
}

// Problem says why the last post failed. It returns "" if the last post succeeded.
func (h *Hook) Problem() (problem string) {
	if h != nil {
		problem, _ = h.problem.Load().(string)
	}
	return problem
}

// Run posts events until ctx ends. It then goes on posting the queued events for up to shutdownGrace.
func (h *Hook) Run(ctx context.Context) {
	if h == nil {
		return
	}
	defer h.client.CloseIdleConnections()
	posting, stopPosting := context.WithCancel(context.Background())
	defer stopPosting()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, stopPosting) })()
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

// next waits for an event, and prefers a server event. It returns false when ctx has ended and all queues are empty.
func (h *Hook) next(ctx context.Context) (Event, bool) {
	for len(h.serverEvents) == 0 {
		select {
		case e := <-h.serverEvents:
			return e, true
		case e := <-h.gameEvents:
			return e, true
		case e := <-h.chat:
			return e, true
		case <-ctx.Done():
			h.absences.endAll(h.enqueue)
			if len(h.serverEvents)+len(h.gameEvents)+len(h.chat) == 0 {
				return Event{}, false
			}
		}
	}
	return <-h.serverEvents, true
}

// deliver posts an event, with retries, or logs why it could not. The backoff starts again for each event.
func (h *Hook) deliver(ctx context.Context, e Event) {
	if e.Text != "" {
		e.Text = h.hideSecrets(e.Text)
	}
	began := time.Now()
	backoff := minPause
	for attempt := 1; ; attempt++ {
		failed := h.post(ctx, e)
		if failed == nil {
			h.problem.Store("")
			return
		}
		h.problem.Store(failed.problem)

		exhausted := time.Since(began) >= serverEventRetryPeriod
		if e.isGameEvent() {
			exhausted = attempt == gameEventAttempts
		}
		if !failed.retryable || exhausted || !h.waitToRetry(ctx, e, cmp.Or(failed.retryAfter, backoff)) {
			h.log.Warn().Str(zerolog.ErrorFieldName, failed.problem).Str("event", string(e.Kind)).
				Msg("the webhook failed")
			return
		}
		backoff = min(2*backoff, maxBackoff)
	}
}

// waitToRetry waits before the next attempt at e, and reports false if ctx has ended.
// If e is a game event, server events are delivered during the wait.
func (h *Hook) waitToRetry(ctx context.Context, e Event, length time.Duration) bool {
	var urgent <-chan Event
	if e.isGameEvent() {
		urgent = h.serverEvents
	}
	over := time.After(length)
	for ctx.Err() == nil {
		select {
		case <-over:
			return true
		case serverEvent := <-urgent:
			h.deliver(ctx, serverEvent)
		case <-ctx.Done():
		}
	}
	return false
}

// A failure is an attempt that did not deliver its event.
type failure struct {
	problem    string
	retryable  bool
	retryAfter time.Duration // 0 if the response had no valid Retry-After
}

// post returns nil if the event was accepted.
func (h *Hook) post(ctx context.Context, e Event) *failure {
	body := bytes.NewReader(e.body(h.format))
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, h.url, body) // the URL has been checked
	request.Header.Set("Content-Type", "application/json")
	response, err := h.client.Do(request)
	if err != nil {
		return &failure{problem: whyUnreachable(err), retryable: true}
	}
	defer response.Body.Close()
	status := response.StatusCode
	if status < 300 {
		return nil
	}
	return &failure{
		problem:    fmt.Sprintf("the service answered %d", status),
		retryable:  status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500,
		retryAfter: parseRetryAfter(response.Header.Get("Retry-After")),
	}
}

// whyUnreachable never quotes the error, which may hold the URL or text from the service.
func whyUnreachable(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the service's name could not be looked up"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the service's certificate is not trusted"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return "the service did not answer"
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
