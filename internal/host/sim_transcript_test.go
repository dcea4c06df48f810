package host

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"testing"
	"testing/cryptotest"
)

var transcriptPath = flag.String("sim.transcript", "",
	"a file for every save of the simulated seeds, by which scripts/platforms compares processors")

// transcript returns every save that a seed has produced, and the checksum of all that its clients have received
// and of the fuel of each drain.
func transcript(t *testing.T, seed uint64, runs int) []byte {
	cryptotest.SetGlobalRandom(t, seed) // for the world's id and its epochs
	s := simulate(t, seed, runs)
	var text bytes.Buffer
	for _, save := range sortedKeys(s.written) {
		text.WriteString(save)
	}
	fmt.Fprintf(&text, "seed %d: %d drains, %d saves, %d fuel, trace %08x\n",
		seed, s.tally["drains"], len(s.written), s.tally["fuel"], s.trace)
	return text.Bytes()
}

func TestASeedGivesTheSameSavesByteForByte(t *testing.T) {
	first := transcript(t, 1, 4)
	if !bytes.Equal(first, transcript(t, 1, 4)) || bytes.Equal(first, transcript(t, 2, 4)) {
		t.Fatal("the saves do not depend on the seed alone")
	}
	if *transcriptPath == "" {
		return
	}
	var all []byte
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		all = append(all, transcript(t, seed, runsPerSeed)...)
	}
	check(t, os.WriteFile(*transcriptPath, all, 0o644))
}
