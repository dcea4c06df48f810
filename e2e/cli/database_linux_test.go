package cli

import (
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

func exitCodeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// A dbWorld is a world in a database of its own, where Ada has wood and a chest.
type dbWorld struct {
	t    *testing.T
	db   *pgtest.Server
	home string // an empty data folder
}

func newDBWorld(t *testing.T) dbWorld {
	w, dataDir := dbWorld{t, pgtest.Start(t), t.TempDir()}, WorldWithAChest(t)
	Output(t, Command("world", "copy", "--data-dir", dataDir, "--to", w.db.URL()))
	return w
}

func (w dbWorld) serveCommand(args ...string) *exec.Cmd {
	return ServeCommand(w.home, append(args, "--store", w.db.URL())...)
}

func (w dbWorld) cliCommand(args ...string) *exec.Cmd {
	return Command(append(args, "--data-dir", w.home, "--store", w.db.URL())...)
}

func (w dbWorld) serve() *Daemon { return Launch(w.t, w.serveCommand()) }

func (w dbWorld) startStandby() *Daemon {
	address := FreeAddress(w.t).String()
	d, _ := StartTimed(w.t, w.serveCommand("--standby", "--listen", address), address)
	if d.HTTPStatus("/healthz") != http.StatusOK || d.HTTPStatus("/readyz") != http.StatusServiceUnavailable ||
		d.HTTPStatus("/ws") != http.StatusServiceUnavailable {
		w.t.Fatal("a standby must answer /healthz, and nothing else")
	}
	return d
}

// endLease clears the lease, so that a test need not wait for it to expire.
func (w dbWorld) endLease() { w.db.SQL("UPDATE worlds SET lease_until = NULL") }

// These subtests mostly wait for leases, so they all run at once.
func TestADatabase(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	for name, test := range map[string]func(dbWorld){
		"LosesNothingDurableToAKill":                         dbWorld.losesNothingToAKill,
		"LosesNothingDurableToItsOwnCrash":                   dbWorld.losesNothingToItsOwnCrash,
		"ThatWentBackGetsTheWholeWorldAgainFromAnIdleServer": dbWorld.isRewrittenAfterRollback,
		"IsNotTakenByACommandFromAServerThatIsCutOff":        dbWorld.isNotTakenByACommand,
		"IsCaughtUpWithByTheHolderAfterAnOutage":             dbWorld.holderCatchesUpAfterOutage,
		"GoesToAStandbyAndAFrozenHolderThenChangesNoRow":     dbWorld.goesToAStandby,
		"RefusesASecondDaemonAndGoesToAStandbyAfterAStop":    dbWorld.isHandedOver,
		"ThatPublishesAllTablesTakesAFirstStart":             dbWorld.takesAFirstStartUnderAPublication,
		"ThatRefusesALoginEndsAStandbyButNotTheHolder":       dbWorld.refusesALogin,
	} {
		all.Go(func() { t.Run(name, func(t *testing.T) { test(newDBWorld(t)) }) })
	}
	all.Wait()
}

func (w dbWorld) losesNothingToAKill() {
	CheckCrashRecovery(w.t, *Kills, w.serve, func(d *Daemon) { _ = d.Cmd.Process.Kill() }, w.endLease)
}

// The daemon is killed too, because otherwise it would rewrite whatever the database had lost.
func (w dbWorld) losesNothingToItsOwnCrash() {
	CheckCrashRecovery(w.t, *Kills/2, w.serve, func(d *Daemon) {
		w.db.Crash()
		time.Sleep(100 * time.Millisecond)
		_ = d.Cmd.Process.Kill()
	}, func() {
		w.db.Restart()
		w.endLease()
	})
}

func (w dbWorld) holderCatchesUpAfterOutage() {
	var log strings.Builder
	cmd := w.serveCommand("--log-level", "debug")
	cmd.Stderr = &log
	holder := Launch(w.t, cmd)
	standby, ada := w.startStandby(), holder.Join("Ada")
	ada.UntilDurable()
	w.db.Crash()
	ada.MustDo("store", APieceOfWood)
	stored := ada.Drain
	holder.AwaitReadyz(http.StatusServiceUnavailable)
	for ada.Drain < stored+11*50 { // longer than a lease
		ada.MustDo("move", Fields{"dx": 0, "dy": 0})
		if ada.Durable >= stored {
			w.t.Fatal("that cannot be durable")
		}
	}
	holder.Freeze() // so the standby is the first to find the database back
	w.db.Restart()
	time.Sleep(1500 * time.Millisecond)
	holder.Thaw()
	ada.WaitUntil(func() bool { return ada.Durable >= stored })
	holder.AwaitReadyz(http.StatusOK)

	holder.Stop()
	standby.AwaitReadyz(http.StatusOK)
	if InChest(standby.Join("Ada")) != 1 || strings.Contains(log.String(), pgtest.Password) ||
		!strings.Contains(log.String(), "save flush recovered") {
		w.t.Errorf("the wood is lost, or the log is wrong:\n%s", &log)
	}
}

func (w dbWorld) goesToAStandby() {
	frozen := w.serve()
	standby, ada := w.startStandby(), frozen.Join("Ada")
	ada.MustDo("store", APieceOfWood)
	ada.UntilDurable()
	frozen.Freeze()
	_, err := ada.Send("take", APieceOfWood) // the frozen server reads this when it resumes
	Check(w.t, err)

	standby.AwaitReadyz(http.StatusOK)
	again := standby.Join("Ada") // with no invite
	if again.Welcome.You != ada.Welcome.You || InChest(again) != 1 {
		w.t.Fatal("Ada is not herself")
	}
	again.MustDo("store", APieceOfWood)
	again.UntilDurable()
	standby.Freeze() // so that only the old holder could change the database
	time.Sleep(100 * time.Millisecond)
	const everything = `SELECT xmin || w::text FROM worlds w UNION ALL SELECT xmin || r::text FROM world_rows r
		UNION ALL SELECT xmin || f::text FROM files f UNION ALL SELECT xmin || s::text FROM all_snapshots s ORDER BY 1`
	before := w.db.SQL(everything)

	frozen.Thaw()
	for err == nil {
		_, err = ada.Next()
	}
	if code := exitCodeOf(frozen.Cmd.Wait()); code != 5 || !strings.Contains(err.Error(), "1011") ||
		w.db.SQL(everything) != before {
		w.t.Errorf("it exits %d, closes with %v, and the database changed: %t",
			code, err, w.db.SQL(everything) != before)
	}
}

func (w dbWorld) isHandedOver() {
	holder := w.serve()
	if out, err := w.serveCommand().CombinedOutput(); exitCodeOf(err) != 5 {
		w.t.Errorf("a second daemon: %v\n%s", err, out)
	}
	w.startStandby().Stop()
	standby := w.startStandby()
	holder.Join("Ada").MustDo("store", APieceOfWood)
	holder.Stop()
	standby.AwaitReadyz(http.StatusOK)
	if InChest(standby.Join("Ada")) != 1 {
		w.t.Error("the wood is lost")
	}
}

func (w dbWorld) takesAFirstStartUnderAPublication() {
	w.db.SQL("DROP SCHEMA driftlands CASCADE; CREATE PUBLICATION everything FOR ALL TABLES")
	d := w.serve()
	d.Join("Ada").UntilDurable()
	d.Stop()
}

func (w dbWorld) refusesALogin() {
	holder := w.serve()
	ada := holder.Join("Ada")
	needsTLS := strings.Replace(w.db.URL(), "sslmode=disable", "sslmode=require", 1)
	for _, cmd := range []*exec.Cmd{
		ServeCommand(w.home, "--standby", "--store", needsTLS),
		Command("world", "create", "--if-missing", "--standby", "--data-dir", w.home, "--store", needsTLS),
	} {
		var out strings.Builder
		cmd.Stderr = &out
		Check(w.t, cmd.Start())
		timeout := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		timeout.Stop()
		if exitCodeOf(err) != 1 || !strings.Contains(out.String(), "refused TLS") {
			w.t.Errorf("%s: %v\n%s", cmd.Args[1], err, &out)
		}
	}

	w.db.SQL("CREATE ROLE rescuer SUPERUSER LOGIN PASSWORD '" + pgtest.Password + "'")
	rescuer, err := pgx.Connect(w.t.Context(), strings.Replace(w.db.URL(), "driftlands:", "rescuer:", 1))
	Check(w.t, err)
	defer rescuer.Close(w.t.Context())
	run := func(statement string) {
		_, err := rescuer.Exec(w.t.Context(), statement)
		Check(w.t, err)
	}
	run("ALTER ROLE driftlands PASSWORD 'another'")
	run("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'driftlandsd'")
	stored := storeWood(ada)
	expectUnsaved(ada, stored, 3)
	run("ALTER ROLE driftlands PASSWORD '" + pgtest.Password + "'")
	awaitDurable(ada, stored)
	holder.Stop()
}

// The database is rolled back, as after a failover to a replica that missed some or all of this run's commits.
func (w dbWorld) isRewrittenAfterRollback() {
	const keep = "DROP TABLE IF EXISTS a, b, c; CREATE TABLE a AS TABLE worlds; " +
		"CREATE TABLE b AS TABLE world_rows; CREATE TABLE c AS TABLE files"
	const goBack = `UPDATE worlds SET (frame, commit_number, fence, holder, lease_until, door) = ` +
		`(SELECT frame, commit_number, fence, holder, lease_until, door FROM a);
		DELETE FROM world_rows; DELETE FROM files; INSERT INTO world_rows TABLE b; INSERT INTO files TABLE c`
	const content = "SELECT r::text FROM world_rows r UNION ALL SELECT f::text FROM files f " +
		"UNION ALL SELECT door::text FROM worlds ORDER BY 1"
	w.db.SQL(keep)
	d := w.serve()
	for _, verb := range []string{"ban", "unban"} {
		Output(w.t, w.cliCommand("give", "Ada", "stone", "1"))
		Output(w.t, w.cliCommand(verb, "Ada"))
		want := w.db.SQL(content)
		w.db.SQL(goBack)
		for began := time.Now(); w.db.SQL(content) != want; time.Sleep(200 * time.Millisecond) {
			if time.Since(began) > 30*time.Second {
				w.t.Fatalf("after the %s, the database stays behind", verb)
			}
		}
		d.AwaitReadyz(http.StatusOK)
		w.db.SQL(keep)
	}
	d.Stop()
}

func (w dbWorld) isNotTakenByACommand() {
	const lapse = "UPDATE worlds SET lease_until = now() - interval '1 minute'"
	d := w.serve()
	w.db.SQL(lapse)
	Output(w.t, w.cliCommand("status"))
	d.Kill()
	w.db.SQL("UPDATE worlds SET lease_until = now() + interval '1 minute'")
	if out, _ := w.cliCommand("players").CombinedOutput(); !strings.Contains(string(out), "--admin-listen") {
		w.t.Errorf("with a server that may be elsewhere: %s", out)
	}
	w.db.SQL(lapse)
	Output(w.t, w.cliCommand("players"))
	for _, args := range [][]string{{"invite", "create"}, {"world", "reset-clock", "--yes"}} {
		out, err := w.cliCommand(args...).CombinedOutput()
		if exitCodeOf(err) != 5 || !strings.Contains(string(out), "only cut off") {
			w.t.Errorf("%s: %v\n%s", args, err, out)
		}
	}
	Eventually(w.t, "--force takes the world, once the database has been up for a lease", func() bool {
		return w.cliCommand("world", "reset-clock", "--yes", "--force").Run() == nil
	})
}
