package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/report/logging"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/recovery"
	"driftlands/internal/worlds/setup"
)

const bellScript = `command("break", lambda e: [ring(e), fail("cracked")])
def ring(e):
    storage.set("rings", storage.get("rings", 0) + 1)
    print(str(storage.get("rings")) + e.text)
command("ring", ring)
command("toll", ring, help="Ring the bell", operator=True)
command("gift", lambda e: e.player.give("wood", 2))
`

func writeScript(t *testing.T, settings config.Settings, source string) {
	dir := filepath.Join(settings.Host.DataDir, "packs", "bell")
	check(t, os.MkdirAll(dir, 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "pack.json"), []byte(`{"prefix":"bell"}`), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "main.star"), []byte(source), 0o644))
}

func bellSettings(t *testing.T) config.Settings {
	t.Parallel()
	settings := newSettings(t)
	writeScript(t, settings, bellScript)
	return settings
}

func (h *harness) reloadWith(source string) error {
	writeScript(h.t, *h.settings.Load(), source)
	_, err := send(h, admin.Reload, admin.Empty{})
	return err
}

// toll rings the bell, and returns how often it has rung.
func (h *harness) toll() string {
	return strings.Join(must(send(h, admin.RunScriptCommand, admin.RunRequest{Name: "toll"})).Output, "; ")
}

func say(c *client.Client, text string) (refusal string) {
	return string(must(c.Do("say", client.Fields{"text": text})).Error)
}

func TestAScriptsFailureIsReportedOnceAndToPlayersOnlyUnderWatch(t *testing.T) {
	for _, watch := range []bool{false, true} {
		t.Run(fmt.Sprint("watch ", watch), func(t *testing.T) {
			h := serveWithOptions(t, bellSettings(t), Options{Watch: watch})
			ada, bo := h.join("Ada"), h.join("Bo")
			for range 3 {
				h.want(say(ada, "/break"), "scriptFailed")
			}
			h.want(say(ada, "Oh"), "")
			const failure = "a script of the pack bell failed: main.star, line 1: "
			if watch {
				h.wantIn(h.nextLine(bo), "told "+failure)
			}
			h.want(h.nextLine(bo), "said Oh")
			problems := must(send(h, admin.GetStatus, admin.Empty{})).Problems
			h.want(len(problems), "1")
			h.wantIn(problems[0].Text, failure)
			h.wantIn(problems[0].Text, "cracked")

			must(send(h, admin.Reload, admin.Empty{}))
			h.want(must(send(h, admin.GetStatus, admin.Empty{})).Problems, "[]")
			h.want(h.toll(), "1")
			check(t, h.stop())
			h.log.Lock()
			defer h.log.Unlock()
			h.want(strings.Count(h.log.text.String(), `"a script failed"`), "1")
		})
	}
}

const migration = `migrate(1, lambda e: storage.set("rings", 10 * storage.get("rings")))` + "\n"

func TestAMigrationRunsOnceAfterTheWorldIsPinned(t *testing.T) {
	h := serveWith(t, bellSettings(t))
	h.toll()
	check(t, h.reloadWith(bellScript+migration))
	h.want(h.toll(), "11")
	check(t, h.reloadWith(bellScript+migration))
	h.want(h.toll(), "12")

	var pins []int64
	for _, s := range must(must(h.store.History(t.Context(), history.Reader)).List(t.Context())) {
		if s.Kind == history.BeforeMigrate && s.Pinned {
			pins = append(pins, s.ID)
		}
	}
	h.want(len(pins), "1")
	check(t, h.reloadWith(bellScript))
	h.restoreTo(pins[0])
	h.want(h.toll(), "2")
}

func TestAMigrationWithoutAPinIsRefused(t *testing.T) {
	h := serveWith(t, bellSettings(t))
	h.toll()
	h.snapshot()
	check(t, h.refusePins())
	h.wantIn(h.reloadWith(bellScript+migration), "could not be pinned")
	h.want(h.toll(), "2")
}

func TestAFailingMigrationRefusesAReloadAndAStart(t *testing.T) {
	h := serveWith(t, bellSettings(t))
	ada := h.join("Ada")
	h.want(say(ada, "/ring"), "")
	const failure = "cannot migrate its saved state to version 2: "
	h.wantIn(h.reloadWith(bellScript+migration+`migrate(2, lambda e: fail("no"))`), failure)
	h.want(say(ada, "/ring"), "")
	h.want(h.toll(), "3")

	check(t, h.stop())
	before := must(os.ReadFile(h.store.Live()))
	next := must(setup.New(*h.settings.Load()))
	check(t, next.LoadContent())
	p := newProcess(Options{}, zerolog.Nop(), new(logging.Recent))
	err := p.serve(t.Context(), newDaemon(p, next))
	h.wantIn(err, failure)
	h.wantIn(err, "main.star, line 9")
	h.want(errors.As(err, new(setup.SettingsError)), "true")
	h.want(string(must(os.ReadFile(h.store.Live()))), string(before))
}

func TestNoScriptsRunsNothingAndKeepsTheState(t *testing.T) {
	settings := bellSettings(t)
	h := serveWith(t, settings)
	h.toll()
	check(t, h.stop())

	writeScript(t, settings, bellScript+"def (")
	settings.Host.NoScripts = true
	h = serveWith(t, settings)
	bo := h.join("Bo")
	h.want(say(h.join("Ada"), "/ring"), "")
	h.want(h.nextLine(bo), "said /ring")
	h.want(len(must(send(h, admin.ListScriptCommands, admin.Empty{}))), "0")

	h.edit(func(s *config.Settings) { s.Host.NoScripts = false })
	h.wantIn(h.reloadWith(bellScript+"def ("), "main.star, line 8")
	check(t, h.reloadWith(bellScript))
	h.want(h.toll(), "2")
}

func TestAMutedPlayerCanUseAScriptsCommandButCannotChat(t *testing.T) {
	h := serveWith(t, bellSettings(t))
	eve := h.join("Eve")
	must(send(h, admin.Mute, admin.MuteRequest{Player: "Eve"}))
	h.want(say(eve, "/ring"), "")
	for _, chat := range []string{"Hey", "/rings", "/toll", "ring"} {
		h.want(say(eve, chat), "muted")
	}
	h.want(h.toll(), "2")
	h.want(must(eve.Do("answer", client.Fields{"dialog": "a.1", "button": 0, "text": "For a sign"})).Error, "muted")
}

func TestACoHostRunsOnlyAnOperatorsCommandAndUnderTheirName(t *testing.T) {
	h := serveWith(t, bellSettings(t))
	key := h.addCoHost("Kim")
	h.wantIn(h.asCoHost(key, "GET /commands", ""), `[{"name":"toll","help":"Ring the bell","pack":"bell"}]`)
	h.wantIn(h.asCoHost(key, "POST /run", `{"name":"toll","text":"st"}`), `HTTP 200 {"output":["1st"]}`)
	h.want(h.activity(admin.ActivityRequest{Limit: 1}), "Kim ran the script command toll st")
	h.wantIn(h.asCoHost(key, "POST /run", `{"name":"ring"}`), "no pack has a command")
	h.want(h.toll(), "2")
}

func TestAPacksStateAndScriptsGoThroughASnapshotAndABackup(t *testing.T) {
	settings := bellSettings(t)
	settings.Host.BackupTo = config.BackupPlace(t.TempDir())
	h := serveWith(t, settings)
	h.toll()
	once := h.snapshot()
	h.toll()
	h.restoreTo(once)
	h.want(h.toll(), "2")
	check(t, h.stop())

	source := recovery.ParseSource(settings.Host.BackupTo)
	source.Progress, source.Warn = func(string) {}, func(err error) { t.Error(err) }
	elsewhere := newSettings(t)
	restore := recovery.Restore{
		Setup:    must(setup.New(elsewhere)),
		FS:       disk.OS{},
		Found:    must(source.Find(t.Context(), recovery.Choice{})),
		Template: worlds.Maintenance{Progress: source.Progress, Warn: source.Warn},
	}
	check(t, restore.Plan(t.Context()))
	check(t, restore.Run(t.Context()))
	restore.Close()
	h.want(serveWith(t, elsewhere).toll(), "3")
}

func TestAnUndoReversesTheRunsOfAScriptThatAFullLogHasAddedUp(t *testing.T) {
	settings := bellSettings(t)
	settings.Save.ActivityEntries = 100
	h := serveWith(t, settings)
	eve := h.join("Eve")
	for range 30 {
		for range 4 { // more in one drain would be past her share of fuel
			must(eve.Send("say", client.Fields{"text": "/gift"}))
		}
		h.want(say(eve, "/gift"), "")
	}
	h.await(func() bool { return strings.Contains(h.activity(admin.ActivityRequest{}), "because the log was full") })
	h.want(len(must(send(h, admin.ListActivity, admin.ActivityRequest{}))) < 100, "true")
	result := must(send(h, admin.Undo, admin.UndoRequest{Player: "Eve"}))
	h.wantIn(result.Changes, "300 wood")
	h.want(result.Skipped, "[]")
	h.wantIn(string(h.join("Eve").Tables()["carries"][eve.Welcome.You]), `"stacks":[]`)
}
