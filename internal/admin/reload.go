package admin

import (
	"context"

	"driftlands/internal/worlds"
)

// A Restore is a restore of a served world that has been planned.
type Restore struct {
	Maintenance *worlds.Maintenance
	// Plan gets its Undo, and its Changes are brought up to date.
	Plan   *worlds.RestorePlan
	InSecs int64
	// OnCountdown is called when a countdown begins.
	OnCountdown func()
	// StillAllowed is asked during the countdown, and after it.
	StillAllowed func() error
}

// A ReloadResult says what a reload did not take, and what the new run warns of.
type ReloadResult struct {
	// NeedsRestart names the settings that have changed, and keep their old values until the process is restarted.
	NeedsRestart []string `json:"needsRestart"`
	Warnings     []string `json:"warnings"`
}

func (c *call) reload(ctx context.Context, _ Empty) (ReloadResult, error) {
	result, err := c.Server.Reload(ctx)
	if err == nil {
		c.log().Strs("needsRestart", result.NeedsRestart).Msg("the operator reloaded the settings")
		c.note("reloaded", Player{}, "reloaded the settings, the content and the packs")
	}
	return result, err
}
