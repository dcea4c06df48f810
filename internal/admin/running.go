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

	PlayersOnline   int           `json:"playersOnline"`
	MaxPlayers      int           `json:"maxPlayers"`
	Online          []game.Person `json:"online"`
	Tide            []game.Berth  `json:"tide"`
	ClockBehindSecs int64         `json:"clockBehindSecs"` // how far the machine's clock is behind the world's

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

func (o *Office) status(context.Context, None) (Status, error) {
	status := o.Server.Status()
	status.URL = o.URL
	status.Problems = append(status.Check(), status.Problems...)
	return status, nil
}

func (o *Office) tide(context.Context, None) ([]game.Forecast, error) {
	return o.Server.Forecast(), nil
}

// Words are for everyone's chat.
type Words struct {
	Text string `json:"text"`
}

func (o *Office) say(ctx context.Context, words Words) (Words, error) {
	err := o.order(ctx, game.Announce(words))
	if err == nil {
		o.Log.Info().Msg("the operator said something") // which may well be a link with an invite
	}
	return words, err
}

// Saved is how far the world is on disk.
type Saved struct {
	LastDurableDrain int64 `json:"lastDurableDrain"`
}

func (o *Office) save(ctx context.Context, _ None) (saved Saved, err error) {
	o.Log.Info().Msg("the operator asked for a save")
	if err := o.order(ctx, game.Checkpoint{}); err != nil {
		return saved, err
	}
	if saved.LastDurableDrain, err = o.World.Save(ctx); err != nil {
		return saved, err
	}
	return saved, o.saveAccess(ctx)
}

// A StopPlan has at most one field set. With none, the stop is now. It replaces any earlier plan.
type StopPlan struct {
	InSecs    int64 `json:"inSecs,omitzero" min:"1" max:"604800"`
	WhenEmpty bool  `json:"whenEmpty,omitzero"`
	Cancel    bool  `json:"cancel,omitzero"`
}

// Stopping says whether the server has stopped already.
type Stopping struct {
	Stopped bool `json:"stopped"`
	StopPlan
}

func (o *Office) stop(ctx context.Context, plan StopPlan) (Stopping, error) {
	if plan.InSecs > 0 && (plan.WhenEmpty || plan.Cancel) || plan.WhenEmpty && plan.Cancel {
		return Stopping{}, mistake("give only one of inSecs, whenEmpty and cancel")
	}
	o.Log.Info().Interface("plan", plan).Msg("the operator planned the stop")
	return Stopping{plan == StopPlan{}, plan}, o.Server.Stop(ctx, plan)
}
