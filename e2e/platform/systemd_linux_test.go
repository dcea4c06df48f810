package platform

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

// These tests run the manual's commands as they stand there, under a real systemd.

// buildPackages runs scripts/package of a source tree, and returns the folder with its results.
func buildPackages(t *testing.T, source, version string) string {
	dist := t.TempDir()
	Output(t, exec.Command(filepath.Join(source, "scripts/package"), version, dist, "linux/amd64"))
	sums := exec.Command("sha256sum", "-c", "SHA256SUMS")
	sums.Dir = dist
	WantIn(t, Output(t, sums), ".deb: OK", ".tar.gz: OK")
	return dist
}

// installAsTheManualSays returns the last command's output, which has the link.
func installAsTheManualSays(v *vm, dist, version string) string {
	name := "driftlandsd_" + version + "_amd64.deb"
	v.upload(dist+"/"+name, name)
	steps := manual(v.t, "host/terminal.md", "The Debian package")
	return v.run(strings.ReplaceAll(strings.Join(steps[1:], ""), "0.3.0", version)) // the first step builds the package
}

func (v *vm) restarts() string { return v.run("systemctl show --value -p NRestarts driftlandsd") }

func (v *vm) awaitAllWell() { v.await("driftlandsd status --check") }

func TestOnPlatformSystemdAHostFollowsTheManual(t *testing.T) {
	skipUnlessOnPlatforms(t)
	t.Parallel()
	dist := buildPackages(t, "..", "0.3.0")
	v := newVM(t).boot()

	t.Log("install and play")
	link := installAsTheManualSays(v, dist, "0.3.0")
	d := v.game(7780, link)
	ada := buildWalls(v, d, "sudo driftlandsd", 1)
	if journal := v.run("journalctl -u driftlandsd"); d.Invite == "" || strings.Contains(journal, d.Invite) {
		t.Fatalf("the journal has the invite of %s\n%s", link, journal)
	}
	WantIn(t, v.run("dpkg -L driftlandsd"), "man1/driftlandsd-invite-create.1.gz", "bash-completion/completions/driftlandsd")

	t.Log("reload")
	v.write("/var/lib/driftlands/config/host.json", `{"maxPlayers": 5}`)
	v.run("sudo driftlandsd pack new reef; systemctl reload driftlandsd")
	if err := ada.Until(t.Context(), func() bool { return false }); !errors.Is(err, protocol.Stopping) {
		t.Fatal(err)
	}
	WantIn(t, v.run("driftlandsd status; driftlandsd give Ada reef.charm 1"), "of 5")

	t.Log("back up to another disk")
	v.run(strings.Join(manual(t, "host/backups.md", "With the Debian package"), ""))
	v.await("driftlandsd status | grep '^Backups .*ok'")

	t.Log("come back after a crash")
	for i, signal := range []string{"QUIT", "KILL"} { // SIGQUIT ends a Go program as a fatal error does
		buildWalls(v, d, "driftlandsd", 2+i)
		before := v.restarts()
		v.run("systemctl kill --signal " + signal + " driftlandsd")
		wantAdasWalls(d, 2+i)
		if v.restarts() == before {
			t.Fatalf("systemd has not restarted it after SIG%s", signal)
		}
	}

	t.Log("come back after a stuck loop")
	v.upload(buildWith(t, sourceEdit{
		"internal/host/host.go", "	commit := h.tables.Commit()",
		"for _, event := range outcome.Events {\n if event.Text == \"hang\" {\n select {}\n }\n }\n commit := h.tables.Commit()",
	}), "stuck")
	v.run("mv /usr/bin/driftlandsd good; mv stuck /usr/bin/driftlandsd; systemctl restart driftlandsd")
	ada = buildWalls(v, d, "driftlandsd", 4)
	v.run("mv good /usr/bin/driftlandsd")
	_, err := ada.Send("say", Fields{"text": "hang"})
	Check(t, err)
	v.await("journalctl -u driftlandsd | grep 'Watchdog timeout' && systemctl show -p NRestarts driftlandsd | grep =1")
	wantAdasWalls(d, 4)

	t.Log("serve port 443")
	authority := newGuestAuthority(t, "127.0.0.1")
	trust := authority.start(v)
	v.run("cat /opt/pebble/cert.pem >>/etc/ssl/certs/ca-certificates.crt")
	settings := manualCell(t, "host/terminal.md", "A VPS", 2)
	more := `, "publicUrl": "https://game.example", "acmeDirectory": "` + authority.directory + `"}`
	v.write("/var/lib/driftlands/config/host.json", strings.Replace(settings, "}", more, 1))
	afterwards := manual(t, "host/terminal.md", "Let friends reach it")[0]
	v.run("systemctl restart driftlandsd")
	WantIn(t, v.await(afterwards), "https://game.example/#invite=")
	secure := func() *Daemon {
		d := v.game(443, "")
		d.Dialer.TLSClientConfig = trust
		return d
	}
	wantAdasWalls(secure(), 4) // which waits for the certificate
	ada = buildWalls(v, secure(), "driftlandsd", 5)

	t.Log("come back after a reboot, without the authority")
	ada.PlaceWall(2) // only confirmed
	v.reboot()
	wantAdasWalls(secure(), 6)
	v.awaitAllWell()

	t.Log("keep the world through a purge")
	v.run("apt purge -y driftlandsd; test ! -e /usr/bin/driftlandsd; ! pgrep driftlandsd")
	v.run("apt install ./driftlandsd_0.3.0_amd64.deb; ! pgrep driftlandsd") // an install starts nothing

	t.Log("change the stopped world as root")
	v.run("driftlandsd give Ada wood 1; driftlandsd invite create; driftlandsd world reset-clock --yes")
	if strays := v.run("find /var/lib/driftlands /mnt/usb/driftlands ! -user driftlands ! -name host.json"); strays != "" {
		t.Error("the service does not own ", strays)
	}
	v.run("systemctl enable --now driftlandsd")
	wantAdasWalls(secure(), 6)
	v.awaitAllWell()

	t.Log("lose the machine")
	v.cutPower()
	next := newVM(t)
	next.usb = v.usb
	restoreAsTheManualSays(next.boot(), dist)
	wantAdasWalls(next.game(7780, ""), 6)
	next.awaitAllWell()
}

// restoreAsTheManualSays follows the steps for a folder, and not those for a bucket.
func restoreAsTheManualSays(v *vm, dist string) {
	v.upload(dist+"/driftlandsd_0.3.0_amd64.deb", "driftlandsd_0.3.0_amd64.deb")
	var place string
	for _, step := range manual(v.t, "host/restore.md", "Restore on another machine") {
		switch {
		case strings.Contains(step, "AWS_"):
		case strings.HasPrefix(strings.TrimSpace(step), "PLACE="):
			place = step
		case strings.Contains(step, "backup restore"):
			v.run(place+step, answeringYes)
		default:
			v.run(place + step)
		}
	}
	v.run(strings.Join(manual(v.t, "host/backups.md", "With the Debian package"), "")) // which starts the server
}

func TestOnPlatformSystemdAnUpgradeFromTheLastReleaseKeepsTheWorld(t *testing.T) {
	skipUnlessOnPlatforms(t)
	t.Parallel()
	released := t.TempDir()
	unpack := exec.Command("sh", "-c", `git archive "$(cat e2e/testdata/releases/0.2.0/commit.txt)" | tar -x -C "$0"`, released)
	unpack.Dir = ".."
	Output(t, unpack)
	v := newVM(t).boot()
	link := installAsTheManualSays(v, buildPackages(t, released, "0.2.0"), "0.2.0")
	d := v.game(7780, link)
	buildWalls(v, d, "driftlandsd", 2)
	v.run("driftlandsd snapshot create --name before-the-upgrade")

	t.Log("upgrade as the manual says")
	dist := buildPackages(t, "..", "0.3.0")
	v.upload(dist+"/driftlandsd_0.3.0_amd64.deb", "driftlandsd_0.3.0_amd64.deb")
	for _, step := range manual(t, "host/upgrade.md", "Install a new version") {
		if strings.TrimSpace(step) != "driftlandsd world migrate" { // which the step before says to skip
			v.run(step)
		}
	}
	WantIn(t, v.run("driftlandsd status --json; driftlandsd snapshot list; driftlandsd invite list"),
		`"version": "0.3.0"`, "before-the-upgrade", d.Invite)
	buildWalls(v, d, "driftlandsd", 3)

	t.Log("roll back as the manual says")
	steps := manual(t, "host/upgrade.md", "Roll back")
	v.run(steps[0], answeringYes)
	v.run(steps[2]) // the step between is for a world that was migrated
	wantAdasWalls(d, 3)

	t.Log("upgrade a running server")
	v.run("apt install ./driftlandsd_0.3.0_amd64.deb")
	WantIn(t, v.run("driftlandsd status --json; systemctl is-enabled driftlandsd"), `"version": "0.3.0"`)
	wantAdasWalls(d, 3)

	t.Log("replace the .deb with the .rpm")
	v.upload(dist+"/driftlandsd-0.3.0-1.x86_64.rpm", "new.rpm")
	WantIn(t, v.run("apt purge -y driftlandsd; rpm --install --nodeps new.rpm"), "To host a world")
	v.run("! pgrep driftlandsd")
	v.run("systemctl enable --now driftlandsd")
	wantAdasWalls(d, 3)
	v.run("rpm --erase driftlandsd; ls /var/lib/driftlands/worlds/*/save.json; ! pgrep driftlandsd")
}
