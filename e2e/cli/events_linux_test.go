package cli

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"driftlands/internal/admin"

	. "driftlands/e2e/harness"
)

func addReadOnlyKey(t *testing.T, dataDir string) string {
	var added admin.NewCoHost
	Check(t, json.Unmarshal([]byte(runCLI(t, dataDir, "cohost", "add", "Bot", "--read-only", "--json")), &added))
	return added.Key
}

// An eventStream fails its test if it ends early, or stays open for two minutes.
type eventStream struct {
	t     *testing.T
	lines *bufio.Scanner
}

func openEvents(t *testing.T, url, key string, trust *tls.Config) eventStream {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	Check(t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	client := http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{TLSClientConfig: trust}}
	response, err := client.Do(request) //nolint:bodyclose // the cleanup closes it
	Check(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	WantIn(t, response.Status+" "+response.Header.Get("Content-Type"), "200 OK text/event-stream")
	return eventStream{t, bufio.NewScanner(response.Body)}
}

// await returns the next line that has the text.
func (s eventStream) await(text string) string {
	s.t.Helper()
	for s.lines.Scan() {
		if strings.Contains(s.lines.Text(), text) {
			return s.lines.Text()
		}
	}
	s.t.Fatalf("the stream ended without %s: %v", text, s.lines.Err())
	return ""
}

func watchThroughNginx(t *testing.T, dataDir string) (*Daemon, eventStream) {
	key := addReadOnlyKey(t, dataDir)
	d := Launch(t, ServeCommand(dataDir, "--trusted-proxies", "127.0.0.1"))
	certificate := writeBrowserCertificate(t)
	trust := &tls.Config{ServerName: "lan.test", RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM([]byte(ReadFile(t, certificate)))
	return d, openEvents(t, "https://"+startNginx(t, d.Address, certificate)+"/game/host/api/events", key, trust)
}

func TestABotWatchesThroughNginxUntilTheServerStops(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d, events := watchThroughNginx(t, data)
	events.await(": connected")

	ada := d.Join("Ada")
	events.await(`"message":"Ada joined"`)
	ada.MustDo("say", Fields{"text": "hello"})
	WantIn(t, events.await(`"event":"said"`), `"name":"Ada"`, `"text":"hello"`)
	runCLI(t, data, "reload")
	events.await("event: reloaded")
	d.Stop()
	events.await("event: stopped")
}

func TestSlowlyASilentStreamOutlastsTheTimeoutsOfNginxAndTheGamesPort(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	d, events := watchThroughNginx(t, NewWorld(t))
	for range 5 {
		events.await(": keep-alive")
	}
	d.Join("Ada")
	events.await("event: joined")
}

func TestSlowlyADiscoveryReachesTheStream(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	data := t.TempDir()
	pack := filepath.Join(data, "packs", "unknown")
	Check(t, os.MkdirAll(pack, 0o755))
	Check(t, os.WriteFile(filepath.Join(pack, "pack.json"), []byte(`{"prefix": "unknown"}`), 0o644))
	Check(t, os.WriteFile(filepath.Join(pack, "patch.json"), []byte(`{"rules": {"startingLands": []}}`), 0o644))
	runCLI(t, data, "world", "create", "--seed", "7") // as in NewWorld, but nobody knows the meadow
	d := Serve(t, data)
	endpoint := EndpointOf(t, data)
	events := openEvents(t, "http://"+endpoint.Address+"/events", endpoint.Token, nil)
	Walk(3450, d.Join("Ada"))
	WantIn(t, events.await(`"event":"landDiscovered"`), `"message":"Ada discovered `, `"templateId":"meadow"`)
}

func TestTidesReachTheStreamAndAWebhookThatAsksForThem(t *testing.T) {
	t.Parallel()
	posts := make(chan string, 1000)
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
	}))
	defer service.Close()
	data := t.TempDir()
	Check(t, os.Mkdir(filepath.Join(data, "config"), 0o755))
	const quickTide = `{"socketCount": 1, "cycleSecs": 3, "dockedSecs": 2, "warningSecs": 1}`
	Check(t, os.WriteFile(filepath.Join(data, "config", "tide.json"), []byte(quickTide), 0o644))
	d := Launch(t, ServeCommand(data, "--webhook", service.URL, "--webhook-events", "tides,chat"))
	d.Join("Ada") // an empty world's clock may skip a second
	endpoint := EndpointOf(t, data)
	events := openEvents(t, "http://"+endpoint.Address+"/events", endpoint.Token, nil)

	for _, kind := range []string{"landLeaving", "landDeparted", "landDocked"} {
		WantIn(t, events.await(`"event":"`+kind), `"land":"`, `"templateId":"`)
	}
	d.Stop()
	var posted string
	for len(posts) > 0 {
		post := <-posts
		WantIn(t, post, `"event":"land`)
		posted += post
	}
	WantIn(t, posted, "landLeaving", "landDeparted", "landDocked")
}

func TestAKeyIsStillReadOnlyAfterABackupIsRestored(t *testing.T) {
	t.Parallel()
	place := newFolder(t)
	first := place.MachineAt(NewWorld(t))
	key := addReadOnlyKey(t, first.DataDir)
	first.Run("cohost", "add", "Mia")
	d, _ := first.ServeBackedUp()
	d.Stop()

	second := place.NewMachine()
	second.Restore()
	list := strings.Split(second.Run("cohost", "list"), "\n")
	WantIn(t, list[1], "Bot", "read-only")
	WantIn(t, list[2], "Mia", "full")
	api := "http://" + Serve(t, second.DataDir).Address + "/host/api"
	for path, want := range map[string]int{"/status": http.StatusOK, "/invites": http.StatusForbidden} {
		if status, text := Fetch(t, http.MethodGet, api+path, key, ""); status != want {
			t.Errorf("%s answers %d: %s", path, status, text)
		}
	}
}
