package game

import (
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// moveDrains is how long a move command lasts, so that a player whose client has gone silent stops walking.
const moveDrains = 100

// A body is the position and velocity of an actor, which is a player or an enemy.
//
// Clients predict movement: in every drain they add the velocity in an actor's last motion row to its position.
// The body makes the same prediction, so the server sends a new row only when the prediction is wrong.
type body struct {
	id       int64
	at       point
	velocity point

	hasMotionRow      bool
	predictedAt       point
	predictedVelocity point
}

// advance moves a body by one drain. It writes a motion row if the clients' prediction would now be wrong.
func (g *Game) advance(b *body, walkable func(content.Tile) bool) {
	b.at = slide(b.at, b.velocity, walkable)
	b.predictedAt = point{b.predictedAt.x + b.predictedVelocity.x, b.predictedAt.y + b.predictedVelocity.y}
	if !b.hasMotionRow || b.predictedAt != b.at {
		b.hasMotionRow = true
		b.predictedAt = b.at
		b.predictedVelocity = slide(b.at, b.velocity, walkable).minus(b.at)
		g.motion.Put(serialOf(b.id), b.motionRow())
	} else if len(g.outcome.Welcomed) > 0 {
		// A joining client predicts from the drain of its welcome, so it needs the current position.
		g.motion.PutSilently(serialOf(b.id), b.motionRow())
	}
}

// holdStill tells the clients that nobody moves during a pause. The bodies keep their velocities for afterwards.
func (g *Game) holdStill() {
	hold := func(b *body) {
		if b.hasMotionRow && b.predictedVelocity != (point{}) {
			b.predictedVelocity = point{}
			g.motion.Put(serialOf(b.id), b.motionRow())
		}
	}
	for _, p := range g.roster.online {
		hold(&p.body)
	}
	for _, s := range g.sockets {
		if s.land != nil {
			for _, e := range s.land.enemies {
				hold(&e.body)
			}
		}
	}
}

func (b *body) motionRow() motionRow {
	return motionRow{b.at.x, b.at.y, b.predictedVelocity.x, b.predictedVelocity.y}
}

// walkable reports whether a player can stand on a tile.
func (g *Game) walkable(t content.Tile) bool {
	if g.content.Home.At(t) != content.Water {
		return !g.grid.blocked(t)
	}
	return g.landAt(t) != nil
}

func (g *Game) walkPlayers() {
	for _, p := range g.roster.online {
		if g.drain() >= p.stopDrain {
			p.velocity = point{}
		}
		g.advance(&p.body, g.walkable)
		if p.velocity == (point{}) {
			continue
		}
		if l := g.landAt(p.at.tile()); l != p.land {
			g.setLand(p, l)
			g.discover(p)
		}
	}
}

// move is a player's command to walk in a direction. 0,0 stops.
type move struct {
	envelope
	DX int64 `json:"dx" min:"-100" max:"100"`
	DY int64 `json:"dy" min:"-100" max:"100"`
}

func (c *move) run(g *Game, p *player) protocol.Result {
	p.velocity = velocityOf(point{c.DX, c.DY}, g.rules.WalkSpeed)
	p.stopDrain = g.drain() + moveDrains
	return done
}

// MoveAction returns what Decode would for a valid move. Nothing changes it, so it may be used many times.
func MoveAction(m protocol.Move) Action {
	return playerCommand{&move{envelope{Type: "move"}, m.DX, m.DY}}
}
