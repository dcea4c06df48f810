package game

import (
	"fmt"
	"maps"
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// What one handler has done to items is reversed whole, or stays open. Its storage and its structures stay as they are.

func goodsOfMove(m drain.Move) goods { return goods{savedID(m.ItemID), serial(m.Tag)} }

// madeBy returns how many of each of the goods a scripted step has added to the world. That is negative for what it used up.
func (u *undoRun) madeBy(s *step) map[goods]int64 {
	made := map[goods]int64{}
	for _, m := range s.Moves {
		made[u.g.present(goodsOfMove(m).times(0))] += m.Count
	}
	return made
}

// usedUpBy names what a scripted step has used up, or is "".
func (u *undoRun) usedUpBy(s *step) string { return u.g.listOf(u.madeBy(s), -1) }

// reverseScripted reverses as many of the step's like runs as it can.
func (u *undoRun) reverseScripted(s *step) {
	units := s.pending
	if s.isLater {
		units = s.lootUnits
	}
	if usedUp := u.usedUpBy(s); usedUp != "" {
		u.leaveOpen(s, fmt.Sprintf("a script of the pack %s has used up %s", s.Pack, usedUp))
		return
	}
	// What a player gets for taking their own structure apart is like a refund. It stays, unless an earlier step needs it.
	if s.ChangedStructure && s.BuiltBy == s.Player && len(s.got) == len(s.Moves) {
		s.reverse(units)
		return
	}
	reason := ""
	for _, m := range s.Moves {
		if m.Count < 0 {
			continue
		}
		if there, whyNot := u.available(m); there/m.Count < units {
			units = there / m.Count
			reason = fmt.Sprintf("the %s from the pack %s cannot be taken back: %s", m.ItemName, s.Pack, whyNot)
		}
	}
	if units > 0 {
		for _, m := range s.Moves {
			u.reverseMove(s, m, m.Count*units)
		}
		u.disposeOfMade(s, units)
		s.reverse(units)
	}
	if reason != "" {
		u.leaveOpen(s, reason)
	}
}

// available returns how many of a move's goods are where it has put them, and what to say if those are too few.
func (u *undoRun) available(m drain.Move) (n int64, whyNot string) {
	what := goodsOfMove(m)
	switch playerKey(m.Player) {
	case u.plan.player:
		return u.bag.available(u.g.present(what.times(0))), u.whyMissing(u.g.present(what.times(0)))
	case "":
		return u.g.contentsOf(serial(m.InstanceID)).count(what), "they are no longer in their container"
	}
	carry, _ := u.g.carries.Get(playerKey(m.Player))
	friend, _ := u.g.players.Get(playerKey(m.Player))
	return carry.Stacks.count(what), fmt.Sprintf("%s no longer has them", friend.Name)
}

// reverseMove takes n goods from where a move has put them. If n is negative, it gives them back.
func (u *undoRun) reverseMove(s *step, m drain.Move, n int64) {
	what, key := goodsOfMove(m), playerKey(m.Player)
	switch {
	case key == u.plan.player && n > 0:
		u.bag.take(u.g.present(what.times(0)), n)
	case key == u.plan.player:
		u.bag.put(u.g.present(what.times(0)), -n, s)
	case u.g.players.Has(key):
		u.changeFriendsBag(key, what, -n)
	case key != "":
		u.result = protocol.NotUsable.With("the log does not fit this world")
	case n > 0:
		u.takeOut(holding{serial(m.InstanceID), what}, n, "")
	default:
		u.plan.builders[serial(m.InstanceID)] = m.BuiltBy
		u.deliver(drain.Returned, what.times(-n), &step{Entry: drain.Entry{InstanceID: m.InstanceID, Tile: s.Tile}})
	}
}

func (u *undoRun) changeFriendsBag(key playerKey, what goods, n int64) {
	u.g.carries.Update(key, func(carry *carryRow) {
		if n < 0 {
			carry.Stacks.takeUpTo(what, -n)
		} else if !u.g.add(&carry.Stacks, maxUndoStacks, what.times(n)) {
			u.result = tooMuchToUndo
		}
	})
	friend, _ := u.g.players.Get(key)
	u.fromFriends.add(fmt.Sprintf("taken from %s's bag", friend.Name), what, -n)
	u.fromFriends.add(fmt.Sprintf("given back to %s", friend.Name), what, n)
}

// disposeOfMade destroys what a step has made. But what was made at someone else's structure, such as a crop, goes to its builder.
func (u *undoRun) disposeOfMade(s *step, units int64) {
	made := u.madeBy(s)
	for _, what := range slices.SortedFunc(maps.Keys(made), compareGoods) {
		switch items := what.times(made[what] * units); {
		case items.Count == 0:
		case s.BuiltBy != "" && playerKey(s.BuiltBy) != u.plan.player:
			u.deliver(drain.Returned, items, s)
		default:
			u.g.gear.Delete(what.tag)
			u.note(u.g.itemEntry(drain.Withdrawn, items, nil))
		}
	}
}

// limitRefund is for a structure that a script has turned into another kind, and has perhaps paid out for.
// It lowers what the step gives back to what demolishing that kind would, and returns that.
func (u *undoRun) limitRefund(s *step, kind content.ID) map[string]int64 {
	refund := map[string]int64{}
	for i, items := range s.spent {
		s.spent[i].Count = min(items.Count, u.g.content.Structures[kind].Cost[u.g.resolve(items.ItemID)])
		refund[string(items.ItemID)] = s.spent[i].Count
		if s.spent[i].Count < items.Count {
			u.explainLoot(s, "they went into a structure that a script has changed")
		}
	}
	return refund
}
