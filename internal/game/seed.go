package game

import (
	"math"
	"slices"

	"driftlands/internal/game/content"
	"driftlands/internal/tide"
)

const (
	// seedTries is enough that the built-in content and tide always get a seed without a flaw.
	seedTries = 2000
	// The lands that teach recipes up to earlyTier should dock within earlySecs.
	earlyTier, earlySecs = 2, 55 * 60
	// A land is dangerous if one of its enemies downs a player without armor in so many blows.
	dangerousBlows = 5
	// maxEarlyCycles bounds the work under a very fast tide.
	maxEarlyCycles = 8
)

// ChooseSeed returns the random seed with which a new world starts best: a starting land lies at the first pier, which
// keeps it the longest, no dangerous land docks in the tide's first cycle, and the early recipes can soon be learned.
func ChooseSeed(c *content.Content, settings tide.Settings, random func() uint64) (best uint64) {
	var lands []startingFacts
	var weights []int64
	for id, land := range content.Sorted(c.Lands) {
		lands = append(lands, startingFactsOf(c, id))
		weights = append(weights, land.Weight)
	}
	fewestFlaws := math.MaxInt
	for try := 0; try < seedTries && fewestFlaws > 0; try++ {
		schedule := tide.Schedule{Settings: settings, Seed: random()}
		if flaws := countFlaws(schedule, lands, weights); flaws < fewestFlaws {
			best, fewestFlaws = schedule.Seed, flaws
		}
	}
	return best
}

// startingFacts say what a kind of land means to new players.
type startingFacts struct{ isStarting, isDangerous, isNeededEarly bool }

func startingFactsOf(c *content.Content, id content.ID) startingFacts {
	facts := startingFacts{isStarting: slices.Contains(c.Rules.StartingLands, id)}
	for _, enemy := range c.Lands[id].Enemies {
		facts.isDangerous = facts.isDangerous || c.Enemies[enemy].Damage*dangerousBlows >= c.Rules.MaxHP
	}
	for _, recipe := range c.Lands[id].Unlocks {
		facts.isNeededEarly = facts.isNeededEarly || c.Recipes[recipe].Tier <= earlyTier
	}
	return facts
}

// countFlaws takes a schedule that begins at the time 0. The first two kinds of flaw outweigh all missing lands.
func countFlaws(s tide.Schedule, lands []startingFacts, weights []int64) (flaws int) {
	comesEarly := make([]bool, len(lands))
	for socket := range s.SocketCount {
		for cycle := range int64(maxEarlyCycles) {
			visit := s.Latest(socket, cycle*s.CycleSecs)
			if visit.ArrivesT >= earlySecs || visit.DepartsT <= 0 {
				continue
			}
			i := s.Draw(visit.Docking, weights)
			if socket == 0 && cycle == 0 && !lands[i].isStarting || visit.ArrivesT < s.CycleSecs && lands[i].isDangerous {
				flaws += len(lands) + 1
			}
			// Nobody gets to a land that is about to leave.
			comesEarly[i] = comesEarly[i] || visit.DepartsT > s.DockedSecs/2
		}
	}
	for i, land := range lands {
		if land.isNeededEarly && !comesEarly[i] {
			flaws++
		}
	}
	return flaws
}
