package bench

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	. "driftlands/e2e/harness"
	"driftlands/internal/protocol"
)

const (
	movePeriod = time.Second / 20
	// maxTimed limits how many players' moves are timed, because the load generator shares the machine.
	maxTimed = 64
)

// A benchServer describes how to start a server under comparison, join it and move on it.
type benchServer struct {
	command func(b *testing.B, port int) *exec.Cmd
	join    func(d *Daemon, player int) *websocket.Conn
	// move returns a message, and bytes that appear only in the server's answer to that message.
	move func(player, n int, timed bool) (message, answer []byte)
	kind int
	// merges is set if the answer to a move also acknowledges all earlier moves.
	merges bool
	// resultsOf returns the part of a message in which to look for an answer. By default that is all of it.
	resultsOf func(message []byte) []byte
}

func joinDriftlandsd(isCompact bool) func(*Daemon, int) *websocket.Conn {
	return func(d *Daemon, player int) *websocket.Conn {
		ws, err := d.OpenSocket()
		Check(d.T, err)
		name := fmt.Sprint("Walker ", player)
		Check(d.T, ws.WriteJSON(Fields{
			"type": "hello", "protocol": 1, "token": TokenOf(name), "name": name, "invite": "benchmark", "compact": isCompact,
		}))
		_, _, err = ws.ReadMessage()
		Check(d.T, err)
		return ws
	}
}

// Each move changes direction, so that it changes a row.
var headings = [4]protocol.Move{{DX: 100}, {DY: 100}, {DX: -100}, {DY: -100}}

func plainResult(seq int64) []byte { return fmt.Appendf(nil, `{"seq":%d,"ok":true}`, seq) }

var compactDriftlandsd = benchServer{
	kind: websocket.BinaryMessage, command: driftlandsd.command, join: joinDriftlandsd(true),
	move: func(_, n int, timed bool) (message, answer []byte) {
		move := headings[n%4]
		if timed {
			move.Seq = int64(n)
		}
		return move.AppendCompact(nil), plainResult(move.Seq)
	},
	resultsOf: func(message []byte) (results []byte) {
		if !protocol.IsCompact(message) {
			return message
		}
		tick, _ := protocol.ParseCompactTick(message, func(protocol.Motion) {}) // a bad one leaves a move unanswered
		for _, result := range tick.Results {
			results = append(results, plainResult(result.Seq)...)
		}
		return results
	},
}

var driftlandsd = benchServer{
	kind: websocket.TextMessage,
	command: func(b *testing.B, port int) *exec.Cmd {
		return ServeCommand(b.TempDir(), "--listen", fmt.Sprint("127.0.0.1:", port), "--invite", "benchmark",
			"--max-players", "1024")
	},
	join: joinDriftlandsd(false),
	move: func(_, n int, timed bool) (message, answer []byte) {
		heading := fmt.Sprintf(`"dx":%d,"dy":%d`, headings[n%4].DX, headings[n%4].DY)
		if timed {
			heading += fmt.Sprint(`,"seq":`, n)
		}
		return []byte(`{"type":"move",` + heading + "}"), plainResult(int64(n))
	},
}

func colyseusCommand(patchMs int) func(*testing.B, int) *exec.Cmd {
	return func(b *testing.B, port int) *exec.Cmd {
		if _, err := os.Stat("testdata/colyseus/node_modules"); err != nil {
			SkipMissing(b, "npm ci in e2e/testdata/colyseus")
		}
		cmd := exec.Command(RequireProgram(b, "node"), "testdata/colyseus/server.js")
		cmd.Env = append(os.Environ(), fmt.Sprint("PORT=", port), fmt.Sprint("PATCH_MS=", patchMs), "NODE_ENV=production")
		return cmd
	}
}

var colyseus = benchServer{
	kind: websocket.BinaryMessage, merges: true, command: colyseusCommand(20),
	join: func(d *Daemon, _ int) *websocket.Conn {
		_, text := Fetch(d.T, http.MethodPost, "http://"+d.Address+"/matchmake/joinOrCreate/island", "", "{}")
		var seat struct {
			SessionID string
			Room      struct{ ProcessID, RoomID string }
		}
		Check(d.T, json.Unmarshal([]byte(text), &seat, json.MatchCaseInsensitiveNames(true)))
		room := strings.Join([]string{d.Address, seat.Room.ProcessID, seat.Room.RoomID}, "/")
		ws, _, err := websocket.DefaultDialer.Dial("ws://"+room+"?sessionId="+seat.SessionID, nil)
		Check(d.T, err)
		_, greeting, err := ws.ReadMessage()
		Check(d.T, err)
		// Echoing the greeting's first byte, its message code, completes the join.
		Check(d.T, ws.WriteMessage(websocket.BinaryMessage, greeting[:1]))
		return ws
	},
	move: func(player, n int, _ bool) (message, answer []byte) {
		// Both numbers change every time, take two bytes, and together name the player and the move.
		x, y := 1000+n%5000, 1000+2*player+n%2
		// The message is room data, in MessagePack.
		message = []byte{
			13, 0xa2, 'g', 'o', 0x82,
			0xa1, 'x', 0xcd, byte(x >> 8), byte(x),
			0xa1, 'y', 0xcd, byte(y >> 8), byte(y),
		}
		// The answer is fields 0 and 1 of a patch.
		answer = []byte{0x80, 0xcd, byte(x), byte(x >> 8), 0x81, 0xcd, byte(y), byte(y >> 8)}
		return message, answer
	},
}

// BenchmarkAgainstColyseus gives each server the same load, in turn. The units that end in -x are a measurement
// divided by that of Colyseus with a patch every 20 ms.
func BenchmarkAgainstColyseus(b *testing.B) {
	defaultColyseus := colyseus
	defaultColyseus.command = colyseusCommand(50)
	for _, players := range sizesToRun([]int{8, 64, 256}) {
		var theirs map[string]float64
		b.Run(fmt.Sprint(players, "/colyseus"), func(b *testing.B) {
			theirs = colyseus.measure(b, players)
			reportAll(b, theirs)
		})
		compare := func(name string, server benchServer) {
			b.Run(fmt.Sprint(players, "/", name), func(b *testing.B) {
				ours := server.measure(b, players)
				for unit, value := range theirs {
					ours[unit+"-x"] = ours[unit] / value
				}
				reportAll(b, ours)
			})
		}
		compare("compact", compactDriftlandsd)
		compare("json", driftlandsd)
		compare("colyseus-50ms", defaultColyseus)
	}
}

// A loadGenerator drives the walking players of one run. It collects statistics only while measuring is set.
type loadGenerator struct {
	benchServer
	measuring  atomic.Bool
	received   atomic.Int64
	frames     atomic.Int64
	unanswered atomic.Int64
	waits      Samples
}

func (c benchServer) measure(b *testing.B, players int) map[string]float64 {
	address := FreeAddress(b)
	d, start := StartTimed(b, c.command(b, address.Port), address.String())
	Settle()
	figures := map[string]float64{"start-ms": InMs(start), "idle-MB": d.ResidentMB()}

	ctx, cancel := context.WithCancel(b.Context())
	all := &loadGenerator{benchServer: c}
	var walkers sync.WaitGroup
	defer walkers.Wait()
	defer cancel()
	for i := range players {
		ws := c.join(d, i)
		_ = ws.SetReadDeadline(time.Time{})
		walkers.Go(func() {
			if err := all.walk(ctx, ws, i, i%max(players/maxTimed, 1) == 0); ctx.Err() == nil {
				b.Errorf("player %d was dropped: %v", i, err)
			}
		})
	}
	Settle()
	all.measuring.Store(true)
	figures["cpu-%"] = d.MeasureCPU()
	all.measuring.Store(false)
	figures["loaded-MB"] = d.ResidentMB()
	for end := time.Now().Add(5 * time.Second); all.unanswered.Load() > 0; time.Sleep(movePeriod) {
		if time.Now().After(end) {
			b.Fatalf("%d moves got no answer", all.unanswered.Load())
		}
	}
	figures["p99-ms"] = all.waits.PercentileMs(99)
	figures["kB/s"] = float64(all.received.Load()) / 1000 / float64(players) / MeasureTime().Seconds()
	figures["frames/s"] = float64(all.frames.Load()) / float64(players) / MeasureTime().Seconds()
	return figures
}

func (c *loadGenerator) walk(ctx context.Context, ws *websocket.Conn, player int, timed bool) error {
	defer context.AfterFunc(ctx, func() { _ = ws.Close() })()
	type move struct {
		answer []byte
		sent   time.Time
		// isMeasured is false outside the measurement. Such a move's answer may still stand for an earlier one's.
		isMeasured bool
	}
	var mu sync.Mutex
	var waiting []move
	go func() {
		for n, due := 1, time.Now().Add(rand.N(movePeriod)); ; n, due = n+1, due.Add(movePeriod) {
			time.Sleep(time.Until(due) + rand.N(20*time.Millisecond)) // to fall anywhere in a tick
			message, answer := c.move(player, n, timed)
			if timed {
				mu.Lock()
				waiting = append(waiting, move{answer, time.Now(), c.measuring.Load()})
				if waiting[len(waiting)-1].isMeasured {
					c.unanswered.Add(1)
				}
				mu.Unlock()
			}
			if ws.WriteMessage(c.kind, message) != nil {
				return
			}
		}
	}()

	for message := new(bytes.Buffer); ; message.Reset() {
		_, body, err := ws.NextReader()
		if err == nil {
			_, err = message.ReadFrom(body)
		}
		if err != nil {
			return err
		}
		if c.measuring.Load() {
			c.received.Add(int64(message.Len()))
			c.frames.Add(1)
		}
		now, covered := time.Now(), false
		mu.Lock()
		results := message.Bytes()
		if c.resultsOf != nil && len(waiting) > 0 {
			results = c.resultsOf(results)
		}
		for i := len(waiting) - 1; i >= 0; i-- {
			covered = covered && c.merges || bytes.Contains(results, waiting[i].answer)
			if covered && waiting[i].isMeasured {
				c.waits.Add(now.Sub(waiting[i].sent))
				c.unanswered.Add(-1)
			}
			if covered {
				waiting = slices.Delete(waiting, i, i+1)
			}
		}
		mu.Unlock()
	}
}
