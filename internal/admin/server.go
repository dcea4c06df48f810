package admin

import (
	"context"

	"driftlands/internal/game"
	"driftlands/internal/report/health"
	"driftlands/internal/report/metrics"
)

// A Status is how a server is doing.
type Status struct {
	Running   bool   `json:"running" show:"cohost"`
	Version   string `json:"version" show:"cohost"`
	WorldID   string `json:"worldId" show:"cohost"`
	WorldName string `json:"worldName" show:"cohost"`
	URL       string `json:"url" show:"cohost"`
	StartedT  int64  `json:"startedT" show:"cohost"`
	// ContentHash tells a command whether it has loaded the same content as the server.
	ContentHash string `json:"contentHash" show:"cohost"`

	Drain            int64          `json:"drain" show:"cohost"`
	LastDurableDrain int64          `json:"lastDurableDrain" show:"cohost"`
	Tick             metrics.Timing `json:"tick" show:"cohost"`

	PlayersOnline int               `json:"playersOnline" show:"cohost"`
	MaxPlayers    int               `json:"maxPlayers" show:"cohost"`
	Online        []game.PlayerInfo `json:"online" show:"cohost"`
	Tide          []game.PierStatus `json:"tide" show:"cohost"`

	StopsT         int64 `json:"stopsT" show:"cohost"`
	StopsWhenEmpty bool  `json:"stopsWhenEmpty" show:"cohost"`

	health.State `show:"cohost"`
	Warnings     []string         `json:"warnings"`
	Problems     []health.Finding `json:"problems" show:"cohost"`
	Notices      []health.Finding `json:"notices" show:"cohost"`
}

func (s *Service) status(context.Context, Empty) (Status, error) {
	status := s.Server.Status()
	if s.coHost != "" {
		return status.forCoHost(), nil
	}
	return status, nil
}

func (s *Service) tide(context.Context, Empty) ([]game.Forecast, error) {
	return s.World.Forecast(), nil
}

// A SayRequest is a line for everyone's chat.
type SayRequest struct {
	Text string `json:"text"`
}

func (s *Service) say(ctx context.Context, request SayRequest) (SayRequest, error) {
	err := s.applyUnsaved(ctx, game.Announce(request))
	if err == nil {
		s.Log.Info().Msg("the operator said something") // the text is left out, because it may hold an invite
		s.note("said", Player{}, "said something in the chat")
	}
	return request, err
}

// A SaveResult says how much of the run is on disk.
type SaveResult struct {
	LastDurableDrain int64 `json:"lastDurableDrain"`
}

func (s *Service) save(ctx context.Context, _ Empty) (saved SaveResult, err error) {
	s.Log.Info().Msg("the operator asked for a save")
	s.note("saved", Player{}, "asked for a save")
	if err := s.applyUnsaved(ctx, game.Checkpoint{}); err != nil {
		return saved, err
	}
	if saved.LastDurableDrain, err = s.World.Save(ctx); err != nil {
		return saved, err
	}
	return saved, s.saveAccess(ctx)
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

func (s *Service) stop(ctx context.Context, request StopRequest) (StopResult, error) {
	if request.InSecs > 0 && (request.WhenEmpty || request.Cancel) || request.WhenEmpty && request.Cancel {
		return StopResult{}, invalidRequest("give only one of inSecs, whenEmpty and cancel")
	}
	s.Log.Info().Interface("plan", request).Msg("the operator planned the stop")
	switch {
	case request.Cancel:
		s.note("stopCancelled", Player{}, "called off the stop")
	case request == StopRequest{}:
		s.note("stopped", Player{}, "stopped the server")
		s.Activity.Add(s.notes, nil) // now, because the log is closed by the time that Stop returns
		s.notes = nil
	default:
		s.note("stopPlanned", Player{}, "planned a stop")
	}
	return StopResult{request == StopRequest{}, request}, s.Server.Stop(ctx, request)
}
