package game

import (
	"slices"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// steerDrains is how long an enemy keeps its heading, so that a chase is a
// few motion rows a second and not fifty.
const steerDrains = 10

// restDrains is how long after its last blow an enemy begins to heal, if its kind does.
const restDrains = 3 * protocol.TickRate

// An enemy is the in-memory state that goes with a row of the enemies table. It never leaves its land.
type enemy struct {
	body
	kind        content.Enemy
	spawnPoint  point
	attackReady int64
}

func (g *Game) spawn(l *land, id content.ID, at point) {
	g.lastEnemyID++
	e := &enemy{body: body{id: g.lastEnemyID, at: at}, kind: g.content.Enemies[id], spawnPoint: at}
	g.setEnemies(l, append(l.enemies, e))
	g.enemies.Put(serialOf(e.id), enemyRow{id, e.kind.HP, e.kind.HP, l.Docking})
}

func (g *Game) setEnemies(l *land, enemies []*enemy) {
	before := l.enemies
	g.onRollback(func() { l.enemies = before })
	l.enemies = enemies
}

func (g *Game) despawn(e *enemy) {
	g.motion.Delete(serialOf(e.id))
	g.enemies.Delete(serialOf(e.id))
}

func (g *Game) findEnemy(id int64) (*enemy, *land) {
	row, _ := g.enemies.Get(serialOf(id))
	l := g.dockedLand(row.Docking)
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
				g.updateEnemy(e, s.land)
			}
			g.advance(&e.body, func(t content.Tile) bool { return s.land.At(t) != content.Water })
		}
	}
}

// updateEnemy makes an enemy chase and attack the nearest player that it sees, or return to its spawn point.
func (g *Game) updateEnemy(e *enemy, l *land) {
	goal := e.spawnPoint
	// With a smaller distance, the enemy could overshoot its spawn point back and forth for ever.
	nearEnough := e.kind.Speed * steerDrains
	target := g.nearestTarget(e, l)
	if target != nil {
		goal = target.at
		nearEnough = g.rules.EnemyReach
	}
	// So it cannot be worn down from a place that it does not reach.
	if e.kind.Recovery > 0 && g.drain()%protocol.TickRate == 0 && g.drain() > e.attackReady-e.kind.AttackDrains+restDrains {
		g.healEnemy(e)
	}
	if !e.at.within(nearEnough, goal) {
		if e.velocity == (point{}) || (g.drain()+e.id)%steerDrains == 0 {
			e.velocity = velocityOf(goal.minus(e.at), e.kind.Speed)
		}
		return
	}
	e.velocity = point{}
	if target != nil && g.drain() >= e.attackReady {
		e.attackReady = g.drain() + e.kind.AttackDrains
		g.hurt(target, e)
	}
}

func (g *Game) healEnemy(e *enemy) {
	if row, _ := g.enemies.Get(serialOf(e.id)); row.HP < row.MaxHP {
		row.HP = min(row.HP+e.kind.Recovery, row.MaxHP)
		g.enemies.Put(serialOf(e.id), row)
	}
}

func (g *Game) nearestTarget(e *enemy, l *land) (target *player) {
	nearest := e.kind.Sight*e.kind.Sight + 1
	for _, p := range g.roster.online {
		distance := p.at.minus(e.at).lengthSquared()
		if p.land == l && distance < nearest && !g.isDowned(p) {
			target, nearest = p, distance
		}
	}
	return target
}
