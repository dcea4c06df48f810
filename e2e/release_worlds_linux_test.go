package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
)

func TestAReleasesWorldsOpenWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		// "killed" is a folder whose server was killed, so its snapshots are still in the write-ahead log.
		for _, store := range []string{"folder", "killed", "database"} {
			t.Run(store, func(t *testing.T) {
				t.Parallel()
				if *recordRelease != "" {
					r.recordWorld(t, store)
				}
				r.installWorld(t, store).contents().checkOrRecord(t, r.path(store, "stored.txt"))

				// This copy is untouched, so serve is the first command to open it.
				in := r.installWorld(t, store)
				in.serve().stop()
				in.contents().mustContain(t, r.path(store, "stored.txt"), changesWithTime)
				in.admissions().checkOrRecord(t, r.path(store, "admissions.txt"))
			})
		}
	})
}

// changesWithTime matches what a later start rightly changes: the clock, and the harvest on lands that have left.
var changesWithTime = regexp.MustCompile(`^save\.(tide\.lastKnownGoodT|tables\.harvestDiffs)`)

// contents returns everything that a stopped world holds.
func (in installation) contents() facts {
	t, found := in.t, facts{}

	// A copy's save.json shows the rows of either store in one form.
	in.run("world copy --to copy")
	save := decodeExactly[map[string]any](t, readFile(t, savePath(t, filepath.Join(in.workDir, "copy"))))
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
		found.add("%s has the SHA-256 %x", name, sha256.Sum256([]byte(readFile(t, filepath.Join(in.workDir, name)))))
	}
	for _, player := range in.list("players") {
		found.addValues(fmt.Sprint("player-", player["key"]), player)
	}
	for _, invite := range in.list(listInvites) {
		found.addValues(fmt.Sprint("invite-", invite["id"]), invite)
	}
	return found
}

const listInvites = "invite list --public-url https://example.org"

// list runs a command whose JSON output is an array of objects.
func (in installation) list(line string) []map[string]any {
	return decodeExactly[[]map[string]any](in.t, in.run("%s --json", line))
}

var refusalReason = regexp.MustCompile(`Banned|NotInvited`)

// admissions serves the world, and returns what happens to each old token and to a new player with each invite.
func (in installation) admissions() facts {
	found := facts{}
	d := in.serve()
	try := func(who string, hello protocol.Hello) {
		c, err := client.Dial(in.t.Context(), "ws://"+d.address+"/ws", hello)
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
		try("token "+name, protocol.Hello{Token: tokenOf(name)})
	}
	for _, invite := range in.list(listInvites) {
		name := fmt.Sprint("guest-", invite["id"])
		try(name, protocol.Hello{Token: tokenOf(name), Name: name, Invite: fmt.Sprint(invite["code"])})
	}
	d.stop()
	return found
}

// recordWorld plays a new world, and keeps what the server stored as a fixture.
func (r release) recordWorld(t *testing.T, store string) {
	in := r.install(t, store)
	in.run("world create --seed 7 --name Skärgård")
	d := in.serve()
	r.playAsAda(in, d, "--walk-home")
	in.run("snapshot create --name base")

	// invite makes the daemon's next players use a new invite.
	invite := func(flags string) {
		d.invite = decodeExactly[struct{ Code string }](t, in.run("invite create --json %s", flags)).Code
	}
	invite("--uses 1")
	d.join("Bo")
	in.run("give Bo stone_pick 1")
	invite("--uses 5")
	d.join("Eve")
	in.run("ban Eve")
	in.run("invite revoke %s", d.invite)
	invite("--player Bo --replace")
	hello := protocol.Hello{Token: tokenOf("Bo-phone"), Invite: d.invite}
	phone, err := client.Dial(t.Context(), "ws://"+d.address+"/ws", hello)
	check(t, err)
	defer phone.Close()
	invite("--uses 3 --expires 3650d") // the longest that an invite can last
	invite("--player Ada")

	in.run("save")
	in.run("snapshot create --name friends")
	in.run("snapshot pin 1")
	in.run("give Ada rope 2") // so the save differs from every snapshot

	if store == "killed" {
		d.kill()
		dir := worldDir(t, in.dataDir)
		if readFile(t, filepath.Join(dir, "history.sqlite-wal")) == "" {
			t.Fatal("the kill left an empty write-ahead log")
		}
		check(t, os.Remove(filepath.Join(dir, "admin.json"))) // the file names a port of the recording machine
	} else {
		d.stop()
	}

	check(t, os.MkdirAll(r.path(store), 0o755))
	if in.db == nil {
		check(t, os.CopyFS(r.path(store, "worlds"), os.DirFS(filepath.Join(in.dataDir, "worlds"))))
		return
	}
	dump := output(t, exec.Command(requireProgram(t, "pg_dump"), "--inserts", "--no-owner", "--no-privileges", in.db.URL()))
	// Remove comments, blank lines and psql's own commands, to leave plain SQL.
	dump = regexp.MustCompile(`(?m)^(--.*|\\.*)?\n`).ReplaceAllString(dump, "")
	check(t, os.WriteFile(r.path(store, "dump.sql"), []byte(dump), 0o644))
}
