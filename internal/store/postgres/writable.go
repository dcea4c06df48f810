package postgres

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A connection stays with the server that it first reached, whatever the address leads to
// later. So a transaction that needs the primary gets only a connection that is known to be
// writable: the pool closes any other and connects again, passing over the URL's read-only hosts.
//
// That is target_session_attrs=read-write for one transaction instead of for the whole pool,
// because copying a world out of a replica must work when the primary is gone.

var errReadOnly = errors.New("the database is a replica or is set to read-only; use the address of a writable primary")

// needsWritable is a key in a context.
type needsWritable struct{}

// knownWritable is a key in a connection's custom data, so that a connection is asked only once.
const knownWritable = "writable"

func requireWritable(ctx context.Context) context.Context {
	return context.WithValue(ctx, needsWritable{}, true)
}

func checkWritable(ctx context.Context, conn *pgconn.PgConn) error {
	if ctx.Value(needsWritable{}) == nil || conn.CustomData()[knownWritable] != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return errReadOnly
	}
	if err == nil {
		conn.CustomData()[knownWritable] = true
	}
	return err
}

// writableAnd checks a new connection, and then applies the URL's own target_session_attrs, if it has any.
func writableAnd(fromURL pgconn.ValidateConnectFunc) pgconn.ValidateConnectFunc {
	return func(ctx context.Context, conn *pgconn.PgConn) error {
		if err := checkWritable(ctx, conn); err != nil || fromURL == nil {
			return err
		}
		return fromURL(ctx, conn)
	}
}

// dropIfReadOnly checks a connection that is about to be used again.
func dropIfReadOnly(ctx context.Context, conn *pgx.Conn) error {
	if checkWritable(ctx, conn.PgConn()) != nil {
		return driver.ErrBadConn
	}
	return nil
}

// noteReadOnly has a connection checked again if its server has turned read-only.
func noteReadOnly(conn *pgconn.PgConn, statementErr error) {
	if hasCode(statementErr, readOnlyTransaction) {
		delete(conn.CustomData(), knownWritable)
	}
}
