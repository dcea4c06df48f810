package harness

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/protocol"
)

// StartBuilding has eight players join a big world, and build until stop is called.
func (d *Daemon) StartBuilding(busy bool, durable *Samples) (stop func()) {
	var players []Player
	for i := range 8 {
		players = append(players, d.Join(BuilderName(i)))
	}
	Settle()
	ctx, cancel := context.WithCancel(d.T.Context())
	var all sync.WaitGroup
	for i, p := range players {
		all.Go(func() { p.build(ctx, i, busy, durable) })
	}
	if busy {
		all.Go(func() { d.keepJoining(ctx) })
	}
	return func() {
		cancel()
		all.Wait()
	}
}

// build places and demolishes floors until ctx ends. It times each change from its result until a tick
// reports the change as durable.
func (p Player) build(ctx context.Context, builder int, tearsDownOld bool, durable *Samples) {
	p.MustDo("move", Fields{"dx": 0, "dy": 0}) // this reads the ticks that have piled up
	for n, standing := 0, ""; ctx.Err() == nil; n++ {
		next := time.Now().Add(50*time.Millisecond + rand.N(100*time.Millisecond))
		x, y := PlotOf(builder, n%freePlots)
		if tearsDownOld && n%10 == 0 && n/10 < oldPlots {
			p.MustDo("demolish", Fields{"instanceId": fmt.Sprint(n/10*Builders + builder + 1)})
		} else if standing == "" {
			standing = p.MustDo("place", Fields{"structureId": "floor", "x": x, "y": y, "rotation": 0}).InstanceID
		} else {
			p.MustDo("demolish", Fields{"instanceId": standing})
			standing = ""
		}
		durable.Add(p.UntilDurable())
		time.Sleep(time.Until(next))
	}
}

func (d *Daemon) keepJoining(ctx context.Context) {
	for n := 0; ctx.Err() == nil; n++ {
		ws, _, err := websocket.DefaultDialer.Dial("ws://"+d.Address+"/ws", nil)
		Check(d.T, err)
		hello := Fields{"type": "hello", "protocol": protocol.Version, "token": TokenOf(BuilderName(8 + n%2))}
		Check(d.T, ws.WriteJSON(hello))
		_, welcome, err := ws.NextReader()
		Check(d.T, err)
		_, err = io.Copy(io.Discard, welcome)
		Check(d.T, err)
		_ = ws.Close()
		time.Sleep(time.Second/2 + rand.N(time.Second))
	}
}
