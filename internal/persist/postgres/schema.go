package postgres

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"strings"

	"driftlands/internal/persist"
)

//go:embed schema-1.sql
var schemaOne string

// schema is the steps to each version from the one before. A released step never changes.
var schema = []string{schemaOne}

// takeTurns lasts until the end of the transaction, so it also works through a pooler. The number is "drift" in ASCII.
const takeTurns = "SELECT pg_advisory_xact_lock(431416764020)"

// prepare brings the schema up to date, once. Any number of processes may do so at the same time.
func (d *Database) prepare(ctx context.Context) error {
	if d.prepared.Load() {
		return nil
	}
	err := d.transact(ctx, "", writing, func(tx *sql.Tx) error {
		if version, err := d.version(ctx, tx); err != nil || version == len(schema) {
			return err
		}
		if _, err := tx.ExecContext(ctx, takeTurns); err != nil {
			return err
		}
		version, err := d.version(ctx, tx) // another may have got there first
		if err != nil || version == len(schema) {
			return err
		}
		steps := strings.Join(schema[version:], "")
		if version == 0 {
			// CREATE SCHEMA IF NOT EXISTS would ask for the right to create one even if it is there.
			steps = `DO $$ BEGIN IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'driftlands') THEN CREATE SCHEMA driftlands; END IF; END $$;
				CREATE TABLE schema_version AS SELECT 0 AS version;` + steps
		}
		if _, err := tx.ExecContext(ctx, steps+fmt.Sprint("UPDATE schema_version SET version = ", len(schema))); err != nil {
			return fmt.Errorf("making the schema driftlands in %s, for which the user must own the database or that schema: %w", d, err)
		}
		return nil
	})
	d.prepared.Store(err == nil)
	return err
}

func (d *Database) version(ctx context.Context, tx *sql.Tx) (version int, err error) {
	var exists bool
	err = tx.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'driftlands' AND tablename = 'schema_version')").Scan(&exists)
	if err == nil && exists {
		err = tx.QueryRowContext(ctx, "SELECT version FROM driftlands.schema_version").Scan(&version)
	}
	if version < 0 || version > len(schema) {
		err = fmt.Errorf("%w: %s has schema version %d and this server has %d; run the newer driftlandsd that wrote it. Nothing was changed",
			persist.ErrVersion, d, version, len(schema))
	}
	return version, err
}
