package worlds

import "testing"

// Whatever loads is written as a save that loads, unchanged, again.
func FuzzLoad(f *testing.F) {
	for _, name := range []string{"minimal", "older-content", "format-1"} {
		f.Add([]byte(fixture(f, name)))
	}
	loader := loaderAt(f, goldenT)
	f.Fuzz(func(t *testing.T, save []byte) {
		var written [2]string
		for i := range written {
			loaded, err := loader.Decode("save.json", save)
			if err != nil && i == 0 {
				return
			}
			check(t, err)
			save = loaded.Encoder.Encode(loaded.World.Tables().Commit().View)
			written[i] = string(save)
		}
		if written[0] != written[1] {
			t.Errorf("first\n%s\nthen\n%s", written[0], written[1])
		}
	})
}
