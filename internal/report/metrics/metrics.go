// Package metrics holds a host's Prometheus metrics. Any goroutine may record
// a value, and recording never blocks. No metric holds text that a player chose.
package metrics

import (
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"driftlands/internal/drain"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

const (
	prefix      = "driftlands_"
	standbyHelp = "1 while this process waits for its world, and 0 while it serves."
)

// recentTicks is the number of ticks in a minute.
const recentTicks = 60 * protocol.TickRate

// A Set is the metrics of one process. It also keeps the timings of the last minute's ticks, for RecentTiming.
type Set struct {
	registry *prometheus.Registry

	tickTime, tickLateness, queueDepth, flushTime prometheus.Histogram
	flushFailures, succeeded                      prometheus.Counter
	loadTime                                      prometheus.Gauge
	commands                                      *prometheus.CounterVec
	findings                                      *prometheus.GaugeVec

	// tookUsecs and lateUsecs are ring buffers. The next tick goes to index ticks % recentTicks.
	ticks                atomic.Int64
	tookUsecs, lateUsecs [recentTicks]atomic.Int32
}

// New returns a set with every metric at zero.
func New() *Set {
	s := &Set{registry: prometheus.NewRegistry()}
	factory := promauto.With(s.registry)
	histogram := func(name, help string, buckets ...float64) prometheus.Histogram {
		return factory.NewHistogram(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets})
	}
	tickBuckets := []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .02, .05, .1, 1}
	s.tickTime = histogram("tick_duration_seconds", "How long a tick takes.", tickBuckets...)
	s.tickLateness = histogram("tick_lateness_seconds", "How long after its time a tick starts.", tickBuckets...)
	s.queueDepth = histogram("queue_depth", "The inputs that wait when a tick starts.", 0, 1, 4, 16, 64, 256, 1024, 4096)
	s.flushTime = histogram("flush_duration_seconds", "How long an attempt to save takes.", prometheus.DefBuckets...)
	s.flushFailures = factory.NewCounter(prometheus.CounterOpts{
		Name: prefix + "flush_failures_total",
		Help: "Attempts to save that failed.",
	})
	s.commands = factory.NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "commands_total",
		Help: "Players' commands, by `outcome`: `ok`, or the reason for the refusal.",
	}, []string{"outcome"})
	s.loadTime = factory.NewGauge(prometheus.GaugeOpts{
		Name: prefix + "load_duration_seconds",
		Help: "How long the last load took.",
	})
	s.findings = factory.NewGaugeVec(prometheus.GaugeOpts{
		Name: prefix + "load_findings",
		Help: "What the last load reconciled, by `kind`.",
	}, []string{"kind"})
	s.Gauge("standby", standbyHelp, func() float64 { return 0 })
	s.succeeded = s.commands.WithLabelValues("ok")
	return s
}

// Gauge adds a value that is read at each scrape.
func (s *Set) Gauge(name, help string, read func() float64) {
	s.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + name, Help: help}, read))
}

// CheckGauge adds the value of check_failing for one health check.
func (s *Set) CheckGauge(check string, read func() float64) {
	s.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name:        prefix + "check_failing",
		Help:        "1 while a health check finds a problem or a notice, by `check`.",
		ConstLabels: prometheus.Labels{"check": check},
	}, read))
}

// Counter is Gauge for a count that only rises.
func (s *Set) Counter(name, help string, read func() int64) {
	opts := prometheus.CounterOpts{Name: prefix + name, Help: help}
	s.registry.MustRegister(prometheus.NewCounterFunc(opts, func() float64 { return float64(read()) }))
}

// Handler serves the set, with the figures of the process and its runtime.
func (s *Set) Handler() http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	opts := promhttp.HandlerOpts{MaxRequestsInFlight: 4, DisableCompression: true}
	return promhttp.HandlerFor(prometheus.Gatherers{s.registry, process}, opts)
}

// StandbyHandler serves the metrics of a process that waits for its world.
func StandbyHandler() http.Handler {
	s := &Set{registry: prometheus.NewRegistry()}
	s.Gauge("standby", standbyHelp, func() float64 { return 1 })
	return s.Handler()
}

// RecordLoad records the load of a run, in place of the one before.
func (s *Set) RecordLoad(took time.Duration, report table.Report) {
	s.loadTime.Set(took.Seconds())
	s.findings.Reset()
	for _, finding := range report {
		s.findings.WithLabelValues(string(finding.Kind)).Inc()
	}
}

// RecordFlush records an attempt to save.
func (s *Set) RecordFlush(took time.Duration, err error) {
	s.flushTime.Observe(took.Seconds())
	if err != nil {
		s.flushFailures.Inc()
	}
}

// RecordDrain records what a drain held.
func (s *Set) RecordDrain(inputs int, outcome drain.Outcome) {
	s.queueDepth.Observe(float64(inputs))
	s.succeeded.Add(float64(outcome.Succeeded))
	for _, refusal := range outcome.Refused {
		s.commands.WithLabelValues(string(refusal)).Inc()
	}
}

// RecordTick records how late a tick started and how long it took.
func (s *Set) RecordTick(late, took time.Duration) {
	s.tickLateness.Observe(late.Seconds())
	s.tickTime.Observe(took.Seconds())
	i := s.ticks.Load() % recentTicks
	s.lateUsecs[i].Store(int32(min(late, time.Minute).Microseconds()))
	s.tookUsecs[i].Store(int32(min(took, time.Minute).Microseconds()))
	s.ticks.Add(1)
}

// Timing holds percentiles of the duration and the lateness of the last minute's ticks.
type Timing struct {
	P50Ms     float64 `json:"p50Ms" show:"readonly"`
	P99Ms     float64 `json:"p99Ms" show:"readonly"`
	LateP99Ms float64 `json:"lateP99Ms" show:"readonly"`
}

// RecentTiming returns the tick timing for the status command, which must work without Prometheus.
func (s *Set) RecentTiming() Timing {
	n := min(s.ticks.Load(), recentTicks)
	if n == 0 {
		return Timing{}
	}
	took := sortedMs(s.tookUsecs[:n])
	late := sortedMs(s.lateUsecs[:n])
	return Timing{took[n/2], took[n*99/100], late[n*99/100]}
}

func sortedMs(usecs []atomic.Int32) []float64 {
	ms := make([]float64, len(usecs))
	for i := range usecs {
		ms[i] = float64(usecs[i].Load()) / 1000
	}
	slices.Sort(ms)
	return ms
}
