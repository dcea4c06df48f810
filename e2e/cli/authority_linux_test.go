package cli

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// newMockedHost has an authority that gives answers which Pebble cannot be made to give. order answers each order.
func newMockedHost(t *testing.T, order http.HandlerFunc) secureHost {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Replay-Nonce", "nonce")
		w.Header().Set("Content-Type", "application/json")
		base := "https://" + r.Host
		switch r.URL.Path {
		case "/dir":
			_ = json.NewEncoder(w).Encode(Fields{"newNonce": base + "/nonce", "newAccount": base + "/account", "newOrder": base + "/order"})
		case "/account":
			w.Header().Set("Location", base+"/account/1")
			fmt.Fprint(w, `{"status": "valid"}`)
		case "/order":
			order(w, r)
		}
	}))
	t.Cleanup(server.Close)
	root := filepath.Join(t.TempDir(), "root.pem")
	Check(t, os.WriteFile(root, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	m := Machine{T: t, DataDir: NewWorld(t), Env: []string{"SSL_CERT_FILE=" + root}}
	return secureHost{m, t, &Pebble{Directory: server.URL + "/dir"}, FreeAddress(t).Port, newEventLog(t)}
}

func refuseOrder(w http.ResponseWriter, status int, kind string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type": "urn:ietf:params:acme:error:%s", "detail": "not today"}`, kind)
}

// storedFile returns the path of a file that the server keeps for its authority.
func (h secureHost) storedFile(name string) string {
	paths, _ := filepath.Glob(filepath.Join(h.DataDir, "internet", "*", name))
	if len(paths) != 1 {
		h.t.Fatalf("%s is at %q", name, paths)
	}
	return paths[0]
}

func TestTheCheckFailsWhileTheFirstCertificateIsBeingOrdered(t *testing.T) {
	ordered := make(chan struct{}, 1)
	h := newMockedHost(t, func(http.ResponseWriter, *http.Request) {
		ordered <- struct{}{}
		<-t.Context().Done()
	})
	h.serve("game.example")
	Eventually(t, "the order arrives", func() bool { return len(ordered) > 0 })
	WantIn(t, h.Exits(1, "status", "--check"), "the certificate is still being ordered")
	if h.events.has("certificateFailing") {
		t.Error("an order that is under way was posted as a failure")
	}
}

func TestTheNextOrderWaitsAsLongAsTheAuthorityAsks(t *testing.T) {
	t.Parallel()
	until := time.Now().Add(5 * time.Hour)
	for name, header := range map[string]string{"in seconds": "18001", "as a date": until.UTC().Format(http.TimeFormat)} {
		t.Run(name, func(t *testing.T) {
			h := newMockedHost(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", header)
				refuseOrder(w, http.StatusTooManyRequests, "rateLimited")
			})
			h.serve("game.example").Banner.Await("not today")
			var orders struct{ NextT int64 }
			Check(t, json.Unmarshal([]byte(ReadFile(t, h.storedFile("game.example.orders.json"))), &orders))
			if orders.NextT < until.Unix() {
				t.Errorf("the next order is at %v, and not at %v", time.Unix(orders.NextT, 0), until)
			}
		})
	}
}

func TestTheAdviceFollowsTheTypeOfTheAuthoritysErrorAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	for kind, advice := range map[string]string{
		"rateLimited":        "limits how often",
		"dns":                "DNS records",
		"rejectedIdentifier": "that the authority certifies",
		"aFutureType":        "retries by itself",
	} {
		t.Run(kind, func(t *testing.T) {
			h := newMockedHost(t, func(w http.ResponseWriter, _ *http.Request) { refuseOrder(w, http.StatusBadRequest, kind) })
			for range 2 {
				s := h.serve("game.example")
				s.Banner.Await("The next order is at")
				if text := s.Banner.String(); !strings.Contains(text, advice) || strings.Contains(text, "firewall") {
					t.Fatal(text)
				}
				s.Kill()
			}
		})
	}
}

func TestACertificateIsRenewedEarlyWhenTheAuthorityAsksForThat(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 90 * 86400})
	h.authority.Start()
	h.Env = append(h.Env, "DRIFTLANDS_ACME_EMAIL=ada@example.org")
	s := h.serve("game.example").AwaitLink(h.url("game.example"))
	first := h.serialNumber()
	s.Stop()

	request, err := json.Marshal(Fields{
		"Certificate": ReadFile(t, h.storedFile("game.example.pem")),
		"ARIResponse": `{"suggestedWindow": {"start": "2020-01-01T00:00:00Z", "end": "2020-01-02T00:00:00Z"}}`,
	})
	Check(t, err)
	url := strings.Replace(h.authority.RootsURL, "roots/0", "set-renewal-info/", 1)
	response, err := h.authority.Client.Post(url, "application/json", bytes.NewReader(request))
	Check(t, err)
	Check(t, response.Body.Close())
	Check(t, os.Remove(h.storedFile("game.example.orders.json"))) // as if the wait after a success had passed

	s = h.serve("game.example").AwaitLink(h.url("game.example"))
	Eventually(t, "there is a new certificate", func() bool { return h.serialNumber() != first })
	WantIn(t, h.authority.Log.String(), "is a replacement of")
	s.JoinThrough(h.dialer(), "Ada", nil)
}
