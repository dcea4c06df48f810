package bots

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"driftlands/internal/client"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

const (
	// fullLoad is how many items a bot gathers before it goes home to build.
	fullLoad = 12
	// maxStructures is how many structures a bot builds before it demolishes its oldest, so that home never fills up.
	maxStructures = 3
	drainTime     = time.Second / protocol.TickRate
	// stepTimeout is how long a bot may take to reach the next tile before it plans a new path.
	stepTimeout = 2 * time.Second
)

// An inventory is a player's row in the carries table.
type inventory struct {
	Stacks []struct {
		ItemID content.ID `json:"itemId"`
		Count  int64      `json:"count"`
		Tag    string     `json:"instanceTag"`
	} `json:"stacks"`
	Equipment [2]string `json:"equipment"`
}

// count returns how many of an item the bag holds. With item "", it counts all items.
func (inv inventory) count(item content.ID) (n int64) {
	for _, stack := range inv.Stacks {
		if stack.ItemID == item || item == "" {
			n += stack.Count
		}
	}
	return n
}

func (inv inventory) affords(cost content.Amounts) bool {
	for item, n := range cost {
		if inv.count(item) < n {
			return false
		}
	}
	return true
}

// A brain chooses one bot's commands. The bot harvests until its bag is full, then goes home to build. It crafts,
// equips and fights when it can, and one bot in four seeks out enemies. The brain takes every id from the server's
// content, so it also plays a world with other items. It lasts across the bot's connections.
type brain struct {
	*world
	playerKey string // the bot's player key

	at            point
	hunts         bool
	path          []content.Tile
	stepDeadline  time.Time // when to give up on the path
	readyAt       time.Time // when the cooldown of the last action ends
	docking       string    // with nodeID, the node that the bot wants to harvest
	nodeID        string
	ownStructures []string // instance ids, the oldest first
	loadAtReturn  int64    // how many items the bot had when it last turned home
}

// nextCommand returns the type and fields of the bot's next command. The type is "" while the bot is downed.
func (b *brain) nextCommand(bag inventory, now time.Time) (string, client.Fields) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var session struct {
		ActorID int64  `json:"actorId"`
		State   string `json:"state"`
		OnLand  string `json:"onLand"`
	}
	b.mirror.Row("sessionActors", b.playerKey, &session)
	b.at = b.positionOf(session.ActorID)
	b.hunts = session.ActorID%4 == 0
	if session.State == "downed" {
		b.path = nil
		return "", nil
	}
	if now.After(b.readyAt) {
		if kind, fields := b.chooseAction(bag, session.OnLand != ""); kind != "" {
			cooldownDrains := max(b.content.Rules.AttackDrains, b.content.Rules.HarvestDrains) + 2
			b.readyAt = now.Add(time.Duration(cooldownDrains) * drainTime)
			return kind, fields
		}
	}
	return "move", b.walk(bag, now)
}

// chooseAction returns a command other than a move, or the type "" if there is nothing to do here.
func (b *brain) chooseAction(bag inventory, onLand bool) (string, client.Fields) {
	if enemy, ok := b.enemyInReach(); ok {
		return "attack", client.Fields{"target": enemy}
	}
	if at, ok := b.node(b.docking, b.nodeID); ok && b.at.within(b.content.Rules.NearReach, at) {
		return "harvest", client.Fields{"docking": b.docking, "nodeId": b.nodeID}
	}
	for _, stack := range bag.Stacks {
		gear := b.content.Items[stack.ItemID].Gear
		if gear != nil && bag.Equipment[slices.Index(content.Slots[:], gear.Slot)] == "" {
			return "equip", client.Fields{"instanceTag": stack.Tag}
		}
	}
	for id, recipe := range b.content.Recipes {
		wanted := bag.count(recipe.Item) == 0 && (b.content.Items[recipe.Item].Gear == nil || bag.Equipment[0] == "")
		craftable := recipe.Station == "" && bag.affords(recipe.Cost)
		if wanted && craftable && b.mirror.Row("knownRecipes", string(id), new(struct{})) {
			return "craft", client.Fields{"recipeId": id}
		}
	}
	if onLand {
		return "", nil
	}
	return b.build(bag)
}

// build places or demolishes a structure. It places only what can be walked over, so that no bot walls anyone in.
func (b *brain) build(bag inventory) (string, client.Fields) {
	for i, id := range b.ownStructures {
		var s structure
		if b.mirror.Row("structures", id, &s) && len(b.ownStructures) >= maxStructures &&
			b.at.within(b.content.Rules.FarReach, centre(content.Tile{X: s.X, Y: s.Y})) {
			b.ownStructures = slices.Delete(b.ownStructures, i, i+1)
			return "demolish", client.Fields{"instanceId": id}
		}
	}
	spot := b.at.tile()
	spot.X += rand.Int64N(7) - 3
	spot.Y += rand.Int64N(2)*4 - 2
	_, taken := b.builtTiles()[spot]
	if taken || len(b.ownStructures) >= maxStructures || b.content.Home.At(spot) != content.Ground {
		return "", nil
	}
	for id, kind := range b.content.Structures {
		if !kind.Solid && !kind.Hidden && bag.affords(kind.Cost) {
			return "place", client.Fields{"structureId": id, "x": spot.X, "y": spot.Y, "rotation": 0}
		}
	}
	return "", nil
}

func (b *brain) handleResult(kind string, result protocol.Result) {
	if result.InstanceID != "" {
		b.ownStructures = append(b.ownStructures, result.InstanceID)
	}
	if kind == "harvest" && !result.OK {
		b.nodeID = ""
	}
}

func (b *brain) enemyInReach() (int64, bool) {
	for key := range b.mirror.Keys("enemies") {
		if id, _ := strconv.ParseInt(key, 10, 64); b.at.within(b.content.Rules.NearReach, b.positionOf(id)) {
			return id, true
		}
	}
	return 0, false
}

// node returns a node's position, and false if the node is used up or its land has left.
func (b *brain) node(docking, id string) (point, bool) {
	for _, l := range b.lands {
		if node, ok := l.Nodes[id]; ok && l.Docking == docking {
			var diff struct {
				Hits int64 `json:"hits"`
			}
			b.mirror.Row("harvestDiffs", docking+":"+id, &diff)
			return node.point, diff.Hits < b.content.Nodes[node.NodeType].Hits
		}
	}
	return point{}, false
}

// walk returns the fields of a move command: stand still to fight or harvest, or else follow the path.
func (b *brain) walk(bag inventory, now time.Time) client.Fields {
	nodeAt, harvesting := b.node(b.docking, b.nodeID)
	_, fighting := b.enemyInReach()
	if fighting || harvesting && b.at.within(b.content.Rules.NearReach/2, nodeAt) {
		return client.Fields{"dx": 0, "dy": 0}
	}
	if i := slices.Index(b.path, b.at.tile()); i >= 0 {
		b.path = b.path[i+1:]
		b.stepDeadline = now.Add(stepTimeout)
	}
	if len(b.path) == 0 || now.After(b.stepDeadline) {
		b.path = b.route(b.at.tile(), b.chooseGoal(bag))
		b.stepDeadline = now.Add(stepTimeout)
	}
	if len(b.path) == 0 {
		return client.Fields{"dx": rand.IntN(201) - 100, "dy": rand.IntN(201) - 100}
	}
	next := centre(b.path[0])
	dx, dy := next.X-b.at.X, next.Y-b.at.Y
	scale := max(dx, -dx, dy, -dy, 1)
	return client.Fields{"dx": dx * 100 / scale, "dy": dy * 100 / scale}
}

// chooseGoal returns the tile to walk to. A bot that hunts picks any enemy. Otherwise the bot picks a node at random,
// and prefers near nodes. When its bag is full or no node is left, it picks a tile at home.
func (b *brain) chooseGoal(bag inventory) content.Tile {
	var goal content.Tile
	b.nodeID = ""
	for key := range b.mirror.Keys("enemies") {
		if b.hunts {
			id, _ := strconv.ParseInt(key, 10, 64)
			return b.positionOf(id).tile()
		}
	}
	best := int64(-1)
	for _, l := range b.lands {
		for id := range l.Nodes {
			at, harvestable := b.node(l.Docking, id)
			dx, dy := at.X-b.at.X, at.Y-b.at.Y
			cost := (dx*dx + dy*dy) * (1 + rand.Int64N(4))
			if harvestable && (best < 0 || cost < best) {
				best = cost
				goal = at.tile()
				b.docking = l.Docking
				b.nodeID = id
			}
		}
	}
	if best >= 0 && bag.count("") < b.loadAtReturn+fullLoad {
		return goal
	}
	b.nodeID = ""
	b.loadAtReturn = bag.count("")
	var own structure
	if len(b.ownStructures) > 0 && rand.IntN(2) == 0 && b.mirror.Row("structures", b.ownStructures[0], &own) {
		return content.Tile{X: own.X, Y: own.Y}
	}
	return content.Tile{X: rand.Int64N(41) - 20, Y: rand.Int64N(41) - 20}
}
