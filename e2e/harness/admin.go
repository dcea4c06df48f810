package harness

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"driftlands/internal/admin"
)

func EndpointPath(t testing.TB, dataDir string) string {
	return filepath.Join(filepath.Dir(SavePath(t, dataDir)), "admin.json")
}

func EndpointOf(t testing.TB, dataDir string) (endpoint admin.Endpoint) {
	text, err := os.ReadFile(EndpointPath(t, dataDir))
	Check(t, err)
	Check(t, json.Unmarshal(text, &endpoint))
	return endpoint
}

func Fetch(t testing.TB, method, url, token, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	Check(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	Check(t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func StatusOf(t testing.TB, dataDir string) (status admin.Status) {
	Check(t, json.Unmarshal([]byte(AdminGet(t, dataDir, "/status")), &status))
	return status
}

func (d *Daemon) HTTPStatus(path string) int {
	response, err := http.Get("http://" + d.Address + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// AwaitReadyz waits for /readyz to return code. The timeout is the time that is promised for a takeover.
func (d *Daemon) AwaitReadyz(code int) {
	d.T.Helper()
	for began := time.Now(); d.HTTPStatus("/readyz") != code; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 15*time.Second {
			d.T.Fatalf("/readyz answers %d, not %d", d.HTTPStatus("/readyz"), code)
		}
	}
}

func AdminGet(t testing.TB, dataDir, path string) string {
	endpoint := EndpointOf(t, dataDir)
	_, text := Fetch(t, http.MethodGet, "http://"+endpoint.Address+path, endpoint.Token, "")
	return text
}
