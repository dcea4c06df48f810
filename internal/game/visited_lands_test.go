package game

import (
	"strings"
	"testing"
)

func (s *testWorld) standOnMeadow() {
	s.perform("join ada")
	s.perform("give ada wood:3")
	s.perform("teleport ada 3450 50")
}

func TestAPlayerOnAReplacedLandWashesAshoreThoughTheNewLandHasGroundThere(t *testing.T) {
	s := newTestWorld(t)
	s.standOnMeadow()
	dockTwin(s.options.Content)
	s.perform("restart")
	s.perform("finding Relocated players " + string(keyOf("ada")))
	s.perform("at ada 50 50")
	s.perform("bag ada wood:3")

	s.perform("teleport ada 3450 50")
	s.perform("restart")
	s.perform("at ada 3450 50")
}

func TestAPlayerStaysOnALandThatIsOnlyRenamed(t *testing.T) {
	s := newTestWorld(t)
	s.standOnMeadow()
	dockTwin(s.options.Content)
	s.options.Content.Renamed["meadow"] = "new.meadow"
	s.perform("restart")
	s.perform("at ada 3450 50")
}

func TestAPlayerOnALandWithoutARecordStays(t *testing.T) {
	s := newTestWorld(t)
	s.standOnMeadow()
	dockTwin(s.options.Content)
	s.load(strings.Replace(s.saveText(), visitedLandsName, "unknown", 1))
	s.perform("at ada 3450 50")
}

func TestTheRecordOfAVisitLeavesWithItsLand(t *testing.T) {
	s := newTestWorld(t)
	s.standOnMeadow()
	before := s.saveText()
	s.expect(strings.Contains(before, visitedLandsName), true)
	s.perform("clock 900")
	s.expect(strings.Contains(s.saveText(), visitedLandsName), false)

	s.load(before) // the land has left while the server was down
	s.expect(strings.Contains(s.saveText(), visitedLandsName), false)
}
