package e2e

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
)

// smallMachineMB is the memory that a server must stay within, whatever it is given or asked.
const smallMachineMB = 256

func (d *daemon) wantWithinASmallMachine() {
	d.t.Helper()
	peak := d.peakMB()
	d.t.Logf("the server peaked at %.0f MB", peak)
	if peak > smallMachineMB {
		d.t.Fail()
	}
}

func TestASmallZipOfMillionsOfValuesIsRefusedAndPlayGoesOn(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	grantAda(t, data, 50)
	d := serve(t, data)
	ada := d.join("Ada")

	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	for name, text := range map[string]string{
		"pack.json": `{"prefix": "a"}`, "nodes.json": "[" + strings.Repeat("0,", 2_000_000) + "0]",
	} {
		file, err := w.Create(name)
		check(t, err)
		_, err = io.WriteString(file, text)
		check(t, err)
	}
	check(t, w.Close())
	check(t, os.Mkdir(filepath.Join(data, "packs"), 0o755))
	check(t, os.WriteFile(filepath.Join(data, "packs", "a.zip"), zipped.Bytes(), 0o644))

	endpoint := endpointOf(t, data)
	_, answer := fetch(t, http.MethodPost, "http://"+endpoint.Address+"/reload", endpoint.Token, "")
	wantIn(t, answer, "nodes.json is too large")
	ada.awaitDurable(ada.placeWall(0))
	d.wantWithinASmallMachine()
}

func TestTheMapOfAServedHomeIsTheMapOfItsSnapshot(t *testing.T) {
	t.Parallel()
	data, _, _ := serveWithWalls(t)
	endpoint := endpointOf(t, data)
	var made struct {
		ID int64 `json:"id"`
	}
	check(t, json.Unmarshal([]byte(runCLI(t, data, "snapshot", "create", "--json")), &made))
	_, now := fetch(t, http.MethodGet, "http://"+endpoint.Address+"/activity/map", endpoint.Token, "")
	_, snapshot := fetch(t, http.MethodGet, fmt.Sprintf("http://%s/snapshots/view?id=%d", endpoint.Address, made.ID), endpoint.Token, "")
	wantIn(t, snapshot, `"png":`, strings.TrimSpace(now))
}

func TestManyRequestsForTheMapOfALargeHomeFitASmallMachine(t *testing.T) {
	t.Parallel()
	data := bigWorld(t, 20_000)
	d := serve(t, data)
	builder := d.join(builderName(0))
	endpoint := endpointOf(t, data)
	fetch(t, http.MethodPost, "http://"+endpoint.Address+"/snapshots", endpoint.Token, `{"name": "first"}`)

	var requests sync.WaitGroup
	for range 3 {
		for _, path := range []string{"/activity/map", "/snapshots/view?id=1"} {
			requests.Go(func() {
				if status, answer := fetch(t, http.MethodGet, "http://"+endpoint.Address+path, endpoint.Token, ""); status != 200 {
					t.Errorf("%s: %d %.200s", path, status, answer)
				}
			})
		}
	}
	builder.do("move", fields{"dx": 1, "dy": 0})
	requests.Wait()
	d.wantWithinASmallMachine()
}
