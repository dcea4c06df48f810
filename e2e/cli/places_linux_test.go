package cli

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"

	"driftlands/internal/backup"

	. "driftlands/e2e/harness"
)

func absentFolder(t testing.TB) Place {
	return Place{T: t, Name: filepath.Join(t.TempDir(), "usb disk")}
}

func newFolder(t testing.TB) Place { return absentFolder(t).Create() }

// bucketFiller is as much of a backup.Place as backup.Get and backup.Write need.
type bucketFiller struct {
	backup.Place
	bucket Place
}

func (f bucketFiller) Get(_ context.Context, name string) ([]byte, error) {
	return f.bucket.Read(name), nil
}

func (f bucketFiller) Put(ctx context.Context, name string, contents *io.SectionReader) error {
	options := minio.PutObjectOptions{DisableContentSha256: true}
	_, err := f.bucket.Client.PutObject(ctx, f.bucket.Bucket, BucketPrefix+"/"+name, contents, contents.Size(), options)
	return err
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
