package daemon

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/config"
	"driftlands/internal/store/access"
)

// A channel is a webhook's service.
type channel struct {
	t     *testing.T
	url   config.WebhookURL
	posts chan string
}

func newChannel(t *testing.T) channel {
	c := channel{t: t, posts: make(chan string, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Event, Name, Text string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		c.posts <- strings.TrimSpace(body.Event + " " + body.Name + " " + body.Text)
	}))
	t.Cleanup(server.Close)
	c.url = config.WebhookURL(server.URL)
	return c
}

// expect fails unless these are the next posts.
func (c channel) expect(posts ...string) {
	c.t.Helper()
	for _, want := range posts {
		select {
		case got := <-c.posts:
			if got != want {
				c.t.Fatalf("the webhook got %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			c.t.Fatalf("the webhook never got %q", want)
		}
	}
}

func (h *harness) reload() { must(send(h, admin.Reload, admin.Empty{})) }

func (h *harness) status() admin.Status { return must(send(h, admin.GetStatus, admin.Empty{})) }

func (h *harness) metrics() string {
	response, err := http.Get(fmt.Sprintf("http://%s/metrics", h.daemon.endpoint.Address))
	check(h.t, err)
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func TestAReloadAnnouncesNoPlayerAgain(t *testing.T) {
	t.Parallel()
	settings, hook := newSettings(t), newChannel(t)
	settings.Host.Webhook = hook.url
	h := serveWith(t, settings)
	hook.expect("started")
	h.join("Ada")
	h.join("Bo")
	hook.expect("joined Ada", "joined Bo")

	h.reload()
	h.join("Ada")
	h.join("Cy")
	hook.expect("reloaded", "joined Cy")
	check(t, h.stop())
	hook.expect("stopped", "left Bo")
}

func TestAReloadTakesANewWebhook(t *testing.T) {
	t.Parallel()
	settings, first, second := newSettings(t), newChannel(t), newChannel(t)
	settings.Host.Webhook = first.url
	h := serveWith(t, settings)
	first.expect("started")
	h.edit(func(s *config.Settings) { s.Host.Webhook = second.url })
	h.reload()
	check(t, h.stop())
	second.expect("reloaded", "stopped")
	h.want(len(first.posts), "0")
}

func TestAReloadKeepsTheAlarmAboutADamagedSave(t *testing.T) {
	t.Parallel()
	settings, hook := newSettings(t), newChannel(t)
	earlier := serveWith(t, settings)
	check(t, earlier.stop())
	check(t, os.WriteFile(earlier.store.Live(), nil, 0o644))

	settings.Host.Webhook = hook.url
	h := serveWith(t, settings)
	hook.expect("started", "backupLoaded")
	h.reload()
	h.wantIn(h.status().Problems, "the save was damaged")
	h.wantIn(h.metrics(), "driftlands_loaded_backup 1")
	check(t, h.stop())
	hook.expect("reloaded", "stopped")
}

func TestAReloadKeepsTheWarningsThatLastUntilARestart(t *testing.T) {
	t.Parallel()
	settings := newSettings(t)
	earlier := serveWith(t, settings)
	earlier.join("Ada")
	check(t, earlier.stop())
	folder := filepath.Dir(earlier.store.Live())
	check(t, os.Remove(filepath.Join(folder, access.FileName)))
	check(t, os.WriteFile(filepath.Join(folder, "history.sqlite"), bytes.Repeat([]byte("damage"), 1000), 0o644))

	h := serveWith(t, settings)
	check(t, os.WriteFile(h.store.Live(), []byte("someone else's file"), 0o644))
	failing := func() (checks []string) {
		for _, problem := range h.status().Problems {
			checks = append(checks, problem.Check)
		}
		return checks
	}
	lasting := []string{"historyLost", "start", "files"}
	poll := time.Tick(20 * time.Millisecond)
	for deadline := time.Now().Add(time.Minute); !slices.Equal(failing(), lasting) && time.Now().Before(deadline); {
		<-poll
	}
	for range 2 {
		h.reload()
		h.want(failing(), fmt.Sprint(lasting))
		h.wantIn(h.status().Warnings, "had players but no "+access.FileName)
	}
	check(t, h.stop())
	h.want(serveWith(t, settings).status().Problems, "[]")
}

func TestAReloadHidesNoFailingBackup(t *testing.T) {
	t.Parallel()
	settings, hook := newSettings(t), newChannel(t)
	notAFolder := filepath.Join(t.TempDir(), "place")
	check(t, os.WriteFile(notAFolder, nil, 0o644))
	settings.Host.Webhook = hook.url
	settings.Host.BackupTo = config.BackupPlace(notAFolder)
	h := serveWith(t, settings)
	hook.expect("started", "backupFailing")

	for range 3 {
		failures := h.status().Backup.Failures
		h.reload()
		h.wantIn(h.status().Problems, "backups are failing")
		h.wantIn(h.metrics(), "driftlands_backup_healthy 0")
		h.want(h.status().Backup.Failures >= failures, "true")
		hook.expect("reloaded")
		for h.status().Backup.Failures == failures { // until the new run has tried the place too
			runtime.Gosched()
		}
	}

	check(t, os.Remove(notAFolder))
	check(t, os.Mkdir(notAFolder, 0o755))
	h.reload()
	hook.expect("reloaded", "backupRecovered")
}

func TestAnotherPlaceThatFailsIsReportedAgain(t *testing.T) {
	t.Parallel()
	settings, hook := newSettings(t), newChannel(t)
	settings.Host.Webhook = hook.url
	settings.Host.BackupTo = config.BackupPlace(filepath.Join(t.TempDir(), "missing"))
	h := serveWith(t, settings)
	hook.expect("started", "backupFailing")
	h.edit(func(s *config.Settings) { s.Host.BackupTo += "-too" })
	h.reload()
	hook.expect("reloaded", "backupFailing")
}

func TestAPlannedStopOutlastsAReloadAndWaitsForThePlayersToReturn(t *testing.T) {
	h := serve(t)
	h.join("Ada")
	must(send(h, admin.Stop, admin.StopRequest{WhenEmpty: true}))
	h.reload()
	h.want(h.status().StopsWhenEmpty, "true")

	must(send(h, admin.Stop, admin.StopRequest{InSecs: 3600}))
	h.reload()
	h.want(h.status().StopsT > time.Now().Unix(), "true")
	ada := h.join("Ada")
	h.wantIn(awaitChat(ada), "The server stops in")
	must(send(h, admin.Stop, admin.StopRequest{InSecs: 1}))
	<-h.daemon.released
}
