package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

// groveLands defines one land with more nodes than the test harvests. Its weight is so high that the
// tide brings no other land.
const groveLands = `{"grove.isle": {
	"name": "Grove", "look": {"shape": "grass", "color": "#a9cf6a"}, "weight": 1000000,
	"unlocks": [], "nodes": {"T": "tree"}, "enemies": {}, "tiles": ["TTTTTT", "......", "TTTTTT"]
}}`

func TestAPackThatDocksAnotherLandLeavesItsNodesUndamaged(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"folder", "database"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			data := NewWorld(t)
			var flags []string
			if store == "database" {
				url := pgtest.Start(t).URL()
				Output(t, Command("world", "copy", "--data-dir", data, "--to", url))
				data = t.TempDir()
				flags = []string{"--store", url}
			}
			d := Launch(t, ServeCommand(data, flags...))
			ada := d.Join("Ada")
			Walk(3450, ada)
			ada.MustDo("harvest", Fields{"docking": "0:0:0", "nodeId": "n8"})
			d.Stop()

			d = Launch(t, ServeCommand(data, flags...))
			if diffs := d.Join("Ada").Tables()["harvestDiffs"]; len(diffs) != 1 {
				t.Fatalf("with the same content, the diffs are %s", diffs)
			}
			d.Stop()

			pack := filepath.Join(data, "packs", "grove")
			Check(t, os.MkdirAll(pack, 0o755))
			Check(t, os.WriteFile(filepath.Join(pack, "pack.json"), []byte(`{"prefix": "grove"}`), 0o644))
			Check(t, os.WriteFile(filepath.Join(pack, "lands.json"), []byte(groveLands), 0o644))
			d = Launch(t, ServeCommand(data, flags...))
			tables := d.Join("Ada").Tables()
			land := string(tables["lands"]["0"])
			if !strings.Contains(land, "grove.isle") || !strings.Contains(land, `"n8"`) {
				t.Fatalf("the land is %s", land)
			}
			if diffs := tables["harvestDiffs"]; len(diffs) != 0 {
				t.Errorf("the new land has the diffs %s", diffs)
			}
		})
	}
}
