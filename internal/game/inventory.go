package game

import (
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

const weaponSlot, armorSlot = 0, 1

var (
	notYourGear    = protocol.MissingItems.With("You do not have that gear.")
	unknownGear    = protocol.NotUsable.With("Nobody knows any more what this is for.")
	containerFull  = protocol.ContainerFull.With("There is no room in it for that.")
	notEnoughItems = protocol.MissingItems.With("There are not that many.")
)

func (r carryRow) slotOf(tag serial) int { return slices.Index(r.Equipment[:], optionalSerial(tag)) }

func (r carryRow) tags() []serial {
	tags := r.Stacks.tags()
	for _, tag := range r.Equipment {
		if tag != "" {
			tags = append(tags, serial(tag))
		}
	}
	return tags
}

// gearStack returns the stack that a piece of gear becomes when it is unequipped.
func (g *Game) gearStack(tag serial) stack {
	if row, ok := g.gear.Get(tag); ok {
		return stack{row.ItemID, 1, tag}
	}
	return stack{savedID(content.MysteryGear), 1, tag}
}

// withEquipment returns all that a player carries.
func (g *Game) withEquipment(carry carryRow) stacks {
	for _, tag := range carry.Equipment {
		if tag != "" {
			carry.Stacks = append(carry.Stacks, g.gearStack(serial(tag)))
		}
	}
	return carry.Stacks
}

// equip is a player's command to move a piece of gear from the bag to its equipment slot.
type equip struct {
	envelope
	Tag serial `json:"instanceTag"`
}

func (c *equip) run(g *Game, p *player) protocol.Result {
	carry, _ := g.carries.Get(p.key)
	i := carry.Stacks.indexOf(c.Tag)
	gear := g.gearOf(c.Tag)
	switch {
	case carry.slotOf(c.Tag) >= 0:
		return protocol.NotNeeded.With("It is equipped already.")
	case i < 0:
		return notYourGear
	case gear == nil || carry.Stacks[i].ItemID != g.gearStack(c.Tag).ItemID:
		return unknownGear
	}

	// The old gear takes the new gear's place in the bag, so even a full bag has room.
	slot := &carry.Equipment[slices.Index(content.Slots[:], gear.Slot)]
	if *slot == "" {
		carry.Stacks = slices.Delete(carry.Stacks, i, i+1)
	} else {
		carry.Stacks[i] = g.gearStack(serial(*slot))
	}
	*slot = optionalSerial(c.Tag)
	g.carries.Put(p.key, carry)
	return done
}

// unequip is a player's command to move a piece of gear from its equipment slot to the bag.
type unequip struct {
	envelope
	Tag serial `json:"instanceTag"`
}

func (c *unequip) run(g *Game, p *player) protocol.Result {
	carry, _ := g.carries.Get(p.key)
	slot := carry.slotOf(c.Tag)
	if slot < 0 {
		return protocol.MissingItems.With("You do not have that equipped.")
	}
	if !g.add(&carry.Stacks, g.rules.BagStacks, g.gearStack(c.Tag)) {
		return bagFull
	}

	carry.Equipment[slot] = ""
	g.carries.Put(p.key, carry)
	return done
}

// discard is a player's command to destroy items in their bag.
type discard struct {
	envelope
	selection
}

func (c *discard) run(g *Game, p *player) protocol.Result {
	carry, _ := g.carries.Get(p.key)
	items, ok := g.removeSelection(&carry.Stacks, c.selection)
	if !ok {
		return notEnoughItems
	}

	entry := g.itemEntry(drain.Discarded, items, tileOf(p))
	if gear, ok := g.gear.Get(items.Tag); ok {
		entry.Gear = &drain.Gear{Durability: gear.Durability, CraftedBy: gear.CraftedBy}
	}
	g.carries.Put(p.key, carry)
	g.gear.Delete(items.Tag)
	g.record(p.key, entry)
	return done
}

// A transfer moves items between a bag and a container.
type transfer struct {
	envelope
	Container containerKey `json:"container"`
	selection
}

type (
	store transfer
	take  transfer
)

func (c *store) run(g *Game, p *player) protocol.Result { return transfer(*c).move(g, p, drain.Stored) }
func (c *take) run(g *Game, p *player) protocol.Result  { return transfer(*c).move(g, p, drain.Took) }

// move stores or takes. A relic has room for nothing, so it can only be emptied.
func (c transfer) move(g *Game, p *player, action drain.Action) protocol.Result {
	structure, built := g.structures.Get(c.Container.structure())
	box, listed := g.storage.Get(c.Container)
	if !built || !listed {
		return protocol.NotFound.With("There is no such container.")
	}
	if !p.at.reaches(g.rules.FarReach, structure.footprint()) {
		return tooFar
	}
	carry, _ := g.carries.Get(p.key)
	from, to := &box.Stacks, &carry.Stacks
	limit, noRoom := g.rules.BagStacks, bagFull
	if action == drain.Stored {
		from, to = to, from
		limit, noRoom = g.capacityOf(c.Container.structure()), containerFull
	}
	items, ok := g.removeSelection(from, c.selection)
	if !ok {
		return notEnoughItems
	}
	if limit == 0 || !g.add(to, limit, items) {
		return noRoom
	}

	g.carries.Put(p.key, carry)
	g.storage.Put(c.Container, box)
	g.record(p.key, g.transferEntry(action, items, c.Container.structure(), structure, box.Stacks))
	g.removeIfEmptyCrate(c.Container.structure())
	g.tellScripts(scriptEvent{
		name:      string(action),
		player:    p.key,
		structure: c.Container.structure(),
		kind:      g.resolve(structure.StructureID),
		fields:    c,
	})
	return done
}

// heldTags lists the gear in every bag, slot and container, orphaned ones included.
func (g *Game) heldTags() (tags []serial) {
	for _, carry := range g.carries.All() {
		tags = append(tags, carry.tags()...)
	}
	for _, box := range g.storage.All() {
		tags = append(tags, box.Stacks.tags()...)
	}
	return tags
}

func (g *Game) reconcileCarries(report *table.Report) {
	for key, carry := range g.carries.All() {
		note := func(kind table.Kind, detail string) { report.Add(kind, g.carries.ID(), string(key), detail) }
		if !g.players.Has(key) {
			note(table.KeptOrphan, "there is no such player")
		}
		g.reportItemProblems(carry.Stacks, carry.tags(), note)
	}
}

func (g *Game) reconcileStorage(report *table.Report) {
	for key, box := range g.storage.All() {
		note := func(kind table.Kind, detail string) { report.Add(kind, g.storage.ID(), string(key), detail) }
		if structure, _ := g.structures.Get(key.structure()); !g.isContainer(structure) {
			note(table.KeptOrphan, "there is no such container")
		}
		g.reportItemProblems(box.Stacks, box.Stacks.tags(), note)
	}
	for id, structure := range g.structures.All() {
		if key := containerOf(id); g.isContainer(structure) && !g.storage.Has(key) {
			g.storage.Put(key, storageRow{})
			report.Add(table.KeptOrphan, g.storage.ID(), string(key), "the container had no list, and got an empty one")
		}
	}
}

// reportItemProblems reports unknown items and gear without metadata. A load never changes a stack.
func (g *Game) reportItemProblems(contents stacks, tags []serial, note func(table.Kind, string)) {
	for _, held := range contents {
		if _, ok := g.content.Items[g.resolve(held.ItemID)]; !ok && held.Tag == "" {
			note(table.Unrecognised, "the content lacks the item "+string(held.ItemID))
		}
	}
	for _, tag := range tags {
		if !g.gear.Has(tag) {
			note(table.KeptOrphan, "gear "+string(tag)+" has no metadata, and is mystery gear")
		}
	}
}
