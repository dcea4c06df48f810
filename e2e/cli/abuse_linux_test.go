package cli

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/client"

	. "driftlands/e2e/harness"
)

func TestMisbehavingClientsAndAStuckLogCostAnHonestPlayerNothing(t *testing.T) {
	t.Parallel()
	playAmidAbuse(t, ServeWithFullLog(t, ServeCommand(NewWorld(t))))
}

func TestSlowlyMisbehavingClientsCostNothingOverTLSOrWithCompression(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	t.Run("compression", func(t *testing.T) {
		t.Parallel()
		d := ServeWithFullLog(t, ServeCommand(NewWorld(t)))
		d.Dialer.EnableCompression = true
		playAmidAbuse(t, d)
	})
	t.Run("a certificate in files", func(t *testing.T) {
		t.Parallel()
		flags, _, dialer := NewCertificateFiles(t)
		d := ServeWithFullLog(t, ServeCommand(NewWorld(t), flags...))
		d.Dialer = *dialer
		playAmidAbuse(t, d)
	})
	t.Run("an ordered certificate, and compression", func(t *testing.T) {
		h := newSecureHost(t, map[string]int{"default": 3600})
		h.authority.Start()
		d := ServeWithFullLog(t, h.Command(append(h.serveArgs("127.0.0.1"), "--acme-agree")...))
		d.Dialer = *h.authority.Dialer()
		d.Dialer.EnableCompression = true
		playAmidAbuse(t, d)
	})
}

func playAmidAbuse(t *testing.T, d *Daemon) {
	ada := d.Join("Ada")
	once, cancel := context.WithCancel(t.Context())
	cancel()
	var abusers sync.WaitGroup
	var over atomic.Bool
	defer abusers.Wait()
	abusers.Go(func() {
		defer over.Store(true)
		AbuseAll(once, d)
	})
	for !over.Load() {
		ada.MustDo("move", Fields{"dx": 0, "dy": 0})
	}
	d.Join("Bo")
	if d.PeakMB() > 100 {
		t.Errorf("the daemon grew to %.0f MB", d.PeakMB())
	}
	d.Stop()
}

// Docker kills a container ten seconds after SIGTERM.
func TestAStuckClientDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	d := Serve(t, NewWorld(t))
	d.AddStuckClient()
	defer time.AfterFunc(10*time.Second, func() { _ = d.Cmd.Process.Kill() }).Stop()
	d.Signal(syscall.SIGTERM)
	if code := d.ExitCode(); code != 0 {
		t.Fatal("the server exited with ", code)
	}
}

func TestEveryoneCanJoinInTheSameTick(t *testing.T) {
	t.Parallel()
	const players = 256
	d := Launch(t, ServeCommand(NewWorld(t), "--max-players", strconv.Itoa(players)))
	var conns []*websocket.Conn
	for range players {
		ws, _, err := new(websocket.Dialer).Dial("ws://"+d.Address+"/ws", nil)
		Check(t, err)
		defer ws.Close()
		conns = append(conns, ws)
	}
	// Every hello is waiting by the time that the daemon runs again.
	d.Freeze()
	for i, ws := range conns {
		name := fmt.Sprint("Friend ", i)
		hello := Fields{"type": "hello", "protocol": 1, "token": TokenOf(name), "name": name, "invite": d.Invite}
		Check(t, ws.WriteJSON(hello))
	}
	d.Thaw()
	for _, ws := range conns {
		_ = ws.SetReadDeadline(time.Now().Add(time.Minute))
		_, message, err := ws.ReadMessage()
		Check(t, err)
		mirror, err := client.NewMirror(message)
		Check(t, err)
		for len(mirror.Tables()["sessionActors"]) < players {
			_, message, err := ws.ReadMessage()
			Check(t, err)
			_, err = mirror.Apply(message)
			Check(t, err)
		}
	}
}
