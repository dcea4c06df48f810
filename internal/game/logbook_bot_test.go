package game

import (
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

func countIn(held stacks, item content.ID) int64 { return held.count(goods{item: savedID(item)}) }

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
