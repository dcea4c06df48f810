package metrics

import (
	"testing"
	"time"
)

func TestRecentTimingGivesTheLastMinutesPercentilesInMilliseconds(t *testing.T) {
	set := New()
	if got := set.RecentTiming(); got != (Timing{}) {
		t.Errorf("before the first tick, the timing is %+v", got)
	}
	for range recentTicks {
		set.RecordTick(time.Second, time.Second) // the next minute's ticks replace these
	}
	for i := recentTicks - 1; i >= 0; i-- {
		took := time.Duration(i) * time.Microsecond
		set.RecordTick(2*took, took)
	}
	want := Timing{P50Ms: 1.5, P99Ms: 2.97, LateP99Ms: 5.94}
	if got := set.RecentTiming(); got != want {
		t.Errorf("the timing is %+v, and should be %+v", got, want)
	}
}
