package postgres

import (
	"context"
	"database/sql"
	"errors"

	"driftlands/internal/persist"
	"driftlands/internal/store/history"
)

// History implements store.Store.
func (w *World) History(ctx context.Context, role history.Role) (*history.History, error) {
	var made int64
	err := w.db.transact(ctx, w.entry.WorldID, w.readMode(), func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, "SELECT last_id FROM histories WHERE world = this_world()").Scan(&made)
	})
	if err != nil {
		return nil, err
	}
	if made == 0 && role == history.Reader {
		return nil, history.ErrNoHistory
	}
	return history.New(historyTables{w}), nil
}

// historyTables is a history.Database.
type historyTables struct{ *World }

func (h historyTables) Read(ctx context.Context, work func(*sql.Tx) error) error {
	return h.db.transact(ctx, h.entry.WorldID, h.readMode(), work)
}

// Write checks the holder's fence last, so that no flush waits for a snapshot to be compressed.
func (h historyTables) Write(ctx context.Context, work func(*sql.Tx) error) error {
	if problem := h.Problem(); errors.Is(problem, persist.ErrLost) {
		return problem
	}
	return h.db.transact(ctx, h.entry.WorldID, writing, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "SELECT FROM histories WHERE world = this_world() FOR NO KEY UPDATE"); err != nil {
			return err
		}
		l := h.lease.Load()
		if err := work(tx); err != nil || l == nil {
			return err
		}
		err := tx.QueryRowContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', $3, true)
			FROM worlds WHERE id = this_world() AND (fence, holder) = ($1, $2) FOR SHARE`,
			l.fence, l.holder, writingLocked.idleLimit).Scan(new(string))
		if errors.Is(err, sql.ErrNoRows) {
			return persist.ErrLost
		}
		return err
	})
}

func (historyTables) SkipUsedIDs(tx *sql.Tx) error {
	_, err := tx.Exec("UPDATE histories SET last_id = greatest(last_id, (SELECT max(id) FROM snapshots)) WHERE world = this_world()")
	return err
}

// CheckRoom always succeeds, because a client cannot see the database's disk.
func (historyTables) CheckRoom(uint64) error { return nil }

func (h historyTables) Size() (bytes int64) {
	_ = h.read(func(tx *sql.Tx) error { // it is only shown
		return tx.QueryRow("SELECT coalesce(sum(length(data)), 0) FROM blobs").Scan(&bytes)
	})
	return bytes
}

func (historyTables) Close() error { return nil }
