package content

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"driftlands/internal/pack"
)

// A Manifest is a pack's pack.json.
type Manifest struct {
	Prefix          ID        `json:"prefix"`                   // every id that the pack defines starts with this and a dot
	StartingRecipes []ID      `json:"startingRecipes,omitzero"` // recipes that every world knows
	Renamed         map[ID]ID `json:"renamed,omitzero"`         // old id to present id
}

// A LoadedPack is a pack that is in use.
type LoadedPack struct {
	Manifest
	Source pack.Pack
	// Values has the value of each of the pack's settings: a bool, an int64, a string or a []string.
	Values map[string]any
}

// Pack returns the pack prefix of an id, which is the part before the first dot. It is "" if the id has no dot.
func (id ID) Pack() ID {
	if prefix, _, ok := strings.Cut(string(id), "."); ok {
		return ID(prefix)
	}
	return ""
}

// Resolve returns the current id for an id that a pack has renamed, and any other id unchanged.
func (c *Content) Resolve(id ID) ID { return cmp.Or(c.Renamed[id], id) }

// addPacks adds all definitions first, because a patch or a manifest can refer to those of any pack.
func (c *checker) addPacks(packs []pack.Pack) {
	origins := make([]origin, len(packs))
	manifests := make([]Manifest, len(packs))
	for i, p := range packs {
		manifests[i] = c.decodeManifest(p)
		origins[i] = origin{files: p.Files, pack: &p, prefix: manifests[i].Prefix}
		c.Packs = append(c.Packs, manifests[i].Prefix)
		c.addDefinitions(origins[i])
	}
	// The order of the patches must not depend on the names of folders, which differ between machines.
	byPrefix := func(a, b origin) int {
		return cmp.Or(cmp.Compare(a.prefix, b.prefix), bytes.Compare(a.files[pack.PatchFile].Raw, b.files[pack.PatchFile].Raw))
	}
	for _, o := range slices.SortedStableFunc(slices.Values(origins), byPrefix) {
		c.applyPatch(o)
		c.Loaded = append(c.Loaded, LoadedPack{Manifest: Manifest{Prefix: o.prefix}, Source: *o.pack})
	}
	for i, o := range origins {
		c.addStartingRecipes(o, manifests[i])
		c.addOldIDs(o, manifests[i])
	}
	slices.Sort(c.Packs)
	c.Packs = slices.Compact(c.Packs)
}

// decodeManifest leaves the prefix empty if it is not valid.
func (c *checker) decodeManifest(p pack.Pack) (m Manifest) {
	file := p.Files[pack.ManifestFile]
	c.decode(file.Name, file, &m)
	if m.Prefix.Check() != nil {
		m.Prefix = ""
	} else if m.Prefix.Pack() != "" {
		c.fail(file, jsonPath("prefix"), "must not have a dot")
		m.Prefix = ""
	}
	return m
}

func (c *checker) addStartingRecipes(o origin, m Manifest) {
	for i, id := range m.StartingRecipes {
		if has(c.Recipes, id) {
			c.Rules.StartingRecipes = append(c.Rules.StartingRecipes, id)
		} else if !c.hasEnoughProblems() && id.Check() == nil && !c.mayBeUnread("recipes", id) {
			err := o.files[pack.ManifestFile].Errorf(jsonPath("startingRecipes", i),
				"there is no recipe %q%s", id, suggest(id, keys(c.Recipes)))
			c.record(nil, c.withEarlierPatch(err, jsonPath("recipes", id)))
		}
	}
}

func (c *checker) addOldIDs(o origin, m Manifest) {
	file := o.files[pack.ManifestFile]
	for old, id := range Sorted(m.Renamed) {
		path := jsonPath("renamed", old)
		other, taken := c.definedBy[keyOf(path)]
		switch {
		case taken:
			c.fail(file, path, "is also an old name in %s", other.files[pack.ManifestFile].Name)
		case c.Defines(old):
			c.fail(file, path, "is still in use, so it cannot be an old name")
		case id.Pack() == m.Prefix && c.Defines(id):
			c.Renamed[old] = id
			c.definedBy[keyOf(path)] = o
		case len(c.unreadInPacks) == 0 && !c.isBroken(jsonPath(file.Name)):
			c.fail(file, path, "this pack has no item, recipe, structure or land %q", id)
		}
	}
}

// Defines reports whether id is an item, recipe, structure or land. Those are the kinds whose ids appear in saves.
func (c *Content) Defines(id ID) bool {
	return has(c.Items, id) || has(c.Recipes, id) || has(c.Structures, id) || has(c.Lands, id)
}

func has[V any](in map[ID]V, id ID) bool {
	_, ok := in[id]
	return ok
}
