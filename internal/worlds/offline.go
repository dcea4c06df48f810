package worlds

import (
	"context"
	"errors"
	"fmt"

	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/store/activity"
	"driftlands/internal/table"
)

// An OfflineWorld takes an operator's actions while no server runs. It implements admin.World.
type OfflineWorld struct {
	Maintenance *Maintenance
	Loaded      *Loaded
	Activity    *activity.Writer

	unsaved []drain.Entry
}

// View returns the world as it is now.
func (w *OfflineWorld) View() table.View { return w.Loaded.World.Tables().Peek() }

// Apply runs one drain, in memory.
func (w *OfflineWorld) Apply(_ context.Context, action game.Action) (protocol.Result, error) {
	outcome := w.Loaded.World.Step(w.Maintenance.Loader.Now, []game.Input{{Seq: 1, Action: action}})
	for _, e := range outcome.Activity {
		if e.Branch != "" {
			w.unsaved = append(w.unsaved, e)
		}
	}
	return outcome.Results[0].Message, nil
}

// Save needs the lock. The last durable drain is always 0, because there is no run.
func (w *OfflineWorld) Save(ctx context.Context) (lastDurableDrain int64, err error) {
	if err := checkStorable(w.Loaded); err != nil {
		return 0, err
	}
	if err := w.Maintenance.replace(ctx, encode(w.Loaded), w.Loaded.Skipped); err != nil {
		return 0, err
	}
	w.Activity.Add(w.unsaved, game.LogBranchesIn(w.View()))
	w.unsaved = nil
	return 0, nil
}

// checkStorable refuses to store a world that the load has changed in a way that the operator has not asked for.
func checkStorable(l *Loaded) error {
	if _, stated := l.Document.Versions(); stated != l.Header.ConfigVersion {
		return fmt.Errorf("%w, so nothing was changed; run `driftlandsd world migrate` first", persist.ErrVersion)
	}
	if l.Report.Tables(table.NewEpoch) != nil {
		return errors.New("nothing was changed, because these tide settings differ from the world's " +
			"and would restart its tide; give the --config-dir that the world is served with")
	}
	return nil
}

// Forecast returns the tide that a start would have now.
func (w *OfflineWorld) Forecast() []game.Forecast {
	return w.Loaded.World.ForecastIn(w.View(), w.Maintenance.Loader.Now)
}

// HomeRects returns what a map of home shows.
func (w *OfflineWorld) HomeRects() []game.MapRect { return w.Loaded.World.HomeRects() }

// FindItem returns the id of the item with this id or name.
func (w *OfflineWorld) FindItem(choice string) (string, error) {
	return w.Loaded.World.FindItem(choice)
}

// ScriptCommands lists the commands that packs have added for the operator. Only a server runs them.
func (w *OfflineWorld) ScriptCommands() []game.ScriptCommand {
	return w.Loaded.World.ScriptCommands(true)
}
