package cli

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "driftlands/e2e/harness"
)

func TestASmallZipOfMillionsOfValuesIsRefusedAndPlayGoesOn(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	GrantAda(t, data, 50)
	d := Serve(t, data)
	ada := d.Join("Ada")

	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	for name, text := range map[string]string{
		"pack.json": `{"prefix": "a"}`, "nodes.json": "[" + strings.Repeat("0,", 2_000_000) + "0]",
	} {
		file, err := w.Create(name)
		Check(t, err)
		_, err = io.WriteString(file, text)
		Check(t, err)
	}
	Check(t, w.Close())
	Check(t, os.Mkdir(filepath.Join(data, "packs"), 0o755))
	Check(t, os.WriteFile(filepath.Join(data, "packs", "a.zip"), zipped.Bytes(), 0o644))

	endpoint := EndpointOf(t, data)
	_, answer := Fetch(t, http.MethodPost, "http://"+endpoint.Address+"/reload", endpoint.Token, "")
	WantIn(t, answer, "nodes.json is too large")
	ada.AwaitDurable(ada.PlaceWall(0))
	d.WantWithinASmallMachine()
}

func TestTheMapOfAServedHomeIsTheMapOfItsSnapshot(t *testing.T) {
	t.Parallel()
	data, _, _ := serveWithWalls(t)
	endpoint := EndpointOf(t, data)
	var made struct {
		ID int64 `json:"id"`
	}
	Check(t, json.Unmarshal([]byte(runCLI(t, data, "snapshot", "create", "--json")), &made))
	_, now := Fetch(t, http.MethodGet, "http://"+endpoint.Address+"/activity/map", endpoint.Token, "")
	_, snapshot := Fetch(t, http.MethodGet, fmt.Sprintf("http://%s/snapshots/view?id=%d", endpoint.Address, made.ID), endpoint.Token, "")
	WantIn(t, snapshot, `"png":`, strings.TrimSpace(now))
}

func TestManyRequestsForTheMapOfALargeHomeFitASmallMachine(t *testing.T) {
	t.Parallel()
	data := BigWorld(t, 20_000)
	d := Serve(t, data)
	builder := d.Join(BuilderName(0))
	endpoint := EndpointOf(t, data)
	Fetch(t, http.MethodPost, "http://"+endpoint.Address+"/snapshots", endpoint.Token, `{"name": "first"}`)

	var requests sync.WaitGroup
	for range 3 {
		for _, path := range []string{"/activity/map", "/snapshots/view?id=1"} {
			requests.Go(func() {
				if status, answer := Fetch(t, http.MethodGet, "http://"+endpoint.Address+path, endpoint.Token, ""); status != 200 {
					t.Errorf("%s: %d %.200s", path, status, answer)
				}
			})
		}
	}
	builder.MustDo("move", Fields{"dx": 1, "dy": 0})
	requests.Wait()
	d.WantWithinASmallMachine()
}
