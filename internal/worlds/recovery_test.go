package worlds

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/game"
	"driftlands/internal/persist"
)

// wantRefusal checks that loading a world fails with want and leaves its files unchanged. It returns the error's text.
func wantRefusal(t *testing.T, contents files, loader Loader, want error) string {
	t.Helper()
	folder := folderWith(t, contents)
	world, err := Load(folder, loader, "", zerolog.Nop())
	if world != nil || !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
	if after := savesIn(t, folder); !maps.Equal(after, contents) {
		t.Error(cmp.Diff(contents, after))
	}
	return err.Error()
}

func TestAnUnknownVersionIsRefusedLoudlyAndNoStateIsConstructed(t *testing.T) {
	loader := loaderAt(t, goldenT)
	loader.Empty = func() *game.Game { panic("a world was constructed") }
	newer := golden(t, `"saveFormatVersion": 1`, `"saveFormatVersion": 2`)
	for text, want := range map[string]string{
		newer:       "save.json has saveFormatVersion 2 and this server has 1",
		newer[:300]: "saveFormatVersion 2",
		`{"realms": [null], "saveFormatVersion": 9}`:                  "saveFormatVersion 9",
		golden(t, `"saveFormatVersion": 1`, `"saveFormatVersion": 0`): "saveFormatVersion 0",
		golden(t, `"configVersion": 1`, `"configVersion": 3`):         "configVersion 3",
	} {
		got := wantRefusal(t, files{"save.json": text, "save.1.json": golden(t)}, loader, persist.ErrVersion)
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	wantRefusal(t, files{"save.json": "", "save.1.json": newer, "save.2.json": golden(t)}, loader, persist.ErrVersion)
}

func TestDamageIsNamedByFileLineAndKey(t *testing.T) {
	loader := loaderAt(t, goldenT)
	for _, c := range [][3]string{
		{`"worldSeed"`, `"seed"`, "line 6: seed: unknown key"},
		{`"worldSeed": 20261225,`, ``, `line 1: the key "worldSeed" is missing`},
		{`20261225`, `-1`, "line 6: worldSeed: must be a whole number from 0"},
		{`c5f2a7d0-`, ``, "line 4: worldId: must be a UUID"},
		{`"saveFormatVersion": 1`, `"saveFormatVersion": "1"`, "line 2: saveFormatVersion: must be a whole number"},
		{`"socketCount":3`, `"socketCount":0`, "line 7: tide.socketCount: must be"},
		{`"gearInstanceId":12`, `"gearInstanceId":9007199254740993`, "line 8: counters.gearInstanceId: must be"},
		{`"knownRecipes": {`, `"recipes": {`, "line 13: tables.recipes: unknown key"},
		{`"meadow": {}`, `"meadow": null`, "line 11: tables.knownLandTemplates.meadow: must be an object, not null"},
		{`"meadow": {}`, `"meadow": {"x":1}`, "meadow.x: unknown key; allowed here: none"},
		{`"meadow": {}`, `"meadow": {}, "meadow": {}`, "line 11: tables.knownLandTemplates.meadow: duplicate key"},
		{`"1:0:8:n2"`, `"n2"`, "line 22: tables.harvestDiffs.n2: a harvest key is"},
		{`"rotation":1`, `"rotation":7`, "line 25: tables.structures.9.rotation: must be a whole number from 0 to 3, not 7"},
		{`"10": {`, `"ten": {`, "line 26: tables.structures.ten: an id is"},
		{`"count":30`, `"count":0`, "tables.sharedStorage.s10.stacks.0.count: must be"},
		{`"count":1,"instanceTag"`, `"count":2,"instanceTag"`, "s10: stack 1 has an instanceTag"},
		{`["9",""]`, `["9"]`, "equipment: must have 2 entries"},
		{`"docking":"1:0:8"`, `"docking":"east"`, "docking: a docking is"},
		{`"version": 2`, `"version": null`, "extensions.example.weather.version: must be"},
		{`"header"`, `"head"`, "checksums.head: unknown key"},
		{`"rain":true`, `"rain":true,"rain":false`, "line 47: extensions.example.weather.rows.today"},
		{`"hits":3}`, `"hits":3},`, "line 22: "},
	} {
		got := wantRefusal(t, files{"save.json": golden(t, c[0], c[1])}, loader, persist.ErrNoValidSave)
		if !strings.Contains(got, "save.json, line ") || !strings.Contains(got, c[2]) {
			t.Errorf("with %s\n got %s\nwant %s", c[1], got, c[2])
		}
	}
}

func TestATornTemporaryFileIsNeverLoaded(t *testing.T) {
	newer := golden(t, `"count":30`, `"count":31`)
	for _, temporary := range []string{newer[:len(newer)/2], newer} {
		folder := folderWith(t, files{"save.json": golden(t), "save.json.tmp": temporary, "save.prev.tmp": temporary})
		o := openFolder(t, folder, goldenT)
		o.wantRow("sharedStorage", "s10", `"count":30`)
		wantRefusal(t, files{"save.json.tmp": temporary, "save.prev.tmp": temporary},
			loaderAt(t, goldenT), persist.ErrNoValidSave)
	}
}

func TestACorruptSaveWithAnIntactBackupLoadsTheBackup(t *testing.T) {
	for _, damaged := range []string{
		"", "{}", "null", golden(t)[:900], strings.Repeat("\x00", 4096), golden(t, `"name":"Mira"`, `"name":7`),
	} {
		const earlier = "save.json.unreadable-20270115T080000Z"
		folder := folderWith(t, files{
			"save.json":    damaged,
			"save.1.json":  "[",
			"save.2.json":  golden(t),
			"save.10.json": fixture(t, "minimal"),
			earlier:        "earlier",
		})
		o := openFolder(t, folder, goldenT)
		if o.text() != golden(t) || !strings.Contains(filepath.ToSlash(o.log.String()), `save.2.json","keptAs"`) {
			t.Errorf("%.20q: loaded %s\n%s", damaged, o.From, &o.log)
		}
		want := files{
			earlier: "earlier", earlier + "-2": damaged, "save.1.json.unreadable-20270115T080000Z": "[",
			"save.2.json": golden(t), "save.10.json": fixture(t, "minimal"),
		}
		if diff := cmp.Diff(want, savesIn(t, folder)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAMissingSaveLoadsTheBackupLoudly(t *testing.T) {
	o := openFolder(t, folderWith(t, files{"save.1.json": golden(t)}), goldenT)
	if o.text() != golden(t) || !strings.Contains(o.log.String(), `"level":"error"`) {
		t.Error(&o.log)
	}
}

func TestAFileThatCannotBeReadIsNotTakenForDamage(t *testing.T) {
	d := disktest.New()
	folder := folderOn(t, d, files{"save.json": golden(t), "save.1.json": golden(t)})
	d.Intercept(func(op disktest.Op) error {
		if op.Kind == "read" && strings.HasSuffix(op.Path, "save.json") {
			return syscall.EACCES
		}
		return nil
	})
	_, err := Load(folder, loaderAt(t, goldenT), "", zerolog.Nop())
	if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "by user ") {
		t.Error(err)
	}
}

func TestAnOversizedSaveIsRefusedWithoutFallingBack(t *testing.T) {
	folder := newFolder(disk.OS{}, t.TempDir())
	for _, name := range []string{"save.json", "save.1.json"} {
		check(t, os.WriteFile(folder.Path(name), []byte(golden(t)), 0o644))
	}
	check(t, os.Truncate(folder.Path("save.json"), persist.MaxBytes+1))
	_, err := Load(folder, loaderAt(t, goldenT), "", zerolog.Nop())
	if !errors.Is(err, persist.ErrNoValidSave) || !strings.Contains(err.Error(), "256 MiB") {
		t.Error(err)
	}
}

func TestNoMergeOrImportPathTakesAnythingFromASecondSave(t *testing.T) {
	other := fixture(t, "older-content")
	d := disktest.New()
	folder := folderOn(t, d, files{
		"save.json": golden(t), "save.1.json": other, "other.json": other, "save.json.tmp": other,
	})
	var read []string
	d.Intercept(func(op disktest.Op) error {
		if op.Kind == "read" {
			read = append(read, filepath.Base(op.Path))
		}
		return nil
	})
	o := openFolder(t, folder, goldenT)
	if o.text() != golden(t) || strings.Join(read, " ") != "save.json access.json" {
		t.Errorf("read %v\n%s", read, cmp.Diff(golden(t), o.text()))
	}
	// If the last row of a save is damaged, none of its earlier rows may remain in the loaded world.
	folder = folderWith(t, files{"save.json": strings.Replace(other, `"Mira"`, `""`, 1), "save.1.json": golden(t)})
	if diff := cmp.Diff(golden(t), openFolder(t, folder, goldenT).text()); diff != "" {
		t.Error(diff)
	}
}
