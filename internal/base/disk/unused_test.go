package disk

import (
	"slices"
	"testing"
)

func TestAnUnusedNameIsNumberedBeforeItsExtension(t *testing.T) {
	var taken []string
	for range 3 {
		taken = append(taken, UnusedName("save", ".json", func(name string) bool { return slices.Contains(taken, name) }))
	}
	if !slices.Equal(taken, []string{"save.json", "save-2.json", "save-3.json"}) {
		t.Error(taken)
	}
}
