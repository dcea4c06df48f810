package game

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
)

var (
	raidCount = flag.Int("raids", 2000, "how many raids to play")
	firstRaid = flag.Int("raids.from", 1, "the seed of the first raid")
)

// Each raid is a new world, in which Eve and Mal rob and wreck, and Ada and Bo build and tidy up. In between come
// undos over random spans, changes of a pack, and crashes. Goods count at the raw materials that they cost.
func TestAnUndoGivesEverythingBackAndMakesNothing(t *testing.T) {
	t.Parallel()
	base, contents := newTestWorld(t), raidContents(t)
	tally := map[string]int{}
	seeds := []int{4345, 11590, 23658, 25301, 75855} // which have found faults
	for seed := *firstRaid; seed < *firstRaid+*raidCount; seed++ {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		world := *base
		r := &raid{testWorld: &world, seed: seed, rng: rand.New(rand.NewPCG(uint64(seed), 0)), contents: contents, tally: tally}
		r.play()
	}
	t.Log(tally)
	for _, what := range []string{
		"full undo", "gap", "crate", "created", "waiting",
		"removed", "rebuilt", "reclaimed", "returned", "refunded", "refundTaken", "dismantled", "handedOver",
	} {
		if tally[what] == 0 && *raidCount >= 1000 {
			t.Errorf("no raid had this: %s", what)
		}
	}
}

const withoutPack, withPack, withRenamingPack = 0, 1, 2

// raidContents has a small home that is all in reach, and a pack whose later version renames its metal.
func raidContents(t *testing.T) (all [3]*content.Content) {
	for i, metal := range []content.ID{"", "tins.tin", "tins.metal"} {
		c := shippedContent(t)
		all[i] = c
		c.Lands = map[content.ID]content.Land{"meadow": c.Lands["meadow"]}
		c.Rules.FarReach = 2000
		c.Structures["chest"] = content.Structure{Name: "Chest", W: 1, H: 1, Solid: true, Cost: content.Amounts{"wood": 8}, Stacks: 4}
		c.Structures["shed"] = content.Structure{Name: "Shed", W: 2, H: 2, Cost: content.Amounts{"plank": 2, "stone": 1}, Stacks: 6}
		c.Recipes["brick"] = content.Recipe{Cost: content.Amounts{"clay": 3, "wood": 1}, Item: "brick", Count: 2}
		c.Rules.StartingRecipes = append(c.Rules.StartingRecipes, "brick", "tins.cog")
		if i == withoutPack {
			continue
		}
		c.Packs = []content.ID{"tins"}
		c.Items[metal] = content.Item{Name: "Tin", MaxStack: 20}
		c.Items["tins.cog"] = content.Item{Name: "Cog", MaxStack: 20}
		c.Recipes["tins.cog"] = content.Recipe{Cost: content.Amounts{metal: 2, "plank": 1}, Item: "tins.cog", Count: 1}
		c.Structures["tins.safe"] = content.Structure{Name: "Safe", W: 1, H: 1, Cost: content.Amounts{metal: 3}, Stacks: 3}
		if i == withRenamingPack {
			c.Renamed["tins.tin"] = metal
		}
	}
	return all
}

var (
	friends, raiders = []string{"ada", "bo"}, []string{"eve", "mal"}
	raidRecipes      = []string{"plank", "plank", "brick", "brick", "stone_axe", "tins.cog"}
	raidStructures   = []string{"wall", "wall", "chest", "chest", "shed", "floor", "brick_wall", "tins.safe"}
)

type raid struct {
	*testWorld
	seed     int
	rng      *rand.Rand
	contents [3]*content.Content
	version  int // of the pack, when it is there
	tally    map[string]int
	story    []string

	startT int64
	books
	saved struct {
		document *persist.Document
		entries  int
		books
	}
}

// books are what a crash takes back along with the world.
type books struct {
	// The most that the world may hold, and the least that the friends must have after a full undo.
	ceiling, friendsOwn wealth
	hasGap              bool
}

// wealth counts halves of raw materials, because a brick is half of a recipe.
type wealth map[content.ID]int64

func (r *raid) addValue(to wealth, id savedID, halves int64) {
	c := r.contents[withRenamingPack]
	item := c.Resolve(content.ID(id))
	recipe, isProduct := c.Recipes[item]
	if !isProduct {
		to[item] += halves
	}
	for part, n := range recipe.Cost {
		r.addValue(to, savedID(part), halves*n/recipe.Count)
	}
}

// count adds up the bags, the structures and their contents. A structure's are its builder's.
func (r *raid) count(isCounted func(owner string) bool) wealth {
	total, g := wealth{}, r.game
	add := func(owner string, all stacks) {
		for _, items := range all {
			if isCounted(owner) {
				r.addValue(total, items.ItemID, 2*items.Count)
			}
			if items.Tag != "" && !g.gear.Has(items.Tag) {
				r.failf("gear %s has lost its row", items.Tag)
			}
		}
	}
	for key, carry := range g.carries.All() {
		add(string(key), g.withEquipment(carry))
	}
	for id, row := range g.structures.All() {
		add(row.BuiltBy, g.contentsOf(id))
		add(row.BuiltBy, stacksOf(costOf(r.contents[withRenamingPack].Structures[content.ID(row.StructureID)].Cost, 1), 1))
		if row.StructureID == crateID && len(g.contentsOf(id)) == 0 {
			r.failf("an empty crate stands")
		}
	}
	if tags := g.heldTags(); len(tags) != g.gear.Len() {
		r.failf("the gear %v has %d rows", tags, g.gear.Len())
	}
	return total
}

func isAnyone(string) bool { return true }
func isFriend(owner string) bool {
	return owner == string(keyOf("ada")) || owner == string(keyOf("bo"))
}

func (r *raid) failf(format string, args ...any) {
	r.t.Fatalf("%s\nraid %d: %s\nPlay it alone with -raids 1 -raids.from %[2]d",
		strings.Join(r.story, "\n"), r.seed, fmt.Sprintf(format, args...))
}

func pick[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

func (r *raid) play() {
	r.version = withPack
	r.options.Content, r.options.MaxPlayers = r.contents[withPack], 4
	r.adopt(r.loader().New(r.loaded.Header))
	r.joinAll()
	r.ceiling, r.friendsOwn = wealth{}, wealth{}
	for range 10 {
		r.gather(pick(r.rng, friends))
	}
	r.gather(pick(r.rng, raiders))
	for range 25 {
		r.work(pick(r.rng, friends))
	}
	r.now++
	r.step()
	r.startT = r.now
	r.ceiling, r.friendsOwn = r.count(isAnyone), r.count(isFriend)
	r.story = append(r.story, "--- the raid begins")
	r.flush()

	for range 10 + r.rng.IntN(50) {
		switch n := r.rng.IntN(100); {
		case n < 66:
			r.rob(pick(r.rng, raiders))
		case n < 76:
			r.work(pick(r.rng, friends))
		case n < 84:
			r.tidyUp(pick(r.rng, friends))
		case n < 88:
			r.gather(pick(r.rng, slices.Concat(friends, raiders)))
		case n < 95:
			a, b := r.startT+r.rng.Int64N(r.now-r.startT+1), r.startT+r.rng.Int64N(r.now-r.startT+1)
			r.undo(pick(r.rng, raiders), min(a, b), pick(r.rng, []int64{max(a, b), math.MaxInt64}))
		case n < 97:
			r.version = max(r.version, pick(r.rng, []int{withPack, withRenamingPack}))
			r.restart(pick(r.rng, []int{withoutPack, r.version}))
		case n < 99:
			r.flush()
		default:
			r.crash()
		}
		r.now += r.rng.Int64N(2)
		r.step()
	}
	r.undoEverything()
}

func (r *raid) undoEverything() {
	if r.options.Content == r.contents[withoutPack] {
		r.undo(pick(r.rng, raiders), r.startT, math.MaxInt64)
		r.restart(r.version)
	}
	order := pick(r.rng, [][]string{{"eve", "mal"}, {"mal", "eve"}})
	for round := 0; ; round++ {
		first, second := r.undo(order[0], r.startT, math.MaxInt64), r.undo(order[1], r.startT, math.MaxInt64)
		if !first && !second {
			break
		} else if round == 10 {
			r.failf("the undos do not come to an end")
		}
	}
	if r.hasGap {
		r.tally["gap"]++
		return
	}
	r.tally["full undo"]++
	have := r.count(isFriend)
	for _, e := range r.activity { // these lie in a crate for anyone, whichever raider's structure it stands by
		if e.Action == drain.HandedOver && !isFriend(e.BuiltBy) {
			r.addValue(have, savedID(e.ItemID), 2*e.Count)
		}
	}
	for item, halves := range r.friendsOwn {
		if have[item] < halves {
			r.failf("the friends have %v %s, of %v", float64(have[item])/2, item, float64(halves)/2)
		}
	}
}

func (r *raid) undo(who string, sinceT, untilT int64) (hasChanged bool) {
	undo, before := r.planUndo(who, sinceT, untilT), len(r.activity)
	refusal := r.runUndo(undo)
	report := undo.Report
	r.story = append(r.story, fmt.Sprintf("%d undo %s %d %d\n    %s\n    skipped: %s", r.now-r.startT, who, sinceT-r.startT,
		min(untilT, r.now)-r.startT, strings.Join(report.Changes, "\n    "), strings.Join(report.Skipped, "\n    skipped: ")))
	if refusal != "" {
		r.failf("the undo was refused as %s", refusal)
	}
	for item, halves := range r.count(isAnyone) {
		if halves > r.ceiling[item] {
			r.failf("the world has %v %s, of %v", float64(halves)/2, item, float64(r.ceiling[item])/2)
		}
	}
	for _, e := range r.activity[before:] {
		r.tally[string(e.Action)]++
		if e.StructureID == string(crateID) {
			r.tally["crate"]++
		}
	}
	if len(report.Changes) > 0 && r.undo(who, sinceT, untilT) {
		r.tally["the same undo did more"]++
	}
	r.tally["created"] += len(report.Created)
	r.tally["waiting"] += strings.Count(strings.Join(report.Skipped, ""), "is missing")
	return len(report.Changes) > 0
}

func (r *raid) joinAll() {
	for _, who := range slices.Concat(friends, raiders) {
		r.Join(who, who)
	}
}

func (r *raid) flush() {
	r.saved.document = persist.Parse("save.json", r.loaded.Encoder.Encode(r.view).Text())
	r.saved.entries = len(r.activity)
	r.saved.books = books{maps.Clone(r.ceiling), maps.Clone(r.friendsOwn), r.hasGap}
}

func (r *raid) load() {
	loaded, err := r.loader().Decode(r.saved.document)
	if err != nil {
		r.failf("%v", err)
	}
	r.adopt(loaded)
	r.joinAll()
	r.flush()
}

func (r *raid) restart(version int) {
	r.story = append(r.story, fmt.Sprint("restart with pack ", version))
	r.flush()
	r.options.Content = r.contents[version]
	r.load()
}

// crash goes back to the last flush. Sometimes the log lacks the last entries before that.
func (r *raid) crash() {
	lost := pick(r.rng, []int{0, 1, 3})
	r.story = append(r.story, fmt.Sprint("crash, back to the last flush, and the log loses ", lost))
	r.activity = r.activity[:r.saved.entries-lost]
	r.books = r.saved.books
	r.hasGap = r.hasGap || lost > 0
	r.load()
}

func (r *raid) gather(who string) {
	item := pick(r.rng, []string{"wood", "wood", "wood", "stone", "clay", "clay", "tins.tin"})
	gift := Give{Player: string(keyOf(who)), Item: item, Count: 1 + r.rng.Int64N(25), By: "operator"}
	if outcome, _ := r.step(Input{Seq: 1, Action: gift}); outcome.Results[0].Message.OK {
		r.story = append(r.story, fmt.Sprint(who, " gathers ", gift.Count, " ", item))
		r.addValue(r.ceiling, savedID(item), 2*gift.Count)
		if isFriend(gift.Player) {
			r.addValue(r.friendsOwn, savedID(item), 2*gift.Count)
		}
	}
}

// do tries a command, and tells of it if it succeeds.
func (r *raid) do(who string, c command) {
	before := len(r.activity)
	r.step(Input{Connection: r.connections[who], Action: playerCommand{c}})
	for _, e := range r.activity[before:] {
		where := e.StructureID + "#" + e.InstanceID
		if e.Action == drain.Placed {
			where += fmt.Sprint(*e.Tile)
		}
		r.story = append(r.story, fmt.Sprint(e.T-r.startT, " ", who, " ", e.Action, " ", e.Count, " ", e.ItemID, e.Tag, " ", where))
	}
}

// structure picks one, and returns "" if there is none.
func (r *raid) structure(isWanted func(id serial, row structureRow) bool) serial {
	var ids []serial
	for id, row := range r.game.structures.All() {
		if isWanted(id, row) {
			ids = append(ids, id)
		}
	}
	if ids == nil {
		return ""
	}
	return pick(r.rng, ids)
}

// some picks all or part of one of the stacks.
func (r *raid) some(from stacks) selection {
	if len(from) == 0 {
		return selection{ItemID: "nothing", Count: 1}
	}
	items := pick(r.rng, from)
	return selection{items.ItemID, pick(r.rng, []int64{items.Count, 1 + r.rng.Int64N(items.Count)}), optionalSerial(items.Tag)}
}

func (r *raid) bagOf(who string) stacks {
	carry, _ := r.game.carries.Get(keyOf(who))
	return carry.Stacks
}

func (r *raid) build(who string) {
	r.do(who, &place{StructureID: savedID(pick(r.rng, raidStructures)), X: 1 + r.rng.Int64N(4), Y: 1 + r.rng.Int64N(3)})
}

func (r *raid) craft(who string) {
	r.do(who, &craft{RecipeID: savedID(pick(r.rng, raidRecipes)), Count: 1 + r.rng.Int64N(3)})
}

func (r *raid) store(who string, isOwnerWanted func(string) bool) {
	id := r.structure(func(id serial, row structureRow) bool { return r.game.hasContainer(id) && isOwnerWanted(row.BuiltBy) })
	r.do(who, &store{Container: containerOf(id), selection: r.some(r.bagOf(who))})
}

func (r *raid) take(who string, isOwnerWanted func(string) bool) {
	id := r.structure(func(id serial, row structureRow) bool {
		return len(r.game.contentsOf(id)) > 0 && isOwnerWanted(row.BuiltBy)
	})
	r.do(who, &take{Container: containerOf(id), selection: r.some(r.game.contentsOf(id))})
}

// wreck empties a structure, and demolishes it.
func (r *raid) wreck(who string, id serial) {
	for _, items := range r.game.contentsOf(id) {
		r.do(who, &take{Container: containerOf(id), selection: selection{items.ItemID, items.Count, optionalSerial(items.Tag)}})
	}
	r.do(who, &demolish{InstanceID: id})
}

// work is a friend's play, which gives the raiders nothing.
func (r *raid) work(who string) {
	pick(r.rng, []func(){
		func() { r.build(who) },
		func() { r.build(who) },
		func() { r.craft(who) },
		func() { r.store(who, isFriend) },
		func() { r.store(who, isFriend) },
	})()
}

// tidyUp takes down no relic of a friend, because that would destroy its cost.
func (r *raid) tidyUp(who string) {
	if r.rng.IntN(2) == 0 {
		r.take(who, isAnyone)
		return
	}
	r.wreck(who, r.structure(func(_ serial, row structureRow) bool {
		return !isFriend(row.BuiltBy) || r.game.missingPackOf(row.StructureID) == "" && r.rng.IntN(8) == 0
	}))
}

func (r *raid) rob(who string) {
	pick(r.rng, []func(){
		func() { r.take(who, isAnyone) },
		func() { r.take(who, isAnyone) },
		func() { r.wreck(who, r.structure(func(serial, structureRow) bool { return true })) },
		func() { r.store(who, isAnyone) },
		func() { r.store(who, isAnyone) },
		func() { r.build(who) },
		func() { r.build(who) },
		func() { r.craft(who) },
		func() { r.craft(who) },
		func() { r.do(who, &discard{selection: r.some(r.bagOf(who))}) },
		func() { r.do(who, &equip{Tag: serial(r.some(r.bagOf(who)).Tag)}) },
	})()
}
