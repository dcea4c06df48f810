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
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
)

// The simulator runs the production tick, rules, hub and persistence on one goroutine. One seeded
// random source drives the clock, the disk faults and the clients, so a seed replays exactly.
//
// Each seed is a series of runs on the same world. A run is one server process: it loads the world,
// plays some drains, and ends in a kill, a power cut or a clean stop. The next run starts from the
// disk that was left behind. Reloads, live restores and undos come in between the drains.
// Invariants are checked after every load, drain and flush.
//
// This file has the main loop and the fault injection. The other parts are:
//   - sim_clients_test.go: the simulated players
//   - sim_checks_test.go: the checks on durability, saves and the clients' mirrors
//   - sim_ledger_test.go: the check that items are conserved
//   - sim_rollback_test.go: actions that fail halfway, and the check that they leave nothing behind
//   - sim_handover_test.go: reloads and live restores
//   - sim_activity_test.go: undos, and the checks on the activity log
//   - sim_scripts_test.go: the pack that the odd seeds run
//   - sim_backups_test.go: the backups of a world whose disk fails for good
//   - sim_content_test.go: the game content, and random patches to it
//   - sim_transcript_test.go: a record of the saves, to compare between processors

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
	for _, what := range sortedKeys(total) {
		if !strings.Contains(what, ":") {
			fmt.Printf("%10d %s\n", total[what], what)
		}
	}
	if *seedCount < 12 || t.Failed() {
		return
	}
	// A simulation in which little happens would pass every check, so each of these must have occurred.
	required := []string{
		"power cuts",
		"kills",
		"crashes inside a disk operation",
		"failed flushes",
		"drains inside a flush",
		"actions failed on purpose",
		"rollbacks checked by fingerprint",
		"clean stops",
		"content patches",
		"reloads",
		"live restores",
		"compact rows: turn true, delayed true",
		"compact rows: turn false, delayed true",
		"compact rows: turn true, delayed false",
		"hand-overs called off",
		"next runs that did not boot",
		"log entries hidden",
		"log entries shown again",
		"undos repeated",
		"undo: removed",
		"undo: rebuilt",
		"undo: reclaimed",
		"undo: returned",
		"finding: a gap in the log",
		"event: landDeparted",
		"event: deposited",
		"event: downed",
		"event: looted",
		"close: 4005",
		"close: 4004",
		"close: 4009",
		"finding: KeptOrphan",
		"finding: NewEpoch",
		"migrations",
		"loads without the pack",
		"loads with an older pack",
		"structures removed by a script",
		"rows rebuilt with a structure",
		"undo: withdrawn",
		"booked: timer -1",
		"booked: open 1",
		"denied: store",
		"denied: interact",
		"scriptFailed: store",
		"scriptFailed: interact",
	}
	for _, kind := range game.CommandNames() {
		required = append(required, "ok: "+kind, "refused: "+kind)
	}
	for _, what := range required {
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
	rng   *rand.Rand
	tally map[string]int // how often each kind of event has occurred
	trace uint32         // a checksum of every tick message that a client received, and of each drain's fuel

	failures *rand.Rand // chooses where actions fail; it is separate, because those failures must change nothing else

	settings  config.Settings
	content   testContent
	now       time.Time // the wall clock, which can jump
	monotonic time.Time // a clock that only moves forward
	disk      *disktest.Disk
	host      *Host

	opsLeft     int            // disk operations left until the crash
	opsToFail   int            // how many of the next disk operations will fail
	faults      int            // how many disk operations have failed so far
	crashedDisk *disktest.Disk // the disk as the crash left it; nil until the crash
	duringFlush bool

	log       activity.Log
	kept      map[entryID]bool // the entries that a start or a hand-over has found in the save
	hidden    map[entryID]bool // the entries that the log has, and did not show at the last load
	snapshots []version        // the final state at each hand-over
	sentUndo  *sentUndo

	clients
	model
}

func (s *sim) failf(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("seed %d, run %d, drain %d: %s\nReplay it with: scripts/simulate 1 %d",
		s.seed, s.tally["runs"], s.drain, fmt.Sprintf(format, args...), s.seed)
}

func (s *sim) oneIn(n int) bool { return s.rng.IntN(n) == 0 }

func simulate(t *testing.T, seed uint64, runs int) *sim {
	s := &sim{
		t:        t,
		seed:     seed,
		rng:      rand.New(rand.NewPCG(seed, 0)),
		failures: rand.New(rand.NewPCG(seed, 1)),
		tally:    map[string]int{},
		settings: defaults(),
		content:  smallContent(),
		kept:     map[entryID]bool{},
		hidden:   map[entryID]bool{},
	}
	defer func() {
		if problem := recover(); problem != nil {
			s.failf("%v\n%s", problem, debug.Stack())
		}
	}()
	s.settings.Host.MaxPlayers = 4
	s.settings.Save.TideCheckpointSecs = 1
	s.settings.Save.BackupCopies = 1 + s.rng.IntN(3)
	s.settings.Tide.CycleSecs = 60
	s.settings.Tide.DockedSecs = 50
	s.settings.Tide.WarningSecs = 5
	s.now, s.monotonic = sweepTime, sweepTime
	s.disk = disktest.New()
	s.log = s.newLog()
	s.past = past{created: map[string]int64{}, paidRelics: map[entryID]bool{}, withdrawn: ledger{}, demolished: ledger{}}
	s.createWorld()
	s.content = s.withPack(s.content)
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
		worlds.CreateOptions{Seed: s.seed}, newLoader(s.settings, s.content, s.now))
	check(s.t, err)
	s.dir = entry.Path
	var bags []string
	for _, name := range playerNames {
		stacks := `{"itemId":"wood","count":80},{"itemId":"stone","count":60},` +
			`{"itemId":"fiber","count":40},{"itemId":"berries","count":20}`
		key := access.KeyOf(helloFor(name).Token)
		bags = append(bags, fmt.Sprintf(`%q: {"stacks":[%s],"equipment":["",""]}`, key, stacks))
	}
	text := strings.Replace(s.saves()["save.json"], `"carries": {}`, `"carries": {`+strings.Join(bags, ",")+"}", 1)
	check(s.t, disk.Replace(s.disk, s.dir+"/save.json", []byte(text), 0o644))
	s.recordVersion(text)
}

// run simulates one server process, from its start to its crash or stop.
func (s *sim) run() {
	s.tally["runs"]++
	s.crashedDisk = nil
	s.opsToFail = 0
	s.opsLeft = 1 + s.rng.IntN(160)
	drains := s.rng.IntN(30)
	if s.oneIn(25) {
		s.opsLeft, drains = 2000, 150
	}
	s.checkRecovery()
	s.disk.Intercept(s.injectFault)
	var err error
	faults := s.faults
	s.host, err = openHost(s.disk, s.settings, s.content, s.now, zerolog.Nop())
	if err != nil && s.faults == faults {
		s.failf("the world did not load: %v", err)
	}
	if s.host != nil {
		s.host.Activity = activity.NewWriter(s.log, zerolog.Nop())
		s.checkLoad(err == nil && s.crashedDisk == nil)
	}
	if err == nil {
		s.play(drains)
	} else if s.crashedDisk == nil {
		s.tally["failed starts"]++
		s.crashedDisk = s.disk.Kill()
	}
	s.crash()
	s.disk = s.crashedDisk
}

// play runs the given number of drains, unless a crash comes first. Sometimes it then stops the host cleanly.
func (s *sim) play(drains int) {
	s.clients = clients{}
	for ; s.crashedDisk == nil && drains > 0; drains-- {
		switch {
		case s.oneIn(25):
			s.handOver()
		case s.oneIn(8):
			s.undo()
		default:
			s.step(s.host.tick)
		}
		if s.crashedDisk == nil && s.oneIn(2) {
			_ = s.flush()
		}
		if s.oneIn(2) {
			s.writeLog()
		}
	}
	if s.crashedDisk != nil || !s.oneIn(8) {
		return
	}
	s.step(s.host.lastDrain)
	s.stopping = true
	for s.crashedDisk == nil {
		if s.flush() == nil && s.crashedDisk == nil {
			s.host.closeClients(s.now, nil)
			peers := slices.Clone(s.peers)
			s.receive()
			s.checkLastTables(peers)
			if s.durableDrain <= s.drain {
				s.failf("a clean stop did not say that all is durable")
			}
			s.tally["clean stops"]++
			s.crashedDisk = s.disk.PowerCut(s.rng)
		}
	}
}

// step queues the clients' input, runs one drain, and checks the outcome.
func (s *sim) step(tick func(time.Time)) {
	s.passTime()
	s.queueInputs()
	if s.crashedDisk == nil {
		s.tally["drains"]++
		s.host.game.Intercept(s.intercept)
		tick(s.now)
		s.checkDrain(s.receive())
	}
}

func (s *sim) passTime() {
	s.now = s.now.Add(tickPeriod)
	s.monotonic = s.monotonic.Add(time.Second)
	switch {
	case s.oneIn(8):
		s.now = s.now.Add(time.Duration(s.rng.IntN(12)) * time.Second)
	case s.oneIn(150):
		s.tally["clock jumps"]++
		jumps := []time.Duration{-time.Minute, -10 * time.Second, time.Hour, 40 * 24 * time.Hour}
		s.now = s.now.Add(pick(s.rng, jumps))
	}
}

func (s *sim) flush() error {
	before := s.saves()
	faults := s.faults
	flushes := s.host.flusher.Durable().Flushes
	s.duringFlush = true
	err := s.host.flusher.Flush()
	s.duringFlush = false
	if s.crashedDisk != nil {
		return err
	}
	if err != nil {
		s.tally["failed flushes"]++
	}
	s.markDurable(s.host.flusher.Durable().Drain)
	s.checkBackups(before, err, s.faults == faults && s.host.flusher.Durable().Flushes > flushes)
	return err
}

var errCrashed = errors.New("the machine is dead")

// injectFault is called before every disk operation. At random it runs a drain in the middle of a flush,
// as happens on a slow disk, or fails the operation, or crashes the machine.
func (s *sim) injectFault(op disktest.Op) error {
	if s.duringFlush && !s.stopping && s.crashedDisk == nil && s.oneIn(12) {
		s.tally["drains inside a flush"]++
		s.duringFlush = false
		s.step(s.host.tick)
		s.duringFlush = true
	}
	s.opsLeft--
	if s.opsLeft == 0 && s.crashedDisk == nil {
		s.tally["crashes inside a disk operation"]++
		s.crash()
	}
	if s.opsToFail == 0 && s.oneIn(150) {
		s.opsToFail = 1 + s.rng.IntN(4)
	}
	switch {
	case s.crashedDisk != nil:
		s.faults++
		return errCrashed
	case s.opsToFail > 0:
		s.faults++
		s.opsToFail--
		return pick(s.rng, []error{syscall.ENOSPC, syscall.EIO, syscall.EBUSY})
	case op.Kind == "link" && s.seed%4 == 0:
		return syscall.EPERM
	}
	return nil
}

// crash kills the process or cuts the power, unless this run has already crashed.
func (s *sim) crash() {
	switch {
	case s.crashedDisk != nil:
		return
	case s.oneIn(4):
		s.tally["kills"]++
		s.crashedDisk = s.disk.Kill()
	default:
		s.tally["power cuts"]++
		s.crashedDisk = s.disk.PowerCut(s.rng)
	}
	s.tally["crashes"]++
}

// betweenRuns moves the clock, and sometimes changes the content or the number of sockets.
func (s *sim) betweenRuns() {
	s.now = s.now.Add(time.Duration(s.rng.IntN(20)-5) * time.Second)
	switch s.rng.IntN(30) {
	case 0, 1:
		s.tally["content patches"]++
		s.content = s.withPack(patchedContent(s.rng))
	case 2, 3, 4, 5, 6, 7:
		s.content = s.withPack(smallContent())
	case 8:
		s.settings.Tide.SocketCount = 1 + s.rng.Int64N(3)
	}
}

func (s *sim) addToTrace(message []byte) { s.trace = crc32.Update(s.trace, crc32.IEEETable, message) }
