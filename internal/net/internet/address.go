package internet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/net/internet/router"
)

// ChangeAdvice is what to do after the server has left an IP address.
const ChangeAdvice = "the old links no longer work, because a stranger may get that address. " +
	"Send your friends the new link, which the owner's page and `driftlandsd invite list` have"

// An address is the server's public URL, and the last change of it. It is stored, so a change is noticed at a start too.
type address struct {
	// URL is the last one that worked, or "" if the server has left it.
	URL string `json:"url"`
	// IsFromSetting is true if URL was the public URL of the settings, so that it ends with that setting.
	IsFromSetting bool `json:"isFromSetting"`
	// FormerURL is set only if it had an IP address, because a name stays with its owner.
	FormerURL string `json:"formerUrl"`
	ChangedT  int64  `json:"changedT"`
}

// addressPath has the port in it, because several worlds may be served from one data folder.
func addressPath(settings config.Host) string {
	return filepath.Join(settings.InternetDir(), fmt.Sprintf("address-%d.json", settings.Listen.Port()))
}

// readAddress returns an empty address if there is no usable one.
func readAddress(settings config.Host) (stored address) {
	text, err := os.ReadFile(addressPath(settings))
	if err != nil || json.Unmarshal(text, &stored) != nil || config.PublicURL(stored.URL).Check() != nil {
		return address{}
	}
	if stored.FormerURL == "" {
		stored.ChangedT = 0
	}
	return stored
}

// LastURL returns the URL that a server with these settings last found by itself, or "".
func LastURL(settings config.Host) string {
	last := readAddress(settings)
	if !settings.ReachesOut() || last.IsFromSetting || strings.HasPrefix(last.URL, "https:") != (settings.UsesTLS() || settings.Tunnel != "") {
		return ""
	}
	return last.URL
}

// nameOf returns the host of a URL, as a certificate has it.
func nameOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	if ip, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return ip.String()
	}
	return strings.ToLower(parsed.Hostname())
}

func isIP(address string) bool { return net.ParseIP(nameOf(address)) != nil }

// findURL returns "" if nothing gives a public address at the moment.
func (m *Manager) findURL(outer netip.Addr, mapping *router.Mapping) (address string, isFromRouter bool) {
	if public := m.settings.PublicURL; public != "" {
		return m.urlOf(nameOf(string(public)), public.Port(), public.Parsed().EscapedPath()), false
	}
	if outer.IsValid() {
		return m.urlOf(outer.String(), int(mapping.PublicPort), ""), true
	}
	// A home's machines often have IPv6 addresses of their own. A router that is restarting must not move the links there.
	if own := m.machineAddress(); own.IsValid() && (own.Is4() || !m.settings.OpenRouter) {
		return m.urlOf(own.String(), int(mapping.Listen.Port()), ""), false
	}
	return "", false
}

func (m *Manager) urlOf(name string, port int, path string) string {
	scheme, usualPort := "http://", ":80"
	if m.settings.UsesTLS() {
		scheme, usualPort = "https://", ":443"
	}
	host := strings.TrimSuffix(net.JoinHostPort(name, strconv.Itoa(port)), usualPort)
	return scheme + host + strings.TrimSuffix(path, "/") + "/"
}

// originOf returns the part of a URL by which a browser keeps its storage.
func originOf(address string) string {
	parsed := config.PublicURL(address).Parsed()
	return parsed.Scheme + "://" + parsed.Host
}

// setURL notes the end of a search for the public URL. If that is "", the last one stays, as a router that is
// restarting keeps its address as a rule.
func (m *Manager) setURL(found string, change func(*state)) {
	apply := func(s *state) {
		s.url = cmp.Or(found, s.url)
		s.hasAddress = true
		change(s)
	}
	m.recording.Lock()
	defer m.recording.Unlock()
	next := m.snapshot()
	apply(&next)
	m.recordAddress(next)
	m.update(apply)
}

// recordAddress stores the state's URL once that works, and only then leaves the former one, so that a change of
// settings which fails locks nobody out. An IP address that the machine has lost is left at once.
func (m *Manager) recordAddress(s state) {
	if s.url == "" {
		return
	}
	isFromSetting := m.settings.PublicURL != ""
	hasCertificate := m.healthOf(s, time.Now()).CertificateEndsT != 0
	works := hasCertificate || !m.settings.HTTPS && s.publicPort != 0 || s.tunnel.URL != ""
	isLost := !isFromSetting && !s.address.IsFromSetting && nameOf(s.url) != nameOf(s.address.URL)
	if !works && !isLost {
		return
	}
	record, ok := m.leaveFor(s.url, s.address)
	if ok && works {
		record.URL, record.IsFromSetting = s.url, isFromSetting
	}
	if record != s.address {
		m.storeAddress(record)
	}
}

// leaveFor returns the record after a move to a URL. If the move could not be saved, a later call tries again.
func (m *Manager) leaveFor(url string, record address) (_ address, ok bool) {
	if !isIP(record.URL) || originOf(record.URL) == originOf(url) {
		return record, true
	}
	if m.onLeave(record.URL, url) != nil {
		return record, false
	}
	return address{FormerURL: record.URL, ChangedT: time.Now().Unix()}, true
}

// Follow notes the public URL of settings that do not reach out, which a reload can change. It may wait for the disk.
func (m *Manager) Follow(public config.PublicURL) {
	if m.settings.ReachesOut() || public == "" {
		return
	}
	m.recording.Lock()
	defer m.recording.Unlock()
	before := m.snapshot().address
	record, ok := m.leaveFor(string(public), before)
	if ip, err := netip.ParseAddr(nameOf(string(public))); ok && err == nil && router.IsPublic(ip) {
		record.URL, record.IsFromSetting = string(public), true
	}
	if record != before {
		m.storeAddress(record)
	}
}

func (m *Manager) storeAddress(record address) {
	m.update(func(s *state) { s.address = record })
	err := os.MkdirAll(m.settings.InternetDir(), 0o700)
	if err == nil {
		err = disk.Replace(disk.OS{}, addressPath(m.settings), jsonfile.Encode(record), 0o600)
	}
	if err != nil {
		m.log.Warn().Err(err).Msg("the public address could not be stored, so the next start will not notice a change")
	}
}

// ChangeText describes a change of the address.
func ChangeText(former, current string) string {
	return fmt.Sprintf("the server's address has changed from %s to %s", former, current)
}
