package game

import (
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// harvest is a player's command to hit a node of a docked land once, and take its yield.
type harvest struct {
	envelope
	Docking docking `json:"docking"`
	NodeID  string  `json:"nodeId"`
}

func (c *harvest) run(g *Game, p *player) protocol.Result {
	l := g.dockedLand(c.Docking)
	if l == nil {
		return notDocked
	}
	spot, ok := l.Nodes[c.NodeID]
	if !ok {
		return protocol.NotFound.With("That land has no such node.")
	}
	node := g.content.Nodes[spot.NodeType]
	key := harvestKeyOf(c.Docking, c.NodeID)
	diff, _ := g.harvests.Get(key)
	switch {
	case !p.at.within(g.rules.NearReach, point{spot.X, spot.Y}):
		return tooFar
	case diff.Hits >= node.Hits:
		return protocol.NodeSpent.With("There is nothing left of it.")
	case g.drain() < p.harvestReady:
		return tooSoon
	}
	tool, toolTag := g.activeGear(p, weaponSlot)
	count := node.Yield
	rightTool := node.Tool != "" && tool.Tool == node.Tool
	if rightTool {
		count += tool.ToolBonus
	}
	if !g.addToBag(p.key, stack{ItemID: savedID(node.Item), Count: count}) {
		return bagFull
	}

	p.harvestReady = g.drain() + g.rules.HarvestDrains
	g.putHarvest(l, c.NodeID, harvestRow{diff.Hits + 1})
	g.emit(protocol.Event{
		Type:    protocol.Harvested,
		By:      string(p.key),
		Docking: string(c.Docking),
		NodeID:  c.NodeID,
		ItemID:  string(node.Item),
		Count:   count,
	})
	if rightTool {
		g.wearGear(p, toolTag)
	}
	return done
}

func (g *Game) reconcileHarvests(report *table.Report) {
	for key := range g.harvests.All() {
		d, nodeID := key.split()
		if l := g.dockedLand(d); l == nil || l.Nodes[nodeID].NodeType == "" {
			g.harvests.Delete(key)
			report.Add(table.Dropped, g.harvests.ID(), string(key), "no docked land has this node")
		}
	}
}
