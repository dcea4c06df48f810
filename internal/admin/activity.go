package admin

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"driftlands/internal/base/parallel"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/game/mapimage"
	"driftlands/internal/store/activity"
	"driftlands/internal/table"
)

const (
	// DefaultActivityLimit is how many entries a request gets if it does not say.
	DefaultActivityLimit = 10_000
	// catchUpTimeout is how long a reader waits for the newest entries to be written.
	catchUpTimeout = 2 * time.Second
)

// An ActivityRequest selects entries of the activity log. The newest Limit of them are returned, oldest first.
type ActivityRequest struct {
	Player string `json:"player,omitzero"`
	SinceT int64  `json:"sinceT,omitzero"`
	UntilT int64  `json:"untilT,omitzero"`
	// X and Y go together, and are the tile that the entries are near.
	X     *int64 `json:"x,omitzero" min:"-1000000" max:"1000000"`
	Y     *int64 `json:"y,omitzero" min:"-1000000" max:"1000000"`
	Chat  *bool  `json:"chat,omitzero"`
	Limit int    `json:"limit,omitzero" min:"1" max:"100000"`
}

// An Entry is an entry of the activity log, in words too.
type Entry struct {
	drain.Entry
	Text   string `json:"text" show:"cohost"`
	Undone bool   `json:"undone,omitzero" show:"cohost"`
}

// timeline returns the log as it leads to the present world, with all that is durable in it if possible.
func (s *Service) timeline(ctx context.Context) (activity.Timeline, table.View, error) {
	view := s.World.View()
	if s.Server != nil {
		catchingUp, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		// After a failure, the newest entries are missing. The status says why.
		_, _ = s.World.Save(catchingUp)
		_ = s.Activity.Flush(catchingUp)
	}
	timeline, err := s.Activity.Log.Timeline(ctx, game.LogBranchesIn(view))
	return timeline, view, err
}

// formerOwners returns the keys of the players who have given up a name.
func (s *Service) formerOwners(ctx context.Context, name string) (keys []string, err error) {
	all, err := s.Activity.Log.FormerNames(ctx)
	for _, former := range all {
		if game.NamesLookAlike(former.Name, strings.TrimSpace(name)) && !slices.Contains(keys, former.Player) {
			keys = append(keys, former.Player)
		}
	}
	return keys, err
}

func (c *call) listActivity(ctx context.Context, request ActivityRequest) ([]Entry, error) {
	filter := activity.Filter{SinceT: request.SinceT, UntilT: request.UntilT, Chat: request.Chat}
	if (request.X == nil) != (request.Y == nil) {
		return nil, invalidRequest("x and y go together")
	} else if request.X != nil {
		filter.Near = &drain.Tile{X: *request.X, Y: *request.Y}
	}
	timeline, view, err := c.timeline(ctx)
	if err != nil {
		return nil, err
	}
	if request.Player != "" {
		if filter.Players, err = c.formerOwners(ctx, request.Player); err != nil {
			return nil, err
		}
		if p, err := c.findPlayer(request.Player); err == nil {
			filter.Players = append(filter.Players, p.Key)
		} else if len(filter.Players) == 0 {
			return nil, err
		}
	}
	entries, err := timeline.List(ctx, filter, cmp.Or(request.Limit, DefaultActivityLimit))
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	undos, err := timeline.Undos(ctx, entries[0].T)
	undone := append(game.OldUndosIn(view), undos...)
	all := make([]Entry, len(entries))
	for i, e := range entries {
		subject := cmp.Or(e.By, e.Name)
		if present := game.NameIn(view, e.Player); e.By == "" && present != "" && present != e.Name {
			subject += " (now " + present + ")"
		}
		all[i] = Entry{e, subject + " " + activity.Describe(e), undone.HaveReversed(e)}
	}
	return all, err
}

// mapTurn lets the process draw one map at a time. A large one takes tens of MB, and a snapshot's far more.
var mapTurn = parallel.NewMutex()

func endMapTurn() {
	debug.FreeOSMemory() // or the next map would be drawn on top of this one's garbage
	mapTurn.Unlock()
}

func (c *call) homeMap(ctx context.Context, _ Empty) (mapimage.Map, error) {
	if !mapTurn.Lock(ctx) {
		return mapimage.Map{}, ctx.Err()
	}
	defer endMapTurn()
	return mapimage.Draw(c.World.HomeRects())
}
