package e2e

import (
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"driftlands/internal/store/postgres/pgtest"
)

func exitCodeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

func (d *daemon) answers(path string) int {
	response, err := http.Get("http://" + d.address + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// awaitReadyz has the patience that is promised for a takeover.
func (d *daemon) awaitReadyz(code int) {
	d.t.Helper()
	for began := time.Now(); d.answers("/readyz") != code; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 15*time.Second {
			d.t.Fatalf("/readyz answers %d, not %d", d.answers("/readyz"), code)
		}
	}
}

// A hosted is a world in a database of its own, where Ada has wood and a chest.
type hosted struct {
	t    *testing.T
	db   *pgtest.Server
	home string // an empty data folder
}

func newHosted(t *testing.T) hosted {
	h, dataDir := hosted{t, pgtest.Start(t), t.TempDir()}, worldWithAChest(t)
	output(t, command("world", "copy", "--data-dir", dataDir, "--to", h.db.URL()))
	return h
}

func (h hosted) command(args ...string) *exec.Cmd {
	return serveCommand(h.home, append(args, "--store", h.db.URL())...)
}

func (h hosted) operate(args ...string) *exec.Cmd {
	return command(append(args, "--data-dir", h.home, "--store", h.db.URL())...)
}

func (h hosted) serve() *daemon { return launch(h.t, h.command()) }

func (h hosted) standBy() *daemon {
	address := freeAddress(h.t).String()
	d, _ := startTimed(h.t, h.command("--standby", "--listen", address), address)
	if d.answers("/healthz") != http.StatusOK || d.answers("/readyz") != http.StatusServiceUnavailable ||
		d.answers("/ws") != http.StatusServiceUnavailable {
		h.t.Fatal("a standby must answer /healthz, and nothing else")
	}
	return d
}

// endLease spares a test the wait.
func (h hosted) endLease() { h.db.SQL("UPDATE worlds SET lease_until = NULL") }

// These spend their time waiting for leases, so they all run at once.
func TestADatabase(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	for name, test := range map[string]func(hosted){
		"LosesNothingDurableToAKill":                         hosted.losesNothingToAKill,
		"LosesNothingDurableToItsOwnCrash":                   hosted.losesNothingToItsOwnCrash,
		"ThatWentBackGetsTheWholeWorldAgainFromAnIdleServer": hosted.isWrittenAgain,
		"IsNotTakenByACommandFromAServerThatIsCutOff":        hosted.isNotTakenByACommand,
		"IsCaughtUpWithByTheHolderAfterAnOutage":             hosted.isCaughtUpWith,
		"GoesToAStandbyAndAFrozenHolderThenChangesNoRow":     hosted.goesToAStandby,
		"RefusesASecondDaemonAndGoesToAStandbyAfterAStop":    hosted.isHandedOver,
		"ThatPublishesAllTablesTakesAFirstStart":             hosted.takesAFirstStartUnderAPublication,
		"ThatRefusesALoginEndsAStandbyButNotTheHolder":       hosted.refusesALogin,
	} {
		all.Go(func() { t.Run(name, func(t *testing.T) { test(newHosted(t)) }) })
	}
	all.Wait()
}

func (h hosted) losesNothingToAKill() {
	survive(h.t, *kills, h.serve, func(d *daemon) { _ = d.cmd.Process.Kill() }, h.endLease)
}

// The daemon is killed too, or it would put right whatever the database had lost.
func (h hosted) losesNothingToItsOwnCrash() {
	survive(h.t, *kills/2, h.serve, func(d *daemon) {
		h.db.Crash()
		time.Sleep(100 * time.Millisecond)
		_ = d.cmd.Process.Kill()
	}, func() {
		h.db.Restart()
		h.endLease()
	})
}

func (h hosted) isCaughtUpWith() {
	var log strings.Builder
	cmd := h.command("--log-level", "debug")
	cmd.Stderr = &log
	holder := launch(h.t, cmd)
	standby, ada := h.standBy(), holder.join("Ada")
	ada.untilDurable()
	h.db.Crash()
	ada.do("store", aPieceOfWood)
	stored := ada.Drain
	holder.awaitReadyz(http.StatusServiceUnavailable)
	for ada.Drain < stored+11*50 { // longer than a lease
		if ada.do("move", fields{"dx": 0, "dy": 0}); ada.Durable >= stored {
			h.t.Fatal("that cannot be durable")
		}
	}
	holder.signal(syscall.SIGSTOP) // so the standby is the first to find the database back
	h.db.Restart()
	time.Sleep(1500 * time.Millisecond)
	holder.signal(syscall.SIGCONT)
	ada.until(func() bool { return ada.Durable >= stored })
	holder.awaitReadyz(http.StatusOK)

	holder.stop()
	standby.awaitReadyz(http.StatusOK)
	if inChest(standby.join("Ada")) != 1 || strings.Contains(log.String(), pgtest.Password) ||
		!strings.Contains(log.String(), "save flush recovered") {
		h.t.Errorf("the wood is lost, or the log is wrong:\n%s", &log)
	}
}

func (h hosted) goesToAStandby() {
	frozen := h.serve()
	standby, ada := h.standBy(), frozen.join("Ada")
	ada.do("store", aPieceOfWood)
	ada.untilDurable()
	frozen.signal(syscall.SIGSTOP)
	_, err := ada.Send("take", aPieceOfWood) // which it finds when it wakes
	check(h.t, err)

	standby.awaitReadyz(http.StatusOK)
	again := standby.join("Ada") // with no invite
	if again.Welcome.You != ada.Welcome.You || inChest(again) != 1 {
		h.t.Fatal("Ada is not herself")
	}
	again.do("store", aPieceOfWood)
	again.untilDurable()
	standby.signal(syscall.SIGSTOP) // so that any change is the other's
	time.Sleep(100 * time.Millisecond)
	const everything = `SELECT xmin || w::text FROM worlds w UNION ALL SELECT xmin || r::text FROM world_rows r
		UNION ALL SELECT xmin || f::text FROM files f UNION ALL SELECT xmin || s::text FROM all_snapshots s ORDER BY 1`
	before := h.db.SQL(everything)

	frozen.signal(syscall.SIGCONT)
	for err == nil {
		_, err = ada.Next()
	}
	if code := exitCodeOf(frozen.cmd.Wait()); code != 5 || !strings.Contains(err.Error(), "1011") ||
		h.db.SQL(everything) != before {
		h.t.Errorf("it exits %d, closes with %v, and the database changed: %t", code, err, h.db.SQL(everything) != before)
	}
}

func (h hosted) isHandedOver() {
	holder := h.serve()
	if out, err := h.command().CombinedOutput(); exitCodeOf(err) != 5 {
		h.t.Errorf("a second daemon: %v\n%s", err, out)
	}
	h.standBy().stop()
	standby := h.standBy()
	holder.join("Ada").do("store", aPieceOfWood)
	holder.stop()
	standby.awaitReadyz(http.StatusOK)
	if inChest(standby.join("Ada")) != 1 {
		h.t.Error("the wood is lost")
	}
}

func (h hosted) takesAFirstStartUnderAPublication() {
	h.db.SQL("DROP SCHEMA driftlands CASCADE; CREATE PUBLICATION everything FOR ALL TABLES")
	d := h.serve()
	d.join("Ada").untilDurable()
	d.stop()
}

func (h hosted) refusesALogin() {
	holder := h.serve()
	ada := holder.join("Ada")
	needsTLS := strings.Replace(h.db.URL(), "sslmode=disable", "sslmode=require", 1)
	for _, cmd := range []*exec.Cmd{
		serveCommand(h.home, "--standby", "--store", needsTLS),
		command("world", "create", "--if-missing", "--standby", "--data-dir", h.home, "--store", needsTLS),
	} {
		var out strings.Builder
		cmd.Stderr = &out
		check(h.t, cmd.Start())
		patience := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		patience.Stop()
		if exitCodeOf(err) != 1 || !strings.Contains(out.String(), "refused TLS") {
			h.t.Errorf("%s: %v\n%s", cmd.Args[1], err, &out)
		}
	}

	h.db.SQL("CREATE ROLE rescuer SUPERUSER LOGIN PASSWORD '" + pgtest.Password + "'")
	rescuer, err := pgx.Connect(h.t.Context(), strings.Replace(h.db.URL(), "driftlands:", "rescuer:", 1))
	check(h.t, err)
	defer rescuer.Close(h.t.Context())
	run := func(statement string) {
		_, err := rescuer.Exec(h.t.Context(), statement)
		check(h.t, err)
	}
	run("ALTER ROLE driftlands PASSWORD 'another'")
	run("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'driftlandsd'")
	stored := storeWood(ada)
	expectUnsaved(ada, stored, 3)
	run("ALTER ROLE driftlands PASSWORD '" + pgtest.Password + "'")
	awaitDurable(ada, stored)
	holder.stop()
}

// As after a failover to a replica that had missed this run's later commits, or all of them.
func (h hosted) isWrittenAgain() {
	const keep = "DROP TABLE IF EXISTS a, b, c; CREATE TABLE a AS TABLE worlds; CREATE TABLE b AS TABLE world_rows; CREATE TABLE c AS TABLE files"
	const goBack = `UPDATE worlds SET (frame, commit_number, fence, holder, lease_until, door) = (SELECT frame, commit_number, fence, holder, lease_until, door FROM a);
		DELETE FROM world_rows; DELETE FROM files; INSERT INTO world_rows TABLE b; INSERT INTO files TABLE c`
	const content = "SELECT r::text FROM world_rows r UNION ALL SELECT f::text FROM files f UNION ALL SELECT door::text FROM worlds ORDER BY 1"
	h.db.SQL(keep)
	d := h.serve()
	for _, verb := range []string{"ban", "unban"} {
		output(h.t, h.operate("give", "Ada", "stone", "1"))
		output(h.t, h.operate(verb, "Ada"))
		want := h.db.SQL(content)
		h.db.SQL(goBack)
		for began := time.Now(); h.db.SQL(content) != want; time.Sleep(200 * time.Millisecond) {
			if time.Since(began) > 30*time.Second {
				h.t.Fatalf("after the %s, the database stays behind", verb)
			}
		}
		d.awaitReadyz(http.StatusOK)
		h.db.SQL(keep)
	}
	d.stop()
}

func (h hosted) isNotTakenByACommand() {
	const lapse = "UPDATE worlds SET lease_until = now() - interval '1 minute'"
	d := h.serve()
	h.db.SQL(lapse)
	output(h.t, h.operate("status"))
	d.kill()
	h.db.SQL("UPDATE worlds SET lease_until = now() + interval '1 minute'")
	if out, _ := h.operate("players").CombinedOutput(); !strings.Contains(string(out), "--admin-listen") {
		h.t.Errorf("with a server that may be elsewhere: %s", out)
	}
	h.db.SQL(lapse)
	output(h.t, h.operate("players"))
	for _, args := range [][]string{{"invite", "create"}, {"world", "reset-clock"}} {
		if out, err := h.operate(
			args...).CombinedOutput(); exitCodeOf(err) != 5 ||
			!strings.Contains(string(out), "only cut off") {
			h.t.Errorf("%s: %v\n%s", args, err, out)
		}
	}
}
