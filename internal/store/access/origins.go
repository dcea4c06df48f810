package access

import (
	"cmp"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

// A browser keeps a secret for an origin, and hands it to whoever answers there. A name stays with its owner, but a
// home's IP address passes to a stranger. So the list notes at which IP addresses each secret has been used.

// maxOrigins bounds what a client can add by making origins up. The newest are kept.
const maxOrigins = 8

// parseIPOrigin returns an origin in one spelling, and its address. That is not valid for a name.
func parseIPOrigin(text string) (origin string, ip netip.Addr) {
	parsed, err := url.Parse(text)
	usualPort := map[string]string{"http": "80", "https": "443"}
	if err != nil || usualPort[parsed.Scheme] == "" || len(parsed.Host) > 64 {
		return "", netip.Addr{}
	}
	ip, _ = netip.ParseAddr(parsed.Hostname())
	if ip.Zone() != "" {
		return "", netip.Addr{}
	}
	host := ip.String()
	if ip.Is6() {
		host = "[" + host + "]"
	}
	return parsed.Scheme + "://" + host + ":" + cmp.Or(parsed.Port(), usualPort[parsed.Scheme]), ip
}

// noteOrigin records the use of the secret with this hash. Its list stays empty while it is used only by name, or by
// clients that are not browsers.
func (l *List) noteOrigin(hash, text string) {
	origins, isKnown := l.doc.Origins[hash]
	origin, ip := parseIPOrigin(text)
	if ip.IsValid() && !slices.Contains(origins, origin) {
		origins = slices.Concat(origins[max(len(origins)-maxOrigins+1, 0):], []string{origin})
	} else if isKnown {
		return
	}
	setIn(&l.doc.Origins, hash, origins)
	l.unsaved = true
}

// NoteCoHostOrigin records the origin of the page, if any, that has sent a valid key.
func (l *List) NoteCoHostOrigin(key, origin string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.noteOrigin(hashOfKey(key), origin)
}

// Retired says whose secrets LeaveAddress has ended.
type Retired struct {
	Players []string // who have lost a token
	CoHosts []string
}

// LeaveAddress retires the tokens and co-hosts' keys that browsers hold for the IP address of a former URL, and those
// that were never seen in use, as they may be such. A new standing invite takes the place of all open invites.
// played has the keys of the world's characters.
func (l *List) LeaveAddress(formerURL, presentURL string, played []string, now time.Time) (retired Retired) {
	_, formerIP := parseIPOrigin(formerURL)
	present, _ := parseIPOrigin(presentURL) // it has the same address after a move from HTTP to HTTPS
	l.mu.Lock()
	defer l.mu.Unlock()
	isExposed := func(hash string) bool {
		origins, wasSeen := l.doc.Origins[hash]
		return !wasSeen || slices.ContainsFunc(origins, func(origin string) bool {
			_, ip := parseIPOrigin(origin)
			return ip == formerIP && origin != present
		})
	}
	for hash, player := range l.liveTokens(played) {
		if isExposed(hash) {
			l.doc.Tokens[hash] = tokenBinding{Player: player, Retired: true}
			delete(l.doc.Origins, hash)
			retired.Players = append(retired.Players, player)
		}
	}
	for name, record := range l.doc.CoHosts {
		if !record.Retired && isExposed(record.KeyHash) {
			record.Retired = true
			l.doc.CoHosts[name] = record
			delete(l.doc.Origins, record.KeyHash)
			retired.CoHosts = append(retired.CoHosts, name)
		}
	}
	for code, terms := range l.doc.Invites {
		if l.stateOf(code, now) == Usable {
			terms.Revoked = true
			l.doc.Invites[code] = terms
		}
	}
	l.doc.StandingInvite = newCode()
	l.add(l.doc.StandingInvite, InviteTerms{Standing: true}, now)
	slices.Sort(retired.Players)
	retired.Players = slices.Compact(retired.Players)
	slices.Sort(retired.CoHosts)
	return retired
}

// liveTokens returns the player of each token that is not retired, by its hash.
func (l *List) liveTokens(played []string) map[string]string {
	live := map[string]string{}
	for _, key := range slices.AppendSeq(slices.Clone(played), maps.Keys(l.doc.Players)) {
		live[key] = key
	}
	for hash, binding := range l.doc.Tokens {
		live[hash] = binding.Player
		if binding.Retired {
			delete(live, hash)
		}
	}
	return live
}

// NeedReturnLinks returns those of some players who are not banned, and have neither a token, nor a passphrase, nor an
// open return link.
func (l *List) NeedReturnLinks(players []string, now time.Time) map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	need := map[string]bool{}
	for _, key := range players {
		if l.doc.Passphrases[key] == "" && !l.doc.Players[key].at(now).Banned {
			need[key] = true
		}
	}
	for _, player := range l.liveTokens(players) {
		delete(need, player)
	}
	for code, terms := range l.doc.Invites {
		if l.stateOf(code, now) == Usable {
			delete(need, terms.Player)
		}
	}
	return need
}
