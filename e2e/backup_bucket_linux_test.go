package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
)

func pruneVersions(t *testing.T, p place) {
	check(t, p.client.EnableVersioning(t.Context(), p.bucket))
	m := p.machineAt(worldWithAChest(t))
	writeConfig(t, m.dataDir, "save.json", `{"historyNewest": 1, "historyHours": 0, "historyDays": 0, "historyWeeks": 0}`)
	const runs = 4
	for range runs {
		d, _ := m.serve()
		d.join("Ada").do("store", aPieceOfWood)
		d.stop()
	}
	var versions int
	for object := range p.client.ListObjectsIter(t.Context(), p.bucket, minio.ListObjectsOptions{Recursive: true, WithVersions: true}) {
		check(t, object.Err)
		versions++
	}
	if files := len(p.files()); versions != files || files >= runs {
		t.Errorf("the bucket has %d files in %d versions", files, versions)
	}
}

// addressByVirtualHost reaches the store through a proxy, so that no name has to be looked up.
func addressByVirtualHost(t *testing.T, s bucketStore) {
	p := s.newBucket(t)
	var host atomic.Value
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.address})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host.Store(r.Host)
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	m := p.machineAt(newWorld(t)).with("AWS_ENDPOINT_URL=http://store.test", "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
	m.with("AWS_S3_ADDRESSING_STYLE=virtual").run("backup", "create", "--to", p.name)
	if host.Load() != p.bucket+".store.test" || len(p.files()) != 1 {
		t.Errorf("the last request was for %v, and the bucket has %q", host.Load(), p.files())
	}
	wantIn(t, m.with("AWS_S3_ADDRESSING_STYLE=dns").exits(1, "backup", "list", "--from", p.name), "auto, path or virtual")
}

func TestABucketsRegionIsFoundAndAWrongOneIsNamed(t *testing.T) {
	t.Parallel()
	p := startMinIO(t, "MINIO_SITE_REGION=eu-north-1").newBucket(t)
	m := p.machineAt(newWorld(t))
	wantIn(t, m.exits(1, "backup", "create", "--to", p.name), "Unset AWS_REGION")
	m.with("AWS_REGION=").run("backup", "create", "--to", p.name)
	wantIn(t, strings.Join(p.files(), " "), "_full-manual.zip")
}
