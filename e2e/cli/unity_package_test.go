package cli

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

// Unity cannot write .meta files into a package that it has fetched from Git, and skips any file without one.
// It does not look into a folder whose name ends in ~.
func TestEverythingThatUnitySeesHasAMetaFileWithItsOwnGUID(t *testing.T) {
	const root = "../sdk/csharp"
	guidLine := regexp.MustCompile(`(?m)^guid: [0-9a-f]{32}$`)
	owners := map[string]string{}
	Check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		asset, isMeta := strings.CutSuffix(path, ".meta")
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && strings.HasSuffix(path, "~"):
			return fs.SkipDir
		case isMeta && !Exists(asset):
			t.Errorf("%s is left over", path)
		case isMeta:
			guid := guidLine.FindString(ReadFile(t, path))
			if guid == "" || owners[guid] != "" {
				t.Errorf("%s needs a guid of its own: 32 random hex digits", path)
			}
			owners[guid] = path
		case !Exists(path + ".meta"):
			t.Errorf("%s needs a .meta file: copy a neighbour's, and give it a new guid", path)
		}
		return nil
	}))
}
