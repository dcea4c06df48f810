package main

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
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
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	return now, errors.New(`--at: must be like "10m ago", "2d3h ago", "2026-12-25 18:00" or "2026-12-25T18:00:00+01:00"`)
}
