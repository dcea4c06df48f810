package worlds

import (
	"context"

	"driftlands/internal/base/disk"
)

// Rename gives a world that has been loaded under the lock another name.
func (m *Maintenance) Rename(ctx context.Context, current *Loaded, name string) error {
	if err := checkStorable(current); err != nil {
		return err
	}
	if err := m.setAside(ctx, current.Skipped); err != nil {
		return err
	}
	current.Encoder.Rename(name)
	return disk.Explain(m.Store.Rename(encode(current)))
}

// Delete removes the world for good. It needs the lock.
func (m *Maintenance) Delete(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.closeHistory()
	return disk.Explain(m.Store.Delete())
}
