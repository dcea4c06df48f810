package admin

import (
	"slices"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/net/internet"
	"driftlands/internal/store/access"
)

const (
	// AddressChangedCheck is the name of the check that reminds the host of new links.
	AddressChangedCheck = "addressChanged"
	// internetPendingCheck fails while friends cannot join because the router or the authority has yet to answer.
	internetPendingCheck = "internetPending"
	// addressReminder ends that reminder for a host who has chosen to do nothing.
	addressReminder = 14 * 24 * time.Hour
)

// internetProblems returns what is wrong with the router, the certificate and the address.
func (s *Service) internetProblems(status Status, now time.Time) (problems []Problem) {
	health := status.Internet
	for _, problem := range health.Problems {
		problems = append(problems, Problem(problem))
	}
	if text := awaited(health, now); text != "" {
		problems = append(problems, Problem{internetPendingCheck, text, "check again in a minute"})
	}
	if now.Sub(time.Unix(health.ChangedT, 0)) < addressReminder && s.needsNewLinks(health.ChangedT, now) {
		text := internet.ChangeText(health.FormerURL, status.URL)
		problems = append(problems, Problem{AddressChangedCheck, text, internet.ChangeAdvice})
	}
	return problems
}

// awaited names the first answer that friends are still waiting for, or returns "".
func awaited(health internet.Health, now time.Time) string {
	switch {
	case !health.IsPending:
		return ""
	case health.OpenRouter && health.RouterPort == 0 && !health.Has(internet.RouterCheck):
		return "the router is still being asked for the port, so friends on the internet may not be able to join yet"
	case health.HTTPS && health.CertificateEndsT < now.Unix():
		return "the certificate is still being ordered, so nobody can join yet"
	}
	return ""
}

// needsNewLinks reports whether a co-host's key, an open invite or a player's token is from before a change of the address.
func (s *Service) needsNewLinks(changedT int64, now time.Time) bool {
	if slices.ContainsFunc(s.Access.CoHosts(), func(c access.CoHost) bool { return c.CreatedT <= changedT }) {
		return true
	}
	isRelinked := map[string]bool{}
	for _, invite := range s.Access.Invites(now) {
		if invite.CreatedT <= changedT && invite.State == access.Usable {
			return true
		}
		if invite.CreatedT > changedT && invite.ReplacedTokens {
			isRelinked[invite.Player] = true
		}
	}
	view := s.World.View()
	return slices.ContainsFunc(s.players(), func(p Player) bool {
		hasCharacter := game.NameIn(view, p.Key) != ""
		return hasCharacter && !p.Banned && p.AdmittedT <= changedT && !isRelinked[p.Key]
	})
}
