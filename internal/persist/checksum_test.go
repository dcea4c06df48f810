package persist

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAChecksumThatIsResumedEqualsOneFromTheStart(t *testing.T) {
	luck, text := rand.New(rand.NewPCG(3, 3)), make([]byte, 4*blockSize)
	var last trail
	for round := range 200 {
		switch at := luck.IntN(len(text)); round % 4 {
		case 0:
			text[at]++
		case 1:
			text = slices.Insert(text, at, 1)
		case 2:
			text = text[:max(at/blockSize*blockSize, 1)]
		default:
			text = append(text, make([]byte, luck.IntN(4*blockSize))...)
		}
		var got string
		if got, last = last.checksum(text); got != checksum(text) {
			t.Fatalf("round %d", round)
		}
	}
}
