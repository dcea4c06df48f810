package config

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
)

// Keys of Host, with values that are not their defaults.
var (
	travellingKeys = map[string]any{"maxPlayers": 5, "stopTimeout": "9s", "logLevel": "debug", "logFormat": "json"}
	// These name an address, a path or a secret, or say how one machine runs.
	localKeys = map[string]any{
		"dataDir":        "/local/data",
		"store":          "postgres://127.0.0.1/local",
		"standby":        true,
		"backupInterval": "5m",
		"world":          "local",
		"pack":           []string{"/local/pack"},
		"listen":         "127.0.0.1:1234",
		"invite":         "LOCALINVITE23456",
		"publicUrl":      "https://local.example.org",
		"basePath":       "/local",
		"https":          true,
		"openRouter":     true,
		"acmeAgree":      true,
		"acmeEmail":      "local@example.org",
		"acmeDirectory":  "https://local.example.org/directory",
		"tlsCert":        "/local/cert.pem",
		"tlsKey":         "/local/key.pem",
		"trustedProxies": []string{"127.0.0.1/32"},
		"adminListen":    "127.0.0.1:1235",
		"adminToken":     "local-token-0123456789-0123456789",
		"webhook":        "https://local.example.org/hook",
		"webhookFormat":  "discord",
		"backupTo":       "/local/backups",
	}
)

func everyKey() []byte {
	all := maps.Clone(localKeys)
	maps.Copy(all, travellingKeys)
	return jsonfile.Encode(all)
}

func TestNoSecretOrPathTravels(t *testing.T) {
	for _, setting := range HostSettings {
		if setting.Is(travels) && (setting.Is(secret) || setting.Is(localPath)) {
			t.Errorf("%s would be in every archive", setting.Key)
		}
	}
}

func TestOfLocalKeysOnlyTheNamesTravel(t *testing.T) {
	s := Defaults()
	check(t, jsonfile.Overlay(everyKey(), &s.Host))
	want := WorldSettings{"config/host.json": jsonfile.EncodeIndented(travellingKeys)}
	if got := s.World(); got.Hash() != want.Hash() {
		t.Errorf("got %s", got)
	}

	// A restore has its own data folder, and brings the world and the packs.
	omitted := slices.DeleteFunc(slices.Sorted(maps.Keys(localKeys)), func(key string) bool {
		return key == "dataDir" || key == "world" || key == "pack"
	})
	if got := s.OmittedKeys(); !slices.Equal(got, omitted) {
		t.Errorf("got %s, want %s", got, omitted)
	}
}

func TestLocalKeysInAnArchiveAreNeverApplied(t *testing.T) {
	want := Defaults().Host
	check(t, jsonfile.Overlay(jsonfile.Encode(travellingKeys), &want))
	text := strings.Replace(string(everyKey()), `"webhook"`, `"Listen": ":1", "admin-token": "x", "\u0077ebhook"`, 1)
	wanted := fromArchive(t, files{"config/host.json": text})
	if !reflect.DeepEqual(wanted.Host, want) {
		t.Errorf("got %+v", wanted.Host)
	}

	dir := t.TempDir()
	install(t, dir, wanted)
	want.DataDir = dir
	if got := loadFrom(t, dir).Host; !reflect.DeepEqual(got, want) {
		t.Errorf("installed %+v", got)
	}
}

func TestOnlyTheFilesOfSettingsAndPacksTravel(t *testing.T) {
	for _, file := range []string{"config/tide.json", "config/content/items.json", "packs/My pack 1.2/pack.json"} {
		if !IsWorldSettingsPath(file) {
			t.Errorf("%s is refused", file)
		}
	}
	for _, file := range []string{
		"", "host.json", "config/key.pem", "config/content/host.json", "config/../config/host.json", "/config/host.json",
		"packs/pack.json", "packs//pack.json", "packs/../pack.json", "packs/.hidden/pack.json", "packs/a/b/pack.json",
		`packs/a\b/pack.json`, "packs/a/run.sh", "packs/__MACOSX/pack.json",
	} {
		if IsWorldSettingsPath(file) {
			t.Errorf("%s is accepted", file)
		}
	}
}

func TestPacksTravelWhateverTheirFoldersAreCalled(t *testing.T) {
	contents := files{}
	var dirs []string
	for _, dir := range []string{"a/fruit", "b/Fruit", ".hidden", "skär", "pack-1"} {
		contents[dir+"/pack.json"] = `{"prefix": "` + dir + `"}`
		dirs = append(dirs, dir)
	}
	root := dataDirWith(t, contents)
	for i := range dirs {
		dirs[i] = filepath.Join(root, dirs[i])
	}
	s := loadFrom(t, root, Override{Source: "--pack", Key: "pack", Value: strings.Join(dirs, ListSeparator)})

	folded := map[string]bool{}
	for file := range s.World() {
		if IsWorldSettingsPath(file) {
			folded[strings.ToLower(file)] = true
		}
	}
	if len(folded) != len(dirs) {
		t.Errorf("got %s", s.World())
	}
}
