package game

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
)

// A scriptEvent is what a handler gets.
type scriptEvent struct {
	name      string
	player    playerKey
	structure serial
	kind      content.ID // of the structure, even if it is gone
	data      []byte     // of a timer or a dialog
	// fields is the protocol's event or command, and details has what that lacks. A script finds both by their JSON names.
	fields, details any
}

type (
	joinDetails struct {
		First bool `json:"first"`
	}
	enemyDetails struct {
		EnemyType content.ID `json:"enemyType"`
	}
	textDetails struct {
		Text string `json:"text"`
	}
	lateDetails struct {
		Late int64 `json:"late"`
	}
)

// scriptsWant reports whether an event should be kept for a handler.
func (g *Game) scriptsWant(event string) bool {
	return g.scripts.machine != nil && g.scripts.call == nil && g.scripts.listeners[event] != nil
}

func (g *Game) tellScripts(e scriptEvent) {
	if g.scriptsWant(e.name) {
		g.scriptEvents = append(g.scriptEvents, new(e))
	}
}

func (g *Game) tellScriptsOfEvent(event protocol.Event, details any) {
	if g.scriptsWant(string(event.Type)) {
		g.tellScripts(scriptEvent{
			name:      string(event.Type),
			player:    playerKey(cmp.Or(event.By, event.Player)),
			structure: serial(event.InstanceID),
			kind:      g.resolve(savedID(event.StructureID)),
			fields:    event,
			details:   details,
		})
	}
}

func (g *Game) guardEvent(c command, p *player) *scriptEvent {
	e := &scriptEvent{name: c.name(), player: p.key, fields: c}
	switch c := c.(type) {
	case *place:
		e.kind = g.resolve(c.StructureID)
		e.details = structureRow{c.StructureID, c.X, c.Y, c.Rotation, 0, 0, string(p.key)}.sized(g.content.Structures[e.kind])
	case *demolish:
		e.structure = c.InstanceID
	case *interact:
		e.structure = c.InstanceID
	case *store:
		e.structure = c.Container.structure()
	case *take:
		e.structure = c.Container.structure()
	}
	if row, stands := g.structures.Get(e.structure); stands {
		e.kind = g.resolve(row.StructureID)
	}
	return e
}

// field returns the zero Value if the event has no such field.
func (e *scriptEvent) field(jsonName string) reflect.Value {
	if found := fieldByJSONName(reflect.ValueOf(e.details), jsonName); found.IsValid() {
		return found
	}
	return fieldByJSONName(reflect.ValueOf(e.fields), jsonName)
}

func fieldByJSONName(of reflect.Value, jsonName string) (found reflect.Value) {
	of = reflect.Indirect(of)
	for i := 0; of.IsValid() && i < of.NumField() && !found.IsValid(); i++ {
		field := of.Type().Field(i)
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == jsonName {
			found = of.Field(i)
		} else if field.Anonymous {
			found = fieldByJSONName(of.Field(i), jsonName)
		}
	}
	return found
}

// eventField declares a field of the protocol, under its name in snake case. An id is the present one, whatever a client has sent.
func eventField(name, kind, doc string) *script.Field {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	jsonName := strings.Join(words, "")
	isID := slices.Contains([]string{"item_id", "recipe_id", "structure_id"}, name)
	return field(name, kind, doc, func(c *scriptCall, _ string) (any, error) {
		err := c.m.Charge(10)
		switch found := c.event.field(jsonName); {
		case !found.IsValid():
			return nil, err
		case isID:
			return string(c.resolve(savedID(found.String()))), err
		case found.Kind() == reflect.String:
			return found.String(), err
		case found.Kind() == reflect.Bool:
			return found.Bool(), err
		default:
			return found.Int(), err
		}
	})
}

var eventClass = &script.Class{
	Name: "Event",
	Doc:  "What a handler gets. A field that does not apply is None, empty or 0.",
	Fields: []*script.Field{
		field("type", "str", "The name of the event or of the guarded command, or `command`, `timer`, `dialog` or `migrate`.",
			func(c *scriptCall, _ string) (any, error) { return c.event.name, nil }),
		field("player", "Player", "Who acted, or to whom it happened.",
			func(c *scriptCall, _ string) (any, error) { return c.playerValue(c.event.player), nil }),
		field("structure", "Structure",
			"The structure of the event, the command or the timer, or the one at which the dialog was shown. None once it is gone.",
			func(c *scriptCall, _ string) (any, error) { return c.structureValue(c.event.structure), nil }),
		field("friend", "Player", "Who is helped up, in `revive` and `revived`.",
			func(c *scriptCall, _ string) (any, error) {
				if found := c.event.field("player"); found.IsValid() && playerKey(found.String()) != c.event.player {
					return c.playerValue(playerKey(found.String())), nil
				}
				return nil, nil //nolint:nilnil // that is None
			}),
		field("data", "Any", "What was given to `after` or `show`.",
			func(c *scriptCall, _ string) (any, error) { return c.m.Decode(c.event.data) }),
		eventField("first", "bool", "In `joined`: whether the player is new to this world."),
		eventField("late", "int", "In a timer: the seconds since it fell due, as while the server was off."),
		eventField("text", "str", "The rest of a command's line, what was typed into a dialog, or a line of chat."),
		eventField("button", "int", "The index of the dialog's button, from 0."),
		eventField("dialog", "str", "The id of the dialog."),
		eventField("by", "str", "The key of the player who acted, in an event."),
		eventField("item_id", "str", "The item."),
		eventField("count", "int", "How many items, or in `craft` how many times."),
		eventField("instance_tag", "str", "The piece of gear."),
		eventField("recipe_id", "str", "The recipe."),
		eventField("structure_id", "str", "The kind of structure, in `place`, `placed` and `demolished`."),
		eventField("x", "int", "Its left tile there."),
		eventField("y", "int", "Its top tile there."),
		eventField("w", "int", "Its width there, as it is turned."),
		eventField("h", "int", "Its height there, as it is turned."),
		eventField("rotation", "int", "Its quarter turns there."),
		eventField("built_by", "str", "The key of its builder there."),
		eventField("instance_id", "str", "The id of the structure."),
		eventField("container", "str", "The container, as the protocol names it."),
		eventField("docking", "str", "The stay of a land."),
		eventField("template_id", "str", "The kind of land."),
		eventField("node_id", "str", "The node on that land."),
		eventField("enemy", "int", "The actor id of the enemy."),
		eventField("enemy_type", "str", "The kind of enemy, in `hit` and `enemyDefeated`."),
		eventField("target", "int", "The actor id of the enemy, in `attack`."),
		eventField("damage", "int", "The health that was lost."),
		eventField("dx", "int", "The direction in `move`, from -100 to 100."),
		eventField("dy", "int", "The same, southwards."),
	},
}
