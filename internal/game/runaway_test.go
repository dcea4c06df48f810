package game

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
)

// maxScriptBytes is the most that loading a script, or one drain of its handlers, may allocate.
const maxScriptBytes = 64 << 20

// runaways returns the bodies of handlers that try to take long or to take memory, by name.
func runaways(t testing.TB) map[string]string {
	all := map[string]string{}
	for _, text := range strings.Split(readScript(t, "testdata/runaways.txt"), "--- ")[1:] {
		name, body, _ := strings.Cut(text, "\n")
		all[name] = body
	}
	return all
}

// handlerOf returns a script that runs a body as a command and as a timer.
func handlerOf(body string) string {
	return "def f(e):\n  " + strings.ReplaceAll(body, "\n", "\n  ") + `
command("a", f)
timer("t", f)
dialog("d", f)
on("interact", f)`
}

var kitContent *content.Content // loaded once, because that would take most of the fuzzer's time

// newRunawayWorld has a box, which is structure 1, among 400 walls. It returns nil if the script does not load.
func newRunawayWorld(t testing.TB, source string) *testWorld {
	if kitContent == nil {
		kitContent = contentWith(t, packOf("kit", ""))
	}
	c := *kitContent
	c.Loaded = slices.Clone(c.Loaded)
	c.Loaded[0].Source = packOf("kit", source)
	c.Warnings = nil
	scripts, err := LoadScripts(&c)
	if err != nil {
		expectNoBug(t, err.Error())
		return nil
	}
	s := newTestWorldOf(t, &c, scripts)
	s.game.createStructure(structureRow{"kit.box", 1, 0, 0, 1, 1, string(keyOf("ada"))})
	for i := range int64(400) {
		s.game.createStructure(structureRow{"wall", i%20 - 10, i/20 + 2, 0, 1, 1, string(keyOf("bo"))})
	}
	s.play("", 1, "join ada\njoin bo\ngive ada wood:99")
	return s
}

func expectNoBug(t testing.TB, message string) {
	if strings.Contains(message, script.ErrBug.Error()) {
		t.Fatal(message)
	}
}

// runBusiestDrain has two players use the box, which takes all the fuel that a drain has.
func (s *testWorld) runBusiestDrain() {
	clear(s.game.scripts.debts)
	use := Decode("interact", []byte(`{"type":"interact","instanceId":"1"}`))
	s.game.Step(s.now, []Input{{s.connections["ada"], 1, use}, {s.connections["bo"], 1, use}})
	s.view = s.game.tables.Commit().View
	for _, message := range s.game.outcome.Scripts {
		expectNoBug(s.t, message.Text)
		s.messages = append(s.messages, message)
	}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestARunawayIsStoppedWithinItsMemory(t *testing.T) {
	for name, body := range runaways(t) {
		s := newRunawayWorld(t, handlerOf(body))
		if s == nil {
			t.Fatalf("%s does not load", name)
		}
		if bytes := allocatedBy(s.runBusiestDrain); bytes > maxScriptBytes {
			t.Errorf("%s took %d MiB", name, bytes>>20)
		}
		if failure := s.takeMessages(true); !regexp.MustCompile("limit| deep|use a tuple").MatchString(failure) {
			t.Errorf("%s ended with %q", name, failure)
		}
	}
}

func TestSourceThatCouldHurtTheCompilerIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1" + strings.Repeat("-1", 32_000):                             "more than 200 deep",
		"x = " + strings.Repeat("-", 64_000) + "1":                         "line 1",
		"x = " + strings.Repeat("(", 32_000) + strings.Repeat(")", 32_000): "line 1",
		"x = " + strings.Repeat("lambda:", 9000) + "1":                     "line 1",
		"x = f" + strings.Repeat("()", 32_000):                             "more than 200 deep",
		"x = " + strings.Repeat("9", 64_000):                               "integers up to",
		"dict(" + strings.Repeat("a", 65) + "=1)":                          "limit of 64 bytes",
		"x = 1.5":                 "only strings, and integers",
		"x = 1 / 2":               "divide with //",
		"x = b'a'":                "only strings, and integers",
		"x = set([1])":            "set",
		"x = getattr('', 'join')": "cannot use getattr",
		"x = max(*[1, 2])":        "cannot use *",
		"def f(): f()\nf()":       "recursively",
		"while True: pass":        "limit of 500000 fuel",
		"def f():\n x = 1\n for i in range(60): x = (x, x)\n return x\ny = f()": "cannot be frozen",
		"\xff": "not UTF-8",
	} {
		c := contentWith(t, packOf("kit", source))
		var err error
		bytes := allocatedBy(func() { _, err = LoadScripts(c) })
		if err == nil || !strings.Contains(err.Error(), want) || bytes > maxScriptBytes {
			t.Errorf("%.40s: got %.200v after %d MiB", source, err, bytes>>20)
		}
	}
}

// BenchmarkRunaway times a drain that has used all its fuel. ms/drain is the quickest of the runs, which a busy machine disturbs least.
func BenchmarkRunaway(b *testing.B) {
	for name, body := range runaways(b) {
		b.Run(name, func(b *testing.B) {
			quickest := time.Hour
			s := newRunawayWorld(b, handlerOf(body))
			for b.Loop() {
				began := time.Now()
				s.runBusiestDrain()
				quickest = min(quickest, time.Since(began))
			}
			b.ReportMetric(quickest.Seconds()*1000, "ms/drain")
		})
	}
}
