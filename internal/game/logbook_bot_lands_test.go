package game

import (
	"cmp"
	"maps"
	"slices"

	"driftlands/internal/game/content"
)

// How the logbook bot walks, gathers and fights.

func (b *logbookBot) docked() (lands []*land) {
	for _, s := range b.game.sockets {
		if s.land != nil {
			lands = append(lands, s.land)
		}
	}
	return lands
}

func (b *logbookBot) guardiansLand() *land {
	for _, row := range b.game.enemies.All() {
		if row.EnemyType == "homestead.guardian" {
			return b.game.dockedLand(row.Docking)
		}
	}
	return nil
}

func (*logbookBot) hasWisps(l *land) bool {
	return slices.ContainsFunc(l.enemies, func(e *enemy) bool { return e.kind.Loot["wisp_ember"] > 0 })
}

func (b *logbookBot) nearestWantedNode(l *land) (nearest string) {
	distance := func(id string) int64 { return b.me().at.minus(point{l.Nodes[id].X, l.Nodes[id].Y}).lengthSquared() }
	for id, spot := range content.Sorted(l.Nodes) {
		node := b.game.content.Nodes[spot.NodeType]
		diff, _ := b.game.harvests.Get(harvestKeyOf(l.Docking, id))
		if b.short[node.Item] > 0 && diff.Hits < node.Hits && (nearest == "" || distance(id) < distance(nearest)) {
			nearest = id
		}
	}
	return nearest
}

func (b *logbookBot) hasWantedLoot(l *land) bool {
	return slices.ContainsFunc(l.enemies, func(e *enemy) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(e.kind.Loot)), func(item content.ID) bool { return b.short[item] > 0 })
	})
}

func (b *logbookBot) visitLand() bool {
	b.task = "lands"
	lands := b.docked()
	slices.SortFunc(lands, func(a, b *land) int { return cmp.Compare(a.DepartsT, b.DepartsT) })
	for _, l := range lands {
		isNew := !b.game.knownLands.Has(savedID(l.TemplateID))
		isTooRisky := b.hasWisps(l) && b.stock()["stone_axe"] == 0 || b.guardiansLand() == l
		if l.DepartsT-b.now < 90 || isTooRisky || !isNew && b.nearestWantedNode(l) == "" && !b.hasWantedLoot(l) {
			continue
		}
		b.makeRoom()
		if isNew || b.hasWantedLoot(l) || b.hasWisps(l) {
			b.wield("tide_blade", "iron_sword", "copper_pick", "stone_axe")
			b.clear(l)
		}
		for b.plan(); b.canWorkOn(l) && b.nearestWantedNode(l) != "" && len(b.bag()) < 23; b.plan() {
			b.harvest(l, b.nearestWantedNode(l))
			if !b.isDone("axe") && b.affords(b.game.content.Recipes["stone_axe"].Cost) > 0 {
				b.press("craft", botFields{"recipeId": "stone_axe"})
			}
		}
		return true
	}
	return false
}

func (b *logbookBot) canWorkOn(l *land) bool {
	return l.DepartsT-b.now > 20 && !b.game.isDowned(b.me())
}

func (b *logbookBot) clear(l *land) {
	for len(l.enemies) > 0 && b.canWorkOn(l) {
		b.walkTo(l.enemies[len(l.enemies)-1].at, 150)
		b.tick()
	}
}

func (b *logbookBot) harvest(l *land, id string) {
	spot := l.Nodes[id]
	node := b.game.content.Nodes[spot.NodeType]
	b.wield(map[content.ID][]content.ID{"axe": {"stone_axe"}, "pick": {"copper_pick", "stone_pick"}}[node.Tool]...)
	b.walkTo(point{spot.X, spot.Y}, 150)
	for b.send("harvest", botFields{"docking": l.Docking, "nodeId": id}) {
		b.pause(b.task, int(b.game.rules.HarvestDrains)-1)
	}
}

// wield equips the first of some weapons that the bot has, and its best armor. It repairs them if it can.
func (b *logbookBot) wield(weapons ...content.ID) {
	for _, choices := range [][]content.ID{weapons, {"tide_plate", "shell_mail"}} {
		carry, _ := b.game.carries.Get(keyOf("bot"))
		all := b.game.withEquipment(carry)
		for _, item := range choices {
			i := slices.IndexFunc(all, func(s stack) bool { return content.ID(s.ItemID) == item })
			if i < 0 || b.game.isDowned(b.me()) {
				continue
			}
			gear := b.game.content.Items[item].Gear
			lacksParts := slices.ContainsFunc(slices.Collect(maps.Keys(gear.Repair)), func(part content.ID) bool {
				return countIn(b.bag(), part) < gear.Repair[part]
			})
			if row, _ := b.game.gear.Get(all[i].Tag); row.Durability < gear.Durability/2 && !lacksParts {
				b.press("repair", botFields{"instanceTag": all[i].Tag})
			}
			if carry.slotOf(all[i].Tag) < 0 {
				b.press("equip", botFields{"instanceTag": all[i].Tag})
			}
			break
		}
	}
}

// fightBack deals with the enemies in reach, and reports whether there were any.
func (b *logbookBot) fightBack() (hasFought bool) {
	for me := b.me(); me.land != nil && !b.game.isDowned(me); hasFought = true {
		i := slices.IndexFunc(me.land.enemies, func(e *enemy) bool { return me.at.within(b.game.rules.NearReach, e.at) })
		if i < 0 {
			break
		}
		foods := slices.DeleteFunc(b.bag(), func(s stack) bool { return b.game.content.Items[content.ID(s.ItemID)].Heals == 0 })
		session, _ := b.game.sessions.Get(me.key)
		switch {
		case me.velocity != (point{}):
			b.send("move", botFields{"dx": 0, "dy": 0})
		case session.HP <= 50 && len(foods) > 0 && b.game.drain() >= me.useReady:
			best := slices.MaxFunc(foods, func(x, y stack) int {
				return cmp.Compare(b.game.content.Items[content.ID(x.ItemID)].Heals, b.game.content.Items[content.ID(y.ItemID)].Heals)
			})
			b.send("use", botFields{"itemId": best.ItemID})
		case b.game.drain() >= me.attackReady:
			b.send("attack", botFields{"target": me.land.enemies[i].id})
		default:
			b.tick()
		}
	}
	return hasFought
}

// walkTo ends early if the bot goes down, or there is no way.
func (b *logbookBot) walkTo(goal point, reach int64) {
	me := b.me()
	if b.fightBack(); me.at.within(reach, goal) {
		return
	}
	towards := b.routeTo(goal.tile())
	var heading point
	for !me.at.within(reach, goal) && !b.game.isDowned(me) {
		next, ok := towards[me.at.tile()]
		if !ok {
			towards = b.routeTo(goal.tile())
			if next, ok = towards[me.at.tile()]; !ok {
				break
			}
		}
		way := centreOf(next).minus(me.at)
		longer := max(way.x, -way.x, way.y, -way.y, 1)
		way = point{way.x * 10 / longer, way.y * 10 / longer}
		if b.fightBack() || way != heading || b.game.drain() >= me.stopDrain-1 {
			heading = way
			b.send("move", botFields{"dx": way.x, "dy": way.y})
		} else {
			b.tick()
		}
	}
	b.send("move", botFields{"dx": 0, "dy": 0})
}

// routeTo searches breadth first from the goal until it finds the bot, and cuts no corner.
func (b *logbookBot) routeTo(goal content.Tile) map[content.Tile]content.Tile {
	towards := map[content.Tile]content.Tile{goal: goal}
	for queue := []content.Tile{goal}; len(queue) > 0 && queue[0] != b.me().at.tile(); queue = queue[1:] {
		t := queue[0]
		for _, step := range [][2]int64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			next := content.Tile{X: t.X + step[0], Y: t.Y + step[1]}
			if _, seen := towards[next]; seen || !b.game.walkable(next) {
				continue
			}
			if step[0]*step[1] == 0 || b.game.walkable(content.Tile{X: t.X, Y: next.Y}) && b.game.walkable(content.Tile{X: next.X, Y: t.Y}) {
				towards[next] = t
				queue = append(queue, next)
			}
		}
	}
	return towards
}
