package worlds

import (
	"context"
	"errors"
	"fmt"

	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A OfflineWorld is a world that takes an operator's orders without a server.
type OfflineWorld struct {
	Maintenance *Maintenance
	Loaded      *Loaded
}

// View returns the world as it is now.
func (s OfflineWorld) View() table.View { return s.Loaded.World.Tables().Peek() }

// Apply runs one drain, in memory.
func (s OfflineWorld) Apply(_ context.Context, order game.Order) (protocol.Result, error) {
	outcome := s.Loaded.World.Step(s.Maintenance.Loader.Now, []protocol.Input{{Seq: 1, Action: order}})
	return outcome.Results[0].Message, nil
}

// Save needs the workshop's lock. A stopped world has no drains to count.
func (s OfflineWorld) Save(ctx context.Context) (int64, error) {
	if _, stated := persist.Versions(s.Loaded.Text); stated != s.Loaded.Header.ConfigVersion {
		return 0, fmt.Errorf("%w, so nothing was changed; run `driftlandsd world migrate` first", persist.ErrVersion)
	}
	if s.Loaded.Report.Tables(table.NewEpoch) != nil {
		return 0, errors.New("nothing was changed, because with these settings the tide would start anew; give the --config-dir that the world is served with")
	}
	return 0, s.Maintenance.replace(ctx, encode(s.Loaded), s.Loaded.Skipped)
}
