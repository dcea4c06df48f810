package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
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
type abuse func(d *Daemon, name string) error

var abuses = map[string]abuse{
	"floods commands": func(d *Daemon, name string) error {
		return d.FloodUntil(name, 4007, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.TextMessage, []byte(`{"type":"move","seq":1,"dx":1,"dy":1}`))
		})
	},
	"floods pings": func(d *Daemon, name string) error {
		return d.FloodUntil(name, 4007, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.PingMessage, nil)
		})
	},
	"sends 10 MiB": func(d *Daemon, name string) error {
		return d.FloodUntil(name, 1009, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.TextMessage, make([]byte, 10<<20))
		})
	},
	"sends a megabyte that compresses to a kilobyte": func(d *Daemon, name string) error {
		padded := []byte(`{"type":"move","dx":1,"dy":1` + strings.Repeat(" ", 1<<20) + "}")
		return d.FloodUntil(name, 1009, func(ws *websocket.Conn) error {
			_ = ws.SetCompressionLevel(9)
			return ws.WriteMessage(websocket.TextMessage, padded)
		})
	},
	"sends deep nesting": func(d *Daemon, name string) error {
		nested := []byte(`{"type":"say","seq":1,"text":` + strings.Repeat("[", 4000) + strings.Repeat("]", 4000) + "}")
		return d.FloodUntil(name, 4007, func(ws *websocket.Conn) error {
			return ws.WriteMessage(websocket.TextMessage, nested)
		})
	},
	"sends endless empty frames": func(d *Daemon, name string) error {
		opening := "\x01\x80mask"
		return d.FloodUntil(name, 4007, func(ws *websocket.Conn) error {
			_, err := io.WriteString(ws.NetConn(), opening+strings.Repeat("\x00\x80mask", 10000))
			opening = ""
			return err
		})
	},
	"sends them instead of a hello": func(d *Daemon, _ string) error {
		ws, err := d.OpenSocket()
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
	"stops reading": func(d *Daemon, name string) error {
		ws, err := d.JoinRaw(name)
		if err != nil {
			return err
		}
		defer ws.Close()
		// This client chats until its own buffers are full. A second player watches for its disconnection.
		var watcher *client.Client
		for tries := 0; watcher == nil; tries++ {
			watcher, err = d.Dial(name + "'s friend")
			if err != nil && tries == 5 {
				return err
			}
		}
		defer watcher.Close()
		chatter := []byte(`{"type":"say","text":"` + strings.Repeat("a", 500) + `"}`)
		for range 3000 {
			_ = ws.WriteMessage(websocket.TextMessage, chatter)
			_ = ws.WriteMessage(websocket.TextMessage, chatter)
			if _, err := watcher.Do("move", Fields{"dx": 0, "dy": 0}); err != nil {
				return err
			}
			actor := watcher.Tables()["sessionActors"][access.KeyOf(TokenOf(name))]
			if strings.Contains(string(actor), `"connected":false`) {
				return WantClose(ws, 4006)
			}
		}
		return errors.New("it was never dropped")
	},
	"opens 600 and never says hello": func(d *Daemon, _ string) error {
		const upgrade = "GET /ws HTTP/1.1\r\nHost: game\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
			"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
		var conns []net.Conn
		for i := range 600 {
			conn, err := net.Dial("tcp", d.Address)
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
	"goes half open in mid-message": func(d *Daemon, name string) error {
		ws, err := d.JoinRaw(name)
		if err != nil {
			return err
		}
		defer ws.Close()
		if err := answerOnePing(ws); err != nil {
			return err
		}
		_, _ = io.WriteString(ws.NetConn(), "\x81\xfe\x10\x00half")
		// The client now stays silent, as if its network had failed.
		return WantClose(ws, websocket.CloseAbnormalClosure)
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

// JoinRaw joins the game and returns the raw WebSocket connection, after reading the welcome.
func (d *Daemon) JoinRaw(name string) (ws *websocket.Conn, err error) {
	// A flood of new connections can evict a connection that has not sent its hello, so retry as a real client does.
	for range 5 {
		ws, err = d.OpenSocket()
		if err == nil {
			_, err = client.Join(ws, protocol.Hello{Token: TokenOf(name), Name: name, Invite: d.Invite})
		}
		if err == nil {
			break
		}
	}
	return ws, err
}

func (d *Daemon) FloodUntil(name string, code int, send func(*websocket.Conn) error) error {
	ws, err := d.JoinRaw(name)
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
	return WantClose(ws, code)
}

func WantClose(ws *websocket.Conn, code int) error {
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

// ServeWithFullLog starts a daemon whose log is a pipe that is full and that nobody reads.
func ServeWithFullLog(t testing.TB, cmd *exec.Cmd) *Daemon {
	reader, writer, err := os.Pipe()
	Check(t, err)
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
	Check(t, err)
	_, err = writer.Write(make([]byte, size))
	Check(t, err)
	cmd.Stderr = writer
	return Launch(t, cmd)
}

// AbuseAll runs all abuses concurrently. Each runs at least once, and repeats until ctx ends.
func AbuseAll(ctx context.Context, d *Daemon) {
	var abusers sync.WaitGroup
	var count atomic.Int64
	for what, misbehave := range abuses {
		abusers.Go(func() {
			for again := true; again; again = ctx.Err() == nil {
				if err := misbehave(d, fmt.Sprint("Eve ", count.Add(1))); err != nil {
					d.T.Errorf("one who %s: %v", what, err)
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

// AddStuckClient leaves the daemon blocked in a write to a player who does not read.
func (d *Daemon) AddStuckClient() {
	stuck, err := d.JoinRaw("Stuck")
	Check(d.T, err)
	d.T.Cleanup(func() { _ = stuck.Close() })
	Check(d.T, stuck.NetConn().(*net.TCPConn).SetReadBuffer(1024))
	for i := range 8 {
		talker := d.Join(fmt.Sprint("Talker ", i))
		for range 40 { // 120 kB
			_, err := talker.Send("say", Fields{"text": strings.Repeat("\x01", 500)})
			Check(d.T, err)
		}
		talker.MustDo("move", Fields{"dx": 0, "dy": 0})
	}
}
