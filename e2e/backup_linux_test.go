package e2e

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/store/postgres/pgtest"
)

// promisedLoss is the most play that the loss of a machine may cost.
const promisedLoss = 15 * time.Second

// sideBySide runs subtests all at once, whatever -parallel says. It suits those that mostly wait.
func sideBySide(t *testing.T, tests map[string]func(*testing.T)) {
	var all sync.WaitGroup
	for name, test := range tests {
		all.Go(func() { t.Run(name, test) })
	}
	all.Wait()
}

func TestBackups(t *testing.T) {
	t.Parallel()
	sideBySide(t, map[string]func(*testing.T){
		"InAFolder": backupsInAFolder,
		"InABucket": backupsInABucket,
		"OfADatabaseLoseAtMost15SecondsWithTheDatabase": surviveTheDatabase,
		"InAFrozenBucketDelayNeitherPlayNorAStop":       stopDespiteAFrozenBucket,
	})
}

func backupsInAFolder(t *testing.T) {
	sideBySide(t, map[string]func(*testing.T){
		"LoseAtMost15SecondsWithTheMachine":     func(t *testing.T) { surviveTheMachine(t, newFolder(t)) },
		"FailLoudlyWhileItIsAbsentAndResume":    func(t *testing.T) { failWhileAbsent(t, absentFolder(t)) },
		"FailLoudlyOnceEmptiedUntilStartedAnew": func(t *testing.T) { failOnceEmptied(t, newFolder(t)) },
		"FailLoudlyWhileItsDiskIsFullAndResume": failWhileFull,
	})
}

func backupsInABucket(t *testing.T) {
	s := startMinIO(t, "MINIO_DOMAIN=store.test")
	sideBySide(t, map[string]func(*testing.T){
		"LoseAtMost15SecondsWithTheMachine":     func(t *testing.T) { surviveTheMachine(t, s.newBucket(t)) },
		"FailLoudlyWhileItIsAbsentAndResume":    func(t *testing.T) { failWhileAbsent(t, s.absentBucket(t)) },
		"FailLoudlyOnceEmptiedUntilStartedAnew": func(t *testing.T) { failOnceEmptied(t, s.newBucket(t)) },
		"MakeNoRequestWhileOnlyTheTideTurns":    func(t *testing.T) { staySilent(t, s) },
		"AreFoundAmongMoreThan1000Archives":     func(t *testing.T) { findTheNewestOfMany(t, s.newBucket(t)) },
		"HoldNoSecretPathOrAddress":             func(t *testing.T) { holdNoSecret(t, s.newBucket(t)) },
		"ArePrunedWithTheirVersions":            func(t *testing.T) { pruneVersions(t, s.newBucket(t)) },
		"NameItByVirtualHostIfAsked":            func(t *testing.T) { addressByVirtualHost(t, s) },
		"SayWhichKeyIsWrong":                    func(t *testing.T) { blameTheKey(t, s.newBucket(t)) },
	})
}

// furnishedWorld has Ada and her chest, a snapshot called "early", a pack, and settings of each kind that travels.
func furnishedWorld(t *testing.T) (dataDir string) {
	dataDir = worldWithAChest(t)
	check(t, os.CopyFS(filepath.Join(dataDir, "packs"), os.DirFS("../examples/packs")))
	writeConfig(t, dataDir, "host.json", `{"maxPlayers": 7, "trustedProxies": ["127.0.0.9"]}`)
	writeConfig(t, dataDir, "tide.json", `{"cycleSecs": 3600}`)
	writeConfig(t, dataDir, "save.json", `{"historyDays": 11}`)
	runCLI(t, dataDir, "snapshot", "create", "--name", "early")
	return dataDir
}

// wantFurnished checks a served world for what furnishedWorld has.
func wantFurnished(t *testing.T, m machine) {
	t.Helper()
	wantIn(t, m.run("config", "show", "--json"), `"maxPlayers": 7`, `"cycleSecs": 3600`, `"historyDays": 11`)
	wantIn(t, m.run("snapshot", "list"), "early")
	m.run("snapshot", "verify")
	m.run("give", "Ada", "orchard.cider", "1")
}

// An evening is what had become durable on a machine, promisedLoss before it died.
type evening struct {
	standingInvite, invite string
	woodInChest            int64
}

// codeIn returns the code of the first link in a text, or "".
func codeIn(text string) string {
	return strings.TrimPrefix(regexp.MustCompile(`#invite=[\w-]+`).FindString(text), "#invite=")
}

// playUntilKilled begins after the first archive, so that only a later round can save its changes.
func playUntilKilled(t *testing.T, m machine) evening {
	d, _ := m.serveBackedUp()
	ada := d.join("Ada")
	d.join("Bo")
	d.join("Eve")
	m.run("ban", "Eve", "--keep-invite")
	m.run("give", "Bo", "orchard.apple", "3")
	link := m.run("invite", "create", "--uses", "1")
	e := evening{standingInvite: d.invite, invite: codeIn(link)}

	storeOne := func() {
		ada.do("store", aPieceOfWood)
		ada.untilDurable()
	}
	for range 3 {
		storeOne()
	}
	e.woodInChest = inChest(ada)
	pace := time.NewTicker(promisedLoss / 60)
	defer pace.Stop()
	for began := time.Now(); time.Since(began) < promisedLoss; <-pace.C {
		storeOne()
	}
	d.kill()
	check(t, os.RemoveAll(m.dataDir))
	return e
}

func (e evening) wantAllOn(t *testing.T, m machine) {
	d, _ := m.serveBackedUp()
	ada := d.join("Ada")
	total := inChest(ada) + countItem(ada.Mirror, "carries", ada.Welcome.You, "wood")
	if inChest(ada) < e.woodInChest || total != allWood || d.invite == e.standingInvite {
		t.Errorf("the chest has %d of %d wood, and the invite is %s; want %+v", inChest(ada), total, d.invite, e)
	}
	if bo := d.join("Bo"); countItem(bo.Mirror, "carries", bo.Welcome.You, "orchard.apple") != 3 {
		t.Error("Bo's apples are lost")
	}
	_, err := d.dial("Eve")
	wantIn(t, fmt.Sprint(err), "Banned")
	d.invite = e.invite
	d.join("Cy")
	wantFurnished(t, m)
	m.run("status", "--check")
	d.stop()
	wantIn(t, m.run("backup", "verify", "--from", m.place.name), "Damaged: 0.")
}

func surviveTheMachine(t *testing.T, p place) {
	e := playUntilKilled(t, p.machineAt(furnishedWorld(t)))
	friend := p.newMachine()
	wantIn(t, friend.restore(), "last played by", "trustedProxies", "--backup-to", "invite create --all-players")
	e.wantAllOn(t, friend)
}

func surviveTheDatabase(t *testing.T) {
	db, p := pgtest.Start(t), newFolder(t)
	old := p.machineAt(furnishedWorld(t))
	old.run("world", "copy", "--to", db.URL())
	check(t, os.RemoveAll(filepath.Join(old.dataDir, "worlds")))
	e := playUntilKilled(t, old.with("DRIFTLANDS_STORE="+db.URL()))
	db.SQL("DROP SCHEMA driftlands CASCADE")

	inFolder := p.newMachine()
	inFolder.restore()
	wantIn(t, inFolder.run("players"), "Ada", "Bo", "banned")
	friend := p.newMachine().with("DRIFTLANDS_STORE=" + db.URL())
	friend.restore()
	e.wantAllOn(t, friend)
	if exists(filepath.Join(friend.dataDir, "worlds")) {
		t.Error("the world was restored to the local disk")
	}
	wantInNoArchive(t, p, pgtest.Password, db.Address)
}

// S3 lists 1,000 names to a page, and the newest archive sorts last.
func findTheNewestOfMany(t *testing.T, p place) {
	const many = 1010
	old := p.machineAt(worldWithAChest(t))
	d, _ := old.serveBackedUp()
	d.join("Ada").do("store", aPieceOfWood)
	d.stop()
	filler, files := bucketFiller{bucket: p}, p.files()
	last, err := backup.Get(t.Context(), filler, files[len(files)-1])
	check(t, err)
	problems := make([]error, 4)
	var writers sync.WaitGroup
	for i := range problems {
		writers.Go(func() {
			c := backup.Contents{Manifest: last.Manifest, Save: last.Save, Access: last.Access}
			for c.Sequence += int64(i) + 1; c.Sequence <= many && problems[i] == nil; c.Sequence += int64(len(problems)) {
				_, problems[i] = backup.Write(t.Context(), filler, c)
			}
		})
	}
	writers.Wait()
	check(t, errors.Join(problems...))

	friend := p.newMachine()
	wantIn(t, friend.restore("--json"), fmt.Sprintf("_%08d_", many))
	d, _ = friend.serveBackedUp()
	d.join("Ada").do("store", aPieceOfWood)
	friend.run("status", "--check")
	d.stop()

	third := p.newMachine()
	third.restore()
	if wood := inChest(serve(t, third.dataDir).join("Ada")); wood != 2 {
		t.Errorf("the chest has %d wood", wood)
	}
	listed := strings.Count(third.run("backup", "list", "--from", p.name, "--json"), `"name"`)
	if stored := len(p.files()); listed != stored || stored < many+2 {
		t.Errorf("%d archives are listed, and %d stored; another host's must not be pruned", listed, stored)
	}
}

func staySilent(t *testing.T, store bucketStore) {
	store, requests := store.behindCounter(t)
	m := store.newBucket(t).machineAt(worldWithAChest(t))
	writeConfig(t, m.dataDir, "tide.json", `{"cycleSecs": 6, "dockedSecs": 4, "warningSecs": 1}`)
	d, _ := m.serveBackedUp()
	before, began := fmt.Sprint(requests.read()), time.Now()
	eventually(t, "the tide is saved after a round", func() bool {
		save, err := os.Stat(savePath(t, m.dataDir))
		return err == nil && save.ModTime().Sub(began) > 10*time.Second
	})
	d.stop()
	if after := fmt.Sprint(requests.read()); after != before {
		t.Errorf("the requests went from %s to %s", before, after)
	}
}

// wantInNoArchive unpacks every archive in the place.
func wantInNoArchive(t *testing.T, p place, texts ...string) {
	t.Helper()
	var all bytes.Buffer
	for _, name := range p.files() {
		data := p.read(name)
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		check(t, err)
		for _, file := range archive.File {
			contents, err := file.Open()
			check(t, err)
			all.WriteString(file.Name)
			_, err = io.Copy(&all, contents)
			check(t, err)
		}
	}
	wantIn(t, all.String(), `"Ada"`, "orchard.cider", "history.sqlite")
	for _, text := range texts {
		if strings.Contains(all.String(), text) {
			t.Errorf("an archive has %q", text)
		}
	}
}

func holdNoSecret(t *testing.T, p place) {
	m := p.machineAt(furnishedWorld(t))
	pack := filepath.Join(t.TempDir(), "orchard")
	check(t, os.Rename(filepath.Join(m.dataDir, "packs", "orchard"), pack))
	writeConfig(t, m.dataDir, "host.json", fmt.Sprintf(`{
		// a private remark
		"maxPlayers": 7, "pack": [%q], "webhook": "%s/the-secret-hook", "adminToken": "the-secret-admin-token",
		"publicUrl": "https://our-house.example/our-path/", "basePath": "/our-path", "trustedProxies": ["127.0.0.9"]
	}`, pack, newEventLog(t).url))
	address := freeAddress(t).String()
	d, _ := startTimed(t, m.command("serve", "--listen", address, "--backup-to", p.name, "--invite", "a-code-that-the-host-chose"), address)
	eventually(t, "the first archive", func() bool { return len(p.files()) > 0 })
	d.join("Ada").do("store", aPieceOfWood)
	codes := []string{"a-code-that-the-host-chose", codeIn(m.run("invite", "create")), codeIn(m.run("invite", "create", "--player", "Ada"))}
	d.invite = codes[0]
	d.join("Bo")
	m.run("backup", "create")
	d.stop()
	m.run("backup", "create", "--to", p.name)
	wantInNoArchive(t, p, codes...)

	wantIn(t, strings.Join(p.files(), " "), "_full.zip", "_light-of-", "_full-manual.zip")
	wantInNoArchive(t, p, "private remark", "the-secret", "our-house", "our-path", "127.0.0.",
		filepath.Dir(m.dataDir), pack, p.bucket, bucketKeyID)
	friend := p.newMachine()
	wantIn(t, friend.restore(), "adminToken, basePath, publicUrl, trustedProxies, webhook")
	wantFurnished(t, friend)
}

func blameTheKey(t *testing.T, p place) {
	m := p.machineAt(newWorld(t))
	for variable, want := range map[string]string{
		"AWS_SECRET_ACCESS_KEY=a-mistyped-secret": "check AWS_SECRET_ACCESS_KEY",
		"AWS_ACCESS_KEY_ID=a-mistyped-id":         "check AWS_ACCESS_KEY_ID",
		"AWS_SECRET_ACCESS_KEY=":                  "must be set",
	} {
		out := m.with(variable).exits(1, "backup", "create", "--to", p.name)
		if !strings.Contains(out, want) || strings.Contains(out, "mistyped") || strings.Contains(out, bucketSecret) {
			t.Errorf("with %s: %s", variable, out)
		}
	}
}

func TestTwoHostsOnOnePlaceAreWarnedAndKeepBothEvenings(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	old, friend := p.machineAt(worldWithAChest(t)), p.newMachine()
	// Pruning is as eager as it can be.
	writeConfig(t, old.dataDir, "save.json", `{"historyNewest": 1, "historyHours": 0, "historyDays": 0, "historyWeeks": 0}`)
	host := func(m machine, guest string) {
		d, _ := m.serve()
		d.join(guest)
		d.stop()
	}
	host(old, "Ada")
	friend.restore()
	host(friend, "Bo")
	files := p.files()
	friendsLast, _ := backup.ParseName(files[len(files)-1])

	events := newEventLog(t)
	d, log := old.serve("--webhook", events.url)
	log.await("have diverged")
	eventually(t, "the webhook hears of it", func() bool { return events.has("backupDiverged") })
	wantIn(t, old.run("status"), "have diverged", string(friendsLast.Branch))
	wantIn(t, old.exits(1, "status", "--check"), "have diverged", "backup keep")
	wantIn(t, adminGet(t, old.dataDir, "/metrics"), "driftlands_backup_diverged 1")
	d.join("Cy")
	d.stop()
	wantIn(t, p.newMachine().exits(2, "backup", "restore", "--from", p.name, "--yes"),
		"--branch", "last played by Bo", "last played by Cy")

	d, log = old.serve()
	log.await("have diverged")
	wantIn(t, old.exits(2, "backup", "keep"), "last played by Bo", "--yes")
	old.run("backup", "keep", "--yes")
	old.run("status", "--check")
	d.stop()
	host(old, "Di")

	wantPlayers := func(m machine, present, absent string) {
		t.Helper()
		if players := m.run("players"); !strings.Contains(players, present) || strings.Contains(players, absent) {
			t.Errorf("want %s and not %s:\n%s", present, absent, players)
		}
	}
	chosen, rejected := p.newMachine(), p.newMachine()
	chosen.restore()
	wantPlayers(chosen, "Cy", "Bo")
	rejected.restore("--branch", string(friendsLast.Branch))
	wantPlayers(rejected, "Bo", "Cy")

	// The friend gives way, and can still go back.
	d, log = friend.serve()
	log.await("have diverged")
	d.stop()
	listing := friend.run("backup", "list", "--from", p.name)
	oldsLast := regexp.MustCompile(`branch (\w+): .*last played by Di`).FindStringSubmatch(listing)
	if oldsLast == nil {
		t.Fatalf("the old host's branch is not listed:\n%s", listing)
	}
	wantIn(t, friend.restore("--replace", "--branch", oldsLast[1]), "To go back to the replaced world")
	wantIn(t, friend.run("world", "inspect"), "Cy")
	d, _ = friend.serveBackedUp()
	friend.run("status", "--check")
	d.stop()
}

func TestARestoreAtATimeTakesTheLastArchiveWrittenByThen(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.machineAt(worldWithAChest(t))
	m.run("backup", "create", "--to", p.name)
	first, _ := backup.ParseName(p.files()[0])
	eventually(t, "the next second", func() bool { return time.Now().Unix() > first.CreatedT })
	d, _ := m.serve()
	d.join("Bo")
	d.stop()

	at := func(t int64) string { return time.Unix(t, 0).Format(time.RFC3339) }
	wantIn(t, m.exits(2, "backup", "restore", "--from", p.name, "--at", at(first.CreatedT-1), "--replace", "--yes"),
		"was written by")
	wantIn(t, m.restore("--at", at(first.CreatedT), "--replace", "--json"), first.String())
	// Going back on purpose is no fork, and the next restore follows it.
	d, _ = m.serveBackedUp()
	m.run("status", "--check")
	d.stop()
	wantIn(t, p.newMachine().restore(), "(players: 1,")
}

// The commands are those of the manual.
func TestUnzipAloneRecoversAWorld(t *testing.T) {
	t.Parallel()
	requireProgram(t, "unzip")
	p := newFolder(t)
	d, _ := p.machineAt(furnishedWorld(t)).serveBackedUp()
	d.join("Ada").do("store", aPieceOfWood)
	d.stop()

	steps := regexp.MustCompile("```sh\n([^`]*unzip -o[^`]*)```").FindStringSubmatch(readFile(t, "../docs/host/restore.md"))
	if steps == nil {
		t.Fatal("the manual has no steps with unzip")
	}
	home := t.TempDir()
	worldID, _, _ := strings.Cut(p.files()[0], "_")
	unzip := exec.Command("sh", "-ec", steps[1])
	unzip.Dir, unzip.Env = p.name, append(command().Env, "HOME="+home, "WORLD="+worldID)
	output(t, unzip)

	m := p.machineAt(filepath.Join(home, "recovered"))
	again := serve(t, m.dataDir)
	if inChest(again.join("Ada")) != 1 || again.invite == d.invite {
		t.Error("the light archive's play is missing, or it has the standing invite")
	}
	wantFurnished(t, m)
	m.run("status", "--check")
}
