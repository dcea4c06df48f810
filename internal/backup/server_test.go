package backup_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/store"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

const (
	worldDir = "/data/worlds/" + worldID
	interval = 10 * time.Second
)

// A machine is an installation with one world, on a disk in memory.
type machine struct {
	disk      *disktest.Disk
	place     backup.Place
	settings  config.WorldSettings
	retention history.Retention
	monitor   *backup.Monitor // nil unless the runs share one
	// isAtSave is set while the test loads or saves the world, so that a hook can leave those operations alone.
	isAtSave atomic.Bool
}

func emptyMachine(t *testing.T, place backup.Place) *machine {
	m := &machine{disk: disktest.New(), place: place, retention: history.Retention{Newest: 1000}}
	check(t, disk.MkdirAll(m.disk, worldDir))
	return m
}

// newMachine returns a machine with the golden world.
func newMachine(t *testing.T, place backup.Place) *machine {
	m := emptyMachine(t, place)
	check(t, m.store().Overwrite(parse(goldenSave)))
	check(t, m.store().Access().Write(goldenAccess))
	return m
}

func (m *machine) store() store.Store { return folder.New(m.disk, worldDir) }

func (m *machine) save() []byte { return must(m.disk.Kill().ReadFile(worldDir+"/save.json", 1<<20)) }

// restore writes what `backup restore` writes into the world's folder.
func (m *machine) restore(t *testing.T, u *backup.Unpacked, others []backup.Archive) {
	s := m.store()
	check(t, s.Overwrite(parse(u.Save)))
	check(t, s.Access().Write(u.Access))
	check(t, s.BackupState().Write(must(backup.StateAfterRestore(s.BackupState(), u.Manifest, backup.Origin{Archives: others}))))
}

// create writes the archive of `backup create` or, with keep, of `backup keep`.
func (m *machine) create(t *testing.T, tracker *backup.Tracker, keep bool) {
	existing := must(backup.List(t.Context(), m.place, worldID))
	request := backup.Request{After: backup.NewestSequence(existing)}
	if keep {
		request.Reject = backup.TipsOf(existing)
	}
	manifest := backup.Manifest{
		Kind:     backup.Full,
		Manual:   true,
		WorldID:  worldID,
		CreatedT: time.Now().Unix(),
		Position: must(tracker.Next(t.Context(), request, nil)),
	}
	must(backup.Write(t.Context(), m.place, backup.Contents{Manifest: manifest, Save: m.save(), Access: goldenAccess}))
}

// withoutHistory stands in for a store on a disk in memory, which SQLite cannot reach.
type withoutHistory struct{ store.Store }

func (withoutHistory) History(context.Context, history.Role) (*history.History, error) {
	return nil, history.ErrNoHistory
}

// A server is one run on a machine: a real game and a real Uploader. Each drain is durable at once.
type server struct {
	*backup.Uploader
	t       *testing.T
	machine *machine
	world   *worlds.Loaded
	stop    func() // makes the last round, and waits for it

	mu       sync.Mutex
	durable  backup.World
	isKilled bool
}

// start returns after the first round, or when that round is waiting. It needs the fake clock.
func (m *machine) start(t *testing.T) *server {
	worldStore := m.store()
	m.isAtSave.Store(true)
	s := &server{t: t, machine: m, world: must(loader().Load(worldStore))}
	s.Uploader = backup.NewUploader(backup.Options{
		Place:     m.place,
		Tracker:   backup.NewTracker(worldStore.BackupState()),
		Monitor:   m.monitor,
		Store:     withoutHistory{worldStore},
		Encoder:   s.world.Encoder.Fork(),
		Loaded:    s.world.Document,
		Settings:  m.settings,
		Interval:  interval,
		Retention: m.retention,
		Log:       zerolog.Nop(),
	})
	s.durable.Access = must(worldStore.Access().Read())
	s.drain()

	stop := make(chan struct{})
	var run sync.WaitGroup
	run.Go(func() { s.Run(context.Background(), stop, s.lastDurable) })
	s.stop = sync.OnceFunc(func() {
		close(stop)
		run.Wait()
	})
	t.Cleanup(s.kill)
	synctest.Wait()
	return s
}

func (s *server) lastDurable() backup.World {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isKilled {
		runtime.Goexit()
	}
	return s.durable
}

// kill ends the run between two rounds, without a last one.
func (s *server) kill() {
	s.mu.Lock()
	s.isKilled = true
	s.mu.Unlock()
	s.stop()
}

// drain runs the rules at the present time. Without inputs, only the tide and the clock move.
func (s *server) drain(inputs ...game.Input) {
	outcome := s.world.World.Step(time.Now().Unix(), inputs)
	commit := s.world.World.Tables().Commit()
	s.machine.isAtSave.Store(true)
	check(s.t, s.Store.Overwrite(s.world.Encoder.Encode(commit.View)))
	s.machine.isAtSave.Store(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.durable.View = commit.View
	s.durable.Drain = commit.Drain
	if commit.Unsaved && !outcome.Idle {
		s.NotePlay(commit.Drain, time.Now())
	}
}

// play changes the world in a way that playIn can tell: Mira joins under a new name, and leaves.
func (s *server) play(name string) {
	s.drain(
		game.Input{Connection: "c", Action: game.Join{Player: mira, Name: name}},
		game.Input{Connection: "c", Action: game.Leave{}},
	)
}

// playRounds makes one round after each play.
func (s *server) playRounds(names ...string) {
	for _, name := range names {
		s.play(name)
		pass(interval)
	}
}

func (s *server) setAccess(text []byte) {
	check(s.t, s.Store.Access().Write(text))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.durable.Access = text
}

func (s *server) wantHealthy() {
	s.t.Helper()
	if h := s.Health(); h.Problem != "" || h.Diverged != "" || h.UnsentMs != 0 {
		s.t.Fatalf("%+v", h)
	}
}
