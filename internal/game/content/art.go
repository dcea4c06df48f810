package content

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"driftlands/internal/pack"
)

// eachLook visits the look of every definition, and keeps what visit changes in it.
func (d Definitions) eachLook(visit func(section string, id ID, look *Look)) {
	visitLooks("items", d.Items, func(item *Item) *Look { return &item.Look }, visit)
	visitLooks("nodes", d.Nodes, func(node *Node) *Look { return &node.Look }, visit)
	visitLooks("structures", d.Structures, func(structure *Structure) *Look { return &structure.Look }, visit)
	visitLooks("enemies", d.Enemies, func(enemy *Enemy) *Look { return &enemy.Look }, visit)
	visitLooks("lands", d.Lands, func(land *Land) *Look { return &land.Look }, visit)
}

func visitLooks[V any](section string, definitions map[ID]V, lookOf func(*V) *Look, visit func(string, ID, *Look)) {
	for id, definition := range Sorted(definitions) {
		visit(section, id, lookOf(&definition))
		definitions[id] = definition
	}
}

// resolveImage replaces the name of a look's image with the path under which it is served, and adds the image to Art.
// It looks for the image in the pack whose file names it.
func (c *checker) resolveImage(section string, id ID, look *Look) {
	if look.Image == "" {
		return
	}
	path := jsonPath(section, id, "look", "image")
	o, isPatched := c.patchOf(path)
	if !isPatched {
		o = c.definedBy[keyOf(path[:2])]
	}
	if o.pack == nil {
		c.require(false, path, "only a pack can have images; move this to the patch.json of a pack")
		return
	}
	image := o.pack.Images[look.Image]
	if errors.Is(image.Err, pack.ErrTooMuchArt) {
		if !c.isBroken(jsonPath("art")) { // one error is enough for all the images past the limit
			c.record(jsonPath("art"), c.errorAt(path, "%v", image.Err))
		}
		return
	}
	c.require(image.Err == nil, path, "%v", image.Err)
	served := fmt.Sprintf("art/%.16x.png", sha256.Sum256(image.PNG))
	c.Art[served] = image.PNG
	look.Image = pack.ImageName(served)
}
