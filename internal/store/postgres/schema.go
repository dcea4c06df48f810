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

//go:embed schema-2.sql
var schemaTwo string

// schema is the steps to each version from the one before. A released step never changes.
var schema = []string{schemaOne, schemaTwo}

// advisoryLock lasts until the end of the transaction, so it also works through a pooler. The number is "drift" in ASCII.
const advisoryLock = "SELECT pg_advisory_xact_lock(431416764020)"

// createSchema avoids CREATE SCHEMA IF NOT EXISTS, which asks for the right to create a schema even if it is there.
const createSchema = `DO $$ BEGIN
		IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'driftlands') THEN CREATE SCHEMA driftlands; END IF;
	END $$;
	CREATE TABLE driftlands.schema_version AS SELECT 0 AS version;`

// setVersion first gives the table a replica identity. It has no primary key, so a
// publication that includes it would otherwise forbid the update.
const setVersion = `ALTER TABLE schema_version REPLICA IDENTITY FULL;
	UPDATE schema_version SET version = %d`

// AllowUpgrade lets the next List or Add upgrade an older schema. Other processes leave
// that alone, because older servers may be running on the database, and could not start again.
func (d *Database) AllowUpgrade() {
	d.mayUpgrade.Store(true)
	d.prepared.Store(false)
}

// checkActivityTables fails on a schema from before the activity log.
func (d *Database) checkActivityTables() error {
	if d.lacksActivity.Load() {
		return fmt.Errorf("%w: %s has an older schema. Upgrade it with `driftlandsd world migrate`, or by serving a world",
			persist.ErrVersion, d)
	}
	return nil
}

// prepare creates the schema, or upgrades it if that is allowed. If it has nothing to do, a read-only replica will do.
func (d *Database) prepare(ctx context.Context) error {
	if d.prepared.Load() {
		return nil
	}
	var version int
	err := d.transact(ctx, "", reading, func(tx *sql.Tx) (err error) {
		version, err = d.version(ctx, tx)
		return err
	})
	if err == nil && (version == 0 || version < len(schema) && d.mayUpgrade.Load()) {
		version = len(schema)
		err = d.transact(ctx, "", writing, func(tx *sql.Tx) error { return d.upgrade(ctx, tx) })
		if hasCode(err, insufficientPrivilege) {
			err = fmt.Errorf("%w; the user must own the schema and its tables, or the database if the schema is missing", err)
		}
		if err != nil {
			err = fmt.Errorf("setting up the schema driftlands in %s: %w", d, err)
		}
	}
	d.lacksActivity.Store(err == nil && version < 2)
	d.prepared.Store(err == nil)
	return err
}

// upgrade runs the missing steps. Any number of processes may try at the same time.
func (d *Database) upgrade(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, advisoryLock); err != nil {
		return err
	}
	version, err := d.version(ctx, tx) // another process may have got there first
	if err != nil || version == len(schema) {
		return err
	}
	steps := strings.Join(schema[version:], "")
	if version == 0 {
		steps = createSchema + steps
	}
	_, err = tx.ExecContext(ctx, steps+fmt.Sprintf(setVersion, len(schema)))
	return err
}

func (d *Database) version(ctx context.Context, tx *sql.Tx) (version int, err error) {
	var exists bool
	err = tx.QueryRowContext(ctx,
		"SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'driftlands' AND tablename = 'schema_version')").Scan(
		&exists,
	)
	if err == nil && exists {
		err = tx.QueryRowContext(ctx, "SELECT version FROM driftlands.schema_version").Scan(&version)
	}
	if version < 0 || version > len(schema) {
		err = fmt.Errorf(
			"%w: %s has schema version %d and this server has %d; run the newer driftlandsd that wrote it. Nothing was changed",
			persist.ErrVersion, d, version, len(schema))
	}
	return version, err
}
