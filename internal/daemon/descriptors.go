package daemon

import (
	"fmt"

	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

const (
	// reservedDescriptors are for the world's files, the database, the webhook, the listeners and Go itself.
	reservedDescriptors = 40
	// spareConns is how many connections may be pending beyond one for each player.
	spareConns = 256
	// minPendingConns keeps room for the page's files, and for telling a player that the server is full.
	minPendingConns = 16

	minAdminConns = 8
	maxAdminConns = 256
)

// A descriptorBudget divides the process's file descriptors, so that saving and the admin API always have some.
type descriptorBudget struct {
	AdminConns int
	GameConns  int
	MaxPlayers int
	// Warning has no Text if there are enough descriptors for the settings.
	Warning worlds.Warning
}

// withinBudget returns the setup with no more players than there are descriptors for.
func withinBudget(s setup.Setup) setup.Setup {
	s.Host.MaxPlayers = newDescriptorBudget(s.Host.MaxPlayers).MaxPlayers
	return s
}

// newDescriptorBudget returns the budget of this process, if it is to host maxPlayers.
func newDescriptorBudget(maxPlayers int) descriptorBudget {
	limit := descriptorLimit()
	b := descriptorBudget{AdminConns: min(max(limit/16, minAdminConns), maxAdminConns)}
	b.GameConns = max(limit-reservedDescriptors-b.AdminConns, 2)
	b.MaxPlayers = min(maxPlayers, max(b.GameConns-minPendingConns, 1))
	const advice = "raise the limit with `ulimit -n 4096`, or with LimitNOFILE under systemd, and restart"
	if b.MaxPlayers < maxPlayers {
		b.Warning.Text = fmt.Sprintf("the limit of %d open files leaves room for only %d of %d players",
			limit, b.MaxPlayers, maxPlayers)
		b.Warning.Advice = advice
	} else if b.GameConns < maxPlayers+spareConns {
		b.Warning.Text = fmt.Sprintf("the limit of %d open files leaves room for only %d connections; %s",
			limit, b.GameConns, advice)
	}
	return b
}
