package game

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
)

// A holder is a player's bag, or else a container.
type holder struct {
	player    playerKey
	container serial
}

func itemMethods(where string, holderOf func(id string) holder) []*script.Function {
	return []*script.Function{
		query("count(item: str) -> int", "Counts an item in "+where+".",
			func(c *scriptCall, id string, args script.Args) (any, error) {
				return c.countItems(holderOf(id), args.Text(0))
			}),
		query("items() -> dict[str, int]", "Counts each item in "+where+", by its id.",
			func(c *scriptCall, id string, _ script.Args) (any, error) { return c.listItems(holderOf(id)) }),
		query("room(item: str) -> int", "Returns how many more of an item would fit in "+where+".",
			func(c *scriptCall, id string, args script.Args) (any, error) {
				return c.roomFor(holderOf(id), args.Text(0))
			}),
		action("give(item: str, n: int = 1) -> None", "Puts new items in "+where+". It is refused unless all of them fit.",
			func(c *scriptCall, id string, args script.Args) error {
				return c.changeItems(holderOf(id), args, c.giveItems)
			}),
		action("take(item: str, n: int = 1) -> None", "Destroys items in "+where+". It is refused unless all of them are there.",
			func(c *scriptCall, id string, args script.Args) error {
				return c.changeItems(holderOf(id), args, c.takeItems)
			}),
	}
}

// heldBy returns a copy, and charges for it.
func (c *scriptCall) heldBy(h holder) (stacks, error) {
	carry, _ := c.carries.Get(h.player)
	if h.player == "" {
		if !c.hasContainer(h.container) {
			return nil, errors.New("this structure is not a container; give its kind some stacks")
		}
		carry.Stacks = c.contentsOf(h.container)
	}
	return carry.Stacks, c.m.Charge(int64(len(carry.Stacks)))
}

func (c *scriptCall) countItems(h holder, item string) (n int64, err error) {
	id, _, err := defined(c, "item", c.content.Items, item)
	held, heldErr := c.heldBy(h)
	for _, items := range held {
		if c.resolve(items.ItemID) == id {
			n += items.Count
		}
	}
	return n, cmp.Or(err, heldErr)
}

func (c *scriptCall) roomFor(h holder, item string) (int64, error) {
	id, _, err := defined(c, "item", c.content.Items, item)
	held, heldErr := c.heldBy(h)
	limit := c.rules.BagStacks
	if h.player == "" {
		limit = c.capacityOf(h.container)
	}
	return c.room(held, limit, stack{ItemID: savedID(id), Count: maxItemCount}), cmp.Or(err, heldErr, c.m.Charge(limit))
}

// listItems leaves out what the content no longer defines, which no other function takes.
func (c *scriptCall) listItems(h holder) (map[string]any, error) {
	held, err := c.heldBy(h)
	counts := map[string]any{}
	for _, items := range held {
		if id, _, unknown := defined(c, "item", c.content.Items, string(items.ItemID)); unknown == nil {
			before, _ := counts[string(id)].(int64)
			counts[string(id)] = before + items.Count
		}
	}
	return counts, cmp.Or(err, c.m.Charge(6*int64(len(held))))
}

func (c *scriptCall) changeItems(h holder, args script.Args, change func(holder, *stacks, content.ID, int64) error) error {
	id, _, idErr := defined(c, "item", c.content.Items, args.Text(0))
	n, countErr := numberWithin(args, 1, 0, maxItemCount)
	held, heldErr := c.heldBy(h)
	if err := cmp.Or(idErr, countErr, heldErr, c.m.Charge(4*int64(len(held)))); err != nil || n == 0 {
		return err
	}
	if err := change(h, &held, id, n); err != nil {
		return err
	}
	if h.player != "" {
		c.carries.Update(h.player, func(carry *carryRow) { carry.Stacks = held })
	} else {
		c.storage.Put(containerOf(h.container), storageRow{held})
		c.removeIfEmptyCrate(h.container)
	}
	return nil
}

func (c *scriptCall) giveItems(h holder, to *stacks, id content.ID, n int64) error {
	limit, noRoom := c.rules.BagStacks, bagFull
	if h.player == "" {
		limit, noRoom = c.capacityOf(h.container), containerFull
	}
	for n > 0 {
		items := stack{ItemID: savedID(id), Count: n}
		if c.content.Items[id].Gear != nil {
			tag, ok := c.createGear(id, cmp.Or(h.player, c.event.player))
			if !ok {
				return refusal{noMoreIDs}
			}
			items = stack{savedID(id), 1, tag}
		}
		if limit == 0 || !c.add(to, limit, items) {
			return refusal{noRoom}
		}
		if err := c.noteMove(h, items); err != nil {
			return err
		}
		n -= items.Count
	}
	return nil
}

// takeItems takes from the last stack first.
func (c *scriptCall) takeItems(h holder, from *stacks, id content.ID, n int64) error {
	for i := len(*from) - 1; i >= 0 && n > 0; i-- {
		held := &(*from)[i]
		if c.resolve(held.ItemID) != id {
			continue
		}
		taken := min(n, held.Count)
		if err := c.noteMove(h, held.goods().times(-taken)); err != nil {
			return err
		}
		c.gear.Delete(held.Tag)
		n -= taken
		if held.Count -= taken; held.Count == 0 {
			*from = slices.Delete(*from, i, i+1)
		}
	}
	switch name := c.itemName(savedID(id)); {
	case n == 0:
		return nil
	case h.player != "" && h.player == c.event.player:
		return refusal{protocol.MissingItems.With("You need %d more %s.", n, name)}
	default:
		return refusal{protocol.MissingItems.With("There is not enough %s.", name)}
	}
}

// noteMove adds a change to the handler's entry in the activity log. The count is negative for what is taken.
func (c *scriptCall) noteMove(h holder, items stack) error {
	row, _ := c.structures.Get(h.container)
	move := drain.Move{
		Player:     string(h.player),
		InstanceID: string(h.container),
		BuiltBy:    row.BuiltBy,
		ItemID:     string(items.ItemID),
		ItemName:   c.itemName(items.ItemID),
		Tag:        string(items.Tag),
	}
	i := slices.IndexFunc(c.moves, func(other drain.Move) bool {
		other.Count = 0
		return other == move
	})
	if i < 0 {
		i = len(c.moves)
		c.moves = append(c.moves, move)
	}
	c.moves[i].Count += items.Count
	if len(c.moves) > maxMoves {
		return fmt.Errorf("one handler has a limit of %d changes to bags and containers; leave the rest to a timer", maxMoves)
	}
	return c.m.Charge(rowFuel + int64(len(c.moves))/4)
}

// recordMoves logs all that a handler has done to items as one entry.
func (c *scriptCall) recordMoves() {
	moves := slices.DeleteFunc(c.moves, func(m drain.Move) bool { return m.Count == 0 })
	if len(moves) == 0 {
		return
	}
	e := drain.Entry{Action: drain.Scripted}
	if c.former != nil {
		e = c.structureEntry(drain.Scripted, c.event.structure, *c.former, nil)
		e.ChangedStructure = true
	} else if row, stands := c.structures.Get(c.event.structure); stands {
		e = c.structureEntry(drain.Scripted, c.event.structure, row, nil)
	} else if p := c.roster.byKey[c.event.player]; p != nil {
		e.Tile = tileOf(p)
	}
	e.Pack = string(c.state.prefix)
	e.Moves = moves
	e.Count = 1
	if c.event.player == "" {
		e.By = packActor(c.state.prefix)
	}
	c.record(c.event.player, e)
}
