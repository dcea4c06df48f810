package game

import (
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// headingDrains is how long a move lasts, so that a lost client stops walking.
const headingDrains = 100

// A body is an actor's place in the plane, and what clients believe about it.
type body struct {
	id       int64
	at       point
	velocity point

	shown      bool // it has a motion row
	believedAt point
	believedV  point
}

// advance makes a body's step of this drain. Its motion row changes only if
// clients, who carry the last one forward, would have it somewhere else.
func (g *Game) advance(b *body, open func(content.Tile) bool) {
	b.at = slide(b.at, b.velocity, open)
	b.believedAt = point{b.believedAt.x + b.believedV.x, b.believedAt.y + b.believedV.y}
	if !b.shown || b.believedAt != b.at {
		b.shown, b.believedAt, b.believedV = true, b.at, slide(b.at, b.velocity, open).minus(b.at)
		g.motion.Put(serialOf(b.id), b.motionRow())
	} else if len(g.outcome.Welcomed) > 0 {
		// A welcome's rows date from its own drain.
		g.motion.PutSilently(serialOf(b.id), b.motionRow())
	}
}

func (b *body) motionRow() motionRow { return motionRow{b.at.x, b.at.y, b.believedV.x, b.believedV.y} }

func (g *Game) hide(b *body) {
	b.shown, b.velocity = false, point{}
	g.motion.Delete(serialOf(b.id))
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
		if g.drain() >= p.haltDrain {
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

type move struct {
	envelope
	DX int64 `json:"dx" min:"-100" max:"100"`
	DY int64 `json:"dy" min:"-100" max:"100"`
}

func (c *move) run(g *Game, p *player) protocol.Result {
	p.velocity, p.haltDrain = velocityOf(point{c.DX, c.DY}, g.rules.WalkSpeed), g.drain()+headingDrains
	return done
}
