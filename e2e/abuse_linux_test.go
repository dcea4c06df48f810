package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sys/unix"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
)

// An abuse is one round of client misbehaviour. It returns nil once the daemon has ended the
// misbehaviour, or an error if the daemon did not end it as expected.
type abuse func(d *daemon, name string) error

var abuses = map[string]abuse{
	"floods commands": func(d *daemon, name string) error {
		return d.floodUntil(name, 4007, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.TextMessage, []byte(`{"type":"move","seq":1,"dx":1,"dy":1}`))
		})
	},
	"floods pings": func(d *daemon, name string) error {
		return d.floodUntil(name, 4007, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.PingMessage, nil)
		})
	},
	"sends 10 MiB": func(d *daemon, name string) error {
		return d.floodUntil(name, 1009, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.TextMessage, make([]byte, 10<<20))
		})
	},
	"sends a megabyte that compresses to a kilobyte": func(d *daemon, name string) error {
		padded := []byte(`{"type":"move","dx":1,"dy":1` + strings.Repeat(" ", 1<<20) + "}")
		return d.floodUntil(name, 1009, func(ws *websocket.Conn) error {
			_ = ws.SetCompressionLevel(9)
			return ws.WriteMessage(websocket.TextMessage, padded)
		})
	},
	"sends deep nesting": func(d *daemon, name string) error {
		nested := []byte(`{"type":"say","seq":1,"text":` + strings.Repeat("[", 4000) + strings.Repeat("]", 4000) + "}")
		return d.floodUntil(name, 4007, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.TextMessage, nested)
		})
	},
	"sends endless empty frames": func(d *daemon, name string) error {
		opening := "\x01\x80mask"
		return d.floodUntil(name, 4007, func(ws *websocket.Conn) error {
			_, err := io.WriteString(ws.NetConn(), opening+strings.Repeat("\x00\x80mask", 10000))
			opening = ""
			return err
		})
	},
	"sends them instead of a hello": func(d *daemon, _ string) error {
		ws, err := d.openSocket()
		if err != nil {
			return err
		}
		defer ws.Close()
		_, _ = io.WriteString(ws.NetConn(), "\x01\x80mask"+strings.Repeat("\x00\x80mask", 20000))
		if _, _, err := ws.ReadMessage(); websocket.IsCloseError(err, 4006) {
			return errors.New("it was read until its time was up")
		}
		return nil
	},
	"stops reading": func(d *daemon, name string) error {
		ws, err := d.joinRaw(name)
		if err != nil {
			return err
		}
		defer ws.Close()
		// This client chats until its own buffers are full. A second player watches for its disconnection.
		var watcher *client.Client
		for tries := 0; watcher == nil; tries++ {
			watcher, err = d.dial(name + "'s friend")
			if err != nil && tries == 5 {
				return err
			}
		}
		defer watcher.Close()
		chatter := []byte(`{"type":"say","text":"` + strings.Repeat("a", 500) + `"}`)
		for range 3000 {
			_ = ws.WriteMessage(websocket.TextMessage, chatter)
			_ = ws.WriteMessage(websocket.TextMessage, chatter)
			if _, err := watcher.Do("move", fields{"dx": 0, "dy": 0}); err != nil {
				return err
			}
			actor := watcher.Tables()["sessionActors"][access.KeyOf(tokenOf(name))]
			if strings.Contains(string(actor), `"connected":false`) {
				return wantClose(ws, 4006)
			}
		}
		return errors.New("it was never dropped")
	},
	"opens 600 and never says hello": func(d *daemon, _ string) error {
		const upgrade = "GET /ws HTTP/1.1\r\nHost: game\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
			"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
		var conns []net.Conn
		for i := range 600 {
			conn, err := net.Dial("tcp", d.address)
			if err != nil {
				return err
			}
			defer conn.Close()
			// Send nothing, half a request, a complete request, or a complete request and half a frame.
			_, _ = io.WriteString(conn, []string{"", upgrade[:40], upgrade, upgrade + "\x81\xfe\x10"}[i%4])
			conns = append(conns, conn)
		}
		for _, conn := range conns {
			_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
			if _, err := io.Copy(io.Discard, conn); os.IsTimeout(err) {
				return err
			}
		}
		return nil
	},
	"goes half open in mid-message": func(d *daemon, name string) error {
		ws, err := d.joinRaw(name)
		if err != nil {
			return err
		}
		defer ws.Close()
		if err := answerOnePing(ws); err != nil {
			return err
		}
		_, _ = io.WriteString(ws.NetConn(), "\x81\xfe\x10\x00half")
		// The client now stays silent, as if its network had failed.
		return wantClose(ws, websocket.CloseAbnormalClosure)
	},
}

// answerOnePing reads until it has answered a ping, which shows the server that the welcome has arrived.
func answerOnePing(ws *websocket.Conn) (err error) {
	answer := ws.PingHandler()
	hasAnswered := false
	ws.SetPingHandler(func(data string) error {
		hasAnswered = true
		return answer(data)
	})
	_ = ws.SetReadDeadline(time.Now().Add(time.Minute))
	for err == nil && !hasAnswered {
		_, _, err = ws.ReadMessage()
	}
	return err
}

// joinRaw joins the game and returns the raw WebSocket connection, after reading the welcome.
func (d *daemon) joinRaw(name string) (ws *websocket.Conn, err error) {
	// A flood of new connections can evict a connection that has not sent its hello, so retry as a real client does.
	for range 5 {
		ws, err = d.openSocket()
		if err == nil {
			_, err = client.Join(ws, protocol.Hello{Token: tokenOf(name), Name: name, Invite: d.invite})
		}
		if err == nil {
			break
		}
	}
	return ws, err
}

func (d *daemon) floodUntil(name string, code int, send func(*websocket.Conn) error) error {
	ws, err := d.joinRaw(name)
	if err != nil {
		return err
	}
	var flooding sync.WaitGroup
	defer flooding.Wait()
	defer ws.Close()
	flooding.Go(func() {
		for send(ws) == nil {
		}
	})
	return wantClose(ws, code)
}

func wantClose(ws *websocket.Conn, code int) error {
	ws.SetPingHandler(func(string) error { return nil })
	ws.SetCloseHandler(func(int, string) error { return nil })
	_ = ws.SetReadDeadline(time.Now().Add(time.Minute))
	for {
		if _, _, err := ws.ReadMessage(); websocket.IsCloseError(err, code) {
			return nil
		} else if err != nil {
			return fmt.Errorf("want the close %d: %w", code, err)
		}
	}
}

// serveWithFullLog starts a daemon whose log is a pipe that is full and that nobody reads.
func serveWithFullLog(t testing.TB, cmd *exec.Cmd) *daemon {
	reader, writer, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
	check(t, err)
	_, err = writer.Write(make([]byte, size))
	check(t, err)
	cmd.Stderr = writer
	return launch(t, cmd)
}

// abuseAll runs all abuses concurrently. Each runs at least once, and repeats until ctx ends.
func abuseAll(ctx context.Context, d *daemon) {
	var abusers sync.WaitGroup
	var count atomic.Int64
	for what, misbehave := range abuses {
		abusers.Go(func() {
			for again := true; again; again = ctx.Err() == nil {
				if err := misbehave(d, fmt.Sprint("Eve ", count.Add(1))); err != nil {
					d.t.Errorf("one who %s: %v", what, err)
					return
				}
				// Pause, because each round uses a new name and a world holds a limited number of names.
				select {
				case <-ctx.Done():
				case <-time.After(250 * time.Millisecond):
				}
			}
		})
	}
	abusers.Wait()
}

func TestMisbehavingClientsAndAStuckLogCostAnHonestPlayerNothing(t *testing.T) {
	t.Parallel()
	playAmidAbuse(t, serveWithFullLog(t, serveCommand(newWorld(t))))
}

func TestSlowlyMisbehavingClientsCostNothingOverTLSOrWithCompression(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	t.Run("compression", func(t *testing.T) {
		t.Parallel()
		d := serveWithFullLog(t, serveCommand(newWorld(t)))
		d.dialer.EnableCompression = true
		playAmidAbuse(t, d)
	})
	t.Run("a certificate in files", func(t *testing.T) {
		t.Parallel()
		flags, _, dialer := newCertificateFiles(t)
		d := serveWithFullLog(t, serveCommand(newWorld(t), flags...))
		d.dialer = *dialer
		playAmidAbuse(t, d)
	})
	t.Run("an ordered certificate, and compression", func(t *testing.T) {
		h := newSecureHost(t, map[string]int{"default": 3600})
		h.authority.start()
		d := serveWithFullLog(t, h.command(append(h.serveArgs("127.0.0.1"), "--acme-agree")...))
		d.dialer = *h.authority.dialer()
		d.dialer.EnableCompression = true
		playAmidAbuse(t, d)
	})
}

func playAmidAbuse(t *testing.T, d *daemon) {
	ada := d.join("Ada")
	once, cancel := context.WithCancel(t.Context())
	cancel()
	var abusers sync.WaitGroup
	var over atomic.Bool
	defer abusers.Wait()
	abusers.Go(func() {
		defer over.Store(true)
		abuseAll(once, d)
	})
	for !over.Load() {
		ada.do("move", fields{"dx": 0, "dy": 0})
	}
	d.join("Bo")
	if d.peakMB() > 100 {
		t.Errorf("the daemon grew to %.0f MB", d.peakMB())
	}
	d.stop()
}

// An operation is one command of an honest player, who waits for each result.
func BenchmarkHonestPlayerUnderAbuse(b *testing.B) {
	d := serveWithFullLog(b, serveCommand(newWorld(b)))
	ada := d.join("Ada")
	ctx, cancel := context.WithCancel(b.Context())
	var abusers sync.WaitGroup
	abusers.Go(func() { abuseAll(ctx, d) })
	var waits []time.Duration
	first := ada.Drain
	for b.Loop() {
		began := time.Now()
		ada.do("move", fields{"dx": 0, "dy": 0})
		waits = append(waits, time.Since(began))
	}
	slices.Sort(waits)
	b.ReportMetric(float64(ada.Drain-first)/b.Elapsed().Seconds(), "drains/s")
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(d.peakMB(), "peak-MB")
	cancel()
	abusers.Wait()
}

// addStuckClient leaves the daemon blocked in a write to a player who does not read.
func (d *daemon) addStuckClient() {
	stuck, err := d.joinRaw("Stuck")
	check(d.t, err)
	d.t.Cleanup(func() { _ = stuck.Close() })
	check(d.t, stuck.NetConn().(*net.TCPConn).SetReadBuffer(1024))
	for i := range 8 {
		talker := d.join(fmt.Sprint("Talker ", i))
		for range 40 { // 120 kB
			_, err := talker.Send("say", fields{"text": strings.Repeat("\x01", 500)})
			check(d.t, err)
		}
		talker.do("move", fields{"dx": 0, "dy": 0})
	}
}

// Docker kills a container ten seconds after SIGTERM.
func TestAStuckClientDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	d := serve(t, newWorld(t))
	d.addStuckClient()
	defer time.AfterFunc(10*time.Second, func() { _ = d.cmd.Process.Kill() }).Stop()
	d.signal(syscall.SIGTERM)
	if code := d.exitCode(); code != 0 {
		t.Fatal("the server exited with ", code)
	}
}

func TestEveryoneCanJoinInTheSameTick(t *testing.T) {
	t.Parallel()
	const players = 256
	d := launch(t, serveCommand(newWorld(t), "--max-players", strconv.Itoa(players)))
	var conns []*websocket.Conn
	for range players {
		ws, _, err := new(websocket.Dialer).Dial("ws://"+d.address+"/ws", nil)
		check(t, err)
		defer ws.Close()
		conns = append(conns, ws)
	}
	// Every hello is waiting by the time that the daemon runs again.
	d.freeze()
	for i, ws := range conns {
		name := fmt.Sprint("Friend ", i)
		hello := fields{"type": "hello", "protocol": 1, "token": tokenOf(name), "name": name, "invite": d.invite}
		check(t, ws.WriteJSON(hello))
	}
	d.thaw()
	for _, ws := range conns {
		_ = ws.SetReadDeadline(time.Now().Add(time.Minute))
		_, message, err := ws.ReadMessage()
		check(t, err)
		mirror, err := client.NewMirror(message)
		check(t, err)
		for len(mirror.Tables()["sessionActors"]) < players {
			_, message, err := ws.ReadMessage()
			check(t, err)
			_, err = mirror.Apply(message)
			check(t, err)
		}
	}
}
