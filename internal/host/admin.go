package host

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// operator is the sender of the operator's actions. No connection has this id.
const operator protocol.ConnectionID = "operator"

// ErrStopping refuses a command that has come too late for this run.
var ErrStopping = admin.Refusal("the server is stopping, or is starting the world anew")

// pendingCommands are the operator's actions that wait for their results.
type pendingCommands struct {
	mu      sync.Mutex
	seq     int64
	waiting map[int64]chan protocol.Result
}

func (p *pendingCommands) add() (int64, <-chan protocol.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seq++
	p.waiting[p.seq] = make(chan protocol.Result, 1)
	return p.seq, p.waiting[p.seq]
}

func (p *pendingCommands) remove(seq int64) chan<- protocol.Result {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.waiting, seq)
	return p.waiting[seq]
}

func (p *pendingCommands) deliver(results []drain.To[protocol.Result]) {
	for _, result := range results {
		if result.Connection == operator {
			p.remove(result.Message.Seq) <- result.Message
		}
	}
}

// View implements admin.World.
func (h *Host) View() table.View { return h.latest.Load().view }

// Forecast implements admin.World.
func (h *Host) Forecast() []game.Forecast { return h.game.ForecastIn(h.View(), time.Now().Unix()) }

// FindItem implements admin.World.
func (h *Host) FindItem(choice string) (string, error) { return h.game.FindItem(choice) }

// HomeRects implements admin.World.
func (h *Host) HomeRects() []game.MapRect { return h.game.HomeRectsIn(h.View()) }

// Apply implements admin.World.
func (h *Host) Apply(ctx context.Context, action game.Action) (protocol.Result, error) {
	seq, answered := h.pending.add()
	if !h.push(operator, seq, action) {
		h.pending.remove(seq)
		return protocol.Result{}, ErrStopping
	}
	select {
	case result := <-answered:
		return result, nil
	case <-h.ended:
		if len(answered) > 0 {
			return <-answered, nil
		}
		return protocol.Result{}, ErrStopping // a handover left it in the queue
	case <-ctx.Done():
		return protocol.Result{}, ctx.Err()
	}
}

// Announce sends a line to everyone's chat. It does not wait for the drain.
func (h *Host) Announce(text string) { h.push(operator, 0, game.Announce{Text: text}) }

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
	h.releaseActivity()
	return h.flusher.Durable().Drain, nil
}
