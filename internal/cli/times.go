package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
)

var (
	durationPattern = regexp.MustCompile(`^(?:(\d{1,4})d)?(\d.*)?$`)
	unitPattern     = regexp.MustCompile(`(d)ays?|(h)(?:ou)?rs?|(m)in(?:ute)?s?|(s)ec(?:ond)?s?|\s`)
	zonePattern     = regexp.MustCompile(` ?(UTC|GMT)$| ([+-]\d\d:\d\d)$`)
)

// parseDuration is like time.ParseDuration, but also accepts days, and units that are spelled out.
func parseDuration(text string) (time.Duration, bool) {
	abbreviated := unitPattern.ReplaceAllString(strings.ToLower(text), "$1$2$3$4")
	match := durationPattern.FindStringSubmatch(abbreviated)
	if match == nil || match[0] == "" {
		return 0, false
	}
	days, _ := strconv.Atoi(match[1])
	rest, err := time.ParseDuration("0s" + match[2])
	duration := time.Duration(days)*24*time.Hour + rest
	return duration, err == nil && duration >= 0
}

// TimeFlag parses the value of a flag that is a time, such as --at. For --since, a day means the start of that day.
func TimeFlag(name, text string) (time.Time, error) {
	zone, err := display.Zone()
	if err != nil {
		return time.Time{}, UsageErrorf("%w", err)
	}
	now := time.Now().In(zone)
	if start, isDay := parseDay(text, now); isDay && name == "since" {
		return start, nil
	}
	t, err := parseTime(text, now)
	if err != nil {
		return t, UsageErrorf("--%s: %w", name, err)
	}
	return t, nil
}

// parseDay returns the start of "today", of "yesterday" or of a date.
func parseDay(text string, now time.Time) (start time.Time, ok bool) {
	year, month, day := now.Date()
	switch text = strings.ToLower(strings.TrimSpace(text)); text {
	case "today":
	case "yesterday":
		day--
	default:
		date, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return now, false
		}
		year, month, day = date.Date()
	}
	// Some zones skip midnight when daylight saving starts, and time.Date may then answer with the day before.
	start = time.Date(year, month, day, 0, 0, 0, 0, now.Location())
	if start.Hour() == 23 {
		start = start.Add(time.Hour)
	}
	return start, true
}

// parseTime takes a time of day without a day for the last time that the clock showed it.
// It refuses a day without a time of day, because that could mean either the start or the end of the day.
func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if before, ago := strings.CutSuffix(text, "AGO"); ago {
		if duration, ok := parseDuration(before); ok {
			return now.Add(-duration), nil
		}
	}
	text = zonePattern.ReplaceAllStringFunc(text, func(zone string) string {
		return strings.NewReplacer(" ", "", "UTC", "Z", "GMT", "Z").Replace(zone)
	})
	if _, isDay := parseDay(text, now); isDay {
		return now, fmt.Errorf("a day needs a time of day, like %q", strings.ToLower(text)+" 18:00")
	}
	if t, err := parseTimeOn(now, text); !errors.Is(err, errNotATime) {
		if t.After(now) {
			return parseTimeOn(now.AddDate(0, 0, -1), text)
		}
		return t, err
	}
	dayText, clock, _ := strings.Cut(text, " ")
	if !strings.Contains(text, " ") {
		dayText, clock, _ = strings.Cut(text, "T")
	}
	day, ok := parseDay(dayText, now)
	if !ok {
		return now, errNotATime
	}
	return parseTimeOn(day, clock)
}

var errNotATime = errors.New(
	`must be like "10m ago", "2d3h ago", "18:00", "yesterday 18:00", "2026-12-25 18:00" or "2026-12-25T18:00:00+01:00"`)

// parseTimeOn parses a time of day on that day. Unless clock ends in an offset from UTC, it is in the day's zone.
func parseTimeOn(day time.Time, clock string) (time.Time, error) {
	for _, layout := range []string{"15:04:05Z07:00", "15:04Z07:00", "15:04:05", "15:04"} {
		t, err := time.Parse(time.DateOnly+" "+layout, day.Format(time.DateOnly)+" "+clock)
		if err == nil && strings.Contains(layout, "Z") {
			return t, nil
		} else if err == nil {
			return resolveLocalTime(t, day.Location())
		}
	}
	return day, errNotATime
}

// resolveLocalTime interprets the date and time of wall, which was parsed as UTC, as a local time in zone.
// It returns an error if a daylight saving change skips or repeats that local time.
func resolveLocalTime(wall time.Time, zone *time.Location) (time.Time, error) {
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
		return wall, fmt.Errorf("the clocks skipped %s when they were put forward", wall.Format(time.DateTime))
	case 1:
		return moments[0], nil
	}
	return wall, fmt.Errorf("%s is ambiguous, because the clocks were put back; give %q or %q",
		wall.Format(time.DateTime), display.TimeInZone(moments[0]), display.TimeInZone(moments[1]))
}

// ZoneWarnings is empty unless TZ names an unknown zone.
func ZoneWarnings() []string {
	if _, err := display.Zone(); err != nil {
		return []string{err.Error() + ". Until then, times are in UTC"}
	}
	return nil
}

// SecondsFlag returns the value of a duration flag, rounded up to seconds, or 0 if the flag was not given.
func SecondsFlag(c *cobra.Command, name string, maxDays int64) (int64, error) {
	if !c.Flags().Changed(name) {
		return 0, nil
	}
	duration, ok := parseDuration(c.Flag(name).Value.String())
	secs := int64((duration + time.Second - 1) / time.Second)
	if ok && secs > 0 && secs <= maxDays*86400 {
		return secs, nil
	}
	return 0, UsageErrorf(`--%s: must be a time like "90s", "5m" or "2d12h", above zero and at most %dd`, name, maxDays)
}

// AddSpanFlags adds --since and --until.
func AddSpanFlags(c *cobra.Command) {
	c.Flags().String("since", "", "from this `time` on, like \"30m ago\" or \"2026-12-25 18:00\"")
	c.Flags().String("until", "", "up to and including this `time` (default: now)")
}

// SpanFlags returns 0 for a flag that was not given.
func SpanFlags(c *cobra.Command) (sinceT, untilT int64, err error) {
	for name, unix := range map[string]*int64{"since": &sinceT, "until": &untilT} {
		text := c.Flag(name).Value.String()
		if !c.Flags().Changed(name) || name == "until" && strings.EqualFold(text, "now") {
			continue
		}
		if _, isDuration := parseDuration(text); isDuration {
			text += " ago" // "--since 1h" can mean nothing else
		}
		t, err := TimeFlag(name, text)
		if err != nil {
			return 0, 0, err
		}
		*unix = max(t.Unix(), 1)
	}
	if untilT != 0 && untilT < sinceT {
		return 0, 0, UsageErrorf("--until: is before --since")
	}
	if sinceT > time.Now().Unix() {
		return 0, 0, UsageErrorf("--since: %s is in the future", display.Time(sinceT))
	}
	return sinceT, untilT, nil
}

// TimeFromNow returns how far the Unix time t is from now, in the past or the future, truncated to seconds.
func TimeFromNow(t int64) time.Duration {
	return time.Since(time.Unix(t, 0)).Truncate(time.Second).Abs()
}
