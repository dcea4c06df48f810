package activity

import (
	"context"
	"database/sql"
	"fmt"
)

// A Source is a log that is copied along with its world.
type Source struct {
	Log
	// Warn is told if the log cannot be read. The copy then lacks the rest of it, because
	// no trouble with the log may stand in the way of copying the world.
	Warn func(error)
}

// CopyTo adds the entries to another log, and skips those that it has.
func (s Source) CopyTo(ctx context.Context, to Log) error {
	return s.copy(ctx, func(rows []row, branches Branches) error { return to.add(ctx, rows, branches) })
}

// Export is CopyTo within a transaction of the other log's database.
func (s Source) Export(ctx context.Context, to *sql.Tx) error {
	return s.copy(ctx, func(rows []row, branches Branches) error { return insert(ctx, to, rows, branches) })
}

func (s Source) copy(ctx context.Context, write func([]row, Branches) error) error {
	branches, readErr := s.branches(ctx)
	for id := int64(0); readErr == nil; branches = nil {
		var page []row
		var r row
		readErr = s.query(ctx, append(r.fields(), &id), func() { page = append(page, r) },
			"SELECT "+columns+", id FROM activity WHERE id > $1 ORDER BY id LIMIT $2", id, pageRows)
		if len(page) == 0 {
			break
		}
		if err := write(page, branches); err != nil {
			return err
		}
	}
	if readErr != nil && ctx.Err() == nil {
		s.Warn(fmt.Errorf("the activity log could not be copied in full: %w", readErr))
	}
	return ctx.Err()
}
