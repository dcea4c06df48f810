package admin

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	linkLifetime = 10 * time.Minute
	// sessionLifetime counts from a page's last request.
	sessionLifetime = 12 * time.Hour
)

// OwnerKeys are the keys to the owner's page, which end with the process. The key in a link stays in a terminal and in
// the browser's command line, so it is good only for one exchange against the key of a session. The zero value is ready.
type OwnerKeys struct {
	mu   sync.Mutex
	keys map[[sha256.Size]byte]ownerKey
}

type ownerKey struct {
	isSession bool
	expires   time.Time
}

// NewLinkKey returns the key for a link.
func (k *OwnerKeys) NewLinkKey() string {
	return k.add(ownerKey{expires: time.Now().Add(linkLifetime)})
}

func (k *OwnerKeys) add(terms ownerKey) (key string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.keys == nil {
		k.keys = map[[sha256.Size]byte]ownerKey{}
	}
	maps.DeleteFunc(k.keys, func(_ [sha256.Size]byte, old ownerKey) bool { return time.Now().After(old.expires) })
	key = rand.Text()
	k.keys[sha256.Sum256([]byte(key))] = terms
	return key
}

// use reports whether a key is of the wanted kind and valid. That spends a link's, and renews a session's.
func (k *OwnerKeys) use(key string, isSession bool) bool {
	hash := sha256.Sum256([]byte(key))
	k.mu.Lock()
	defer k.mu.Unlock()
	terms, found := k.keys[hash]
	if !found || terms.isSession != isSession || time.Now().After(terms.expires) {
		return false
	}
	delete(k.keys, hash)
	if isSession {
		k.keys[hash] = ownerKey{true, time.Now().Add(sessionLifetime)}
	}
	return true
}

// sessionRoute exchanges the key of a link for that of a session.
const sessionRoute = "POST /session"

// OwnerHandler serves every route to the owner's page. The daemon has checked where the request comes from.
// service returns nil while no world is served.
func OwnerHandler(keys *OwnerKeys, service func() *Service) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		route := r.Method + " " + r.URL.Path
		if !keys.use(key, route != sessionRoute) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			WriteError(w, http.StatusUnauthorized, "this needs a new link to the owner's page, from `driftlandsd owner`")
			return
		}
		if route == sessionRoute {
			writeJSON(w, http.StatusOK, map[string]string{"key": keys.add(ownerKey{true, time.Now().Add(sessionLifetime)})})
			return
		}
		i := slices.IndexFunc(Routes, func(spec Spec) bool { return spec.Route == route })
		switch s := service(); {
		case i < 0:
			WriteError(w, http.StatusNotFound, "there is no such command")
		case s == nil:
			WriteError(w, http.StatusServiceUnavailable, "the server is starting")
		default:
			Routes[i].handler(w, r, s, TheOperator)
		}
	})
}

// An OwnerLink opens the owner's page.
type OwnerLink struct {
	Link string `json:"link"`
}

func (c *call) ownerLink(context.Context, Empty) (OwnerLink, error) {
	link, err := c.Server.OwnerLink()
	return OwnerLink{link}, err
}

func (c *call) recentLog(context.Context, Empty) ([]string, error) { return c.Server.RecentLog(), nil }
