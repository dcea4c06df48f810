package bots

import (
	"cmp"
	"maps"
	"sync"
	"time"

	"driftlands/internal/protocol"
)

// A Report is the figures of a run so far.
type Report struct {
	Count  int     `json:"count"`
	Online int     `json:"online"`
	Joins  int64   `json:"joins"`
	Secs   float64 `json:"secs"`
	// DrainsPerSec is 50 while the server keeps up.
	DrainsPerSec float64 `json:"drainsPerSec"`
	// Latency is the time from sending a command to getting its result.
	// Durable is the time from seeing a change to a bag until the server says that the change is on disk.
	Latency       Percentiles      `json:"latencyMs"`
	Durable       Percentiles      `json:"durableMs"`
	ReceivedBytes int64            `json:"receivedBytes"`
	Commands      map[string]int64 `json:"commands"` // the commands that succeeded, by type
	Refusals      map[string]int64 `json:"refusals"`
	Drops         map[string]int64 `json:"drops"`
}

// Percentiles summarize a set of durations, in milliseconds.
type Percentiles struct {
	Samples int64   `json:"samples"`
	P50     float64 `json:"p50"`
	P99     float64 `json:"p99"`
	Max     float64 `json:"max"`
}

const bucketWidth = 100 * time.Microsecond

// A histogram counts durations in fixed buckets, so its size does not grow with the run.
// The last bucket also counts everything above ten seconds.
type histogram struct {
	counts  [10 * time.Second / bucketWidth]uint32
	samples int64
	longest time.Duration
}

func (h *histogram) add(d time.Duration) {
	h.counts[min(int(d/bucketWidth), len(h.counts)-1)]++
	h.samples++
	h.longest = max(h.longest, d)
}

func (h *histogram) times() Percentiles {
	inMs := func(d time.Duration) float64 { return float64(d/bucketWidth) / float64(time.Millisecond/bucketWidth) }
	percentile := func(p int64) float64 {
		i := 0
		for below := int64(h.counts[0]); below*100 < h.samples*p; below += int64(h.counts[i]) {
			i++
		}
		return inMs(time.Duration(i) * bucketWidth)
	}
	return Percentiles{h.samples, percentile(50), percentile(99), inMs(h.longest)}
}

// A recorder collects the figures of a Report from all the bots' goroutines.
type recorder struct {
	mu               sync.Mutex
	report           Report
	latency, durable histogram
	started          time.Time        // when the first tick arrived
	newestDrain      map[string]int64 // the newest drain seen, by the server's run id
	drains           int64            // how many drains have passed, over all runs
}

func newRecorder() recorder {
	return recorder{
		newestDrain: map[string]int64{},
		report:      Report{Commands: map[string]int64{}, Refusals: map[string]int64{}, Drops: map[string]int64{}},
	}
}

// addOnline records a join for n = 1, and a leave for n = -1.
func (rec *recorder) addOnline(n int) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.report.Online += n
	rec.report.Joins += int64(max(n, 0))
}

func (rec *recorder) dropped(reason string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.report.Drops[cmp.Or(reason, "Lost")]++
}

func (rec *recorder) received(bytes int, run string, drain int64, now time.Time) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.report.ReceivedBytes += int64(bytes)
	rec.started = cmp.Or(rec.started, now)
	if last := cmp.Or(rec.newestDrain[run], drain); drain >= last {
		rec.drains += drain - last
		rec.newestDrain[run] = drain
	}
}

// abandoned records a command that was never answered. The time that it waited counts as its latency.
func (rec *recorder) abandoned(waited time.Duration) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.latency.add(waited)
}

func (rec *recorder) answered(kind string, result protocol.Result, took time.Duration) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.latency.add(took)
	if result.OK {
		rec.report.Commands[kind]++
	} else {
		rec.report.Refusals[string(result.Error)]++
	}
}

func (rec *recorder) saved(took time.Duration) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.durable.add(took)
}

// Report returns the figures so far. Call it during the run or right after it, because Secs counts up to the call.
func (s *Swarm) Report() Report {
	rec := &s.recorder
	rec.mu.Lock()
	defer rec.mu.Unlock()
	r := rec.report
	r.Count = s.plan.Count
	r.Latency = rec.latency.times()
	r.Durable = rec.durable.times()
	r.Commands = maps.Clone(r.Commands)
	r.Refusals = maps.Clone(r.Refusals)
	r.Drops = maps.Clone(r.Drops)
	if rec.drains > 0 {
		r.Secs = time.Since(rec.started).Seconds()
		r.DrainsPerSec = float64(rec.drains) / r.Secs
	}
	return r
}
