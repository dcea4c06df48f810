// Package activity keeps the activity log: who did what, where and when. It is in an SQLite file in the world's
// folder, or in the PostgreSQL database that holds the world.
//
// The log is no journal. A load never reads it, and it may have gaps. A save names the branch and the position of its
// last entry, so the entries that a restore took back stay in the log, and are only hidden from that save.
package activity

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/drain"
	"driftlands/internal/store/sqltx"
)

// ErrNoLog is what a Database's Read returns if nothing has ever been written.
var ErrNoLog = errors.New("this world has no activity log yet")

// A Database holds the SQL tables activity and activity_branches of one world.
type Database = sqltx.Database

// A Log is one world's activity log. It keeps nothing open, and any process may read it and add to it.
type Log struct{ Database }

// Branches are branches of the log, by id.
type Branches = map[string]drain.Branch

// A row is an entry as it is stored. Its branch and position are unique, so that adding it twice does no harm.
type row struct {
	branch     string
	position   int64
	t          int64
	player     string
	x, y       sql.NullInt64
	formerName []byte
	entry      []byte
}

const (
	columns = "branch, position, t, player, x, y, former_name, entry"
	// chatBranch is in the column "branch" of each line of chat, so that a query can tell chat from the rest.
	chatBranch = "chat"
	// rowsPerInsert saves round trips to a database server.
	rowsPerInsert = 20
	// pageRows keeps each transaction short, so that a long read or prune holds up no writer.
	pageRows = 2000
)

func (r *row) fields() []any {
	return []any{&r.branch, &r.position, &r.t, &r.player, &r.x, &r.y, &r.formerName, &r.entry}
}

func rowOf(e drain.Entry) row {
	r := row{branch: e.Branch, position: e.Position, t: e.T, player: e.Player}
	if e.Branch == "" {
		r.position = rand.Int64()
	}
	if e.Action == drain.Said {
		r.branch = chatBranch
	}
	if e.Tile != nil {
		r.x = sql.NullInt64{Int64: e.X, Valid: true}
		r.y = sql.NullInt64{Int64: e.Y, Valid: true}
	}
	if e.FormerName != "" {
		r.formerName = []byte(e.FormerName)
	}
	r.entry, _ = json.Marshal(e, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // nothing else can fail
	return r
}

// Add stores entries, and the branches that they belong to.
func (l Log) Add(ctx context.Context, entries []drain.Entry, branches Branches) error {
	rows := make([]row, len(entries))
	for i, e := range entries {
		rows[i] = rowOf(e)
	}
	return l.add(ctx, rows, branches)
}

func (l Log) add(ctx context.Context, rows []row, branches Branches) error {
	return l.Write(ctx, func(tx *sql.Tx) error { return insert(ctx, tx, rows, branches) })
}

func insert(ctx context.Context, tx *sql.Tx, rows []row, branches Branches) error {
	for id, b := range branches {
		_, err := tx.ExecContext(ctx,
			"INSERT INTO activity_branches (id, parent, from_position) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
			id, b.Parent, b.From)
		if err != nil {
			return err
		}
	}
	for some := range slices.Chunk(rows, rowsPerInsert) {
		var args sqltx.Arguments
		var tuples []string
		for i := range some {
			tuples = append(tuples, "("+args.Add(some[i].fields()...)+")")
		}
		statement := "INSERT INTO activity (" + columns + ") VALUES " + strings.Join(tuples, ", ") + " ON CONFLICT DO NOTHING"
		if _, err := tx.ExecContext(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// query calls visit after scanning each row of a query into fields. A log that does not exist has no rows.
func (l Log) query(ctx context.Context, fields []any, visit func(), query string, args ...any) error {
	err := l.Read(ctx, func(tx *sql.Tx) error {
		return sqltx.ForEachRow(ctx, tx, fields, func() error {
			visit()
			return nil
		}, query, args...)
	})
	if errors.Is(err, ErrNoLog) {
		return nil
	}
	return err
}

// branches returns every branch that the log knows. Their To is not set, because only a save says where a branch ends.
func (l Log) branches(ctx context.Context) (Branches, error) {
	all := Branches{}
	var id string
	var b drain.Branch
	err := l.query(ctx, []any{&id, &b.Parent, &b.From}, func() { all[id] = b },
		"SELECT id, parent, from_position FROM activity_branches")
	return all, err
}
