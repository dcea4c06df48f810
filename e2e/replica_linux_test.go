package e2e

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"driftlands/internal/store/postgres/pgtest"
)

// A replicated is a hosted world whose database has a streaming replica, and an address that can lead to either.
type replicated struct {
	hosted
	replica *pgtest.Server
	address *pgtest.Address
}

func TestAReplica(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	for name, test := range map[string]func(replicated){
		"AtTheAddressForAWhileIsLeftAgain":        replicated.isLeftAgain,
		"ThatIsUpToDateIsPromoted":                replicated.isPromotedUpToDate,
		"ThatIsBehindIsPromotedAndGetsEverything": replicated.isPromotedBehind,
		"DoesNotKeepAStandbyButServesARescue":     replicated.keepsNoStandby,
	} {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				h := newHosted(t)
				test(replicated{h, h.db.StartReplica(), pgtest.NewAddress(t, h.db)})
			})
		})
	}
	all.Wait()
}

func (r replicated) serveAtAddress() *daemon {
	return launch(r.t, serveCommand(r.home, "--store", r.address.URL()))
}

func (r replicated) commandAt(db *pgtest.Server, args ...string) *exec.Cmd {
	return hosted{r.t, db, r.home}.operate(args...)
}

// storeWood returns the drain that put one more piece in the chest.
func storeWood(ada player) (drain int64) {
	ada.do("store", aPieceOfWood)
	return ada.Drain
}

func awaitDurable(ada player, drain int64) {
	ada.t.Helper()
	began := time.Now()
	ada.until(func() bool { return ada.Durable >= drain || time.Since(began) > 20*time.Second })
	if ada.Durable < drain {
		ada.t.Fatalf("drain %d does not become durable", drain)
	}
}

// expectUnsaved plays on for some seconds, in which a drain must not be called durable.
func expectUnsaved(ada player, drain, seconds int64) {
	ada.t.Helper()
	ada.until(func() bool { return ada.Durable >= drain || ada.SaveFailing && ada.Drain > drain+seconds*50 })
	if ada.Durable >= drain {
		ada.t.Fatalf("drain %d is called durable", drain)
	}
}

// expectStored copies the world out of a database, and counts the wood in the copy.
func (r replicated) expectStored(db *pgtest.Server, wood int64) {
	r.t.Helper()
	output(r.t, r.commandAt(db, "world", "verify"))
	dataDir := filepath.Join(r.t.TempDir(), "copy")
	output(r.t, r.commandAt(db, "world", "copy", "--to", dataDir))
	d := serve(r.t, dataDir)
	defer d.kill()
	if got := inChest(d.join("Ada")); got != wood {
		r.t.Fatalf("the database has %d wood in the chest, not %d", got, wood)
	}
}

func (r replicated) isLeftAgain() {
	d := r.serveAtAddress()
	ada := d.join("Ada")
	awaitDurable(ada, storeWood(ada))
	r.address.PointAt(r.replica)
	r.address.HangUp()
	stored := storeWood(ada)
	expectUnsaved(ada, stored, 6)
	d.awaitReadyz(http.StatusServiceUnavailable)

	r.address.PointAt(r.db)
	awaitDurable(ada, stored)
	r.expectStored(r.db, 2)
	d.awaitReadyz(http.StatusOK)
	output(r.t, r.operate("snapshot", "create"))
	d.stop()
}

// The old primary turns read-only and keeps its connections, as in a planned switchover.
func (r replicated) isPromotedUpToDate() {
	d := r.serveAtAddress()
	ada := d.join("Ada")
	awaitDurable(ada, storeWood(ada))
	r.db.Set("default_transaction_read_only", "on")
	stored := storeWood(ada)
	r.replica.CatchUp(r.db)
	r.address.PointAt(r.replica)
	expectUnsaved(ada, stored, 1)
	r.expectStored(r.replica, 1)

	r.replica.Promote()
	awaitDurable(ada, stored)
	r.expectStored(r.replica, 2)
	d.stop()
}

// The replica misses the end of an earlier run, with a ban in it, and all of this run.
func (r replicated) isPromotedBehind() {
	earlier := r.serve()
	earlier.join("Bo").untilDurable()
	r.replica.CatchUp(r.db)
	r.replica.StopFollowing()
	output(r.t, r.operate("ban", "Bo"))
	earlier.stop()

	d := r.serveAtAddress()
	ada := d.join("Ada")
	awaitDurable(ada, storeWood(ada))
	r.address.PointAt(r.replica)
	r.db.Crash()
	ada.do("place", fields{"structureId": "chest", "x": 0, "y": 1, "rotation": 0}) // which leaves the first chest's row alone
	placed := ada.Drain
	expectUnsaved(ada, placed, 1)
	r.expectStored(r.replica, 0)

	r.replica.Promote()
	awaitDurable(ada, placed)
	d.kill()
	r.expectStored(r.replica, 1)
	r.replica.SQL("UPDATE worlds SET lease_until = NULL")
	if players := output(r.t, r.commandAt(r.replica, "players")); !strings.Contains(players, "banned") {
		r.t.Errorf("the ban is lost:\n%s", players)
	}
}

func (r replicated) keepsNoStandby() {
	r.address.PointAt(r.replica)
	listen := freeAddress(r.t).String()
	standby, _ := startTimed(r.t, serveCommand(r.home, "--store", r.address.URL(), "--standby", "--listen", listen), listen)

	r.db.Crash()
	for _, args := range [][]string{
		{"world", "list"},
		{"world", "inspect"},
		{"snapshot", "list"},
		{"snapshot", "export", "1", "-o", filepath.Join(r.t.TempDir(), "save.json")},
	} {
		output(r.t, r.commandAt(r.replica, args...))
	}
	r.expectStored(r.replica, 0)
	if out, err := r.commandAt(r.replica, "ban", "Ada").CombinedOutput(); exitCodeOf(err) != 1 ||
		!strings.Contains(string(out), "read-only") {
		r.t.Errorf("a change on the replica: %v\n%s", err, out)
	}

	r.db.Restart()
	r.address.PointAt(r.db)
	standby.awaitReadyz(http.StatusOK)
}
