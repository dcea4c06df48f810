package content

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"driftlands/internal/pack"
)

// kindOf has the sections that hold definitions, and what one definition is called.
var kindOf = map[string]string{
	"items": "item", "nodes": "node", "recipes": "recipe", "structures": "structure", "enemies": "enemy", "lands": "land",
}

// ids returns the ids of each section in kindOf.
func (d Definitions) ids() map[string]map[ID]bool {
	return map[string]map[ID]bool{
		"items":      keys(d.Items),
		"nodes":      keys(d.Nodes),
		"recipes":    keys(d.Recipes),
		"structures": keys(d.Structures),
		"enemies":    keys(d.Enemies),
		"lands":      keys(d.Lands),
	}
}

func keys[V any](definitions map[ID]V) map[ID]bool {
	set := map[ID]bool{}
	for id := range definitions {
		set[id] = true
	}
	return set
}

// mayBeUnread reports whether an unknown id may be defined in a file that could not be decoded, or in a
// required pack that is missing.
func (c *checker) mayBeUnread(section string, id ID) bool {
	return c.isUnread(section) || id.Pack() != "" && c.unreadInPacks[section] || c.missingPacks[id.Pack()]
}

// checkReference requires that the id at path is defined in a section.
func (c *checker) checkReference(path []string, section string, id ID) {
	// An id that is not valid was left out, or has been reported by the decoder.
	if c.defined[section][id] || id.Check() != nil || c.hasEnoughProblems() || c.mayBeUnread(section, id) {
		return
	}
	kind := kindOf[section]
	definition := jsonPath(section, id)
	definingFile := c.base[section+".json"]
	deletedBy, isDeleted := c.setBy[keyOf(definition)]
	switch {
	case isDeleted && c.definedBy[keyOf(definition)].files != nil:
		naming, _ := c.sourceOf(path)
		c.record(path, deletedBy.files[pack.PatchFile].Errorf(definition,
			"this %s cannot be deleted while %s names it, in %s", kind, strings.Join(path, "."), naming.Name))
	case definingFile.BuiltIn:
		c.record(path, c.errorAt(path, "there is no %s %q%s", kind, id, suggest(id, c.defined[section])))
	case !c.isBuiltIn(path):
		c.record(path, c.errorAt(path, "there is no %s %q in %s or in a pack%s",
			kind, id, definingFile.Name, suggest(id, c.defined[section])))
	case !c.isBroken(definition):
		c.record(definition, fmt.Errorf("%s: the %s %q is missing, and the built-in %s.json needs it for %s. "+
			"This file replaces the whole built-in one: start from the copy that `driftlandsd config init` writes, "+
			"or put your changes in a patch.json or a content pack",
			definingFile.Name, kind, id, path[0], strings.Join(path[1:], ".")))
	}
}

// suggest returns the end of a message that names the nearest of the known ids, or "" if none is near.
func suggest(written ID, known map[ID]bool) string {
	limit := min(max(2, len(written.withoutPrefix())/3), len(written)-1)
	var nearest ID
	for candidate := range Sorted(known) {
		distance := levenshtein.ComputeDistance(string(written), string(candidate))
		if written.withoutPrefix() == candidate.withoutPrefix() {
			distance = min(distance, 1) // only the pack's prefix is wrong, or was left out
		}
		if distance <= limit {
			nearest = candidate
			limit = distance - 1
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}

// Suggest returns "", or the end of a sentence that names the key which was probably meant.
func Suggest[K ~string, V any](written string, known map[K]V) string {
	ids := map[ID]bool{}
	for key := range known {
		ids[ID(key)] = true
	}
	return suggest(ID(fmt.Sprintf("%.64s", written)), ids)
}

func (id ID) withoutPrefix() ID { return ID(strings.TrimPrefix(string(id), string(id.Pack())+".")) }

// checkMaterial checks an item that is used by amount, as in a cost or loot.
// Gear is not allowed there, because each piece of gear has its own id.
func (c *checker) checkMaterial(path []string, id ID) {
	c.checkReference(path, "items", id)
	if c.Items[id].Gear != nil {
		c.refuseGear(path, id, fmt.Sprintf("%q is gear, which can only be crafted", id))
	}
}

func (c *checker) checkMaterials(path []string, amounts Amounts) {
	for id := range Sorted(amounts) {
		c.checkMaterial(append(path, string(id)), id)
	}
}

// refuseGear records that the item at path must not be gear. If path is in a built-in
// file, the error names the operator's file that made the item gear.
func (c *checker) refuseGear(path []string, id ID, problem string) {
	gear := jsonPath("items", id, "gear")
	if c.isBuiltIn(path) && !c.isBuiltIn(gear) {
		c.require(false, gear,
			"this item cannot be gear, because the built-in %s.json counts it in %s", path[0], strings.Join(path[1:], "."))
		return
	}
	c.require(false, path, "%s", problem)
}
