package worlds

import (
	"context"
	"errors"
	"fmt"

	"driftlands/internal/history"
	"driftlands/internal/persist"
)

// Verify checks the save, the previous saves, the access list and every snapshot.
// The access list and the history get a verdict only if something is wrong with them.
func (w *Maintenance) Verify(ctx context.Context) ([]persist.VerifyResult, error) {
	verdicts, err := w.Loader.Verify(w.Store)
	if err != nil {
		return nil, err
	}
	if err := w.CheckAccess(); err != nil {
		verdicts = append(verdicts, persist.VerifyResult{Path: w.Store.Access().String(), Problem: err.Error()})
	}
	if err := w.checkHistory(ctx); err != nil && !errors.Is(err, history.ErrNone) {
		verdicts = append(verdicts, persist.VerifyResult{Path: w.Store.String() + "/" + history.FileName, Problem: err.Error()})
	}
	return verdicts, ctx.Err()
}

func (w *Maintenance) checkHistory(ctx context.Context) error {
	h, err := w.History(ctx, history.Reader)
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
