package admin

import (
	"context"
	"strings"

	"driftlands/internal/config"
	"driftlands/internal/worlds/setup"
)

func (c *call) listSettings(context.Context, Empty) ([]config.Listed, error) {
	return c.Setup.ListSettings(), nil
}

// changeSettings logs no value, because one may be a secret.
func (c *call) changeSettings(ctx context.Context, change setup.Change) (ReloadResult, error) {
	result, err := c.Server.ChangeSettings(ctx, change)
	if err != nil {
		return result, err
	}
	c.Service = c.Server.Service() // a restart has closed the former one's activity log
	c.log().Strs("settings", change.Keys()).Msg("the operator changed settings")
	c.note("settingsChanged", Player{}, "changed the settings: %s", strings.Join(change.Keys(), ", "))
	return result, nil
}
