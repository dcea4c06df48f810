// Package display formats times and users' text for a person at a terminal.
package display

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for systems without zone data, such as the container image
)

// Text keeps text from a save, or a folder's name, from steering the terminal.
func Text(text string) string {
	const emojiJoiner = '\u200d'
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) && r != emojiJoiner }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// Time shows Unix seconds in the local zone.
func Time(t int64) string {
	zone, _ := Zone()
	return TimeInZone(time.Unix(t, 0).In(zone))
}

// TimeInZone names the zone by its offset, so that the text can be read back as the same moment.
func TimeInZone(t time.Time) string {
	return strings.Replace(t.Format("2006-01-02 15:04:05 Z07:00"), "Z", "UTC", 1)
}

var utcName = regexp.MustCompile(`(?i)^(UTC|GMT)([+-]?0)?$`)

// Zone returns the zone that TZ names. For an unknown one, which Go would silently take for UTC, it also returns an error.
var Zone = sync.OnceValues(func() (*time.Location, error) {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" || utcName.MatchString(name) || filepath.IsAbs(name) && time.Local.String() != "UTC" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC, fmt.Errorf("TZ: there is no time zone %q; use a name like Europe/Berlin", name)
	}
	return zone, nil
})

// Age names a length of time roughly, like "5 minutes" or "3 days".
func Age(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return fmt.Sprint(int64(d/(24*time.Hour)), " days")
	case d >= 2*time.Hour:
		return fmt.Sprint(int64(d/time.Hour), " hours")
	case d >= 2*time.Minute:
		return fmt.Sprint(int64(d/time.Minute), " minutes")
	}
	return "a moment"
}

// Length names a number of seconds in its two largest units, like "1 minute 30 seconds".
func Length(secs int64) string {
	var parts []string
	for _, unit := range []struct {
		name string
		secs int64
	}{{"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}} {
		n := secs / unit.secs
		secs %= unit.secs
		isLast := len(parts) > 0
		if n == 1 {
			parts = append(parts, "1 "+unit.name)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, unit.name))
		}
		if isLast {
			break
		}
	}
	return strings.Join(parts, " ")
}
