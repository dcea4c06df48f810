package content

import (
	"fmt"
	"reflect"
	"slices"
)

// A PackChange says that a pack came, went or changed.
type PackChange struct {
	Prefix     ID         `json:"prefix"`
	Change     ChangeKind `json:"change"`
	OldVersion Version    `json:"oldVersion,omitzero"`
	Version    Version    `json:"version,omitzero"`
}

// A ChangeKind says what has happened to a pack.
type ChangeKind string

// The kinds of change.
const (
	Added      ChangeKind = "added"
	Removed    ChangeKind = "removed"
	Changed    ChangeKind = "changed"    // its files
	Configured ChangeKind = "configured" // only the values of its settings
	Unchanged  ChangeKind = "unchanged"  // ComparePacks leaves such a pack out
)

// String returns words like "added the pack doors (version 1.2)". They have no free text from the pack.
func (c PackChange) String() string {
	words := fmt.Sprintf("%s the pack %s", c.Change, c.Prefix)
	switch {
	case c.Change == Configured:
		return fmt.Sprintf("changed the settings of the pack %s", c.Prefix)
	case c.Change == Changed && c.OldVersion != c.Version:
		return fmt.Sprintf("%s from %s to %s", words, c.OldVersion.Describe(), c.Version.Describe())
	case c.Version != "":
		return fmt.Sprintf("%s (%s)", words, c.Version.Describe())
	case c.OldVersion != "":
		return fmt.Sprintf("%s (%s)", words, c.OldVersion.Describe())
	}
	return words
}

// ComparePacks lists the packs that differ, by prefix. A pack that has only moved to another folder or zip is the same.
func ComparePacks(before, after *Content) (changes []PackChange) {
	sameFiles := func(a, b LoadedPack) bool { return a.Source.Equal(b.Source) }
	sameValues := func(a, b LoadedPack) bool { return reflect.DeepEqual(a.Values, b.Values) }
	prefixes := slices.Concat(before.Packs, after.Packs)
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		was, is := withPrefix(before.Loaded, prefix), withPrefix(after.Loaded, prefix)
		switch {
		case len(was) == 0:
			changes = append(changes, PackChange{prefix, Added, "", is[0].Version})
		case len(is) == 0:
			changes = append(changes, PackChange{prefix, Removed, was[0].Version, ""})
		case !slices.EqualFunc(was, is, sameFiles):
			changes = append(changes, PackChange{prefix, Changed, was[0].Version, is[0].Version})
		case !slices.EqualFunc(was, is, sameValues):
			changes = append(changes, PackChange{prefix, Configured, was[0].Version, is[0].Version})
		}
	}
	return changes
}
