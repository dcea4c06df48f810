package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/display"
)

var (
	spanForm = regexp.MustCompile(`^(?:(\d{1,4})d)?(\d.*)?$`)
	unitWord = regexp.MustCompile(`(d)ays?|(h)(?:ou)?rs?|(m)in(?:ute)?s?|(s)ec(?:ond)?s?|\s`)
	zoneForm = regexp.MustCompile(` ?(UTC|GMT)$| ([+-]\d\d:\d\d)$`)
)

// parseSpan is time.ParseDuration with days, and with units that are spelled out.
func parseSpan(text string) (time.Duration, bool) {
	match := spanForm.FindStringSubmatch(unitWord.ReplaceAllString(strings.ToLower(text), "$1$2$3$4"))
	if match == nil || match[0] == "" {
		return 0, false
	}
	days, _ := strconv.Atoi(match[1])
	rest, err := time.ParseDuration("0s" + match[2])
	span := time.Duration(days)*24*time.Hour + rest
	return span, err == nil && span >= 0
}

// parseTime takes no date without a time of day, which could mean either end of it.
func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if before, ago := strings.CutSuffix(text, "AGO"); ago {
		if span, ok := parseSpan(before); ok {
			return now.Add(-span), nil
		}
	}
	text = zoneForm.ReplaceAllStringFunc(text, func(zone string) string {
		return strings.NewReplacer(" ", "", "UTC", "Z", "GMT", "Z").Replace(zone)
	})
	for _, layout := range []string{"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		text := strings.Replace(text, " ", "T", 1)
		t, err := time.Parse(layout, text)
		if err == nil && strings.Contains(layout, "Z") {
			return t, nil
		} else if err == nil {
			return onLocalClock(t, now.Location())
		}
	}
	return now, errors.New(`--at: must be like "10m ago", "2d3h ago", "2026-12-25 18:00" or "2026-12-25T18:00:00+01:00"`)
}

// onLocalClock returns the moment at which clocks in zone show what wall shows in UTC.
// Around a change of the clocks there may be two such moments, or none.
func onLocalClock(wall time.Time, zone *time.Location) (time.Time, error) {
	var moments []time.Time
	for _, near := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		_, offset := near.In(zone).Zone()
		moment := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := moment.Zone(); actual == offset && !slices.ContainsFunc(moments, moment.Equal) {
			moments = append(moments, moment)
		}
	}
	switch len(moments) {
	case 0:
		return wall, fmt.Errorf("--at: the clocks skipped %s when they were put forward", wall.Format(time.DateTime))
	case 1:
		return moments[0], nil
	}
	return wall, fmt.Errorf("--at: %s is ambiguous, because the clocks were put back; give %q or %q",
		wall.Format(time.DateTime), display.TimeInZone(moments[0]), display.TimeInZone(moments[1]))
}

// zoneWarnings is empty unless TZ names an unknown zone.
func zoneWarnings() []string {
	if _, err := display.Zone(); err != nil {
		return []string{err.Error() + ". Until then, times are in UTC"}
	}
	return nil
}

// requireZone is for a command whose point is local times. JSON has only Unix times.
func requireZone(c *cobra.Command) error {
	if _, err := display.Zone(); err != nil && !wantsJSON(c) {
		return usageErrorf("%w", err)
	}
	return nil
}
