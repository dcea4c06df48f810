package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxCoHosts      = 100
	coHostKeyLength = 26
	// At this rate, a co-host's actions cannot push 30 days out of an activity log of the default size.
	coHostBurst    = 200
	coHostInterval = 15 * time.Second
)

// ErrNoCoHost means that the list has no co-host of that name.
var ErrNoCoHost = errors.New("there is no such co-host; `driftlandsd cohost list` shows them")

// A coHostRecord is what the list knows of a co-host. The key itself is stored nowhere.
type coHostRecord struct {
	KeyHash  string `json:"keyHash"`
	CreatedT int64  `json:"createdT"`
	ReadOnly bool   `json:"readOnly,omitzero"`
	Retired  bool   `json:"retired,omitzero"`
}

// A CoHost is someone who has a key to the host page's API.
type CoHost struct {
	Name     string `json:"name"`
	CreatedT int64  `json:"createdT"`
	// ReadOnly is for a key that only reads the status and the events.
	ReadOnly bool `json:"readOnly"`
	// Retired is set if the key has ended with a change of the server's address. Adding the co-host again makes a new one.
	Retired bool `json:"retired,omitzero"`
}

func (r coHostRecord) named(name string) CoHost {
	return CoHost{name, r.CreatedT, r.ReadOnly, r.Retired}
}

func hashOfKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

// findCoHost returns the name as it is stored, or "".
func (l *List) findCoHost(name string) string {
	for stored := range l.doc.CoHosts {
		if strings.EqualFold(stored, name) {
			return stored
		}
	}
	return ""
}

// AddCoHost returns the new co-host's key, which has 130 random bits.
func (l *List) AddCoHost(name string, readOnly bool, now time.Time) (key string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stored := l.findCoHost(name); l.doc.CoHosts[stored].Retired {
		name = stored
	} else if stored != "" {
		return "", errors.New("there is a co-host of that name already; to give them a new key, remove them first")
	} else if len(l.doc.CoHosts) >= maxCoHosts {
		return "", errors.New("this world has reached the limit of 100 co-hosts")
	}
	if l.doc.CoHosts == nil {
		l.doc.CoHosts = map[string]coHostRecord{}
	}
	key = rand.Text()[:coHostKeyLength]
	l.doc.CoHosts[name] = coHostRecord{KeyHash: hashOfKey(key), CreatedT: now.Unix(), ReadOnly: readOnly}
	l.noteOrigin(hashOfKey(key), "")
	l.unsaved = true
	return key, nil
}

// CoHosts returns the co-hosts, by name.
func (l *List) CoHosts() []CoHost {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.doc.coHosts()
}

func (d document) coHosts() (all []CoHost) {
	for _, name := range slices.Sorted(maps.Keys(d.CoHosts)) {
		all = append(all, d.CoHosts[name].named(name))
	}
	return all
}

// CoHostWithKey returns the co-host who has the key, if anyone does. It compares
// hashes, so the time that it takes says nothing about a real key.
func (l *List) CoHostWithKey(key string) (coHost CoHost, found bool) {
	if len(key) != coHostKeyLength {
		return CoHost{}, false // a list from elsewhere may have the hash of a key that anyone would try
	}
	hash := hashOfKey(key)
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, record := range l.doc.CoHosts {
		if record.KeyHash == hash && !record.Retired {
			return record.named(name), true
		}
	}
	return CoHost{}, false
}

// AllowCoHostAction counts an action of a co-host, and reports whether it is within their rate limit.
func (l *List) AllowCoHostAction(name string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.coHostLimiters[name] == nil {
		l.coHostLimiters[name] = rate.NewLimiter(rate.Every(coHostInterval), coHostBurst)
	}
	return l.coHostLimiters[name].AllowN(now, 1)
}

// A Removal is what a removed co-host leaves behind.
type Removal struct {
	Name     string
	ReadOnly bool
	// Revoked are the ids of their invites that were still open.
	Revoked []int64
	// Relinked are the keys of the players for whom a return link of theirs was used, or who were shut out by it.
	Relinked []string
}

// RemoveCoHost ends a co-host's key, and revokes their open invites.
func (l *List) RemoveCoHost(name string, now time.Time) (Removal, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := Removal{Name: l.findCoHost(name)}
	if r.Name == "" {
		return r, ErrNoCoHost
	}
	r.ReadOnly = l.doc.CoHosts[r.Name].ReadOnly
	addedT := l.doc.CoHosts[r.Name].CreatedT
	delete(l.doc.Origins, l.doc.CoHosts[r.Name].KeyHash)
	delete(l.doc.CoHosts, r.Name)
	delete(l.coHostLimiters, r.Name)
	l.unsaved = true
	for code, terms := range l.doc.Invites {
		if terms.CoHost != r.Name {
			continue
		}
		// An earlier co-host may have had the same name.
		if terms.Player != "" && (terms.Used > 0 || terms.ReplacedTokens) && terms.CreatedT >= addedT {
			r.Relinked = append(r.Relinked, terms.Player)
		}
		// An expired invite too, because a wrong clock could bring it back.
		if state := l.stateOf(code, now); state == Usable || state == Expired {
			terms.Revoked = true
			l.doc.Invites[code] = terms
			r.Revoked = append(r.Revoked, terms.ID)
		}
	}
	slices.Sort(r.Revoked)
	slices.Sort(r.Relinked)
	r.Relinked = slices.Compact(r.Relinked)
	return r, nil
}
