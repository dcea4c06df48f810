package config

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const gemItems = `{"a.gem": {"look": {"image": "art/gem.png"}}}`

func zipOf(t *testing.T, contents files) string {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	check(t, w.AddFS(os.DirFS(dataDirWith(t, contents))))
	check(t, w.Close())
	return data.String()
}

func TestZipsArtAndPatchesTravelWithTheWorld(t *testing.T) {
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	gems := files{
		"top/pack.json": `{"prefix": "a"}`, "top/items.json": gemItems, "top/patch.json": `{}`,
		"top/art/gem.png": picture.String(), "top/cover.png": picture.String(),
	}
	source := loadFrom(t, dataDirWith(t, files{
		"packs/Gems.zip":    zipOf(t, gems),
		"config/patch.json": `{"rules": {"bagStacks": 48}}`,
	})).World()
	want := []string{"config/patch.json", "packs/Gems/art/gem.png", "packs/Gems/items.json", "packs/Gems/pack.json", "packs/Gems/patch.json"}
	if got := slices.Sorted(maps.Keys(source)); !slices.Equal(got, want) || slices.ContainsFunc(got, func(path string) bool { return !IsWorldSettingsPath(path) }) {
		t.Fatal(got)
	}
	wanted, err := source.Load()
	check(t, err)

	// The target's zip is hidden by a folder, and must not come into use when that folder is set aside.
	const other = `{"prefix": "b"}`
	target := dataDirWith(t, files{
		"packs/b/pack.json": other, "packs/b.zip": zipOf(t, files{"pack.json": other}), "config/patch.json": `{}`,
	})
	install(t, target, wanted)
	if got := loadFrom(t, target).World(); got.Hash() != source.Hash() {
		t.Error(slices.Sorted(maps.Keys(got)))
	}
}

func TestTheFingerprintChangesOnlyWithFilesThatTheServerMayRead(t *testing.T) {
	dir := dataDirWith(t, files{"packs/a/pack.json": `{"prefix": "a"}`, "packs/a/items.json": gemItems})
	s := loadFrom(t, dir)
	for name, matters := range map[string]bool{
		"packs/a/items.json": true, "packs/a/art/gem.png": true, "packs/a/patch.json": true, "packs/b.zip": true,
		"packs/c/pack.json": true, "config/patch.json": true, "config/content/rules.json": true, "config/tide.json": true,
		"packs/a/.items.json.swp": false, "packs/a/items.json~": false, "packs/a/.git/x.png": false, "worlds/w/save.json": false,
	} {
		before := s.Fingerprint()
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o600))
		if changed := s.Fingerprint() != before; changed != matters {
			t.Errorf("%s changed it: %v", name, changed)
		}
	}
}

func TestAnArchivesPacksShareOneLimit(t *testing.T) {
	large := []byte("{}" + strings.Repeat(" ", 3<<20))
	_, err := WorldSettings{"packs/a/pack.json": large, "packs/b/pack.json": large}.Load()
	if !strings.Contains(fmt.Sprint(err), "packs/b/pack.json is too large") {
		t.Error(err)
	}
}
