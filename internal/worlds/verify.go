package worlds

import (
	"context"
	"errors"
	"fmt"

	"driftlands/internal/persist"
	"driftlands/internal/store/history"
)

// Verify checks the save, the previous saves, the access list and every snapshot.
// The access list and the history get a result only if something is wrong with them.
func (m *Maintenance) Verify(ctx context.Context) ([]persist.VerifyResult, error) {
	results, err := m.Loader.Verify(m.Store)
	if err != nil {
		return nil, err
	}
	if err := m.checkAccess(); err != nil {
		results = append(results, persist.VerifyResult{Path: m.Store.Access().String(), Problem: err.Error()})
	}
	if err := m.checkHistory(ctx); err != nil && !errors.Is(err, history.ErrNoHistory) {
		path := m.Store.String() + "/" + history.FileName
		results = append(results, persist.VerifyResult{Path: path, Problem: err.Error()})
	}
	return results, ctx.Err()
}

func (m *Maintenance) checkHistory(ctx context.Context) error {
	h, err := m.History(ctx, history.Reader)
	if err != nil {
		return err
	}
	all, err := h.List(ctx)
	if err != nil {
		return err
	}
	damaged, _, err := h.Verify(ctx, all)
	if len(damaged) > 0 {
		return fmt.Errorf("%d of %d snapshots are damaged; `driftlandsd snapshot verify` lists them", len(damaged), len(all))
	}
	return err
}
