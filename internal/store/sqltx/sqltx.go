// Package sqltx runs transactions and queries in the same way on SQLite and on PostgreSQL.
package sqltx

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// A Database holds some SQL tables of one world.
type Database interface {
	// Read runs work in a read-only transaction.
	Read(ctx context.Context, work func(*sql.Tx) error) error
	// Write commits what work does.
	Write(ctx context.Context, work func(*sql.Tx) error) error
}

// Run commits what work does, unless that fails.
func Run(ctx context.Context, db *sql.DB, options sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, &options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // this does nothing after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// ForEachRow calls visit after scanning each row of a query into fields.
func ForEachRow(ctx context.Context, tx *sql.Tx, fields []any, visit func() error, query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Collect returns a copy of value for each row of a query. The fields point into value.
func Collect[T any](ctx context.Context, tx *sql.Tx, value *T, fields []any, query string, args ...any) (all []T, err error) {
	err = ForEachRow(ctx, tx, fields, func() error {
		all = append(all, *value)
		return nil
	}, query, args...)
	return all, err
}

// Arguments are the values of a statement's placeholders.
type Arguments []any

// Add returns the placeholders for some values, with commas.
func (a *Arguments) Add(values ...any) string {
	var placeholders []string
	for _, value := range values {
		*a = append(*a, value)
		placeholders = append(placeholders, fmt.Sprint("$", len(*a)))
	}
	return strings.Join(placeholders, ", ")
}
