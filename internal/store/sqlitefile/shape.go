package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
)

// ErrShape means that a file has other tables, indexes, views or triggers than its schema makes.
var ErrShape = errors.New("its tables are not those that driftlandsd makes")

// shapeQuery leaves out only the statistics of ANALYZE.
const shapeQuery = `SELECT coalesce(group_concat(type || ' ' || name || ' ' || coalesce(sql, ''), ';' ORDER BY name), '')
	FROM sqlite_schema WHERE NOT (type = 'table' AND name GLOB 'sqlite_stat[1-4]')`

// shapes caches the shape that a schema makes, by the schema's text.
var shapes sync.Map

// CheckShape compares a file with what the steps of a schema make. It must come before any other
// query, because a file may come from anyone, and a view or a trigger can do any amount of work.
func CheckShape(ctx context.Context, tx *sql.Tx, steps []string) error {
	expected, err := shapeOf(ctx, strings.Join(steps, ""))
	if err != nil {
		return err
	}
	var shape string
	if err := tx.QueryRowContext(ctx, shapeQuery).Scan(&shape); err != nil {
		return err
	}
	if shape != expected {
		return ErrShape
	}
	return nil
}

func shapeOf(ctx context.Context, schema string) (shape string, err error) {
	if cached, ok := shapes.Load(schema); ok {
		return cached.(string), nil
	}
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return "", err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return "", err
	}
	if err := db.QueryRowContext(ctx, shapeQuery).Scan(&shape); err != nil {
		return "", err
	}
	shapes.Store(schema, shape)
	return shape, nil
}
