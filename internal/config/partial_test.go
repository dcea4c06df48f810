package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func loadPartly(t *testing.T, hostJSON string) (Settings, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, hostFile), []byte(hostJSON), 0o644); err != nil {
		t.Fatal(err)
	}
	return LoadPartial(dir, nil, "dataDir", "store")
}

func TestEveryValidKeyOfABrokenFileIsKept(t *testing.T) {
	const valid = `"dataDir": "right", "world": "winter"`
	for _, text := range []string{
		`{"maxPlayer": 8, ` + valid + `}`,
		`{"maxPlayers": 0, ` + valid + `}`,
		`{"maxPlayers": 8 ` + "\n" + valid + `}`,
		`{"logLevel": info, ` + valid + `}`,
		`{"invite": "no end,` + "\n" + valid + `}`,
		`{"pack": ["a",` + "\n" + valid + `}`,
		`{"tlsCrt": "/data/cert.pem", ` + valid + `}`,
		"{\n" + `# "dataDir": "wrong",` + "\n" + valid + `}`,
		`{"old": {"world": "summer"}, ` + valid + `}`,
		`{` + valid + `,, "maxPlayers": 8}`,
		`{` + valid,
		valid,
		"```json\n{" + valid + "}\n```",
	} {
		s, err := loadPartly(t, text)
		if err != nil || s.LoadErr == nil || filepath.Base(s.Host.DataDir) != "right" || s.Host.World != "winter" {
			t.Errorf("%s: got %+v, %v", text, s.Host, err)
		}
	}
}

func TestTheLocationOfTheWorldIsNeverGuessed(t *testing.T) {
	for _, text := range []string{
		`{"dtaDir": "right"}`,
		`{"dataDir": right}`,
		`{dataDir: "right"}`,
		`{"dataDir": "ri"ght"}`,
		`{"dataDir": "C:\games"}`,
		`{"dataDir": "one", "dataDir": "other"}`,
		`{"server": {"dataDir": "right"}}`,
		`{"publicUrl": https://example.org, "dataDir": "right"}`,
		`{"invite": abc#123, "dataDir": "right"}`,
		"{/* note\n" + `"dataDir": "right"}`,
		`{"stroe": "postgres://127.0.0.1/db"}`,
		`{"store": "postgre://127.0.0.1/db"}`,
		strings.Join(strings.Split(`{"dataDir": "right"}`, ""), "\x00"),
	} {
		if s, err := loadPartly(t, text); err == nil || !strings.Contains(err.Error(), "wrong world") {
			t.Errorf("%s: got %+v, %v", text, s.Host, err)
		}
	}
}
