package admin

import (
	"context"

	"driftlands/internal/game/content"
)

// A ReloadResult says which packs a reload has changed, what it did not take, and what the new run warns of.
type ReloadResult struct {
	Packs []content.PackChange `json:"packs"`
	// NeedsRestart names the settings that have changed, and keep their old values until the process is restarted.
	NeedsRestart []string `json:"needsRestart"`
	Warnings     []string `json:"warnings"`
}

func (c *call) reload(ctx context.Context, _ Empty) (ReloadResult, error) {
	result, err := c.Server.Reload(ctx)
	if err == nil {
		c.log().Strs("needsRestart", result.NeedsRestart).Msg("the operator reloaded the settings")
		text := "reloaded the settings, the content and the packs"
		for _, change := range result.Packs {
			text += "; " + change.String()
		}
		c.note("reloaded", Player{}, "%s", text)
	}
	return result, err
}
