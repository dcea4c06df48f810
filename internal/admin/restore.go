package admin

import (
	"context"
	"errors"
	"fmt"

	"driftlands/internal/base/display"
	"driftlands/internal/base/parallel"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

// ErrRestoreCancelled ends a restore whose countdown somebody has called off.
var ErrRestoreCancelled = Refusal("the restore was called off")

// A Restore is a restore of a served world that has been planned.
type Restore struct {
	Maintenance *worlds.Maintenance
	// Plan gets its Undo, and its Changes are brought up to date.
	Plan   *worlds.RestorePlan
	InSecs int64
	By     string
	// OnCountdown is called when a countdown begins.
	OnCountdown func()
	// StillAllowed is asked during the countdown, and after it.
	StillAllowed func() error
}

// A Countdown is a restore that is to come.
type Countdown struct {
	SnapshotID int64  `json:"snapshotId" show:"readonly"`
	SnapshotT  int64  `json:"snapshotT" show:"readonly"`
	EndsT      int64  `json:"endsT" show:"readonly"`
	By         string `json:"by" show:"cohost"`
}

// A RestoreRequest takes a served world back to a snapshot.
type RestoreRequest struct {
	SnapshotRef
	// InSecs is the length of a countdown that the players see. Ending the request calls the restore off.
	InSecs int64 `json:"inSecs,omitzero" min:"1" max:"3600"`
	// Detach ends the request when the countdown begins, and lets that go on.
	Detach bool `json:"detach,omitzero"`
}

func (c *call) restoreSnapshot(ctx context.Context, request RestoreRequest) (*worlds.RestorePlan, error) {
	if !request.Detach || request.InSecs == 0 {
		return c.restore(ctx, request, func(*worlds.RestorePlan) {})
	}
	detached := *c
	c.isNoted, c.isLogged = true, true
	begun, ended := make(chan *worlds.RestorePlan, 1), make(chan error, 1)
	go func() {
		ended <- parallel.CatchBug(func() error {
			defer detached.addEntries()
			_, err := detached.restore(context.WithoutCancel(ctx), request, func(plan *worlds.RestorePlan) {
				begun <- &worlds.RestorePlan{Snapshot: plan.Snapshot, Changes: plan.Changes}
			})
			return err
		})
	}()
	select {
	case plan := <-begun:
		return plan, nil
	case err := <-ended:
		return nil, err
	}
}

func (c *call) restore(
	ctx context.Context, request RestoreRequest, onCountdown func(*worlds.RestorePlan),
) (*worlds.RestorePlan, error) {
	return withHistory(ctx, c.Service, func(m *worlds.Maintenance, h *history.History) (*worlds.RestorePlan, error) {
		plan, err := planRestore(ctx, m, h, request.SnapshotRef)
		if err != nil {
			return nil, err
		}
		id, t := plan.Snapshot.ID, plan.Snapshot.CreatedT
		hasBegun := false
		order := Restore{Maintenance: m, Plan: plan, InSecs: request.InSecs, By: c.caller.Name, StillAllowed: c.checkCoHost}
		order.OnCountdown = func() {
			hasBegun = true
			c.log().Int64("snapshotId", id).Int64("inSecs", request.InSecs).Msg("a restore is counting down")
			c.noteRestore("countdown", id, t, fmt.Sprintf("began a countdown of %d s to restore snapshot %d", request.InSecs, id))
			c.addEntries()
			onCountdown(plan)
		}

		switch err = c.Server.Restore(ctx, order); {
		case err == nil:
			c.log().Int64("snapshotId", id).Int64("undoId", plan.Undo.ID).Msg("the operator restored a snapshot")
			c.noteRestored(plan)
			return plan, nil
		case !hasBegun, errors.Is(err, ErrRestoreCancelled): // whoever called it off has logged that
		case ctx.Err() != nil:
			c.noteCancelled(id, t)
		default:
			c.log().Int64("snapshotId", id).Err(err).Msg("a restore failed after its countdown had begun")
			c.noteRestore("restoreFailed", id, t, fmt.Sprintf("could not restore snapshot %d", id))
		}
		c.addEntries()
		return nil, err
	})
}

func (c *call) cancelRestore(context.Context, Empty) (Countdown, error) {
	countdown, ok := c.Server.CancelRestore()
	if !ok {
		return countdown, Refusal("no restore is counting down: it has begun, or has been called off already")
	}
	c.noteCancelled(countdown.SnapshotID, countdown.SnapshotT)
	return countdown, nil
}

func (c *call) noteCancelled(id, t int64) {
	c.log().Int64("snapshotId", id).Msg("a restore was called off")
	c.noteRestore("restoreCancelled", id, t, fmt.Sprintf("called off the restore of snapshot %d", id))
}

func (c *call) noteRestored(plan *worlds.RestorePlan) {
	id, t := plan.Snapshot.ID, plan.Snapshot.CreatedT
	c.noteRestore("restored", id, t, fmt.Sprintf("took the world back to snapshot %d, of %s", id, display.Time(t)))
	if plan.Undo != nil {
		entry := &c.entries[len(c.entries)-1]
		entry.Detail += fmt.Sprintf("; the world before that is snapshot %d", plan.Undo.ID)
		entry.UndoSnapshotID = plan.Undo.ID
	}
}

// noteRestore is note for an action that concerns the restore of a snapshot.
func (c *call) noteRestore(action string, snapshotID, snapshotT int64, text string) {
	c.note(action, Player{}, "%s", text)
	entry := &c.entries[len(c.entries)-1]
	entry.SnapshotID = snapshotID
	entry.SnapshotT = snapshotT
}
