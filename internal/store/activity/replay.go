package activity

import (
	"context"
	"slices"

	"driftlands/internal/drain"
)

// A Gap is entries that led to a save, and that the log does not have.
type Gap struct {
	Entries int64
	// AfterT and BeforeT are the times of the entries around the gap. Each is 0 if there is no such entry.
	AfterT, BeforeT int64
}

// Replay calls visit with each change to the world since a time, and onGap with each gap among them, in order.
// Entries that thinning has left out are a gap only if an undo of player would need them.
func (t Timeline) Replay(ctx context.Context, sinceT int64, player string, visit func(drain.Entry), onGap func(Gap)) error {
	thinnings, err := t.untiled(ctx, drain.Thinned, sinceT)
	var last drain.Entry
	if err == nil && sinceT > 1 {
		err = t.scan(ctx, Filter{UntilT: sinceT - 1, Chat: new(false)}, true, func(e drain.Entry) bool {
			if e.Branch != "" {
				last = e
			}
			return e.Branch == ""
		})
	}
	if err != nil {
		return err
	}

	noteGapBefore := func(position, beforeT int64) {
		explains := func(e drain.Entry) bool {
			return e.Thinning.From <= last.Position+1 && position <= e.Position+1 // e may come after the others of its second
		}
		hasLost := func(e drain.Entry) bool {
			return last.Position < e.Thinning.Lost[player] && e.Thinning.Lost[player] <= position
		}
		missing := position - last.Position - 1
		isExplained := missing <= 0 || last.Position > 0 && slices.ContainsFunc(thinnings, explains)
		if !isExplained || slices.ContainsFunc(thinnings, hasLost) {
			onGap(Gap{max(missing, 1), last.T, beforeT})
		}
	}
	err = t.scan(ctx, Filter{SinceT: sinceT, Chat: new(false)}, false, func(e drain.Entry) bool {
		if e.Position > last.Position {
			noteGapBefore(e.Position, e.T)
			last = e
			visit(e)
		}
		return true
	})
	noteGapBefore(t.Position+1, 0)
	return err
}
