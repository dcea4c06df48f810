package game

import (
	"fmt"
	"testing"
)

const bellScript = `
def ring(e):
    rings = storage.get("rings", 0) + 1
    storage.set("rings", rings)
    e.structure.label("Rung %d times" % rings)
    e.structure.after(60, "quiet")

on("interact", ring, structure="kit.door")
timer("quiet", lambda e: e.structure.label(""))`

// drainOf returns a function that runs and commits a drain with one command of Ada's.
func drainOf(b *testing.B, s *testWorld, kind, fields string) func() {
	action := Decode(kind, fmt.Appendf(nil, `{"type":%q,%s}`, kind, fields))
	batch := []Input{{Connection: s.connections["ada"], Seq: 1, Action: action}}
	return func() {
		if result := s.game.Step(0, batch).Results[0].Message; !result.OK {
			b.Fatal(result)
		}
		s.game.tables.Commit()
	}
}

// BenchmarkScriptHandler times a whole drain in which a player rings a bell.
func BenchmarkScriptHandler(b *testing.B) {
	s := newScriptedWorld(b, bellScript)
	s.perform("give ada wood:1")
	s.perform(`ada place "structureId":"kit.door","x":1,"y":0,"rotation":0`)
	ring := drainOf(b, s, "interact", `"instanceId":"1"`)
	b.ReportAllocs()
	for n := 1; b.Loop(); n++ {
		ring()
		if n%200 == 0 { // a structure has only so many timers
			b.StopTimer()
			s.perform("clock 60")
			s.perform("wait 20")
			b.StartTimer()
		}
	}
}

// newFilledWorld has evaluated an expression for each n below count.
func newFilledWorld(b *testing.B, count int, expression string) *testWorld {
	s := newScriptedWorld(b, `
timer("wait", lambda e: None)
command("fill", lambda e: [`+expression+` for n in range(int(e.text), int(e.text) + 100)])
command("write", lambda e: storage.set("key50", storage.get("key50") + 1))`)
	for n := 0; n < count; n += 100 {
		drainOf(b, s, "say", fmt.Sprintf(`"text":"/fill %d"`, n))()
		s.perform("wait 20") // for Ada's share of fuel
	}
	b.ReportAllocs()
	return s
}

// BenchmarkScriptTimers times a drain without commands, in which the timers' share is largest.
func BenchmarkScriptTimers(b *testing.B) {
	for _, count := range []int{0, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			g := newFilledWorld(b, count, `after(3600 + n, "wait")`).game
			for b.Loop() {
				g.Step(0, nil)
				g.tables.Commit()
			}
		})
	}
}

// BenchmarkScriptStorage times a drain that writes one row beside so many.
func BenchmarkScriptStorage(b *testing.B) {
	for _, count := range []int{100, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			write := drainOf(b, newFilledWorld(b, count, `storage.set("key%d" % n, n)`), "say", `"text":"/write"`)
			for b.Loop() {
				write()
			}
		})
	}
}
