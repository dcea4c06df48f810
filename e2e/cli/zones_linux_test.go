package cli

import (
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// worldAroundAClockChange has snapshots 1 and 2, both made at 02:30 on Berlin's clocks.
func worldAroundAClockChange(t *testing.T) (dataDir string) {
	dataDir = NewWorld(t)
	runCLI(t, dataDir, "snapshot", "create")
	runCLI(t, dataDir, "snapshot", "create")
	db, err := sql.Open("sqlite", filepath.Join(WorldDir(t, dataDir), "history.sqlite"))
	Check(t, err)
	first := time.Date(2026, 10, 25, 0, 30, 0, 0, time.UTC).Unix()
	_, err = db.Exec("UPDATE snapshots SET created_t = ? + (id - 1) * 3600", first)
	Check(t, errors.Join(err, db.Close()))
	return dataDir
}

func inZone(zone, dataDir string, args ...string) *exec.Cmd {
	cmd := Command(append(args, "--data-dir", dataDir)...)
	cmd.Env = append(cmd.Env, "TZ="+zone)
	return cmd
}

func wantRefusal(t *testing.T, cmd *exec.Cmd, parts ...string) {
	t.Helper()
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 {
		t.Errorf("%s: %v", cmd, cmd.ProcessState)
	}
	WantIn(t, string(out), parts...)
}

func TestAPrintedTimeCanBeGivenBackAndAnAmbiguousOneIsRefused(t *testing.T) {
	t.Parallel()
	data := worldAroundAClockChange(t)
	list := Output(t, inZone("Europe/Berlin", data, "snapshot", "list"))
	WantIn(t, list, "2026-10-25 02:30:00 +02:00", "2026-10-25 02:30:00 +01:00")
	for _, row := range regexp.MustCompile(`(?m)^(\d) +(.*?)  `).FindAllStringSubmatch(list, -1) {
		// Without --yes the command only says what it would restore.
		wantRefusal(t, inZone("Asia/Tokyo", data, "snapshot", "restore", "--at", row[2]), "Restoring snapshot "+row[1]+" ")
	}
	wantRefusal(t, inZone("Europe/Berlin", data, "snapshot", "restore", "--at", "2026-10-25 02:30", "--yes"), "ambiguous",
		"+02:00", "+01:00")
	wantRefusal(t, inZone("Europe/Berlin", data, "snapshot", "restore", "--at", "2027-03-28 02:30", "--yes"), "skipped")
}

func TestAZoneIsHonouredWithoutZoneDataAndAnUnknownOneIsAnError(t *testing.T) {
	t.Parallel()
	data := worldAroundAClockChange(t)
	for _, args := range [][]string{
		{"snapshot", "list"},
		{"tide"},
		{"snapshot", "restore", "--at", "2026-11-01 12:00", "--yes"},
	} {
		wantRefusal(t, inZone("Europe/Berlim", data, args...), `no time zone "Europe/Berlim"`)
	}
	WantIn(t, Output(t, inZone("Europe/Berlim", data, "config", "check")), "Warning: TZ: there is no time zone")
	WantIn(t, Output(t, inZone("utc", data, "snapshot", "list")), "2026-10-25 00:30:00 UTC")
	if os.Geteuid() != 0 {
		t.Skip("the rest needs root")
	}
	WriteProgram(t, filepath.Join(data, "driftlandsd"), ReadFile(t, Binary))
	jailed := &exec.Cmd{
		Path: "/driftlandsd", Args: []string{"driftlandsd", "snapshot", "list", "--data-dir", "/"},
		Dir: "/", Env: []string{"TZ=Europe/Berlin"}, SysProcAttr: &syscall.SysProcAttr{Chroot: data},
	}
	WantIn(t, Output(t, jailed), "2026-10-25 02:30:00")
}
