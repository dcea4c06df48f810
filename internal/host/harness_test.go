package host

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	gamenet "driftlands/internal/net"
	"driftlands/internal/protocol"
	"driftlands/internal/report/metrics"
	"driftlands/internal/store"
	"driftlands/internal/store/folder"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
)

const invite, dataPath = "the-invite", "/srv/data"

// A harness runs a complete Host for one test. The disk and the connections are in memory and the
// clock is synctest's fake clock, so a test of a timeout takes no real time.
//
// Tests get a harness from withHarness, connect players with join, and inject disk faults with onSync
// or disk.Intercept.
type harness struct {
	*Host
	t      *testing.T
	disk   *disktest.Disk
	pipes  pipeListener
	log    lockedBuffer
	cancel context.CancelFunc
	wait   func() error
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A testContent is content, and the scripts of its packs.
type testContent struct {
	*content.Content
	scripts     *game.Scripts
	packVersion int64 // that of the last migration
}

var shippedContent = sync.OnceValue(func() testContent {
	c, err := content.Load(config.Defaults().Content)
	if err != nil {
		panic(err)
	}
	return testContent{Content: c}
})

func newLoader(settings config.Settings, c testContent, now time.Time) worlds.Loader {
	return worlds.NewLoader(
		game.Options{
			Content:        c.Content,
			Scripts:        c.scripts,
			Tide:           settings.Tide,
			MaxPlayers:     settings.Host.MaxPlayers,
			CheckpointSecs: settings.Save.TideCheckpointSecs,
			Stats:          true,
		},
		now,
	)
}

// openHost starts a host as the serve command does, up to and including the first flush.
// It creates a world if the disk has none.
func openHost(
	d *disktest.Disk,
	settings config.Settings,
	c testContent,
	now time.Time,
	log zerolog.Logger,
) (*Host, error) {
	data, loader := folder.DataDir{FS: d, Path: dataPath}, newLoader(settings, c, now)
	options := worlds.CreateOptions{Seed: 1, IfMissing: true}
	if _, err := worlds.Create(context.Background(), data, options, loader); err != nil {
		return nil, err
	}
	entry, err := worlds.Find(data, "")
	if err != nil {
		return nil, err
	}
	world, err := lockAndLoad(data.Open(entry), loader, invite, log)
	if err != nil {
		return nil, err
	}
	if _, err := world.World.StartScripts(); err != nil {
		return nil, err
	}
	h := New(world, settings, testOptions(log))
	return h, h.Boot(now)
}

func testOptions(log zerolog.Logger) Options {
	return Options{
		Chat:       new(RecentChat),
		Version:    "test",
		Log:        log,
		Metrics:    metrics.New(),
		Traffic:    new(gamenet.Traffic),
		Limit:      new(gamenet.ConnLimit),
		Players:    new(RecentPlayers),
		StoreCheck: new(StoreCheck),
		Observer:   unobserved{},
	}
}

type unobserved struct{}

func (unobserved) GameEvent(protocol.Event, table.View) {}
func (unobserved) Watch(time.Time)                      {}
func (unobserved) Stopped(error)                        {}

// spareConns is how many connections may be pending beyond one for each player.
const spareConns = 256

// runOn runs a host and serves its port, as the daemon does.
func runOn(ctx context.Context, h *Host, listener net.Listener) error {
	h.Limit.Set(h.settings.Host.MaxPlayers+spareConns, math.MaxInt)
	server := gamenet.NewHTTPServer(h.Handler(), h.Limit, h.Log)
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	return h.Run(ctx)
}

// served is a host as an admin.Server. The daemon's tests cover all but the status.
type served struct {
	admin.Server
	host *Host
}

func (s served) Status() admin.Status { return s.host.Status() }

func lockAndLoad(s store.Store, loader worlds.Loader, invite string, log zerolog.Logger) (*worlds.World, error) {
	if err := s.Lock(); err != nil {
		return nil, err
	}
	return worlds.Load(s, loader, invite, log)
}

// withHarness starts a host with room for three players, runs the test, and stops the host.
func withHarness(t *testing.T, test func(*harness)) { withPreparedHarness(t, func(*harness) {}, test) }

// withPreparedHarness calls prepare before the host runs.
func withPreparedHarness(t *testing.T, prepare, test func(*harness)) {
	withHarnessOf(t, shippedContent(), prepare, test)
}

func withHarnessOf(t *testing.T, c testContent, prepare, test func(*harness)) {
	synctest.Test(t, func(t *testing.T) {
		r := &harness{t: t, disk: disktest.New(), pipes: newPipeListener()}
		settings := config.Defaults()
		settings.Host.MaxPlayers = 3
		var err error
		r.Host, err = openHost(r.disk, settings, c, time.Now(), zerolog.New(&r.log))
		check(t, err)
		prepare(r)
		r.start()
		defer func() {
			r.disk.Intercept(nil)
			_ = r.stop()
			time.Sleep(time.Minute) // lets a slow disk finish
		}()
		test(r)
	})
}

func newPipeListener() pipeListener { return pipeListener{make(chan net.Conn), make(chan struct{})} }

func (r *harness) start() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- runOn(ctx, r.Host, r.pipes) }()
	r.cancel = cancel
	r.wait = sync.OnceValue(func() error { return <-done })
}

func (r *harness) stop() error {
	r.cancel()
	return r.wait()
}

// onSync calls before ahead of every file sync. If before returns an error, the sync fails.
func (r *harness) onSync(before func() error) {
	r.disk.Intercept(func(op disktest.Op) error {
		if op.Kind == "sync" {
			return before()
		}
		return nil
	})
}

// dial opens a WebSocket connection without sending a hello.
func (r *harness) dial() *websocket.Conn {
	r.t.Helper()
	ws, _, err := (&websocket.Dialer{NetDialContext: r.pipes.dial}).Dial("ws://game/ws",
		http.Header{"Origin": {"https://elsewhere.example"}})
	check(r.t, err)
	r.t.Cleanup(func() { _ = ws.Close() })
	return ws
}

func gameURL() string { return "http://game/" }

func helloFor(name string) protocol.Hello {
	return protocol.Hello{Token: "a-token-that-belongs-to-" + name, Name: name, Invite: invite}
}

func (r *harness) join(name string) (*client.Client, *websocket.Conn) {
	r.t.Helper()
	ws := r.dial()
	c, err := client.Join(ws, helloFor(name))
	check(r.t, err)
	return c, ws
}

func (r *harness) httpStatus(path string) int {
	r.t.Helper()
	httpClient := &http.Client{Transport: &http.Transport{DialContext: r.pipes.dial, DisableKeepAlives: true}}
	response, err := httpClient.Get("http://game" + path)
	check(r.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

// do sends a command and fails the test unless the command succeeds.
func (r *harness) do(c *client.Client, kind string, fields client.Fields) {
	r.t.Helper()
	if result, err := c.Do(kind, fields); err != nil || !result.OK {
		r.t.Fatalf("%s: %+v, %v", kind, result, err)
	}
}

// readFor makes a client read messages for the given time.
func (r *harness) readFor(c *client.Client, d time.Duration) {
	r.t.Helper()
	end := time.Now().Add(d)
	check(r.t, c.Until(r.t.Context(), func() bool { return !time.Now().Before(end) }))
}

// readUntilClose discards messages until the connection closes, and returns the close code and reason.
func readUntilClose(ws *websocket.Conn) protocol.Close {
	_ = ws.SetReadDeadline(time.Now().Add(time.Minute))
	for {
		_, _, err := ws.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			return protocol.Close{Code: closed.Code, Reason: closed.Text}
		} else if err != nil {
			return protocol.Close{Reason: err.Error()}
		}
	}
}

func want[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *lockedBuffer) has(text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Contains(b.text.String(), text)
}
