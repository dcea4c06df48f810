package game

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/persist"
)

var drainLimit = flag.Duration("scripts.drain", 0, "fail a fuzzed script whose drain takes more processor time than this")

// FuzzScripts plays a handler that is the input itself or, if that begins with a 0 byte, one that is built from its bytes.
// scripts/fuzz-scripts runs it under a memory cap.
func FuzzScripts(f *testing.F) {
	for _, body := range content.Sorted(runaways(f)) {
		f.Add([]byte(body))
	}
	for seed := range 40 {
		f.Add(fmt.Appendf([]byte{0}, "%x", []int{seed * 7919, seed * seed * 104729, seed << 40, seed*seed*seed + 1}))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		body := string(input)
		if choices, isBuilt := strings.CutPrefix(body, "\x00"); isBuilt {
			body = (&scriptBuilder{choices: choices}).body()
		}
		t.Log(body)
		var s *testWorld
		if bytes := allocatedBy(func() { s = newRunawayWorld(t, handlerOf(body)) }); bytes > maxScriptBytes {
			t.Fatalf("loading took %d MiB", bytes>>20)
		}
		if s == nil {
			return
		}
		var took time.Duration
		if bytes := allocatedBy(func() { took = threadTimeOf(s.runBusiestDrain) }); bytes > maxScriptBytes {
			t.Fatalf("a drain took %d MiB", bytes>>20)
		}
		for attempt := 1; *drainLimit > 0 && took > *drainLimit; attempt++ { // a busy machine can slow one attempt down
			if attempt == 5 {
				t.Fatalf("a drain took %v", took)
			}
			took = threadTimeOf(newRunawayWorld(t, handlerOf(body)).runBusiestDrain)
		}
		s.perform("clock 10")
		for _, message := range s.messages {
			expectNoBug(t, message.Text)
		}
		// Whatever the script has done, its world must load again without a finding.
		loaded, err := s.loader().Decode(persist.Parse("save.json", s.loaded.Encoder.Encode(s.view).Text()))
		s.expect(err, nil)
		s.expect(loaded.Report, "[]")
	})
}

func threadTimeOf(work func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &before)
	work()
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &after)
	return time.Duration(after.Nano() - before.Nano())
}

// A scriptBuilder makes each choice by one byte. Most of what it builds has the right types, and so runs on.
type scriptBuilder struct {
	choices string
	depth   int
}

// scriptGrammar has the forms of statements (T), integers (I), strings (S), lists (L), dicts (D) and any value (V).
// The first form of each is the simplest.
var scriptGrammar = map[byte][]string{
	'T': {"pass", "n = §I", "s = §S", "l = §L", "d = §D", "v = §V", "v = (v, v)", "s += §S", "l += §L", "n *= §I", "l.append(§V)",
		"d[§V] = §V", "d[n << §I] = n; n += 1", "l[§I] = §V", "d.update(§D)", "l.insert(§I, §V)", "l.extend(§L)", "d.setdefault(§V, §V)",
		"§V", "§V == §V", "§V in §V", "§V < §V", "§C", "print(§V, §V)", "say(§S)", "storage.set(§S, §V)", "storage.delete(§S)",
		"e.player.storage.set(§S, §V)", "e.structure.storage.set(§S, §V)", "e.structure.label(§S)", "e.player.note(§S)",
		`after(§I, "t", §V)`, `e.structure.after(§I, "t", §V)`, `e.player.show("d", §S, §S, §L, §S, §V)`, "e.player.teleport(§I, §I)",
		`e.player.give("wood", §I)`, `e.player.take("wood", §I)`, `e.structure.give("stone_axe", §I)`, `e.structure.take("stone_axe")`,
		`e.structure.become("kit.wide")`, `e.structure.become("storehouse")`, "[x.remove() for x in §W]", `[x.become("kit.box") for x in §W]`,
		"[x.label(§S) for x in §W]", `world.spawn("crab", world.lands()[0].docking)`, "e.player.heal(§I)", "e.player.tell(§S)", "refuse(§S)"},
	'I': {"1", "n", "0", "-1", "7", "32", "100", "999", "9000", "(1 << 30)", "(1 << 53)", "len(§S)", "len(§L)", "(§I + §I)", "(§I * §I)",
		"(§I // §I)", "(§I % §I)", "(§I << §I)", "-§I", "~§I", "int(§S)", "s.count(§S)", "§S.rfind(§S)", "random(§I)", "l.index(§V)"},
	'S': {"s", `"a"`, `""`, `"é\x01ǆ"`, `"%r%s"`, `"{0}{0!r}"`, `"%(a)r"`, `" ,\n"`, `"9"`, "(§S * §I)", "(§S + §S)", "str(§V)", "repr(§V)",
		"§S[§I:§I]", "§S[::-1]", "§S.replace(§S, §S)", "§S.join(§L)", "§S.format(§V, a=§V)", "(§S % §V)", "§S.title()", "§S.strip(§S)", "chr(§I)"},
	'L': {"l", "[]", "[§V]", "[§S, §S]", "(§L * §I)", "(§L + §L)", "list(range(§I))", "§S.split(§S)", "§S.rsplit()", "§S.codepoints()",
		"sorted(§L)", "sorted(§L, key=str)", "sorted(§L, key=lambda x: §V)", "reversed(§L)", "zip(§L, §L)", "enumerate(§L)", "§D.items()",
		"[§V for n in range(§I)]", "[§V for v in §L]", "§L[::§I]", "storage.keys()", "§W"},
	'D': {"d", "{}", `{"a": §V}`, "{§V: §V}", "{n << §I: §V for n in range(§I)}", "{str(n): §V for n in range(§I)}", "dict(§D, a=§V)", "dict(§L)"},
	'W': {"world.structures()", `world.structures("wall", (§I, §I), §I)`, "world.structures(near=e.player)"},
	'V': {"v", "§I", "§S", "§L", "§D", "None", "(§V, §V)", "tuple(§L)", "e", "e.player", "e.data", "(lambda: §V)", "range(§I)", "storage.get(§S)",
		"max(§L)", "d.get(§V)", "l.append", "§C"},
	'C': libraryCalls(),
}

// libraryCalls calls all of Starlark's library, with any arguments.
func libraryCalls() (calls []string) {
	receivers := map[string]string{"": "", "string": "§S.", "list": "§L.", "dict": "§D."}
	library := script.Library()
	for _, kind := range slices.Sorted(maps.Keys(library)) {
		for _, name := range library[kind] {
			calls = append(calls, receivers[kind]+name+"(§A)")
		}
	}
	return calls
}

var scriptArguments = []string{"", "§S", "§I", "§L", "§V", "§S, §I", "§V, §V", "§V, §I, §I", "§V, key=§V"}

func (b *scriptBuilder) choose(among int) int {
	if b.choices == "" || b.depth > 5 {
		return 0
	}
	choice := int(b.choices[0])
	b.choices = b.choices[1:]
	return choice % among
}

func (b *scriptBuilder) build(kind byte) string {
	forms := scriptGrammar[kind]
	if kind == 'A' {
		forms = scriptArguments
	}
	parts := strings.Split(forms[b.choose(len(forms))], "§")
	b.depth++
	for i, part := range parts[1:] {
		parts[i+1] = b.build(part[0]) + part[1:]
	}
	b.depth--
	return strings.Join(parts, "")
}

func (b *scriptBuilder) body() string {
	lines := []string{`n, s, l, d, v = 1, "ab", [1, 2], {"a": 1}, 1`}
	for b.choices != "" && len(lines) < 40 {
		loop := []string{"", "", "for i in range(4): ", "for i in range(12): ", "for i in range(200): ", "while True: "}
		lines = append(lines, loop[b.choose(len(loop))]+b.build('T'))
	}
	return strings.Join(lines, "\n")
}
