package game

import (
	"maps"
	"slices"

	"driftlands/internal/game/content"
)

// The logbook bot's tasks at home. Each reports whether it has done something.

func (b *logbookBot) build() bool {
	for _, s := range b.openSites() {
		if cost := b.game.content.Structures[s.kind].Cost; b.affords(cost) > 0 && b.isDone("axe") {
			b.task = "building and crafting"
			b.fetch(cost, 1)
			b.walkTo(centreOf(s.at), 500)
			b.press("place", botFields{"structureId": s.kind, "x": s.at.X, "y": s.at.Y, "rotation": 0})
			return true
		}
	}
	return false
}

func (b *logbookBot) makeSomething() bool {
	for item, wanted := range content.Sorted(b.toMake) {
		recipe := b.game.content.Recipes[item]
		if firings[item] != nil || !b.game.knownRecipes.Has(savedID(item)) || recipe.Station != "" && b.structuresOf(recipe.Station) == nil {
			continue
		}
		if item == "plank" && len(b.rods()) == 0 {
			continue // the wood is for that first
		}
		if times := min(wanted, b.affords(recipe.Cost)); times > 0 && (b.isDone("axe") || item == "stone_axe") {
			b.task = "building and crafting"
			b.fetch(recipe.Cost, times)
			b.press("craft", botFields{"recipeId": item, "count": times})
			return true
		}
	}
	return false
}

// tendKilns waits until a kiln is cold, empties it, and gives it one kind of work.
func (b *logbookBot) tendKilns() bool {
	b.task = "kiln"
	for _, kiln := range b.structuresOf("homestead.kiln") {
		if held := b.game.contentsOf(kiln); len(held) > 0 {
			b.fetch(nil, 0)
			b.transfer("take", kiln, content.ID(held[0].ItemID), held[0].Count)
			return true
		}
		for _, product := range []content.ID{"homestead.lens", "homestead.glass", "brick", "coal"} {
			times := min(b.toMake[product], b.affords(firings[product]), 40)
			for _, other := range b.kilns() { // what is in another kiln is being made already
				for item, n := range firings[product] {
					if item != "coal" {
						times = min(times, b.toMake[product]-countIn(b.game.contentsOf(other), item)/n)
					}
				}
			}
			if times <= 0 {
				continue
			}
			b.fetch(firings[product], times)
			for item, n := range content.Sorted(firings[product]) {
				b.transfer("store", kiln, item, n*times)
			}
			return true
		}
	}
	return false
}

func (b *logbookBot) use(id serial) {
	row, _ := b.game.structures.Get(id)
	b.walkTo(centreOf(content.Tile{X: row.X, Y: row.Y}), 200)
	b.press("interact", botFields{"instanceId": id})
}

func (b *logbookBot) makeRoom() {
	if len(b.bag()) > 18 {
		b.fetch(nil, 0)
	}
}

func (b *logbookBot) pickCrops() (hasPicked bool) {
	b.task = "garden"
	for kind, item := range content.Sorted(cropYields) {
		for _, bed := range b.structuresOf(kind) {
			if b.plan(); b.short[item] > 0 {
				b.makeRoom()
				b.use(bed)
				hasPicked = true
			}
		}
	}
	return hasPicked
}

func (b *logbookBot) needsCatch() bool {
	return b.short["homestead.fish"]+b.short["homestead.sea_glass"] > 0
}

func (b *logbookBot) emptyTraps() bool {
	b.task = "traps"
	traps := b.structuresOf("homestead.trap_full")
	if len(traps) == 0 || !b.needsCatch() && b.isDone("trap") {
		return false
	}
	for _, trap := range traps {
		b.makeRoom()
		b.use(trap)
	}
	return true
}

func (b *logbookBot) rods() []serial {
	return b.structuresOf("homestead.rod", "homestead.rod_cast", "homestead.rod_bite")
}

// fish pulls in a catch or casts a line. While all lines are out, the bot is idle.
func (b *logbookBot) fish() bool {
	b.task = "fishing"
	if len(b.rods()) == 0 || !b.needsCatch() && b.isDone("fish") {
		return false
	}
	b.makeRoom()
	b.walkTo(centreOf(fishingTile), 50)
	if ready := append(b.structuresOf("homestead.rod_bite"), b.structuresOf("homestead.rod")...); len(ready) > 0 {
		b.press("interact", botFields{"instanceId": ready[0]})
	} else {
		b.pause("idle", 25)
	}
	return true
}

func (b *logbookBot) answer(button int) {
	dialog, _ := b.game.dialogs.Get(keyOf("bot"))
	b.press("answer", botFields{"dialog": dialog.ID, "button": button})
}

func (b *logbookBot) serveBeacon() bool {
	b.task = "beacon and guardian"
	beacons := b.structuresOf("beacon", "homestead.beacon_lit")
	if len(beacons) == 0 || len(b.short)+len(b.toMake) > 0 || b.affords(b.beaconLacks()) == 0 {
		return false
	}
	if !b.isDone("beacon") {
		item := slices.Min(slices.Collect(maps.Keys(b.beaconLacks())))
		b.fetch(content.Amounts{item: b.beaconLacks()[item]}, 1)
		b.use(beacons[0])
		b.answer(0)
		return true
	}
	docked := b.docked()
	button := slices.IndexFunc(docked, func(l *land) bool { return l.DepartsT-b.now > 240 && !b.hasWisps(l) })
	if button < 0 {
		return false
	}
	b.fetch(content.Amounts{"homestead.chowder": botChowders}, 1)
	b.wield("tide_blade")
	if lair := b.guardiansLand(); lair != nil {
		b.clear(lair)
		return true
	}
	b.use(beacons[0])
	b.answer(button)
	b.clear(docked[button])
	return true
}
