// Package host is one run of a world: boot, tick and stop. The goroutine that calls Run owns
// the world. Every other goroutine hands it inputs, or takes immutable views from it.
//
// A run can end while the process stays. The world's lock and the ports belong to the package daemon.
package host

import (
	"context"
	"math"
	"net/http"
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
	"driftlands/internal/net/internet"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/report/metrics"
	"driftlands/internal/report/webhook"
	"driftlands/internal/store/activity"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
)

// maxInputsPerSender is how many inputs one connection may have in a drain. It is above the burst of commands
// that a connection is allowed, so only a connection that is flooding ever waits for the next drain.
const maxInputsPerSender = 512

// A Host is one run of one world.
type Host struct {
	// Snapshotter, if it is set before Run, gets the world at the start, at intervals, and at the stop.
	Snapshotter *worlds.Snapshotter
	// Backups, if it is set before Run, gets what is durable, at intervals and at the stop.
	Backups *backup.Uploader
	// Activity, if it is set before Run, gets the entries of each drain once that is durable.
	Activity *activity.Writer
	// Internet, if it is set before Run, shows in the status, the metrics and the webhook.
	Internet *internet.Manager
	// Art, if it is set before Run, is the packs' images by the paths at which the game's port serves them.
	Art map[string][]byte
	// HostPage, if it is set before Run, is served at /host on the game's port.
	HostPage http.Handler
	// StartEvent says how the run began. Run tells the webhook, and tells clients of a restore.
	StartEvent webhook.Kind
	// MaxConns, if it is lowered before Run, bounds the connections to the game's port.
	MaxConns int
	Metrics  *metrics.Set

	version     string
	contentHash string
	started     time.Time
	settings    config.Settings
	log         zerolog.Logger
	world       *worlds.World

	queue   *drain.Queue[protocol.ConnectionID, game.Input]
	game    *game.Game
	tables  *table.Set
	clients *gamenet.Hub
	flusher *persist.Flusher

	inputArrived chan struct{}      // for a loop that sleeps; see sleepWhileIdle
	catchUps     chan chan struct{} // the loop closes each channel once it has caught up

	pending   pendingCommands
	countdown countdown
	play      recentPlay
	staged    stagedActivity
	webhook   *webhook.Hook
	batcher   batchread.Batcher
	traffic   gamenet.Traffic

	latest     atomic.Pointer[tickState]
	storeCheck storeCheck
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
	failure    error         // what Run returns
}

// A tickState is what other goroutines may know of the last tick.
type tickState struct {
	at     time.Time
	drain  int64
	online int
	view   table.View
}

// New returns a host for a world that has just been loaded.
func New(world *worlds.World, settings config.Settings, version string, log zerolog.Logger) *Host {
	h := &Host{
		MaxConns:    math.MaxInt,
		StartEvent:  webhook.Started,
		Metrics:     metrics.New(),
		version:     version,
		contentHash: worlds.ContentHash(world.World),
		started:     time.Now(),
		settings:    settings,
		log:         log,
		world:       world,
		queue:       drain.New[protocol.ConnectionID, game.Input](maxInputsPerSender),
		game:        world.World,
		tables:      world.World.Tables(),
		pending:     pendingCommands{waiting: map[int64]chan protocol.Result{}},
		ended:       make(chan struct{}),

		inputArrived: make(chan struct{}, 1),
		catchUps:     make(chan chan struct{}),
	}
	h.clients = gamenet.NewHub(protocol.Welcome{
		Server:  version,
		Content: jsonfile.Encode(world.World.ClientContent()),
		Snapshot: protocol.Snapshot{
			WorldID:       string(world.Header.WorldID),
			WorldName:     world.Header.WorldName,
			WorldSeed:     world.Header.WorldSeed,
			ConfigVersion: world.Header.ConfigVersion,
		},
	})
	h.flusher = persist.NewFlusher(world.Store, world.Encoder, persist.FlushOptions{
		Debounce:      time.Duration(settings.Save.SaveDebounceMs) * time.Millisecond,
		Deadline:      time.Duration(settings.Save.FlushDeadlineMs) * time.Millisecond,
		PreviousSaves: settings.Save.BackupCopies,
		OnAttempt:     h.Metrics.RecordFlush,
	}, log)
	h.webhook = webhook.New(string(settings.Host.Webhook), string(settings.Host.WebhookFormat), world.Header.WorldName, log)
	h.looping, h.endLoop = context.WithCancel(context.Background())
	h.addMetrics()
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
	h.clients.Broadcast(outcome, commit, h.flusher.Durable()) // the drain is now confirmed
	h.endOfDrain(outcome, commit, now)                        // the flusher will make it durable
	h.report(outcome, commit.View)                            // tells the operator
}

func (h *Host) publish(commit table.Commit, now time.Time) {
	h.latest.Store(&tickState{now, commit.Drain, h.game.Online(), commit.View})
}

func (h *Host) endOfDrain(outcome drain.Outcome, commit table.Commit, now time.Time) {
	// These come first, so that nobody sees a drain as durable before it has been noted.
	h.play.note(outcome, commit)
	if commit.Unsaved && !outcome.Idle {
		h.Backups.NotePlay(commit.Drain, now)
	}
	h.stageActivity(outcome.Activity, commit.Drain)
	h.flusher.EndOfDrain(commit, now)
}

// report passes a drain on to the waiting admin requests, the log and the webhook.
func (h *Host) report(outcome drain.Outcome, view table.View) {
	h.pending.deliver(outcome.Results)
	h.logLosses(outcome.Activity)
	for _, event := range outcome.Events {
		if event.Type == protocol.Joined || event.Type == protocol.Left {
			h.webhook.Send(webhook.Event{Kind: webhook.Kind(event.Type), Player: event.By, Name: game.NameIn(view, event.By)})
		}
	}
}
