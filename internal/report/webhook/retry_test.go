package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

// A fakeService answers a Hook's posts and records them. It needs the fake clock of synctest.
type fakeService struct {
	hook  *Hook
	log   strings.Builder
	urls  []string
	posts map[Kind][]time.Duration // since the start
}

// An answer is an HTTP response. With status 0 it is a connection error, and body is the error's text.
type answer struct {
	status           int
	retryAfter, body string
}

// newFakeService returns a service that gives the answer a to the first failures posts, and accepts the rest.
func newFakeService(address string, failures int, a answer) *fakeService {
	s := &fakeService{posts: map[Kind][]time.Duration{}}
	s.hook = New(Target{address, "json", "home", DefaultTopics}, nil, zerolog.New(&s.log))
	began := time.Now()
	s.hook.client.Transport = transport(func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		kind := Kind(strings.Split(string(body), `"`)[3])
		s.posts[kind] = append(s.posts[kind], time.Since(began))
		s.urls = append(s.urls, r.URL.String())
		switch {
		case len(s.urls) > failures:
			return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
		case a.status == 0:
			return nil, errors.New(a.body)
		}
		header := http.Header{"Retry-After": {a.retryAfter}}
		responseBody := io.NopCloser(strings.NewReader(a.body))
		return &http.Response{StatusCode: a.status, Header: header, Body: responseBody}, nil
	})
	return s
}

// run sends the events, and runs the hook for three hours.
func (s *fakeService) run(events ...Event) {
	for _, e := range events {
		s.hook.Send(e)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Hour)
	defer cancel()
	s.hook.Run(ctx)
}

const (
	anyAddress = "http://127.0.0.1/the-secret"
	always     = 1 << 30
)

func TestAnEventOutlastsTwentyRateLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeService(anyAddress, 20, answer{status: 429, retryAfter: "1"})
		s.run(Event{Kind: "saveFailing"})
		if posts := s.posts["saveFailing"]; len(posts) != 21 || posts[20] != 20*time.Second || s.hook.Problem() != "" {
			t.Error(posts, s.hook.Problem())
		}
	})
}

func TestAnEventIsTriedForAnHourWithCappedPausesAndTheNextOneAtOnce(t *testing.T) {
	for a, longestPause := range map[answer]time.Duration{
		{body: "no route"}:                 time.Minute,
		{status: 500}:                      time.Minute,
		{status: 408}:                      time.Minute,
		{status: 429, retryAfter: "soon"}:  time.Minute,
		{status: 429, retryAfter: "0"}:     time.Second,
		{status: 429, retryAfter: "90"}:    90 * time.Second,
		{status: 429, retryAfter: "1e300"}: 10 * time.Minute,
		{status: 503, retryAfter: "Fri, 01 Jan 1999 00:00:00 GMT"}: time.Second,
		{status: 503, retryAfter: "Fri, 01 Jan 2100 00:00:00 GMT"}: 10 * time.Minute,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newFakeService(anyAddress, always, a)
			s.run(Event{Kind: "saveFailing"}, Event{Kind: "saveRecovered"})
			posts := s.posts["saveFailing"]
			var longest time.Duration
			for i := 1; i < len(posts); i++ {
				longest = max(longest, posts[i]-posts[i-1])
			}
			last := posts[len(posts)-1]
			if last < time.Hour || last >= time.Hour+longestPause || longest != longestPause {
				t.Errorf("%+v: tried for %v, with pauses of up to %v", a, last, longest)
			}
			if next := s.posts["saveRecovered"]; len(next) == 0 || next[0] != last {
				t.Errorf("%+v: the next event was not tried at %v", a, last)
			}
		})
	}
}

func TestAJoinThatWaitsToRetryDoesNotDelayAServerEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeService(anyAddress, 1, answer{status: 429, retryAfter: "300"})
		time.AfterFunc(time.Minute, func() { s.hook.Send(Event{Kind: "saveFailing"}) })
		s.run(Event{Kind: Joined, Player: "a"})
		if got := fmt.Sprint(s.posts); got != "map[joined:[0s 5m0s] saveFailing:[1m0s]]" {
			t.Error(got)
		}
	})
}

func TestAJoinIsTriedFourTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeService(anyAddress, always, answer{status: 500})
		s.run(Event{Kind: Joined, Player: "a"}, Event{Kind: Left, Player: "a"})
		if got := fmt.Sprint(s.posts); got != "map[joined:[0s 1s 3s 7s] left:[1m0s 1m1s 1m3s 1m7s]]" {
			t.Error(got)
		}
	})
}

func TestDiscordIsAskedInAVersionThatCountsInSeconds(t *testing.T) {
	for address, want := range map[string]string{
		"https://discord.com/api/webhooks/1/x":                "https://discord.com/api/v10/webhooks/1/x",
		"https://ptb.discordapp.com/api/webhooks/1/x/slack":   "https://ptb.discordapp.com/api/v10/webhooks/1/x/slack",
		"https://discord.com/api/v6/webhooks/1/x?thread_id=2": "https://discord.com/api/v10/webhooks/1/x?thread_id=2",
		"https://discord.com/api/v9/webhooks/1/x":             "https://discord.com/api/v9/webhooks/1/x",
		"https://discord.com/api/v11/webhooks/1/x":            "https://discord.com/api/v11/webhooks/1/x",
		"https://example.org/api/webhooks/1/x":                "https://example.org/api/webhooks/1/x",
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newFakeService(address, 0, answer{})
			s.run(Event{Kind: Started})
			if s.urls[0] != want {
				t.Errorf("%s was posted to %s", address, s.urls[0])
			}
		})
	}
}

func TestAFailureQuotesNeitherTheServiceNorTheURL(t *testing.T) {
	for want, a := range map[string]answer{
		"the service answered 404":   {status: 404, body: "Cannot POST " + anyAddress},
		"the service did not answer": {body: "malformed response " + anyAddress},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newFakeService(anyAddress, always, a)
			s.run(Event{Kind: Started})
			if got := s.hook.Problem(); got != want || !strings.Contains(s.log.String(), `"error":"`+want+`"`) {
				t.Errorf("got %q, want %q; the log has %s", got, want, &s.log)
			}
		})
	}
}

func TestAServiceThatCannotBeReachedIsToldApartByTheCause(t *testing.T) {
	for want, cause := range map[string]error{
		"the service's name could not be looked up": &net.DNSError{Name: "the-secret.example"},
		"the service's certificate is not trusted":  &tls.CertificateVerificationError{},
		syscall.ECONNREFUSED.Error():                &net.OpError{Err: syscall.ECONNREFUSED},
	} {
		if got := whyUnreachable(&url.Error{URL: anyAddress, Err: cause}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
