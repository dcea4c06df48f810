package game

import (
	"slices"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// craft is a player's command to make a recipe, once or Count times.
type craft struct {
	envelope
	RecipeID savedID `json:"recipeId"`
	Count    int64   `json:"count,omitzero" min:"1" max:"10000"`
}

func (c *craft) run(g *Game, p *player) protocol.Result {
	recipe, ok := g.content.Recipes[g.resolve(c.RecipeID)]
	gear := g.content.Items[recipe.Item].Gear
	switch {
	case !ok:
		return protocol.NotFound.With("There is no such recipe.")
	case !g.knownRecipes.Has(savedID(g.resolve(c.RecipeID))):
		return protocol.NotLearned.With("Nobody has found the land that teaches this yet.")
	case gear != nil && c.Count > 1:
		return protocol.BadCommand.With("count: gear is made one at a time")
	case recipe.Station != "" && !g.grid.hasWithin(recipe.Station, p.at, g.rules.FarReach):
		return protocol.NeedsStation.With("You must be near this to make it: %s.",
			g.content.Structures[recipe.Station].Name)
	}
	if payment := g.pay(p.key, recipe.Cost, c.Count); !payment.OK {
		return payment
	}
	made := stack{ItemID: savedID(recipe.Item), Count: recipe.Count * c.Count}
	if gear != nil {
		if made.Tag, ok = g.createGear(recipe.Item, p.key); !ok {
			return noMoreIDs
		}
	}
	if !g.addToBag(p.key, made) {
		return bagFull
	}
	entry := g.itemEntry(drain.Crafted, made, tileOf(p))
	entry.Cost = costOf(recipe.Cost, c.Count)
	g.record(p.key, entry)
	g.emit(protocol.Event{
		Type:     protocol.Crafted,
		By:       string(p.key),
		RecipeID: string(c.RecipeID),
		ItemID:   string(made.ItemID),
		Count:    made.Count,
	})
	return protocol.Result{OK: true, InstanceTag: string(made.Tag)}
}

// repair is a player's command to restore the durability of a piece of gear.
type repair struct {
	envelope
	Tag serial `json:"instanceTag"`
}

func (c *repair) run(g *Game, p *player) protocol.Result {
	carry, _ := g.carries.Get(p.key)
	row, _ := g.gear.Get(c.Tag)
	gear := g.gearOf(c.Tag)
	switch {
	case carry.Stacks.indexOf(c.Tag) < 0 && carry.slotOf(c.Tag) < 0:
		return notYourGear
	case gear == nil:
		return unknownGear
	case row.Durability >= gear.Durability:
		return protocol.NotNeeded.With("It is as good as new.")
	}
	if payment := g.pay(p.key, gear.Repair, 1); !payment.OK {
		return payment
	}
	row.Durability = gear.Durability
	g.gear.Put(c.Tag, row)
	entry := g.itemEntry(drain.Repaired, g.gearStack(c.Tag), tileOf(p))
	entry.Cost = costOf(gear.Repair, 1)
	g.record(p.key, entry)
	return done
}

// createGear adds the row of a new piece of gear. It reports false if the world has used up its tags.
func (g *Game) createGear(id content.ID, maker playerKey) (tag serial, ok bool) {
	counters := g.counters.Get()
	counters.GearInstanceID++
	if counters.GearInstanceID > jsonfile.MaxInteger {
		return "", false
	}
	g.counters.Put(counters)
	tag = serialOf(counters.GearInstanceID)
	g.gear.Put(tag, gearRow{savedID(id), g.content.Items[id].Gear.Durability, string(maker)})
	return tag, true
}

// gearOf returns the content's definition of a piece of gear. It returns nil for mystery gear, and for gear that
// the content no longer defines.
func (g *Game) gearOf(tag serial) *content.Gear {
	row, _ := g.gear.Get(tag)
	return g.content.Items[g.resolve(row.ItemID)].Gear
}

// activeGear returns the gear in a slot and its tag. It returns zero values if the slot is empty, or if the gear
// is worn out, unknown or in the wrong slot.
func (g *Game) activeGear(p *player, slot int) (content.Gear, serial) {
	carry, _ := g.carries.Get(p.key)
	tag := serial(carry.Equipment[slot])
	row, _ := g.gear.Get(tag)
	if gear := g.gearOf(tag); gear != nil && gear.Slot == content.Slots[slot] && row.Durability > 0 {
		return *gear, tag
	}
	return content.Gear{}, ""
}

// wearGear takes one point of durability from the gear that activeGear returned. An empty tag does nothing.
func (g *Game) wearGear(p *player, tag serial) {
	row, ok := g.gear.Get(tag)
	if !ok {
		return
	}
	row.Durability--
	g.gear.Put(tag, row)
	if row.Durability == 0 {
		g.emit(protocol.Event{Type: protocol.GearWornOut, Player: string(p.key), ItemID: string(row.ItemID)})
	}
}

func (g *Game) reconcileRecipes(report *table.Report) {
	granted := slices.Clone(g.rules.StartingRecipes)
	for id := range g.knownLands.All() {
		granted = append(granted, g.content.Lands[g.resolve(id)].Unlocks...)
	}
	reconcileKnown(g, g.knownRecipes, granted, g.content.Recipes, report)
}

func (g *Game) reconcileGear(report *table.Report) {
	places := map[serial]int{}
	for _, tag := range g.heldTags() {
		g.highestTag = max(g.highestTag, tag.number())
		places[tag]++
		if places[tag] == 2 {
			report.Add(table.Conflict, g.gear.ID(), string(tag), "this gear is in two places")
		}
	}
	for tag := range g.gear.All() {
		g.highestTag = max(g.highestTag, tag.number())
		if places[tag] == 0 {
			g.gear.Delete(tag)
			report.Add(table.Dropped, g.gear.ID(), string(tag), "no bag, slot or container holds this gear")
		} else if g.gearOf(tag) == nil {
			report.Add(table.KeptOrphan, g.gear.ID(), string(tag), "the content lacks this gear")
		}
	}
}
