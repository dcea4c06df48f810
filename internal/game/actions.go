package game

import "driftlands/internal/protocol"

// An Input is one entry of a drain.
type Input struct {
	Connection protocol.ConnectionID
	// Seq is the number of a command, or 0 if nobody waits for a result.
	Seq    int64
	Action Action
}

// An Action is something that Step can do. Its method is unexported, so every action is a type of this
// package: those in this file, and the operator's in admin.go.
type Action interface {
	// apply runs in a transaction, which a refusal rolls back. It returns the zero Result if there is nothing to answer.
	apply(g *Game, from protocol.ConnectionID) protocol.Result
}

// Join puts a player who has been admitted into the world.
type Join struct {
	Player string
	Name   string // "" keeps the present name
	Resume protocol.ConnectionID
}

func (j Join) apply(g *Game, from protocol.ConnectionID) protocol.Result {
	g.join(from, j)
	return protocol.Result{}
}

// Leave says that a connection has ended.
type Leave struct{}

func (Leave) apply(g *Game, from protocol.ConnectionID) protocol.Result {
	if p := g.roster.byConnection[from]; p != nil {
		g.leave(p)
	}
	return protocol.Result{}
}

// Stop makes this drain the last. Every player stops and is saved where they stand, and later drains change
// nothing.
type Stop struct{}

func (Stop) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	g.stopped = true
	for _, p := range g.roster.online {
		g.journalPlayer(p)
		p.velocity = point{}
	}
	return protocol.Result{}
}

// Pause saves every player where they stand. Later drains must have no input, and change nothing that is
// saved, until Resume.
type Pause struct{}

func (Pause) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	g.paused = true
	return done
}

// IsPaused reports whether a Pause is in force.
func (g *Game) IsPaused() bool { return g.paused }

// Resume ends a Pause.
func (g *Game) Resume() { g.paused = false }

// Answered is a player's command that got its result before it was queued.
// It still goes through the drain, so that results arrive in the order of their commands.
type Answered struct{ Result protocol.Result }

func (r Answered) apply(g *Game, from protocol.ConnectionID) protocol.Result {
	if g.roster.byConnection[from] == nil {
		return protocol.Result{}
	}
	return r.Result
}

// playerCommand is a command as Decode returns it.
type playerCommand struct{ command command }

func (c playerCommand) apply(g *Game, from protocol.ConnectionID) protocol.Result {
	p := g.roster.byConnection[from]
	if p == nil {
		return protocol.Result{}
	}
	if g.isDowned(p) && !worksWhileDown(c.command) {
		return youAreDown
	}
	g.journalPlayer(p)
	if g.scripts.machine == nil {
		return c.command.run(g, p)
	}
	return g.payingFuel(p.key, func() protocol.Result { return g.runWithScripts(c.command, p) })
}

func worksWhileDown(c command) bool {
	_, isChat := c.(*say)
	answered, isAnswer := c.(*answer)
	return isChat || isAnswer && answered.Button == closeButton
}

func (g *Game) countResult(result protocol.Result) {
	if result.OK {
		g.outcome.Succeeded++
	} else {
		g.outcome.Refused = append(g.outcome.Refused, result.Error)
	}
}
