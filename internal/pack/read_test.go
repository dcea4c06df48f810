package pack

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
)

func pngOf(w, h int) string {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, w, h)))
	return data.String()
}

func itemsWith(images ...string) string {
	var items []string
	for i, name := range images {
		items = append(items, fmt.Sprintf(`"a.i%d": {"look": {"image": %q}}`, i, name))
	}
	return "{" + strings.Join(items, ",") + "}"
}

var gemPack = files{"pack.json": `{"prefix": "a"}`, "items.json": itemsWith("art/gem.png"), "art/gem.png": pngOf(2, 2)}

func (f files) under(dir string) files {
	moved := files{}
	for name, text := range f {
		moved[dir+name] = text
	}
	return moved
}

func (f files) with(more files) files {
	both := maps.Clone(f)
	maps.Copy(both, more)
	return both
}

// zipOf calls edit on each header, after the file has been written.
func zipOf(contents files, edits ...func(*zip.FileHeader)) string {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	var headers []*zip.FileHeader
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		file, _ := w.CreateHeader(header)
		_, _ = file.Write([]byte(contents[name]))
		headers = append(headers, header)
	}
	_, _ = w.Create(".last/")
	for _, edit := range edits {
		for _, header := range headers {
			edit(header)
		}
	}
	_ = w.Close()
	return data.String()
}

// files maps paths in a data folder to their text.
type files map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dataDirWith(t *testing.T, contents files) string {
	dir := t.TempDir()
	for name, text := range contents {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func sourceIn(dataDir string) Source { return Source{Dir: filepath.Join(dataDir, "packs")} }

func readPacksIn(t *testing.T, contents files) (Collection, error) {
	return sourceIn(dataDirWith(t, contents)).Read()
}

func mustRead(t *testing.T, dataDir string) Collection {
	t.Helper()
	c, err := sourceIn(dataDir).Read()
	check(t, err)
	return c
}

func TestAZipIsTheSamePackHoweverItWasMade(t *testing.T) {
	want := mustRead(t, dataDirWith(t, gemPack.under("packs/a/"))).Packs[0]
	if len(want.Contents()) != 3 {
		t.Fatal(want)
	}
	finder := files{"a/": "", "a/.DS_Store": "x", "__MACOSX/a/._pack.json": "\x00", "__MACOSX/a/pack.json": "", "a/._items.json": "\x00"}
	for name, contents := range map[string]files{
		"flat.zip":          gemPack,
		"Gems (1).ZIP":      gemPack.under("Gems v1.2/"),
		"@home.zip.zip":     gemPack.under("gems/gems/"),
		"finder.zip":        gemPack.under("a/").with(finder),
		"tar.zip":           gemPack.with(files{"": "", "art/": ""}).under("./"),
		"explorer.zip":      gemPack.under("\x8epfel/").with(files{"\x8epfel/Thumbs.db": "x", "\x8epfel/art/\xac\xa5.png": "", "\x8epfel/art/\xab\xe3.png": ""}),
		"github.zip":        gemPack.under("repo-main/pack/").with(files{"repo-main/README.md": "", "repo-main/package.json": "{"}),
		"powershell.zip":    {`a\`: "", `a\art\`: "", `a\pack.json`: gemPack["pack.json"], `a\items.json`: gemPack["items.json"], `a\art\gem.png`: pngOf(2, 2)},
		"upper case.zip":    {"PACK.JSON": gemPack["pack.json"], "Items.json": gemPack["items.json"], "Art/Gem.PNG": pngOf(2, 2)},
		"with-extras.zip":   gemPack.with(files{"cover.png": "not even a PNG", "art/gem.aseprite": "x", ".git/config": "x"}),
		"schöne Steine.zip": gemPack.under("schöne Steine/"),
	} {
		s, err := readPacksIn(t, files{"packs/" + name: zipOf(contents), "packs/._" + name: "\x00"})
		if err != nil || len(s.Packs) != 1 || !s.Packs[0].Equal(want) || s.Warnings != nil {
			t.Errorf("%s: %d packs, %v, %q", name, len(s.Packs), err, s.Warnings)
		}
	}
}

func TestAZipThatIsNoPackIsOnlyAWarningBecauseEarlierVersionsIgnoredIt(t *testing.T) {
	whole := zipOf(gemPack)
	for data, want := range map[string]string{
		"":                           "it is not a zip file",
		whole[:len(whole)/2]:         "or it is incomplete",
		zipOf(files{"a.zip": whole}): "it has no pack.json",
		zipOf(gemPack.under("a/").with(gemPack.under("b/"))):      "it has more than one pack",
		zipOf(gemPack, func(h *zip.FileHeader) { h.Flags |= 1 }):  "it has a password",
		zipOf(gemPack, func(h *zip.FileHeader) { h.Method = 14 }): "compressed in an unusual way",
	} {
		s, err := readPacksIn(t, files{"packs/x.zip": data})
		if err != nil || len(s.Packs) != 0 || len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], want) {
			t.Errorf("got %v and %q, want %s", err, s.Warnings, want)
		}
	}
}

func TestAZipThatLeavesThePackOrIsTooLargeIsRefused(t *testing.T) {
	many := files{}
	for i := range maxZipEntries {
		many[fmt.Sprint("f", i)] = ""
	}
	type header = *zip.FileHeader
	for data, want := range map[string]string{
		zipOf(gemPack.with(files{"../evil.json": ""})):                                     `the path "../evil.json" leaves the pack`,
		zipOf(gemPack.with(files{`art\..\..\evil`: ""})):                                   "leaves the pack",
		zipOf(gemPack.under("/etc/")):                                                      "leaves the pack",
		zipOf(gemPack.under(`C:\`)):                                                        "leaves the pack",
		zipOf(gemPack.with(many)):                                                          "limit of 10000 files",
		zipOf(gemPack.with(files{"lands.json": strings.Repeat(" ", jsonfile.MaxBytes+1)})): "lands.json is larger than the limit of 4 MiB",
		zipOf(gemPack, func(h header) { h.UncompressedSize64 = 1 << 63 }):                  "larger than the limit of 256 MiB",
		zipOf(gemPack, func(h header) { h.UncompressedSize = 1 }):                          "pack.json: zip: not a valid zip file", //nolint:staticcheck // the writer uses this field
		zipOf(gemPack, func(h header) { h.CRC32++ }):                                       "checksum error",
		zipOf(gemPack.with(files{strings.Repeat("a/", 40) + "b": ""})):                     "more than 32 deep",
		zipOf(gemPack.with(files{"./pack.json": `{}`})):                                    "duplicate entries",
		zipOf(gemPack.with(files{"item.json": `{}`})):                                      "item.json: unknown file",
	} {
		if _, err := readPacksIn(t, files{"packs/x.zip": data}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFolderWinsOverAZipOfItsPrefixAndTwoZipsAreRefused(t *testing.T) {
	older := zipOf(gemPack.with(files{"items.json": "broken"}))
	s, err := readPacksIn(t, gemPack.under("packs/z/").with(files{"packs/a.zip": older}))
	if err != nil || len(s.Packs) != 1 || filepath.Base(s.Packs[0].Path) != "z" ||
		len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "a.zip is ignored: the folder") {
		t.Errorf("got %d packs, %v and %q", len(s.Packs), err, s.Warnings)
	}
	_, err = readPacksIn(t, files{"packs/a.zip": zipOf(gemPack), "packs/a (1).zip": zipOf(gemPack)})
	if !strings.Contains(fmt.Sprint(err), `a.zip have the same prefix, "a"; keep only one`) {
		t.Error(err)
	}
}

func TestAZipInUseMayNotBecomeUnreadableButMayGo(t *testing.T) {
	whole := zipOf(gemPack)
	dir := dataDirWith(t, files{"packs/a.zip": whole})
	inUse := mustRead(t, dir).Packs
	check(t, os.Truncate(inUse[0].Path, int64(len(whole)/2)))
	if err := mustRead(t, dir).CheckZipsInUse(inUse); !strings.Contains(fmt.Sprint(err), "incomplete") {
		t.Error(err)
	}
	check(t, os.Remove(inUse[0].Path))
	check(t, mustRead(t, dir).CheckZipsInUse(inUse))
}

func TestAnImageThatCannotBeUsedSaysWhy(t *testing.T) {
	var photo bytes.Buffer
	check(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 2, 2)), nil))
	whole := pngOf(50, 50)
	for want, art := range map[string]files{
		"art/gem.png is not a PNG, but image/jpeg":           {"art/gem.png": photo.String()},
		"art/gem.png is empty":                               {"art/gem.png": ""},
		"art/gem.png is cut short":                           {"art/gem.png": whole[:len(whole)-6]},
		"art/gem.png is damaged":                             {"art/gem.png": strings.Replace(whole, "IHDR\x00", "IHDR\x01", 1)},
		"is 2049 by 1 pixels, and the limit is 2048 by 2048": {"art/gem.png": pngOf(2049, 1)},
		"larger than the limit of 4 MiB":                     {"art/gem.png": whole + strings.Repeat(" ", jsonfile.MaxBytes)},
		"the pack has no file art/gem.png":                   {"art/gem.png.png": whole},
	} {
		contents := files{"pack.json": gemPack["pack.json"], "items.json": gemPack["items.json"]}.with(art)
		for _, packs := range []files{contents.under("packs/a/"), {"packs/a.zip": zipOf(contents)}} {
			s, err := readPacksIn(t, packs)
			check(t, err)
			if err := s.Packs[0].Images["art/gem.png"].Err; !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

func TestNoImageIsReadFromOutsideThePack(t *testing.T) {
	names := []string{"../private.png", "art/../../private.png", "/tmp/private.png", `C:\private.png`, "link.png"}
	dir := dataDirWith(t, files{
		"packs/private.png": pngOf(1, 1), "packs/a/pack.json": `{"prefix": "a"}`, "packs/a/items.json": itemsWith(names...),
	})
	if err := os.Symlink("../private.png", filepath.Join(dir, "packs/a/link.png")); err != nil {
		t.Skip("needs symbolic links: ", err)
	}
	images := mustRead(t, dir).Packs[0].Images
	if len(images) != 1 || !strings.Contains(fmt.Sprint(images["link.png"].Err), "escapes") {
		t.Error(images)
	}
}

func TestNoJSONFileIsReadFromOutsideThePack(t *testing.T) {
	dir := dataDirWith(t, files{
		"private.json": `{"password": "secret"}`, "packs/a/pack.json": `{"prefix": "a"}`, "packs/a/.shared": `{}`,
	})
	if err := os.Symlink("../../private.json", filepath.Join(dir, "packs/a/nodes.json")); err != nil {
		t.Skip("needs symbolic links: ", err)
	}
	check(t, os.Symlink(".shared", filepath.Join(dir, "packs/a/items.json")))
	s, err := sourceIn(dir).Read()
	if !strings.Contains(fmt.Sprint(err), "nodes.json: path escapes") {
		t.Error(err)
	}
	if w := s.Packs[0].Contents(); len(w["nodes.json"]) > 0 || string(w["items.json"]) != "{}" {
		t.Errorf("a backup would hold %q", w)
	}
}

func TestAPNGWithAStaleChecksumOutsideItsHeaderLoads(t *testing.T) {
	var paletted bytes.Buffer
	check(t, png.Encode(&paletted, image.NewPaletted(image.Rect(0, 0, 2, 2), color.Palette{color.Black})))
	const headerBytes = 33
	const staleProfile = "\x00\x00\x00\x03iCCPa\x00\x00\xde\xad\xbe\xef"
	for _, whole := range []string{pngOf(2, 2), paletted.String()} {
		stale := whole[:headerBytes] + staleProfile + whole[headerBytes:]
		s, err := readPacksIn(t, gemPack.with(files{"art/gem.png": stale}).under("packs/a/"))
		check(t, err)
		if got := s.Packs[0].Images["art/gem.png"]; string(got.PNG) != stale {
			t.Error(got.Err)
		}
	}
}

func TestTheJSONOfAllPacksTogetherHasALimit(t *testing.T) {
	for _, large := range []string{"[" + strings.Repeat("0,", 60_000) + "]", "{}" + strings.Repeat(" ", 3<<20)} {
		one := files{"pack.json": `{"prefix": "a"}`, "nodes.json": large}.under("packs/a/")
		_, err := readPacksIn(t, one)
		check(t, err)

		two := one.with(files{"pack.json": `{"prefix": "b"}`, "nodes.json": large}.under("packs/b/"))
		_, err = readPacksIn(t, two)
		archive := map[string][]byte{}
		for name, text := range two {
			archive[name] = []byte(text)
		}
		var budget Budget
		_, firstErr := FromCopy(archive, "packs/a", &budget)
		check(t, firstErr)
		_, archiveErr := FromCopy(archive, "packs/b", &budget)
		for _, err := range []error{err, archiveErr} {
			if !strings.Contains(fmt.Sprint(err), "nodes.json is too large") {
				t.Errorf("%.10s: %v", large, err)
			}
		}
	}
}

func TestAllImagesTogetherHaveALimit(t *testing.T) {
	large := pngOf(2000, 2000)
	contents := files{}
	for i := range 17 {
		dir := fmt.Sprintf("packs/p%02d/", i)
		maps.Copy(contents, gemPack.with(files{"art/gem.png": large}).under(dir))
	}
	s, err := readPacksIn(t, contents)
	check(t, err)
	if s.Packs[15].Images["art/gem.png"].Err != nil || s.Packs[16].Images["art/gem.png"].Err != ErrTooMuchArt { //nolint:errorlint // it is not wrapped
		t.Error("the limit is not at 64 megapixels")
	}
}
