package host

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/access"
	"driftlands/internal/config"
	"driftlands/internal/disk"
	"driftlands/internal/disk/disktest"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
)

// The simulator runs the production tick, rules, hub and persistence on one
// goroutine. A seed decides the clock, the disk and the clients, so it replays
// exactly. This file is the machine; the clients and the checks have their own.

var (
	firstSeed = flag.Uint64("sim.first", 1, "the simulator's first seed")
	seedCount = flag.Uint64("sim.seeds", 12, "how many seeds to simulate")
)

const runsPerSeed = 50

func TestSimulation(t *testing.T) {
	var mu sync.Mutex
	var failed atomic.Bool
	total := map[string]int{}
	t.Run("seed", func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
			t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
				t.Parallel()
				if failed.Load() {
					t.Skip("another seed has failed")
				}
				defer func() { failed.CompareAndSwap(false, t.Failed()) }()
				s := simulate(t, seed, runsPerSeed)
				mu.Lock()
				defer mu.Unlock()
				for what, n := range s.tally {
					total[what] += n
				}
			})
		}
	})
	for _, what := range keysOf(total) {
		if !strings.Contains(what, ":") {
			fmt.Printf("%10d %s\n", total[what], what)
		}
	}
	if *seedCount < 12 || t.Failed() {
		return
	}
	// A simulation in which little happens would pass every check.
	due := []string{
		"power cuts",
		"kills",
		"crashes inside a disk operation",
		"failed flushes",
		"drains inside a flush",
		"clean stops",
		"content patches",
		"event: landDeparted",
		"event: deposited",
		"event: downed",
		"event: looted",
		"close: 4005",
		"close: 4004",
		"close: 4009",
		"finding: KeptOrphan",
		"finding: NewEpoch",
	}
	for _, kind := range game.CommandNames() {
		due = append(due, "ok: "+kind, "refused: "+kind)
	}
	for _, what := range due {
		if total[what] == 0 {
			t.Errorf("never came up: %s", what)
		}
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	first, again, other := simulate(t, 1, 8), simulate(t, 1, 8), simulate(t, 2, 8)
	if first.trace != again.trace || !maps.Equal(first.tally, again.tally) || first.trace == other.trace {
		t.Errorf("the traces are %x and %x, and %x for another seed", first.trace, again.trace, other.trace)
	}
}

type sim struct {
	t     *testing.T
	seed  uint64
	luck  *rand.Rand
	tally map[string]int
	trace uint32 // of every tick that a client got

	settings     config.Settings
	content      *content.Content
	now, elapsed time.Time // the wall clock jumps; the other does not
	disk         *disktest.Disk
	host         *Host

	opsLeft     int            // until the machine dies
	failing     int            // so many more operations fail
	faults      int            // how many have
	wreck       *disktest.Disk // the disk as the crash left it
	duringFlush bool

	clients
	audit
}

func (s *sim) failf(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("seed %d, run %d, drain %d: %s\nReplay it with: scripts/simulate 1 %d",
		s.seed, s.tally["runs"], s.drain, fmt.Sprintf(format, args...), s.seed)
}

func (s *sim) oneIn(n int) bool { return s.luck.IntN(n) == 0 }

func simulate(t *testing.T, seed uint64, runs int) *sim {
	s := &sim{
		t:        t,
		seed:     seed,
		luck:     rand.New(rand.NewPCG(seed, 0)),
		tally:    map[string]int{},
		settings: defaults(),
		content:  smallContent(),
	}
	defer func() {
		if problem := recover(); problem != nil {
			s.failf("%v\n%s", problem, debug.Stack())
		}
	}()
	s.settings.Host.MaxPlayers, s.settings.Save.TideCheckpointSecs, s.settings.Save.BackupCopies = 4, 1, 1+s.luck.IntN(3)
	s.settings.Tide.CycleSecs, s.settings.Tide.DockedSecs, s.settings.Tide.WarningSecs = 60, 50, 5
	s.now, s.elapsed, s.disk = sweepTime, sweepTime, disktest.New()
	s.createWorld()
	for range runs {
		s.run()
		s.betweenRuns()
	}
	s.checkRecovery()
	return s
}

var defaults = sync.OnceValue(config.Defaults)

// createWorld starts everyone with something in their bag, so that there is something to lose.
func (s *sim) createWorld() {
	entry, err := worlds.Create(context.Background(), folder.DataDir{FS: s.disk, Path: dataPath},
		worlds.CreateOptions{Seed: s.seed}, loaderOf(s.settings, s.content, s.now))
	check(s.t, err)
	s.dir = entry.Path
	var bags []string
	for _, name := range playerNames {
		stacks := `{"itemId":"wood","count":80},{"itemId":"stone","count":60},{"itemId":"fiber","count":40},{"itemId":"berries","count":20}`
		bags = append(bags, fmt.Sprintf(`%q: {"stacks":[%s],"equipment":["",""]}`, access.KeyOf(helloOf(name).Token), stacks))
	}
	text := strings.Replace(s.saves()["save.json"], `"carries": {}`, `"carries": {`+strings.Join(bags, ",")+"}", 1)
	check(s.t, disk.Replace(s.disk, s.dir+"/save.json", []byte(text), 0o644))
	s.remember(text)
}

// run is one process, from its start to its crash or stop.
func (s *sim) run() {
	s.tally["runs"]++
	s.wreck, s.failing, s.opsLeft = nil, 0, 1+s.luck.IntN(160)
	drains := s.luck.IntN(30)
	if s.oneIn(25) {
		s.opsLeft, drains = 2000, 150
	}
	s.checkRecovery()
	s.disk.Intercept(s.interfere)
	var err error
	faults := s.faults
	if s.host, err = openHost(s.disk, s.settings, s.content, s.now, zerolog.Nop()); err != nil && s.faults == faults {
		s.failf("the world did not load: %v", err)
	}
	if s.host != nil {
		s.checkLoad(err == nil && s.wreck == nil)
	}
	if err == nil {
		s.play(drains)
	} else if s.wreck == nil {
		s.tally["failed starts"]++
		s.wreck = s.disk.Kill()
	}
	s.crash()
	s.disk = s.wreck
}

func (s *sim) play(drains int) {
	s.clients = clients{}
	for s.wreck == nil && s.drain < int64(drains) {
		if s.step(s.host.tick); s.wreck == nil && s.oneIn(2) {
			_ = s.flush()
		}
	}
	if s.wreck != nil || !s.oneIn(8) {
		return
	}
	s.step(s.host.lastDrain)
	for s.stopping = true; s.wreck == nil; {
		if s.flush() == nil && s.wreck == nil {
			s.host.closeClients(s.now, nil)
			s.receive()
			if s.promised <= s.drain {
				s.failf("a clean stop did not say that all is durable")
			}
			s.tally["clean stops"]++
			s.wreck = s.disk.PowerCut(s.luck)
		}
	}
}

// step is one drain, with what the clients do before it and the checks after it.
func (s *sim) step(tick func(time.Time)) {
	s.passTime()
	if s.act(); s.wreck == nil {
		s.tally["drains"]++
		tick(s.now)
		s.checkDrain(s.receive())
	}
}

func (s *sim) passTime() {
	s.now, s.elapsed = s.now.Add(tickPeriod), s.elapsed.Add(time.Second)
	switch {
	case s.oneIn(8):
		s.now = s.now.Add(time.Duration(s.luck.IntN(12)) * time.Second)
	case s.oneIn(150):
		s.tally["clock jumps"]++
		s.now = s.now.Add(anyOf(s.luck, []time.Duration{-time.Minute, -10 * time.Second, time.Hour, 40 * 24 * time.Hour}))
	}
}

func (s *sim) flush() error {
	before, faults, flushes := s.saves(), s.faults, s.host.flusher.Durable().Flushes
	s.duringFlush = true
	err := s.host.flusher.Flush()
	s.duringFlush = false
	if s.wreck != nil {
		return err
	}
	if err != nil {
		s.tally["failed flushes"]++
	}
	s.promise(s.host.flusher.Durable().Drain)
	s.checkBackups(before, err, s.faults == faults && s.host.flusher.Durable().Flushes > flushes)
	return err
}

var errDead = errors.New("the machine is dead")

// interfere makes the disk slow, failing or dead.
func (s *sim) interfere(op disktest.Op) error {
	if s.duringFlush && !s.stopping && s.wreck == nil && s.oneIn(12) {
		s.tally["drains inside a flush"]++
		s.duringFlush = false
		s.step(s.host.tick)
		s.duringFlush = true
	}
	if s.opsLeft--; s.opsLeft == 0 && s.wreck == nil {
		s.tally["crashes inside a disk operation"]++
		s.crash()
	}
	if s.failing == 0 && s.oneIn(150) {
		s.failing = 1 + s.luck.IntN(4)
	}
	switch {
	case s.wreck != nil:
		s.faults++
		return errDead
	case s.failing > 0:
		s.faults++
		s.failing--
		return anyOf(s.luck, []error{syscall.ENOSPC, syscall.EIO, syscall.EBUSY})
	case op.Kind == "link" && s.seed%4 == 0:
		return syscall.EPERM
	}
	return nil
}

func (s *sim) crash() {
	switch {
	case s.wreck != nil:
		return
	case s.oneIn(4):
		s.tally["kills"]++
		s.wreck = s.disk.Kill()
	default:
		s.tally["power cuts"]++
		s.wreck = s.disk.PowerCut(s.luck)
	}
	s.tally["crashes"]++
}

func (s *sim) betweenRuns() {
	s.now = s.now.Add(time.Duration(s.luck.IntN(20)-5) * time.Second)
	switch s.luck.IntN(30) {
	case 0, 1:
		s.tally["content patches"]++
		s.content = patchedContent(s.luck)
	case 2, 3, 4, 5, 6, 7:
		s.content = smallContent()
	case 8:
		s.settings.Tide.SocketCount = 1 + s.luck.Int64N(3)
	}
}

func (s *sim) note(message []byte) { s.trace = crc32.Update(s.trace, crc32.IEEETable, message) }
