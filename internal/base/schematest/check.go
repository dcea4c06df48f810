package schematest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/base/jsonfile"
)

// Check fails if schemas/NAME.schema.json is not this schema. With UPDATE_SCHEMAS set, it writes that file first.
func Check(t *testing.T, name string, schema Schema) {
	t.Helper()
	path := filepath.Join(moduleRoot(), "schemas", name+".schema.json")
	generated := jsonfile.EncodeIndented(schema)
	if os.Getenv("UPDATE_SCHEMAS") != "" {
		if err := os.WriteFile(path, generated, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	published, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(published), "\n"), strings.Split(string(generated), "\n")); diff != "" {
		t.Errorf("%s differs from the Go types; if they are right, run this test with UPDATE_SCHEMAS=1\n%s", path, diff)
	}
}
