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

// This test builds the project's Dockerfile and runs its Compose file, with the manual's commands as they stand there.
func TestOnPlatformDockerAHostFollowsTheManual(t *testing.T) {
	skipUnlessOnPlatforms(t)
	authority := newGuestAuthority(t, "172.17.0.1") // the machine, as containers see it
	baseImage := filepath.Join(t.TempDir(), "golang.tar")
	variables := Output(t, exec.Command("testdata/machine/go-image", *platformsCache, baseImage, authority.ownCertificate))
	v := newVM(t)
	v.qemuArgs = []string{"-smp", "2", "-drive", "if=virtio,format=raw,file=" + baseImage}
	v.boot().run("systemctl enable --now docker")
	v.run("docker import --change '" + strings.TrimSpace(variables) + "' - golang:1.26 </dev/vdb")
	checkout := exec.Command("sh", "-c", "git ls-files -co --exclude-standard -z | tar -c --null --ignore-failed-read -T -")
	checkout.Dir = ".."
	v.write("checkout.tar", Output(t, checkout))
	v.run("tar -xf checkout.tar; rm checkout.tar")
	trust := authority.start(v)

	t.Log("build, and serve port 443 from a volume")
	steps := manual(t, "host/terminal.md", "Docker")
	start := "export DRIFTLANDS_ACME_DIRECTORY=" + authority.directory + "\n" +
		strings.ReplaceAll(steps[0], "203.0.113.7", "game.example")
	v.run("export TZ=Asia/Kathmandu\n" + start)
	cell := func(row string) string {
		return strings.TrimSuffix(manualCell(t, "host/terminal.md", row, 4), " …")
	}
	driftlandsd, whileStopped := cell("Run a command"), cell("Run one while the server is stopped")
	v.await("curl -skf https://game.example/readyz") // which fails until there is a certificate
	v.run(driftlandsd + " status --check")
	link := v.run(steps[1])
	WantIn(t, link, "https://game.example")
	d := v.game(443, link)
	d.Dialer.TLSClientConfig = trust
	ada := buildWalls(v, d, driftlandsd, 1)
	v.awaitHealth("driftlands", "healthy")

	t.Log("show times in the zone of TZ")
	WantIn(t, v.run(driftlandsd+" snapshot list"), "+05:45")

	t.Log("save everything at a stop")
	ada.PlaceWall(-2) // only confirmed
	v.run(cell("Stop"))
	if err := ada.Until(t.Context(), func() bool { return false }); !errors.Is(err, protocol.Stopping) || ada.Durable != ada.Drain {
		t.Fatalf("ended with %v at %+v", err, ada.Progress)
	}
	WantIn(t, v.run("docker inspect -f 'exit {{.State.ExitCode}}' driftlands; "+cell("Read the log")), "exit 0", "player joined")
	v.run(whileStopped+" world verify", answeringYes)
	v.run(cell("Start"))
	wantAdasWalls(d, 2)

	t.Log("come back after a crash")
	v.run("pkill -KILL -x driftlandsd")
	wantAdasWalls(d, 2)
	WantIn(t, v.run("docker inspect -f 'restarts {{.RestartCount}}' driftlands"), "restarts 1")

	t.Log("back up to a mounted folder, and keep the volume when the container is made again")
	v.run(`install -d -o 65532 /mnt/usb/driftlands
		sed -i 's|"driftlands:/data"|&, "/mnt/usb/driftlands:/backups"|' deploy/compose.yaml
		docker compose -f deploy/compose.yaml down
		export DRIFTLANDS_BACKUP_TO=/backups` + "\n" + start)
	wantAdasWalls(d, 2)
	v.await(driftlandsd + " status | grep '^Backups .*ok'")
	v.run(driftlandsd + " reload; " + driftlandsd + " backup verify; " + cell("Stop"))

	t.Log("serve from a bind mount, once its user may write there")
	const mounted = "docker run -v /srv/world:/data -v /mnt/usb/driftlands:/backups "
	out, err := v.try("mkdir /srv/world; " + mounted + "--rm driftlandsd")
	if err == nil {
		t.Error("it served a folder that it cannot write")
	}
	WantIn(t, out, "writable by user", "65532")
	v.run("chown 65532 /srv/world; " + mounted + "--rm driftlandsd backup restore --from /backups --yes")
	v.run(mounted + "-d --name mounted -p 7780:7780 --health-interval 2s --health-retries 2 driftlandsd")
	d = v.game(7780, "")
	wantAdasWalls(d, 2)
	v.awaitHealth("mounted", "healthy")

	t.Log("be unhealthy while frozen")
	const process = " $(docker inspect -f '{{.State.Pid}}' mounted)"
	v.run("kill -STOP" + process)
	v.awaitHealth("mounted", "unhealthy")
	v.run("kill -CONT" + process)
	buildWalls(v, d, "docker exec mounted driftlandsd", 3)
	v.run("docker stop mounted; test $(grep -c '\"structureId\":\"wall\",\"x\"' /srv/world/worlds/*/save.json) = 3")
}

func (v *vm) awaitHealth(container, health string) {
	v.t.Helper()
	v.await("docker inspect -f '{{.State.Health.Status}}' " + container + " | grep -x " + health)
}
