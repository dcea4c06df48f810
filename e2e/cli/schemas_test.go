package cli

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/client"
	"driftlands/internal/game"
	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

func parseJSON(t testing.TB, text []byte) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	Check(t, err)
	return value
}

// compileSchema is stricter than the published schema: an object may have no key that the schema does not list.
func compileSchema(t testing.TB, text string) *jsonschema.Schema {
	document := parseJSON(t, []byte(text))
	closeObjects(document)
	compiler := jsonschema.NewCompiler()
	Check(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	Check(t, err)
	return schema
}

func closeObjects(value any) {
	object, _ := value.(map[string]any)
	if object["properties"] != nil && object["additionalProperties"] == nil {
		object["additionalProperties"] = false
	}
	for _, inner := range object {
		closeObjects(inner)
	}
}

// A wiretap passes WebSocket messages on to a server and back, and keeps them.
type wiretap struct {
	mu                   sync.Mutex
	fromClient, toClient [][]byte
}

func (w *wiretap) listen(t *testing.T, server string) (address string) {
	pump := func(from, to *websocket.Conn, into *[][]byte) {
		defer to.Close()
		for {
			kind, message, err := from.ReadMessage()
			if err != nil {
				return
			}
			w.mu.Lock()
			*into = append(*into, message)
			w.mu.Unlock()
			_ = to.WriteMessage(kind, message)
		}
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		far, _, err := websocket.DefaultDialer.Dial("ws://"+server+"/ws", nil)
		if err != nil {
			return
		}
		if near, err := new(websocket.Upgrader).Upgrade(response, request, nil); err == nil {
			go pump(far, near, &w.toClient)
			pump(near, far, &w.fromClient)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

// writeScript installs the pack "kit" with this main.star.
func writeScript(t *testing.T, dataDir, source string) {
	dir := filepath.Join(dataDir, "packs", "kit")
	Check(t, os.MkdirAll(dir, 0o755))
	Check(t, os.WriteFile(filepath.Join(dir, "pack.json"), []byte(`{"prefix": "kit"}`), 0o644))
	Check(t, os.WriteFile(filepath.Join(dir, "main.star"), []byte(source), 0o644))
}

func TestRealTrafficFitsTheSchemasThatTheServerPublishes(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	GrantAda(t, data, 50)
	writeScript(t, data, `on("interact", lambda e: [e.structure.label("A"), e.player.note("B"), e.player.show(None, "C", field="D")])`)
	d := Launch(t, ServeCommand(data, "--pack", "../examples/packs/orchard", "--pack", filepath.Join(data, "packs", "kit")))
	var tap wiretap
	address := tap.listen(t, d.Address)
	hello := protocol.Hello{Token: TokenOf("Ada"), Name: "Ada", Invite: d.Invite}
	c, err := client.Dial(t.Context(), "ws://"+address+"/ws", hello)
	Check(t, err)
	playEveryCommand(Player{Client: c, T: t}, data)
	Output(t, Command("bots", "--url", "http://"+address, "--invite", d.Invite, "--count", "4", "--for", "2s"))
	Check(t, c.Close())

	published := func(name string) *jsonschema.Schema {
		_, text := Fetch(t, "GET", "http://"+d.Address+"/schemas/"+name+".schema.json", "", "")
		return compileSchema(t, text)
	}
	tap.mu.Lock()
	defer tap.mu.Unlock()
	seen := map[string]bool{}
	for schema, messages := range map[*jsonschema.Schema][][]byte{
		published("client-message"): tap.fromClient,
		published("server-message"): tap.toClient,
	} {
		for _, message := range slices.DeleteFunc(messages, protocol.IsCompact) { // the bots have that form
			if err := schema.Validate(parseJSON(t, message)); err != nil {
				t.Fatalf("%.300s: %v", message, err)
			}
			noteContents(t, message, seen)
		}
		if schema.Validate(parseJSON(t, bytes.Replace(messages[0], []byte(`"protocol":1`), []byte(`"protocol":"1"`), 1))) == nil {
			t.Error("a message with a value of the wrong kind passed")
		}
	}
	tables := slices.Collect(maps.Keys(c.Tables()))
	for _, want := range slices.Concat(game.CommandNames(), tables, []string{"hello", "welcome", "tick"}) {
		if !seen[want] {
			t.Errorf("the traffic had no %s", want)
		}
	}
}

// noteContents notes a message's type, and each table of which it has a row.
func noteContents(t *testing.T, message []byte, seen map[string]bool) {
	var parts struct {
		Type     string
		Changes  map[string]map[string]any
		Snapshot struct{ Tables map[string]map[string]any }
	}
	Check(t, json.Unmarshal(message, &parts))
	seen[parts.Type] = true
	for _, tables := range []map[string]map[string]any{parts.Changes, parts.Snapshot.Tables} {
		for id, rows := range tables {
			seen[id] = seen[id] || len(rows) > 0
		}
	}
}

func playEveryCommand(ada Player, dataDir string) {
	Output(ada.T, Command("give", "Ada", "stone", "9", "--data-dir", dataDir))
	chest := ada.MustDo("place", Fields{"structureId": "chest", "x": 2, "y": 1, "rotation": 0}).InstanceID
	ada.MustDo("store", Fields{"container": "s" + chest, "itemId": "wood", "count": 1})
	ada.MustDo("take", Fields{"container": "s" + chest, "itemId": "wood", "count": 1})
	ada.MustDo("interact", Fields{"instanceId": chest})
	ada.MustDo("answer", Fields{"dialog": "kit.1", "button": 0, "text": "E"})
	ada.MustDo("demolish", Fields{"instanceId": chest})
	axe := ada.MustDo("craft", Fields{"recipeId": "stone_axe"}).InstanceTag
	ada.MustDo("equip", Fields{"instanceTag": axe})
	Walk(3450, ada)
	ada.MustDo("harvest", Fields{"docking": "0:0:0", "nodeId": "n8"})
	ada.MustDo("repair", Fields{"instanceTag": axe})
	ada.MustDo("unequip", Fields{"instanceTag": axe})
	ada.MustDo("discard", Fields{"itemId": "wood", "count": 1})
	ada.MustDo("say", Fields{"text": "hello"})
	for kind, refused := range map[string]Fields{
		"attack": {"target": 999}, "revive": {"player": ada.Welcome.You}, "use": {"itemId": "wood"},
	} {
		_, err := ada.Do(kind, refused)
		Check(ada.T, err)
	}
}

func TestTheFilesThatShipFitTheirSchemasAndMistakesDoNot(t *testing.T) {
	t.Parallel()
	validate := func(name string, text []byte) error {
		file, err := new(jsonfile.Budget).NewCommented(name, text)
		Check(t, err)
		value := parseJSON(t, file.Text).(map[string]any)
		value["$schema"] = "anywhere"
		schema := "../schemas/" + strings.TrimSuffix(filepath.Base(name), ".json") + ".schema.json"
		return compileSchema(t, ReadFile(t, schema)).Validate(value)
	}
	data := t.TempDir()
	Output(t, Command("pack", "new", "fresh", "--data-dir", data))
	Output(t, Command("config", "init", data+"/config", "--data-dir", data))
	for _, dir := range []string{data + "/config", data + "/config/content", "../examples/packs/orchard", data + "/packs/fresh"} {
		names, _ := filepath.Glob(dir + "/*.json")
		if len(names) == 0 {
			t.Errorf("%s has no files", dir)
		}
		for _, name := range names {
			text, err := os.ReadFile(name)
			Check(t, err)
			if err := validate(name, text); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	Check(t, validate("patch.json", []byte(`{"recipes": {"rope": null, "brick": {"station": null, "cost": {"wood": null}}}}`)))
	for _, mistake := range [][2]string{
		{"host.json", `{"logLevel": "loud"}`},
		{"save.json", `{"backupCopies": 11}`},
		{"pack.json", `{}`},
		{"items.json", `{"Gem": {"name": "Gem", "look": {"shape": "x", "color": "#ffffff"}, "maxStack": 1}}`},
		{"items.json", `{"gem": {"name": "Gem", "look": {"shape": "x", "color": "red"}, "maxStack": 1}}`},
		{"patch.json", `{"rules": {"configVersion": 2}}`},
		{"patch.json", `{"home": {"piers": [{"x": 1}]}}`},
	} {
		if validate(mistake[0], []byte(mistake[1])) == nil {
			t.Errorf("%s passed with %s", mistake[0], mistake[1])
		}
	}
}
