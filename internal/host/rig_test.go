package host

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
	"github.com/rs/zerolog"

	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/disk/disktest"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/store"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
)

const invite, dataPath = "the-invite", "/srv/data"

// A rig is a whole running host under a fake clock, with its disk and its
// connections in memory, so that tests of time-outs take no time.
type rig struct {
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

var shippedContent = sync.OnceValue(func() *content.Content {
	c, err := content.Load(config.Defaults().Content)
	if err != nil {
		panic(err)
	}
	return c
})

func loaderOf(settings config.Settings, c *content.Content, now time.Time) worlds.Loader {
	return worlds.NewLoader(
		game.Options{
			Content:        c,
			Tide:           settings.Tide,
			MaxPlayers:     settings.Host.MaxPlayers,
			CheckpointSecs: settings.Save.TideCheckpointSecs,
			Stats:          true,
		},
		now,
	)
}

// openHost does what serve does, up to the first flush.
func openHost(
	d *disktest.Disk,
	settings config.Settings,
	c *content.Content,
	now time.Time,
	log zerolog.Logger,
) (*Host, error) {
	data, loader := folder.DataDir{FS: d, Path: dataPath}, loaderOf(settings, c, now)
	if _, err := worlds.Create(context.Background(), data, worlds.CreateOptions{Seed: 1, IfMissing: true}, loader); err != nil {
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
	h := New(world, settings, "test", log)
	return h, h.Boot(now)
}

func lockAndLoad(s store.Store, loader worlds.Loader, invite string, log zerolog.Logger) (*worlds.World, error) {
	if err := s.Lock(); err != nil {
		return nil, err
	}
	return worlds.Load(s, loader, invite, log)
}

func withRig(t *testing.T, test func(*rig)) {
	c := shippedContent()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, disk: disktest.New(), pipes: pipeListener{make(chan net.Conn), make(chan struct{})}}
		settings := config.Defaults()
		settings.Host.MaxPlayers = 3
		var err error
		r.Host, err = openHost(r.disk, settings, c, time.Now(), zerolog.New(&r.log))
		check(t, err)
		ctx, cancel := context.WithCancel(context.Background())
		done := make(chan error, 1)
		go func() { done <- r.Run(ctx, r.pipes) }()
		r.cancel, r.wait = cancel, sync.OnceValue(func() error { return <-done })
		defer func() {
			r.disk.Intercept(nil)
			_ = r.stop()
			time.Sleep(time.Minute) // lets a slow disk finish
		}()
		test(r)
	})
}

func (r *rig) stop() error {
	r.cancel()
	return r.wait()
}

// onSync has every sync of a file do this first.
func (r *rig) onSync(before func() error) {
	r.disk.Intercept(func(op disktest.Op) error {
		if op.Kind == "sync" {
			return before()
		}
		return nil
	})
}

func (r *rig) socket() *websocket.Conn {
	r.t.Helper()
	ws, _, err := (&websocket.Dialer{NetDialContext: r.pipes.dial}).Dial("ws://game/ws",
		http.Header{"Origin": {"https://elsewhere.example"}})
	check(r.t, err)
	r.t.Cleanup(func() { _ = ws.Close() })
	return ws
}

func helloOf(name string) protocol.Hello {
	return protocol.Hello{Token: "a-token-that-belongs-to-" + name, Name: name, Invite: invite}
}

func (r *rig) join(name string) (*client.Client, *websocket.Conn) {
	r.t.Helper()
	ws := r.socket()
	c, err := client.Join(ws, helloOf(name))
	check(r.t, err)
	return c, ws
}

func (r *rig) status(path string) int {
	r.t.Helper()
	response, err := (&http.Client{Transport: &http.Transport{DialContext: r.pipes.dial, DisableKeepAlives: true}}).Get(
		"http://game" + path)
	check(r.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func (r *rig) do(c *client.Client, kind string, fields client.Fields) {
	r.t.Helper()
	if result, err := c.Do(kind, fields); err != nil || !result.OK {
		r.t.Fatalf("%s: %+v, %v", kind, result, err)
	}
}

// listen keeps a client reading for a while.
func (r *rig) listen(c *client.Client, d time.Duration) {
	r.t.Helper()
	end := time.Now().Add(d)
	check(r.t, c.Until(r.t.Context(), func() bool { return !time.Now().Before(end) }))
}

// closeOf reads a connection to its end.
func closeOf(ws *websocket.Conn) protocol.Close {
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
