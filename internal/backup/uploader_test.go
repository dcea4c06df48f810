package backup_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/config"
	"driftlands/internal/store/access"
)

// promise is the longest time from a durable change to its archive.
const promise = 15 * time.Second

func TestDurablePlayIsInThePlaceWithin15Seconds(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		takesASecond := func(string, string) error {
			time.Sleep(time.Second)
			return nil
		}
		s := newMachine(t, remotePlace{p, takesASecond}).start(t)
		rng := rand.New(rand.NewPCG(1, 1))
		for i := range 20 {
			pass(time.Duration(rng.Int64N(int64(time.Minute))))
			name := fmt.Sprint("p", i)
			s.play(name)
			pass(promise)
			p.wantNewestPlay(t, name)
		}
		p.wantKinds(t, "full"+strings.Repeat(" light", 20))
		s.wantHealthy()
	})
}

func TestAChangeOfTheAccessListAloneIsInThePlaceWithin15Seconds(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		s := m.start(t)
		unbanned := bytes.Replace(goldenAccess, []byte(`"banned": true,`), nil, 1)
		s.setAccess(unbanned)
		pass(promise)
		if !bytes.Equal(p.onlyHead(t).Access, must(access.WithoutCodes(unbanned))) {
			t.Error("the place lacks a change on the running server")
		}

		s.stop()
		check(t, m.store().Access().Write(goldenAccess))
		m.start(t)
		if !bytes.Equal(p.onlyHead(t).Access, must(access.WithoutCodes(goldenAccess))) {
			t.Error("the place lacks a change on the stopped server")
		}
	})
}

func TestAStopSendsTheLastPlay(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		s := newMachine(t, p.Folder).start(t)
		s.play("last")
		s.stop()
		p.wantKinds(t, "full light")
		p.wantNewestPlay(t, "last")
	})
}

func TestTheTideAndTheClockAloneSendNothing(t *testing.T) {
	for name, firstRun := range map[string]time.Duration{"while served": 30 * time.Minute, "while stopped": 0} {
		t.Run(name, func(t *testing.T) {
			at(t, goldenTime, func(t *testing.T) {
				p := newPlace(t)
				var requests atomic.Int64
				m := newMachine(t, remotePlace{p, func(string, string) error {
					requests.Add(1)
					return nil
				}})
				s := m.start(t)
				s.playRounds("last")
				for _, run := range []time.Duration{firstRun, 0, 30 * time.Minute} {
					requests.Store(0)
					for range run / time.Minute {
						pass(time.Minute)
						s.drain()
					}
					s.stop()
					if n := requests.Load(); n != 0 {
						t.Errorf("an empty server made %d requests", n)
					}
					pass(3 * day)
					s = m.start(t)
					s.wantHealthy()
				}
				p.wantKinds(t, "full light")

				harvest := []byte(`"hits":3`)
				if !bytes.Contains(p.onlyHead(t).Save, harvest) || bytes.Contains(m.save(), harvest) {
					t.Error("the tide has not taken the harvested land away, so this test shows too little")
				}
			})
		})
	}
}

func TestChangedSettingsGiveAFullArchive(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		m.start(t).stop()
		m.settings = config.WorldSettings{"config/host.json": []byte(`{"maxPlayers": 5}`)}
		m.start(t).stop()
		m.start(t).playRounds("later")

		p.wantKinds(t, "full full light")
		if full := must(p.reader(t).FullFor(t.Context(), p.onlyHead(t))); full.Settings.Hash() != m.settings.Hash() {
			t.Errorf("the light archive goes with the settings %s", full.Settings)
		}
	})
}

func TestEachDayOfPlayHasOneFullArchive(t *testing.T) {
	at(t, midnight.Add(-time.Minute), func(t *testing.T) {
		p := newPlace(t)
		s := newMachine(t, p.Folder).start(t)
		s.playRounds("evening")
		pass(5 * time.Minute)
		p.wantKinds(t, "full light")

		s.playRounds("night")
		pass(5 * time.Minute)
		s.playRounds("later")
		p.wantKinds(t, "full light light full light")
		if head := p.onlyHead(t); head.Full != p.archives()[1].String() {
			t.Errorf("the newest light archive names %s", head.Full)
		}
	})
}

func TestASlowDailyFullArchiveDoesNotHoldUpLightOnes(t *testing.T) {
	at(t, midnight.Add(-time.Second), func(t *testing.T) {
		p := newPlace(t)
		s := newMachine(t, remotePlace{p, func(request, name string) error {
			if request == "put" && strings.HasSuffix(name, "_full.zip") && time.Now().After(midnight) {
				time.Sleep(5 * time.Minute)
			}
			return nil
		}}).start(t)
		for i := range 10 {
			name := fmt.Sprint("p", i)
			s.play(name)
			pass(promise)
			p.wantNewestPlay(t, name)
			s.wantHealthy()
		}
		p.wantKinds(t, "full"+strings.Repeat(" light", 10))

		pass(5 * time.Minute)
		p.wantKinds(t, "full light full"+strings.Repeat(" light", 9))
		p.wantNewestPlay(t, "p9") // the full archive came last, but has older play
	})
}

func TestAFailedDailyFullArchiveShowsAndIsTriedAgain(t *testing.T) {
	at(t, midnight.Add(-time.Second), func(t *testing.T) {
		p := newPlace(t)
		var refusesFulls atomic.Bool
		s := newMachine(t, remotePlace{p, func(request, name string) error {
			if request == "put" && strings.HasSuffix(name, "_full.zip") && refusesFulls.Load() {
				return errInjected
			}
			return nil
		}}).start(t)
		refusesFulls.Store(true)
		s.playRounds("one", "two")
		p.wantNewestPlay(t, "two")
		if problem := s.Health().Problem; !strings.Contains(problem, "full archive was not written") {
			t.Errorf("the problem is %q", problem)
		}

		refusesFulls.Store(false)
		pass(time.Minute)
		p.wantKinds(t, "full light light full")
		s.wantHealthy()
	})
}

func TestALostFullArchiveIsReplaced(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		s := newMachine(t, p.Folder).start(t)
		s.playRounds("one")
		check(t, p.Remove(t.Context(), p.archives()[1].String()))
		pass(promise)
		p.wantKinds(t, "light full")
		p.wantNewestPlay(t, "one")
		s.wantHealthy()
	})
}

func TestAFullArchiveThatWasCutShortIsReplaced(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		s := newMachine(t, p.Folder).start(t)
		p.overwrite(t, p.archives()[0].String(), nil)
		pass(promise)
		p.wantKinds(t, "full full")
		s.wantHealthy()
	})
}

// fullsDoNotFit returns a place that refuses full archives while isFull is set, and counts the attempts.
func fullsDoNotFit(p testPlace, isFull *atomic.Bool, attempts *atomic.Int64) remotePlace {
	return remotePlace{p, func(request, name string) error {
		if request == "put" && strings.HasSuffix(name, "_full.zip") && isFull.Load() {
			attempts.Add(1)
			return errInjected
		}
		return nil
	}}
}

func TestLightArchivesGoOnWhileAFullOneDoesNotFit(t *testing.T) {
	for _, hadFull := range []bool{true, false} {
		at(t, noon, func(t *testing.T) {
			p := newPlace(t)
			var isFull atomic.Bool
			var attempts atomic.Int64
			m := newMachine(t, fullsDoNotFit(p, &isFull, &attempts))
			if hadFull {
				m.start(t).stop()
			}
			isFull.Store(true)
			m.settings = config.WorldSettings{"config/tide.json": []byte(`{"socketCount": 2}`)}
			s := m.start(t)
			for i := range 60 {
				name := fmt.Sprint("p", i)
				s.playRounds(name)
				p.wantNewestPlay(t, name)
			}
			// After 0, 1, 3 and 7 of these 10 minutes.
			if attempts.Load() != 4 || s.Health().Problem == "" {
				t.Errorf("%d attempts, and %+v", attempts.Load(), s.Health())
			}

			isFull.Store(false)
			pass(10 * time.Minute)
			s.wantHealthy()
			if full := must(p.reader(t).FullFor(t.Context(), p.onlyHead(t))); full.Settings.Hash() != m.settings.Hash() {
				t.Errorf("a restore has the settings %s", full.Settings)
			}
		})
	}
}

func TestAFailingPlaceIsTriedWithAGrowingPause(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		var isFailing atomic.Bool
		var attempts []time.Duration
		s := newMachine(t, remotePlace{newPlace(t), func(request, _ string) error {
			if request != "put" || !isFailing.Load() {
				return nil
			}
			attempts = append(attempts, time.Since(noon)/time.Second)
			return errInjected
		}}).start(t)
		isFailing.Store(true)
		s.play("one")
		pass(101 * time.Second)
		if want := []time.Duration{10, 20, 40, 70, 100}; !slices.Equal(attempts, want) {
			t.Errorf("the attempts were after %d seconds", attempts)
		}
	})
}

func TestTheUnsentTimeCountsFromThePlay(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		s := newMachine(t, newPlace(t).Folder).start(t)
		pass(time.Second)
		s.play("one")
		pass(3 * time.Second)
		if unsent := s.Health().UnsentMs; unsent != 3000 {
			t.Errorf("%d ms", unsent)
		}
		pass(interval)
		s.wantHealthy()
	})
}

func TestAStartFromASaveOlderThanTheLastArchiveKeepsThatArchive(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		s := m.start(t)
		s.playRounds("old")
		old := m.save()
		s.playRounds("new")
		s.stop()

		check(t, m.store().Overwrite(parse(old)))
		if health := m.start(t).Health(); health.Diverged == "" {
			t.Errorf("%+v", health)
		}
	})
}

func TestTheNextUploaderShowsAProblemUntilItHasSeenItEnd(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		var refusesFulls atomic.Bool
		refusesFulls.Store(true)
		m := newMachine(t, remotePlace{newPlace(t), func(request, name string) error {
			if request != "put" || !strings.HasSuffix(name, "_full.zip") {
				return nil
			}
			time.Sleep(5 * time.Second)
			if refusesFulls.Load() {
				return errInjected
			}
			return nil
		}})
		m.monitor = new(backup.Monitor)
		first := m.start(t)
		pass(8 * time.Second)
		first.kill()

		refusesFulls.Store(false)
		next := m.start(t)
		pass(4 * time.Second)
		if problem := next.Health().Problem; !strings.Contains(problem, "full archive was not written") {
			t.Errorf("while the next attempt is under way, the problem is %q", problem)
		}
		pass(2 * time.Second)
		next.wantHealthy()
	})
}

func TestAnInterruptedUploaderLeavesNoProblemBehind(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		var interrupt context.CancelFunc
		s := newMachine(t, remotePlace{newPlace(t), func(string, string) error {
			if interrupt == nil {
				return nil
			}
			interrupt()
			return context.Canceled
		}}).start(t)
		s.stop()

		ctx, cancel := context.WithCancel(t.Context())
		interrupt = cancel
		stop := make(chan struct{})
		close(stop)
		options := s.Options
		options.Loaded = parse(s.machine.save())
		backup.NewUploader(options).Run(ctx, stop, s.lastDurable)
		if health := s.Health(); ctx.Err() == nil || health.Problem != "" || health.Failures != 0 {
			t.Errorf("%v, %+v", ctx.Err(), health)
		}
	})
}
