package daemon

import (
	"cmp"
	"slices"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/game"
	"driftlands/internal/report/health"
	"driftlands/internal/store/access"
)

// addressReminder ends the reminder of new links for a host who has chosen to do nothing.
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
	if changedT := s.Internet.ChangedT; time.Since(time.Unix(changedT, 0)) < addressReminder && r.needsNewLinks(changedT) {
		s.NewURL = r.gameURL()
	}
	return s
}

// needsNewLinks reports whether a co-host's key, an open invite or a player's token is from before a change of the address.
func (r *run) needsNewLinks(changedT int64) bool {
	list := r.world.Access
	if slices.ContainsFunc(list.CoHosts(), func(c access.CoHost) bool { return c.CreatedT <= changedT }) {
		return true
	}
	isRelinked := map[string]bool{}
	for _, invite := range list.Invites(time.Now()) {
		if invite.CreatedT <= changedT && invite.State == access.Usable {
			return true
		}
		if invite.CreatedT > changedT && invite.ReplacedTokens {
			isRelinked[invite.Player] = true
		}
	}
	records := list.Records()
	return slices.ContainsFunc(game.PlayersIn(r.host.View()), func(p game.PlayerInfo) bool {
		record := records[p.Key]
		return p.Name != "" && !record.Banned && record.AdmittedT <= changedT && !isRelinked[p.Key]
	})
}
