package cli

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	. "driftlands/e2e/harness"
)

func pruneVersions(t *testing.T, p Place) {
	Check(t, p.Client.EnableVersioning(t.Context(), p.Bucket))
	m := p.MachineAt(WorldWithAChest(t))
	WriteConfig(t, m.DataDir, "save.json", `{"historyNewest": 1, "historyHours": 0, "historyDays": 0, "historyWeeks": 0}`)
	const runs = 4
	for range runs {
		d, _ := m.Serve()
		d.Join("Ada").MustDo("store", APieceOfWood)
		d.Stop()
	}
	var versions int
	for object := range p.Client.ListObjectsIter(t.Context(), p.Bucket, minio.ListObjectsOptions{Recursive: true, WithVersions: true}) {
		Check(t, object.Err)
		versions++
	}
	if files := len(p.Files()); versions != files || files >= runs {
		t.Errorf("the bucket has %d files in %d versions", files, versions)
	}
}

// addressByVirtualHost reaches the store through a proxy, so that no name has to be looked up.
func addressByVirtualHost(t *testing.T, s BucketStore) {
	p := s.NewBucket(t)
	var host atomic.Value
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Address})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host.Store(r.Host)
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	m := p.MachineAt(NewWorld(t)).With("AWS_ENDPOINT_URL=http://store.test", "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
	m.With("AWS_S3_ADDRESSING_STYLE=virtual").Run("backup", "create", "--to", p.Name)
	if host.Load() != p.Bucket+".store.test" || len(p.Files()) != 1 {
		t.Errorf("the last request was for %v, and the bucket has %q", host.Load(), p.Files())
	}
	WantIn(t, m.With("AWS_S3_ADDRESSING_STYLE=dns").Exits(1, "backup", "list", "--from", p.Name), "auto, path or virtual")
}

func TestABucketsRegionIsFoundAndAWrongOneIsNamed(t *testing.T) {
	t.Parallel()
	p := StartMinIO(t, "MINIO_SITE_REGION=eu-north-1").NewBucket(t)
	m := p.MachineAt(NewWorld(t))
	WantIn(t, m.Exits(1, "backup", "create", "--to", p.Name), "Unset AWS_REGION")
	m.With("AWS_REGION=").Run("backup", "create", "--to", p.Name)
	WantIn(t, strings.Join(p.Files(), " "), "_full-manual.zip")
}
