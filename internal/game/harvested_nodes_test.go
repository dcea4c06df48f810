package game

import (
	"slices"
	"strings"
	"testing"

	"driftlands/internal/game/content"
	"driftlands/internal/persist"
)

const hitTree = "0:0:0:n8"

func (s *testWorld) hitTree() {
	s.perform("join ada")
	s.perform("teleport ada 3450 50")
	s.perform(`ada harvest "docking":"0:0:0","nodeId":"n8"`)
}

func (s *testWorld) saveText() string { return string(s.loaded.Encoder.Encode(s.view).Text()) }

func (s *testWorld) load(text string) {
	loaded, err := s.loader().Decode(persist.Parse("save.json", []byte(text)))
	s.expect(err, nil)
	s.adopt(loaded)
}

// dockTwin brings a land that differs from the meadow only in its id.
func dockTwin(c *content.Content) { rename(c.Lands, "meadow") }

func TestADiffIsDroppedWhenTheContentPutsAnotherNodeInItsPlace(t *testing.T) {
	for name, change := range map[string]func(*testWorld){
		"another land":              func(s *testWorld) { s.perform("content only " + string(otherLand(s))) },
		"another land with its map": func(s *testWorld) { dockTwin(s.options.Content) },
		"another type of node": func(s *testWorld) {
			nodes := s.options.Content.Lands["meadow"].Nodes
			for letter := range nodes {
				nodes[letter] = s.game.sockets[0].land.Nodes["n12"].NodeType
			}
		},
		"the nodes are numbered anew": func(s *testWorld) {
			meadow := s.options.Content.Lands["meadow"]
			meadow.Tiles = slices.Clone(meadow.Tiles)
			for letter, nodeType := range meadow.Nodes {
				if nodeType == s.game.sockets[0].land.Nodes["n8"].NodeType {
					for i, row := range meadow.Tiles {
						meadow.Tiles[i] = strings.ReplaceAll(row, ".", letter)
					}
				}
			}
			s.options.Content.Lands["meadow"] = meadow
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, stats := range []bool{true, false} {
				s := newTestWorld(t)
				s.options.Stats = stats
				s.perform("restart")
				s.hitTree()
				change(s)
				s.perform("restart")
				s.perform("row harvestDiffs " + hitTree + " none")
				s.perform("finding Dropped harvestDiffs " + hitTree)
				s.expect(strings.Contains(s.saveText(), hitTree), false)
			}
		})
	}
}

func otherLand(s *testWorld) (other content.ID) {
	for id := range content.Sorted(shippedContent(s.t).Lands) {
		if id != "meadow" {
			other = id
		}
	}
	return other
}

func TestADiffOutlastsNewNamesForItsLandNodeAndItem(t *testing.T) {
	s := newTestWorld(t)
	s.hitTree()
	c := s.options.Content
	rename(c.Lands, "meadow")
	rename(c.Items, "wood")
	c.Renamed["meadow"] = "new.meadow"
	c.Renamed["wood"] = "new.wood"
	for letter, nodeType := range c.Lands["new.meadow"].Nodes {
		node := c.Nodes[nodeType]
		node.Item = c.Resolve(node.Item)
		c.Nodes["new."+nodeType] = node
		c.Lands["new.meadow"].Nodes[letter] = "new." + nodeType
	}
	s.perform("restart")
	s.hitTree()
	s.perform("restart")
	s.perform("row harvestDiffs " + hitTree + ` {"hits":2}`)
}

func TestADiffWithoutARecordStaysAndItsNextHitIsRecorded(t *testing.T) {
	s := newTestWorld(t)
	s.perform("edit harvestDiffs " + hitTree + ` {"hits":3}`)
	dockTwin(s.options.Content)
	s.perform("restart")
	s.perform("row harvestDiffs " + hitTree + ` {"hits":3}`)
	s.hitTree()
	s.perform("content only meadow")
	s.perform("restart")
	s.perform("row harvestDiffs " + hitTree + " none")
}

func TestRecordsThatCannotBeReadAreKeptAndSoAreTheDiffs(t *testing.T) {
	for finding, edit := range map[string][2]string{
		"Unrecognised": {`"harvestedNodes": {"version": 1`, `"harvestedNodes": {"version": 2`},
		"Unreadable":   {`"templateId":"meadow"`, `"templateId":7`},
	} {
		s := newTestWorld(t)
		s.hitTree()
		dockTwin(s.options.Content)
		s.load(strings.Replace(s.saveText(), edit[0], edit[1], 1))
		s.perform("finding " + finding + " extensions harvestedNodes")
		s.hitTree()
		s.perform("row harvestDiffs " + hitTree + ` {"hits":2}`)
		s.perform("clock 900")
		s.expect(strings.Contains(s.saveText(), edit[1]), true)
	}
}

func TestARecordLeavesWithItsLand(t *testing.T) {
	s := newTestWorld(t)
	s.hitTree()
	before := s.saveText()
	s.expect(strings.Count(before, hitTree), 2)
	s.perform("clock 900")
	s.expect(strings.Contains(s.saveText(), "harvestedNodes"), false)

	s.load(before) // the land has left while the server was down
	s.expect(strings.Contains(s.saveText(), "harvestedNodes"), false)
}
