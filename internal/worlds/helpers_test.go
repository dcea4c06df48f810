package worlds

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
	"driftlands/internal/store/folder"
	"driftlands/internal/table"
)

// goldenT is the clock of testdata/format-1.json.
const goldenT = 1_800_000_000

var mira = access.KeyOf("fixture-token-of-mira-0001")

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".json")
	check(t, err)
	return string(text)
}

// golden returns the golden file, with pairs of old and new text replaced.
func golden(t testing.TB, edits ...string) string {
	text := fixture(t, "format-1")
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("the golden file has no %s", edits[i])
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return text
}

func builtInContent(t testing.TB) *content.Content {
	c, err := content.Load(config.Defaults().Content)
	check(t, err)
	// Pin the recipes that a load unlocks, so that new content does not make the fixtures out of date.
	meadow := c.Lands["meadow"]
	meadow.Unlocks, c.Rules.StartingRecipes = nil, []content.ID{"stone_axe"}
	c.Lands["meadow"] = meadow
	return c
}

func loaderAt(t testing.TB, now int64) Loader {
	options := game.Options{
		Content:        builtInContent(t),
		Tide:           config.Defaults().Tide,
		MaxPlayers:     8,
		CheckpointSecs: 10,
		Stats:          true,
	}
	return NewLoader(options, time.Unix(now, 0))
}

// files maps names to contents.
type files map[string]string

// A testFolder is a world's folder, and the disk that it is on.
type testFolder struct {
	*folder.World
	FS  disk.FS
	Dir string
}

func newFolder(fsys disk.FS, dir string) testFolder {
	return testFolder{folder.New(fsys, dir), fsys, dir}
}

func (f testFolder) Path(name string) string { return filepath.Join(f.Dir, name) }

func folderWith(t testing.TB, contents files) testFolder {
	return folderOn(t, disktest.New(), contents)
}

func folderOn(t testing.TB, d *disktest.Disk, contents files) testFolder {
	f := newFolder(d, "/data/worlds/w")
	check(t, disk.MkdirAll(d, f.Dir))
	for name, text := range contents {
		check(t, disk.WriteAndSync(d, f.Path(name), []byte(text), 0o644))
	}
	check(t, d.SyncDir(f.Dir))
	return f
}

func savesIn(t testing.TB, f testFolder) files {
	entries, err := f.FS.List(f.Dir)
	check(t, err)
	found := files{}
	for _, e := range entries {
		if e.Name != access.FileName {
			text, err := f.FS.ReadFile(f.Path(e.Name), persist.MaxBytes)
			check(t, err)
			found[e.Name] = string(text)
		}
	}
	return found
}

// An openedWorld is a world that has been loaded and has made its first commit.
type openedWorld struct {
	*World
	t    *testing.T
	view table.View
	log  bytes.Buffer
}

func openFolder(t *testing.T, folder testFolder, now int64) *openedWorld {
	t.Helper()
	o := &openedWorld{t: t}
	var err error
	o.World, err = Load(folder, loaderAt(t, now), "", zerolog.New(&o.log))
	check(t, err)
	o.view = o.World.World.Tables().Commit().View
	return o
}

func openText(t *testing.T, text string, now int64) *openedWorld {
	t.Helper()
	return openFolder(t, folderWith(t, files{"save.json": text}), now)
}

func (o *openedWorld) text() string { return string(o.Encoder.Encode(o.view).Text()) }

func (o *openedWorld) row(id, key string) string {
	row, _ := o.view.Table(id).Get(key)
	return string(row.JSON)
}

func (o *openedWorld) wantRow(id, key, part string) {
	o.t.Helper()
	if got := o.row(id, key); !strings.Contains(got, part) || part == "" && got != "" {
		o.t.Errorf("%s %s is %q, want %q", id, key, got, part)
	}
}

func (o *openedWorld) findings(kind table.Kind) (found []string) {
	for _, f := range o.Report {
		if f.Kind == kind {
			found = append(found, strings.TrimSpace(f.Table+" "+f.Key))
		}
	}
	return found
}

func (o *openedWorld) wantFindings(kind table.Kind, want ...string) {
	o.t.Helper()
	if got := o.findings(kind); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		o.t.Errorf("%s: got %q, want %q", kind, got, want)
	}
}

// play runs one drain in which Mira joins and sends a command. It returns the command's result.
func (o *openedWorld) play(kind, fields string) protocol.Result {
	outcome := o.World.World.Step(0, []game.Input{
		{Connection: "c", Action: game.Join{Player: mira, Name: "Mira"}},
		{Connection: "c", Seq: 1, Action: game.Decode(kind, fmt.Appendf(nil, `{"type":%q,%s}`, kind, fields))},
	})
	o.view = o.World.World.Tables().Commit().View
	return outcome.Results[0].Message
}
