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
	// mostBuilt is how many structures a bot has before it takes down its oldest, so that home never fills up.
	mostBuilt = 3
	drainTime = time.Second / protocol.TickRate
	// patience is how long a bot may take for a tile before it makes another plan.
	patience = 2 * time.Second
)

type carry struct {
	Stacks []struct {
		ItemID content.ID `json:"itemId"`
		Count  int64      `json:"count"`
		Tag    string     `json:"instanceTag"`
	} `json:"stacks"`
	Equipment [2]string `json:"equipment"`
}

func (c carry) count(item content.ID) (n int64) {
	for _, stack := range c.Stacks {
		if stack.ItemID == item || item == "" {
			n += stack.Count
		}
	}
	return n
}

func (c carry) affords(cost content.Amounts) bool {
	for item, n := range cost {
		if c.count(item) < n {
			return false
		}
	}
	return true
}

// A brain goes by the content, so it also plays a world with other items.
type brain struct {
	*world
	you string

	at           point
	hunts        bool
	path         []content.Tile
	giveUp       time.Time // on the path
	ready        time.Time // for the next hit or deed
	docking      string    // of the node that it is after
	nodeID       string
	mine         []string // its structures, the oldest first
	loadAtReturn int64
}

// think returns the next command. Only a bot that is down has none.
func (b *brain) think(bag carry, now time.Time) (string, client.Fields) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var session struct {
		ActorID int64  `json:"actorId"`
		State   string `json:"state"`
		OnLand  string `json:"onLand"`
	}
	b.mirror.Row("sessionActors", b.you, &session)
	b.at, b.hunts = b.positionOf(session.ActorID), session.ActorID%4 == 0
	if session.State == "downed" {
		b.path = nil
		return "", nil
	}
	if now.After(b.ready) {
		if kind, fields := b.deed(bag, session.OnLand != ""); kind != "" {
			b.ready = now.Add(time.Duration(max(b.content.Rules.AttackDrains, b.content.Rules.HarvestDrains)+2) * drainTime)
			return kind, fields
		}
	}
	return "move", b.walk(bag, now)
}

func (b *brain) deed(bag carry, abroad bool) (string, client.Fields) {
	if enemy, ok := b.enemyInReach(); ok {
		return "attack", client.Fields{"target": enemy}
	}
	if at, ok := b.node(b.docking, b.nodeID); ok && b.at.within(b.content.Rules.NearReach, at) {
		return "harvest", client.Fields{"docking": b.docking, "nodeId": b.nodeID}
	}
	for _, stack := range bag.Stacks {
		if gear := b.content.Items[stack.ItemID].Gear; gear != nil && bag.Equipment[slices.Index(content.Slots[:], gear.Slot)] == "" {
			return "equip", client.Fields{"instanceTag": stack.Tag}
		}
	}
	for id, recipe := range b.content.Recipes {
		wanted := bag.count(recipe.Item) == 0 && (b.content.Items[recipe.Item].Gear == nil || bag.Equipment[0] == "")
		if wanted && recipe.Station == "" && bag.affords(recipe.Cost) && b.mirror.Row("knownRecipes", string(id), new(struct{})) {
			return "craft", client.Fields{"recipeId": id}
		}
	}
	if abroad {
		return "", nil
	}
	return b.build(bag)
}

// build puts down only what can be walked over, so that no bot walls anyone in.
func (b *brain) build(bag carry) (string, client.Fields) {
	for i, id := range b.mine {
		var s structure
		if b.mirror.Row("structures", id, &s) && len(b.mine) >= mostBuilt && b.at.within(b.content.Rules.FarReach, centre(content.Tile{X: s.X, Y: s.Y})) {
			b.mine = slices.Delete(b.mine, i, i+1)
			return "demolish", client.Fields{"instanceId": id}
		}
	}
	spot := b.at.tile()
	spot.X, spot.Y = spot.X+rand.Int64N(7)-3, spot.Y+rand.Int64N(2)*4-2
	if _, taken := b.builtTiles()[spot]; taken || len(b.mine) >= mostBuilt || b.content.Home.At(spot) != content.Ground {
		return "", nil
	}
	for id, kind := range b.content.Structures {
		if !kind.Solid && bag.affords(kind.Cost) {
			return "place", client.Fields{"structureId": id, "x": spot.X, "y": spot.Y, "rotation": 0}
		}
	}
	return "", nil
}

func (b *brain) learn(kind string, result protocol.Result) {
	if result.InstanceID != "" {
		b.mine = append(b.mine, result.InstanceID)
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

// node returns where a node is, unless it is spent or gone.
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

func (b *brain) walk(bag carry, now time.Time) client.Fields {
	nodeAt, harvesting := b.node(b.docking, b.nodeID)
	if _, fighting := b.enemyInReach(); fighting || harvesting && b.at.within(b.content.Rules.NearReach/2, nodeAt) {
		return client.Fields{"dx": 0, "dy": 0}
	}
	if i := slices.Index(b.path, b.at.tile()); i >= 0 {
		b.path, b.giveUp = b.path[i+1:], now.Add(patience)
	}
	if len(b.path) == 0 || now.After(b.giveUp) {
		b.path, b.giveUp = b.route(b.at.tile(), b.chooseGoal(bag)), now.Add(patience)
	}
	if len(b.path) == 0 {
		return client.Fields{"dx": rand.IntN(201) - 100, "dy": rand.IntN(201) - 100}
	}
	next := centre(b.path[0])
	dx, dy := next.X-b.at.X, next.Y-b.at.Y
	scale := max(dx, -dx, dy, -dy, 1)
	return client.Fields{"dx": dx * 100 / scale, "dy": dy * 100 / scale}
}

// chooseGoal is any enemy for one that hunts. Otherwise it is a node, the nearer
// the likelier, until the bag is full or the lands are bare; then somewhere at home.
func (b *brain) chooseGoal(bag carry) content.Tile {
	var goal content.Tile
	b.nodeID = ""
	for key := range b.mirror.Keys("enemies") {
		if id, _ := strconv.ParseInt(key, 10, 64); b.hunts {
			return b.positionOf(id).tile()
		}
	}
	best := int64(-1)
	for _, l := range b.lands {
		for id := range l.Nodes {
			at, left := b.node(l.Docking, id)
			dx, dy := at.X-b.at.X, at.Y-b.at.Y
			if cost := (dx*dx + dy*dy) * (1 + rand.Int64N(4)); left && (best < 0 || cost < best) {
				best, goal, b.docking, b.nodeID = cost, at.tile(), l.Docking, id
			}
		}
	}
	if best >= 0 && bag.count("") < b.loadAtReturn+fullLoad {
		return goal
	}
	b.nodeID, b.loadAtReturn = "", bag.count("")
	var own structure
	if len(b.mine) > 0 && rand.IntN(2) == 0 && b.mirror.Row("structures", b.mine[0], &own) {
		return content.Tile{X: own.X, Y: own.Y}
	}
	return content.Tile{X: rand.Int64N(41) - 20, Y: rand.Int64N(41) - 20}
}
