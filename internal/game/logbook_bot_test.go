package game

import (
	"cmp"
	"maps"
	"slices"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// A logbookBot plays homestead alone, with the protocol's commands. It reads the game's rows directly, but only
// those that a client gets, and the logbook's progress. It builds the base in botSites, and does any other work only while
// the logbook still needs what that yields.
// It walks and strikes as fast as the rules allow, and takes a second for any other command, as a person needs for a press.
type logbookBot struct {
	*testWorld
	drains, endDrain int64
	task             string
	spent            map[string]int64 // drains, by task
	short, toMake    content.Amounts  // raw goods, and products
}

type sittingOver struct{}

type site struct {
	kind content.ID
	at   content.Tile
}

var workshopTile, fishingTile = content.Tile{X: 2}, content.Tile{X: 23, Y: -3}

// botSites are in the order of building. The stations are within reach of workshopTile, and the rods of fishingTile.
var botSites = func() (sites []site) {
	row := func(kind content.ID, x, y, dx, n int64) {
		for i := range n {
			sites = append(sites, site{kind, content.Tile{X: x + i*dx, Y: y}})
		}
	}
	row("chest", 1, -2, 1, 3)
	for _, at := range [][2]int64{{25, -3}, {25, -2}, {24, -4}, {24, -5}} {
		row("homestead.rod", at[0], at[1], 0, 1)
	}
	row("homestead.flax_bed", -2, 4, 1, 12)
	row("homestead.sunflower_bed", -2, 8, 1, 8)
	row("workbench", 4, -2, 0, 1)
	row("campfire", 5, 2, 0, 1)
	row("homestead.carrot_bed", -2, 6, 1, 4)
	row("homestead.kiln", 0, -2, -1, 2)
	row("furnace", -3, 1, 0, 1)
	for _, at := range [][2]int64{{27, 2}, {25, 15}, {12, 26}, {-2, 26}, {-15, 26}, {-26, 13}, {-24, -2}, {-26, -15}, {-13, -24}, {2, -25}, {15, -25}, {25, -12}} {
		row("homestead.trap", at[0], at[1], 0, 1)
	}
	row("anvil", 0, 2, 0, 1)
	row("beacon", 2, 2, 0, 1)
	return sites
}()

// What the bot knows of the pack, as a player would from its dialogs.
var (
	botGear     = []content.ID{"stone_axe", "stone_pick", "copper_pick", "shell_mail", "iron_sword", "tide_blade", "tide_plate"}
	botChowders = int64(20)
	beaconNeeds = content.Amounts{
		"stone": 300, "brick": 160, "plank": 160, "rope": 40, "resin": 20, "copper_ingot": 20,
		"homestead.linen": 48, "homestead.glass": 26, "homestead.oil": 12, "homestead.lens": 1,
	}
	firings = map[content.ID]content.Amounts{
		"coal":            {"wood": 4},
		"brick":           {"clay": 1},
		"homestead.glass": {"homestead.sea_glass": 5, "coal": 1},
		"homestead.lens":  {"homestead.lens_blank": 1, "coal": 20},
	}
	cropYields = map[content.ID]content.ID{
		"homestead.flax_ripe": "homestead.flax", "homestead.carrot_ripe": "homestead.carrot", "homestead.sunflower_ripe": "homestead.seeds",
	}
)

// sit plays for an hour, or until the logbook is done.
func (b *logbookBot) sit() {
	b.Join("bot", "Bot")
	b.endDrain = b.drains + 3600*protocol.TickRate
	defer func() {
		if stop := recover(); stop != nil && stop != (sittingOver{}) {
			panic(stop)
		}
	}()
	for !b.isDone("guardian") {
		b.plan()
		switch {
		case b.game.isDowned(b.me()):
			b.pause("idle", 50)
		case b.build(), b.makeSomething(), b.tendKilns(), b.pickCrops(), b.visitLand(), b.emptyTraps(), b.serveBeacon(), b.fish():
		default:
			b.pause("idle", 250)
		}
	}
}

func (b *logbookBot) me() *player { return b.game.roster.byKey[keyOf("bot")] }

func (b *logbookBot) stored(key string, into any) {
	if row, ok := b.game.stateOfPack("homestead").rows.Get(worldOwner.key(storagePart + key)); ok {
		b.expect(jsonfile.Decode(row.Value, into), nil)
	}
}

func (b *logbookBot) isDone(step string) bool {
	var done []string
	b.stored("logbook", &done)
	return slices.Contains(done, step)
}

func (b *logbookBot) tick(batch ...Input) (isOK bool) {
	if b.drains >= b.endDrain {
		panic(sittingOver{})
	}
	if b.drains++; b.drains%protocol.TickRate == 0 {
		b.now++
	}
	b.spent[b.task]++
	outcome, _ := b.step(batch...)
	b.events, b.activity = nil, nil
	return len(outcome.Results) > 0 && outcome.Results[0].Message.OK
}

func (b *logbookBot) pause(task string, drains int) {
	b.task = task
	for range drains {
		b.tick()
	}
}

type botFields = map[string]any

func (b *logbookBot) send(kind string, fields botFields) bool {
	fields["type"] = kind
	return b.tick(Input{Connection: b.connections["bot"], Seq: 1, Action: Decode(kind, jsonfile.Encode(fields))})
}

// press fails the test for a refusal, so that a bot which is stuck never counts as busy.
func (b *logbookBot) press(kind string, fields botFields) {
	if !b.send(kind, fields) && !b.game.isDowned(b.me()) {
		b.t.Fatalf("%s was refused; the bag has %v", jsonfile.Encode(fields), b.bag())
	}
	b.pause(b.task, protocol.TickRate-1)
}

// The bot's goods.

func (b *logbookBot) bag() stacks {
	carry, _ := b.game.carries.Get(keyOf("bot"))
	return carry.Stacks
}

func countIn(held stacks, item content.ID) (n int64) {
	for _, items := range held {
		if content.ID(items.ItemID) == item {
			n += items.Count
		}
	}
	return n
}

func (b *logbookBot) structuresOf(kinds ...content.ID) (ids []serial) {
	for id, row := range b.game.structures.All() {
		if slices.Contains(kinds, content.ID(row.StructureID)) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (b *logbookBot) kilns() []serial { return b.structuresOf("homestead.kiln", "homestead.kiln_lit") }

// stock counts what the bot carries, and what is in its chests and in more containers.
func (b *logbookBot) stock(more ...serial) content.Amounts {
	carry, _ := b.game.carries.Get(keyOf("bot"))
	all := b.game.withEquipment(carry)
	for _, id := range append(b.structuresOf("chest"), more...) {
		all = append(all, b.game.contentsOf(id)...)
	}
	stock := content.Amounts{}
	for _, items := range all {
		stock[content.ID(items.ItemID)] += items.Count
	}
	return stock
}

func (b *logbookBot) affords(cost content.Amounts) (times int64) {
	stock := b.stock()
	times = 1000
	for item, n := range cost {
		times = min(times, stock[item]/n)
	}
	return times
}

func (b *logbookBot) transfer(kind string, container serial, item content.ID, n int64) {
	b.press(kind, botFields{"container": containerOf(container), "itemId": item, "count": n})
}

// fetch goes to the workshop, makes room in the bag, and fills it up to an amount.
func (b *logbookBot) fetch(cost content.Amounts, times int64) {
	b.walkTo(centreOf(workshopTile), 50)
	for _, items := range b.bag() {
		item := content.ID(items.ItemID)
		if len(b.bag()) <= 15 || items.Tag != "" || cost[item] > 0 || item == "homestead.chowder" {
			continue
		}
		for _, chest := range b.structuresOf("chest") {
			if len(b.game.contentsOf(chest)) < 24 {
				b.transfer("store", chest, item, items.Count)
				break
			}
		}
	}
	for item, n := range content.Sorted(cost) {
		for _, chest := range b.structuresOf("chest") {
			if n := min(n*times-countIn(b.bag(), item), countIn(b.game.contentsOf(chest), item)); n > 0 {
				b.transfer("take", chest, item, n)
			}
		}
	}
}

// plan works out what the rest of the logbook takes.
func (b *logbookBot) plan() {
	stock := b.stock(b.kilns()...)
	b.short, b.toMake = content.Amounts{}, content.Amounts{}
	var need func(cost content.Amounts, times int64)
	need = func(cost content.Amounts, times int64) {
		for item, n := range content.Sorted(cost) {
			lacking := max(n*times-stock[item], 0)
			stock[item] = max(stock[item]-n*times, 0)
			recipe, isCrafted := b.game.content.Recipes[item]
			switch {
			case lacking == 0:
			case firings[item] != nil:
				b.toMake[item] += lacking
				need(firings[item], lacking)
			case isCrafted:
				batches := (lacking + recipe.Count - 1) / recipe.Count
				b.toMake[item] += batches
				stock[item] += batches*recipe.Count - lacking
				need(recipe.Cost, batches)
			default:
				b.short[item] += lacking
			}
		}
	}
	for _, s := range b.openSites() {
		need(b.game.content.Structures[s.kind].Cost, 1)
	}
	for _, item := range botGear {
		need(content.Amounts{item: 1}, 1)
	}
	need(content.Amounts{"homestead.chowder": botChowders}, 1)
	need(b.beaconLacks(), 1)
}

func (b *logbookBot) beaconLacks() content.Amounts {
	var brought content.Amounts
	b.stored("brought", &brought)
	lacks := maps.Clone(beaconNeeds)
	for item, n := range brought {
		lacks[item] -= n
	}
	maps.DeleteFunc(lacks, func(_ content.ID, n int64) bool { return n == 0 })
	return lacks
}

func (b *logbookBot) openSites() []site {
	return slices.DeleteFunc(slices.Clone(botSites), func(s site) bool { return b.game.grid.occupancy(s.at).structures[upperLayer] > 0 })
}

// The bot's tasks. Each reports whether it has done something.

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

// The lands.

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
