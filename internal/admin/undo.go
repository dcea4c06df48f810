package admin

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"driftlands/internal/base/display"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

// undoAttempts is how often an undo is planned anew because the player has done something meanwhile.
const undoAttempts = 8

// An UndoRequest names a player, and the span of time in which their actions are to be undone.
type UndoRequest struct {
	Player string `json:"player"`
	SinceT int64  `json:"sinceT" min:"0"`
	UntilT int64  `json:"untilT,omitzero" min:"1"` // 0 for now
}

// An UndoResult says what an undo did, or would do.
type UndoResult struct {
	Player string `json:"player" show:"cohost"`
	Name   string `json:"name" show:"cohost"`
	DryRun bool   `json:"dryRun" show:"cohost"`
	game.UndoReport
	// Snapshot is the world as it was before. It is nil unless something was changed.
	Snapshot *history.Snapshot `json:"snapshot,omitzero" show:"cohost"`
}

func (c *call) previewUndo(ctx context.Context, request UndoRequest) (UndoResult, error) {
	if request.UntilT != 0 && request.UntilT < request.SinceT {
		return UndoResult{}, invalidRequest("the end of that time is before its start")
	}
	p, err := c.findPlayerEver(ctx, request.Player, request.SinceT)
	if err != nil {
		return UndoResult{}, err
	}
	request.Player = p.Key
	report, outcome, err := c.tryUndo(ctx, request, true)
	if err == nil {
		err = refusalOf(outcome)
	}
	return UndoResult{Player: p.Key, Name: p.Name, DryRun: true, UndoReport: report}, err
}

func (c *call) undo(ctx context.Context, request UndoRequest) (UndoResult, error) {
	result, err := c.previewUndo(ctx, request)
	result.DryRun = false
	c.isNoted = true // by the rules, if there is anything to undo
	if err != nil || len(result.Changes) == 0 {
		return result, err
	}
	request.Player = result.Player
	pinned, err := c.snapshot(ctx, history.BeforeUndo, "", true)
	if err != nil {
		return result, fmt.Errorf("nothing was undone, because the present world could not be pinned: %w", err)
	}
	result.Snapshot = &pinned

	ctx = context.WithoutCancel(ctx) // an action that is queued cannot be called back
	outcome := protocol.Result{Error: protocol.CoolingDown}
	for attempt := 0; attempt < undoAttempts && outcome.Error == protocol.CoolingDown; attempt++ {
		if result.UndoReport, outcome, err = c.tryUndo(ctx, request, false); err != nil {
			return result, err
		}
	}
	if outcome.OK {
		c.log().Str("player", result.Player).Str("name", result.Name).Int64("sinceT", request.SinceT).
			Int64("snapshotId", pinned.ID).Msg("the operator undid a player's actions")
	}
	return result, refusalOf(outcome)
}

// tryUndo makes a plan from the log, and runs it in one drain. request.Player must be a key.
func (c *call) tryUndo(ctx context.Context, request UndoRequest, isDryRun bool) (game.UndoReport, protocol.Result, error) {
	timeline, view, err := c.timeline(ctx)
	if err != nil {
		return game.UndoReport{}, protocol.Result{}, err
	}
	newPlan := func() *game.UndoPlan {
		return game.NewUndoPlan(view, request.Player, cmp.Or(request.UntilT, math.MaxInt64))
	}
	plan := newPlan()
	var lastGap *activity.Gap
	var firstT int64 // by when the player may have done something that is not undone
	err = c.Activity.WithoutPruning(ctx, func() error {
		add := func(e drain.Entry) { plan.Add(e) }
		return timeline.Replay(ctx, request.SinceT, request.Player, add, func(gap activity.Gap) {
			firstT = cmp.Or(firstT, plan.FirstT(), max(gap.AfterT, request.SinceT))
			lastGap = &gap
			plan = newPlan() // what came before a gap may have been changed in it
		})
	})
	if err != nil {
		return game.UndoReport{}, protocol.Result{}, err
	}
	plan.Finish()
	report := new(game.UndoReport)
	undo := game.Undo{Plan: plan, Position: timeline.Position, By: c.caller.Name, DryRun: isDryRun, Report: report}
	outcome, err := c.World.Apply(ctx, undo)
	if err != nil {
		return game.UndoReport{}, outcome, err
	}
	if lastGap != nil {
		report.Skipped = append(report.Skipped, describeGap(*lastGap)+". "+c.nameSnapshotBefore(ctx, firstT))
	}
	return *report, outcome, nil
}

func describeGap(gap activity.Gap) string {
	before := cmp.Or(gap.BeforeT, time.Now().Unix())
	span := "before " + display.Time(before)
	if gap.AfterT != 0 {
		span = fmt.Sprintf("between %s and %s", display.Time(gap.AfterT), display.Time(before))
	}
	return fmt.Sprintf("the log has a gap %s (missing entries: %d), so only what follows it is undone", span, gap.Entries)
}

// nameSnapshotBefore says which snapshot is the last from before a time, or else the first after it.
func (c *call) nameSnapshotBefore(ctx context.Context, t int64) string {
	all, err := c.listSnapshots(ctx, Empty{})
	if err != nil || len(all) == 0 {
		return "No snapshot was found that covers the rest"
	}
	slices.SortStableFunc(all, func(a, b history.Snapshot) int { return cmp.Compare(b.CreatedT, a.CreatedT) })
	if i := slices.IndexFunc(all, func(s history.Snapshot) bool { return s.CreatedT < t }); i >= 0 {
		return fmt.Sprintf("Snapshot %d, of %s, is from before the rest", all[i].ID, display.Time(all[i].CreatedT))
	}
	oldest := all[len(all)-1]
	return fmt.Sprintf("Snapshot %d, of %s, is the oldest, and may cover the rest", oldest.ID, display.Time(oldest.CreatedT))
}
