package daemon

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/host"
)

const (
	countdownPeriod = 100 * time.Millisecond
	// reconnectGrace is how long players get to come back after a handover, before the server counts as empty.
	reconnectGrace = 30 * time.Second
)

// reminders are the seconds before a planned stop or a restore at which players hear of it again.
var reminders = []int64{1, 2, 3, 5, 10, 30, 60, 120, 300, 600, 1800, 3600}

// A plannedStop has either a time or whenEmpty.
type plannedStop struct {
	at        time.Time
	whenEmpty bool
}

// Stop implements admin.Server. A stop at once waits for the world to be unlocked, so that the next command can have it.
func (r *run) Stop(ctx context.Context, request admin.StopRequest) error {
	d := r.daemon
	switch {
	case request == admin.StopRequest{}:
		d.stop()
		select {
		case <-d.released:
			return d.failure
		case <-ctx.Done():
			return ctx.Err()
		}
	case r.host.IsStopping():
		return host.ErrStopping
	case request.Cancel:
		if d.plannedStop.Swap(nil) != nil {
			r.host.Announce("The server stays on after all.")
		}
		return nil
	}
	plan := &plannedStop{whenEmpty: request.WhenEmpty}
	if request.InSecs > 0 {
		plan.at = time.Now().Add(time.Duration(request.InSecs) * time.Second)
	}
	d.plannedStop.Store(plan)
	r.host.Announce(plan.announcement(request.InSecs))
	go d.countDown(plan, request.InSecs)
	return nil
}

// countDown reminds the players of a plan until its time has come, and then stops the server.
// It returns early if another plan takes that one's place.
func (d *daemon) countDown(plan *plannedStop, announcedSecs int64) {
	r := d.current.Load()
	wereOnline := r.host.Online()
	var emptyFrom time.Time
	for d.pause(countdownPeriod) && d.plannedStop.Load() == plan {
		now := time.Now()
		if next := d.current.Load(); next != r {
			r = next
			wereOnline = 0
			emptyFrom = now.Add(reconnectGrace)
		}
		online := r.host.Online()
		left := plan.at.Sub(now)
		reminder := nextReminder(announcedSecs)
		switch {
		case plan.whenEmpty && online == 0 && now.After(emptyFrom), !plan.whenEmpty && left <= 0:
			d.stop()
			return
		case !plan.whenEmpty && left <= time.Duration(reminder)*time.Second:
			announcedSecs = reminder
			r.host.Announce(plan.announcement(reminder))
		case online > wereOnline:
			r.host.Announce(plan.announcement(max(int64(left.Round(time.Second).Seconds()), 1)))
		}
		wereOnline = online
	}
}

func (p *plannedStop) announcement(secsLeft int64) string {
	if p.whenEmpty {
		return "The server stops when the last of you leaves."
	}
	return "The server stops in " + inWords(secsLeft) + "."
}

// A restoreCountdown belongs to whoever takes it out of daemon.countdown: the restore at its end, or a cancellation.
type restoreCountdown struct {
	admin.Countdown
	ended chan struct{} // closed when another restore may begin
}

// warnOfRestore counts down in the players' chat. It returns nil when the time is up, and the restore may go ahead.
func (r *run) warnOfRestore(ctx context.Context, order admin.Restore, ended chan struct{}) (err error) {
	d, snapshot := r.daemon, order.Plan.Snapshot
	at := time.Now().Add(time.Duration(order.InSecs) * time.Second)
	countdown := &restoreCountdown{
		Countdown: admin.Countdown{SnapshotID: snapshot.ID, SnapshotT: snapshot.CreatedT, EndsT: at.Unix(), By: order.By},
		ended:     ended,
	}
	d.countdown.Store(countdown)
	order.OnCountdown()
	announce := func(secs int64) {
		age := display.Age(time.Since(time.Unix(snapshot.CreatedT, 0)))
		r.host.Announce(fmt.Sprintf("In %s, the world goes back to how it was %s ago.", inWords(secs), age))
	}

	reminder, wereOnline := nextReminder(order.InSecs), r.host.Online()
	announce(order.InSecs)
	for err == nil && time.Until(at) > 0 && d.countdown.Load() == countdown {
		left, online := time.Until(at), r.host.Online()
		if left <= time.Duration(reminder)*time.Second {
			announce(reminder)
			reminder = nextReminder(reminder)
		} else if online > wereOnline {
			announce(max(int64(left.Round(time.Second).Seconds()), 1))
		}
		wereOnline = online
		if !d.pause(min(left, countdownPeriod)) {
			err = host.ErrStopping
		}
		err = cmp.Or(err, ctx.Err(), order.StillAllowed())
	}
	if !d.countdown.CompareAndSwap(countdown, nil) {
		return admin.ErrRestoreCancelled
	}
	return err
}

// CancelRestore implements admin.Server.
func (r *run) CancelRestore() (admin.Countdown, bool) {
	countdown := r.daemon.countdown.Swap(nil)
	if countdown == nil {
		return admin.Countdown{}, false
	}
	<-countdown.ended
	return countdown.Countdown, true
}

// nextReminder returns 0 after the last one.
func nextReminder(secsLeft int64) (secs int64) {
	for _, reminder := range reminders {
		if reminder < secsLeft {
			secs = reminder
		}
	}
	return secs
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
