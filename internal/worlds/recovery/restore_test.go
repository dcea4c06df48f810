package recovery

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/backup"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/store/history"
)

const (
	savePath   = "worlds/" + worldID + "/save.json"
	accessPath = "worlds/" + worldID + "/access.json"
	otherID    = "00000000-61be-4e39-b7a8-0f4c8d21e953"
)

var (
	presentAccess = strings.Replace(goldenAccess, "Tove", "Tova", 1)
	// otherSettings differ from those of the fixture in each way that they can.
	otherSettings = files{
		"config/host.json":      "{\n  \"maxPlayers\": 3, // a small machine\n  \"listen\": \"127.0.0.1:9001\"\n}",
		"config/tide.json":      `{"warningSecs": 30}`,
		"packs/fruit/pack.json": `{"prefix": "nuts"}`,
	}
)

// playedDir returns a data folder that has the fixture's world, with other play and another access list.
func playedDir(t *testing.T, settings files) dataDir {
	d := newDataDir(t, settings)
	d.addWorld(saveOf("Present"), presentAccess)
	return d
}

// wantRefusal also checks that the restore has written nothing.
func (d dataDir) wantRefusal(r Restore, part string) {
	d.t.Helper()
	before := d.files()
	_, err := d.restore(unsyncedFS{}, r)
	wantError(d.t, err, part)
	if !maps.Equal(d.files(), before) {
		d.t.Error("the folder has changed")
	}
}

func TestArchivesOfFormat1AreRestoredCompletely(t *testing.T) {
	found := fixture(t)
	d := newDataDir(t, nil)
	result := must(d.restore(unsyncedFS{}, Restore{Found: found}))
	if result.WorldName != `Skär "two"` || result.Replaced || !slices.Equal(result.OmittedSettings, []string{"listen"}) ||
		!slices.Equal(result.LastPlayers, []string{"Mirabel"}) {
		t.Errorf("got %+v", result)
	}

	restored := d.files()
	if restored[savePath] != string(found.Archive.Save) || !strings.Contains(restored[savePath], `"Mirabel"`) {
		t.Errorf("the save is %s", restored[savePath])
	}
	if restored[accessPath] != goldenAccess {
		t.Errorf("the access list is %s", restored[accessPath])
	}
	s := d.setup(unsyncedFS{})
	if s.Host.MaxPlayers != 12 || s.Save.HistoryNewest != 7 || s.Tide.WarningSecs != 45 ||
		s.Host.Listen != config.Defaults().Host.Listen || len(s.Warnings)+len(s.Unread) > 0 {
		t.Errorf("got %+v, %+v, %+v, %s", s.Host, s.Save, s.Tide, s.Warnings)
	}
	if len(s.Packs) != 1 || !strings.Contains(restored["packs/fruit/items.json"], "fruit.apple") {
		t.Errorf("the packs are %s", s.Host.Pack)
	}
	wantFixtureHistory(d)
	if v := must(sourceAt(t, fixtureDir).Verify(t.Context(), "")); !v.OK || v.Checked != 2 {
		t.Errorf("got %+v", v)
	}
}

func TestAPlayedWorldIsReplacedOnlyOnRequest(t *testing.T) {
	found := fixture(t)
	d := playedDir(t, otherSettings)
	d.wantRefusal(Restore{Found: found}, "--replace")

	result := must(d.restore(unsyncedFS{}, Restore{Found: found, Replace: true}))
	if !result.Replaced || !result.KeptAccessList || result.Undo == nil || result.Undo.Kind != history.BeforeRestore {
		t.Errorf("got %+v", result)
	}
	if h := d.setup(unsyncedFS{}).Host; h.MaxPlayers != 12 || h.Listen != "127.0.0.1:9001" {
		t.Errorf("got %+v", h)
	}

	// Later play must not be taken for a restore that was killed after its last step.
	check(t, os.WriteFile(filepath.Join(d.path, savePath), []byte(saveOf("Later")), 0o600))
	d.wantRefusal(Restore{Found: found}, "--replace")
}

func TestAWorldThatIsInUseIsNotReplaced(t *testing.T) {
	d := playedDir(t, nil)
	defer d.open().Close()
	d.wantRefusal(Restore{Found: fixture(t), Replace: true}, persist.ErrInUse.Error())
}

func TestTheSettingsOfAnotherWorldAreNotChanged(t *testing.T) {
	d := newDataDir(t, nil)
	d.addWorld(strings.ReplaceAll(goldenSave, worldID, otherID), goldenAccess)
	d.wantRefusal(Restore{Found: fixture(t), Replace: true}, "--keep-settings")

	must(d.restore(unsyncedFS{}, Restore{Found: fixture(t), KeepSettings: true}))
	if all, settings := must(d.catalog().List()), d.setup(unsyncedFS{}).World(); len(all) != 2 || len(settings) > 0 {
		t.Errorf("got %s with %s", all, settings)
	}
}

func TestARestoreChecksEverythingBeforeItWrites(t *testing.T) {
	replace := func(text []byte, old, with string) []byte { return []byte(strings.Replace(string(text), old, with, 1)) }
	for want, spoil := range map[string]func(Found){
		"saveFormatVersion": func(f Found) {
			f.Archive.Save = replace(f.Archive.Save, `"saveFormatVersion": 1`, `"saveFormatVersion": 2`)
		},
		"the archive's save.json":   func(f Found) { f.Archive.Save = replace(f.Archive.Save, `"x":-3`, `"x":"far"`) },
		"the archive's access.json": func(f Found) { f.Archive.Access = []byte("{") },
		"config/tide.json":          func(f Found) { f.Full.Settings["config/tide.json"] = []byte(`{"cycleSecs": 0}`) },
		"packs/fruit/items.json":    func(f Found) { f.Full.Settings["packs/fruit/items.json"] = []byte(`{"a": 1}`) },
	} {
		found := fixture(t)
		spoil(found)
		d := newDataDir(t, nil)
		d.addUnplayedWorld()
		d.wantRefusal(Restore{Found: found}, want)
	}
}

func TestAnArchiveCannotSetAnAddressAPathOrASecret(t *testing.T) {
	found := fixture(t)
	found.Full.Settings["config/host.json"] = []byte(
		`{"maxPlayers": 9, "adminListen": "127.0.0.1:1234", "backupTo": "foreign", "invite": "FOREIGNINVITE234"}`)
	d := newDataDir(t, nil)
	must(d.restore(unsyncedFS{}, Restore{Found: found}))
	if s := d.setup(unsyncedFS{}); s.Host.MaxPlayers != 9 || len(s.OmittedKeys()) > 0 {
		t.Errorf("got %+v", s.Host)
	}
}

func TestALightArchiveAloneRestoresTheWorldAndLeavesTheSettings(t *testing.T) {
	light := fixture(t).Archive
	place := newDataDir(t, files{"renamed.zip": filesIn(t, fixtureDir)[light.Name().String()]})
	source := sourceAt(t, filepath.Join(place.path, "renamed.zip"))
	var warnings error
	source.Warn = func(err error) { warnings = errors.Join(warnings, err) }
	found := must(source.Find(t.Context(), Choice{}))
	wantError(t, warnings, light.Full+" is missing")

	d := newDataDir(t, files{"config/tide.json": `{"warningSecs": 30}`})
	must(d.restore(unsyncedFS{}, Restore{Found: found}))
	if got := d.files(); got[savePath] != string(light.Save) || got["config/tide.json"] != `{"warningSecs": 30}` {
		t.Errorf("got %s", got)
	}
}

func TestDivergedBranchesNeedAChoiceAndTheChoiceLasts(t *testing.T) {
	place := backup.Folder{FS: unsyncedFS{}, Path: newDataDir(t, filesIn(t, fixtureDir)).path}
	other := playedDir(t, nil).archive(place)
	source := sourceAt(t, place.Path)
	_, err := source.Find(t.Context(), Choice{})
	for _, part := range []string{"--branch", string(other.Branch), "Present", "Mirabel"} {
		wantError(t, err, part)
	}

	found := must(source.Find(t.Context(), Choice{Branch: fixture(t).Archive.Branch}))
	d := newDataDir(t, nil)
	must(d.restore(unsyncedFS{}, Restore{Found: found}))
	next := d.archive(place)
	if again := must(source.Find(t.Context(), Choice{})).Archive; again.Name() != next.Name ||
		string(again.Save) != string(found.Archive.Save) {
		t.Errorf("got %s", again.Name())
	}
}

func TestTheBackupOfAFirstStartDoesNotHideThePlayedWorld(t *testing.T) {
	place := backup.Folder{FS: unsyncedFS{}, Path: newDataDir(t, filesIn(t, fixtureDir)).path}
	d := newDataDir(t, nil)
	d.addUnplayedWorld()
	d.archive(place)
	if found := must(sourceAt(t, place.Path).Find(t.Context(), Choice{})); found.Archive.WorldID != worldID {
		t.Error(found.Archive.Name())
	}
}
