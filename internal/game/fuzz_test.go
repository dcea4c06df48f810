package game

import (
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
)

// Whatever a player sends, as a hello or a command, it gets an answer that can
// be encoded, and the save that follows loads.
func FuzzMessage(f *testing.F) {
	for _, message := range []string{
		`{"type":"hello","protocol":1,"token":"0123456789012345678901","name":" Zoë ","configVersion":1.0}`,
		`{"type":"move","seq":1,"dx":1e2,"dy":-3.0}`,
		`{"type":"say","seq":2,"text":"\ud83c\udf0a"}`,
		`{"type":"craft","seq":3,"recipeId":"plank","count":2}`,
		`{"type":"place","seq":4,"structureId":"workbench","x":-3,"y":2,"rotation":1}`,
		`{"type":"store","seq":5,"container":"s1","itemId":"stone_axe","count":1,"instanceTag":"1"}`,
		`{"type":"take","seq":6,"container":"s1","itemId":"wood","count":1}`,
		`{"type":"harvest","seq":7,"docking":"0:0:0","nodeId":"n1"}`,
		`{"type":"attack","seq":8,"target":4097}`,
		`{"type":"equip","seq":9,"instanceTag":"1"}`,
		`{"type":"demolish","seq":10,"instanceId":"1"}`,
	} {
		f.Add([]byte(message))
	}
	s := newTestWorld(f)
	for _, line := range []string{
		"join ada", "give ada wood:60 stone:20", `ada craft "recipeId":"stone_axe"`,
		`ada place "structureId":"chest","x":1,"y":0,"rotation":0`, `ada store "container":"s1","itemId":"wood","count":5`,
	} {
		s.perform(line)
	}
	save := s.loaded.Encoder.Encode(s.view).Text()

	f.Fuzz(func(t *testing.T, message []byte) {
		envelope, err := protocol.ParseEnvelope(message)
		hello, helloErr := protocol.ParseHello(message)
		if helloErr != nil && len(helloErr.(protocol.Close).Reason) > 123 { //nolint:errorlint // must be a bare Close
			t.Errorf("too long to send: %v", helloErr)
		}
		if err != nil {
			return
		}
		action := Decode(envelope.Type, message)
		if refusal, ok := action.(Answered); ok && helloErr != nil {
			jsonfile.Encode(refusal)
			return
		}
		loaded, _ := s.loader().Decode(persist.Parse("save.json", save))
		outcome := loaded.World.Step(s.now, []Input{
			{Connection: "c", Action: Join{Player: string(keyOf("ada")), Name: hello.Name}},
			{Connection: "c", Seq: 1, Action: action},
		})
		jsonfile.Encode(outcome)
		nextSave := loaded.Encoder.Encode(loaded.World.tables.Commit().View).Text()
		_, err = s.loader().Decode(persist.Parse("save.json", nextSave))
		if err != nil || len(outcome.Results) != 1 {
			t.Errorf("%+v, and then %v", outcome, err)
		}
	})
}
