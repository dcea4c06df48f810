package webhook

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	discordHost = regexp.MustCompile(`(^|\.)discord(app)?\.com$`)
	// The URL that Discord's app offers has no version, and goes to version 6.
	// Before version 8, Retry-After is in milliseconds instead of seconds.
	oldDiscordPath = regexp.MustCompile(`^/api(/v[1-7])?/webhooks/`)
)

func isDiscord(u *url.URL) bool { return discordHost.MatchString(strings.ToLower(u.Hostname())) }

// withDiscordVersion points a Discord URL at version 10 of the API, unless it names version 8 or later.
// It returns any other URL as it is.
func withDiscordVersion(address string) string {
	u, _ := url.Parse(address) // it has been checked
	if !isDiscord(u) {
		return address
	}
	u.Path = oldDiscordPath.ReplaceAllString(u.Path, "/api/v10/webhooks/")
	return u.String()
}
