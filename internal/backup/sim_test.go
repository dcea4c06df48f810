package backup_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/cryptotest"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/store/history"
)

// A set holds the names of plays and of archives.
type set = map[string]bool

// A simHost is a machine, and what the model knows of it. The model has no branches and no sequence numbers.
type simHost struct {
	*machine
	server *server // nil while it is stopped
	// settled has the plays and the archives that led to its world, or that its operator has decided against.
	settled set
	// written has the archives of this data folder, also from before it was copied.
	written   set
	snapshots [][]byte
}

// A simulation is two hosts that do random things with one place.
type simulation struct {
	t     *testing.T
	rng   *rand.Rand
	place testPlace
	hosts [2]*simHost
	plays int
	seen  map[string]int // how often each action and each result has come up

	mu        sync.Mutex
	settledBy map[string]set    // for each archive, what its writer had settled
	playOf    map[string]string // for each archive, its last play
}

// A watchedFS tells the simulation what one host does to the place.
type watchedFS struct {
	disk.FS
	sim  *simulation
	host *simHost
}

func (w watchedFS) Rename(oldPath, newPath string) error {
	w.sim.mu.Lock()
	defer w.sim.mu.Unlock()
	name := path.Base(newPath)
	w.host.written[name] = true
	w.host.settled[name] = true
	w.sim.settledBy[name] = maps.Clone(w.host.settled)
	w.sim.playOf[name] = playIn(w.host.save())
	return w.FS.Rename(oldPath, newPath)
}

func (w watchedFS) Remove(file string) error {
	w.sim.mu.Lock()
	defer w.sim.mu.Unlock()
	w.sim.seen["prune"]++
	if name := path.Base(file); !w.host.written[name] || strings.Contains(name, "manual") {
		w.sim.t.Errorf("%s was pruned by a host that did not write it, or is a manual archive", name)
	}
	return w.FS.Remove(file)
}

func TestTwoHostsOnOnePlaceNeverLosePlayUnasked(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			cryptotest.SetGlobalRandom(t, seed) // for the ids of branches
			at(t, midnight.Add(-20*time.Minute), func(t *testing.T) {
				sim := &simulation{
					t:         t,
					rng:       rand.New(rand.NewPCG(seed, 4)),
					place:     newPlace(t),
					seen:      seen,
					settledBy: map[string]set{},
					playOf:    map[string]string{},
				}
				sim.install(0, newMachine(t, nil), set{playIn(goldenSave): true}, set{})
				sim.start(sim.hosts[0])
				sim.restoreAnew(1)
				for step := 0; step < 60 && !t.Failed(); step++ {
					sim.step()
				}
			})
		})
	}
	for _, what := range []string{
		"start", "play", "stop", "crash", "restore", "replace", "keep", "snapshot", "copy", "prune", "fork", "no fork",
	} {
		if seen[what] < 10 {
			t.Errorf("%q came up only %d times", what, seen[what])
		}
	}
}

func (sim *simulation) step() {
	i := sim.rng.IntN(2)
	h := sim.hosts[i]
	actions := []string{"start", "start", "start", "restore", "replace", "keep", "snapshot", "copy"}
	if h.server != nil {
		actions = []string{"play", "play", "play", "stop", "stop", "crash", "keep"}
	}
	action := actions[sim.rng.IntN(len(actions))]
	sim.seen[action]++
	sim.t.Logf("host %d: %s", i, action)
	switch action {
	case "start":
		sim.start(h)
	case "play":
		for range 1 + sim.rng.IntN(3) {
			sim.play(h)
			pass(interval)
		}
	case "stop":
		sim.play(h)
		h.server.stop()
		h.server = nil
	case "crash":
		sim.play(h)
		h.server.kill()
		h.server = nil
		h.disk = h.disk.PowerCut(sim.rng)
	case "restore":
		sim.restoreAnew(i)
	case "replace":
		sim.restore(h)
	case "keep":
		sim.keep(h)
	case "snapshot":
		if len(h.snapshots) > 0 {
			check(sim.t, h.store().Overwrite(parse(h.snapshots[sim.rng.IntN(len(h.snapshots))])))
			backup.NewTracker(h.store().BackupState()).NoteRestore(sim.t.Context())
		}
	case "copy": // cp -r, also of a world that is being served
		other := sim.hosts[1-i]
		sim.install(i, &machine{disk: other.disk.Kill()}, maps.Clone(other.settled), maps.Clone(other.written))
	}
	// Every server lists the place twice. The odd millisecond keeps the rounds of the two hosts apart.
	pass(2*time.Minute + time.Millisecond)
	sim.checkServers()
	sim.checkPlace()
}

func (sim *simulation) install(i int, m *machine, settled, written set) {
	h := &simHost{machine: m, settled: settled, written: written}
	m.place = backup.Folder{FS: watchedFS{sim.place.disk, sim, h}, Path: placeDir}
	m.retention = history.Retention{Newest: 1 + sim.rng.IntN(3), Hours: sim.rng.IntN(2)}
	sim.hosts[i] = h
}

func (sim *simulation) start(h *simHost) {
	h.server = h.start(sim.t)
	sim.checkServer(h) // a fork is reported at the start
}

func (sim *simulation) settle(h *simHost, names ...string) {
	sim.mu.Lock()
	defer sim.mu.Unlock()
	for _, name := range names {
		h.settled[name] = true
	}
}

func (sim *simulation) play(h *simHost) {
	sim.plays++
	name := fmt.Sprint("p", sim.plays)
	h.snapshots = append(h.snapshots, h.save())
	sim.settle(h, name)
	h.server.play(name)
}

// choose is the operator's decision on everything that the place has now.
func (sim *simulation) choose(h *simHost) {
	for _, name := range sim.place.fileNames() {
		sim.settle(h, name, sim.playOf[name])
	}
}

func (sim *simulation) restoreAnew(i int) {
	sim.install(i, emptyMachine(sim.t, nil), set{}, set{})
	sim.restore(sim.hosts[i])
}

// restore takes the newest archive, or any other as --branch and --at can.
func (sim *simulation) restore(h *simHost) {
	archives := sim.place.archives()
	chosen := archives[sim.rng.IntN(2)*sim.rng.IntN(len(archives))]
	h.restore(sim.t, sim.place.get(chosen.Name), archives)
	sim.settle(h, slices.Collect(maps.Keys(sim.settledBy[chosen.String()]))...)
	sim.choose(h)
}

func (sim *simulation) keep(h *simHost) {
	tracker := backup.NewTracker(h.store().BackupState())
	if h.server != nil {
		tracker = h.server.Tracker
	}
	sim.choose(h)
	h.create(sim.t, tracker, true)
}

func (sim *simulation) checkServers() {
	for _, h := range sim.hosts {
		if h.server != nil {
			sim.checkServer(h)
		}
	}
}

func (sim *simulation) checkServer(h *simHost) {
	names := sim.place.fileNames()
	health := h.server.Health()
	sim.mu.Lock()
	defer sim.mu.Unlock()
	hasForeignPlay := slices.ContainsFunc(names, func(name string) bool { return !h.settled[sim.playOf[name]] })
	hasForeignArchive := slices.ContainsFunc(names, func(name string) bool { return !h.settled[name] })
	isReported := health.Diverged != ""
	if hasForeignPlay && !isReported || isReported != hasForeignArchive || health.Problem != "" {
		sim.t.Errorf("foreign play: %t, foreign archive: %t, and %+v", hasForeignPlay, hasForeignArchive, health)
	}
	if isReported {
		sim.seen["fork"]++
	} else {
		sim.seen["no fork"]++
	}

	play := playIn(h.save())
	if !slices.ContainsFunc(names, func(name string) bool { return sim.playOf[name] == play }) {
		sim.t.Errorf("the place lacks %s, the last play of a running server", play)
	}
}

// checkPlace checks that a restore offers exactly the archives that no other archive has settled.
func (sim *simulation) checkPlace() {
	sim.place.wantFulls(sim.t)
	names := sim.place.fileNames()
	want := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return other != name && sim.settledBy[other][name] })
	})
	var got []string
	for _, head := range must(sim.place.reader(sim.t).Heads(sim.t.Context())) {
		got = append(got, head.Name().String())
		if play := playIn(head.Save); play != sim.playOf[head.Name().String()] {
			sim.t.Errorf("%s has the play %s", head.Name(), play)
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		sim.t.Errorf("the heads are %s, want %s", got, want)
	}
}
