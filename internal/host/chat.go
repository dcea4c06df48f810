package host

import (
	"context"
	"slices"
	"sync"

	"driftlands/internal/drain"
	"driftlands/internal/protocol"
	"driftlands/internal/store/activity"
)

// recentChatLines is how many lines someone who joins is shown.
const recentChatLines = 20

// RecentChat is the last lines of chat. It outlasts a run.
type RecentChat struct {
	mu    sync.Mutex
	lines []protocol.ChatLine // replaced and never changed, because welcomes share it
}

// Load takes the lines from the activity log. If that cannot be read, the chat starts empty.
func (c *RecentChat) Load(ctx context.Context, log activity.Log) {
	entries, _ := log.LastChat(ctx, recentChatLines)
	c.add(entries)
}

// add takes the chat among some entries, and returns the last lines.
func (c *RecentChat) add(entries []drain.Entry) []protocol.ChatLine {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		if e.Action == drain.Said {
			kept := c.lines[max(len(c.lines)-recentChatLines+1, 0):]
			c.lines = append(slices.Clip(kept), protocol.ChatLine{T: e.T, By: e.Player, Name: e.Name, Text: e.Detail})
		}
	}
	return c.lines
}
