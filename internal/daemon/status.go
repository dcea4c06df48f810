package daemon

import (
	"cmp"
	"slices"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/game"
	"driftlands/internal/report/health"
)

// addressReminder is how long the status says that the address has changed.
const addressReminder = 14 * 24 * time.Hour

// Status implements admin.Server.
func (r *run) Status() admin.Status {
	s := r.host.Status()
	s.URL = r.gameURL()
	s.State = r.state()
	s.Problems = s.Find(health.Problem)
	s.Notices = s.Find(health.Notice)
	s.NowT = time.Now().Unix()
	if countdown := r.daemon.countdown.Load(); countdown != nil {
		s.Countdown = &countdown.Countdown
	}
	if plan := r.daemon.plannedStop.Load(); plan != nil {
		s.StopsWhenEmpty = plan.whenEmpty
		if !plan.whenEmpty {
			s.StopsT = plan.at.Unix()
		}
	}
	return s
}

// state adds what the process knows to what the run knows.
func (r *run) state() health.State {
	d := r.daemon
	s := r.host.State()
	s.LoadedBackup = d.loadedBackup
	s.History.Lost = cmp.Or(s.History.Lost, r.historyLost)
	s.WebhookProblem = d.webhook.Problem()
	s.Internet = d.internet.Health()
	if time.Since(time.Unix(s.Internet.ChangedT, 0)) < addressReminder {
		s.NewURL = r.gameURL()
		s.LockedOut = r.lockedOut()
	}
	return s
}

// lockedOut names the players and the co-hosts who have no way in.
func (r *run) lockedOut() (names []string) {
	view := r.host.View()
	for key := range r.world.Access.NeedReturnLinks(game.PlayerKeysIn(view), time.Now()) {
		names = append(names, game.NameIn(view, key))
	}
	slices.Sort(names)
	for _, coHost := range r.world.Access.CoHosts() {
		if coHost.Retired {
			names = append(names, "the co-host "+coHost.Name)
		}
	}
	return names
}
