package admin

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"driftlands/internal/base/display"
	"driftlands/internal/game/mapimage"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

// withHistory lends a Maintenance whose history is open. It is open for writing even to read, because a
// reader may open the file without SQLite, and closing it then would drop the locks of the server's own writer.
func withHistory[Result any](
	ctx context.Context, s *Service, work func(*worlds.Maintenance, *history.History) (Result, error),
) (result Result, err error) {
	m := s.Maintenance()
	defer m.Close()
	h, err := m.History(ctx, history.Writer)
	if err != nil {
		return result, err
	}
	result, err = work(m, h)
	if errors.Is(err, history.ErrNoUniqueSnapshot) {
		err = InvalidRequestError{err}
	}
	return result, err
}

func (s *Service) listSnapshots(ctx context.Context, _ Empty) ([]history.Snapshot, error) {
	return withHistory(ctx, s, func(_ *worlds.Maintenance, h *history.History) ([]history.Snapshot, error) {
		return h.List(ctx)
	})
}

// snapshot stores the world with everything that has been confirmed.
func (s *Service) snapshot(ctx context.Context, kind history.Kind, name string, pinned bool) (history.Snapshot, error) {
	if s.Server != nil {
		if _, err := s.World.Save(ctx); err != nil {
			return history.Snapshot{}, err
		}
	}
	return withHistory(ctx, s, func(m *worlds.Maintenance, _ *history.History) (history.Snapshot, error) {
		return m.SnapshotStored(ctx, kind, name, pinned)
	})
}

// A SnapshotRequest asks for a snapshot that is never pruned.
type SnapshotRequest struct {
	Name string `json:"name,omitzero"`
}

func (s *Service) createSnapshot(ctx context.Context, request SnapshotRequest) (history.Snapshot, error) {
	name := strings.TrimSpace(request.Name)
	if err := worlds.CheckSnapshotName(name); request.Name != "" && err != nil {
		return history.Snapshot{}, invalidRequest("the name %w", err)
	}
	made, err := s.snapshot(ctx, history.Manual, name, false)
	if err == nil {
		s.Log.Info().Int64("snapshotId", made.ID).Msg("the operator made a snapshot")
		s.note("snapshotCreated", Player{}, "made snapshot %d", made.ID)
	}
	return made, err
}

// A SnapshotRef names a snapshot to view or restore.
type SnapshotRef struct {
	ID int64 `json:"id" min:"1"`
	// Migrate accepts a snapshot of an older config version.
	Migrate bool `json:"migrate,omitzero"`
}

func planRestore(ctx context.Context, m *worlds.Maintenance, h *history.History, ref SnapshotRef) (*worlds.RestorePlan, error) {
	choose := func(string) (history.Snapshot, error) { return h.Find(ctx, strconv.FormatInt(ref.ID, 10)) }
	return m.PlanRestore(ctx, choose, ref.Migrate)
}

// A SnapshotView is a snapshot, a picture of its home, and what restoring it would change.
type SnapshotView struct {
	Snapshot history.Snapshot `json:"snapshot"`
	Changes  []string         `json:"changes"`
	Map      mapimage.Map     `json:"map"`
}

func (s *Service) viewSnapshot(ctx context.Context, ref SnapshotRef) (SnapshotView, error) {
	done, err := awaitMapTurn(ctx)
	if err != nil {
		return SnapshotView{}, err
	}
	defer done()
	return withHistory(ctx, s, func(m *worlds.Maintenance, h *history.History) (SnapshotView, error) {
		plan, err := planRestore(ctx, m, h, ref)
		if err != nil {
			return SnapshotView{}, err
		}
		picture, err := mapimage.Draw(plan.World().HomeRects())
		return SnapshotView{plan.Snapshot, plan.Changes, picture}, err
	})
}

// A RestoreRequest takes a served world back to a snapshot.
type RestoreRequest struct {
	SnapshotRef
	// InSecs is the length of a countdown that the players see. Ending the request calls the restore off.
	InSecs int64 `json:"inSecs,omitzero" min:"1" max:"3600"`
}

func (s *Service) restoreSnapshot(ctx context.Context, request RestoreRequest) (*worlds.RestorePlan, error) {
	return withHistory(ctx, s, func(m *worlds.Maintenance, h *history.History) (*worlds.RestorePlan, error) {
		plan, err := planRestore(ctx, m, h, request.SnapshotRef)
		if err != nil {
			return nil, err
		}
		order := Restore{Maintenance: m, Plan: plan, InSecs: request.InSecs, StillAllowed: s.checkCoHost}
		order.OnCountdown = func() {
			s.Log.Info().Int64("snapshotId", plan.Snapshot.ID).Int64("inSecs", request.InSecs).Msg("a restore is counting down")
			s.note("countdown", Player{}, "began a countdown of %d s to restore snapshot %d", request.InSecs, plan.Snapshot.ID)
			s.Activity.Add(s.notes, nil)
			s.notes = nil
		}
		if err := s.Runs.Restore(ctx, order); err != nil {
			return nil, err
		}
		s.Log.Info().Int64("snapshotId", plan.Snapshot.ID).Int64("undoId", plan.Undo.ID).Msg("the operator restored a snapshot")
		s.note("restored", Player{}, "%s", DescribeRestore(plan))
		return plan, nil
	})
}

// DescribeRestore is the detail of a restore's entry in the activity log.
func DescribeRestore(plan *worlds.RestorePlan) string {
	text := fmt.Sprintf("took the world back to snapshot %d, of %s", plan.Snapshot.ID, display.Time(plan.Snapshot.CreatedT))
	if plan.Undo != nil {
		text += fmt.Sprintf("; the world before that is snapshot %d", plan.Undo.ID)
	}
	return text
}
