package content

import (
	"cmp"
	"slices"
	"strings"

	"driftlands/internal/jsonfile"
)

// A manifest is a pack's pack.json.
type manifest struct {
	Prefix          ID        `json:"prefix"`
	StartingRecipes []ID      `json:"startingRecipes,omitzero"`
	Renamed         map[ID]ID `json:"renamed,omitzero"`
}

// An origin is one definition: the base name of its file, and its id.
type origin struct {
	part string
	id   ID
}

// Pack returns the prefix of an id that is a pack's, or "".
func (id ID) Pack() ID {
	if prefix, _, ok := strings.Cut(string(id), "."); ok {
		return ID(prefix)
	}
	return ""
}

// Resolve returns the present name of an id.
func (c *Content) Resolve(id ID) ID { return cmp.Or(c.Renamed[id], id) }

func (c *checker) fileOf(o origin) jsonfile.File {
	if file, ok := c.origins[o]; ok {
		return file
	}
	return c.base[o.part]
}

func (c *checker) addPacks(packs []Files) error {
	manifests := make([]manifest, len(packs))
	for i, files := range packs {
		if err := c.addPack(files, &manifests[i]); err != nil {
			return err
		}
	}
	// Only now is it known what every pack defines.
	for i, files := range packs {
		if err := c.addManifest(files["pack.json"], manifests[i]); err != nil {
			return err
		}
	}
	slices.Sort(c.Packs)
	c.Packs = slices.Compact(c.Packs)
	return nil
}

func (c *checker) addPack(files Files, m *manifest) error {
	if err := files["pack.json"].Decode(m); err != nil {
		return err
	}
	if m.Prefix.Pack() != "" {
		return files["pack.json"].Errorf(at("prefix"), "must not have a dot")
	}
	c.Packs = append(c.Packs, m.Prefix)
	return cmp.Or(
		merge(c, files, m.Prefix, "items.json", c.Items), merge(c, files, m.Prefix, "nodes.json", c.Nodes),
		merge(c, files, m.Prefix, "recipes.json", c.Recipes), merge(c, files, m.Prefix, "structures.json", c.Structures),
		merge(c, files, m.Prefix, "enemies.json", c.Enemies), merge(c, files, m.Prefix, "lands.json", c.Lands))
}

func merge[V any](c *checker, files Files, prefix ID, part string, into map[ID]V) error {
	file, ok := files[part]
	if !ok {
		return nil
	}
	var added map[ID]V
	if err := file.Decode(&added); err != nil {
		return err
	}
	for id, value := range Sorted(added) {
		if _, taken := into[id]; taken {
			return file.Errorf(at(id), "is also defined in %s", c.fileOf(origin{part, id}).Name)
		}
		if id.Pack() != prefix {
			return file.Errorf(at(id), "this pack's ids must start with %q", prefix+".")
		}
		into[id], c.origins[origin{part, id}] = value, file
	}
	return nil
}

func (c *checker) addManifest(file jsonfile.File, m manifest) error {
	for i, id := range m.StartingRecipes {
		if !has(c.Recipes, id) {
			return file.Errorf(at("startingRecipes", i), "there is no recipe %q", id)
		}
		c.Rules.StartingRecipes = append(c.Rules.StartingRecipes, id)
	}
	for old, id := range Sorted(m.Renamed) {
		other, taken := c.origins[origin{"pack.json", old}]
		switch {
		case taken:
			return file.Errorf(at("renamed", old), "is also an old name in %s", other.Name)
		case c.Defines(old):
			return file.Errorf(at("renamed", old), "is still in use, so it cannot be an old name")
		case id.Pack() != m.Prefix || !c.Defines(id):
			return file.Errorf(at("renamed", old), "this pack has no item, recipe, structure or land %q", id)
		}
		c.Renamed[old], c.origins[origin{"pack.json", old}] = id, file
	}
	return nil
}

// Defines looks among the kinds whose ids are saved.
func (c *Content) Defines(id ID) bool {
	return has(c.Items, id) || has(c.Recipes, id) || has(c.Structures, id) || has(c.Lands, id)
}

func has[V any](in map[ID]V, id ID) bool {
	_, ok := in[id]
	return ok
}
