package game

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tidwall/btree"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
)

// A placeIndex orders the structures by kind, x and y. Each is in it a second time, under the kind "".
// It is nil unless scripts run.
type placeIndex = *btree.BTreeG[placeEntry]

type placeEntry struct {
	kind     content.ID
	x, y, id int64
}

func (g *Game) newPlaceIndex() placeIndex {
	index := btree.NewBTreeGOptions(func(a, b placeEntry) bool {
		if a.kind != b.kind {
			return a.kind < b.kind
		}
		return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y), cmp.Compare(a.id, b.id)) < 0
	}, btree.Options{NoLocks: true})
	for id, row := range g.structures.All() {
		g.setPlace(index, id, row, true)
	}
	return index
}

func (g *Game) setPlace(index placeIndex, id serial, row structureRow, stands bool) {
	for _, kind := range []content.ID{"", g.resolve(row.StructureID)} {
		if entry := (placeEntry{kind, row.X, row.Y, id.number()}); stands {
			index.Set(entry)
		} else {
			index.Delete(entry)
		}
	}
}

// indexPlace adds a structure to the index, or removes it.
func (g *Game) indexPlace(id serial, row structureRow, stands bool) {
	if index := g.scripts.places; index != nil {
		g.onRollback(func() { g.setPlace(index, id, row, !stands) })
		g.setPlace(index, id, row, stands)
	}
}

// maxStructureSide is the limit on a structure's width and height in the content.
const maxStructureSide = 16

func (c *scriptCall) listStructures(_ string, args script.Args) (any, error) {
	var kind content.ID
	var err error
	definition := content.Structure{W: maxStructureSide}
	if args[0] != script.None {
		kind, definition, err = defined(c, "structure", c.content.Structures, args.Text(0))
	}
	within, areaErr := c.areaOfArgs(args)
	if err = cmp.Or(err, areaErr); err != nil {
		return nil, err
	}
	// The index has top left tiles, so a structure that reaches into the area may begin before it.
	overhang := max(definition.W, definition.H) - 1
	left, top := within.x0-overhang, within.y0-overhang
	var ids []int64
	walk := c.scripts.places.Iter()
	defer walk.Release()
	for ok := walk.Seek(placeEntry{kind, left, top, 0}); ok && walk.Item().kind == kind && walk.Item().x < within.x1; {
		if err := c.m.Charge(4); err != nil {
			return nil, err
		}
		switch entry := walk.Item(); {
		case entry.y < top:
			ok = walk.Seek(placeEntry{kind, entry.x, top, 0})
		case entry.y >= within.y1:
			ok = walk.Seek(placeEntry{kind, entry.x + 1, top, 0})
		default:
			if row, _ := c.structures.Get(serialOf(entry.id)); row.footprint().x1 > within.x0 && row.footprint().y1 > within.y0 {
				ids = append(ids, entry.id)
			}
			ok = walk.Next()
		}
	}
	slices.Sort(ids)
	all := make([]script.Value, len(ids))
	for i, id := range ids {
		all[i] = structureClass.Of(string(serialOf(id)))
	}
	return all, nil
}

func (c *scriptCall) areaOfArgs(args script.Args) (area, error) {
	const everywhere = jsonfile.MaxInteger + 1
	var near structureRow // only for its footprint
	numbers := args.List(1)
	areNumbers := !slices.ContainsFunc(numbers, func(v script.Value) bool { return v.Type() != "int" })
	if args[1] == script.None {
		return area{-everywhere, -everywhere, everywhere, everywhere}, nil
	} else if key, ok := playerClass.Has(args[1]); ok {
		at := c.roster.byKey[playerKey(key)].at.tile()
		near = structureRow{X: at.X, Y: at.Y}
	} else if id, ok := structureClass.Has(args[1]); ok && c.structures.Has(serial(id)) {
		near, _ = c.structures.Get(serial(id))
	} else if areNumbers && len(numbers) == 2 {
		near = structureRow{X: numbers.Int(0), Y: numbers.Int(1)}
	} else if areNumbers && len(numbers) == 4 {
		near = structureRow{X: numbers.Int(0), Y: numbers.Int(1), W: numbers.Int(2), H: numbers.Int(3)}
	} else {
		return area{}, errors.New("near must be a player, a structure that stands, (x, y) or (x, y, w, h)")
	}
	radius, err := numberWithin(args, 2, 0, maxRadius)
	a := near.footprint()
	return area{a.x0 - radius, a.y0 - radius, a.x1 + radius, a.y1 + radius}, err
}
