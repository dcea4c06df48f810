package config

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// The types of the values in Host. No Check method quotes the value in its error, because some values are secrets.

// An Address is host:port, where the host may be left out.
type Address string

// Check implements jsonfile.Checker.
func (a Address) Check() error {
	_, port, splitErr := net.SplitHostPort(string(a))
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || splitErr != nil {
		return errors.New(`must be an address like ":7780", "127.0.0.1:7780" or "[::1]:7780", with a port from 0 to 65535`)
	}
	return nil
}

// Port returns the port number. The address must have passed Check.
func (a Address) Port() int {
	_, port, _ := net.SplitHostPort(string(a))
	n, _ := strconv.Atoi(port)
	return n
}

// A Network is an IP address, or a range of them.
type Network string

// Prefix parses the network. The result is valid only if the network passes Check.
func (n Network) Prefix() netip.Prefix {
	if ip, err := netip.ParseAddr(string(n)); err == nil {
		return netip.PrefixFrom(ip.Unmap(), ip.Unmap().BitLen())
	}
	prefix, _ := netip.ParsePrefix(string(n))
	return prefix
}

// Check implements jsonfile.Checker.
func (n Network) Check() error {
	if !n.Prefix().IsValid() {
		return errors.New(`must be an IP address or a range, like "127.0.0.1", "10.0.0.0/8", "::1" or "fd00::/8"`)
	}
	return nil
}

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && !strings.Contains(text, " ")
}

// A PublicURL is the URL at which players reach the game, or "" for this machine's address.
type PublicURL string

// Check implements jsonfile.Checker.
func (u PublicURL) Check() error {
	if u != "" && (!isWebAddress(string(u)) || strings.ContainsAny(string(u), "?#")) {
		return errors.New(`must be like "https://example.org/game/", "http://203.0.113.7:7780" or ` +
			`"http://[2001:db8::7]:7780", without ? or #`)
	}
	return nil
}

// A WebhookURL is where events are posted, or "" for no webhook.
type WebhookURL string

// Check implements jsonfile.Checker.
func (u WebhookURL) Check() error {
	if u != "" && !isWebAddress(string(u)) {
		return errors.New("must be a URL that starts with https:// or http://")
	}
	return nil
}

// A StoreURL is the database that holds the worlds, or "" to keep them in the data folder.
type StoreURL string

// storePattern allows an @ only after the credentials, and an & only between parameters.
// Otherwise a part of the password could be parsed as a host or database name, and be logged.
var storePattern = regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@?]*(\?\w+=[^@&]*(&\w+=[^@&]*)*)?$`)

// Check implements jsonfile.Checker.
func (u StoreURL) Check() error {
	if u != "" && !storePattern.MatchString(string(u)) {
		return errors.New("must be like postgres://USER@HOST/DATABASE; " +
			"in a password, write @ as %40, / as %2F, ? as %3F, & as %26 and # as %23")
	}
	return nil
}

// A BasePath is the URL path under which the game is served, for a reverse proxy that does not strip its prefix.
type BasePath string

var basePathPattern = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*/?$`)

// Check implements jsonfile.Checker.
func (p BasePath) Check() error {
	if !basePathPattern.MatchString(string(p)) {
		return errors.New(`must be a path like "/winter", of letters, digits and . _ ~ -`)
	}
	return nil
}

// A WebhookFormat is the format of the webhook's posts, or "" to choose the format from the URL.
type WebhookFormat string

// Check implements jsonfile.Checker.
func (f WebhookFormat) Check() error {
	if f == "" {
		return nil
	}
	return oneOf(string(f), webhookFormats)
}

// A WebhookTopic is a group of events that the webhook can post.
type WebhookTopic string

// Check implements jsonfile.Checker.
func (t WebhookTopic) Check() error { return oneOf(string(t), WebhookTopics) }

// WebhookTopics are the values of a WebhookTopic.
var WebhookTopics = []string{"server", "health", "joins", "chat", "tides", "discoveries"}

// A Token is the admin API's bearer token, or "" to generate a token at each start.
type Token string

// Check implements jsonfile.Checker.
func (t Token) Check() error {
	hasBadCharacter := strings.ContainsFunc(string(t), func(r rune) bool { return r <= ' ' || r > '~' })
	if t != "" && len(t) < 16 || len(t) > 256 || hasBadCharacter {
		return errors.New("must have 16 to 256 ASCII characters, and no spaces")
	}
	return nil
}

// An Invite is the standing invite, or "" to keep the world's stored invite.
type Invite string

// Check implements jsonfile.Checker.
func (i Invite) Check() error {
	if n := utf8.RuneCountInString(string(i)); n != 0 && n < 8 || n > 128 {
		return errors.New("must have 8 to 128 characters")
	}
	return nil
}

// A Duration is written like 8s or 1m30s.
type Duration string

// minDuration is the least that a Duration counts as. With less, a stop could not save, however good the disk.
const minDuration = time.Second

// Value parses the duration, which must have passed Check.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d))
	return max(value, minDuration)
}

// Check implements jsonfile.Checker.
func (d Duration) Check() error {
	if value, _ := time.ParseDuration(string(d)); value <= 0 {
		return errors.New(`must be a time above zero, like "8s" or "1m30s"`)
	}
	return nil
}

// A LogFormat of "" is console on a terminal, and json elsewhere.
type LogFormat string

// Check implements jsonfile.Checker.
func (f LogFormat) Check() error {
	if f == "" {
		return nil
	}
	return oneOf(string(f), logFormats)
}

// A LogLevel is the lowest level that is logged.
type LogLevel string

// Check implements jsonfile.Checker.
func (l LogLevel) Check() error { return oneOf(string(l), logLevels) }

// The values of the settings that are a choice.
var (
	webhookFormats = []string{"discord", "slack", "json"}
	logFormats     = []string{"console", "json"}
	logLevels      = []string{"debug", "info", "warn", "error"}
)

func oneOf(value string, allowed []string) error {
	if !slices.Contains(allowed, value) {
		return errors.New("must be one of " + strings.Join(allowed, ", "))
	}
	return nil
}
