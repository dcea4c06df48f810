package host

import (
	"context"
	"fmt"
	"sync"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
)

// reminders are the seconds before a planned stop at which players hear of it again.
var reminders = []int64{1, 2, 3, 5, 10, 30, 60, 120, 300, 600, 1800, 3600}

// A countdown is a stop that the operator has planned.
type countdown struct {
	mu        sync.Mutex
	at        time.Time // or zero
	told      int64     // the seconds that were left when players last heard
	whenEmpty bool
	online    int
}

// Stop implements admin.Server.
func (h *Host) Stop(ctx context.Context, plan admin.StopRequest) error {
	if plan == (admin.StopRequest{}) {
		h.quit()
		select {
		case <-h.ended:
			return h.failure
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if h.stopping.Load() {
		return errStopping
	}
	c := &h.countdown
	c.mu.Lock()
	defer c.mu.Unlock()
	wasPlanned := c.whenEmpty || !c.at.IsZero()
	c.at, c.told, c.whenEmpty = time.Time{}, plan.InSecs, plan.WhenEmpty
	if plan.InSecs > 0 {
		c.at = time.Now().Add(time.Duration(plan.InSecs) * time.Second)
	}
	if c.tell(h, plan.InSecs); plan.Cancel && wasPlanned {
		h.announce("The server stays on after all.")
	}
	return nil
}

func (h *Host) countDown(now time.Time) {
	c := &h.countdown
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.whenEmpty && h.latest.Load().online == 0 || !c.at.IsZero() && !now.Before(c.at) {
		h.quit()
		return
	}
	online := h.latest.Load().online
	if online > c.online { // a newcomer has not heard
		c.tell(h, int64(c.at.Sub(now).Round(time.Second).Seconds()))
	}
	c.online = online
	for _, secs := range reminders {
		if secs < c.told && c.at.Sub(now) <= time.Duration(secs)*time.Second {
			c.told = secs
			c.tell(h, secs)
		}
	}
}

func (c *countdown) tell(h *Host, secsLeft int64) {
	if c.whenEmpty {
		h.announce("The server stops when the last of you leaves.")
	} else if !c.at.IsZero() && secsLeft > 0 {
		h.announce("The server stops in " + inWords(secsLeft) + ".")
	}
}

func (h *Host) announce(text string) {
	h.queue.Push(operator, protocol.Input{Connection: operator, Action: game.Announce{Text: text}})
}

func inWords(secs int64) string {
	n, unit := secs, "second"
	if secs%3600 == 0 {
		n, unit = secs/3600, "hour"
	} else if secs%60 == 0 || secs > 300 {
		n, unit = secs/60, "minute"
	}
	if n > 1 {
		unit += "s"
	}
	return fmt.Sprint(n, " ", unit)
}
