package bots

import (
	"cmp"
	"maps"
	"sync"
	"time"

	"driftlands/internal/protocol"
)

// A Report is how a run has gone so far.
type Report struct {
	Count  int     `json:"count"`
	Online int     `json:"online"`
	Joins  int64   `json:"joins"`
	Secs   float64 `json:"secs"`
	// DrainsPerSec is 50 while the server keeps up.
	DrainsPerSec float64 `json:"drainsPerSec"`
	// Latency is from sending a command to its result, and Durable from a change to a bag until that is on disk.
	Latency       Times            `json:"latencyMs"`
	Durable       Times            `json:"durableMs"`
	ReceivedBytes int64            `json:"receivedBytes"`
	Commands      map[string]int64 `json:"commands"` // that succeeded, by type
	Refusals      map[string]int64 `json:"refusals"`
	Drops         map[string]int64 `json:"drops"`
}

// Times are in milliseconds.
type Times struct {
	Samples int64   `json:"samples"`
	P50     float64 `json:"p50"`
	P99     float64 `json:"p99"`
	Max     float64 `json:"max"`
}

const bucket = 100 * time.Microsecond

// A histogram takes the same memory however long a run is.
type histogram struct {
	counts  [10 * time.Second / bucket]uint32
	samples int64
	longest time.Duration
}

func (h *histogram) add(d time.Duration) {
	h.counts[min(int(d/bucket), len(h.counts)-1)]++
	h.samples, h.longest = h.samples+1, max(h.longest, d)
}

func (h *histogram) times() Times {
	inMs := func(d time.Duration) float64 { return float64(d/bucket) / float64(time.Millisecond/bucket) }
	percentile := func(p int64) float64 {
		i := 0
		for below := int64(h.counts[0]); below*100 < h.samples*p; below += int64(h.counts[i]) {
			i++
		}
		return inMs(time.Duration(i) * bucket)
	}
	return Times{h.samples, percentile(50), percentile(99), inMs(h.longest)}
}

type tally struct {
	mu               sync.Mutex
	report           Report
	latency, durable histogram
	began            time.Time        // at the first tick
	newest           map[string]int64 // the last drain of each of the server's runs
	drains           int64
}

func newTally() tally {
	return tally{newest: map[string]int64{}, report: Report{Commands: map[string]int64{}, Refusals: map[string]int64{}, Drops: map[string]int64{}}}
}

func (t *tally) joined(n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.report.Online += n
	t.report.Joins += int64(max(n, 0))
}

func (t *tally) dropped(reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.report.Drops[cmp.Or(reason, "Lost")]++
}

func (t *tally) received(bytes int, run string, drain int64, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.report.ReceivedBytes += int64(bytes)
	t.began = cmp.Or(t.began, now)
	if last := cmp.Or(t.newest[run], drain); drain >= last {
		t.drains, t.newest[run] = t.drains+drain-last, drain
	}
}

// abandoned counts a command that was never answered by how long it had waited.
func (t *tally) abandoned(waited time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.latency.add(waited)
}

func (t *tally) answered(kind string, result protocol.Result, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latency.add(took); result.OK {
		t.report.Commands[kind]++
	} else {
		t.report.Refusals[string(result.Error)]++
	}
}

func (t *tally) saved(took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.durable.add(took)
}

// Report may be called during the run, or right after it.
func (s *Swarm) Report() Report {
	t := &s.tally
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.report
	r.Count, r.Latency, r.Durable = s.plan.Count, t.latency.times(), t.durable.times()
	r.Commands, r.Refusals, r.Drops = maps.Clone(r.Commands), maps.Clone(r.Refusals), maps.Clone(r.Drops)
	if t.drains > 0 {
		r.Secs = time.Since(t.began).Seconds()
		r.DrainsPerSec = float64(t.drains) / r.Secs
	}
	return r
}
