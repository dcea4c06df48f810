package worlds

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/store/history"
)

// ErrMayBeRunning refuses the lock on a world whose server has stopped renewing its lease.
var ErrMayBeRunning = fmt.Errorf("%w, or had it and did not stop cleanly. That server may be running and only cut off "+
	"from the database, and a change now would lose its unsaved play", persist.ErrInUse)

// Maintenance does an operator's work on one stored world, such as a snapshot, a restore or a copy.
// It opens the history when that is first needed. Close releases the history and the lock.
type Maintenance struct {
	Store   store.Store
	Loader  Loader
	Version string // of this program, which snapshots record
	// Force makes Lock take the world from a server whose lease has expired.
	Force    bool
	Progress func(stage string)
	Warn     func(error)

	locked      bool
	history     *history.History
	historyRole history.Role
}

// Another returns a Maintenance of the same world that holds nothing yet.
func (m *Maintenance) Another() *Maintenance {
	return &Maintenance{Store: m.Store, Loader: m.Loader, Version: m.Version, Force: m.Force, Progress: m.Progress, Warn: m.Warn}
}

// Lock must come before anything that replaces the save or the access list.
func (m *Maintenance) Lock() error {
	if m.locked {
		return nil
	}
	if _, leaseExpired, _ := m.Store.Endpoint(); leaseExpired && !m.Force {
		return ErrMayBeRunning
	}
	err := m.Store.Lock()
	m.locked = err == nil
	return err
}

// Close releases the history and the lock.
func (m *Maintenance) Close() {
	m.closeHistory()
	if m.locked {
		_ = m.Store.Unlock()
	}
}

func (m *Maintenance) closeHistory() {
	if m.history != nil {
		_ = m.history.Close()
		m.history = nil
	}
}

// History opens the world's history. A Writer that has the lock also replaces an unusable history.
// Asking for a higher role than before closes the history that was returned then.
func (m *Maintenance) History(ctx context.Context, role history.Role) (*history.History, error) {
	if m.history != nil && m.historyRole >= role {
		return m.history, nil
	}
	m.closeHistory()
	if m.locked && role == history.Writer {
		role = history.LockHolder
	}
	m.Progress("checking the history")
	h, err := m.Store.History(ctx, role)
	if err != nil {
		return nil, err
	}
	if h.SetAside != nil {
		m.Warn(h.SetAside)
	}
	h.Progress = m.Progress
	m.history = h
	m.historyRole = role
	return h, nil
}

// Load loads the world as a start would, but writes nothing. With migrate, it accepts an older config version.
func (m *Maintenance) Load(migrate bool) (*Loaded, error) {
	m.Progress("loading the world")
	loader := m.Loader
	loader.Migrate = migrate
	loaded, err := loader.Load(m.Store)
	if err != nil {
		return nil, err
	}
	for _, damage := range loaded.Skipped {
		m.Warn(fmt.Errorf("using %s, because %w", loaded.From, damage.Problem))
	}
	return loaded, nil
}

// checkAccess returns the error that the access list would cause at a start.
func (m *Maintenance) checkAccess() error {
	_, err := access.Read(m.Store.Access(), zerolog.Nop())
	return err
}

// LoadSnapshot is Load for a snapshot, at the time when it was made. The history must be open.
func (m *Maintenance) LoadSnapshot(ctx context.Context, s history.Snapshot, migrate bool) (*Loaded, error) {
	save, err := m.history.Read(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	loader := m.Loader
	loader.Migrate = migrate
	loader.Now = s.CreatedT
	return loader.Decode(save)
}

// Snapshot stores a save as it was read, before any reconciling.
func (m *Maintenance) Snapshot(
	ctx context.Context, of *Loaded, kind history.Kind, name string, pinned bool,
) (history.Snapshot, error) {
	h, err := m.History(ctx, history.Writer)
	if err != nil {
		return history.Snapshot{}, err
	}
	s := history.Snapshot{
		Kind:     kind,
		Name:     name,
		Pinned:   pinned,
		CreatedT: m.Loader.Now,
		WorldID:  string(of.Header.WorldID),
		Server:   m.Version,
	}
	if of.World != nil {
		s.Summary = backup.Summarize(of.World.Tables().Peek())
	}
	return h.Add(ctx, s, of.Document, history.Retention{})
}

// SnapshotStored makes a snapshot of the save as it is in the store. If the history is corrupt, and
// no server has the world, it takes the lock so that the history can be replaced.
func (m *Maintenance) SnapshotStored(ctx context.Context, kind history.Kind, name string, pinned bool) (history.Snapshot, error) {
	loaded, err := m.Load(true)
	if err != nil {
		return history.Snapshot{}, err
	}
	if _, err := m.History(ctx, history.Writer); err != nil && errors.Is(m.Lock(), persist.ErrInUse) {
		return history.Snapshot{}, err
	}
	return m.Snapshot(ctx, loaded, kind, name, pinned)
}

// replace is the last step of everything that changes the save. It deletes nothing: it sets damaged
// files aside, and a caller that takes anything out of the world has pinned a snapshot first.
func (m *Maintenance) replace(ctx context.Context, save *persist.Document, damaged []persist.Damage) error {
	if err := m.setAside(ctx, damaged); err != nil {
		return err
	}
	m.Progress("writing the save")
	return disk.Explain(m.Store.Overwrite(save))
}

// setAside is also the last moment at which a change can be cancelled.
func (m *Maintenance) setAside(ctx context.Context, damaged []persist.Damage) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, damage := range damaged {
		if damage.Missing {
			continue
		}
		aside, err := m.Store.SetAside(damage.Path, time.Unix(m.Loader.Now, 0))
		if err != nil {
			return disk.Explain(err)
		}
		m.Warn(errors.New("a damaged file is kept as " + aside))
	}
	return nil
}

func encode(l *Loaded) *persist.Document { return l.Encoder.Encode(l.World.Tables().Peek()) }
