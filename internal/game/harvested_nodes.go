package game

import (
	"driftlands/internal/table"
)

// The key of a harvest diff names a docking and the number of a node. Which land and node those are depends on the
// content, which can change between two runs. The harvestedNodes extension records the node that each diff was made
// on, so that a load can tell when the key has come to mean another node.

const harvestedNodesName, harvestedNodesVersion = "harvestedNodes", 1

// A harvestedNodeRow identifies a node. It has the item that the node yields instead of the node's type, because
// a pack can list the old name of an item but not that of a node type.
type harvestedNodeRow struct {
	TemplateID savedID `json:"templateId"`
	ItemID     savedID `json:"itemId"`
	X          int64   `json:"x"`
	Y          int64   `json:"y"`
}

func (g *Game) adoptHarvestedNodes(rows []table.Row) (err error) {
	spec := table.Spec{ID: harvestedNodesName, Version: harvestedNodesVersion}
	g.harvestedNodes, err = table.Adopt[harvestKey, harvestedNodeRow](&g.tables, spec, rows)
	return err
}

func (g *Game) identifyNode(l *land, nodeID string) harvestedNodeRow {
	node := l.Nodes[nodeID]
	return harvestedNodeRow{
		TemplateID: savedID(l.TemplateID),
		ItemID:     savedID(g.content.Nodes[node.NodeType].Item),
		X:          node.X,
		Y:          node.Y,
	}
}

// putHarvest stores the diff of a node, and records which node that is.
func (g *Game) putHarvest(l *land, nodeID string, diff harvestRow) {
	key := harvestKeyOf(l.Docking, nodeID)
	g.harvests.Put(key, diff)
	if g.harvestedNodes != nil && !g.harvestedNodes.Has(key) {
		g.harvestedNodes.Put(key, g.identifyNode(l, nodeID))
	}
}

// deleteHarvest removes a diff together with the record of its node.
func (g *Game) deleteHarvest(key harvestKey) {
	g.harvests.Delete(key)
	if g.harvestedNodes != nil {
		g.harvestedNodes.Delete(key)
	}
}

// reconcileHarvestedNodes drops each diff that was made on another node than the one that its key names in this run.
// A diff without a record stays. Every diff that reconcileHarvests has left names a node of a docked land.
func (g *Game) reconcileHarvestedNodes(report *table.Report) {
	for key, saved := range g.harvestedNodes.All() {
		if !g.harvests.Has(key) {
			g.harvestedNodes.Delete(key)
			continue
		}
		saved.TemplateID = savedID(g.resolve(saved.TemplateID))
		saved.ItemID = savedID(g.resolve(saved.ItemID))
		d, nodeID := key.split()
		if saved != g.identifyNode(g.dockedLand(d), nodeID) {
			g.deleteHarvest(key)
			report.Add(table.Dropped, g.harvests.ID(), string(key), "the content has put another land or node in its place")
		}
	}
}
