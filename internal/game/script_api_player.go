package game

import (
	"cmp"
	"fmt"
	"slices"

	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
)

// maxTile is beyond every map.
const maxTile = 1_000_000

func (g *Game) canTeleportTo(t content.Tile) bool {
	return max(t.X, -t.X, t.Y, -t.Y) <= maxTile && g.walkable(t)
}

// playerValue is None unless the world has this player.
func (c *scriptCall) playerValue(key playerKey) script.Value {
	if c.roster.byKey[key] == nil {
		return script.None
	}
	return playerClass.Of(string(key))
}

func playerField(name, kind, doc string, get func(*scriptCall, *player) any) *script.Field {
	return field(name, kind, doc, func(c *scriptCall, key string) (any, error) { return get(c, c.roster.byKey[playerKey(key)]), nil })
}

func playerAction(signature, doc string, run func(*scriptCall, *player, script.Args) error) *script.Function {
	return action(signature, doc, func(c *scriptCall, key string, args script.Args) error {
		return run(c, c.roster.byKey[playerKey(key)], args)
	})
}

var playerClass = &script.Class{
	Name: "Player",
	Doc:  "A character, online or not.",
	Fields: []*script.Field{
		playerField("key", "str", "Never changes, so save this and not the name.", func(_ *scriptCall, p *player) any { return string(p.key) }),
		playerField("name", "str", "What the others see.", func(c *scriptCall, p *player) any {
			row, _ := c.players.Get(p.key)
			return string(row.Name)
		}),
		playerField("x", "int", "The tile that they stand on, eastwards from the landing spot.", func(_ *scriptCall, p *player) any { return p.at.tile().X }),
		playerField("y", "int", "The same, southwards.", func(_ *scriptCall, p *player) any { return p.at.tile().Y }),
		playerField("hp", "int", "Their health. It is 0 while they are down.", func(c *scriptCall, p *player) any {
			session, _ := c.sessions.Get(p.key)
			return session.HP
		}),
		playerField("online", "bool", "Whether they are connected.", func(_ *scriptCall, p *player) any { return p.connection != "" }),
		playerField("land", "Land | None", "The land that they stand on, or None at home.", func(_ *scriptCall, p *player) any {
			if p.land == nil {
				return nil
			}
			return landClass.Of(string(p.land.Docking))
		}),
		playerField("storage", "Storage", "What this pack has saved about them.", func(_ *scriptCall, p *player) any {
			return storageClass.Of(string(playerOwner(p.key)))
		}),
	},
	Methods: slices.Concat(itemMethods("their bag", func(key string) holder { return holder{player: playerKey(key)} }), []*script.Function{
		playerAction("tell(text: str) -> None", "Sends a line to them alone, if they are online.",
			func(c *scriptCall, p *player, args script.Args) error {
				text, err := c.line(args, 0, maxLineLength)
				if text != "" {
					c.tell(p.key, text)
				}
				return err
			}),
		playerAction("heal(n: int) -> None", "Gives back health, up to the full. It does nothing for someone who is down.", (*scriptCall).heal),
		playerAction("teleport(x: int, y: int) -> None",
			"Moves them to a tile. It is refused for water or a solid structure, and while they are down.", (*scriptCall).teleport),
		playerAction("note(text: str) -> None", "Sets the text that stays on their screen. Empty text removes it.",
			func(c *scriptCall, p *player, args script.Args) error {
				return c.putText(playerOwner(p.key).key(notePart), args, maxLineLength)
			}),
		playerAction(`show(name: str | None, title: str, text: str = "", buttons: list[str] = [], field: str | None = None, data: Any = None) -> None`,
			"Opens a dialog in place of any other. The named handler gets the answer; with None, nothing does. "+
				"Without `buttons` it has OK. `field` is the caption of a line to type in.",
			(*scriptCall).show),
	}),
}

func (c *scriptCall) heal(p *player, args script.Args) error {
	n, err := numberWithin(args, 0, 0, maxItemCount)
	if !c.isDowned(p) {
		c.updateSession(p, func(s *sessionRow) { s.HP = min(s.HP+n, s.MaxHP) })
	}
	return err
}

func (c *scriptCall) teleport(p *player, args script.Args) error {
	to := content.Tile{X: args.Int(0), Y: args.Int(1)}
	switch {
	case c.isDowned(p):
		return refusal{youAreDown}
	case !c.canTeleportTo(to):
		return refusal{protocol.OutOfReach.With("Nobody can stand there.")}
	}
	c.journalPlayer(p)
	p.at = centreOf(to)
	p.velocity = point{}
	c.setLand(p, c.landAt(to))
	if p.connection != "" {
		c.discover(p)
	}
	return c.m.Charge(2 * rowFuel)
}

func (c *scriptCall) show(p *player, args script.Args) error {
	if args[0] != script.None {
		if err := checkNamed("dialog", c.state.dialogs, args.Text(0)); err != nil {
			return err
		}
	}
	dialog, err := c.dialogOfArgs(args)
	if err != nil {
		return err
	}
	dialog.ID = fmt.Sprintf("%s.%s", c.state.prefix, c.nextStateID(c.state))
	key := playerOwner(p.key).key(dialogPart)
	for s := range c.packStates {
		c.deleteState(s, key)
	}
	return c.put(key, stateRow{Handler: args.Text(0), Dialog: &dialog, Structure: optionalSerial(c.event.structure)}, args[5])
}

func (c *scriptCall) dialogOfArgs(args script.Args) (dialog dialogRow, err error) {
	text := func(args script.Args, i, limit int) string {
		text, problem := textWithin(args, i, limit)
		err = cmp.Or(err, problem, c.m.Charge(int64(len(text))))
		return text
	}
	dialog = dialogRow{Title: text(args, 1, maxTitleLength), Text: text(args, 2, maxDialogLength)}
	buttons := args.List(3)
	if len(buttons) > maxButtons {
		return dialog, fmt.Errorf("a dialog has a limit of %d buttons", maxButtons)
	}
	for i := range buttons {
		dialog.Buttons = append(dialog.Buttons, text(buttons, i, maxTitleLength))
	}
	if dialog.Buttons == nil {
		dialog.Buttons = []string{"OK"}
	}
	if args[4] != script.None {
		dialog.Field = new(text(args, 4, maxTitleLength))
	}
	return dialog, cmp.Or(err, c.m.Charge(lineFuel))
}
