package game

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/game/content"
)

const crowdSize = 200

// A chore returns what the player with the number n does in a drain.
type chore func(g *Game, n int64) Action

// BenchmarkABusyTick times the rules and the encoding of one drain, in which each of 200 players sends a command.
func BenchmarkABusyTick(b *testing.B) {
	b.Run("walking", func(b *testing.B) { benchmarkTicks(b, true, turnAround) })
	b.Run("building", func(b *testing.B) {
		benchmarkTicks(b, true, getWood, placeChest, storeWood, takeWood, demolishChest, craftPlank, discardPlanks)
	})
	b.Run("refused", func(b *testing.B) { benchmarkTicks(b, false, craftWithoutGoods) })
}

// benchmarkTicks has everyone do the chores in turn, one in each drain.
func benchmarkTicks(b *testing.B, shouldSucceed bool, chores ...chore) {
	g, now := newCrowd(b)
	batch := make([]Input, crowdSize)
	b.ReportAllocs()
	for turn := 0; b.Loop(); turn++ {
		for n, p := range g.roster.online {
			batch[n] = Input{Connection: p.connection, Seq: 1, Action: chores[turn%len(chores)](g, int64(n))}
		}
		outcome := g.Step(now, batch)
		g.tables.Commit()
		if last := outcome.Results[crowdSize-1].Message; last.OK != shouldSucceed {
			b.Fatalf("drain %d: %+v", turn, last)
		}
	}
}

func newCrowd(b *testing.B) (g *Game, now int64) {
	const side = 40
	s := newTestWorld(b)
	s.options.MaxPlayers = crowdSize
	s.options.Content.Rules.FarReach = 2 * side * tileUnits
	s.options.Content.Home.Map = content.Map{X: -1, Y: -1, Tiles: slices.Repeat([]string{strings.Repeat(".", side)}, side)}
	s.options.Content.Home.Piers = []content.Pier{{X: -2, Rotation: 2}, {X: side}, {Y: side, Rotation: 1}}
	s.perform("restart")
	for n := range crowdSize {
		s.perform(fmt.Sprint("join p", n))
		s.perform(fmt.Sprint("give p", n, " wood:40 berries:5"))
	}
	return s.game, s.now
}

func turnAround(g *Game, _ int64) Action { return playerCommand{&move{DX: g.drain()%2*200 - 100}} }

func getWood(g *Game, n int64) Action {
	wood := g.content.Recipes["plank"].Cost["wood"]
	return Give{Player: string(g.roster.online[n].key), Item: "wood", Count: wood, By: "operator"}
}

func placeChest(_ *Game, n int64) Action {
	return playerCommand{&place{StructureID: "chest", X: 2 + n%20, Y: 2 + n/20}}
}

func chestOf(g *Game, n int64) serial {
	return serialOf(g.counters.Get().StructureInstanceID - crowdSize + n + 1)
}

func storeWood(g *Game, n int64) Action {
	return playerCommand{&store{Container: containerOf(chestOf(g, n)), selection: selection{ItemID: "wood", Count: 3}}}
}

func takeWood(g *Game, n int64) Action {
	return playerCommand{&take{Container: containerOf(chestOf(g, n)), selection: selection{ItemID: "wood", Count: 3}}}
}

func demolishChest(g *Game, n int64) Action {
	return playerCommand{&demolish{InstanceID: chestOf(g, n)}}
}

func craftPlank(*Game, int64) Action { return playerCommand{&craft{RecipeID: "plank", Count: 1}} }

func discardPlanks(g *Game, _ int64) Action {
	return playerCommand{&discard{selection: selection{ItemID: "plank", Count: g.content.Recipes["plank"].Count}}}
}

func craftWithoutGoods(*Game, int64) Action {
	return playerCommand{&craft{RecipeID: "stone_axe", Count: 1}}
}
