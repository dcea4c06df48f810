package game

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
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

func TestAMoveIsDecodedAsTheVectorsSayWithoutAllocating(t *testing.T) {
	var vectors struct {
		Moves []struct {
			protocol.Move
			Hex string
		}
	}
	text, err := os.ReadFile("../../docs/compact-vectors.json")
	if err != nil || json.Unmarshal(text, &vectors) != nil || len(vectors.Moves) == 0 {
		t.Fatal("there are no vectors: ", err)
	}
	for _, v := range vectors.Moves {
		binary, _ := hex.DecodeString(strings.ReplaceAll(v.Hex, " ", ""))
		plain, _ := json.Marshal(move{envelope{"move", v.Seq}, v.DX, v.DY})
		allocations := testing.AllocsPerRun(10, func() {
			fromBinary, _ := protocol.ParseCompactMove(binary)
			fromJSON, _ := protocol.ParsePlainMove(plain)
			if fromBinary != v.Move || fromJSON != v.Move || MoveAction(v.Move) == nil {
				t.Errorf("%s gives %+v and %+v", v.Hex, fromBinary, fromJSON)
			}
		})
		if allocations != 0 || !bytes.Equal(v.AppendCompact(nil), binary) {
			t.Errorf("%s takes %v allocations, and is encoded as %x", v.Hex, allocations, v.AppendCompact(nil))
		}
	}
}
