package admin

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/report/health"
	"driftlands/internal/store/access"
)

// A new route goes in one of these lists. Allow it to co-hosts only if whatever it does can be taken back.
var (
	routesOf = map[Role][]string{
		ReadOnly: {"GET /status", "GET /events"},
		CoHost: {
			"GET /players", "POST /kick", "POST /ban", "POST /unban", "POST /mute", "POST /unmute", "POST /say",
			"GET /commands", "POST /run",
			"GET /invites", "POST /invites", "POST /invites/revoke",
			"GET /activity", "GET /activity/map", "POST /undo/preview", "POST /undo",
			"GET /snapshots", "GET /snapshots/view", "POST /snapshots", "POST /snapshots/restore", "POST /snapshots/restore/cancel",
		},
		Operator: {
			"GET /tide", "POST /save", "POST /stop", "POST /reload", "POST /give", "POST /invites/all-players",
			"GET /cohosts", "POST /cohosts", "POST /cohosts/remove", "POST /backups/begin",
			"GET /settings", "POST /settings", "POST /owner-link",
		},
		Owner: {
			"GET /log", "GET /folders", "POST /folders", "GET /backups", "POST /backups/download", "POST /backups/restore",
			"GET /packs", "POST /packs", "POST /packs/remove",
		},
	}
	allowedRoutes = slices.Concat(routesOf[ReadOnly], routesOf[CoHost])
	deniedRoutes  = slices.Concat(routesOf[Operator], routesOf[Owner], []string{"GET /metrics", "GET /debug/pprof/"})
)

func TestEveryRouteIsListedWithItsLeastRole(t *testing.T) {
	for _, spec := range Routes {
		if !slices.Contains(routesOf[spec.Role], spec.Route) {
			t.Errorf("%s has the role %q, which is not what the lists say", spec.Route, spec.Role)
		}
	}
}

type missingFile struct{ access.File }

func (missingFile) Read() ([]byte, error) { return nil, fs.ErrNotExist }

func TestTheCoHostAPIServesOnlyTheAllowedRoutesAndOnlyWithAKey(t *testing.T) {
	list, _ := access.Read(missingFile{}, zerolog.Nop())
	key, _ := list.AddCoHost("Kim", false, time.Now())
	handler := CoHostHandler(&Service{Access: list})
	expect := func(route, authorization string, want int) {
		t.Helper()
		method, path, _ := strings.Cut(route, " ")
		request := httptest.NewRequest(method, path, strings.NewReader("no JSON, so that no command runs"))
		request.Header.Set("Authorization", authorization)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code != want {
			t.Errorf("%s with %q: got %d, want %d", route, authorization, response.Code, want)
		}
	}
	for _, route := range allowedRoutes {
		expect(route, "Bearer "+key, http.StatusBadRequest)
		for _, wrong := range []string{"", "Bearer ", key, "Bearer " + key[1:]} {
			expect(route, wrong, http.StatusUnauthorized)
		}
	}
	for _, route := range append(deniedRoutes, "DELETE /snapshots", "POST /status", "POST /say/../stop") {
		expect(route, "Bearer "+key, http.StatusNotFound)
	}
}

func TestAReadOnlyKeyWorksOnlyForTheStatusAndTheEvents(t *testing.T) {
	list, _ := access.Read(missingFile{}, zerolog.Nop())
	key, _ := list.AddCoHost("Bot", true, time.Now())
	for _, spec := range Routes {
		method, path, _ := strings.Cut(spec.Route, " ")
		request := httptest.NewRequest(method, path, strings.NewReader("no JSON, so that no command runs"))
		request.Header.Set("Authorization", "Bearer "+key)
		response := httptest.NewRecorder()
		CoHostHandler(&Service{Access: list}).ServeHTTP(response, request)

		want := http.StatusNotFound
		if spec.Route == "GET /status" || spec.Route == "GET /events" {
			want = http.StatusBadRequest
		} else if slices.Contains(allowedRoutes, spec.Route) {
			want = http.StatusForbidden
		}
		saysWhy := strings.Contains(response.Body.String(), `"readOnly":true`)
		if response.Code != want || saysWhy != (want == http.StatusForbidden) {
			t.Errorf("%s: got %d %s, want %d", spec.Route, response.Code, response.Body, want)
		}
	}
}

// secretTexts sets every text of a status, apart from those that a co-host may read.
func secretTexts(v reflect.Value) {
	public := []string{"Version", "WorldID", "WorldName", "URL", "ContentHash"}
	for field, value := range v.Fields() {
		switch {
		case !value.CanSet() || slices.Contains(public, field.Name):
		case value.Kind() == reflect.String:
			value.SetString("/secret/" + field.Name)
		case value.Type() == reflect.TypeFor[[]string]():
			value.Set(reflect.ValueOf([]string{"/secret/" + field.Name}))
		case value.Kind() == reflect.Struct:
			secretTexts(value)
		}
	}
}

type fixedStatus struct {
	Server
	status Status
}

func (f fixedStatus) Status() Status { return f.status }

func TestACoHostsStatusNamesNoPathOrSetting(t *testing.T) {
	var status Status
	secretTexts(reflect.ValueOf(&status).Elem())
	status.Problems = status.Find(health.Problem)
	response := httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodGet, "/status", nil)
	GetStatus.serve(response, request, &Service{Server: fixedStatus{status: status}}, Caller{Role: CoHost})
	if text := response.Body.String(); strings.Contains(text, "/secret/") || !strings.Contains(text, "saves are failing") {
		t.Error(text)
	}
}
