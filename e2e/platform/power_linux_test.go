package platform

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

const (
	powerToken = "the-token-of-the-admin-api"
	// inGuest sets up the commands in the virtual machine. Its backups go to its second disk.
	inGuest = "export DRIFTLANDS_DATA_DIR=/data DRIFTLANDS_BACKUP_TO=/mnt/usb\n"
)

func TestOnPlatformPowerCutsLoseNothingThatWasReportedDurable(t *testing.T) {
	skipUnlessOnPlatforms(t)
	t.Parallel()
	trial := newPowerTrial(t, Binary)
	for cut := range *cuts {
		trial.playUntilTheCut()
		if lost := append(trial.bootAndVerify(), trial.findLosses()...); lost != nil {
			t.Fatalf("cut %d: %s", cut+1, strings.Join(lost, "\n"))
		}
	}
	trial.v.await(inGuest + "driftlandsd status --check")
	t.Logf("%d cuts kept all %d durable commands, %d invites and %d snapshots; %d commands that were only confirmed were lost",
		*cuts, trial.allDurable, len(trial.invites), len(trial.snapshots), trial.allLost)
	t.Logf("the backups were verified after %d cuts", trial.roundsWithBackups)
	if trial.allDurable == 0 || len(trial.invites) == 0 || len(trial.snapshots) == 0 || trial.roundsWithBackups == 0 {
		t.Error("too little became durable to show anything")
	}
}

func TestOnPlatformPowerCutsDoLoseDataOfABuildThatDoesNotSync(t *testing.T) {
	skipUnlessOnPlatforms(t)
	t.Parallel()
	trial := newPowerTrial(t, buildWith(t,
		sourceEdit{"internal/base/disk/disk.go", "err = file.Sync()", "err = nil"},
		sourceEdit{"internal/base/disk/os_unix.go", "err = folder.Sync()", "err = nil"},
	))
	for cut := range 10 {
		trial.playUntilTheCut()
		t.Log(trial.bootAndVerify()) // a damaged file alone does not count, because the server may have a good one
		if lost := trial.findLosses(); lost != nil {
			t.Logf("cut %d: %s", cut+1, strings.Join(lost, "\n"))
			return
		}
	}
	t.Error("nothing was lost, so the other test may show nothing")
}

// A powerTrial keeps, outside the virtual machine, all that the server in it has reported durable.
// Ada moves wood between her bag and a chest, one piece per command, so the chest shows how many commands were kept.
type powerTrial struct {
	t     *testing.T
	v     *vm
	rng   *rand.Rand
	ada   Player
	admin string // the URL of the admin API

	chestBefore, confirmed, durable int64 // of the last round
	invites, snapshots              []string
	allDurable, allLost             int64
	roundsWithBackups               int // after how many cuts there were archives to verify
}

func newPowerTrial(t *testing.T, program string) *powerTrial {
	p := &powerTrial{t: t, v: newVM(t), rng: rand.New(rand.NewPCG(1, 2))}
	p.v.kernelArgs = "init=/usr/local/sbin/quick-init"
	data := WorldWithAChest(t)
	WriteConfig(t, data, "save.json", `{"historyIntervalSecs": 1}`)
	p.v.boot().upload(program, "/usr/bin/driftlandsd")
	p.v.write("/data.tar", Output(t, exec.Command("tar", "-c", "-C", data, ".")))
	p.v.run("mkdir /data; tar -x -C /data -f /data.tar; sync")
	if problem := p.serve(); problem != "" {
		t.Fatal(problem)
	}
	return p
}

// serve starts the server, and has Ada join. It returns the server's log if that ends instead.
func (p *powerTrial) serve() (problem string) {
	out, err := p.v.try(inGuest + `driftlandsd serve --admin-listen 127.0.0.1:7781 --admin-token ` + powerToken + ` >/run/log 2>&1 &
		until grep -q '^http' /run/log; do kill -0 $! || { cat /run/log; exit 1; }; sleep 0.1; done`)
	if err != nil {
		return "the server does not start: " + out
	}
	p.admin = "http://" + p.v.forward(7781)
	p.ada = p.v.game(7780, "").Join("Ada")
	return ""
}

func (p *powerTrial) playUntilTheCut() {
	p.chestBefore = InChest(p.ada)
	kind := "store"
	if p.chestBefore > AllWood/2 {
		kind = "take"
	}
	// Most cuts come while the first snapshot and archive of a run are written, and some around the second archive.
	delay := time.Duration(p.rng.IntN(3000)) * time.Millisecond
	if p.rng.IntN(8) == 0 {
		delay += 8 * time.Second
	}
	var others sync.WaitGroup
	others.Go(func() {
		time.Sleep(delay)
		p.v.cutPower()
	})
	others.Go(func() { p.createUntilTheCut("/invites", "code", &p.invites) })
	others.Go(func() { p.createUntilTheCut("/snapshots", "name", &p.snapshots) })
	p.confirmed, p.durable = TransferUntilDisconnected(p.ada, kind)
	others.Wait()
}

// createUntilTheCut creates a few invites or snapshots, and notes one key of each that the server reports as made.
func (p *powerTrial) createUntilTheCut(route, key string, made *[]string) {
	for range 3 {
		body := "{}"
		if key == "name" {
			body = fmt.Sprintf(`{"name": "made at %d"}`, time.Now().UnixNano())
		}
		request, _ := http.NewRequest(http.MethodPost, p.admin+route, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+powerToken)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return
		}
		var created map[string]any
		if json.NewDecoder(response.Body).Decode(&created) == nil && response.StatusCode == http.StatusOK {
			*made = append(*made, created[key].(string))
		}
		_ = response.Body.Close()
	}
}

// bootAndVerify checks the files as the cut has left them. Once there have been archives, there must always be some.
func (p *powerTrial) bootAndVerify() (damage []string) {
	p.v.boot()
	verify := "driftlandsd world verify"
	if _, err := p.v.try("ls /mnt/usb/*.zip"); err == nil || p.roundsWithBackups > 0 {
		p.roundsWithBackups++
		verify += "; ls /mnt/usb/*.zip; driftlandsd backup verify"
	}
	if out, err := p.v.try(inGuest + verify); err != nil {
		return []string{out}
	}
	return nil
}

// findLosses starts the server, and compares what it has with what it had reported durable.
func (p *powerTrial) findLosses() (lost []string) {
	if problem := p.serve(); problem != "" {
		return []string{problem}
	}
	kept := InChest(p.ada) - p.chestBefore
	if p.chestBefore > AllWood/2 {
		kept = -kept
	}
	total := InChest(p.ada) + CountItem(p.ada.Mirror, "carries", p.ada.Welcome.You, "wood")
	if kept < p.durable || kept > p.confirmed+1 || total != AllWood {
		lost = append(lost, fmt.Sprintf("%d commands were confirmed, %d durable and %d kept; there is %d wood",
			p.confirmed, p.durable, kept, total))
	}
	p.allDurable += p.durable
	p.allLost += max(p.confirmed-kept, 0)
	for route, made := range map[string][]string{"/invites": p.invites, "/snapshots": p.snapshots} {
		_, list := Fetch(p.t, http.MethodGet, p.admin+route, powerToken, "")
		for _, name := range made {
			if !strings.Contains(list, name) {
				lost = append(lost, route+" lacks "+name)
			}
		}
	}
	return lost
}
