package game

import (
	"cmp"
	"slices"

	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
)

// structureValue is None unless the structure stands.
func (c *scriptCall) structureValue(id serial) script.Value {
	if !c.structures.Has(id) {
		return script.None
	}
	return structureClass.Of(string(id))
}

func structureField(name, kind, doc string, get func(*scriptCall, structureRow) any) *script.Field {
	return field(name, kind, doc, func(c *scriptCall, id string) (any, error) {
		row, ok := c.structures.Get(serial(id))
		if !ok {
			return nil, errStructureGone
		}
		return get(c, row), nil
	})
}

var structureClass = &script.Class{
	Name: "Structure",
	Doc: "Something that is built at home. Its storage, label and timers go when it goes, and come back with it in an undo. " +
		"A container that has an `interact` handler still opens in the browser, with a button for that handler.",
	Fields: []*script.Field{
		field("id", "str", "Never changes, and is never used for another.", func(_ *scriptCall, id string) (any, error) { return id, nil }),
		structureField("kind", "str", "Its id in the content.", func(c *scriptCall, r structureRow) any { return string(c.resolve(r.StructureID)) }),
		structureField("x", "int", "Its left tile.", func(_ *scriptCall, r structureRow) any { return r.X }),
		structureField("y", "int", "Its top tile.", func(_ *scriptCall, r structureRow) any { return r.Y }),
		structureField("w", "int", "Its width in tiles, as it is turned.", func(_ *scriptCall, r structureRow) any { return r.W }),
		structureField("h", "int", "Its height in tiles, as it is turned.", func(_ *scriptCall, r structureRow) any { return r.H }),
		structureField("built_by", "str", "The `key` of its builder.", func(_ *scriptCall, r structureRow) any { return r.BuiltBy }),
		field("storage", "Storage", "What this pack has saved about it.", func(_ *scriptCall, id string) (any, error) {
			return storageClass.Of(string(structureOwner(serial(id)))), nil
		}),
	},
	Methods: slices.Concat([]*script.Function{
		action("label(text: str) -> None", "Sets the text that everyone sees above it. Empty text removes it.",
			func(c *scriptCall, id string, args script.Args) error {
				return c.putText(structureOwner(serial(id)).key(labelPart), args, maxLabelLength)
			}),
		action("become(kind: str) -> None",
			"Changes its kind, and keeps its id. It is refused if its contents would not fit, "+
				"if it would overlap another structure, or if it would be solid where someone stands.",
			(*scriptCall).become),
		action("after(secs: int, name: str, data: Any = None) -> None", "Is like the global `after`, with this structure in `e.structure`.",
			func(c *scriptCall, id string, args script.Args) error {
				return c.addTimer(structureOwner(serial(id)), args)
			}),
		action("cancel() -> None", "Deletes the timers that this pack has set for it.",
			func(c *scriptCall, id string, _ script.Args) error {
				timers := slices.Collect(c.state.keysWith(structureOwner(serial(id)).key(timerPart)))
				for _, key := range timers {
					c.deleteState(c.state, key)
				}
				return c.m.Charge(rowFuel * int64(len(timers)))
			}),
		action("remove() -> None", "Removes it without a refund. It is refused for a container that is not empty.", (*scriptCall).remove),
	}, itemMethods("a container", func(id string) holder { return holder{container: serial(id)} })),
}

// chargeFootprint charges for marking a structure's tiles. A relic's may be any number, so it counts only those of home.
func (c *scriptCall) chargeFootprint(row structureRow) error {
	a := row.footprint().clip(c.grid.bounds)
	return c.m.Charge(rowFuel + 4*max(a.x1-a.x0, 0)*max(a.y1-a.y0, 0))
}

func (c *scriptCall) become(idText string, args script.Args) error {
	id := serial(idText)
	old, stands := c.structures.Get(id)
	kindID, kind, err := defined(c, "structure", c.content.Structures, args.Text(0))
	if !stands {
		return errStructureGone
	}
	if err != nil {
		return err
	}
	row := old.sized(kind)
	row.StructureID = savedID(kindID)
	for _, marked := range []structureRow{old, row} {
		if err := c.chargeFootprint(marked); err != nil {
			return err
		}
	}
	c.markOccupancy(old, -1)
	isMoved := row.footprint() != old.footprint() || c.layerOf(row) != c.layerOf(old)
	switch {
	case int64(len(c.contentsOf(id))) > kind.Stacks:
		return refusal{notEmpty}
	case isMoved && (c.whyNotFree(row) != "" || row.footprint().contains(depositPoint.tile())):
		return refusal{protocol.Occupied.With("There is no room for that.")}
	case kind.Solid && c.someoneStandsIn(row.footprint()):
		return refusal{someoneIsThere}
	}
	c.indexPlace(id, old, false)
	if kind.Stacks == 0 {
		c.storage.Delete(containerOf(id))
	}
	c.putStructure(id, row)
	c.noteChange(id, old)
	return nil
}

func (c *scriptCall) remove(idText string, _ script.Args) error {
	id := serial(idText)
	row, stands := c.structures.Get(id)
	if !stands {
		return errStructureGone
	}
	if err := cmp.Or(c.m.Charge(c.structureStateFuel(id)), c.chargeFootprint(row)); err != nil {
		return err
	}
	if !c.removeStructure(id) {
		return refusal{notEmpty}
	}
	c.noteChange(id, row)
	return nil
}

func (c *scriptCall) noteChange(id serial, former structureRow) {
	if id == c.event.structure && c.former == nil {
		c.former = &former
	}
}
