package cli

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

// A replicatedWorld is a dbWorld whose database has a streaming replica.
// Its address can be pointed at the primary or at the replica.
type replicatedWorld struct {
	dbWorld
	replica *pgtest.Server
	address *pgtest.Address
}

func TestAReplica(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	for name, test := range map[string]func(replicatedWorld){
		"AtTheAddressForAWhileIsLeftAgain":        replicatedWorld.serverReturnsToPrimary,
		"ThatIsUpToDateIsPromoted":                replicatedWorld.isPromotedUpToDate,
		"ThatIsBehindIsPromotedAndGetsEverything": replicatedWorld.isPromotedBehind,
		"DoesNotKeepAStandbyButServesARescue":     replicatedWorld.standbyReturnsToPrimary,
	} {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				w := newDBWorld(t)
				test(replicatedWorld{w, w.db.StartReplica(), pgtest.NewAddress(t, w.db)})
			})
		})
	}
	all.Wait()
}

func (r replicatedWorld) serveAtAddress() *Daemon {
	return Launch(r.t, ServeCommand(r.home, "--store", r.address.URL()))
}

func (r replicatedWorld) commandAt(db *pgtest.Server, args ...string) *exec.Cmd {
	return dbWorld{r.t, db, r.home}.cliCommand(args...)
}

// storeWood puts one piece of wood in the chest, and returns the drain in which that happened.
func storeWood(ada Player) (drain int64) {
	ada.MustDo("store", APieceOfWood)
	return ada.Drain
}

func awaitDurable(ada Player, drain int64) {
	ada.T.Helper()
	began := time.Now()
	ada.WaitUntil(func() bool { return ada.Durable >= drain || time.Since(began) > 20*time.Second })
	if ada.Durable < drain {
		ada.T.Fatalf("drain %d does not become durable", drain)
	}
}

// expectUnsaved keeps playing for some seconds, and fails the test if the drain is reported as durable.
func expectUnsaved(ada Player, drain, seconds int64) {
	ada.T.Helper()
	ada.WaitUntil(func() bool { return ada.Durable >= drain || ada.SaveFailing && ada.Drain > drain+seconds*50 })
	if ada.Durable >= drain {
		ada.T.Fatalf("drain %d is called durable", drain)
	}
}

// expectStored copies the world out of a database, and counts the wood in the copy.
func (r replicatedWorld) expectStored(db *pgtest.Server, wood int64) {
	r.t.Helper()
	Output(r.t, r.commandAt(db, "world", "verify"))
	dataDir := filepath.Join(r.t.TempDir(), "copy")
	Output(r.t, r.commandAt(db, "world", "copy", "--to", dataDir))
	d := Serve(r.t, dataDir)
	defer d.Kill()
	if got := InChest(d.Join("Ada")); got != wood {
		r.t.Fatalf("the database has %d wood in the chest, not %d", got, wood)
	}
}

func (r replicatedWorld) serverReturnsToPrimary() {
	d := r.serveAtAddress()
	ada := d.Join("Ada")
	awaitDurable(ada, storeWood(ada))
	r.address.PointAt(r.replica)
	r.address.HangUp()
	stored := storeWood(ada)
	expectUnsaved(ada, stored, 6)
	d.AwaitReadyz(http.StatusServiceUnavailable)

	r.address.PointAt(r.db)
	awaitDurable(ada, stored)
	r.expectStored(r.db, 2)
	d.AwaitReadyz(http.StatusOK)
	Output(r.t, r.cliCommand("snapshot", "create"))
	d.Stop()
}

// The old primary turns read-only and keeps its connections, as in a planned switchover.
func (r replicatedWorld) isPromotedUpToDate() {
	d := r.serveAtAddress()
	ada := d.Join("Ada")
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
	d.Stop()
}

// The replica misses the end of an earlier run, with a ban in it, and all of this run.
func (r replicatedWorld) isPromotedBehind() {
	earlier := r.serve()
	earlier.Join("Bo").UntilDurable()
	r.replica.CatchUp(r.db)
	r.replica.StopFollowing()
	Output(r.t, r.cliCommand("ban", "Bo"))
	earlier.Stop()

	d := r.serveAtAddress()
	ada := d.Join("Ada")
	awaitDurable(ada, storeWood(ada))
	r.address.PointAt(r.replica)
	r.db.Crash()
	// This change does not touch the first chest's row.
	ada.MustDo("place", Fields{"structureId": "chest", "x": 0, "y": 1, "rotation": 0})
	placed := ada.Drain
	expectUnsaved(ada, placed, 1)
	r.expectStored(r.replica, 0)

	r.replica.Promote()
	awaitDurable(ada, placed)
	d.Kill()
	r.expectStored(r.replica, 1)
	r.replica.SQL("UPDATE worlds SET lease_until = NULL")
	if players := Output(r.t, r.commandAt(r.replica, "players")); !strings.Contains(players, "banned") {
		r.t.Errorf("the ban is lost:\n%s", players)
	}
}

func (r replicatedWorld) standbyReturnsToPrimary() {
	r.address.PointAt(r.replica)
	listen := FreeAddress(r.t).String()
	cmd := ServeCommand(r.home, "--store", r.address.URL(), "--standby", "--listen", listen)
	standby, _ := StartTimed(r.t, cmd, listen)

	r.db.Crash()
	for _, args := range [][]string{
		{"world", "list"},
		{"world", "inspect"},
		{"snapshot", "list"},
		{"snapshot", "export", "1", "-o", filepath.Join(r.t.TempDir(), "save.json")},
	} {
		Output(r.t, r.commandAt(r.replica, args...))
	}
	r.expectStored(r.replica, 0)
	if out, err := r.commandAt(r.replica, "ban", "Ada").CombinedOutput(); exitCodeOf(err) != 1 ||
		!strings.Contains(string(out), "read-only") {
		r.t.Errorf("a change on the replica: %v\n%s", err, out)
	}

	r.db.Restart()
	r.address.PointAt(r.db)
	standby.AwaitReadyz(http.StatusOK)
}
