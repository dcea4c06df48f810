package host

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// This file parses saves independently of the server, and keeps a ledger of what a save should contain.

type stack struct {
	ItemID string `json:"itemId"`
	Count  int64  `json:"count"`
	Tag    string `json:"instanceTag"`
}

type inventory struct {
	Stacks    []stack  `json:"stacks"`
	Equipment []string `json:"equipment"`
}

func (h inventory) tags() []string {
	tags := slices.Clone(h.Equipment)
	for _, entry := range h.Stacks {
		tags = append(tags, entry.Tag)
	}
	return slices.DeleteFunc(tags, func(tag string) bool { return tag == "" })
}

type state struct {
	Tide struct {
		T     int64 `json:"lastKnownGoodT"`
		Epoch int64 `json:"epochIndex"`
	} `json:"tide"`
	Counters map[string]int64 `json:"counters"`
	Tables   struct {
		KnownLands   map[string]struct{} `json:"knownLandTemplates"`
		KnownRecipes map[string]struct{} `json:"knownRecipes"`
		Structures   map[string]struct {
			StructureID string `json:"structureId"`
		} `json:"structures"`
		Metadata map[string]struct {
			ItemID content.ID `json:"itemId"`
		} `json:"instanceMetadata"`
		Carries       map[string]inventory `json:"carries"`
		SharedStorage map[string]inventory `json:"sharedStorage"`
		Players       map[string]struct{}  `json:"players"`
	} `json:"tables"`
	Extensions struct {
		Pack struct {
			Rows map[string]packRow `json:"rows"`
		} `json:"pack:sim"`
	} `json:"extensions"`
}

func (s *sim) parse(text string) (st state) {
	if err := json.Unmarshal([]byte(text), &st); err != nil {
		s.failf("a save is not whole: %v", err)
	}
	return st
}

// A ledger counts the things that only a game rule may create or destroy: items, gear, structures and a pack's state.
type ledger map[string]int64

func (l ledger) add(what string, n int64) {
	l[what] += n
	if l[what] == 0 {
		delete(l, what)
	}
}

func (l ledger) addAll(amounts content.Amounts, times int64) {
	for id, count := range amounts {
		l.add("item "+string(id), count*times)
	}
}

func (l ledger) addCost(cost map[string]int64, times int64) {
	for id, count := range cost {
		l.add("item "+id, count*times)
	}
}

func (l ledger) addGear(tag string, n int64) {
	l.add("gear "+tag, n)
	l.add("metadata "+tag, n)
}

func (st state) ledger() ledger {
	l := ledger{}
	l.addPackState(st)
	for _, inventories := range []map[string]inventory{st.Tables.Carries, st.Tables.SharedStorage} {
		for _, h := range inventories {
			for _, entry := range h.Stacks {
				if entry.Tag == "" {
					l.add("item "+entry.ItemID, entry.Count)
				}
			}
			for _, tag := range h.tags() {
				l.add("gear "+tag, 1)
			}
		}
	}
	for tag := range st.Tables.Metadata {
		l.add("metadata "+tag, 1)
	}
	for id, row := range st.Tables.Structures {
		if row.StructureID != "_crate" { // which costs nothing, and comes and goes with its contents
			l.add("structure "+id, 1)
		}
	}
	return l
}

// recordDrain adds to the ledger what a drain created and consumed, using only the drain's events and results.
func (s *sim) recordDrain(l ledger, events []protocol.Event) {
	for _, e := range events {
		s.tally["event: "+string(e.Type)]++
		switch e.Type {
		case protocol.Harvested, protocol.Looted:
			l.add("item "+e.ItemID, e.Count)
		case protocol.Used:
			l.add("item "+e.ItemID, -1)
		case protocol.Demolished:
			l.add("structure "+e.InstanceID, -1)
			l.addAll(s.content.Structures[content.ID(e.StructureID)].Cost, 1)
		}
	}
	items := map[string]content.ID{} // the item of each piece of gear crafted in this drain, by tag
	for _, cmd := range s.sent {
		if cmd.result == nil {
			if !cmd.sender.left {
				s.failf("a command got no result: %v", cmd.fields)
			}
			continue
		}
		if cmd.result.OK {
			s.tally["ok: "+cmd.kind]++
			s.tally["commands carried out"]++
			s.recordCommand(l, cmd, items)
		} else {
			s.tally["refused: "+cmd.kind]++
			s.tally["commands refused"]++
		}
	}
}

func (s *sim) recordCommand(l ledger, cmd sentCommand, items map[string]content.ID) {
	field := func(name string) string { return fmt.Sprint(cmd.fields[name]) }
	count, _ := strconv.ParseInt(field("count"), 10, 64)
	tag := field("instanceTag")
	switch cmd.kind {
	case "craft":
		recipe := s.content.Recipes[content.ID(field("recipeId"))]
		l.addAll(recipe.Cost, -count)
		if cmd.result.InstanceTag == "" {
			l.add("item "+string(recipe.Item), recipe.Count*count)
			return
		}
		items[cmd.result.InstanceTag] = recipe.Item
		l.addGear(cmd.result.InstanceTag, 1)
		s.checkNewID(&s.issued.gear, cmd.result.InstanceTag)
	case "place":
		l.addAll(s.content.Structures[content.ID(field("structureId"))].Cost, -1)
		l.add("structure "+cmd.result.InstanceID, 1)
		s.checkNewID(&s.issued.structures, cmd.result.InstanceID)
	case "repair":
		l.addAll(s.content.Items[s.state.Tables.Metadata[tag].ItemID+items[tag]].Gear.Repair, -1)
	case "discard":
		if tag != "" {
			l.addGear(tag, -1)
		} else {
			l.add("item "+field("itemId"), -count)
		}
	}
}

func (s *sim) checkNewID(highest *int64, id string) {
	n, _ := strconv.ParseInt(id, 10, 64)
	if n <= *highest {
		s.failf("the id %q was issued again, after %d", id, *highest)
	}
	*highest = n
}

// checkConserved checks that the world matches the expected ledger, that no permanent row has vanished,
// and that the tide has not run backwards.
func (s *sim) checkConserved(expected ledger, before, after state) {
	if found := after.ledger(); !maps.Equal(expected, found) {
		for what, n := range expected {
			found.add(what, -n)
		}
		s.failf("not conserved; too many or too few: %v", found)
	}
	a, b := before.Tables, after.Tables
	for key := range a.SharedStorage {
		if row, exists := b.Structures[key[1:]]; !exists || row != a.Structures[key[1:]] {
			b.SharedStorage = maps.Clone(b.SharedStorage)
			b.SharedStorage[key] = inventory{} // the container went with its structure, or with its kind
		}
	}
	gone := slices.Concat(
		vanished(a.KnownLands, b.KnownLands),
		vanished(a.KnownRecipes, b.KnownRecipes),
		vanished(a.Players, b.Players),
		vanished(a.Carries, b.Carries),
		vanished(a.SharedStorage, b.SharedStorage),
	)
	if len(gone) > 0 {
		s.failf("permanent rows vanished: %v", gone)
	}
	if after.Tide.T < before.Tide.T || after.Tide.Epoch < before.Tide.Epoch {
		s.failf("the tide ran backwards, from %+v to %+v", before.Tide, after.Tide)
	}
}

func vanished[V any](before, after map[string]V) (gone []string) {
	for key := range before {
		if _, ok := after[key]; !ok {
			gone = append(gone, key)
		}
	}
	return gone
}
