package activity

import (
	"context"
	"database/sql"
	"time"
)

// Limits bound a log.
type Limits struct{ Days, Entries int64 }

// Prune deletes the oldest entries until the log is within its limits.
func (l Log) Prune(ctx context.Context, limits Limits, now time.Time) error {
	// Every entry up to and including this time and id goes.
	lastT, lastID := now.Unix()-limits.Days*86400, int64(0)
	var t, id int64
	err := l.query(ctx, []any{&t, &id}, func() {
		if t >= lastT {
			lastT, lastID = t, id
		}
	}, "SELECT t, id FROM activity ORDER BY t DESC, id DESC LIMIT 1 OFFSET $1", limits.Entries)

	for deleted := int64(pageRows); err == nil && deleted == pageRows; {
		err = l.Write(ctx, func(tx *sql.Tx) error {
			result, err := tx.ExecContext(ctx, `DELETE FROM activity WHERE id IN
				(SELECT id FROM activity WHERE (t, id) <= ($1, $2) ORDER BY t, id LIMIT $3)`, lastT, lastID, pageRows)
			if err == nil {
				deleted, err = result.RowsAffected()
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	// An empty branch still links its neighbours, unless it has no known parent.
	return l.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM activity_branches WHERE parent NOT IN (SELECT id FROM activity_branches)
			AND NOT EXISTS (SELECT 1 FROM activity WHERE branch = activity_branches.id)`)
		return err
	})
}
