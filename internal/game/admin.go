package game

import (
	"fmt"
	"slices"
	"strings"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// The operator's actions. Like a player's command, each is done completely or not at all.

// Give puts items in the bag of a player, connected or not.
type Give struct {
	Player, Item string
	Count        int64
	By           string // for the activity log
}

func (o Give) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	key, id := playerKey(o.Player), g.resolve(savedID(o.Item))
	item, exists := g.content.Items[id]
	switch {
	case !g.players.Has(key):
		return protocol.NotFound.With("that player has no character in this world")
	case !exists || id == content.MysteryGear:
		return protocol.NotFound.With("there is no item %q to give", o.Item)
	}
	noRoom := protocol.BagFull.With("their bag has no room for all of that, so nothing was given")
	if item.Gear == nil && !g.addToBag(key, stack{ItemID: savedID(id), Count: o.Count}) {
		return noRoom
	}
	for n := int64(0); item.Gear != nil && n < o.Count; n++ {
		tag, ok := g.createGear(id, key)
		if !ok {
			return noMoreIDs
		}
		if !g.addToBag(key, stack{savedID(id), 1, tag}) {
			return noRoom
		}
	}
	entry := g.itemEntry(drain.Gave, stack{ItemID: savedID(id), Count: o.Count}, nil)
	entry.By = o.By
	g.record(key, entry)
	return done
}

// FindItem returns the id of the item that has this id or, in any case, this name.
// It reads only the content, so it works on any goroutine.
func (g *Game) FindItem(choice string) (string, error) {
	if _, exists := g.content.Items[g.resolve(savedID(choice))]; exists {
		return choice, nil
	}
	typed := strings.TrimSpace(choice)
	matches := slices.DeleteFunc(g.itemIDs(), func(id content.ID) bool {
		return !strings.EqualFold(typed, g.content.Items[id].Name) && !strings.EqualFold(typed, string(id))
	})
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("there is no item %q; there are %s", choice, g.itemIDs())
	case 1:
		return string(matches[0]), nil
	}
	return "", fmt.Errorf("%q is the name of %s; give one of those ids", choice, matches)
}

func (g *Game) itemIDs() (ids []content.ID) {
	for id := range content.Sorted(g.content.Items) {
		if id != content.MysteryGear {
			ids = append(ids, id)
		}
	}
	return ids
}

// Kick closes a player's connection.
type Kick struct {
	Player string
	Reason protocol.Close
}

func (o Kick) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	p := g.roster.byKey[playerKey(o.Player)]
	if p == nil || p.connection == "" {
		return protocol.NotNeeded.With("that player is not online")
	}
	g.close(p.connection, o.Reason)
	g.leave(p)
	return done
}

// Checkpoint saves the positions and the clock now, without waiting for the next periodic checkpoint.
type Checkpoint struct{}

func (Checkpoint) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	g.checkpoint()
	return done
}
