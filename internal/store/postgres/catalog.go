package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/store/sqltx"
)

// List implements store.Catalog.
func (d *Database) List() (all []store.Entry, err error) {
	ctx := context.Background()
	if err := d.prepare(ctx); err != nil {
		return nil, err
	}
	err = d.transact(ctx, "", reading, func(tx *sql.Tx) error {
		all, err = d.list(tx)
		return err
	})
	return all, err
}

func (d *Database) list(tx *sql.Tx) (all []store.Entry, err error) {
	var id, name string
	err = sqltx.ForEachRow(context.Background(), tx, []any{&id, &name}, func() error {
		all = append(all, d.entry(id, name))
		return nil
	}, "SELECT id, name FROM worlds ORDER BY name, id")
	return all, err
}

func (d *Database) entry(id, name string) store.Entry {
	return store.Entry{WorldID: id, WorldName: name, Path: d.name + "/" + id}
}

// IsDefault implements store.Catalog. Many servers may share a database, so none of its worlds is a default.
func (d *Database) IsDefault(store.Entry) bool { return false }

// FindStraySave implements store.Catalog. A database has no wrong place for a save.
func (d *Database) FindStraySave() string { return "" }

// Open implements store.Catalog.
func (d *Database) Open(e store.Entry) store.Store { return &World{db: d, entry: e} }

// Add implements store.Catalog, in one transaction.
// It refuses a name that is taken, because that would keep the other world from starting.
func (d *Database) Add(
	ctx context.Context, choose func([]store.Entry) (*store.NewWorld, error),
) (added store.Entry, err error) {
	if err := d.prepare(ctx); err != nil {
		return added, err
	}
	err = d.transact(ctx, "", writing, func(tx *sql.Tx) error {
		if _, err := tx.Exec(advisoryLock); err != nil {
			return err
		}
		existing, err := d.list(tx)
		if err != nil {
			return err
		}
		n, err := choose(existing)
		if n == nil || err != nil {
			return err
		}
		if err := d.checkActivityTables(); err != nil && n.Activity != nil {
			return err
		}
		hasName := func(e store.Entry) bool { return e.WorldName == n.WorldName }
		if n.WorldName != "" && slices.ContainsFunc(existing, hasName) {
			return fmt.Errorf("%s has a world called %q already; choose another name with --name", d, n.WorldName)
		}
		added = d.entry(n.WorldID, n.WorldName)
		return insert(ctx, tx, n)
	})
	return added, err
}

func insert(ctx context.Context, tx *sql.Tx, n *store.NewWorld) error {
	_, err := tx.Exec(`WITH world AS (
			INSERT INTO worlds (id, name, frame) VALUES (set_config('driftlands.world', $1, true), $2, $3) RETURNING id
		) INSERT INTO histories SELECT id FROM world`, n.WorldID, []byte(n.WorldName), n.Save.Envelope())
	if err == nil {
		err = putRows(tx, allRows(n.Save))
	}
	if err == nil && n.Access != nil {
		err = putFile(tx, access.FileName, n.Access)
	}
	if err == nil && n.BackupState != nil {
		err = putFile(tx, store.BackupStateName, n.BackupState)
	}
	if err == nil && n.Activity != nil {
		err = n.Activity.Export(ctx, tx)
	}
	if err != nil || n.History == nil {
		return err
	}
	if err := n.History.Export(ctx, tx); err != nil {
		return err
	}
	return historyTables{}.SkipUsedIDs(tx)
}
