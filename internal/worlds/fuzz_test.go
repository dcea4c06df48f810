package worlds

import (
	"testing"

	"driftlands/internal/game"
	"driftlands/internal/persist"
)

// Any save that loads can be played. When it is written out, loaded and written again, the text does not change.
func FuzzLoad(f *testing.F) {
	for _, name := range []string{"minimal", "older-content", "format-1"} {
		f.Add([]byte(fixture(f, name)))
	}
	loader := loaderAt(f, goldenT)
	f.Fuzz(func(t *testing.T, save []byte) {
		var written [2]string
		for i := range written {
			loaded, err := loader.Decode(persist.Parse("save.json", save))
			if err != nil && i == 0 {
				return
			}
			check(t, err)
			save = loaded.Encoder.Encode(loaded.World.Tables().Commit().View).Text()
			written[i] = string(save)
			loaded.World.Step(goldenT+1000, []game.Input{
				{Connection: "c", Action: game.Join{Player: mira, Name: "Mira"}},
				{Connection: "c", Action: game.Decode("move", []byte(`{"type":"move","dx":1,"dy":1}`))},
			})
			loaded.World.Tables().Commit()
		}
		if written[0] != written[1] {
			t.Errorf("first\n%s\nthen\n%s", written[0], written[1])
		}
	})
}
