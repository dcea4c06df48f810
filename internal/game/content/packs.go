package content

import (
	"cmp"
	"slices"
	"strings"

	"driftlands/internal/pack"
)

// A LoadedPack is a pack that is in use.
type LoadedPack struct {
	Manifest
	Source pack.Pack
	// Values has the value of each of the pack's settings: a bool, an int64, a string or a []string.
	Values map[string]any
}

func (p LoadedPack) origin() origin {
	return origin{files: p.Source.Files, pack: &p.Source, prefix: p.Prefix, requires: p.Requires}
}

// withPrefix can return more than one pack, because two folders may share a prefix.
func withPrefix(packs []LoadedPack, prefix ID) []LoadedPack {
	return slices.DeleteFunc(slices.Clone(packs), func(p LoadedPack) bool { return p.Prefix != prefix })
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
func (c *checker) addPacks(sources []pack.Pack) {
	var packs []LoadedPack
	for _, source := range sources {
		p := LoadedPack{Manifest: c.decodeManifest(source), Source: source}
		p.Values = c.readDefaults(source.Files[pack.ManifestFile], p.Settings)
		c.addDefinitions(p.origin())
		c.Packs = append(c.Packs, p.Prefix)
		packs = append(packs, p)
	}
	c.checkRequirements(packs)
	c.Loaded = c.inLoadOrder(packs)
	for _, p := range c.Loaded {
		c.applyPatch(p.origin())
	}
	for _, p := range packs {
		c.addStartingRecipes(p.origin(), p.Manifest)
		c.addOldIDs(p.origin(), p.Manifest)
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
