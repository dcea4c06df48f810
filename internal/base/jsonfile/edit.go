package jsonfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// SetKeys returns a file that people write with some keys set, and with its other keys and its comments kept.
// The keys must be plain words.
func SetKeys(name string, raw []byte, keys map[string]jsontext.Value) ([]byte, error) {
	tree, err := hujson.Parse(append(PlainText(raw), '\n'))
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if err == nil {
			err = tree.Patch(fmt.Appendf(nil, `[{"op": "add", "path": "/%s", "value": %s}]`, key, keys[key]))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	tree.Format()
	return tree.Pack(), nil
}
