package host

import (
	"cmp"
	"sync"

	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/store/activity"
)

// stagedActivity holds the entries of the drains that are not durable yet. Its mutex is never held during I/O.
type stagedActivity struct {
	mu      sync.Mutex
	drains  []int64 // of each entry
	entries []drain.Entry

	releasing sync.Mutex // keeps the entries in order; the loop never takes it
}

// stageActivity drops entries while saving has long been failing. That leaves a gap in the log.
func (h *Host) stageActivity(entries []drain.Entry, drainNumber int64) {
	s := &h.staged
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range entries {
		if (e.Branch != "" || e.Action == drain.Said) && activity.MayWait(e, len(s.entries)) {
			s.drains = append(s.drains, drainNumber)
			s.entries = append(s.entries, e)
		}
	}
}

// releaseActivity hands the entries that have become durable to the writer. Chat waits only for earlier entries.
func (h *Host) releaseActivity() {
	s := &h.staged
	s.releasing.Lock()
	defer s.releasing.Unlock()
	view, flushedDrain := h.flusher.LastFlushed()

	s.mu.Lock()
	n := 0
	for n < len(s.drains) && (s.drains[n] <= flushedDrain || s.entries[n].Action == drain.Said) {
		n++
	}
	durable := s.entries[:n:n]
	s.drains, s.entries = s.drains[n:], s.entries[n:]
	s.mu.Unlock()

	for i, e := range durable {
		if e.Action == drain.Said {
			durable[i].Detail = h.world.Access.HideSecrets(e.Detail)
		}
	}
	if n > 0 {
		h.Activity.Add(durable, game.LogBranchesIn(view))
	}
}

// logLosses writes what players have destroyed to the server's own log.
// That is at debug level, because a player can do it without end, and the activity log has it too.
func (h *Host) logLosses(entries []drain.Entry) {
	for _, e := range entries {
		if e.Action == drain.Demolished || e.Action == drain.Discarded {
			h.Log.Debug().Str("player", e.Player).Str("name", e.Name).Str("what", cmp.Or(e.ItemID, e.StructureID)).
				Str("instance", cmp.Or(e.Tag, e.InstanceID)).Int64("count", max(e.Count, 1)).Msg("player " + string(e.Action))
		}
	}
}
