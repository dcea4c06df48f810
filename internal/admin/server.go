package admin

import (
	"context"

	"driftlands/internal/game"
	"driftlands/internal/report/health"
	"driftlands/internal/report/metrics"
)

// A Status is how a server is doing.
type Status struct {
	Running   bool   `json:"running" show:"readonly"`
	Version   string `json:"version" show:"readonly"`
	WorldID   string `json:"worldId" show:"readonly"`
	WorldName string `json:"worldName" show:"readonly"`
	URL       string `json:"url" show:"readonly"`
	StartedT  int64  `json:"startedT" show:"readonly"`
	NowT      int64  `json:"nowT" show:"readonly"`
	// ContentHash tells a command whether it has loaded the same content as the server.
	ContentHash string `json:"contentHash" show:"readonly"`

	Drain            int64          `json:"drain" show:"readonly"`
	LastDurableDrain int64          `json:"lastDurableDrain" show:"readonly"`
	Tick             metrics.Timing `json:"tick" show:"readonly"`

	PlayersOnline int               `json:"playersOnline" show:"readonly"`
	MaxPlayers    int               `json:"maxPlayers" show:"readonly"`
	Online        []game.PlayerInfo `json:"online" show:"readonly"`
	Tide          []game.PierStatus `json:"tide" show:"readonly"`

	StopsT         int64      `json:"stopsT" show:"readonly"`
	StopsWhenEmpty bool       `json:"stopsWhenEmpty" show:"readonly"`
	Countdown      *Countdown `json:"countdown,omitzero" show:"readonly"`

	health.State `show:"readonly"`
	Warnings     []string         `json:"warnings"`
	Problems     []health.Finding `json:"problems" show:"readonly"`
	Notices      []health.Finding `json:"notices" show:"readonly"`
}

func (c *call) status(context.Context, Empty) (Status, error) {
	status := c.Server.Status()
	if c.caller.Role != Operator {
		status.Problems = health.Public(status.Problems)
		status.Notices = health.Public(status.Notices)
	}
	return status, nil
}

func (c *call) tide(context.Context, Empty) ([]game.Forecast, error) {
	return c.World.Forecast(), nil
}

// A SayRequest is a line for everyone's chat.
type SayRequest struct {
	Text string `json:"text" show:"cohost"`
}

func (c *call) say(ctx context.Context, request SayRequest) (SayRequest, error) {
	err := c.applyUnsaved(ctx, game.Announce{Text: request.Text, By: c.caller.Name})
	if err == nil {
		c.log().Msg("the operator said something") // the text is left out, because it may hold an invite
		c.isNoted = true                           // by the rules
	}
	return request, err
}

// A SaveResult says how much of the run is on disk.
type SaveResult struct {
	LastDurableDrain int64 `json:"lastDurableDrain"`
}

func (c *call) save(ctx context.Context, _ Empty) (saved SaveResult, err error) {
	c.log().Msg("the operator asked for a save")
	c.note("saved", Player{}, "asked for a save")
	if err := c.applyUnsaved(ctx, game.Checkpoint{}); err != nil {
		return saved, err
	}
	if saved.LastDurableDrain, err = c.World.Save(ctx); err != nil {
		return saved, err
	}
	return saved, c.saveAccess(ctx)
}

// A StopRequest has at most one field set. An empty request stops the server now.
// A request replaces any stop that was planned before.
type StopRequest struct {
	InSecs    int64 `json:"inSecs,omitzero" min:"1" max:"604800"`
	WhenEmpty bool  `json:"whenEmpty,omitzero"`
	Cancel    bool  `json:"cancel,omitzero"`
}

// A StopResult says whether the server has stopped already.
type StopResult struct {
	Stopped bool `json:"stopped"`
	StopRequest
}

func (c *call) stop(ctx context.Context, request StopRequest) (StopResult, error) {
	if request.InSecs > 0 && (request.WhenEmpty || request.Cancel) || request.WhenEmpty && request.Cancel {
		return StopResult{}, invalidRequest("give only one of inSecs, whenEmpty and cancel")
	}
	c.log().Interface("plan", request).Msg("the operator planned the stop")
	switch {
	case request.Cancel:
		c.note("stopCancelled", Player{}, "called off the stop")
	case request == StopRequest{}:
		c.note("stopped", Player{}, "stopped the server")
		c.addEntries() // now, because the log is closed by the time that Stop returns
	default:
		c.note("stopPlanned", Player{}, "planned a stop")
	}
	return StopResult{request == StopRequest{}, request}, c.Server.Stop(ctx, request)
}
