package host

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"driftlands/internal/protocol"
)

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
		plain, _ := json.Marshal(map[string]any{"type": "move", "seq": v.Seq + 1, "dx": v.DX, "dy": v.DY})
		allocations := testing.AllocsPerRun(10, func() {
			fromBinary, _ := protocol.ParseCompactMove(binary)
			fromJSON, _ := protocol.ParsePlainMove(plain)
			fromJSON.Seq-- // JSON has no seq of 0
			if fromBinary != v.Move || fromJSON != v.Move || moveAction(v.Move) == nil {
				t.Errorf("%s gives %+v and %+v", v.Hex, fromBinary, fromJSON)
			}
		})
		if allocations != 0 || !bytes.Equal(v.AppendCompact(nil), binary) {
			t.Errorf("%s takes %v allocations, and is encoded as %x", v.Hex, allocations, v.AppendCompact(nil))
		}
	}
}
