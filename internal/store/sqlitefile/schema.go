package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
)

// schemaVersion is the version of a file that has its tables. A new file has the version 0.
const schemaVersion = 1

var (
	// ErrShape means that a file has other tables, indexes, views or triggers than its schema makes.
	ErrShape = errors.New("its tables are not those that driftlandsd makes")
	// ErrVersion means that a file has a later version than this program knows.
	ErrVersion = errors.New("its schema version is unknown")
)

// shapeQuery leaves out only the statistics of ANALYZE.
const shapeQuery = `SELECT coalesce(group_concat(type || ' ' || name || ' ' || coalesce(sql, ''), ';' ORDER BY name), '')
	FROM sqlite_schema WHERE NOT (type = 'table' AND name GLOB 'sqlite_stat[1-4]')`

// shapes caches the shape that a schema makes, by the schema's text.
var shapes sync.Map

// Prepare checks that a file is new, or has the tables that schema makes. With create, a new file gets them.
// It must come before any other query, because a file may come from anyone, and a view or a trigger can do any
// amount of work.
func Prepare(ctx context.Context, tx *sql.Tx, schema string, create bool) (hasTables bool, err error) {
	var version int
	var shape, expected string
	err = tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
	if version == schemaVersion {
		expected, err = shapeOf(ctx, schema)
	} else if version != 0 {
		err = fmt.Errorf("%w: it has version %d, and this server has %d", ErrVersion, version, schemaVersion)
	}
	if err == nil {
		err = tx.QueryRowContext(ctx, shapeQuery).Scan(&shape)
	}
	switch {
	case err != nil:
		return false, err
	case shape != expected:
		return false, ErrShape
	case version == 0 && create:
		_, err = tx.ExecContext(ctx, fmt.Sprint(schema, "PRAGMA user_version = ", schemaVersion))
		return err == nil, err
	}
	return version == schemaVersion, nil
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
