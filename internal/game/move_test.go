package game

import (
	"encoding/json"
	"testing"

	"driftlands/internal/protocol"
)

// FuzzMove holds the two fast decoders of a move to what the general decoder says.
func FuzzMove(f *testing.F) {
	for _, seed := range []string{
		`{"type":"move","dx":100,"dy":-100}`, `{"dx":0,"dy":7,"type":"move","seq":12}`, `{"type":"move","dx":1,"dx":2}`,
		`{"type":"move","dx":-0,"dy":01}`, `{"type":"move","dx":101,"dy":0,"seq":0}`, `{"type":"move","dx":1,"dy":1,}`,
		"\x01\x64\x9c\x00", "\x01\x65\x00\x01", "\x01\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\x01", "\x01\x00\x00\x01\x01", "",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		m, isMove := protocol.ParsePlainMove(message)
		if binary, err := protocol.ParseCompactMove(message); err == nil {
			if again, _ := protocol.ParseCompactMove(binary.AppendCompact(nil)); again != binary || isMove {
				t.Fatalf("%+v comes back as %+v", binary, again)
			}
			m, isMove = binary, true
			message, _ = json.Marshal(move{envelope{"move", m.Seq}, m.DX, m.DY})
		}
		if !isMove {
			return
		}
		envelope, err := protocol.ParseEnvelope(message)
		general, isCommand := Decode(envelope.Type, message).(playerCommand)
		if err != nil || !isCommand || envelope.Seq != m.Seq {
			t.Fatalf("%s is not the move %+v", message, m)
		}
		want := *general.command.(*move)
		want.Seq = 0
		if got := *MoveAction(m).(playerCommand).command.(*move); got != want {
			t.Fatalf("%s gives %+v, want %+v", message, got, want)
		}
	})
}
