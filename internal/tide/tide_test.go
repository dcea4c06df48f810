package tide

import "testing"

var defaultSettings = Settings{SocketCount: 3, CycleSecs: 1200, DockedSecs: 900, WarningSecs: 60}

func TestTheScheduleFollowsItsFormula(t *testing.T) {
	s := Schedule{Settings: defaultSettings, EpochIndex: 2, ActivationT: 1000}
	for _, c := range []struct {
		socket, t int64
		want      Visit
	}{
		{0, 1000, Visit{Docking{2, 0, 0}, 1000, 1900}},
		{0, 2199, Visit{Docking{2, 0, 0}, 1000, 1900}},
		{0, 2200, Visit{Docking{2, 0, 1}, 2200, 3100}},
		{1, 1000, Visit{Docking{2, 1, 0}, 600, 1500}},
		{2, 1400, Visit{Docking{2, 2, 1}, 1400, 2300}},
		{0, 1000 + 365*86400, Visit{Docking{2, 0, 26280}, 31537000, 31537900}},
	} {
		if got := s.Latest(c.socket, c.t); got != c.want {
			t.Errorf("socket %d at %d: got %v, want %v", c.socket, c.t, got, c.want)
		}
		if got := s.Next(c.socket, c.t).ArrivesT; got != c.want.ArrivesT+1200 {
			t.Errorf("socket %d after %d: the next arrives at %d", c.socket, c.t, got)
		}
	}
}

// The first value is SplitMix64's published one. The others were computed without this code.
func TestTheHashNeverChanges(t *testing.T) {
	for got, want := range map[uint64]uint64{
		Hash(0):                    0xe220a8397b1dcdaf,
		Hash(123456789, 0, 1, 83):  0x6abcc0ee4c6b7c83,
		Hash(1<<64-1, 7, 7, 1<<53): 0xb0f78047f5270bdb,
	} {
		if got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
	}
}

func TestDrawsFollowTheWeights(t *testing.T) {
	var counts [3]int
	for cycle := range int64(10000) {
		counts[Schedule{Seed: 1}.Draw(Docking{Cycle: cycle}, []int64{1, 6, 3})]++
	}
	for i, want := range []int{1000, 6000, 3000} {
		if counts[i] < want-200 || counts[i] > want+200 {
			t.Errorf("drew %v", counts)
		}
	}
}

func TestOnlySettingsThatRenumberCyclesStartAnEpoch(t *testing.T) {
	saved := NewClock(1000, defaultSettings).Advance(5000)
	unknownCycle := saved
	unknownCycle.CycleSecs = 0
	for name, c := range map[string]struct {
		clock             Clock
		settings          Settings
		epoch, activation int64
	}{
		"same":            {saved, defaultSettings, 0, 1000},
		"shorter stay":    {saved, Settings{3, 1200, 600, 0}, 0, 1000},
		"more sockets":    {saved, Settings{4, 1200, 900, 60}, 1, 5000},
		"longer cycle":    {saved, Settings{3, 2400, 900, 60}, 1, 5000},
		"cycle not saved": {unknownCycle, Settings{3, 2400, 900, 60}, 0, 1000},
	} {
		want := Clock{5000, c.epoch, c.activation, c.settings.SocketCount, c.settings.CycleSecs}
		if got := c.clock.Advance(4000).WithSettings(c.settings); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestADockingHasOneSpelling(t *testing.T) {
	if d, ok := ParseDocking("0:1:83"); !ok || d != (Docking{0, 1, 83}) {
		t.Errorf("got %v, %v", d, ok)
	}
	for _, text := range []string{"", "0:1", "0:1:2:3", "0:01:2", "0:+1:2", "0:-1:2", "a:1:2", "0:1:9007199254740993"} {
		if _, ok := ParseDocking(text); ok {
			t.Errorf("%q passed", text)
		}
	}
}
