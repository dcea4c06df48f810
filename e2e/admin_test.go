package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk"
)

func endpointPath(t testing.TB, dataDir string) string {
	return filepath.Join(filepath.Dir(savePath(t, dataDir)), "admin.json")
}

func endpointOf(t testing.TB, dataDir string) (endpoint admin.Endpoint) {
	text, err := os.ReadFile(endpointPath(t, dataDir))
	check(t, err)
	check(t, json.Unmarshal(text, &endpoint))
	return endpoint
}

func fetch(t testing.TB, method, url, token, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	check(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestTheAdminAPIRefusesEveryRouteButMetricsWithoutTheToken(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d := serve(t, data)
	endpoint := endpointOf(t, data)
	api := "http://" + endpoint.Address
	info, _ := os.Stat(endpointPath(t, data))
	if info.Mode() != 0o600 || !strings.HasPrefix(endpoint.Address, "127.0.0.1:") {
		t.Error(info.Mode(), endpoint.Address)
	}
	routes := []string{"GET /debug/pprof/", "GET /metrics/../status"}
	for _, spec := range admin.Specs() {
		routes = append(routes, spec.Route)
	}
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		for _, token := range []string{"", endpoint.Token[1:], d.invite} {
			if status, _ := fetch(t, method, api+path, token, ""); status != 401 {
				t.Errorf("%s answers %d to the token %q", route, status, token)
			}
		}
		if status, _ := fetch(t, method, "http://"+d.address+path, endpoint.Token, ""); status < 400 {
			t.Errorf("the game's port has %s", route)
		}
	}
	for _, c := range []struct {
		method, path, body string
		status             int
	}{
		{"GET", "/debug/pprof/goroutine", "", 200},
		{"GET", "/status", "", 200},
		{"GET", "/stop", "", 405},
		{"POST", "/stop", `{"inSec":60}`, 400},
		{"POST", "/stop", `{"inSecs":60,"cancel":true}`, 400},
		{"POST", "/say", strings.Repeat("[", 1<<15), 400},
	} {
		if status, text := fetch(t, c.method, api+c.path, endpoint.Token, c.body); status != c.status {
			t.Errorf("%s %.30s: %d %s", c.path, c.body, status, text)
		}
	}

	_, metrics := fetch(t, "GET", api+"/metrics", "", "")
	rules, _ := os.ReadFile("../deploy/alerts.yml")
	for _, name := range regexp.MustCompile(`driftlands_\w+`).FindAllString(string(rules), -1) {
		wantIn(t, metrics, "\n"+name+" ")
	}
	d.stop()
	if _, err := os.Stat(endpointPath(t, data)); err == nil {
		t.Error("the file outlives a clean stop")
	}
}

func TestAStaleFileNeverLeadsToWhoeverHasThePortNow(t *testing.T) {
	t.Parallel()
	const token = "one-token-for-all-worlds"
	crashed, other := newWorld(t), newWorld(t)
	launch(t, serveCommand(other, "--admin-token", token))
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "{}")
	}))
	defer stranger.Close()
	for _, address := range []string{endpointOf(t, other).Address, stranger.Listener.Addr().String()} {
		stale := fmt.Appendf(nil, `{"address":%q,"token":%q,"run":"ENDED"}`, address, token)
		check(t, os.WriteFile(endpointPath(t, crashed), stale, 0o600))
		wantExit(t, 1, "not running", "stop", "--data-dir", crashed)
		// Hold the lock, as the next server does while it is loading.
		lock, err := disk.OS{}.Lock(filepath.Join(filepath.Dir(savePath(t, crashed)), "lock"))
		check(t, err)
		wantExit(t, 1, "not running", "stop", "--data-dir", crashed)
		check(t, lock.Close())
	}
	runCLI(t, other, "save")
}

func TestTheWebhookAndStatusTellOfABackupAndOfFailingSaves(t *testing.T) {
	t.Parallel()
	events := make(chan string, 20)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Event, Name string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		events <- body.Event + body.Name
	}))
	defer hook.Close()
	expect := func(want string) {
		t.Helper()
		select {
		case got := <-events:
			wantIn(t, got, want)
		case <-time.After(time.Minute):
			t.Fatal("no ", want)
		}
	}
	data := newWorld(t)
	serve(t, data).stop()
	save := savePath(t, data)
	check(t, os.WriteFile(save, nil, 0o644))
	d := launch(t, serveCommand(data, "--webhook", hook.URL, "--stop-timeout", "3s"))
	expect("started")
	expect("backupLoaded")
	ada := d.join("Ada")
	expect("joinedAda")

	runCLI(t, data, "save")
	check(t, os.Rename(save, save+".away"))
	check(t, os.Mkdir(save, 0o755))
	wantExit(t, 1, "do not make it again", "give", "Ada", "wood", "1", "--data-dir", data)
	expect("saveFailing")
	wantIn(t, runCLI(t, data, "status"), "FAILING: ", "save.json", "this run began from")
	check(t, os.Remove(save))
	expect("saveRecovered")
	check(t, ada.Close())
	eventually(t, "Ada has left", func() bool { return strings.Contains(runCLI(t, data, "players"), "away") })
	d.stop()
	expect("stopped")
	expect("leftAda") // it was held back in case she returned
}

func TestABanThatCouldNotBeWrittenShowsAndIsWrittenLater(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d := serve(t, data)
	d.join("Eve")
	list := filepath.Join(filepath.Dir(savePath(t, data)), "access.json")
	check(t, os.Remove(list))
	check(t, os.Mkdir(list, 0o755))
	for _, args := range [][]string{{"ban", "Eve"}, {"save"}} {
		wantExit(t, 1, "could not be written", append(args, "--data-dir", data)...)
	}
	wantIn(t, runCLI(t, data, "status"), "FAILING: the access list")
	check(t, os.Remove(list))
	d.stop()
	if _, err := serve(t, data).dial("Eve"); !strings.Contains(fmt.Sprint(err), "Banned") {
		t.Error(err)
	}
}
