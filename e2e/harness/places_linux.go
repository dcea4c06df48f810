package harness

import (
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
)

// Helpers for the tests of backups: the places, and the machines that use them.

const (
	BucketKeyID  = "the-id-of-the-bucket-key"
	BucketSecret = "the-secret-of-the-bucket-key"
	bucketRegion = "us-east-1"
	BucketPrefix = "our/worlds"
)

// A BucketStore is a real MinIO on loopback.
type BucketStore struct {
	Address string
	client  *minio.Client
	Process *Daemon
}

func StartMinIO(t testing.TB, env ...string) BucketStore {
	program, dir, address := RequireProgram(t, "minio"), t.TempDir(), FreeAddress(t).String()
	cmd := exec.Command(program, "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	cmd.Env = []string{
		"HOME=" + dir, "MINIO_UPDATE=off", "MINIO_BROWSER=off",
		"MINIO_ROOT_USER=" + BucketKeyID, "MINIO_ROOT_PASSWORD=" + BucketSecret,
	}
	cmd.Env = append(cmd.Env, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	process, _ := StartTimed(t, cmd, address)
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(BucketKeyID, BucketSecret, "")})
	Check(t, err)
	Eventually(t, "MinIO is ready", func() bool { return process.HTTPStatus("/minio/health/cluster") == http.StatusOK })
	return BucketStore{address, client, process}
}

// env is the only source of keys in these tests, so no process has keys without an address on loopback.
func (s BucketStore) env() []string {
	return []string{
		"AWS_ENDPOINT_URL=http://" + s.Address, "AWS_REGION=" + bucketRegion,
		"AWS_ACCESS_KEY_ID=" + BucketKeyID, "AWS_SECRET_ACCESS_KEY=" + BucketSecret,
	}
}

// A requestCounter counts the requests to a store by their kind: PUT, HEAD, LIST, GET or DELETE.
// Under "bytes", it adds up the bodies of the requests, as they are on the wire.
type requestCounter struct {
	mu     sync.Mutex
	counts map[string]int64
}

func (c *requestCounter) Read() map[string]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.counts)
}

// BehindCounter returns the same store at the address of a proxy.
func (s BucketStore) BehindCounter(t testing.TB) (BucketStore, *requestCounter) {
	c := &requestCounter{counts: map[string]int64{}}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Address})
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
	s.Address = proxy.Listener.Addr().String()
	return s, c
}

// A Place is a folder or a bucket for backups. The test reaches it without the server's code.
type Place struct {
	T      testing.TB
	Name   string // for --backup-to
	env    []string
	Client *minio.Client // nil for a folder
	Bucket string
}

func (s BucketStore) AbsentBucket(t testing.TB) Place {
	bucket := strings.ToLower(rand.Text())
	return Place{t, "s3://" + bucket + "/" + BucketPrefix, s.env(), s.client, bucket}
}
func (s BucketStore) NewBucket(t testing.TB) Place { return s.AbsentBucket(t).Create() }

func (p Place) Create() Place {
	if p.Client == nil {
		Check(p.T, os.Mkdir(p.Name, 0o755))
	} else {
		Check(p.T, p.Client.MakeBucket(p.T.Context(), p.Bucket, minio.MakeBucketOptions{}))
	}
	return p
}

// Files returns the names in the place, in order.
func (p Place) Files() (names []string) {
	if p.Client == nil {
		entries, err := os.ReadDir(p.Name)
		Check(p.T, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	for object := range p.Client.ListObjectsIter(p.T.Context(), p.Bucket, minio.ListObjectsOptions{Recursive: true}) {
		Check(p.T, object.Err)
		names = append(names, strings.TrimPrefix(object.Key, BucketPrefix+"/"))
	}
	return names
}

func (p Place) Read(name string) []byte {
	if p.Client == nil {
		return []byte(ReadFile(p.T, filepath.Join(p.Name, name)))
	}
	object, err := p.Client.GetObject(p.T.Context(), p.Bucket, BucketPrefix+"/"+name, minio.GetObjectOptions{})
	Check(p.T, err)
	defer object.Close()
	data, err := io.ReadAll(object)
	Check(p.T, err)
	return data
}

func (p Place) Empty() {
	for _, name := range p.Files() {
		if p.Client == nil {
			Check(p.T, os.Remove(filepath.Join(p.Name, name)))
		} else {
			Check(p.T, p.Client.RemoveObject(p.T.Context(), p.Bucket, BucketPrefix+"/"+name, minio.RemoveObjectOptions{}))
		}
	}
}

// A Machine is a data folder, and the environment of the commands that run there.
type Machine struct {
	T       testing.TB
	DataDir string
	Place   Place
	Env     []string
}

// NewMachine has no data folder yet.
func (p Place) NewMachine() Machine { return p.MachineAt(filepath.Join(p.T.TempDir(), "data")) }

func (p Place) MachineAt(dataDir string) Machine { return Machine{p.T, dataDir, p, p.env} }

func (m Machine) With(env ...string) Machine {
	m.Env = slices.Concat(m.Env, env)
	return m
}

func (m Machine) Command(args ...string) *exec.Cmd {
	cmd := Command(append(args, "--data-dir", m.DataDir)...)
	cmd.Env = append(cmd.Env, m.Env...)
	return cmd
}

func (m Machine) Run(args ...string) string {
	m.T.Helper()
	return Output(m.T, m.Command(args...))
}

// Exits returns all that the command has printed.
func (m Machine) Exits(code int, args ...string) string {
	m.T.Helper()
	cmd := m.Command(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		m.T.Fatalf("%q: %v\n%s", args, cmd.ProcessState, out)
	}
	return string(out)
}

// Serve starts a server that backs up to the machine's place, if it has one.
func (m Machine) Serve(args ...string) (*Daemon, LogFile) {
	m.T.Helper()
	if m.Place.Name != "" {
		args = append([]string{"--backup-to", m.Place.Name}, args...)
	}
	cmd := m.Command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	log := LogTo(m.T, cmd)
	return Launch(m.T, cmd), log
}

// ServeBackedUp is serve, and also waits for the first archive of the run.
func (m Machine) ServeBackedUp() (*Daemon, LogFile) {
	m.T.Helper()
	d, log := m.Serve("--log-level", "debug")
	log.Await("backup written")
	return d, log
}

func (m Machine) Restore(args ...string) string {
	m.T.Helper()
	return m.Run(append([]string{"backup", "restore", "--from", m.Place.Name, "--yes"}, args...)...)
}

func (m Machine) Status() (status admin.Status) {
	m.T.Helper()
	Check(m.T, json.Unmarshal([]byte(m.Run("status", "--json")), &status))
	return status
}
