package admin

import (
	"context"

	"driftlands/internal/game"
	"driftlands/internal/metrics"
	"driftlands/internal/worlds"
)

// The calls that are about a running server.

// A Status is how a server is doing.
type Status struct {
	Running   bool   `json:"running"`
	Version   string `json:"version"`
	WorldID   string `json:"worldId"`
	WorldName string `json:"worldName"`
	URL       string `json:"url"`
	StartedT  int64  `json:"startedT"`
	// ContentHash tells a command whether it has loaded the same content as the server.
	ContentHash string `json:"contentHash"`

	Drain   int64          `json:"drain"`
	Ticking bool           `json:"ticking"`
	Tick    metrics.Timing `json:"tick"`

	PlayersOnline   int               `json:"playersOnline"`
	MaxPlayers      int               `json:"maxPlayers"`
	Online          []game.PlayerInfo `json:"online"`
	Tide            []game.PierStatus `json:"tide"`
	ClockBehindSecs int64             `json:"clockBehindSecs"` // how far the machine's clock is behind the world's

	LastDurableDrain int64                `json:"lastDurableDrain"`
	SaveHealthy      bool                 `json:"saveHealthy"`
	SaveProblem      string               `json:"saveProblem"`
	LastSavedT       int64                `json:"lastSavedT"`
	UnsavedMs        int64                `json:"unsavedMs"`
	LoadedBackup     string               `json:"loadedBackup"` // its path, if the start could not use save.json
	Warnings         []string             `json:"warnings"`
	History          worlds.HistoryHealth `json:"history"`
	WebhookProblem   string               `json:"webhookProblem"`

	StopsT         int64 `json:"stopsT"`
	StopsWhenEmpty bool  `json:"stopsWhenEmpty"`

	Problems []Problem `json:"problems"`
}

func (o *Service) status(context.Context, Empty) (Status, error) {
	status := o.Server.Status()
	status.URL = o.URL
	status.Problems = append(status.Check(), status.Problems...)
	return status, nil
}

func (o *Service) tide(context.Context, Empty) ([]game.Forecast, error) {
	return o.Server.Forecast(), nil
}

// SayRequest are for everyone's chat.
type SayRequest struct {
	Text string `json:"text"`
}

func (o *Service) say(ctx context.Context, words SayRequest) (SayRequest, error) {
	err := o.apply(ctx, game.Announce(words))
	if err == nil {
		o.Log.Info().Msg("the operator said something") // which may well be a link with an invite
	}
	return words, err
}

// SaveResult is how far the world is on disk.
type SaveResult struct {
	LastDurableDrain int64 `json:"lastDurableDrain"`
}

func (o *Service) save(ctx context.Context, _ Empty) (saved SaveResult, err error) {
	o.Log.Info().Msg("the operator asked for a save")
	if err := o.apply(ctx, game.Checkpoint{}); err != nil {
		return saved, err
	}
	if saved.LastDurableDrain, err = o.World.Save(ctx); err != nil {
		return saved, err
	}
	return saved, o.saveAccess(ctx)
}

// A StopRequest has at most one field set. With none, the stop is now. It replaces any earlier plan.
type StopRequest struct {
	InSecs    int64 `json:"inSecs,omitzero" min:"1" max:"604800"`
	WhenEmpty bool  `json:"whenEmpty,omitzero"`
	Cancel    bool  `json:"cancel,omitzero"`
}

// StopResult says whether the server has stopped already.
type StopResult struct {
	Stopped bool `json:"stopped"`
	StopRequest
}

func (o *Service) stop(ctx context.Context, plan StopRequest) (StopResult, error) {
	if plan.InSecs > 0 && (plan.WhenEmpty || plan.Cancel) || plan.WhenEmpty && plan.Cancel {
		return StopResult{}, invalidRequest("give only one of inSecs, whenEmpty and cancel")
	}
	o.Log.Info().Interface("plan", plan).Msg("the operator planned the stop")
	return StopResult{plan == StopRequest{}, plan}, o.Server.Stop(ctx, plan)
}
