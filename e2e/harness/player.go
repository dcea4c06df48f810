package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/client"
	"driftlands/internal/client/bots"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
)

// StartBots returns a function that waits for the report.
func (d *Daemon) StartBots(args ...string) func() (bots.Report, error) {
	cmd := Command(append([]string{"bots", "--url", d.Link, "--json"}, args...)...)
	var out, progress bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &progress
	Check(d.T, cmd.Start())
	d.T.Cleanup(func() { _ = cmd.Process.Kill() })
	return func() (report bots.Report, err error) {
		err = cmd.Wait()
		if json.Unmarshal(out.Bytes(), &report) != nil {
			d.T.Fatalf("no report: %v\n%s", err, &progress)
		}
		return report, err
	}
}

func (p Player) UntilDurable() time.Duration {
	drain, confirmed := p.Drain, time.Now()
	p.WaitUntil(func() bool { return p.Durable >= drain })
	return time.Since(confirmed)
}

type Fields = client.Fields

// A Player is a client that fails its test when something goes wrong.
type Player struct {
	*client.Client
	T testing.TB
}

func TokenOf(name string) string { return "the-secret-token-of-player-" + name }

func (d *Daemon) Dial(name string) (*client.Client, error) {
	hello := protocol.Hello{Token: TokenOf(name), Name: name, Invite: d.Invite}
	if d.Dialer.TLSClientConfig == nil {
		return client.Dial(d.T.Context(), "ws://"+d.Address+"/ws", hello)
	}
	ws, err := d.OpenSocket()
	if err != nil {
		return nil, err
	}
	return client.Join(ws, hello)
}

// OpenSocket connects with the daemon's dialer, and sends nothing.
func (d *Daemon) OpenSocket() (*websocket.Conn, error) {
	scheme := "ws://"
	if d.Dialer.TLSClientConfig != nil {
		scheme = "wss://"
	}
	ws, _, err := d.Dialer.Dial(scheme+d.Address+"/ws", nil)
	return ws, err
}

func (d *Daemon) Join(name string) Player {
	d.T.Helper()
	c, err := d.Dial(name)
	Check(d.T, err)
	d.T.Cleanup(func() { _ = c.Close() })
	return Player{c, d.T}
}

// MustDo sends a command, retries it during a cooldown, and fails the test on any other refusal.
func (p Player) MustDo(kind string, f Fields) protocol.Result {
	p.T.Helper()
	for {
		result, err := p.Do(kind, f)
		if err != nil || !result.OK && result.Error != protocol.CoolingDown {
			p.T.Fatalf("%s %v: %+v, %v", kind, f, result, err)
		}
		if result.OK {
			return result
		}
	}
}

// WaitUntil reads ticks until done returns true, and fails the test after a minute.
func (p Player) WaitUntil(done func() bool) {
	p.T.Helper()
	ctx, cancel := context.WithTimeout(p.T.Context(), time.Minute)
	defer cancel()
	Check(p.T, p.Until(ctx, done))
}

func (p Player) X() int64 {
	var session struct {
		ActorID int64 `json:"actorId"`
	}
	p.Row("sessionActors", p.Welcome.You, &session)
	at, _ := p.Motion(fmt.Sprint(session.ActorID))
	return at[0]
}

// Walk takes players east or west, side by side, until all are within half a tile of x.
func Walk(x int64, players ...Player) {
	for arrived := 0; arrived < len(players); {
		arrived = 0
		for _, p := range players {
			dx := min(max((x-p.X())/50, -1), 1)
			p.MustDo("move", Fields{"dx": dx, "dy": 0})
			if dx == 0 && (x-p.X())/50 == 0 {
				arrived++
			}
		}
	}
}

// CountItem returns how many of an item a bag or a container holds.
func CountItem(m *client.Mirror, table, key, item string) (total int64) {
	var row struct {
		Stacks []struct {
			ItemID string `json:"itemId"`
			Count  int64  `json:"count"`
		} `json:"stacks"`
	}
	m.Row(table, key, &row)
	for _, stack := range row.Stacks {
		if stack.ItemID == item {
			total += stack.Count
		}
	}
	return total
}

// GrantAda edits a new world's save, as an operator might, to put wood in Ada's bag.
func GrantAda(t testing.TB, dataDir string, wood int) {
	path := SavePath(t, dataDir)
	text, err := os.ReadFile(path)
	Check(t, err)
	bag := fmt.Sprintf(`"carries": {%q: {"stacks":[{"itemId":"wood","count":%d}],"equipment":["",""]}}`,
		access.KeyOf(TokenOf("Ada")), wood)
	Check(t, os.WriteFile(path, []byte(strings.Replace(string(text), `"carries": {}`, bag, 1)), 0o644))
}

func (d *Daemon) Hello(token, invite string) (player string, err error) {
	c, err := client.Dial(d.T.Context(), "ws://"+d.Address+"/ws", protocol.Hello{Token: TokenOf(token), Invite: invite})
	if err != nil {
		return "", err
	}
	defer c.Close()
	return c.Welcome.You, nil
}

// PlaceWall places a wall and returns the drain in which that happened.
func (p Player) PlaceWall(x int) int64 {
	p.T.Helper()
	p.MustDo("place", Fields{"structureId": "wall", "x": x, "y": 2, "rotation": 0})
	return p.Drain
}

func (p Player) AwaitDurable(drain int64) {
	p.T.Helper()
	p.WaitUntil(func() bool { return p.Durable >= drain })
}
