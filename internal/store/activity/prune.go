package activity

import (
	"context"
	"database/sql"
)

const (
	daySecs = 86400
	// recentDays is how many days before the newest one a full log protects from other players' spam.
	recentDays = 7
)

// Limits bound a log. Days counts the days that have entries, before the newest one.
// So no clock is read, and a jump of the clock costs one day.
type Limits struct{ Days, Entries int64 }

// Prune deletes what is too old, and thins the rest until the log is within its limits.
func (l Log) Prune(ctx context.Context, limits Limits) error {
	var days []int64 // the newest first
	var day, count int64
	err := l.query(ctx, []any{&day}, func() { days = append(days, day) },
		"SELECT DISTINCT t / 86400 AS number FROM activity ORDER BY number DESC LIMIT $1", limits.Days+1)
	if err != nil || len(days) == 0 {
		return err
	}
	if err := l.deleteBefore(ctx, days[len(days)-1]*daySecs); err != nil {
		return err
	}

	err = l.query(ctx, []any{&count}, func() {}, "SELECT count(*) FROM activity")
	if err == nil && count > limits.Entries {
		err = l.thin(ctx, int(limits.Entries), days[min(recentDays, len(days)-1)]*daySecs)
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

// deleteBefore spares the last entry that has a position. That shows a replay that nothing is missing after its time.
func (l Log) deleteBefore(ctx context.Context, t int64) error {
	var spared int64
	err := l.query(ctx, []any{&spared}, func() {},
		"SELECT id FROM activity WHERE t < $1 AND branch NOT IN ('', $2) ORDER BY t DESC, id DESC LIMIT 1", t, chatBranch)
	for deleted := int64(pageRows); err == nil && deleted == pageRows; {
		err = l.Write(ctx, func(tx *sql.Tx) error {
			result, err := tx.ExecContext(ctx, `DELETE FROM activity WHERE id IN
				(SELECT id FROM activity WHERE t < $1 AND id <> $2 ORDER BY t, id LIMIT $3)`, t, spared, pageRows)
			if err == nil {
				deleted, err = result.RowsAffected()
			}
			return err
		})
	}
	return err
}
