package postgres

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"driftlands/internal/persist"
	"driftlands/internal/store"
)

const (
	leaseTime = 10 * time.Second
	leaseSQL  = "interval '10 seconds'"
	// A lease is renewed at the first whole second after renewAfter without a write.
	renewAfter = 2 * time.Second
	// slowAnswer is how long a question about a lease can take without counting as an outage.
	slowAnswer  = 2 * time.Second
	unlockLimit = time.Second
)

// A lease is what one Lock got.
type lease struct {
	fence            int64
	holder, previous string
}

// Lock implements store.Store. After an outage, or a start of the database, a
// lease that was not given back lasts once more, so that its holder can save first.
func (w *World) Lock() error {
	var number int64
	g, began := lease{holder: rand.Text()}, time.Now()
	err := w.db.transact(context.Background(), w.entry.WorldID, writingLocked, func(tx *sql.Tx) error {
		return tx.QueryRow(`UPDATE worlds SET fence = fence + 1, holder = $2, lease_until = clock_timestamp() + `+leaseSQL+`, door = NULL
			WHERE id = this_world() AND (lease_until IS NULL OR $1 AND greatest(lease_until, pg_postmaster_start_time() + `+leaseSQL+`) < now())
			RETURNING fence, commit_number, (SELECT holder FROM worlds WHERE id = this_world())`,
			w.db.noRecentOutage() && time.Since(began) < slowAnswer, g.holder).Scan(&g.fence, &number, &g.previous)
	})
	if errors.Is(err, sql.ErrNoRows) {
		if time.Since(began) >= slowAnswer {
			_ = w.db.observe(context.DeadlineExceeded)
		}
		return fmt.Errorf("%w %s; stop that one first. If it has crashed, its lease ends within %v, and serve --standby waits for that", persist.ErrInUse, w, leaseTime)
	} else if err != nil {
		return err
	}
	w.writing.Lock()
	defer w.writing.Unlock()
	w.lease.Store(&g)
	w.problem.Store(nil)
	w.access = nil // another process may have changed it since an earlier Lock
	w.sent, w.acked, w.ackedAt = number, number, time.Now()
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
		if bug := catchPanic(func() { w.renewIfDue(held) }); bug != nil {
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

// Unlock implements store.Store. It raises the fence against any write that is
// still on its way. If it fails, the lease ends by itself.
func (w *World) Unlock() error {
	if w.stopRenewing == nil {
		return nil
	}
	w.stopRenewing()
	w.stopRenewing = nil
	ctx, cancel := context.WithTimeout(context.Background(), unlockLimit)
	defer cancel()
	return w.db.transact(ctx, w.entry.WorldID, writingLocked, func(tx *sql.Tx) error {
		g := w.lease.Load()
		_, err := tx.ExecContext(ctx, `UPDATE worlds SET fence = fence + 1, lease_until = NULL, door = NULL
			WHERE id = this_world() AND (fence, holder) = ($1, $2)`, g.fence, g.holder)
		return err
	})
}

// Problem implements store.Store.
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

// commit is every write of the holder, and needs the mutex. Its first statement
// checks the fence, renews the lease, and locks the world's row. So it waits for
// an earlier commit that timed out, and one that comes later still is refused.
//
// To find the previous holder named is to find a database that has gone back to
// before the Lock, and that nobody has locked since. The world is then still ours.
func (w *World) commit(work func(*sql.Tx) error) error {
	w.sent++
	err := w.db.transact(context.Background(), w.entry.WorldID, writingLocked, func(tx *sql.Tx) error {
		g, wentBack := w.lease.Load(), false
		err := tx.QueryRow(`UPDATE worlds SET fence = $1, holder = $2, commit_number = $4, lease_until = clock_timestamp() + `+leaseSQL+`
			WHERE id = this_world() AND ((fence, holder) = ($1, $2) AND commit_number < $4 OR holder = $3)
			RETURNING (SELECT commit_number < $5 OR holder = $3 FROM worlds WHERE id = this_world())`,
			g.fence, g.holder, g.previous, w.sent, w.acked).Scan(&wentBack)
		if errors.Is(err, sql.ErrNoRows) {
			return persist.ErrLost
		} else if err != nil {
			return err
		}
		w.behind = w.behind || wentBack
		return work(tx)
	})
	problem := err
	if err == nil {
		if w.acked, w.ackedAt = w.sent, time.Now(); w.behind {
			problem = store.ErrBehind
		}
	}
	w.setProblem(problem)
	return err
}

// PublishEndpoint implements store.Store.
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

// Endpoint implements store.Store.
func (w *World) Endpoint() (text []byte, lapsed bool, err error) {
	err = w.read(func(tx *sql.Tx) error {
		return tx.QueryRow("SELECT door, door IS NOT NULL AND (lease_until > now()) IS NOT TRUE FROM worlds WHERE id = this_world()").Scan(&text, &lapsed)
	})
	return text, lapsed, err
}
