package net

import (
	"testing"

	"driftlands/internal/protocol"
)

func TestAnOutboxHoldsFourMiBAtMost(t *testing.T) {
	o := newOutbox("c", "p")
	o.pushWelcome(&Welcome{})
	for drain := range int64(5) {
		if o.isClosed() {
			t.Fatalf("closed with %d MiB", drain)
		}
		o.push(Frame{Drain: drain, Shared: make([]byte, 1<<20)})
	}
	if o.reason != protocol.TooSlow || o.frames != nil {
		t.Errorf("with 5 MiB it is %v, and holds %d frames", o.reason, len(o.frames))
	}
}

func TestTicksAgeOnlyOnceTheWelcomeIsOut(t *testing.T) {
	o, drain := newOutbox("c", "p"), int64(0)
	pushFor := func(drains int) bool {
		for range drains {
			drain++
			o.push(Frame{Drain: drain})
		}
		return !o.isClosed()
	}
	o.pushWelcome(&Welcome{})
	o.Take()
	if !pushFor(3000) {
		t.Fatal("closed during the welcome")
	}
	o.Take()
	if !pushFor(500) || pushFor(1) {
		t.Errorf("after the welcome it is %v at drain %d", o.reason, drain)
	}
}
