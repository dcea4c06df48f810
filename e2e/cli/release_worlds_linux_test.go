package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

const releaseWithoutBackups = "testdata/releases/0.1.0"

func TestAReleasesWorldsOpenWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		// "killed" is a folder whose server was killed. "archives" is a place for backups, from which the world is restored.
		for _, store := range []string{"folder", "killed", "database", "archives"} {
			if store == "archives" && r == releaseWithoutBackups {
				continue
			}
			t.Run(store, func(t *testing.T) {
				t.Parallel()
				if *recordRelease != "" {
					r.recordWorld(t, store)
				}
				r.installWorld(t, store).contents().checkOrRecord(t, r.path(store, "stored.txt"))

				// This copy is untouched, so serve is the first command to open it.
				in := r.installWorld(t, store)
				in.serve().Stop()
				in.contents().mustContain(t, r.path(store, "stored.txt"), changesWithTime)
				if r != releaseWithoutBackups { // which had no undo either
					again := decodeExactly[admin.UndoResult](t, in.run("undo --player Eve --since 2020-01-01 --dry-run --json"))
					if len(again.Changes) > 0 {
						t.Errorf("the release's undo would be done again: %v", again.Changes)
					}
				}
				in.admissions(r.path(store, coHostKeyFile)).checkOrRecord(t, r.path(store, "admissions.txt"))
			})
		}
	})
}

func TestHomesteadChangesNoLandOfAReleasesWorld(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		in := r.installWorld(t, "folder")
		in.serve().Stop()
		if packs := in.run("pack list"); !strings.Contains(packs, "(built in) homestead") {
			t.Errorf("the packs are %s", packs)
		}
		with, without := map[any]any{}, in.list("tide --homestead=false")
		for _, visit := range in.list("tide") {
			with[visit["docking"]] = visit["templateId"]
		}
		// The tide may have moved on between the two commands.
		same := slices.DeleteFunc(slices.Clone(without), func(v map[string]any) bool { return with[v["docking"]] != v["templateId"] })
		if len(same) < max(len(without)-1, 3) {
			t.Errorf("with the pack %v, and without it %v", with, without)
		}
	})
}

// changesWithTime matches what a later start rightly changes: the clock, the harvest on lands that have left,
// the position in the activity log, to which each run adds a branch, and the pin before the undo, which lapses.
var changesWithTime = regexp.MustCompile(
	`^save\.(tide\.lastKnownGoodT|tables\.harvestDiffs|extensions\.(harvestedNodes|activity)\.)|^snapshot-3\.pinned`)

// contents returns everything that a stopped world holds.
func (in installation) contents() facts {
	t, found := in.t, facts{}

	// A copy's save.json shows the rows of either store in one form.
	in.run("world copy --to copy")
	save := decodeExactly[map[string]any](t, ReadFile(t, SavePath(t, filepath.Join(in.workDir, "copy"))))
	delete(save, "checksums") // world verify checks them
	found.addValues("save", save)

	type verification struct{ Files []struct{ Path string } }
	verified := decodeExactly[verification](t, in.run("world verify --json"))
	if in.db == nil {
		for _, file := range verified.Files {
			found.add("%s is valid", filepath.Base(file.Path))
		}
	}

	in.run("snapshot verify")
	for _, snapshot := range in.list("snapshot list") {
		name := fmt.Sprint("snapshot-", snapshot["id"])
		found.addValues(name, snapshot)
		in.run("snapshot export %s -o %s", snapshot["id"], name)
		found.add("%s has the SHA-256 %x", name, sha256.Sum256([]byte(ReadFile(t, filepath.Join(in.workDir, name)))))
	}
	for _, player := range in.list("players") {
		found.addValues(fmt.Sprint("player-", player["key"]), player)
	}
	for _, invite := range in.list(listInvites) {
		found.addValues(fmt.Sprint("invite-", invite["id"]), invite)
	}
	for _, coHost := range in.list("cohost list") {
		found.addValues(fmt.Sprint("cohost-", coHost["name"]), coHost)
	}
	for i, entry := range in.list("activity") {
		if entry["action"] != "backupRestored" { // the test has just made that entry
			found.addValues(fmt.Sprint("activity-", i), entry)
		}
	}
	return found
}

const listInvites = "invite list --public-url https://example.org"

// list runs a command whose JSON output is an array of objects.
func (in installation) list(line string) []map[string]any {
	return decodeExactly[[]map[string]any](in.t, in.run("%s --json", line))
}

var refusalReason = regexp.MustCompile(`Banned|NotInvited`)

const coHostKeyFile = "cohost-key.txt"

// admissions serves the world, and returns what happens to each old token, to a new player with each invite,
// and to the co-host's key in keyPath, if the release had co-hosts.
func (in installation) admissions(keyPath string) facts {
	found := facts{}
	d := in.serve()
	if key, err := os.ReadFile(keyPath); err == nil {
		status, _ := Fetch(in.t, "GET", "http://"+d.Address+"/host/api/players", string(key), "")
		found.add("the co-host's key gets %d", status)
	}
	try := func(who string, hello protocol.Hello) {
		c, err := client.Dial(in.t.Context(), "ws://"+d.Address+"/ws", hello)
		if err != nil {
			reason := refusalReason.FindString(err.Error())
			if reason == "" {
				in.t.Fatalf("joining as %s: %v", who, err)
			}
			found.add("%s is refused as %s", who, reason)
			return
		}
		defer c.Close()
		found.add("%s joins as %s", who, c.Welcome.You)
		var bag any
		c.Row("carries", c.Welcome.You, &bag)
		found.addValues(who+" has bag", bag)
	}
	for _, name := range []string{"Ada", "Bo", "Bo-phone", "Eve"} {
		try("token "+name, protocol.Hello{Token: TokenOf(name)})
	}
	for _, invite := range in.list(listInvites) {
		name := fmt.Sprint("guest-", invite["id"])
		try(name, protocol.Hello{Token: TokenOf(name), Name: name, Invite: fmt.Sprint(invite["code"])})
	}
	d.Stop()
	return found
}

// recordWorld plays a new world, and keeps what the server stored as a fixture.
func (r release) recordWorld(t *testing.T, store string) {
	in := r.install(t, store)
	in.run("world create --seed 7 --name Skärgård")
	Check(t, os.MkdirAll(r.path(store), 0o755))
	var flags []string
	if store == "archives" {
		Check(t, os.Mkdir(filepath.Join(in.workDir, "place"), 0o755))
		flags = []string{"--backup-to place"}
	}
	d := in.serve(flags...)
	r.playAsAda(in, d, "--walk-home")
	in.run("snapshot create --name base")

	// invite makes the daemon's next players use a new invite.
	invite := func(flags string) {
		d.Invite = decodeExactly[struct{ Code string }](t, in.run("invite create --json %s", flags)).Code
	}
	invite("--uses 1")
	d.Join("Bo")
	in.run("give Bo stone_pick 1")
	invite("--uses 5")
	d.Join("Eve").MustDo("take", Fields{"container": "s1", "itemId": "wood", "count": 3})
	in.run("undo --player Eve --since 1h --yes")
	in.run("ban Eve")
	in.run("invite revoke %s", d.Invite)
	invite("--player Bo --replace")
	hello := protocol.Hello{Token: TokenOf("Bo-phone"), Invite: d.Invite}
	phone, err := client.Dial(t.Context(), "ws://"+d.Address+"/ws", hello)
	Check(t, err)
	defer phone.Close()
	invite("--uses 3 --expires 3650d") // the longest that an invite can last
	invite("--player Ada --expires 3650d")
	coHost := decodeExactly[struct{ Key string }](t, in.run("cohost add Mia --json"))
	Check(t, os.WriteFile(r.path(store, coHostKeyFile), []byte(coHost.Key), 0o644))

	in.run("save")
	in.run("snapshot create --name friends")
	in.run("snapshot pin 1")
	if store == "archives" {
		in.awaitActivity("Mia")
		in.run("backup create")
		d.Stop()
		d = in.serve(flags...)
		in.run("give Ada orchard.cider 1")
		Check(t, os.WriteFile(filepath.Join(in.dataDir, "config", "host.json"), []byte(`{"maxPlayers": 7}`), 0o600))
		in.run("reload") // a changed setting makes the server write a full archive of its own
		Eventually(t, "the full archive is sent", func() bool { return StatusOf(t, in.dataDir).Backup.Made > 0 })
	}
	in.run("give Ada rope 2") // so the save differs from every snapshot

	if store == "killed" {
		in.awaitActivity("rope")
		d.Kill()
		Check(t, os.Remove(filepath.Join(WorldDir(t, in.dataDir), "admin.json"))) // it names a port of the recording machine
	} else {
		d.Stop()
	}

	switch {
	case store == "archives":
		Check(t, os.CopyFS(r.path(store, "place"), os.DirFS(filepath.Join(in.workDir, "place"))))
	case in.db == nil:
		Check(t, os.CopyFS(r.path(store, "worlds"), os.DirFS(filepath.Join(in.dataDir, "worlds"))))
	default:
		in.dump(r.path(store, "dump.sql"))
	}
}

// awaitActivity waits until the log, which is written in the background, has a word.
func (in installation) awaitActivity(word string) {
	Eventually(in.t, "the log has "+word, func() bool { return strings.Contains(in.run("activity --json"), word) })
}

func (in installation) dump(path string) {
	t := in.t
	dump := Output(t, exec.Command(RequireProgram(t, "pg_dump"), "--inserts", "--no-owner", "--no-privileges", in.db.URL()))
	// Remove comments, blank lines and psql's own commands, to leave plain SQL.
	dump = regexp.MustCompile(`(?m)^(--.*|\\.*)?\n`).ReplaceAllString(dump, "")
	Check(t, os.WriteFile(path, []byte(dump), 0o644))
}
