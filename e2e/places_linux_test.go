package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
)

// Helpers for the tests of backups: the places, and the machines that use them.

const (
	bucketKeyID  = "the-id-of-the-bucket-key"
	bucketSecret = "the-secret-of-the-bucket-key"
	bucketRegion = "us-east-1"
	bucketPrefix = "our/worlds"
)

// A bucketStore is a real MinIO on loopback.
type bucketStore struct {
	address string
	client  *minio.Client
	process *daemon
}

func startMinIO(t testing.TB, env ...string) bucketStore {
	program, dir, address := requireProgram(t, "minio"), t.TempDir(), freeAddress(t).String()
	cmd := exec.Command(program, "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	cmd.Env = []string{
		"HOME=" + dir, "MINIO_UPDATE=off", "MINIO_BROWSER=off",
		"MINIO_ROOT_USER=" + bucketKeyID, "MINIO_ROOT_PASSWORD=" + bucketSecret,
	}
	cmd.Env = append(cmd.Env, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	process, _ := startTimed(t, cmd, address)
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(bucketKeyID, bucketSecret, "")})
	check(t, err)
	eventually(t, "MinIO is ready", func() bool { return process.httpStatus("/minio/health/cluster") == http.StatusOK })
	return bucketStore{address, client, process}
}

// env is the only source of keys in these tests, so no process has keys without an address on loopback.
func (s bucketStore) env() []string {
	return []string{
		"AWS_ENDPOINT_URL=http://" + s.address, "AWS_REGION=" + bucketRegion,
		"AWS_ACCESS_KEY_ID=" + bucketKeyID, "AWS_SECRET_ACCESS_KEY=" + bucketSecret,
	}
}

// A requestCounter counts the requests to a store by their kind: PUT, HEAD, LIST, GET or DELETE.
// Under "bytes", it adds up the bodies of the requests, as they are on the wire.
type requestCounter struct {
	mu     sync.Mutex
	counts map[string]int64
}

func (c *requestCounter) read() map[string]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.counts)
}

// behindCounter returns the same store at the address of a proxy.
func (s bucketStore) behindCounter(t testing.TB) (bucketStore, *requestCounter) {
	c := &requestCounter{counts: map[string]int64{}}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.address})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind := r.Method
		if r.URL.Query().Has("list-type") {
			kind = "LIST"
		}
		c.mu.Lock()
		c.counts[kind]++
		c.counts["bytes"] += r.ContentLength
		c.mu.Unlock()
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	s.address = proxy.Listener.Addr().String()
	return s, c
}

// A place is a folder or a bucket for backups. The test reaches it without the server's code.
type place struct {
	t      testing.TB
	name   string // for --backup-to
	env    []string
	client *minio.Client // nil for a folder
	bucket string
}

func absentFolder(t testing.TB) place {
	return place{t: t, name: filepath.Join(t.TempDir(), "usb disk")}
}

func (s bucketStore) absentBucket(t testing.TB) place {
	bucket := strings.ToLower(rand.Text())
	return place{t, "s3://" + bucket + "/" + bucketPrefix, s.env(), s.client, bucket}
}

func newFolder(t testing.TB) place                 { return absentFolder(t).create() }
func (s bucketStore) newBucket(t testing.TB) place { return s.absentBucket(t).create() }

func (p place) create() place {
	if p.client == nil {
		check(p.t, os.Mkdir(p.name, 0o755))
	} else {
		check(p.t, p.client.MakeBucket(p.t.Context(), p.bucket, minio.MakeBucketOptions{}))
	}
	return p
}

// files returns the names in the place, in order.
func (p place) files() (names []string) {
	if p.client == nil {
		entries, err := os.ReadDir(p.name)
		check(p.t, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	for object := range p.client.ListObjectsIter(p.t.Context(), p.bucket, minio.ListObjectsOptions{Recursive: true}) {
		check(p.t, object.Err)
		names = append(names, strings.TrimPrefix(object.Key, bucketPrefix+"/"))
	}
	return names
}

func (p place) read(name string) []byte {
	if p.client == nil {
		return []byte(readFile(p.t, filepath.Join(p.name, name)))
	}
	object, err := p.client.GetObject(p.t.Context(), p.bucket, bucketPrefix+"/"+name, minio.GetObjectOptions{})
	check(p.t, err)
	defer object.Close()
	data, err := io.ReadAll(object)
	check(p.t, err)
	return data
}

func (p place) empty() {
	for _, name := range p.files() {
		if p.client == nil {
			check(p.t, os.Remove(filepath.Join(p.name, name)))
		} else {
			check(p.t, p.client.RemoveObject(p.t.Context(), p.bucket, bucketPrefix+"/"+name, minio.RemoveObjectOptions{}))
		}
	}
}

// bucketFiller is as much of a backup.Place as backup.Get and backup.Write need.
type bucketFiller struct {
	backup.Place
	bucket place
}

func (f bucketFiller) Get(_ context.Context, name string) ([]byte, error) {
	return f.bucket.read(name), nil
}

func (f bucketFiller) Put(ctx context.Context, name string, contents *io.SectionReader) error {
	options := minio.PutObjectOptions{DisableContentSha256: true}
	_, err := f.bucket.client.PutObject(ctx, f.bucket.bucket, bucketPrefix+"/"+name, contents, contents.Size(), options)
	return err
}

// A machine is a data folder, and the environment of the commands that run there.
type machine struct {
	t       testing.TB
	dataDir string
	place   place
	env     []string
}

// newMachine has no data folder yet.
func (p place) newMachine() machine { return p.machineAt(filepath.Join(p.t.TempDir(), "data")) }

func (p place) machineAt(dataDir string) machine { return machine{p.t, dataDir, p, p.env} }

func (m machine) with(env ...string) machine {
	m.env = slices.Concat(m.env, env)
	return m
}

func (m machine) command(args ...string) *exec.Cmd {
	cmd := command(append(args, "--data-dir", m.dataDir)...)
	cmd.Env = append(cmd.Env, m.env...)
	return cmd
}

func (m machine) run(args ...string) string {
	m.t.Helper()
	return output(m.t, m.command(args...))
}

// exits returns all that the command has printed.
func (m machine) exits(code int, args ...string) string {
	m.t.Helper()
	cmd := m.command(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		m.t.Fatalf("%q: %v\n%s", args, cmd.ProcessState, out)
	}
	return string(out)
}

// serve starts a server that backs up to the machine's place.
func (m machine) serve(args ...string) (*daemon, logFile) {
	m.t.Helper()
	cmd := m.command(append([]string{"serve", "--listen", "127.0.0.1:0", "--backup-to", m.place.name}, args...)...)
	log := logTo(m.t, cmd)
	return launch(m.t, cmd), log
}

// serveBackedUp is serve, and also waits for the first archive of the run.
func (m machine) serveBackedUp() (*daemon, logFile) {
	m.t.Helper()
	d, log := m.serve("--log-level", "debug")
	log.await("backup written")
	return d, log
}

func (m machine) restore(args ...string) string {
	m.t.Helper()
	return m.run(append([]string{"backup", "restore", "--from", m.place.name, "--yes"}, args...)...)
}

func (m machine) status() (status admin.Status) {
	m.t.Helper()
	check(m.t, json.Unmarshal([]byte(m.run("status", "--json")), &status))
	return status
}

// An eventLog is a webhook that remembers the events that it gets.
type eventLog struct {
	url string

	mu     sync.Mutex
	bodies bytes.Buffer
}

func newEventLog(t testing.TB) *eventLog {
	l := &eventLog{}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.bodies.Write(body)
	}))
	t.Cleanup(hook.Close)
	l.url = hook.URL
	return l
}

func (l *eventLog) has(event string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Contains(l.bodies.String(), `"`+event+`"`)
}
