// Package host is where the running parts meet: boot, tick and stop. The
// goroutine that calls Run owns the world; everything else hands it inputs or
// takes immutable views from it.
package host

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/access"
	"driftlands/internal/config"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/jsonfile"
	"driftlands/internal/metrics"
	gamenet "driftlands/internal/net"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
	"driftlands/internal/webhook"
	"driftlands/internal/worlds"
	"driftlands/web"
)

const (
	// senderShare is above the burst of commands that a connection is allowed,
	// so only one that is flooding ever waits for the next drain.
	senderShare = 512
	// stallLimit is how long the loop can go without a tick and still be healthy.
	stallLimit = 2 * time.Second
	// admitTimeout is how long a newcomer waits for the access list to be written.
	admitTimeout = 2 * time.Second
	// SpareConns is the room for strangers, beside every player joining at once.
	SpareConns = 256
)

// A Host runs one world.
type Host struct {
	// Snapshotter, if it is set before Run, gets the world at the start, now and then, and at the stop.
	Snapshotter *worlds.Snapshotter
	Metrics     *metrics.Set
	// MaxConns, if it is lowered before Run, bounds the connections to the game's port.
	MaxConns int

	version     string
	contentHash string
	started     time.Time
	settings    config.Settings
	log         zerolog.Logger
	world       *worlds.World

	queue   *drain.Queue[protocol.ConnectionID, protocol.Input]
	game    *game.Game
	tables  *table.Set
	clients *gamenet.Hub
	flusher *persist.Flusher

	pending   pendingCommands
	countdown countdown
	webhook   *webhook.Hook
	batcher   gamenet.Batcher
	traffic   gamenet.Traffic

	latest       atomic.Pointer[tickState]
	stopping     atomic.Bool
	checkProblem atomic.Pointer[string] // why the last checkStore failed
	looping      context.Context
	quit         context.CancelFunc    // ends the loop
	panicked     atomic.Pointer[error] // the first panic
	ended        chan struct{}         // closed when Run returns
	failure      error                 // what Run returns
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
	measures := metrics.New()
	h := &Host{
		Metrics: measures, MaxConns: math.MaxInt, contentHash: worlds.ContentHash(world.World), version: version, started: time.Now(), settings: settings, log: log, world: world,
		pending: pendingCommands{waiting: map[int64]chan protocol.Result{}}, ended: make(chan struct{}),
		webhook: webhook.New(string(settings.Host.Webhook), string(settings.Host.WebhookFormat), world.Header.WorldName, log),
		queue:   drain.New[protocol.ConnectionID, protocol.Input](senderShare),
		game:    world.World,
		tables:  world.World.Tables(),
		clients: gamenet.NewHub(protocol.Welcome{
			Server:  version,
			Content: jsonfile.Encode(world.World.ClientContent()),
			Snapshot: protocol.Snapshot{
				WorldID: string(world.Header.WorldID), WorldName: world.Header.WorldName,
				WorldSeed: world.Header.WorldSeed, ConfigVersion: world.Header.ConfigVersion,
			},
		}),
		flusher: persist.NewFlusher(world.Store, world.Encoder, persist.FlushOptions{
			Debounce:      time.Duration(settings.Save.SaveDebounceMs) * time.Millisecond,
			Deadline:      time.Duration(settings.Save.FlushDeadlineMs) * time.Millisecond,
			PreviousSaves: settings.Save.BackupCopies,
			OnAttempt:     measures.Flushed,
		}, log),
	}
	h.looping, h.quit = context.WithCancel(context.Background())
	h.addMetrics()
	return h
}

// tick drains what has arrived.
func (h *Host) tick(now time.Time) { h.step(h.queue.Drain(), now) }

// step is one drain. It waits for no disk, socket or log.
func (h *Host) step(batch []protocol.Input, now time.Time) {
	outcome := h.game.Step(now.Unix(), batch)                                  // rules only
	commit := h.tables.Commit()                                                // encodes the changed rows
	h.clients.Broadcast(outcome, commit, gamenet.Durable(h.flusher.Durable())) // confirmed
	h.endOfDrain(commit, now)                                                  // on its way to being durable
	h.report(len(batch), outcome, commit.View)                                 // the operator
}

func (h *Host) endOfDrain(commit table.Commit, now time.Time) {
	h.flusher.EndOfDrain(commit, now)
	h.latest.Store(&tickState{now, commit.Drain, h.game.Online(), commit.View})
}

func (h *Host) backend() gamenet.Backend {
	var proxies []netip.Prefix
	for _, network := range h.settings.Host.TrustedProxies {
		proxies = append(proxies, network.Prefix())
	}
	return gamenet.Backend{
		Admit: func(hello protocol.Hello) (string, error) {
			ctx, cancel := context.WithTimeout(context.Background(), admitTimeout)
			defer cancel()
			return h.admit(ctx, hello, time.Now())
		},
		Recheck: func(token string) error { return closeFor(h.world.Access.Recheck(token)) },
		Decode:  game.Decode, Push: h.queue.Push, NameIn: game.NameIn,
		Healthy: h.Healthy, Ready: h.ready, Guard: h.guard, Files: web.Files, BasePath: string(h.settings.Host.BasePath),
		Proxies: proxies, Traffic: &h.traffic, Pacer: &h.batcher,
	}
}

func (h *Host) admit(ctx context.Context, hello protocol.Hello, now time.Time) (string, error) {
	hasPlayed := func(key string) bool { return game.NameIn(h.View(), key) != "" }
	key, err := h.world.Access.Admit(ctx, hello.Token, hello.Invite, hasPlayed, now)
	if err == nil && hello.ConfigVersion != nil && *hello.ConfigVersion != float64(h.world.Header.ConfigVersion) {
		return "", protocol.ConfigVersion
	}
	return key, closeFor(err)
}

func closeFor(refusal error) error {
	switch {
	case refusal == nil:
		return nil
	case errors.Is(refusal, access.ErrTooFast):
		return protocol.Flooding
	case errors.Is(refusal, access.ErrBanned):
		return protocol.Banned
	case errors.Is(refusal, access.ErrNotSaved):
		return protocol.CannotSave
	}
	return protocol.NotInvited
}

// Healthy reports whether the loop is ticking.
func (h *Host) Healthy() bool { return time.Since(h.latest.Load().at) < stallLimit }

func (h *Host) ready() bool {
	return h.Healthy() && !h.stopping.Load() && h.saveProblem() == ""
}

func (h *Host) saveProblem() string {
	problem := cmp.Or(h.flusher.Health(time.Now()).Problem, h.world.Access.Problem())
	if err := h.world.Store.Problem(); problem == "" && err != nil {
		return err.Error()
	}
	if checked := h.checkProblem.Load(); problem == "" && checked != nil {
		return *checked
	}
	return problem
}
