package daemon

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/report/logging"
	"driftlands/internal/store"
	"driftlands/internal/worlds/setup"
)

// A harness is a daemon that serves a real folder on loopback, in real time.
type harness struct {
	t      *testing.T
	daemon *daemon
	url    string
	store  *hookedStore
	log    lockedBuffer
	// settings are what the next reload reads.
	settings atomic.Pointer[config.Settings]
	stop     func() error
}

// A hookedStore lets a test act before a flush, or fail it.
type hookedStore struct {
	store.Store
	onBoot   atomic.Pointer[func() error] // for the next first flush of a run
	onChange atomic.Pointer[func() error] // for the next other flush
}

func (s *hookedStore) Flush(save persist.PendingSave, previousSaves int) (warning, err error) {
	next := &s.onChange
	if save.NeedsFullWrite() {
		next = &s.onBoot
	}
	if hook := next.Swap(nil); hook != nil {
		if err := (*hook)(); err != nil {
			return nil, err
		}
	}
	return s.Store.Flush(save, previousSaves)
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(line []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(line)
}

func newSettings(t *testing.T) config.Settings {
	settings := config.Defaults()
	settings.Host.DataDir = t.TempDir()
	settings.Host.Listen = "127.0.0.1:0"
	settings.Host.Invite = "the-invite"
	settings.Host.Homestead = false // so that all lines and commands are the test's own
	return settings
}

func serve(t *testing.T) *harness {
	t.Parallel()
	return serveWith(t, newSettings(t))
}

func serveWith(t *testing.T, settings config.Settings) *harness {
	return serveWithOptions(t, settings, Options{})
}

func serveWithOptions(t *testing.T, settings config.Settings, options Options) *harness {
	setup := must(setup.New(settings))
	check(t, setup.LoadContent())

	h, urls := &harness{t: t}, make(chan string, 1)
	h.settings.Store(&settings)
	options.OnBanner = func(banner Banner) { urls <- strings.Split(banner.Link, "#")[0] }
	options.ReadSettings = func() (config.Settings, error) { return *h.settings.Load(), nil }
	h.daemon = newDaemon(newProcess(options, zerolog.New(&h.log), new(logging.Recent)), setup)
	h.store = &hookedStore{Store: must(h.daemon.findOrCreate(t.Context()))}
	h.daemon.store = h.store
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- h.daemon.process.serve(ctx, h.daemon) }()
	h.stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	t.Cleanup(func() { check(t, h.stop()) })
	select {
	case h.url = <-urls:
	case <-h.daemon.released:
		t.FailNow()
	}
	return h
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// want compares the text of a value.
func (h *harness) want(got any, want string) {
	h.t.Helper()
	if fmt.Sprint(got) != want {
		h.t.Fatalf("got %v, want %s", got, want)
	}
}

func (h *harness) wantIn(got any, part string) {
	h.t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		h.t.Fatalf("got %v, want it to contain %q", got, part)
	}
}

func (h *harness) edit(change func(*config.Settings)) {
	settings := *h.settings.Load()
	change(&settings)
	h.settings.Store(&settings)
}

func send[Request, Result any](h *harness, c admin.Command[Request, Result], request Request) (Result, error) {
	return c.Send(h.t.Context(), admin.Client{FindStore: h.daemon.FindStore}, request)
}

func (h *harness) join(name string) *client.Client { return h.joinAs(name, name) }

func (h *harness) joinAs(person, name string) *client.Client {
	hello := protocol.Hello{Token: "the-secret-token-of-" + person, Name: name, Invite: "the-invite"}
	c := must(client.Dial(h.t.Context(), "ws"+strings.TrimPrefix(h.url, "http")+"ws", hello))
	h.t.Cleanup(func() { _ = c.Close() })
	return c
}

func (h *harness) do(c *client.Client, kind string, fields client.Fields) {
	h.t.Helper()
	if result, err := c.Do(kind, fields); err != nil || !result.OK {
		h.t.Fatalf("%s: %+v, %v", kind, result, err)
	}
}

func (h *harness) buildWall(c *client.Client, x int) {
	h.t.Helper()
	must(send(h, admin.Give, admin.GiveRequest{Player: c.Welcome.You, ItemID: "wood", Count: 2}))
	h.do(c, "place", client.Fields{"structureId": "wall", "x": x, "y": 2, "rotation": 0})
}

// activity returns the texts of the selected entries.
func (h *harness) activity(request admin.ActivityRequest) string {
	var texts []string
	for _, e := range must(send(h, admin.ListActivity, request)) {
		if e.Undone {
			e.Text += " (undone)"
		}
		texts = append(texts, e.Text)
	}
	return strings.Join(texts, "; ")
}

// asCoHost returns the status code and the body of the response.
func (h *harness) asCoHost(key, route, body string) string {
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequestWithContext(h.t.Context(), method, h.url+"host/api"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return fmt.Sprintf("HTTP %d %s", response.StatusCode, must(io.ReadAll(response.Body)))
}
