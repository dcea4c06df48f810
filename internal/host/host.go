// Package host is one run of a world: boot, tick and stop. The goroutine that calls Run owns
// the world. Every other goroutine hands it inputs, or takes immutable views from it.
//
// A run can end while the process stays. All that outlasts a run belongs to the package daemon.
package host

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	gamenet "driftlands/internal/net"
	"driftlands/internal/net/batchread"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/report/metrics"
	"driftlands/internal/store/activity"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
)

// maxInputsPerSender is how many inputs one connection may have in a drain. It is above the burst of commands
// that a connection is allowed, so only a connection that is flooding ever waits for the next drain.
const maxInputsPerSender = 512

// Options are what a run gets from the process. Snapshotter, Backups and Activity may be nil.
type Options struct {
	Version string
	Log     zerolog.Logger
	Metrics *metrics.Set
	Traffic *gamenet.Traffic
	// Limit bounds the connections to the game's port.
	Limit      *gamenet.ConnLimit
	Players    *RecentPlayers
	Chat       *RecentChat
	StoreCheck *StoreCheck

	// Snapshotter gets the world at the start, at intervals, and at the stop.
	Snapshotter *worlds.Snapshotter
	// Backups gets what is durable, at intervals and at the stop.
	Backups *backup.Uploader
	// Activity gets the entries of each drain once that is durable.
	Activity *activity.Writer
	// Art is the packs' images by the paths at which the game's port serves them.
	Art map[string][]byte
	// IsRestore tells the clients that the run began with a restore.
	IsRestore bool
	// ShowsScriptFailures sends them to the players too, for a pack's author.
	ShowsScriptFailures bool

	// Observer is told what happens in the run.
	Observer Observer
}

// An Observer's methods must not block. A panic in GameEvent or Watch stops the run, after a final flush.
type Observer interface {
	// GameEvent is called by the loop, for each event of a drain, with the view after that drain.
	GameEvent(protocol.Event, table.View)
	// Watch is called a few times a second, always by the same goroutine, and last before the final flush.
	Watch(now time.Time)
	// Stopped is called after the final flush, unless another run follows.
	Stopped(failure error)
}

// A Host is one run of one world.
type Host struct {
	Options
	contentHash string
	started     time.Time
	settings    config.Settings
	world       *worlds.World

	queue   *drain.Queue[protocol.ConnectionID, game.Input]
	game    *game.Game
	tables  *table.Set
	clients *gamenet.Hub
	server  *gamenet.Server
	flusher *persist.Flusher

	inputArrived chan struct{}      // for a loop that sleeps; see sleepWhileIdle
	catchUps     chan chan struct{} // the loop closes each channel once it has caught up

	pending pendingCommands
	staged  stagedActivity
	batcher batchread.Batcher

	printLog       zerolog.Logger
	scriptFailures atomic.Pointer[[]string]

	latest     atomic.Pointer[tickState]
	stopping   atomic.Bool
	saved      atomic.Bool           // the final flush has succeeded
	stopFailed atomic.Bool           // the final flush has failed
	panicked   atomic.Pointer[error] // the first panic
	looping    context.Context
	endLoop    context.CancelFunc // ends looping
	stopWanted atomic.Bool        // the process is to stop after this run
	holdPause  atomic.Bool        // a handover wants the game's pause to last
	successor  atomic.Pointer[Host]
	ended      chan struct{} // closed when Run returns
}

// A tickState is what other goroutines may know of the last tick.
type tickState struct {
	at     time.Time
	drain  int64
	online int
	view   table.View
}

// New returns a host for a world that has just been loaded.
func New(world *worlds.World, settings config.Settings, options Options) *Host {
	h := &Host{
		Options:     options,
		contentHash: worlds.ContentHash(world.World),
		started:     time.Now(),
		settings:    settings,
		world:       world,
		queue:       drain.New[protocol.ConnectionID, game.Input](maxInputsPerSender),
		game:        world.World,
		tables:      world.World.Tables(),
		pending:     pendingCommands{waiting: map[int64]chan protocol.Result{}},
		ended:       make(chan struct{}),
		printLog:    newPrintLog(options.Log),

		inputArrived: make(chan struct{}, 1),
		catchUps:     make(chan chan struct{}),
	}
	h.clients = gamenet.NewHub(protocol.Welcome{
		Server:  h.Version,
		Content: jsonfile.Encode(world.World.ClientContent()),
		Snapshot: protocol.Snapshot{
			WorldID:       string(world.Header.WorldID),
			WorldName:     world.Header.WorldName,
			WorldSeed:     world.Header.WorldSeed,
			ConfigVersion: world.Header.ConfigVersion,
		},
	})
	if h.IsRestore {
		h.clients.MarkRestored()
	}
	h.server = h.newServer()
	h.flusher = persist.NewFlusher(world.Store, world.Encoder, persist.FlushOptions{
		Debounce:      time.Duration(settings.Save.SaveDebounceMs) * time.Millisecond,
		Deadline:      time.Duration(settings.Save.FlushDeadlineMs) * time.Millisecond,
		PreviousSaves: settings.Save.BackupCopies,
		OnAttempt:     h.Metrics.RecordFlush,
	}, h.Log)
	h.looping, h.endLoop = context.WithCancel(context.Background())
	return h
}

// quit ends the run, and with it the process.
func (h *Host) quit() {
	h.stopWanted.Store(true)
	h.endLoop()
}

// tick drains what has arrived. During the pause of a handover, that stays in the queue.
func (h *Host) tick(now time.Time) {
	if h.game.IsPaused() && h.holdPause.Load() {
		h.step(nil, now)
		return
	}
	h.game.Resume()
	h.step(h.queue.Drain(), now)
}

// step is one drain. It waits for no disk, socket or log.
func (h *Host) step(batch []game.Input, now time.Time) {
	outcome := h.game.Step(now.Unix(), batch)                 // runs the rules
	commit := h.tables.Commit()                               // encodes the changed rows
	h.Metrics.RecordDrain(len(batch), outcome)                // counts the commands
	h.publish(commit, now)                                    // so that the operator sees all that a client has seen
	h.clients.SetChat(h.Chat.add(outcome.Activity))           // for those who join
	h.clients.Broadcast(outcome, commit, h.flusher.Durable()) // the drain is now confirmed
	h.endOfDrain(outcome, commit, now)                        // the flusher will make it durable
	h.report(outcome, commit.View)                            // tells the operator
}

func (h *Host) publish(commit table.Commit, now time.Time) {
	h.latest.Store(&tickState{now, commit.Drain, h.game.Online(), commit.View})
}

func (h *Host) endOfDrain(outcome drain.Outcome, commit table.Commit, now time.Time) {
	// These come first, so that nobody sees a drain as durable before it has been noted.
	h.Players.note(outcome, commit)
	if commit.Unsaved && !outcome.Idle {
		h.Backups.NotePlay(commit.Drain, now)
	}
	h.stageActivity(outcome.Activity, commit.Drain)
	h.flusher.EndOfDrain(commit, now)
}

// report passes a drain on to the waiting admin requests, the log and the observer.
func (h *Host) report(outcome drain.Outcome, view table.View) {
	h.pending.deliver(outcome.Results)
	h.logLosses(outcome.Activity)
	h.reportScripts(outcome.Scripts)
	for _, event := range outcome.Events {
		h.Observer.GameEvent(event, view)
	}
}
