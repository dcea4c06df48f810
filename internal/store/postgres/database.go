// Package postgres keeps any number of worlds in one PostgreSQL database, with a database row
// for each row of a save. One process at a time holds a world's lease; see lease.go. No session state
// outlasts a transaction, so a connection pooler works.
//
// In the released schema, the column "frame" holds the save's envelope, and "door" the admin API's endpoint.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"driftlands/internal/store/sqltx"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// callTimeout bounds every connect and every statement, on both ends.
const callTimeout = 5 * time.Second

// A Database is a store.Catalog.
type Database struct {
	pool *sql.DB
	name string

	prepared      atomic.Bool
	mayUpgrade    atomic.Bool
	lacksActivity atomic.Bool // the schema is too old to have the tables of the activity log

	mu            sync.Mutex
	inOutage      bool
	outageEndedAt time.Time
}

var passwords = regexp.MustCompile(`(://[^:@/]*):[^@]*(@)|([?&])(?:ssl)?password=[^&]*&?`)

// Redact returns a URL without its password.
func Redact(url string) string {
	for passwords.MatchString(url) {
		url = strings.TrimRight(passwords.ReplaceAllString(url, "$1$2$3"), "?&")
	}
	return url
}

// Open connects to nothing yet. What url leaves out comes from the PG variables.
func Open(url string) (*Database, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil { // which may quote the password
		_, err = pgx.ParseConfig(Redact(url))
		return nil, cmp.Or(err, errors.New("the password must be percent-encoded, or be given in PGPASSWORD"))
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, callTimeout)
	config.Tracer = statementTimeouts{}
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "driftlandsd")
	config.ValidateConnect = writableAnd(config.ValidateConnect)
	// A ping would have no time-out.
	neverPing := stdlib.OptionShouldPing(func(context.Context, stdlib.ShouldPingParams) bool { return false })
	pool := stdlib.OpenDB(*config, neverPing, stdlib.OptionResetSession(dropIfReadOnly))
	pool.SetConnMaxIdleTime(leaseTime)
	address := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	return &Database{pool: pool, name: "postgres://" + address + "/" + cmp.Or(config.Database, config.User)}, nil
}

func (d *Database) String() string { return d.name }

// Close ends the connections.
func (d *Database) Close() error { return d.pool.Close() }

// statementTimeouts gives every statement a time-out. pgx's tracer is the only hook that also sees COMMIT.
type statementTimeouts struct{}

func (key statementTimeouts) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	return context.WithValue(ctx, key, cancel)
}

func (key statementTimeouts) TraceQueryEnd(ctx context.Context, conn *pgx.Conn, end pgx.TraceQueryEndData) {
	ctx.Value(key).(context.CancelFunc)()
	noteReadOnly(conn.PgConn(), end.Err)
}

// A txMode is a kind of transaction. The database ends a transaction that is idle for longer than idleLimit,
// so that a frozen process cannot hold locks.
type txMode struct {
	sql.TxOptions
	idleLimit   string
	primaryOnly bool
}

var (
	// reading sees one state of the database, which may be a replica.
	reading = txMode{sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, "1min", false}
	// readingPrimary is reading for a process that will write back what it read.
	readingPrimary = txMode{reading.TxOptions, "1min", true}
	// writing gives each statement a new view of the database, so a statement sees what was committed
	// while the one before it waited for a lock.
	writing = txMode{sql.TxOptions{Isolation: sql.LevelReadCommitted}, "1min", true}
	// writingLocked is writing with the world's own row locked, which would keep a standby waiting.
	writingLocked = txMode{writing.TxOptions, "4s", true}
)

const configureTransaction = `SELECT set_config('search_path', 'driftlands', true), set_config('driftlands.world', $1, true),
	set_config('statement_timeout', $2, true), set_config('idle_in_transaction_session_timeout', $3, true),
	CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// transact runs work on one world, and commits. After an error the commit may still have happened.
func (d *Database) transact(ctx context.Context, world string, m txMode, work func(*sql.Tx) error) error {
	if m.primaryOnly {
		ctx = requireWritable(ctx)
	}
	return d.observe(sqltx.Run(ctx, d.pool, m.TxOptions, func(tx *sql.Tx) error {
		timeoutMs := strconv.FormatInt(callTimeout.Milliseconds(), 10)
		if _, err := tx.ExecContext(ctx, configureTransaction, world, timeoutMs, m.idleLimit); err != nil {
			return err
		}
		return work(tx)
	}))
}

// observe classifies the result of a transaction, and notes when an outage begins or ends.
func (d *Database) observe(err error) error {
	outage, err := classify(err)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.inOutage && !outage {
		d.outageEndedAt = time.Now()
	}
	d.inOutage = outage
	return err
}

// noRecentOutage reports whether this process has seen no outage for the length of a lease.
func (d *Database) noRecentOutage() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.inOutage && time.Since(d.outageEndedAt) > leaseTime
}
