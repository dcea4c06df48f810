package platform

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

var armProcessors = []string{"arm64", "arm"}

// emulators has the words that go before a program for each processor. The 32-bit one is the first Raspberry Pi's.
var emulators = map[string][]string{
	"amd64": nil,
	"arm64": {"qemu-aarch64-static", "-cpu", "cortex-a53"},
	"arm":   {"qemu-arm-static", "-cpu", "arm1176"},
}

func emulated(processor string, words ...string) []string {
	return slices.Concat(emulators[processor], words)
}

func linuxBuild(t *testing.T, processor string) build {
	return build{t: t, prefix: emulated(processor, crossBuild(t, "linux/"+processor)), path: samePath}
}

func TestOnPlatformArmAWorldSurvivesKillsAndIsRestoredFromABackup(t *testing.T) {
	skipUnlessOnPlatforms(t)
	for _, processor := range armProcessors {
		t.Run(processor, func(t *testing.T) { linuxBuild(t, processor).checkLifeOfAWorld(t.TempDir()) })
	}
}

// The folder that a kill has left goes from each processor to each of the others. A backup goes round once.
func TestOnPlatformArmAWorldMovesBetweenProcessors(t *testing.T) {
	skipUnlessOnPlatforms(t)
	amd64, arm64, arm := linuxBuild(t, "amd64"), linuxBuild(t, "arm64"), linuxBuild(t, "arm")
	for name, route := range map[string][]build{
		"folder": {amd64, arm64, arm, amd64, arm, arm64, amd64},
		"backup": {amd64, arm, arm64, amd64},
	} {
		data, backups := NewWorld(t), t.TempDir()
		for stop, b := range route {
			if name == "backup" && stop > 0 {
				data = t.TempDir()
				b.run(data, "backup", "restore", "--from", backups, "--yes")
			}
			d := b.serve(data)
			ada := d.Join("Ada")
			wantStructures(t, ada, stop)
			b.run(data, "give", "Ada", "wood", "10")
			ada.AwaitDurable(ada.PlaceWall(stop - 3))
			b.run(data, "snapshot", "create", "--name", fmt.Sprint("stop-", stop))
			if stop > 0 {
				WantIn(t, b.run(data, "snapshot", "diff", fmt.Sprint("stop-", stop-1)), "1 wall new")
			}
			if name == "backup" {
				b.run(data, "backup", "create", "--to", backups)
			}
			d.Kill()
		}
		amd64.run(data, "world", "verify")
	}
}

// runTestsOn runs a package's tests on a processor, expects them to pass, and returns their output.
func runTestsOn(t *testing.T, processor, dir string, args ...string) string {
	tests := filepath.Join(t.TempDir(), "tests")
	compile := exec.Command("go", "test", "-c", "-trimpath", "-o", tests, dir)
	compile.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+processor, "GOARM=6")
	Output(t, compile)
	words := append(emulated(processor, tests, "-test.timeout", "8m"), args...)
	run := exec.Command(words[0], words[1:]...)
	run.Dir = dir
	return Output(t, run)
}

// simulatedSaves runs the simulator on a processor, and returns all the saves that it has written.
func simulatedSaves(t *testing.T, processor string) string {
	transcript := filepath.Join(t.TempDir(), "transcript")
	runTestsOn(t, processor, "../internal/host",
		"-test.run", "^TestASeedGivesTheSameSaves", "-sim.seeds", "2", "-sim.transcript", transcript)
	return ReadFile(t, transcript)
}

func TestOnPlatformArmASeedGivesTheSameSavesAsOnAmd64(t *testing.T) {
	skipUnlessOnPlatforms(t)
	want := simulatedSaves(t, "amd64")
	summaries := regexp.MustCompile(`(?m)^seed .*`).FindAllString(want, -1)
	t.Logf("%d bytes of saves:\n%s", len(want), strings.Join(summaries, "\n"))
	WantIn(t, want, `"structureId"`, `"pack:sim"`, `"draws"`, "seed 2: ")
	for _, processor := range armProcessors {
		t.Run(processor, func(t *testing.T) {
			t.Parallel()
			wantSameText(t, simulatedSaves(t, processor), want)
		})
	}
}

// The simulator has small content of its own, so this asks the released builds about the real lands.
func TestOnPlatformArmASeedBringsTheSameLandsAsOnAmd64(t *testing.T) {
	skipUnlessOnPlatforms(t)
	lands := func(processor string) string {
		b, text := linuxBuild(t, processor), ""
		for _, seed := range []string{"7", "4294967303", "18446744073709551615"} {
			data, image := t.TempDir(), filepath.Join(t.TempDir(), "map.png")
			b.run(data, "world", "create", "--seed", seed)
			b.run(data, "world", "map", "-o", image)
			coming := regexp.MustCompile(`"templateId": .*`).FindAllString(b.run(data, "tide", "--json"), -1)
			text += fmt.Sprintf("seed %s: map %x, lands %s\n", seed, sha256.Sum256([]byte(ReadFile(t, image))), coming)
		}
		return text
	}
	want := lands("amd64")
	WantIn(t, want, "meadow")
	for _, processor := range armProcessors {
		wantSameText(t, lands(processor), want)
	}
}

func TestOnPlatformArmTheRulesPassTheirScenarios(t *testing.T) {
	skipUnlessOnPlatforms(t)
	for _, processor := range armProcessors {
		WantIn(t, runTestsOn(t, processor, "../internal/game", "-test.v", "-test.run", "Scenarios$|PublishedVectors$"),
			"PASS: TestScenarios", "PASS: TestUndoScenarios", "PASS: TestMovementMatchesThePublishedVectors")
	}
}

func wantSameText(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is\n%.500s\nand on amd64\n%.500s", i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("there are %d lines, and on amd64 %d", len(gotLines), len(wantLines))
	}
}
