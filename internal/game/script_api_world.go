package game

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/tidwall/btree"

	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
)

var worldClass = &script.Class{
	Name: "World",
	Doc:  "The global `world`.",
	Fields: []*script.Field{
		field("now", "int", "The tide's clock, in Unix seconds. `world.now // 86400` is the day, in UTC.",
			func(c *scriptCall, _ string) (any, error) { return c.t, nil }),
	},
	Methods: []*script.Function{
		query("players(everyone: bool = False) -> list[Player]", "Lists who is online, or everyone who has ever joined.", (*scriptCall).listPlayers),
		query("player(key: str) -> Player | None", "Returns the player with this key.",
			func(c *scriptCall, _ string, args script.Args) (any, error) {
				return c.playerValue(playerKey(args.Text(0))), nil
			}),
		query("structure(id: str) -> Structure | None", "Returns the structure with this id, unless it is gone.",
			func(c *scriptCall, _ string, args script.Args) (any, error) {
				return c.structureValue(serial(args.Text(0))), nil
			}),
		query("structures(kind: str | None = None, near: Any = None, radius: int = 5) -> list[Structure]",
			"Lists structures, the oldest first. `near` is a player, a structure or a pair `(x, y)`. "+
				"It keeps those whose own `x` and `y` each differ from that by at most `radius`.",
			(*scriptCall).listStructures),
		query("lands() -> list[Land]", "Lists the lands that are docked.", (*scriptCall).listLands),
		query("item_name(item: str) -> str", "Returns what players call an item.",
			func(c *scriptCall, _ string, args script.Args) (any, error) {
				_, item, err := defined(c, "item", c.content.Items, args.Text(0))
				return item.Name, err
			}),
		action("teach(recipe: str) -> None", "Makes a recipe known to everyone, for good.",
			func(c *scriptCall, _ string, args script.Args) error {
				id, _, err := defined(c, "recipe", c.content.Recipes, args.Text(0))
				if err == nil {
					learn(c.knownRecipes, id)
				}
				return err
			}),
		action("spawn(enemy: str, docking: str) -> None",
			"Puts an enemy in the middle of a docked land. Like all enemies it is not saved, so a restart or a reload removes it.",
			(*scriptCall).spawnEnemy),
	},
}

func (c *scriptCall) listPlayers(_ string, args script.Args) (any, error) {
	players := c.roster.online
	if args[0].Truth() {
		players = c.roster.all
	}
	var all []script.Value
	for _, p := range players {
		all = append(all, playerClass.Of(string(p.key)))
	}
	return all, c.m.Charge(2 * int64(len(all)))
}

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

func (c *scriptCall) listStructures(_ string, args script.Args) (any, error) {
	var kind content.ID
	var err error
	if args[0] != script.None {
		kind, _, err = defined(c, "structure", c.content.Structures, args.Text(0))
	}
	within, areaErr := c.areaOfArgs(args)
	if err = cmp.Or(err, areaErr); err != nil {
		return nil, err
	}
	var ids []int64
	walk := c.scripts.places.Iter()
	defer walk.Release()
	for ok := walk.Seek(placeEntry{kind, within.x0, within.y0, 0}); ok && walk.Item().kind == kind && walk.Item().x < within.x1; {
		if err := c.m.Charge(4); err != nil {
			return nil, err
		}
		switch entry := walk.Item(); {
		case entry.y < within.y0:
			ok = walk.Seek(placeEntry{kind, entry.x, within.y0, 0})
		case entry.y >= within.y1:
			ok = walk.Seek(placeEntry{kind, entry.x + 1, within.y0, 0})
		default:
			ids = append(ids, entry.id)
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
	var middle content.Tile
	if args[1] == script.None {
		return area{math.MinInt64, math.MinInt64, math.MaxInt64, math.MaxInt64}, nil
	} else if key, ok := playerClass.Has(args[1]); ok {
		middle = c.roster.byKey[playerKey(key)].at.tile()
	} else if id, ok := structureClass.Has(args[1]); ok && c.structures.Has(serial(id)) {
		row, _ := c.structures.Get(serial(id))
		middle = content.Tile{X: row.X, Y: row.Y}
	} else if pair := args.List(1); len(pair) == 2 && pair[0].Type() == "int" && pair[1].Type() == "int" {
		middle = content.Tile{X: pair.Int(0), Y: pair.Int(1)}
	} else {
		return area{}, errors.New("near must be a player, a structure that stands, or a pair (x, y)")
	}
	radius, err := numberWithin(args, 2, 0, maxRadius)
	return area{middle.X - radius, middle.Y - radius, middle.X + radius + 1, middle.Y + radius + 1}, err
}

func (c *scriptCall) listLands(string, script.Args) (any, error) {
	var all []script.Value
	for _, s := range c.sockets {
		if s.land != nil {
			all = append(all, landClass.Of(string(s.land.Docking)))
		}
	}
	return all, nil
}

// landField needs no check that the land is docked, because none departs during a handler.
func landField(name, kind, doc string, get func(l *land, pier content.Pier) any) *script.Field {
	return field(name, kind, doc, func(c *scriptCall, d string) (any, error) {
		l := c.dockedLand(docking(d))
		i := slices.IndexFunc(c.sockets, func(s socket) bool { return s.land == l })
		return get(l, c.content.Home.Piers[i]), nil
	})
}

var landClass = &script.Class{
	Name: "Land",
	Doc:  "A land that is docked.",
	Fields: []*script.Field{
		landField("docking", "str", "Names this stay of the land.", func(l *land, _ content.Pier) any { return string(l.Docking) }),
		landField("template_id", "str", "Its id in the content.", func(l *land, _ content.Pier) any { return string(l.TemplateID) }),
		landField("departs_t", "int", "When it leaves, like `world.now`.", func(l *land, _ content.Pier) any { return l.DepartsT }),
		landField("x", "int", "Its tile at the end of the pier.", func(_ *land, pier content.Pier) any { return pier.X }),
		landField("y", "int", "The same, southwards.", func(_ *land, pier content.Pier) any { return pier.Y }),
	},
}

func (c *scriptCall) spawnEnemy(_ string, args script.Args) error {
	id, _, err := defined(c, "enemy", c.content.Enemies, args.Text(0))
	l := c.dockedLand(docking(args.Text(1)))
	switch {
	case err != nil:
		return err
	case l == nil:
		return refusal{notDocked}
	case len(l.enemies) >= maxEnemiesOnALand:
		return refusal{protocol.Occupied.With("That land has reached the limit of %d enemies.", maxEnemiesOnALand)}
	}
	w, h := l.Size()
	if err := c.m.Charge(rowFuel + w*h/8); err != nil {
		return err
	}
	middle := centreOf(content.Tile{X: l.X + w/2, Y: l.Y + h/2})
	best, nearest := middle, int64(math.MaxInt64)
	for tile := range l.DryTiles() {
		if distance := centreOf(tile).minus(middle).lengthSquared(); distance < nearest {
			best, nearest = centreOf(tile), distance
		}
	}
	c.spawn(l, id, best)
	return nil
}
