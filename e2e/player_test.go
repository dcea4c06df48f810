package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
)

type fields = client.Fields

// A player is a client that fails its test when something goes wrong.
type player struct {
	*client.Client
	t testing.TB
}

func tokenOf(name string) string { return "the-secret-token-of-player-" + name }

func (d *daemon) dial(name string) (*client.Client, error) {
	hello := protocol.Hello{Token: tokenOf(name), Name: name, Invite: d.invite}
	if d.dialer.TLSClientConfig == nil {
		return client.Dial(d.t.Context(), "ws://"+d.address+"/ws", hello)
	}
	ws, err := d.openSocket()
	if err != nil {
		return nil, err
	}
	return client.Join(ws, hello)
}

// openSocket connects with the daemon's dialer, and sends nothing.
func (d *daemon) openSocket() (*websocket.Conn, error) {
	scheme := "ws://"
	if d.dialer.TLSClientConfig != nil {
		scheme = "wss://"
	}
	ws, _, err := d.dialer.Dial(scheme+d.address+"/ws", nil)
	return ws, err
}

func (d *daemon) join(name string) player {
	d.t.Helper()
	c, err := d.dial(name)
	check(d.t, err)
	d.t.Cleanup(func() { _ = c.Close() })
	return player{c, d.t}
}

// do sends a command, retries it during a cooldown, and fails the test on any other refusal.
func (p player) do(kind string, f fields) protocol.Result {
	p.t.Helper()
	for {
		result, err := p.Do(kind, f)
		if err != nil || !result.OK && result.Error != protocol.CoolingDown {
			p.t.Fatalf("%s %v: %+v, %v", kind, f, result, err)
		}
		if result.OK {
			return result
		}
	}
}

// until reads ticks until done returns true, and fails the test after a minute.
func (p player) until(done func() bool) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	check(p.t, p.Until(ctx, done))
}

func (p player) x() int64 {
	var session struct {
		ActorID int64 `json:"actorId"`
	}
	p.Row("sessionActors", p.Welcome.You, &session)
	at, _ := p.Motion(fmt.Sprint(session.ActorID))
	return at[0]
}

// walk takes players east or west, side by side, until all are within half a tile of x.
func walk(x int64, players ...player) {
	for arrived := 0; arrived < len(players); {
		arrived = 0
		for _, p := range players {
			dx := min(max((x-p.x())/50, -1), 1)
			p.do("move", fields{"dx": dx, "dy": 0})
			if dx == 0 && (x-p.x())/50 == 0 {
				arrived++
			}
		}
	}
}

// countItem returns how many of an item a bag or a container holds.
func countItem(m *client.Mirror, table, key, item string) (total int64) {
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

// grantAda edits a new world's save, as an operator might, to put wood in Ada's bag.
func grantAda(t testing.TB, dataDir string, wood int) {
	path := savePath(t, dataDir)
	text, err := os.ReadFile(path)
	check(t, err)
	bag := fmt.Sprintf(`"carries": {%q: {"stacks":[{"itemId":"wood","count":%d}],"equipment":["",""]}}`,
		access.KeyOf(tokenOf("Ada")), wood)
	check(t, os.WriteFile(path, []byte(strings.Replace(string(text), `"carries": {}`, bag, 1)), 0o644))
}
