package cli

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/client"
	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

var recordVectors = flag.Bool("record-vectors", false, "write docs/message-vectors.json from a new recording")

// To publish a new recording: go test ./e2e -run MessageVectors -slow -record-vectors
func TestSlowlyMessageVectorsCanBeRecordedAgain(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	building := recordBuilding(t)
	text := formatVectors(t, building, recordWalking(t), recordTide(t), recordRestart(t), recordScripts(t),
		withUnknownThings(t, building))
	checkVectors(t, text)
	if *recordVectors && !t.Failed() {
		Check(t, os.WriteFile(messageVectorsPath, text, 0o644))
	}
}

func recordBuilding(t *testing.T) vectorSequence {
	r := newVectorRecorder(t, longTide)
	wall := r.do("place", Fields{"structureId": "wall", "x": 1, "y": 0, "rotation": 0})
	chest := r.do("place", Fields{"structureId": "chest", "x": 0, "y": 2, "rotation": 1})
	container := "s" + chest.InstanceID
	axe := r.do("craft", Fields{"recipeId": "stone_axe"})
	r.do("store", Fields{"container": container, "itemId": "wood", "count": 5})
	r.endStep("rows are added")
	r.do("take", Fields{"container": container, "itemId": "wood", "count": 5})
	r.do("equip", Fields{"instanceTag": axe.InstanceTag})
	r.endStep("rows are replaced")
	r.do("demolish", Fields{"instanceId": wall.InstanceID})
	r.do("demolish", Fields{"instanceId": chest.InstanceID})
	r.endStep("null deletes a row")
	return r.finish("building")
}

func recordWalking(t *testing.T) vectorSequence {
	r := newVectorRecorder(t, longTide)
	r.do("place", Fields{"structureId": "wall", "x": 1, "y": 0, "rotation": 0})
	r.do("move", Fields{"dx": 100, "dy": 10})
	r.until(func() bool { return r.player().X() >= 90 })
	r.endStep("a player slides along a wall")
	r.do("move", Fields{"dx": -100, "dy": -50})
	start := r.mirror.Drain
	r.until(func() bool { return r.mirror.Drain > start+10 })
	r.endStep("a player walks on without a new motion row")
	r.do("move", Fields{"dx": 0, "dy": 0})
	r.endStep("a player stops")
	return r.finish("walking")
}

func recordTide(t *testing.T) vectorSequence {
	r := newVectorRecorder(t, `{"socketCount": 1, "cycleSecs": 22, "dockedSecs": 18, "warningSecs": 2}`)
	for r.player().X() < 3400 {
		r.do("move", Fields{"dx": 100, "dy": 0})
		if r.player().X() < 2900 {
			r.next() // which takes up to a second, and keeps the recording short
		}
	}
	r.do("move", Fields{"dx": 0, "dy": 0})
	r.do("harvest", Fields{"docking": "0:0:0", "nodeId": "n8"})
	r.endStep("a player harvests on a land")
	isDocked := func() bool { return len(r.mirror.Tables()["lands"]) > 0 }
	r.until(func() bool { return !isDocked() })
	r.endStep("the land leaves with its enemies and harvest diffs, and the player washes ashore")
	r.until(isDocked)
	r.endStep("the next land arrives")
	return r.finish("tide")
}

func recordRestart(t *testing.T) vectorSequence {
	r := newVectorRecorder(t, longTide)
	wall := r.do("place", Fields{"structureId": "wall", "x": 1, "y": 0, "rotation": 0})
	r.until(func() bool { return r.mirror.Drain > 100 })
	r.endStep("the first run")
	r.daemon.Stop()
	for r.read() == nil {
	}
	r.daemon = Serve(t, r.dataDir)
	r.daemon.Join("Cy").MustDo("demolish", Fields{"instanceId": wall.InstanceID})
	r.connect()
	r.do("move", Fields{"dx": 0, "dy": 100})
	r.endStep("a second welcome replaces every table, and the drains start again")
	return r.finish("restart")
}

func recordScripts(t *testing.T) vectorSequence {
	r := newVectorRecorder(t, longTide, "../web/test/town")
	door := r.do("place", Fields{"structureId": "town.door", "x": 1, "y": 0, "rotation": 0})
	r.endStep("a door is built")
	r.do("interact", Fields{"instanceId": door.InstanceID})
	r.do("say", Fields{"text": "/note Find the bell"})
	r.do("say", Fields{"text": "/ask"})
	r.do("say", Fields{"text": "/help"})
	var dialog struct {
		ID string `json:"id"`
	}
	you := r.mirror.Welcome.You
	r.mirror.Row("dialogs", you, &dialog)
	r.endStep("the door becomes another kind, and a label, a note and a dialog appear")
	r.do("interact", Fields{"instanceId": door.InstanceID})
	r.do("say", Fields{"text": "/note"})
	r.do("answer", Fields{"dialog": dialog.ID, "button": -1})
	r.do("say", Fields{"text": "/jump 0 5"})
	r.endStep("the door closes, the three rows go, and the player is teleported")

	// Bo's welcome has no rows that are for Ada alone.
	shown := r.steps[1].Tables
	shown["notes"][you] = []byte(`{"text":"Find the bell"}`)
	shown["dialogs"][you] = []byte(`{"id":"` + dialog.ID + `","title":"Password","text":"Who goes there?",` +
		`"buttons":["Say it","Pay 5 wood"],"field":"The word"}`)
	return r.finish("scripts")
}

// withUnknownThings adds to a recording what a newer server might send. Encoding the messages again also sorts their
// keys, so that the type is no longer the first.
func withUnknownThings(t *testing.T, recorded vectorSequence) vectorSequence {
	type object = map[string]any
	extendTables := func(tables object) {
		for _, rows := range tables {
			for _, row := range rows.(object) {
				if row, ok := row.(object); ok {
					row["futureField"] = object{"x": []any{1.5, nil}}
				}
			}
		}
		tables["futureTable"] = object{"1": object{"x": "far"}}
	}
	const unknownMessage = `{"drain":"soon","changes":{"players":null},"type":"futureMessage"}`
	sequence := vectorSequence{Name: "unknown things"}
	for _, step := range recorded.Steps {
		var messages []json.RawMessage
		for _, text := range step.Messages {
			var message object
			Check(t, json.Unmarshal(text, &message))
			message["futureField"] = object{"type": "welcome"}
			if snapshot, ok := message["snapshot"].(object); ok {
				extendTables(snapshot["tables"].(object))
				message["content"].(object)["futureContent"] = object{"a": 1}
			} else if changes, ok := message["changes"].(object); ok {
				extendTables(changes)
				changes["futureTableInTicks"] = object{"1": nil, "2": []int{1}}
				events, _ := message["events"].([]any)
				message["events"] = append(events, object{"type": "futureEvent", "by": []int{1}, "count": 0.5})
			}
			extended, err := json.Marshal(message)
			Check(t, err)
			messages = append(messages, extended, json.RawMessage(unknownMessage))
		}
		step.Messages = messages
		sequence.Steps = append(sequence.Steps, step)
	}
	return sequence
}

const longTide = `{"socketCount": 1}`

// A vectorRecorder plays as Ada, and keeps every message that she gets. Her mirror only steers her: the tables that
// must result come from the server.
type vectorRecorder struct {
	t        *testing.T
	dataDir  string
	daemon   *Daemon
	ws       *websocket.Conn
	mirror   *client.Mirror
	lastTick protocol.Tick
	seq      int64
	messages []json.RawMessage
	steps    []vectorStep
}

func newVectorRecorder(t *testing.T, tide string, packs ...string) *vectorRecorder {
	r := &vectorRecorder{t: t, dataDir: t.TempDir()}
	WriteConfig(t, r.dataDir, "tide.json", tide)
	WriteConfig(t, r.dataDir, "host.json", `{"homestead": false}`) // its notes are in no other player's welcome
	for _, pack := range packs {
		Check(t, os.CopyFS(filepath.Join(r.dataDir, "packs", filepath.Base(pack)), os.DirFS(pack)))
	}
	runCLI(t, r.dataDir, "world", "create", "--seed", "7")
	GrantAda(t, r.dataDir, 50)
	path := SavePath(t, r.dataDir)
	withStone := strings.Replace(ReadFile(t, path), `"count":50}`, `"count":50},{"itemId":"stone","count":2}`, 1)
	Check(t, os.WriteFile(path, []byte(withStone), 0o644))
	r.daemon = Serve(t, r.dataDir)
	r.connect()
	return r
}

func (r *vectorRecorder) connect() {
	ws, err := r.daemon.OpenSocket()
	Check(r.t, err)
	r.t.Cleanup(func() { _ = ws.Close() })
	Check(r.t, ws.SetReadDeadline(time.Now().Add(time.Minute)))
	r.ws = ws
	r.mirror = nil
	hello := Fields{"type": "hello", "protocol": 1, "token": TokenOf("Ada"), "name": "Ada", "invite": r.daemon.Invite}
	Check(r.t, ws.WriteJSON(hello))
	r.next()
}

func (r *vectorRecorder) read() error {
	_, message, err := r.ws.ReadMessage()
	if err != nil {
		return err
	}
	r.messages = append(r.messages, message)
	if r.mirror == nil {
		r.mirror, err = client.NewMirror(message)
	} else {
		r.lastTick, err = r.mirror.Apply(message)
	}
	Check(r.t, err)
	return nil
}

func (r *vectorRecorder) next() { Check(r.t, r.read()) }

func (r *vectorRecorder) until(done func() bool) {
	for !done() {
		r.next()
	}
}

func (r *vectorRecorder) player() Player {
	return Player{Client: &client.Client{Mirror: r.mirror}, T: r.t}
}

func (r *vectorRecorder) do(kind string, f Fields) protocol.Result {
	r.seq++
	message := Fields{"type": kind, "seq": r.seq}
	maps.Copy(message, f)
	Check(r.t, r.ws.WriteJSON(message))
	r.next()
	r.until(func() bool { return len(r.lastTick.Results) > 0 })
	result := r.lastTick.Results[0]
	if !result.OK {
		r.t.Fatalf("%v: %+v", message, result)
	}
	return result
}

// endStep has Bo join, and takes his welcome as the tables that must result. Ada's bag is not in his welcome, so it
// comes from the save.
func (r *vectorRecorder) endStep(name string) {
	bo := r.daemon.Join("Bo")
	Check(r.t, bo.Close())
	r.until(func() bool { return r.mirror.Drain >= bo.Drain })
	runCLI(r.t, r.dataDir, "save")
	var save struct{ Tables protocol.Tables }
	Check(r.t, json.Unmarshal([]byte(ReadFile(r.t, SavePath(r.t, r.dataDir))), &save))
	tables := bo.Tables()
	you := r.mirror.Welcome.You
	clear(tables["carries"])
	tables["carries"][you] = save.Tables["carries"][you]
	r.steps = append(r.steps, vectorStep{Name: name, Messages: r.messages, Drain: bo.Drain, Tables: tables})
	r.messages = nil
}

func (r *vectorRecorder) finish(name string) vectorSequence {
	r.daemon.Kill()
	return vectorSequence{Name: name, Steps: r.steps}
}
