package host

import (
	"slices"

	"github.com/rs/zerolog"

	"driftlands/internal/game"
	"driftlands/internal/persist"
)

// This file has the simulator's reloads and live restores. HandOver itself waits for the loop and the flusher, so
// the simulator takes the same steps on its own goroutine. A disk fault or a crash can come in any of them.

func (s *sim) handOver() {
	old := s.host
	old.push(operator, 0, game.Checkpoint{})
	s.step(old.tick)
	old.holdPause.Store(true)
	defer old.holdPause.Store(false)
	old.push(operator, 0, game.Pause{})
	s.step(old.tick)
	if !s.flushPaused() {
		s.tally["hand-overs called off"]++
		return
	}
	s.writeLog()
	s.keep()

	final := s.possible[len(s.possible)-1]
	if string(old.Document().Text()) != final.text {
		s.failf("the world changed during the pause")
	}
	kind, target, nextContent := "reloads", final, s.content
	switch {
	case len(s.snapshots) > 0 && !s.oneIn(3):
		// The newest snapshot is often the pin of the last restore, which is then taken back.
		kind, target = "live restores", pick(s.rng, s.snapshots[max(len(s.snapshots)-2, 0):])
	case s.oneIn(6):
		nextContent = s.withPack(patchedContent(s.rng))
	case s.oneIn(2):
		nextContent = s.withPack(smallContent())
	}
	s.snapshots = append(s.snapshots, final)
	if s.bootNext(target, nextContent) {
		s.tally[kind]++
	} else {
		s.tally["next runs that did not boot"]++
	}
}

// flushPaused runs one drain of the pause, and reports whether everything has then become durable.
func (s *sim) flushPaused() bool {
	if s.crashedDisk != nil {
		return false
	}
	s.passTime()
	s.host.tick(s.now)
	s.drain++
	s.receive()
	s.stopping = true // no drain with input may run inside this flush
	defer func() { s.stopping = false }()
	return s.flush() == nil && s.crashedDisk == nil
}

// bootNext starts the next run from a version of the save. If that fails, the present run goes on.
func (s *sim) bootNext(target version, nextContent testContent) (ok bool) {
	old, oldContent := s.host, s.content
	save := persist.Parse("save.json", []byte(target.text))
	world, err := old.world.Next(save, newLoader(s.settings, nextContent, s.now), zerolog.Nop())
	check(s.t, err)
	_, err = world.World.StartScripts()
	check(s.t, err)
	next := New(world, s.settings, testOptions(zerolog.Nop()))
	next.Activity = old.Activity
	ok = old.flusher.Yield(s.t.Context(), func() error { return next.Boot(s.now) }) == nil && s.crashedDisk == nil

	s.dropSupersededVersions()
	oldModel := s.model
	s.host, s.content = next, nextContent
	s.adopt(target)
	s.checkLoad(false)
	booted := s.possible[len(s.possible)-1]
	if ok {
		old.successor.Store(next)
		old.closeClients(s.now, nil)
		s.receive()
		if len(s.peers) > 0 {
			s.failf("a connection outlived its run")
		}
		s.clients = clients{}
		booted.drain, s.drain, s.durableDrain = 0, 0, 0
		s.possible = []version{booted}
		return true
	}
	// The failed flush may have replaced the save, until this run has written its world again.
	s.host, s.content, s.model = old, oldContent, oldModel
	again := s.possible[len(s.possible)-1]
	booted.drain, again.drain = s.drain+1, s.drain+1
	s.possible = append(slices.Clip(s.possible), booted, again)
	return false
}
