package stream

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"driftlands/internal/report/webhook"
)

func subscribe(t *testing.T, h *Hub, owner string) *Stream {
	t.Helper()
	s, err := h.Subscribe(owner)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// queued takes the events that wait in a stream.
func queued(s *Stream) string {
	var events []string
	for len(s.Events()) > 0 {
		e := <-s.Events()
		events = append(events, string(e.Kind)+" "+e.Player)
	}
	return strings.Join(events, ", ")
}

func TestAReaderWhoFallsBehindGetsNoGapAndHoldsUpNobody(t *testing.T) {
	var h Hub
	slow, quick := subscribe(t, &h, "slow"), subscribe(t, &h, "quick")
	for i := range 2 * queueLength {
		h.Send(webhook.Event{Kind: webhook.Said, Text: fmt.Sprint(i)})
		if e := <-quick.Events(); e.Text != fmt.Sprint(i) {
			t.Fatalf("event %d is %q", i, e.Text)
		}
	}
	count := 0
	for e := range slow.Events() {
		if e.Text != fmt.Sprint(count) {
			t.Fatalf("event %d is %q", count, e.Text)
		}
		count++
	}
	if count != queueLength {
		t.Errorf("the slow reader got %d events", count)
	}
}

func TestCoHostsCannotTakeTheOperatorsStreams(t *testing.T) {
	var h Hub
	var last *Stream
	for i := range maxShared {
		last = subscribe(t, &h, fmt.Sprint("bot", i/maxPerOwner))
	}
	for range maxPerOwner {
		subscribe(t, &h, Operator)
	}
	h.EndStreamsOf(last.owner) // their connections are still open
	for owner, want := range map[string]error{Operator: errTooManyOfOne, "bot0": errTooManyOfOne, "new": errTooManyShared} {
		if _, err := h.Subscribe(owner); !errors.Is(err, want) {
			t.Errorf("%q: %v", owner, err)
		}
	}
	last.Close()
	subscribe(t, &h, "new")
}

func TestAHandoverShowsOnlyThoseWhoStayAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var h Hub
		before := subscribe(t, &h, Operator)
		for _, player := range []string{"ada", "bo", "cy"} {
			h.HoldLeave(webhook.Event{Kind: webhook.Left, Player: player})
		}
		after := subscribe(t, &h, Operator)
		h.Send(webhook.Event{Kind: webhook.Joined, Player: "ada"})
		h.Send(webhook.Event{Kind: webhook.Joined, Player: "cy"})
		h.Send(webhook.Event{Kind: webhook.Left, Player: "cy"})
		began := time.Now()
		if got := queued(before); got != "left cy" {
			t.Errorf("at once: %s", got)
		}
		if e := <-before.Events(); e.Player != "bo" || time.Since(began) != returnPeriod {
			t.Errorf("after %v: %+v", time.Since(began), e)
		}
		synctest.Wait()
		h.Send(webhook.Event{Kind: webhook.Joined, Player: "bo"})
		if got := queued(before); got != "joined bo" {
			t.Errorf("later: %s", got)
		}
		if got := queued(after); got != "joined ada, joined cy, left cy, joined bo" {
			t.Errorf("a stream from after the handover: %s", got)
		}
	})
}
