package admin

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"driftlands/internal/backup"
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

func (c *call) listSnapshots(ctx context.Context, _ Empty) ([]history.Snapshot, error) {
	return withHistory(ctx, c.Service, func(_ *worlds.Maintenance, h *history.History) ([]history.Snapshot, error) {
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

func (c *call) createSnapshot(ctx context.Context, request SnapshotRequest) (history.Snapshot, error) {
	name := strings.TrimSpace(request.Name)
	if err := worlds.CheckSnapshotName(name); request.Name != "" && err != nil {
		return history.Snapshot{}, invalidRequest("the name %w", err)
	}
	made, err := c.snapshot(ctx, history.Manual, name, false)
	if err == nil {
		c.log().Int64("snapshotId", made.ID).Msg("the operator made a snapshot")
		c.note("snapshotCreated", Player{}, "made snapshot %d", made.ID)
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
	Snapshot history.Snapshot `json:"snapshot" show:"cohost"`
	Changes  []string         `json:"changes" show:"cohost"`
	Map      mapimage.Map     `json:"map" show:"cohost"`
}

func (c *call) viewSnapshot(ctx context.Context, ref SnapshotRef) (SnapshotView, error) {
	if !mapTurn.Lock(ctx) {
		return SnapshotView{}, ctx.Err()
	}
	defer endMapTurn()
	return withHistory(ctx, c.Service, func(m *worlds.Maintenance, h *history.History) (SnapshotView, error) {
		plan, err := planRestore(ctx, m, h, ref)
		if err != nil {
			return SnapshotView{}, err
		}
		picture, err := mapimage.Draw(plan.World().HomeRects())
		return SnapshotView{plan.Snapshot, plan.Changes, picture}, err
	})
}

// createStoredSnapshot takes what is on disk, so that it works while a server hangs or fails to save.
func (c *call) createStoredSnapshot(ctx context.Context, request SnapshotRequest) (made history.Snapshot, err error) {
	made, err = c.stored.SnapshotStored(ctx, history.Manual, request.Name, false)
	c.note("snapshotCreated", Player{}, "made snapshot %d", made.ID)
	return made, err
}

// pinSnapshot takes a snapshot with the Pinned that it is to have.
func (c *call) pinSnapshot(ctx context.Context, s history.Snapshot) (history.Snapshot, error) {
	h, err := c.stored.History(ctx, history.Writer)
	if err != nil {
		return s, err
	}
	action := "unpinned"
	if s.Pinned {
		action = "pinned"
	}
	c.note(action, Player{}, "%s snapshot %d", action, s.ID)
	return s, h.Pin(ctx, s.ID, s.Pinned)
}

func (c *call) deleteSnapshot(ctx context.Context, s history.Snapshot) (history.Snapshot, error) {
	h, err := c.stored.History(ctx, history.Writer)
	if err != nil {
		return s, err
	}
	c.note("snapshotDeleted", Player{}, "deleted snapshot %d", s.ID)
	return s, h.Delete(ctx, s.ID)
}

func (c *call) restoreStoredSnapshot(ctx context.Context, plan *worlds.RestorePlan) (*worlds.RestorePlan, error) {
	if err := c.stored.Restore(ctx, plan); err != nil {
		return nil, err
	}
	backup.NewTracker(c.stored.Store.BackupState()).NoteRestore(ctx)
	c.noteRestored(plan)
	return plan, nil
}
