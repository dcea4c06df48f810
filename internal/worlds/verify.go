package worlds

import (
	"context"
	"errors"
	"fmt"

	"driftlands/internal/persist"
	"driftlands/internal/persist/history"
)

// Verify checks the save, the previous saves, the access list and every snapshot.
// The access list and the history get a verdict only if something is wrong with them.
func (w *Workshop) Verify(ctx context.Context) ([]persist.Verdict, error) {
	verdicts, err := w.Loader.Verify(w.Store)
	if err != nil {
		return nil, err
	}
	if err := w.CheckAccess(); err != nil {
		verdicts = append(verdicts, persist.Verdict{Path: w.Store.Access().String(), Problem: err.Error()})
	}
	if err := w.checkHistory(ctx); err != nil && !errors.Is(err, history.ErrNone) {
		verdicts = append(verdicts, persist.Verdict{Path: w.Store.String() + "/" + history.FileName, Problem: err.Error()})
	}
	return verdicts, ctx.Err()
}

func (w *Workshop) checkHistory(ctx context.Context) error {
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
