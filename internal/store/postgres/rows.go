package postgres

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"driftlands/internal/persist"
	"driftlands/internal/store/sqltx"
)

// pageRows is the most rows in one statement, so that a world of any size stays within the time-out.
const pageRows = 5000

// eachRow visits the rows of a world in no order, all from one moment. A value is valid only during its visit.
func eachRow(tx *sql.Tx, visit func(id persist.RowID, value []byte) error) error {
	_, err := tx.Exec(`DECLARE pages NO SCROLL CURSOR FOR
		SELECT table_id, key, value FROM world_rows WHERE world = this_world()`)
	var id persist.RowID
	var name, key, value sql.RawBytes
	for n := pageRows; n == pageRows && err == nil; {
		n = 0
		err = sqltx.ForEachRow(context.Background(), tx, []any{&name, &key, &value}, func() error {
			n++
			id.Key = string(key)
			if id.Table != string(name) { // comparing saves an allocation for each row
				id.Table = string(name)
			}
			return visit(id, value)
		}, fmt.Sprint("FETCH ", pageRows, " FROM pages"))
	}
	return err
}

const (
	upsertRows = `INSERT INTO world_rows (table_id, key, value) SELECT * FROM unnest($1::bytea[], $2::bytea[], $3::bytea[])
		ON CONFLICT (world, table_id, key) DO UPDATE SET value = excluded.value`
	// Written as a join, this would read the whole world whenever the planner has no statistics of it.
	deleteRows = `DELETE FROM world_rows WHERE ctid = ANY (ARRAY(
		SELECT (SELECT ctid FROM world_rows WHERE (world, table_id, key) = (this_world(), gone.table_id, gone.key))
		FROM unnest($1::bytea[], $2::bytea[]) AS gone (table_id, key)))`
)

func allRows(save *persist.Document) persist.Rows {
	rows := persist.Rows{}
	for _, t := range save.Tables {
		for row := range t.Rows {
			rows[persist.RowID{Table: t.Name, Key: row.Key}] = row.JSON
		}
	}
	return rows
}

// putRows writes rows, and deletes those that are nil.
func putRows(tx *sql.Tx, rows persist.Rows) (err error) {
	for page := range slices.Chunk(slices.Collect(maps.Keys(rows)), pageRows) {
		var put, gone struct{ tables, keys, values [][]byte }
		for _, id := range page {
			batch := &put
			if rows[id] == nil {
				batch = &gone
			}
			batch.tables = append(batch.tables, []byte(id.Table))
			batch.keys = append(batch.keys, []byte(id.Key))
			batch.values = append(batch.values, rows[id])
		}
		if err == nil && put.keys != nil {
			_, err = tx.Exec(upsertRows, put.tables, put.keys, put.values)
		}
		if err == nil && gone.keys != nil {
			_, err = tx.Exec(deleteRows, gone.tables, gone.keys)
		}
	}
	return err
}

// dropUnchanged takes all the rows that a world should have, and leaves only the writes and deletions that
// are needed. The caller must have locked the world's row, or a late commit could change what was compared.
func dropUnchanged(tx *sql.Tx, rows persist.Rows) error {
	return eachRow(tx, func(id persist.RowID, stored []byte) error {
		if wanted, ok := rows[id]; !ok {
			rows[id] = nil
		} else if bytes.Equal(wanted, stored) {
			delete(rows, id)
		}
		return nil
	})
}
