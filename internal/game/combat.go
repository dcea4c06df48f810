package game

import (
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// Health is kept in the sessionActors table, which is not saved. It survives a reconnect, and a restart resets it.

func (g *Game) isDowned(p *player) bool { return slices.Contains(g.downedPlayers, p) }

func (g *Game) hurt(p *player, by *enemy) {
	armor, tag := g.activeGear(p, armorSlot)
	session, _ := g.sessions.Get(p.key)
	damage := max(by.kind.Damage-armor.Armor, 1)
	g.emit(protocol.Event{Type: protocol.Hurt, Player: string(p.key), Enemy: by.id, Damage: damage})
	g.wearGear(p, tag)
	session.HP = max(session.HP-damage, 0)
	if session.HP == 0 {
		session.State = downed
		session.BleedOutDrain = g.drain() + g.rules.BleedOutDrains
		g.journalPlayer(p)
		p.velocity = point{}
		g.downedPlayers = append(g.downedPlayers, p)
		g.emit(protocol.Event{Type: protocol.WentDown, Player: string(p.key)})
	}
	g.sessions.Put(p.key, session)
}

func (g *Game) standUp(p *player, hp int64) {
	g.downedPlayers = without(g.downedPlayers, p)
	g.updateSession(p, func(s *sessionRow) {
		s.HP = hp
		s.State = alive
		s.BleedOutDrain = 0
	})
}

// bleedOut washes ashore each downed player whose time is up. The list is in order of deadline, so the loop stops
// at the first player who has time left.
func (g *Game) bleedOut() {
	for len(g.downedPlayers) > 0 {
		if session, _ := g.sessions.Get(g.downedPlayers[0].key); g.drain() < session.BleedOutDrain {
			return
		}
		g.washAshore(g.downedPlayers[0])
	}
}

// attack is a player's command to hit an enemy once. Target is the enemy's actor id.
type attack struct {
	envelope
	Target int64 `json:"target" min:"1"`
}

func (c *attack) run(g *Game, p *player) protocol.Result {
	e, l := g.findEnemy(c.Target)
	switch {
	case e == nil:
		return protocol.NotFound.With("There is no such enemy.")
	case !p.at.within(g.rules.NearReach, e.at):
		return tooFar
	case g.drain() < p.attackReady:
		return tooSoon
	}

	p.attackReady = g.drain() + g.rules.AttackDrains
	weapon, tag := g.activeGear(p, weaponSlot)
	damage := max(weapon.Damage, g.rules.FistDamage)
	row, _ := g.enemies.Get(serialOf(e.id))
	g.emitWith(protocol.Event{Type: protocol.Hit, By: string(p.key), Enemy: e.id, Damage: damage}, enemyDetails{row.EnemyType})
	g.wearGear(p, tag)
	row.HP -= damage
	if row.HP > 0 {
		g.enemies.Put(serialOf(e.id), row)
		return done
	}
	g.setEnemies(l, without(l.enemies, e))
	g.despawn(e)
	g.emitWith(protocol.Event{Type: protocol.EnemyDefeated, By: string(p.key), Enemy: e.id}, enemyDetails{row.EnemyType})
	g.loot(p, e.kind.Loot)
	return done
}

// loot puts an enemy's loot in a player's bag. Loot that does not fit is lost, because a full bag must not keep
// anyone from ending a fight.
func (g *Game) loot(p *player, loot content.Amounts) {
	for id, count := range content.Sorted(loot) {
		if g.transact(func() bool { return g.addToBag(p.key, stack{ItemID: savedID(id), Count: count}) }) {
			g.emit(protocol.Event{Type: protocol.Looted, By: string(p.key), ItemID: string(id), Count: count})
		}
	}
}

// revive is a player's command to help a downed player up.
type revive struct {
	envelope
	Player playerKey `json:"player"`
}

func (c *revive) run(g *Game, p *player) protocol.Result {
	friend := g.roster.byKey[c.Player]
	switch {
	case friend == nil:
		return protocol.NotFound.With("There is no such player.")
	case !g.isDowned(friend):
		return protocol.NotNeeded.With("They are on their feet.")
	case !p.at.within(g.rules.NearReach, friend.at):
		return tooFar
	}

	g.standUp(friend, min(g.rules.ReviveHP, g.rules.MaxHP))
	g.emit(protocol.Event{Type: protocol.Revived, By: string(p.key), Player: string(friend.key)})
	return done
}

// use is a player's command to eat or apply one item.
type use struct {
	envelope
	ItemID savedID `json:"itemId"`
}

func (c *use) run(g *Game, p *player) protocol.Result {
	session, _ := g.sessions.Get(p.key)
	id := g.resolve(c.ItemID)
	heals := g.content.Items[id].Heals
	switch {
	case heals == 0:
		return protocol.NotUsable.With("That is nothing to eat or apply.")
	case !g.pay(p.key, content.Amounts{id: 1}, 1).OK:
		return protocol.MissingItems.With("You have none.")
	case session.HP >= session.MaxHP:
		return protocol.NotNeeded.With("You are in full health.")
	case g.drain() < p.useReady:
		return tooSoon
	}

	p.useReady = g.drain() + g.rules.UseDrains
	session.HP = min(session.HP+heals, session.MaxHP)
	g.sessions.Put(p.key, session)
	g.record(p.key, g.itemEntry(drain.Used, stack{ItemID: savedID(id), Count: 1}, tileOf(p)))
	g.emit(protocol.Event{Type: protocol.Used, By: string(p.key), ItemID: string(c.ItemID)})
	return done
}
