package cli

import (
	"encoding/json"
	"fmt"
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

	. "driftlands/e2e/harness"
)

func TestTheAdminAPIRefusesEveryRouteButMetricsWithoutTheToken(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d := Serve(t, data)
	endpoint := EndpointOf(t, data)
	api := "http://" + endpoint.Address
	info, _ := os.Stat(EndpointPath(t, data))
	if info.Mode() != 0o600 || !strings.HasPrefix(endpoint.Address, "127.0.0.1:") {
		t.Error(info.Mode(), endpoint.Address)
	}
	routes := []string{"GET /debug/pprof/", "GET /metrics/../status"}
	for _, spec := range admin.Routes {
		routes = append(routes, spec.Route)
	}
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		for _, token := range []string{"", endpoint.Token[1:], d.Invite} {
			if status, _ := Fetch(t, method, api+path, token, ""); status != 401 {
				t.Errorf("%s answers %d to the token %q", route, status, token)
			}
		}
		if status, _ := Fetch(t, method, "http://"+d.Address+path, endpoint.Token, ""); status < 400 {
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
		if status, text := Fetch(t, c.method, api+c.path, endpoint.Token, c.body); status != c.status {
			t.Errorf("%s %.30s: %d %s", c.path, c.body, status, text)
		}
	}

	_, metrics := Fetch(t, "GET", api+"/metrics", "", "")
	rules, _ := os.ReadFile("../deploy/alerts.yml")
	for _, name := range regexp.MustCompile(`driftlands_\w+`).FindAllString(string(rules), -1) {
		WantIn(t, metrics, "\n"+name+" ")
	}
	d.Stop()
	if _, err := os.Stat(EndpointPath(t, data)); err == nil {
		t.Error("the file outlives a clean stop")
	}
}

func TestAStaleFileNeverLeadsToWhoeverHasThePortNow(t *testing.T) {
	t.Parallel()
	const token = "one-token-for-all-worlds"
	crashed, other := NewWorld(t), NewWorld(t)
	Launch(t, ServeCommand(other, "--admin-token", token))
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "{}")
	}))
	defer stranger.Close()
	for _, address := range []string{EndpointOf(t, other).Address, stranger.Listener.Addr().String()} {
		stale := fmt.Appendf(nil, `{"address":%q,"token":%q,"run":"ENDED"}`, address, token)
		Check(t, os.WriteFile(EndpointPath(t, crashed), stale, 0o600))
		wantExit(t, 1, "not running", "stop", "--data-dir", crashed)
		// Hold the lock, as the next server does while it is loading.
		lock, err := disk.OS{}.Lock(filepath.Join(filepath.Dir(SavePath(t, crashed)), "lock"))
		Check(t, err)
		wantExit(t, 1, "not running", "stop", "--data-dir", crashed)
		Check(t, lock.Close())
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
			WantIn(t, got, want)
		case <-time.After(time.Minute):
			t.Fatal("no ", want)
		}
	}
	data := NewWorld(t)
	Serve(t, data).Stop()
	save := SavePath(t, data)
	Check(t, os.WriteFile(save, nil, 0o644))
	d := Launch(t, ServeCommand(data, "--webhook", hook.URL, "--stop-timeout", "3s"))
	expect("started")
	expect("backupLoaded")
	ada := d.Join("Ada")
	expect("joinedAda")

	runCLI(t, data, "save")
	Check(t, os.Rename(save, save+".away"))
	Check(t, os.Mkdir(save, 0o755))
	wantExit(t, 1, "do not make it again", "give", "Ada", "wood", "1", "--data-dir", data)
	expect("saveFailing")
	WantIn(t, runCLI(t, data, "status"), "FAILING: ", "save.json", "this run began from")
	Check(t, os.Remove(save))
	expect("saveRecovered")
	Check(t, ada.Close())
	Eventually(t, "Ada has left", func() bool { return strings.Contains(runCLI(t, data, "players"), "away") })
	d.Stop()
	expect("stopped")
	expect("leftAda") // it was held back in case she returned
}

func TestABanThatCouldNotBeWrittenShowsAndIsWrittenLater(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d := Serve(t, data)
	d.Join("Eve")
	list := filepath.Join(filepath.Dir(SavePath(t, data)), "access.json")
	Check(t, os.Remove(list))
	Check(t, os.Mkdir(list, 0o755))
	for _, args := range [][]string{{"ban", "Eve"}, {"save"}} {
		wantExit(t, 1, "could not be written", append(args, "--data-dir", data)...)
	}
	WantIn(t, runCLI(t, data, "status"), "FAILING: the access list")
	Check(t, os.Remove(list))
	d.Stop()
	if _, err := Serve(t, data).Dial("Eve"); !strings.Contains(fmt.Sprint(err), "Banned") {
		t.Error(err)
	}
}
