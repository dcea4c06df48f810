package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// operator is the sender of orders. No connection has this id.
const operator protocol.ConnectionID = "operator"

var errStopping = errors.New("the server is stopping")

// A pendingCommands brings the results of orders back to those who wait for them.
type pendingCommands struct {
	mu      sync.Mutex
	seq     int64
	waiting map[int64]chan protocol.Result
}

func (d *pendingCommands) add() (int64, <-chan protocol.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seq++
	d.waiting[d.seq] = make(chan protocol.Result, 1)
	return d.seq, d.waiting[d.seq]
}

func (d *pendingCommands) remove(seq int64) chan<- protocol.Result {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer delete(d.waiting, seq)
	return d.waiting[seq]
}

func (d *pendingCommands) deliver(results []protocol.To[protocol.Result]) {
	for _, result := range results {
		if result.Connection == operator {
			d.remove(result.Message.Seq) <- result.Message
		}
	}
}

// View implements admin.World.
func (h *Host) View() table.View { return h.latest.Load().view }

// Apply implements admin.World.
func (h *Host) Apply(ctx context.Context, order game.Order) (protocol.Result, error) {
	seq, answered := h.pending.add()
	if !h.queue.Push(operator, protocol.Input{Connection: operator, Seq: seq, Action: order}) {
		h.pending.remove(seq)
		return protocol.Result{}, errStopping
	}
	select {
	case result := <-answered:
		return result, nil
	case <-ctx.Done():
		return protocol.Result{}, ctx.Err()
	}
}

// Save implements admin.World. It waits as long as a stop would.
func (h *Host) Save(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, h.settings.Host.StopTimeout.Value())
	defer cancel()
	for wanted := h.latest.Load().drain; h.flusher.Durable().Drain < wanted; {
		select {
		case <-time.After(tickPeriod / 4):
		case <-ctx.Done():
			problem := h.flusher.Health(time.Now()).Problem
			return 0, fmt.Errorf("the world is not on disk yet: %s", cmp.Or(problem, "the disk is slow"))
		}
	}
	return h.flusher.Durable().Drain, nil
}
