package game

import (
	"slices"

	"driftlands/internal/game/content"
)

// rethinkDrains is how long an enemy keeps its heading, so that a chase is a
// few motion rows a second and not fifty.
const rethinkDrains = 10

// An enemy is the live side of an enemies row. It never leaves its land.
type enemy struct {
	body
	kind        content.Enemy
	lair        point
	attackReady int64
}

func (g *Game) spawn(l *land, id content.ID, at point) {
	g.lastEnemyID++
	e := &enemy{body: body{id: g.lastEnemyID, at: at}, kind: g.content.Enemies[id], lair: at}
	l.enemies = append(l.enemies, e)
	g.enemies.Put(serialOf(e.id), enemyRow{id, e.kind.HP, e.kind.HP, l.Docking})
}

func (g *Game) despawn(e *enemy) {
	g.hide(&e.body)
	g.enemies.Delete(serialOf(e.id))
}

func (g *Game) findEnemy(id int64) (*enemy, *land) {
	row, _ := g.enemies.Get(serialOf(id))
	l := g.liveLand(row.Docking)
	if l == nil {
		return nil, nil
	}
	return l.enemies[slices.IndexFunc(l.enemies, func(e *enemy) bool { return e.id == id })], l
}

func (g *Game) runEnemies() {
	for _, s := range g.sockets {
		if s.land == nil {
			continue
		}
		for _, e := range s.land.enemies {
			if !g.stopped {
				g.think(e, s.land)
			}
			g.advance(&e.body, func(t content.Tile) bool { return s.land.At(t) != content.Water })
		}
	}
}

// think has an enemy hunt the nearest player that it sees, or go back to its lair.
func (g *Game) think(e *enemy, l *land) {
	goal, nearEnough := e.lair, e.kind.Speed*rethinkDrains // or it could pace past its lair for ever
	prey := g.nearestPrey(e, l)
	if prey != nil {
		goal, nearEnough = prey.at, g.rules.EnemyReach
	}
	if !e.at.within(nearEnough, goal) {
		if e.velocity == (point{}) || (g.drain()+e.id)%rethinkDrains == 0 {
			e.velocity = velocityOf(goal.minus(e.at), e.kind.Speed)
		}
		return
	}
	e.velocity = point{}
	if prey != nil && g.drain() >= e.attackReady {
		e.attackReady = g.drain() + e.kind.AttackDrains
		g.hurt(prey, e)
	}
}

func (g *Game) nearestPrey(e *enemy, l *land) (prey *player) {
	nearest := e.kind.Sight*e.kind.Sight + 1
	for _, p := range g.roster.online {
		if distance := p.at.minus(e.at).lengthSquared(); p.land == l && distance < nearest && !g.isDowned(p) {
			prey, nearest = p, distance
		}
	}
	return prey
}
