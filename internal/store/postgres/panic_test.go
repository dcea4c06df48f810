package postgres

import (
	"bytes"
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAPanicInATransactionWritesNothingAndBlocksNothing(t *testing.T) {
	s := newSession(t)
	before := s.stored()
	func() {
		defer func() {
			if problem := recover(); problem != "halfway" {
				t.Error("the panic was", problem)
			}
		}()
		_ = s.Store.(*World).write(func(tx *sql.Tx) error {
			must(tx.Exec("DELETE FROM world_rows"))
			panic("halfway")
		})
	}()
	if !bytes.Equal(s.stored(), before) {
		t.Error("half a transaction was committed")
	}
	s.do("store", someWood)
	s.flushStoresAll()
}

func TestAPanicInARenewalIsReportedAndTheWorldIsStillSaved(t *testing.T) {
	s := newSession(t)
	w := s.Store.(*World)
	granted := w.lease.Swap(nil) // a commit panics without a lease
	go w.renew(t.Context())
	for began := time.Now(); !strings.Contains(fmt.Sprint(w.Problem()), "a bug"); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Fatal("the problem is", w.Problem())
		}
	}
	w.lease.Store(granted)
	s.do("store", someWood)
	s.flushStoresAll()
}
