package postgres

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"driftlands/internal/base/parallel"
	"driftlands/internal/persist"
	"driftlands/internal/store"
)

const (
	leaseTime = 10 * time.Second
	leaseSQL  = "interval '10 seconds'"
	// A lease is renewed at the first whole second after renewAfter without a write.
	renewAfter = 2 * time.Second
	// slowLockThreshold is how long an attempt to lock can take without counting as an outage.
	slowLockThreshold = 2 * time.Second
	unlockTimeout     = time.Second
)

// A lease is the lock on a world in a database.
//
// A database cannot tell a dead process from one that is cut off or frozen, so the lock expires unless its
// holder renews it. That alone is not safe: a frozen holder could wake up after a takeover, and write. So each
// Lock also raises the world's fencing number, and every write first checks, in its own transaction, that the
// number is still the holder's. A write from an earlier holder then fails with persist.ErrLost.
//
// Every commit renews the lease. An idle holder makes an empty commit.
type lease struct {
	fence          int64
	holder         string // a random id
	previousHolder string
}

// Lock implements store.Locker. After an outage or a restart of the database, an expired lease is
// honoured for one more period, so that a holder that was only cut off can save first.
func (w *World) Lock() error {
	var commitNumber int64
	l := lease{holder: rand.Text()}
	began := time.Now()
	err := w.db.transact(context.Background(), w.entry.WorldID, writingLocked, func(tx *sql.Tx) error {
		mayTakeOver := w.db.noRecentOutage() && time.Since(began) < slowLockThreshold
		return tx.QueryRow(`UPDATE worlds
			SET fence = fence + 1, holder = $2, lease_until = clock_timestamp() + `+leaseSQL+`, door = NULL
			WHERE id = this_world()
			AND (lease_until IS NULL OR $1 AND greatest(lease_until, pg_postmaster_start_time() + `+leaseSQL+`) < now())
			RETURNING fence, commit_number, (SELECT holder FROM worlds WHERE id = this_world())`,
			mayTakeOver, l.holder).Scan(&l.fence, &commitNumber, &l.previousHolder)
	})
	if errors.Is(err, sql.ErrNoRows) {
		if time.Since(began) >= slowLockThreshold {
			_ = w.db.observe(context.DeadlineExceeded)
		}
		return fmt.Errorf("%w %s; stop that process first. If it has crashed, its lease ends within %v, "+
			"and serve --standby waits for that", persist.ErrInUse, w, leaseTime)
	} else if err != nil {
		return err
	}
	w.writing.Lock()
	defer w.writing.Unlock()
	w.lease.Store(&l)
	w.problem.Store(nil)
	w.access = nil // another process may have changed it since an earlier Lock
	w.sent = commitNumber
	w.acked = commitNumber
	w.ackedAt = time.Now()
	var held context.Context
	held, w.stopRenewing = context.WithCancel(context.Background())
	go w.renew(held)
	return nil
}

func (w *World) renew(held context.Context) {
	for ticks := time.Tick(time.Second); !errors.Is(w.Problem(), persist.ErrLost); {
		select {
		case <-held.Done():
			return
		case <-ticks:
		}
		if bug := parallel.Catch(func() { w.renewIfDue(held) }); bug != nil {
			w.setProblem(fmt.Errorf("a bug kept the lease from being renewed, please report it: %w", bug))
		}
	}
}

func (w *World) renewIfDue(held context.Context) {
	w.writing.Lock()
	defer w.writing.Unlock()
	if time.Since(w.ackedAt) > renewAfter && held.Err() == nil {
		_ = w.commit(func(*sql.Tx) error { return nil }) // a failure shows as the problem
	}
}

// Unlock implements store.Locker. It raises the fence against any write that is
// still on its way. If it fails, the lease ends by itself.
func (w *World) Unlock() error {
	if w.stopRenewing == nil {
		return nil
	}
	w.stopRenewing()
	w.stopRenewing = nil
	ctx, cancel := context.WithTimeout(context.Background(), unlockTimeout)
	defer cancel()
	return w.db.transact(ctx, w.entry.WorldID, writingLocked, func(tx *sql.Tx) error {
		l := w.lease.Load()
		_, err := tx.ExecContext(ctx, `UPDATE worlds SET fence = fence + 1, lease_until = NULL, door = NULL
			WHERE id = this_world() AND (fence, holder) = ($1, $2)`, l.fence, l.holder)
		return err
	})
}

// Check implements store.Locker. There is nothing to do, because each renewal of the lease is such a check.
func (w *World) Check() ([]string, error) { return nil, nil }

// Problem implements store.Locker.
func (w *World) Problem() error {
	if problem := w.problem.Load(); problem != nil {
		return *problem
	}
	return nil
}

// setProblem never replaces persist.ErrLost, which is final.
func (w *World) setProblem(problem error) {
	if !errors.Is(w.Problem(), persist.ErrLost) {
		w.problem.Store(&problem)
	}
}

func (w *World) write(work func(*sql.Tx) error) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.commit(work)
}

// commit runs a write of the lease's holder. The caller must hold w.writing.
//
// The first statement checks the fence, renews the lease and locks the world's row. It also raises the commit
// number, so an earlier commit that timed out either lands before this one or is refused.
//
// The database is behind if its commit number is lower than one that it has acknowledged, as after a failover.
// If it even names the previous holder, it has gone back to before our Lock. Nobody else has locked
// the world since, so the world is still ours.
func (w *World) commit(work func(*sql.Tx) error) error {
	w.sent++
	err := w.db.transact(context.Background(), w.entry.WorldID, writingLocked, func(tx *sql.Tx) error {
		var wentBack bool
		l := w.lease.Load()
		err := tx.QueryRow(`UPDATE worlds
			SET fence = $1, holder = $2, commit_number = $4, lease_until = clock_timestamp() + `+leaseSQL+`
			WHERE id = this_world() AND ((fence, holder) = ($1, $2) AND commit_number < $4 OR holder = $3)
			RETURNING (SELECT commit_number < $5 OR holder = $3 FROM worlds WHERE id = this_world())`,
			l.fence, l.holder, l.previousHolder, w.sent, w.acked).Scan(&wentBack)
		if errors.Is(err, sql.ErrNoRows) {
			return persist.ErrLost
		} else if err != nil {
			return err
		}
		w.behind = w.behind || wentBack
		return work(tx)
	})
	if err != nil {
		w.setProblem(err)
		return err
	}
	w.acked = w.sent
	w.ackedAt = time.Now()
	if w.behind {
		w.setProblem(store.ErrBehind)
	} else {
		w.setProblem(nil)
	}
	return nil
}

// PublishEndpoint implements store.EndpointStore.
func (w *World) PublishEndpoint(text []byte) error {
	return w.write(func(tx *sql.Tx) error {
		w.endpoint = text
		return putEndpoint(tx, text)
	})
}

func putEndpoint(tx *sql.Tx, text []byte) error {
	_, err := tx.Exec("UPDATE worlds SET door = $1 WHERE id = this_world()", text)
	return err
}

// Endpoint implements store.EndpointStore.
func (w *World) Endpoint() (text []byte, leaseExpired bool, err error) {
	err = w.read(func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT door, door IS NOT NULL AND (lease_until > now()) IS NOT TRUE
			FROM worlds WHERE id = this_world()`).Scan(&text, &leaseExpired)
	})
	return text, leaseExpired, err
}
