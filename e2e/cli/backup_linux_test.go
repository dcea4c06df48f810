package cli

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

	. "driftlands/e2e/harness"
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
	s := StartMinIO(t, "MINIO_DOMAIN=store.test")
	sideBySide(t, map[string]func(*testing.T){
		"LoseAtMost15SecondsWithTheMachine":     func(t *testing.T) { surviveTheMachine(t, s.NewBucket(t)) },
		"FailLoudlyWhileItIsAbsentAndResume":    func(t *testing.T) { failWhileAbsent(t, s.AbsentBucket(t)) },
		"FailLoudlyOnceEmptiedUntilStartedAnew": func(t *testing.T) { failOnceEmptied(t, s.NewBucket(t)) },
		"MakeNoRequestWhileOnlyTheTideTurns":    func(t *testing.T) { staySilent(t, s) },
		"AreFoundAmongMoreThan1000Archives":     func(t *testing.T) { findTheNewestOfMany(t, s.NewBucket(t)) },
		"HoldNoSecretPathOrAddress":             func(t *testing.T) { holdNoSecret(t, s.NewBucket(t)) },
		"ArePrunedWithTheirVersions":            func(t *testing.T) { pruneVersions(t, s.NewBucket(t)) },
		"NameItByVirtualHostIfAsked":            func(t *testing.T) { addressByVirtualHost(t, s) },
		"SayWhichKeyIsWrong":                    func(t *testing.T) { blameTheKey(t, s.NewBucket(t)) },
	})
}

// furnishedWorld has Ada and her chest, a snapshot called "early", a pack, and settings of each kind that travels.
func furnishedWorld(t *testing.T) (dataDir string) {
	dataDir = WorldWithAChest(t)
	Check(t, os.CopyFS(filepath.Join(dataDir, "packs"), os.DirFS("../examples/packs")))
	WriteConfig(t, dataDir, "host.json", `{"maxPlayers": 7, "trustedProxies": ["127.0.0.9"]}`)
	WriteConfig(t, dataDir, "tide.json", `{"cycleSecs": 3600}`)
	WriteConfig(t, dataDir, "save.json", `{"historyDays": 11}`)
	runCLI(t, dataDir, "snapshot", "create", "--name", "early")
	return dataDir
}

// wantFurnished checks a served world for what furnishedWorld has.
func wantFurnished(t *testing.T, m Machine) {
	t.Helper()
	WantIn(t, m.Run("config", "show", "--json"), `"maxPlayers": 7`, `"cycleSecs": 3600`, `"historyDays": 11`)
	WantIn(t, m.Run("snapshot", "list"), "early")
	m.Run("snapshot", "verify")
	m.Run("give", "Ada", "orchard.cider", "1")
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
func playUntilKilled(t *testing.T, m Machine) evening {
	d, _ := m.ServeBackedUp()
	ada := d.Join("Ada")
	d.Join("Bo")
	d.Join("Eve")
	m.Run("ban", "Eve", "--keep-invite")
	m.Run("give", "Bo", "orchard.apple", "3")
	link := m.Run("invite", "create", "--uses", "1")
	e := evening{standingInvite: d.Invite, invite: codeIn(link)}

	storeOne := func() {
		ada.MustDo("store", APieceOfWood)
		ada.UntilDurable()
	}
	for range 3 {
		storeOne()
	}
	e.woodInChest = InChest(ada)
	pace := time.NewTicker(promisedLoss / 60)
	defer pace.Stop()
	for began := time.Now(); time.Since(began) < promisedLoss; <-pace.C {
		storeOne()
	}
	d.Kill()
	Check(t, os.RemoveAll(m.DataDir))
	return e
}

func (e evening) wantAllOn(t *testing.T, m Machine) {
	d, _ := m.ServeBackedUp()
	ada := d.Join("Ada")
	total := InChest(ada) + CountItem(ada.Mirror, "carries", ada.Welcome.You, "wood")
	if InChest(ada) < e.woodInChest || total != AllWood || d.Invite == e.standingInvite {
		t.Errorf("the chest has %d of %d wood, and the invite is %s; want %+v", InChest(ada), total, d.Invite, e)
	}
	if bo := d.Join("Bo"); CountItem(bo.Mirror, "carries", bo.Welcome.You, "orchard.apple") != 3 {
		t.Error("Bo's apples are lost")
	}
	_, err := d.Dial("Eve")
	WantIn(t, fmt.Sprint(err), "Banned")
	d.Invite = e.invite
	d.Join("Cy")
	wantFurnished(t, m)
	m.Run("status", "--check")
	d.Stop()
	WantIn(t, m.Run("backup", "verify", "--from", m.Place.Name), "Damaged: 0.")
}

func surviveTheMachine(t *testing.T, p Place) {
	e := playUntilKilled(t, p.MachineAt(furnishedWorld(t)))
	friend := p.NewMachine()
	WantIn(t, friend.Restore(), "last played by", "trustedProxies", "--backup-to", "invite create --all-players")
	e.wantAllOn(t, friend)
}

func surviveTheDatabase(t *testing.T) {
	db, p := pgtest.Start(t), newFolder(t)
	old := p.MachineAt(furnishedWorld(t))
	old.Run("world", "copy", "--to", db.URL())
	Check(t, os.RemoveAll(filepath.Join(old.DataDir, "worlds")))
	e := playUntilKilled(t, old.With("DRIFTLANDS_STORE="+db.URL()))
	db.SQL("DROP SCHEMA driftlands CASCADE")

	inFolder := p.NewMachine()
	inFolder.Restore()
	WantIn(t, inFolder.Run("players"), "Ada", "Bo", "banned")
	friend := p.NewMachine().With("DRIFTLANDS_STORE=" + db.URL())
	friend.Restore()
	e.wantAllOn(t, friend)
	if Exists(filepath.Join(friend.DataDir, "worlds")) {
		t.Error("the world was restored to the local disk")
	}
	wantInNoArchive(t, p, pgtest.Password, db.Address)
}

// S3 lists 1,000 names to a page, and the newest archive sorts last.
func findTheNewestOfMany(t *testing.T, p Place) {
	const many = 1010
	old := p.MachineAt(WorldWithAChest(t))
	d, _ := old.ServeBackedUp()
	d.Join("Ada").MustDo("store", APieceOfWood)
	d.Stop()
	filler, files := bucketFiller{bucket: p}, p.Files()
	last, err := backup.Get(t.Context(), filler, files[len(files)-1])
	Check(t, err)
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
	Check(t, errors.Join(problems...))

	friend := p.NewMachine()
	WantIn(t, friend.Restore("--json"), fmt.Sprintf("_%08d_", many))
	d, _ = friend.ServeBackedUp()
	d.Join("Ada").MustDo("store", APieceOfWood)
	friend.Run("status", "--check")
	d.Stop()

	third := p.NewMachine()
	third.Restore()
	if wood := InChest(Serve(t, third.DataDir).Join("Ada")); wood != 2 {
		t.Errorf("the chest has %d wood", wood)
	}
	listed := strings.Count(third.Run("backup", "list", "--from", p.Name, "--json"), `"name"`)
	if stored := len(p.Files()); listed != stored || stored < many+2 {
		t.Errorf("%d archives are listed, and %d stored; another host's must not be pruned", listed, stored)
	}
}

func staySilent(t *testing.T, store BucketStore) {
	store, requests := store.BehindCounter(t)
	m := store.NewBucket(t).MachineAt(WorldWithAChest(t))
	WriteConfig(t, m.DataDir, "tide.json", `{"cycleSecs": 6, "dockedSecs": 4, "warningSecs": 1}`)
	d, _ := m.ServeBackedUp()
	before, began := fmt.Sprint(requests.Read()), time.Now()
	Eventually(t, "the tide is saved after a round", func() bool {
		save, err := os.Stat(SavePath(t, m.DataDir))
		return err == nil && save.ModTime().Sub(began) > 10*time.Second
	})
	d.Stop()
	if after := fmt.Sprint(requests.Read()); after != before {
		t.Errorf("the requests went from %s to %s", before, after)
	}
}

// wantInNoArchive unpacks every archive in the place.
func wantInNoArchive(t *testing.T, p Place, texts ...string) {
	t.Helper()
	var all bytes.Buffer
	for _, name := range p.Files() {
		data := p.Read(name)
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		Check(t, err)
		for _, file := range archive.File {
			contents, err := file.Open()
			Check(t, err)
			all.WriteString(file.Name)
			_, err = io.Copy(&all, contents)
			Check(t, err)
		}
	}
	WantIn(t, all.String(), `"Ada"`, "orchard.cider", "history.sqlite")
	for _, text := range texts {
		if strings.Contains(all.String(), text) {
			t.Errorf("an archive has %q", text)
		}
	}
}

func holdNoSecret(t *testing.T, p Place) {
	m := p.MachineAt(furnishedWorld(t))
	pack := filepath.Join(t.TempDir(), "orchard")
	Check(t, os.Rename(filepath.Join(m.DataDir, "packs", "orchard"), pack))
	WriteConfig(t, m.DataDir, "host.json", fmt.Sprintf(`{
		// a private remark
		"maxPlayers": 7, "pack": [%q], "webhook": "%s/the-secret-hook", "adminToken": "the-secret-admin-token",
		"publicUrl": "https://our-house.example/our-path/", "basePath": "/our-path", "trustedProxies": ["127.0.0.9"]
	}`, pack, newEventLog(t).url))
	address := FreeAddress(t).String()
	d, _ := StartTimed(t, m.Command("serve", "--listen", address, "--backup-to", p.Name, "--invite", "a-code-that-the-host-chose"), address)
	Eventually(t, "the first archive", func() bool { return len(p.Files()) > 0 })
	d.Join("Ada").MustDo("store", APieceOfWood)
	codes := []string{"a-code-that-the-host-chose", codeIn(m.Run("invite", "create")), codeIn(m.Run("invite", "create", "--player", "Ada"))}
	d.Invite = codes[0]
	d.Join("Bo")
	m.Run("backup", "create")
	d.Stop()
	m.Run("backup", "create", "--to", p.Name)
	wantInNoArchive(t, p, codes...)

	WantIn(t, strings.Join(p.Files(), " "), "_full.zip", "_light-of-", "_full-manual.zip")
	wantInNoArchive(t, p, "private remark", "the-secret", "our-house", "our-path", "127.0.0.",
		filepath.Dir(m.DataDir), pack, p.Bucket, BucketKeyID)
	friend := p.NewMachine()
	WantIn(t, friend.Restore(), "adminToken, basePath, publicUrl, trustedProxies, webhook")
	wantFurnished(t, friend)
}

func blameTheKey(t *testing.T, p Place) {
	m := p.MachineAt(NewWorld(t))
	for variable, want := range map[string]string{
		"AWS_SECRET_ACCESS_KEY=a-mistyped-secret": "check AWS_SECRET_ACCESS_KEY",
		"AWS_ACCESS_KEY_ID=a-mistyped-id":         "check AWS_ACCESS_KEY_ID",
		"AWS_SECRET_ACCESS_KEY=":                  "must be set",
	} {
		out := m.With(variable).Exits(1, "backup", "create", "--to", p.Name)
		if !strings.Contains(out, want) || strings.Contains(out, "mistyped") || strings.Contains(out, BucketSecret) {
			t.Errorf("with %s: %s", variable, out)
		}
	}
}

func TestTwoHostsOnOnePlaceAreWarnedAndKeepBothEvenings(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	old, friend := p.MachineAt(WorldWithAChest(t)), p.NewMachine()
	// Pruning is as eager as it can be.
	WriteConfig(t, old.DataDir, "save.json", `{"historyNewest": 1, "historyHours": 0, "historyDays": 0, "historyWeeks": 0}`)
	host := func(m Machine, guest string) {
		d, _ := m.Serve()
		d.Join(guest)
		d.Stop()
	}
	host(old, "Ada")
	friend.Restore()
	host(friend, "Bo")
	files := p.Files()
	friendsLast, _ := backup.ParseName(files[len(files)-1])

	events := newEventLog(t)
	d, log := old.Serve("--webhook", events.url)
	log.Await("have diverged")
	Eventually(t, "the webhook hears of it", func() bool { return events.has("backupDiverged") })
	WantIn(t, old.Run("status"), "have diverged", string(friendsLast.Branch))
	WantIn(t, old.Exits(1, "status", "--check"), "have diverged", "backup keep")
	WantIn(t, AdminGet(t, old.DataDir, "/metrics"), "driftlands_backup_diverged 1")
	d.Join("Cy")
	d.Stop()
	WantIn(t, p.NewMachine().Exits(2, "backup", "restore", "--from", p.Name, "--yes"),
		"--branch", "last played by Bo", "last played by Cy")

	d, log = old.Serve()
	log.Await("have diverged")
	WantIn(t, old.Exits(2, "backup", "keep"), "last played by Bo", "--yes")
	old.Run("backup", "keep", "--yes")
	old.Run("status", "--check")
	d.Stop()
	host(old, "Di")

	wantPlayers := func(m Machine, present, absent string) {
		t.Helper()
		if players := m.Run("players"); !strings.Contains(players, present) || strings.Contains(players, absent) {
			t.Errorf("want %s and not %s:\n%s", present, absent, players)
		}
	}
	chosen, rejected := p.NewMachine(), p.NewMachine()
	chosen.Restore()
	wantPlayers(chosen, "Cy", "Bo")
	rejected.Restore("--branch", string(friendsLast.Branch))
	wantPlayers(rejected, "Bo", "Cy")

	// The friend gives way, and can still go back.
	d, log = friend.Serve()
	log.Await("have diverged")
	d.Stop()
	listing := friend.Run("backup", "list", "--from", p.Name)
	oldsLast := regexp.MustCompile(`branch (\w+): .*last played by Di`).FindStringSubmatch(listing)
	if oldsLast == nil {
		t.Fatalf("the old host's branch is not listed:\n%s", listing)
	}
	WantIn(t, friend.Restore("--replace", "--branch", oldsLast[1]), "To go back to the replaced world")
	WantIn(t, friend.Run("world", "inspect"), "Cy")
	d, _ = friend.ServeBackedUp()
	friend.Run("status", "--check")
	d.Stop()
}

func TestARestoreAtATimeTakesTheLastArchiveWrittenByThen(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.MachineAt(WorldWithAChest(t))
	m.Run("backup", "create", "--to", p.Name)
	first, _ := backup.ParseName(p.Files()[0])
	Eventually(t, "the next second", func() bool { return time.Now().Unix() > first.CreatedT })
	d, _ := m.Serve()
	d.Join("Bo")
	d.Stop()

	at := func(t int64) string { return time.Unix(t, 0).Format(time.RFC3339) }
	WantIn(t, m.Exits(2, "backup", "restore", "--from", p.Name, "--at", at(first.CreatedT-1), "--replace", "--yes"),
		"was written by")
	WantIn(t, m.Restore("--at", at(first.CreatedT), "--replace", "--json"), first.String())
	// Going back on purpose is no fork, and the next restore follows it.
	d, _ = m.ServeBackedUp()
	m.Run("status", "--check")
	d.Stop()
	WantIn(t, p.NewMachine().Restore(), "(players: 1,")
}

// The commands are those of the manual.
func TestUnzipAloneRecoversAWorld(t *testing.T) {
	t.Parallel()
	RequireProgram(t, "unzip")
	p := newFolder(t)
	d, _ := p.MachineAt(furnishedWorld(t)).ServeBackedUp()
	d.Join("Ada").MustDo("store", APieceOfWood)
	d.Stop()

	steps := regexp.MustCompile("```sh\n([^`]*unzip -o[^`]*)```").FindStringSubmatch(ReadFile(t, "../docs/host/restore.md"))
	if steps == nil {
		t.Fatal("the manual has no steps with unzip")
	}
	home := t.TempDir()
	worldID, _, _ := strings.Cut(p.Files()[0], "_")
	unzip := exec.Command("sh", "-ec", steps[1])
	unzip.Dir, unzip.Env = p.Name, append(Command().Env, "HOME="+home, "WORLD="+worldID)
	Output(t, unzip)

	m := p.MachineAt(filepath.Join(home, "recovered"))
	again := Serve(t, m.DataDir)
	if InChest(again.Join("Ada")) != 1 || again.Invite == d.Invite {
		t.Error("the light archive's play is missing, or it has the standing invite")
	}
	wantFurnished(t, m)
	m.Run("status", "--check")
}
