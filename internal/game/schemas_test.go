package game

import (
	"reflect"
	"strings"
	"testing"

	"driftlands/internal/base/schematest"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

type schema = schematest.Schema

func TestTheSchemasOfClientMessagesAreThoseOfTheTypes(t *testing.T) {
	g := schematest.Generator{Fields: map[string]schema{
		"Hello.Type":     {"const": "hello"},
		"Hello.Protocol": {"const": protocol.Version},

		"SetPassphrase.Type": {"const": protocol.SetPassphraseType},
	}}
	messages := []schema{g.Of(reflect.TypeFor[protocol.Hello]()), g.Of(reflect.TypeFor[protocol.SetPassphrase]())}
	for _, name := range CommandNames() {
		command := reflect.TypeOf(commands[name]()).Elem()
		g.Fields[command.Name()+".Type"] = schema{"const": name}
		messages = append(messages, g.Of(command))
	}
	schematest.Check(t, "client-message", g.Document("A message from a Driftlands client", schema{"oneOf": messages}))
}

func TestTheSchemasOfServerMessagesAreThoseOfTheTypes(t *testing.T) {
	game := newTestWorld(t).game
	g := schematest.Generator{IsOpen: true}
	tables, changes := schema{}, schema{}
	for id, row := range visibleRows(game) {
		tables[id] = schema{"type": "object", "additionalProperties": g.Of(row)}
		changes[id] = schema{"type": "object", "additionalProperties": schematest.OrNull(g.Of(row))}
	}
	g.Fields = map[string]schema{
		"Welcome.Type":    {"const": "welcome"},
		"Welcome.Content": g.Define("Content", g.Object(reflect.TypeOf(game.ClientContent()))),
		"Snapshot.Tide":   g.Of(reflect.TypeFor[tide.Clock]()),
		"Snapshot.Tables": g.Define("Tables", schema{"type": "object", "properties": tables}),
		"Closing.Type":    {"const": "closing"},
		"Tick.Type":       {"const": "tick"},
		"Tick.Changes":    g.Define("Changes", schema{"type": "object", "properties": changes}),
	}
	messages := []schema{
		g.Of(reflect.TypeFor[protocol.Welcome]()),
		g.Of(reflect.TypeFor[protocol.Tick]()),
		g.Of(reflect.TypeFor[protocol.Closing]()),
	}
	schematest.Check(t, "server-message", g.Document("A message from a Driftlands server", schema{
		"description": "A later version may add messages, tables, keys, events and refusals. Ignore what you do not know.",
		"oneOf":       messages,
	}))
}

// visibleRows returns the row type of each table that clients get, by the table's id.
func visibleRows(game *Game) map[string]reflect.Type {
	rows := map[string]reflect.Type{}
	for field, value := range reflect.ValueOf(game).Elem().Fields() {
		if !strings.HasPrefix(field.Type.String(), "*table.Table[") {
			continue
		}
		spec := value.Elem().FieldByName("spec")
		if table.Audience(spec.FieldByName("Audience").Int()) != table.Nobody {
			get, _ := field.Type.MethodByName("Get")
			rows[spec.FieldByName("ID").String()] = get.Type.Out(0)
		}
	}
	return rows
}
