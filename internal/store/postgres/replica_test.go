package postgres

import (
	"bytes"
	"errors"
	"testing"

	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/store/postgres/pgtest"
	"driftlands/internal/worlds"
)

func TestNoConnectionStaysOnAReplicaOrLoadsFromOne(t *testing.T) {
	t.Parallel()
	primary := pgtest.Start(t)
	must(worlds.Create(t.Context(), connect(t, primary.URL()), worlds.CreateOptions{}, loader()))
	replica := primary.StartReplica()
	replica.StopFollowing()
	address := pgtest.NewAddress(t, primary)
	w := theWorld(connect(t, address.URL()))
	check(t, w.Lock())
	w.(*World).stopRenewing() // so that no renewal replaces the connection
	check(t, w.Overwrite(parse(golden())))
	h := must(w.History(t.Context(), history.LockHolder))

	for name, job := range map[string]func() error{
		"a snapshot": func() error {
			_, err := h.Add(t.Context(), history.Snapshot{Kind: history.Manual}, parse(golden()), history.Retention{})
			return err
		},
		"a load": func() error {
			loaded, err := loader().Load(w)
			if err == nil && !bytes.Equal(loaded.Document.Text(), golden()) {
				return errors.New("it read an older world")
			}
			return err
		},
	} {
		address.PointAt(replica)
		address.HangUp()
		for range 2 { // the first try may only find the connection closed
			if err := job(); !errors.Is(err, store.ErrUnavailable) {
				t.Errorf("%s on the replica: %v", name, err)
			}
		}
		address.PointAt(primary)
		if err := job(); err != nil {
			t.Errorf("%s, with the address back at the primary: %v", name, err)
		}
	}
}

func TestAWriterSkipsTheReadOnlyHostsOfAURL(t *testing.T) {
	t.Parallel()
	first := pgtest.Start(t)
	must(worlds.Create(t.Context(), connect(t, first.URL()), worlds.CreateOptions{}, loader()))
	second := first.StartReplica()
	w := theWorld(connect(t, pgtest.URL(second.Address, first.Address)))
	check(t, w.Lock())
	w.(*World).stopRenewing()

	// A planned switchover, in which the old primary keeps its connections.
	first.Set("default_transaction_read_only", "on")
	second.CatchUp(first)
	second.Promote()
	if err := w.Overwrite(parse(golden())); !errors.Is(err, store.ErrUnavailable) {
		t.Fatal(err)
	}
	check(t, w.Overwrite(parse(golden())))
	if !bytes.Equal(storedText(theWorld(connect(t, second.URL()))), golden()) {
		t.Error("the new primary lacks the save")
	}
}
