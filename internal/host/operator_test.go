package host

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/history"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
)

// This simulation mixes an operator's commands into play, and interrupts them with kills and power cuts.
// A command that reported success must survive the crash. An interrupted command must apply fully or not at all.
//
// The saves are on the crashable disk. The history is a real SQLite file at the same path, so a crash
// never lands inside one of its transactions. The e2e tests cover a kill in the middle of a transaction.

func TestSeededOperatorCommandsSurviveCrashes(t *testing.T) {
	t.Parallel()
	tally := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+max(*seedCount/4, 1); seed++ {
		o := newOperatorSim(t, seed, tally)
		for range 60 {
			o.run()
		}
	}
	t.Log(tally)
	for _, command := range []string{"give", "ban", "snapshot", "copy", "offline give", "offline ban", "restore"} {
		if *seedCount >= 12 && (tally[command+" done"] == 0 || tally[command+" cut off"] == 0) {
			t.Errorf("%s was not both done and cut off", command)
		}
	}
}

type operatorSim struct {
	t     *testing.T
	seed  uint64
	rng   *rand.Rand
	tally map[string]int
	root  string
	entry store.Entry

	disk        *disktest.Disk
	crashedDisk *disktest.Disk // the disk as the crash left it; nil until the crash
	opsLeft     int            // disk operations left until the crash
	renames     int            // how many names Ada has had

	// The states and ban flags that a crash may leave. The first element of each slice is durable.
	states []string
	bans   []bool

	snapshots map[int64]string
	copies    []copyAttempt
}

type copyAttempt struct {
	path   string
	done   bool
	states []string
}

func newOperatorSim(t *testing.T, seed uint64, tally map[string]int) *operatorSim {
	o := &operatorSim{
		t: t, seed: seed, rng: rand.New(rand.NewPCG(seed, 1)), tally: tally, root: t.TempDir(),
		disk: disktest.New(), bans: []bool{false}, snapshots: map[int64]string{},
	}
	var err error
	data := folder.DataDir{FS: o.disk, Path: o.root}
	o.entry, err = worlds.Create(t.Context(), data, worlds.CreateOptions{Seed: seed}, o.loader())
	check(t, err)
	check(t, os.MkdirAll(o.entry.Path, 0o755))
	h := o.boot()
	o.play(h)
	check(t, h.flusher.Flush())
	o.states = []string{stateOf(h.View())}
	o.disk = o.disk.Kill()
	return o
}

// stateOf returns Ada's name and bag. Each call of play renames her, so no state repeats by chance.
func stateOf(view table.View) string {
	bag, _ := view.Table("carries").Get(sweepPlayer)
	return game.NameIn(view, sweepPlayer) + string(bag.JSON)
}

func (o *operatorSim) loader() worlds.Loader { return newLoader(defaults(), smallContent(), sweepTime) }

func (o *operatorSim) maintenance(d *disktest.Disk, dir string) *worlds.Maintenance {
	return &worlds.Maintenance{
		Store:    folder.New(d, dir),
		Loader:   o.loader(),
		Progress: func(string) {},
		Warn:     func(error) {},
	}
}

// run runs a server or an offline command until a crash, and then checks what the crash left.
func (o *operatorSim) run() {
	o.crashedDisk, o.opsLeft = nil, 1+o.rng.IntN(50)
	o.disk.Intercept(func(disktest.Op) error {
		o.opsLeft--
		if o.opsLeft == 0 {
			o.crash()
		}
		if o.crashedDisk != nil {
			return errCrashed
		}
		return nil
	})
	if o.rng.IntN(2) == 0 {
		o.opsLeft = 1 + o.rng.IntN(300)
		o.serve()
	} else {
		o.offline()
	}
	o.crash()
	o.disk = o.crashedDisk
	o.checkRecovery()
}

func (o *operatorSim) crash() {
	if o.crashedDisk == nil && o.rng.IntN(4) == 0 {
		o.crashedDisk = o.disk.Kill()
	} else if o.crashedDisk == nil {
		o.crashedDisk = o.disk.PowerCut(o.rng)
	}
}

// succeeded reports whether a command finished before the crash. An error without a crash fails the test.
func (o *operatorSim) succeeded(command string, err error) bool {
	if o.crashedDisk != nil {
		o.tally[command+" cut off"]++
		return false
	}
	if err != nil {
		o.t.Fatalf("seed %d: %s: %v", o.seed, command, err)
	}
	o.tally[command+" done"]++
	return true
}

func (o *operatorSim) boot() *Host {
	world, err := lockAndLoad(folder.New(o.disk, o.entry.Path), o.loader(), invite, zerolog.Nop())
	if !o.succeeded("load", err) {
		return nil
	}
	h := New(world, defaults(), testOptions(zerolog.Nop()))
	o.states = append(o.states, stateOf(world.World.Tables().Peek()))
	o.succeeded("boot", h.Boot(sweepTime))
	return h
}

func (o *operatorSim) serve() {
	h := o.boot()
	for o.crashedDisk == nil {
		service := &admin.Service{World: steppedHost{h}, Server: served{host: h}, Access: h.world.Access, URL: gameURL, Log: zerolog.Nop()}
		switch o.rng.IntN(6) {
		case 0:
			o.give("give", service)
		case 1:
			o.ban("ban", service)
		case 2:
			if o.rng.IntN(8) == 0 {
				o.opsLeft = 1 // a snapshot has so few disk operations that chance alone seldom hits one
			}
			o.snapshot()
		case 3:
			o.copy()
		default:
			o.play(h)
			if o.rng.IntN(2) == 0 && o.succeeded("flush", h.flusher.Flush()) {
				o.states = o.states[len(o.states)-1:]
			}
		}
	}
}

func (o *operatorSim) play(h *Host) {
	o.renames++
	join := game.Join{Player: sweepPlayer, Name: fmt.Sprint("Ada ", o.renames)}
	h.queue.Push("c", game.Input{Connection: "c", Action: join})
	h.tick(sweepTime)
	o.states = append(o.states, stateOf(h.View()))
}

// A steppedHost ticks and flushes when the operator waits for it, so that no goroutine is needed.
type steppedHost struct{ *Host }

func (h steppedHost) Apply(_ context.Context, action game.Action) (protocol.Result, error) {
	seq, answered := h.pending.add()
	h.push(operator, seq, action)
	h.tick(sweepTime)
	return <-answered, nil
}

func (h steppedHost) Save(ctx context.Context) (int64, error) {
	if err := h.flusher.Flush(); err != nil {
		return 0, err
	}
	return h.Host.Save(ctx)
}

func (o *operatorSim) give(command string, service *admin.Service) {
	before := stateOf(service.World.View())
	_, err := admin.Give.Run(o.t.Context(), service, admin.TheOperator, admin.GiveRequest{Player: sweepPlayer, ItemID: "wood", Count: 1})
	after := stateOf(service.World.View())
	o.states = append(o.states, after)
	if after == before {
		o.t.Fatalf("seed %d: nothing was given: %v", o.seed, err)
	}
	if o.succeeded(command, err) {
		o.states = []string{after}
	}
}

func (o *operatorSim) ban(command string, service *admin.Service) {
	var err error
	banned := !service.Access.Records()[sweepPlayer].Banned
	if banned {
		_, err = admin.Ban.Run(o.t.Context(), service, admin.TheOperator, admin.BanRequest{Player: sweepPlayer})
	} else {
		_, err = admin.Unban.Run(o.t.Context(), service, admin.TheOperator, admin.PlayerRef{Player: sweepPlayer})
	}
	o.bans = append(o.bans, banned)
	if o.succeeded(command, err) {
		o.bans = []bool{banned}
	}
}

func (o *operatorSim) snapshot() {
	m := o.maintenance(o.disk, o.entry.Path)
	defer m.Close()
	loaded, err := m.Load(false)
	var s history.Snapshot
	if err == nil {
		s, err = m.Snapshot(o.t.Context(), loaded, history.Manual, "", false)
	}
	if o.succeeded("snapshot", err) {
		o.snapshots[s.ID] = o.expect("a snapshot", loaded, o.states)
	}
}

func (o *operatorSim) copy() {
	m := o.maintenance(o.disk, o.entry.Path)
	defer m.Close()
	path := filepath.Join(o.root, fmt.Sprint("copy-", o.rng.Uint64()))
	check(o.t, os.MkdirAll(filepath.Join(path, "worlds", "new.tmp"), 0o755)) // for the history
	_, err := m.CopyTo(o.t.Context(), folder.DataDir{FS: o.disk, Path: path}, "", nil)
	o.copies = append(o.copies, copyAttempt{path, o.succeeded("copy", err), slices.Clone(o.states)})
}

func (o *operatorSim) offline() {
	m := o.maintenance(o.disk, o.entry.Path)
	defer m.Close()
	if !o.succeeded("lock", m.Lock()) {
		return
	}
	loaded, err := m.Load(false)
	if !o.succeeded("load", err) {
		return
	}
	list, err := access.Read(m.Store.Access(), zerolog.Nop())
	if !o.succeeded("load", err) {
		return
	}
	world := &worlds.OfflineWorld{Maintenance: m, Loaded: loaded}
	service := &admin.Service{World: world, Access: list, URL: gameURL, Log: zerolog.Nop()}
	switch choice := o.rng.IntN(3); {
	case choice == 0 && len(o.snapshots) > 0:
		o.restore(m, stateOf(loaded.World.Tables().Peek()))
	case choice == 1:
		o.ban("offline ban", service)
	default:
		o.give("offline give", service)
	}
}

func (o *operatorSim) restore(m *worlds.Maintenance, present string) {
	ctx, id := o.t.Context(), pick(o.rng, slices.Sorted(maps.Keys(o.snapshots)))
	h, err := m.History(ctx, history.Reader)
	var plan *worlds.RestorePlan
	if err == nil {
		find := func(string) (history.Snapshot, error) { return h.Find(ctx, fmt.Sprint(id)) }
		plan, err = m.PlanRestore(ctx, find, false)
	}
	if err == nil {
		err = m.Restore(ctx, plan)
	}
	// A restore may change the save only after it has pinned an undo snapshot.
	if plan != nil && plan.Undo != nil {
		pinned, err := m.LoadSnapshot(ctx, *plan.Undo, false)
		check(o.t, err)
		o.snapshots[plan.Undo.ID] = o.expect("the pin", pinned, []string{present})
		o.states = append(o.states, o.snapshots[id])
	}
	if o.succeeded("restore", err) {
		o.states = []string{o.snapshots[id]}
	}
}

func (o *operatorSim) expect(what string, loaded *worlds.Loaded, possible []string) string {
	state := stateOf(loaded.World.Tables().Peek())
	if !slices.Contains(possible, state) || len(loaded.Skipped) > 0 {
		o.t.Fatalf("seed %d: %s, from %s, is %s, which is none of %q", o.seed, what, loaded.From, state, possible)
	}
	return state
}

func (o *operatorSim) checkRecovery() {
	m := o.maintenance(o.disk.Kill(), o.entry.Path)
	loaded, err := m.Load(false)
	check(o.t, err)
	o.expect("the world", loaded, o.states)
	list, err := access.Read(m.Store.Access(), zerolog.Nop())
	check(o.t, err)
	if banned := list.Records()[sweepPlayer].Banned; !slices.Contains(o.bans, banned) {
		o.t.Fatalf("seed %d: Ada's ban is %v", o.seed, banned)
	}

	for _, c := range o.copies {
		found, err := folder.DataDir{FS: o.disk, Path: c.path}.List()
		if err != nil || len(found) > 1 || c.done && len(found) == 0 {
			o.t.Fatalf("seed %d: a copy holds %v: %v", o.seed, found, err)
		}
		for _, entry := range found {
			copied := o.maintenance(o.disk, entry.Path)
			loaded, err := copied.Load(false)
			check(o.t, err)
			o.expect("a copy", loaded, c.states)
			_, err = copied.Store.Access().Read()
			check(o.t, err)
		}
		check(o.t, o.disk.Remove(c.path))
	}
	o.copies = nil
}
