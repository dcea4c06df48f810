package backup_test

import (
	"fmt"
	"testing"
	"time"

	"driftlands/internal/store/history"
)

// playAt makes one run, with a prune, on a machine whose clock shows start.
func playAt(t *testing.T, m *machine, start time.Time, names ...string) {
	at(t, start, func(t *testing.T) {
		s := m.start(t)
		s.playRounds(names...)
		pass(time.Minute)
		s.wantHealthy()
	})
}

func TestAWrongClockNeitherHidesTheNewestPlayNorEmptiesThePlace(t *testing.T) {
	for name, offsets := range map[string][]time.Duration{
		"behind":    {0, -20 * year, -20*year + time.Hour},
		"ahead":     {0, 30 * year, 30*year + time.Hour},
		"corrected": {30 * year, 0, time.Hour},
		"jumping":   {0, 9 * year, -9 * year, 50 * year, -26 * year, 0, 0, -day},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlace(t)
			m := newMachine(t, p.Folder)
			m.retention = history.Retention{Newest: 3, Hours: 2, Days: 2, Weeks: 2}
			for run, offset := range offsets {
				var names []string
				for i := range 5 {
					names = append(names, fmt.Sprintf("run%dplay%d", run, i))
				}
				playAt(t, m, noon.Add(offset), names...)

				p.wantRestorable(t)
				p.wantNewestPlay(t, names[4])
				kept := map[string]bool{}
				for _, a := range p.archives() {
					kept[playIn(p.get(a.Name).Save)] = true
				}
				if !kept[names[3]] || !kept[names[2]] || kept[names[1]] {
					t.Errorf("after run %d the place has %v, want its last three plays", run, kept)
				}
				if previous := fmt.Sprintf("run%dplay4", run-1); run > 0 && offset != offsets[run-1] && !kept[previous] {
					t.Errorf("the jump of the clock has pruned %s", previous)
				}
			}
		})
	}
}

func TestAHostWithAWrongClockStillContinuesTheLine(t *testing.T) {
	p := newPlace(t)
	playAt(t, newMachine(t, p.Folder), noon.Add(10*year), "ahead")
	friend := emptyMachine(t, p.Folder)
	friend.restore(t, p.onlyHead(t), p.archives())
	playAt(t, friend, noon.Add(-10*year), "behind")
	p.wantNewestPlay(t, "behind")
}

func TestARestoreToATimeIsNotMisledByArchivesFromAWrongClock(t *testing.T) {
	p := newPlace(t)
	m := newMachine(t, p.Folder)
	playAt(t, m, noon, "first", "second")
	playAt(t, m, noon.Add(-20*year), "behind")
	playAt(t, m, noon.Add(20*year), "ahead")
	playAt(t, m, noon.Add(time.Hour), "third")

	for offset, want := range map[time.Duration]string{
		-21 * year:       "",
		-day:             "behind",
		19 * time.Second: "first",
		20 * time.Second: "second",
		30 * time.Minute: "second",
		day:              "third",
	} {
		got := ""
		if u := must(p.reader(t).At(t.Context(), p.onlyHead(t), noon.Add(offset).Unix())); u != nil {
			got = playIn(u.Save)
		}
		if got != want {
			t.Errorf("at %v: got %q, want %q", offset, got, want)
		}
	}
}
