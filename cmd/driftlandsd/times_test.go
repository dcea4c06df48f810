package main

import (
	"testing"
	"time"
)

func TestATimeIsLocalUnlessItSaysOtherwise(t *testing.T) {
	now := time.Date(2026, 12, 25, 20, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"10m ago": "2026-12-25 18:50:00", "2d 3h ago": "2026-12-23 16:00:00", " 1d ago": "2026-12-24 19:00:00",
		"2026-12-25 18:00": "2026-12-25 17:00:00", "2026-12-25T18:00:30": "2026-12-25 17:00:30",
		"2026-12-25T18:00:00Z": "2026-12-25 18:00:00", "2026-12-25 18:00-05:00": "2026-12-25 23:00:00",
		"2 hours ago": "2026-12-25 17:00:00", "1 day 5 mins ago": "2026-12-24 18:55:00",
		"2026-12-25 18:00 UTC": "2026-12-25 18:00:00", "2026-12-25 18:00 +02:00": "2026-12-25 16:00:00",
		"ago": "", "10 ago": "", "-5m ago": "", "2026-12-25": "", "25/12/2026 18:00": "",
	} {
		got, err := parseTime(text, now)
		if (err != nil) != (want == "") || err == nil && got.UTC().Format(time.DateTime) != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
