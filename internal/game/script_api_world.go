package game

import (
	"math"
	"slices"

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
		field("next_tide", "int", "When the next land docks, like `now`.", func(c *scriptCall, _ string) (any, error) {
			next := int64(math.MaxInt64)
			for socket := range c.schedule.SocketCount {
				next = min(next, c.schedule.Next(socket, c.t).ArrivesT)
			}
			return next, nil
		}),
		field("tide_secs", "int", "The time between one land's docking and the next one's, at any pier.",
			func(c *scriptCall, _ string) (any, error) {
				return max(c.schedule.CycleSecs/c.schedule.SocketCount, 1), nil
			}),
	},
	Methods: []*script.Function{
		query("players(everyone: bool = False) -> list[Player]", "Lists who is online, or everyone who has ever joined.", (*scriptCall).listPlayers),
		query("player(key: str) -> Player | None", "Returns the player with this key.",
			func(c *scriptCall, _ string, args script.Args) (any, error) {
				return c.playerValue(playerKey(args.Text(0))), nil
			}),
		query("player_named(name: str) -> Player | None", "Returns the player with this name, in any case.",
			func(c *scriptCall, _ string, args script.Args) (any, error) {
				if err := c.m.Charge(rowFuel + 2*int64(len(args.Text(0)))); err != nil {
					return nil, err
				}
				return c.playerValue(c.roster.names.ownerOf(args.Text(0))), nil
			}),
		query("structure(id: str) -> Structure | None", "Returns the structure with this id, unless it is gone.",
			func(c *scriptCall, _ string, args script.Args) (any, error) {
				return c.structureValue(serial(args.Text(0))), nil
			}),
		query("structures(kind: str | None = None, near: Any = None, radius: int = 5) -> list[Structure]",
			"Lists structures, the oldest first. `near` is a player, a structure, a tile `(x, y)` or an area `(x, y, w, h)`. "+
				"It keeps those that have a tile within `radius` of that, across and down.",
			(*scriptCall).listStructures),
		query("lands() -> list[Land]", "Lists the lands that are docked.", (*scriptCall).listLands),
		query("tile(x: int, y: int) -> str", "Returns what a tile of home is: `ground`, `pier` or `water`. A land's tiles count as water.",
			func(c *scriptCall, _ string, args script.Args) (any, error) {
				return tileNames[c.content.Home.At(content.Tile{X: args.Int(0), Y: args.Int(1)})], nil
			}),
		{
			Signature:  "item_name(item: str) -> str",
			Doc:        "Returns what players call an item. It works at the top level too, and so can check a table of ids.",
			IsAnywhere: true,
			Fuel:       10,
			Run:        itemNameOf,
		},
		action("note(text: str) -> None", "Sets text that stays on everyone's screen, below their own note. Empty text removes it.",
			func(c *scriptCall, _ string, args script.Args) error {
				return c.putText(worldNoteKey, args, maxLineLength)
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

var tileNames = map[byte]string{content.Ground: "ground", content.Planks: "pier", content.Water: "water"}

func itemNameOf(m *script.Machine, _ string, args script.Args) (script.Value, error) {
	var c *content.Content
	if l, isLoading := m.Context.(*scriptLoader); isLoading {
		c = l.content
	} else {
		c = callOf(m).content
	}
	name := c.Items[c.Resolve(content.ID(args.Text(0)))].Name
	return script.ValueOf(name), checkDefined(c, "item", c.Items, args.Text(0))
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
		field("name", "str", "What players call it.", func(c *scriptCall, d string) (any, error) {
			return c.content.Lands[c.dockedLand(docking(d)).TemplateID].Name, nil
		}),
		landField("departs_t", "int", "When it leaves, like `world.now`.", func(l *land, _ content.Pier) any { return l.DepartsT }),
		landField("x", "int", "Its tile at the end of the pier.", func(_ *land, pier content.Pier) any { return pier.X }),
		landField("y", "int", "The same, southwards.", func(_ *land, pier content.Pier) any { return pier.Y }),
	},
	Methods: []*script.Function{
		query("enemies() -> list[str]", "Lists the kind of each enemy that lives on it.",
			func(c *scriptCall, d string, _ script.Args) (any, error) {
				kinds := []string{}
				for _, e := range c.dockedLand(docking(d)).enemies {
					row, _ := c.enemies.Get(serialOf(e.id))
					kinds = append(kinds, string(row.EnemyType))
				}
				return kinds, c.m.Charge(4 * int64(len(kinds)))
			}),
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
