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

// The simulator's own reading of a save, and its own books of what should be in it.

type stack struct {
	ItemID string `json:"itemId"`
	Count  int64  `json:"count"`
	Tag    string `json:"instanceTag"`
}

type holder struct {
	Stacks    []stack  `json:"stacks"`
	Equipment []string `json:"equipment"`
}

func (h holder) tags() []string {
	tags := slices.Clone(h.Equipment)
	for _, one := range h.Stacks {
		tags = append(tags, one.Tag)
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
		Structures   map[string]struct{} `json:"structures"`
		Metadata     map[string]struct {
			ItemID content.ID `json:"itemId"`
		} `json:"instanceMetadata"`
		Carries       map[string]holder   `json:"carries"`
		SharedStorage map[string]holder   `json:"sharedStorage"`
		Players       map[string]struct{} `json:"players"`
	} `json:"tables"`
}

func (s *sim) parse(text string) (st state) {
	if err := json.Unmarshal([]byte(text), &st); err != nil {
		s.failf("a save is not whole: %v", err)
	}
	return st
}

// A ledger counts what may come or go only by a rule: items, gear and structures.
type ledger map[string]int64

func (l ledger) add(what string, n int64) {
	if l[what] += n; l[what] == 0 {
		delete(l, what)
	}
}

func (l ledger) addAll(amounts content.Amounts, times int64) {
	for id, count := range amounts {
		l.add("item "+string(id), count*times)
	}
}

func (l ledger) addGear(tag string, n int64) {
	l.add("gear "+tag, n)
	l.add("metadata "+tag, n)
}

func (st state) ledger() ledger {
	l := ledger{}
	for _, holders := range []map[string]holder{st.Tables.Carries, st.Tables.SharedStorage} {
		for _, h := range holders {
			for _, one := range h.Stacks {
				if one.Tag == "" {
					l.add("item "+one.ItemID, one.Count)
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
	for id := range st.Tables.Structures {
		l.add("structure "+id, 1)
	}
	return l
}

// book enters what the rules made and consumed in a drain, going by its events and results alone.
func (s *sim) book(l ledger, events []protocol.Event) {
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
	items := map[string]content.ID{} // of the gear made in this drain
	for _, o := range s.sent {
		if o.result == nil {
			if !o.sender.left {
				s.failf("a command got no result: %v", o.fields)
			}
			continue
		}
		if s.tally[map[bool]string{true: "ok: ", false: "refused: "}[o.result.OK]+o.kind]++; o.result.OK {
			s.tally["commands carried out"]++
			s.bookOrder(l, o, items)
		} else {
			s.tally["commands refused"]++
		}
	}
}

func (s *sim) bookOrder(l ledger, o order, items map[string]content.ID) {
	field := func(name string) string { return fmt.Sprint(o.fields[name]) }
	count, _ := strconv.ParseInt(field("count"), 10, 64)
	switch tag := field("instanceTag"); o.kind {
	case "craft":
		recipe := s.content.Recipes[content.ID(field("recipeId"))]
		if l.addAll(recipe.Cost, -count); o.result.InstanceTag == "" {
			l.add("item "+string(recipe.Item), recipe.Count*count)
			return
		}
		items[o.result.InstanceTag] = recipe.Item
		l.addGear(o.result.InstanceTag, 1)
		s.issue(&s.issued.gear, o.result.InstanceTag)
	case "place":
		l.addAll(s.content.Structures[content.ID(field("structureId"))].Cost, -1)
		l.add("structure "+o.result.InstanceID, 1)
		s.issue(&s.issued.structures, o.result.InstanceID)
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

func (s *sim) issue(highest *int64, id string) {
	n, _ := strconv.ParseInt(id, 10, 64)
	if n <= *highest {
		s.failf("the id %q was issued again, after %d", id, *highest)
	}
	*highest = n
}

// balance compares a world with the books, and with the world that it came from.
func (s *sim) balance(books ledger, before, after state) {
	if found := after.ledger(); !maps.Equal(books, found) {
		for what, n := range books {
			found.add(what, -n)
		}
		s.failf("not conserved; too many or too few: %v", found)
	}
	a, b := before.Tables, after.Tables
	for key := range a.SharedStorage {
		if _, stands := b.Structures[key[1:]]; !stands {
			b.SharedStorage = maps.Clone(b.SharedStorage)
			b.SharedStorage[key] = holder{} // it went with its structure
		}
	}
	if gone := slices.Concat(vanished(a.KnownLands, b.KnownLands), vanished(a.KnownRecipes, b.KnownRecipes),
		vanished(a.Players, b.Players), vanished(a.Carries, b.Carries), vanished(a.SharedStorage, b.SharedStorage)); len(
		gone,
	) > 0 {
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
