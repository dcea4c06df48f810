// Package daemon is the server's process. It has three lifetimes, one within the other.
//
// A run is a host.Host. A reload or a live restore makes the next run, and swaps one pointer.
// A daemon owns what outlasts a run: the lock, the game's port, the way to the internet, the metrics, the webhook, the
// event streams, the alarms and a planned stop. The process makes the next daemon when the owner changes one of those.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/config"
	"driftlands/internal/host"
	gamenet "driftlands/internal/net"
	"driftlands/internal/net/internet"
	"driftlands/internal/persist"
	"driftlands/internal/report/health"
	"driftlands/internal/report/logging"
	"driftlands/internal/report/metrics"
	"driftlands/internal/report/stream"
	"driftlands/internal/store"
	"driftlands/internal/store/activity"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

const (
	// minThreads leaves the loop a thread while a flush, a snapshot and a welcome each keep one busy.
	// The system then preempts one of those at once, whereas Go's own scheduler would wait 10 ms.
	minThreads = 4
	// loadGCPercent is GOGC during a load. Nearly all that a load allocates stays in use until its end,
	// so collecting meanwhile only delays it.
	loadGCPercent = 400
	// unlockTimeout keeps a disk that has stopped answering from holding up the exit.
	unlockTimeout = 1200 * time.Millisecond
	// lastAnswersTimeout is how long the admin API gets to answer the `stop` command, and the streams to send their last events.
	lastAnswersTimeout = 200 * time.Millisecond
	// chatLoadTimeout keeps a slow activity log from holding up the start.
	chatLoadTimeout = 500 * time.Millisecond
	// lastActivityTimeout bounds the wait for the last entries of the activity log.
	lastActivityTimeout = 500 * time.Millisecond
)

// Options are what Serve needs beside the settings.
type Options struct {
	Version string
	// Watch reloads when a file of the settings, the content or the packs changes.
	Watch bool
	// StartWarnings are logged at the start, and shown in the status.
	StartWarnings []string
	// ReadSettings reads the settings again, for a reload.
	ReadSettings func() (config.Settings, error)
	// OnBanner is called on a goroutine of its own when players can join, or it is known why they cannot.
	OnBanner func(Banner)
	// OnOwnerLink, unless it is nil, is called once on a goroutine of its own, with a link to the owner's page.
	OnOwnerLink func(link string)
}

// A daemon serves one world, from its lock to its final flush.
type daemon struct {
	*process
	setup.Setup        // as it was at the start; each run has its own
	gameAddress string // to listen on
	onServing   func()

	store    store.Store      // nil until the world has been found
	backups  *backup.Tracker  // nil until the world has been locked
	activity *activity.Writer // likewise
	players  host.RecentPlayers
	chat     host.RecentChat
	checked  host.StoreCheck

	certificate *gamenet.Certificate
	internet    *internet.Manager
	gamePort    port
	portFailure atomic.Pointer[error]
	endpoint    admin.Endpoint

	metrics      *metrics.Set
	traffic      gamenet.Traffic
	webhook      poster
	streams      stream.Hub
	alarms       *health.Alarms
	loadedBackup string // the previous save that the start had to load, or ""

	failingChecks []string        // as last published; only Watch uses it
	leavingLands  map[string]bool // the dockings whose warning is published; only the loop uses it

	current  atomic.Pointer[run] // nil before the first run
	changing sync.Mutex          // held during a reload or a restore
	next     chan *run           // from that request to the goroutine that serves the runs

	plannedStop atomic.Pointer[plannedStop]
	countdown   atomic.Pointer[restoreCountdown]
	restart     atomic.Pointer[restart] // set if another daemon is to follow
	end         context.CancelFunc
	mayUnlock   bool          // false while a write may be under way
	released    chan struct{} // closed when the daemon has let go of the world
	failure     error         // what serve returns; read it after released
}

// Serve hosts a world until a signal or the operator stops it. It returns nil only if everything is on disk.
// It writes the log to stderr, and any error that it returns is in that log.
func Serve(ctx context.Context, setup setup.Setup, options Options) error {
	// Go would exit 2 on a crash, which supervisors take for wrong settings. This makes it abort.
	debug.SetTraceback("crash")
	signal.Ignore(syscall.SIGPIPE)
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < minThreads {
		runtime.GOMAXPROCS(minThreads)
	}
	var recentLog logging.Recent
	log, stopLog := startLog(setup.Host, &recentLog)
	defer stopLog()
	disk.RemoveDeadTempDirs()
	p := newProcess(options, log, &recentLog)
	err := p.serve(ctx, newDaemon(p, setup))
	if err != nil {
		log.Error().Msg(err.Error())
	}
	return err
}

func newDaemon(p *process, setup setup.Setup) *daemon {
	d := &daemon{
		process:     p,
		Setup:       setup,
		gameAddress: string(setup.Host.Listen),
		metrics:     metrics.New(),
		next:        make(chan *run),
		mayUnlock:   true,
		released:    make(chan struct{}),

		leavingLands: map[string]bool{},
	}
	d.internet = internet.New(setup.Host, func() netip.Addr { return internet.PublicAddress(setup.Host) }, d.leaveAddress, d.log)
	d.onServing = d.showOwnerLink
	d.addMetrics()
	return d
}

// serve lets go of all that the daemon has at its end.
func (d *daemon) serve(ctx context.Context) error {
	ctx, d.end = context.WithCancel(ctx)
	defer d.end()
	d.failure = d.serveWorld(ctx)
	if err := d.portFailure.Load(); err != nil {
		d.failure = errors.Join(d.failure, *err)
	}
	d.gamePort.close(0)
	d.webhook.close()
	unlock := func() { _ = d.store.Unlock() } // after a failure the lock ends with the process, or when its lease expires
	if d.store != nil && d.mayUnlock && !endsWithin(unlockTimeout, unlock) {
		d.log.Warn().Msg("the world is saved, but could not be unlocked in time")
	}
	close(d.released)
	endsWithin(lastAnswersTimeout, d.streams.Close)
	return d.failure
}

func (d *daemon) serveWorld(ctx context.Context) (err error) {
	var loadedFiles string
	if d.Watch {
		loadedFiles = d.Fingerprint() // before the world's load, which may take long
	}
	if d.certificate, err = d.LoadCertificate(d.log); err != nil {
		return err
	}
	world, err := d.acquire(ctx)
	if d.Host.Standby && IsRetryable(err) {
		world, err = d.standBy(ctx, err)
	}
	if world == nil {
		return err
	}
	if err := d.listen(); err != nil {
		return err
	}
	first, err := d.bootFirst(world)
	if err != nil {
		return err
	}
	// Until here a signal may end the process, even on a disk that hangs: every write so far was atomic, and
	// nobody has played.
	d.catchSignals()
	if d.Watch {
		go d.watchFiles(ctx, loadedFiles)
	}
	return d.serveRuns(ctx, first)
}

// acquire finds, locks and loads the world. After an error the world is not locked.
func (d *daemon) acquire(ctx context.Context) (world *worlds.World, err error) {
	if d.store == nil {
		if d.store, err = d.findOrCreate(ctx); err != nil {
			return nil, err
		}
	}
	if err := d.store.Lock(); err != nil {
		return nil, fmt.Errorf("opening the world: %w", err)
	}
	if world, err = d.load(ctx); err != nil {
		return nil, errors.Join(err, d.store.Unlock())
	}
	if len(world.Skipped) > 0 {
		d.loadedBackup = world.From
	}
	d.backups = backup.NewTracker(d.store.BackupState())
	d.backups.Preload(ctx)
	d.activity = activity.NewWriter(d.store.Activity(), d.log)
	endsWithin(chatLoadTimeout, func() { d.chat.Load(ctx, d.activity.Log) })
	return world, nil
}

func (d *daemon) findOrCreate(ctx context.Context) (store.Store, error) {
	if d.Host.World == "" {
		made, err := worlds.Create(ctx, d.Catalog, worlds.CreateOptions{Seed: d.NewSeed(), IfMissing: true}, d.Loader())
		if err != nil {
			return nil, err
		}
		if made.Path != "" {
			d.log.Info().Str("path", made.Path).Msg("world created")
		}
	}
	return d.FindStore()
}

// load loads the world. The caller must hold its lock.
func (d *daemon) load(ctx context.Context) (*worlds.World, error) {
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(loadGCPercent))
	}
	world, err := worlds.Load(d.store, withinBudget(d.Setup).Loader(), string(d.Host.Invite), d.log)
	if errors.Is(err, persist.ErrNoValidSave) {
		err = d.WithRestoreAdvice(ctx, err, d.store)
	}
	if err == nil {
		err = world.StartScripts(ctx, d.maintenance(d.Setup), d.log)
	}
	if errors.As(err, new(worlds.MigrationError)) {
		err = setup.SettingsError{Err: fmt.Errorf("%w\nThe world is as it was. Put the former pack back, or add --no-scripts", err)}
	}
	return world, err
}

// pause reports false if the daemon has let go of the world meanwhile.
func (d *daemon) pause(length time.Duration) bool {
	select {
	case <-d.released:
		return false
	case <-time.After(length):
		return true
	}
}

// endsWithin reports whether work, which may hang, has returned in time. If not, it goes on in the background.
func endsWithin(timeout time.Duration, work func()) bool {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return true
	case <-time.After(timeout):
		return false
	}
}

func stopSignals() []os.Signal {
	signals := []os.Signal{syscall.SIGTERM, syscall.SIGINT}
	if !signal.Ignored(syscall.SIGHUP) { // it is ignored under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}
