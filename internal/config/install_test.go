package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"driftlands/internal/base/disk"
)

// install also checks that nothing is left to do afterwards. It always runs at the same second.
func install(t *testing.T, dataDir string, wanted Settings) *Installation {
	t.Helper()
	now := time.Unix(1_800_000_000, 0)
	in, err := loadFrom(t, dataDir).PlanInstallation(wanted, now)
	check(t, err)
	check(t, in.Run(disk.OS{}))
	again, err := loadFrom(t, dataDir).PlanInstallation(wanted, now)
	check(t, err)
	if len(again.Changes) > 0 {
		t.Errorf("still to do: %s", again.Changes)
	}
	return in
}

func textsIn(t *testing.T, dir string) (texts []string) {
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		texts = append(texts, string(text))
		return err
	}))
	return texts
}

func TestHostJSONKeepsItsCommentsItsOtherKeysAndItsPermissions(t *testing.T) {
	dir := dataDirWith(t, files{"config/host.json": `{
		// The router forwards this port.
		"listen": "127.0.0.1:9000",
		"maxPlayers": 3, // a small machine
	}`})
	in := install(t, dir, fromArchive(t, files{"config/host.json": `{"maxPlayers": 12, "logLevel": "debug"}`}))

	if h := loadFrom(t, dir).Host; h.Listen != "127.0.0.1:9000" || h.MaxPlayers != 12 || h.LogLevel != "debug" || !in.Displaces {
		t.Errorf("got %+v, %+v", h, in)
	}
	texts := textsIn(t, dir)
	if len(texts) != 1 || !strings.Contains(texts[0], "// The router") || !strings.Contains(texts[0], "// a small") {
		t.Errorf("got %s", texts)
	}
	info, err := os.Stat(filepath.Join(dir, "config/host.json"))
	check(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Error(info.Mode())
	}
}

func TestAnInstallationGivesTheWantedSettingsAndDeletesNothing(t *testing.T) {
	present := files{
		"config/Tide.json":          `{"socketCount": 2}`,
		"config/save.json":          `{"stats": false}`,
		"config/content/items.json": `{"present": {}}`,
		"packs/fruit/pack.json":     `{"prefix": "present"}`,
		"packs/gone/pack.json":      `{"prefix": "gone"}`,
	}
	dir := dataDirWith(t, present)
	wanted := fromArchive(t, files{
		"config/tide.json":          `{"socketCount": 1}`,
		"config/content/nodes.json": `{"wanted": {}}`,
		"packs/fruit/pack.json":     `{"prefix": "wanted"}`,
		"packs/fruit/items.json":    `{}`,
	})
	install(t, dir, wanted)
	if got := loadFrom(t, dir); got.World().Hash() != wanted.World().Hash() || len(got.Unread) > 0 {
		t.Errorf("got %s, and %s", got.World(), got.Unread)
	}

	// The second installation wants the same names for what it sets aside.
	install(t, dir, fromArchive(t, files{"config/tide.json": `{"socketCount": 4}`, "packs/fruit/pack.json": `{}`}))
	install(t, dir, Defaults())
	texts := textsIn(t, dir)
	for name, text := range present {
		if !slices.Contains(texts, text) {
			t.Errorf("%s is gone", name)
		}
	}
	if sockets := strings.Count(strings.Join(texts, ""), "socketCount"); sockets != 3 {
		t.Errorf("%d of 3 tide settings are left", sockets)
	}
}

func TestAPackThatIsThereUnderAnotherNameStays(t *testing.T) {
	dir := dataDirWith(t, files{"packs/b/pack.json": `{"prefix": "a"}`})
	in := install(t, dir, fromArchive(t, files{"packs/a/pack.json": `{"prefix": "a"}`, "packs/b/pack.json": `{}`}))
	if packs := loadFrom(t, dir).Packs; len(packs) != 2 || in.Displaces {
		t.Errorf("got %d packs after %s", len(packs), in.Changes)
	}
}

func TestPacksThatASettingNamesAreNeverReplaced(t *testing.T) {
	dir := dataDirWith(t, files{"mine/pack.json": `{}`})
	s := loadFrom(t, dir, Override{Source: "--pack", Key: "pack", Value: filepath.Join(dir, "mine")})
	if _, err := s.PlanInstallation(Defaults(), time.Now()); err == nil || !strings.Contains(err.Error(), "--pack") {
		t.Error(err)
	}
}
