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

// A Stopped is a world that takes an operator's orders without a server.
type Stopped struct {
	Workshop *Workshop
	Loaded   *Loaded
}

// View returns the world as it is now.
func (s Stopped) View() table.View { return s.Loaded.World.Tables().Peek() }

// Order runs one drain, in memory.
func (s Stopped) Order(_ context.Context, order game.Order) (protocol.Result, error) {
	outcome := s.Loaded.World.Step(s.Workshop.Loader.Now, []protocol.Input{{Seq: 1, Action: order}})
	return outcome.Results[0].Message, nil
}

// Save needs the workshop's lock. A stopped world has no drains to count.
func (s Stopped) Save(ctx context.Context) (int64, error) {
	if _, stated := persist.Versions(s.Loaded.Text); stated != s.Loaded.Header.ConfigVersion {
		return 0, fmt.Errorf("%w, so nothing was changed; run `driftlandsd world migrate` first", persist.ErrVersion)
	}
	if s.Loaded.Report.Tables(table.NewEpoch) != nil {
		return 0, errors.New("nothing was changed, because with these settings the tide would start anew; give the --config-dir that the world is served with")
	}
	return 0, s.Workshop.replace(ctx, encode(s.Loaded), s.Loaded.Skipped)
}
