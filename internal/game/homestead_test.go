package game

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game/content"
	"driftlands/internal/pack"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
)

var logbookSeeds = flag.Int("logbook", 1, "on how many seeds a bot finishes the logbook")

// newHomestead makes the world that `world create` would, from seeded random numbers.
func newHomestead(t *testing.T, randomSeed uint64) *testWorld {
	c, err := content.Load(config.Defaults().Content, pack.Homestead())
	if err != nil {
		t.Fatal(err)
	}
	scripts, err := LoadScripts(c)
	if err != nil || len(c.Warnings) > 0 {
		t.Fatal(err, c.Warnings)
	}
	s := newTestWorldOf(t, c, scripts)
	random := rand.New(rand.NewPCG(randomSeed, 0))
	seed := ChooseSeed(c, defaultTide, func() uint64 { return random.Uint64() >> 11 })
	s.adopt(s.loader().New(persist.Header{ConfigVersion: 1, WorldID: s.loaded.Header.WorldID, WorldSeed: seed}))
	return s
}

func TestABotFinishesTheLogbookInThreeSittingsOrMore(t *testing.T) {
	const hour, mostSittings = 3600 * protocol.TickRate, 12
	var sittings, idle []int64
	firstHours := map[string]int64{}
	for seed := range uint64(*logbookSeeds) {
		b := &logbookBot{testWorld: newHomestead(t, seed), spent: map[string]int64{}}
		b.sit()
		firstHour := maps.Clone(b.spent)
		days := int64(1)
		for ; !b.isDone("guardian") && days < mostSittings; days++ {
			b.expect(b.Restart(23*3600), nil)
			b.sit()
		}
		b.expect(b.takeMessages(true), "")
		if !b.isDone("guardian") {
			t.Errorf("seed %d: the bot still lacks %v, to make %v", seed, b.short, b.toMake)
		} else if days < 3 || firstHour["idle"] >= hour/4 {
			t.Errorf("seed %d: %d sittings, and idle for %d%% of the first", seed, days, 100*firstHour["idle"]/hour)
		}
		sittings = append(sittings, days)
		idle = append(idle, 100*firstHour["idle"]/hour)
		for task, drains := range firstHour {
			firstHours[task] += drains
		}
	}
	slices.Sort(sittings)
	slices.Sort(idle)
	t.Logf("sittings: %v", sittings)
	t.Logf("idle, in percent of the first hour: %v", idle)
	for task, drains := range content.Sorted(firstHours) {
		t.Logf("%s: %d%% of all first hours", task, 100*drains/hour/int64(*logbookSeeds))
	}
}

func TestTheGuardianTakesTwoPreparedFriendsOrOneVeryWellPrepared(t *testing.T) {
	for _, party := range []struct {
		size  int
		gear  string
		meals int
		wins  bool
	}{
		{3, "wooden_spear fiber_vest", 0, false},
		{1, "iron_sword shell_mail", 8, false},
		{2, "iron_sword shell_mail", 8, true},
		{3, "iron_sword shell_mail", 4, true},
		{1, "tide_blade tide_plate", 8, false},
		{1, "tide_blade tide_plate", 20, true},
	} {
		s := newHomestead(t, 0)
		lair := s.game.sockets[0].land
		s.game.setEnemies(lair, nil)
		s.game.spawn(lair, "homestead.guardian", point{4050, 50})
		guardian := lair.enemies[0]
		friends := []string{"ada", "bo", "cy"}[:party.size]
		for i, who := range friends {
			s.perform("join " + who)
			s.perform(fmt.Sprintf("give %s %s homestead.chowder:%d", who, party.gear, party.meals+1))
			s.perform(who + " discard homestead.chowder")
			s.perform(fmt.Sprintf(`%s equip "instanceTag":"%d"`, who, 2*i+1))
			s.perform(fmt.Sprintf(`%s equip "instanceTag":"%d"`, who, 2*i+2))
		}
		for _, who := range friends {
			s.putAt(who, point{4000, 50})
		}
		for len(lair.enemies) > 0 && slices.ContainsFunc(s.game.roster.all, func(p *player) bool { return p.land == lair && !s.game.isDowned(p) }) {
			var batch []Input
			for _, who := range friends {
				batch = append(batch, Input{Connection: s.connections[who], Action: playerCommand{&attack{Target: guardian.id}}})
				if session, _ := s.game.sessions.Get(keyOf(who)); session.HP <= 50 {
					batch = append(batch, Input{Connection: s.connections[who], Action: playerCommand{&use{ItemID: "homestead.chowder"}}})
				}
			}
			s.step(batch...)
		}
		if hasWon := len(lair.enemies) == 0; hasWon != party.wins {
			t.Errorf("%+v: the guardian has fallen: %v", party, hasWon)
		}
	}
}

func TestANewWorldStartsWell(t *testing.T) {
	c := shippedContent(t)
	random := rand.New(rand.NewPCG(1, 2))
	seeds := map[uint64]bool{}
	for range 100 {
		seed := ChooseSeed(c, defaultTide, random.Uint64)
		seeds[seed] = true
		s := newTestWorldOf(t, c, nil)
		s.adopt(s.loader().New(persist.Header{ConfigVersion: 1, WorldSeed: seed}))
		s.expect(s.game.sockets[0].land.TemplateID, "meadow")
		awaited := []content.ID{"pinewood", "clay_flats", "coral_shoal", "copper_crag"}
		for _, f := range s.game.ForecastIn(s.view, firstT) {
			hasWisps := f.TemplateID == "cinder_isle" || f.TemplateID == "crystal_reef"
			s.expect(hasWisps && f.ArrivesT < firstT+1200, false)
			if f.ArrivesT < firstT+3600 && f.DepartsT > firstT+300 {
				awaited = without(awaited, f.TemplateID)
			}
		}
		s.expect(awaited, "[]")
	}
	if len(seeds) != 100 {
		t.Errorf("only %d seeds differ", len(seeds))
	}
}

func TestTheGuardianHealsWhileItCannotStrike(t *testing.T) {
	s := newHomestead(t, 0)
	lair := s.game.sockets[0].land
	s.game.setEnemies(lair, nil)
	s.game.spawn(lair, "homestead.guardian", point{4050, 50})
	guardian := lair.enemies[0]
	guardian.kind.Speed = 0 // as if it were stuck behind a pond
	s.perform("join ada")
	s.putAt("ada", point{3900, 50})
	s.perform("wait 200")
	s.perform(fmt.Sprintf(`ada attack "target":%d`, guardian.id))
	s.perform(fmt.Sprintf(`row enemies %d "hp":3996`, guardian.id))
	s.perform("wait 50")
	s.perform(fmt.Sprintf(`row enemies %d "hp":4000`, guardian.id))
}

func TestAHiddenKindGivesBackAPatchedCost(t *testing.T) {
	files := config.Defaults().Content
	files[pack.PatchFile] = jsonfile.New("patch.json", []byte(`{"structures": {"beacon": {"cost": {"brick": 1}}}}`))
	c, err := content.Load(files, pack.Homestead())
	if err != nil || c.Structures["homestead.beacon_lit"].Cost["brick"] != 1 {
		t.Error(err, c.Structures["homestead.beacon_lit"])
	}
}
