package admin

import "context"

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
