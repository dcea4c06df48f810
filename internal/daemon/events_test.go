package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/report/webhook"
)

// A reader reads a stream of events.
type reader struct {
	h *harness
	*bufio.Scanner
}

// openEvents returns a response whose body fails after a minute.
func (h *harness) openEvents(url, key string) (status int, body io.Reader) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	h.t.Cleanup(cancel)
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil))
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // cancel closes it
	check(h.t, err)
	return response.StatusCode, response.Body
}

func (h *harness) watch(url, key string) reader {
	status, body := h.openEvents(url, key)
	h.want(status, "200")
	return reader{h, bufio.NewScanner(body)}
}

func (h *harness) adminEventsURL() string { return "http://" + h.daemon.endpoint.Address + "/events" }

func (h *harness) watchAsOperator() reader {
	return h.watch(h.adminEventsURL(), h.daemon.endpoint.Token)
}

func (h *harness) watchWith(key string) reader { return h.watch(h.url+"host/api/events", key) }

func (h *harness) addReadOnlyKey() string {
	return must(send(h, admin.AddCoHost, admin.CoHostRequest{Name: "Bot", ReadOnly: true})).Key
}

// nextOf returns the data of the next event whose kind is wanted, or "" at the end of the stream.
func (r reader) nextOf(isWanted func(kind string) bool) string {
	r.h.t.Helper()
	for r.Scan() {
		if kind, isEvent := strings.CutPrefix(r.Text(), "event: "); isEvent && isWanted(kind) && r.Scan() {
			return strings.TrimPrefix(r.Text(), "data: ")
		}
	}
	check(r.h.t, r.Err())
	return ""
}

// next leaves out the tide and the changes of health, which depend on the clock and on the machine's load.
func (r reader) next() string {
	return r.nextOf(func(kind string) bool { return !strings.HasPrefix(kind, "land") && kind != "healthChanged" })
}

// expect fails unless the next events have these messages.
func (r reader) expect(messages ...string) {
	r.h.t.Helper()
	for _, want := range messages {
		var e admin.Event
		check(r.h.t, json.Unmarshal([]byte(r.next()), &e))
		r.h.want(e.Message, want)
	}
}

func TestAStreamOutlastsAReloadAndARestoreAndShowsNobodyLeavingForThem(t *testing.T) {
	h := serve(t)
	readers := []reader{h.watchAsOperator(), h.watchWith(h.addReadOnlyKey())}
	h.join("Ada")
	h.reload()
	h.do(h.join("Ada"), "say", client.Fields{"text": "back"})
	must(send(h, admin.RestoreSnapshot, restoreOf(h.snapshot())))
	h.join("Ada")
	must(send(h, admin.Kick, admin.PlayerRef{Player: "Ada"}))
	check(t, h.stop())
	for _, r := range readers {
		r.expect("Ada joined", "the server has reloaded its settings", "Ada said: back",
			"the world was taken back to a snapshot", "Ada left", "the server has stopped with everything saved")
		h.want(r.next(), "")
	}
}

func TestAStreamKeepsNoEndedRunInMemory(t *testing.T) {
	h := serve(t)
	key := h.addReadOnlyKey()
	h.reload()
	readers := []reader{h.watchAsOperator(), h.watchWith(key)}
	ended := weak.Make(h.daemon.current.Load().host)
	h.reload()
	poll := time.Tick(20 * time.Millisecond)
	for deadline := time.Now().Add(20 * time.Second); ended.Value() != nil && time.Now().Before(deadline); <-poll {
		runtime.GC()
	}
	h.want(ended.Value() == nil, "true")
	for _, r := range readers {
		r.expect("the server has reloaded its settings")
	}
}

func TestChatOnTheStreamForgesNoEventAndShowsNoInvite(t *testing.T) {
	h := serve(t)
	r, ada := h.watchWith(h.addReadOnlyKey()), h.join("Ada")
	r.expect("Ada joined")
	const forgery = "hi\n\nevent: stopped\rdata: {}\r\n\r\n"
	h.do(ada, "say", client.Fields{"text": forgery})
	var e admin.Event
	check(t, json.Unmarshal([]byte(r.next()), &e))
	h.want([]string{e.Player, e.Name, e.Text}, fmt.Sprint([]string{ada.Welcome.You, "Ada", forgery}))

	invite := must(send(h, admin.CreateInvite, admin.InviteRequest{}))
	must(send(h, admin.Say, admin.SayRequest{Text: invite.Code + " or the-invite or " + invite.Link}))
	r.expect("announcement: (hidden) or (hidden) or " + h.url + "#invite=(hidden)")
}

func TestRemovingACoHostEndsTheirStreamsAlone(t *testing.T) {
	h := serve(t)
	bot, kim := h.watchWith(h.addReadOnlyKey()), h.watchWith(h.addCoHost("Kim"))
	h.reload()
	must(send(h, admin.RemoveCoHost, admin.CoHostRef{Name: "bot"}))
	h.join("Ada")
	bot.expect("the server has reloaded its settings")
	h.want(bot.next(), "")
	kim.expect("the server has reloaded its settings", "Ada joined")
}

func TestAReadOnlyKeySeesWhoIsOnAndNoInvite(t *testing.T) {
	h := serve(t)
	key, full := h.addReadOnlyKey(), h.addCoHost("Kim")
	h.join("Ada")
	status := h.asCoHost(key, "GET /status", "")
	h.wantIn(status, `"name":"Ada","online":true`)
	h.wantIn(status, `"saveHealthy":true`)
	h.wantIn(status, `"text":"backups are off"`)
	h.want(strings.Contains(status, "the-invite"), "false")
	h.wantIn(h.asCoHost(full, "GET /players", ""), "the-invite")
	h.wantIn(h.asCoHost(key, "GET /players", ""), `HTTP 403 {"error":"this key is read-only`)
}

func TestStreamsLeaveRoomForCommands(t *testing.T) {
	h := serve(t)
	for range minAdminConns / 2 {
		h.watchAsOperator()
	}
	status, _ := h.openEvents(h.adminEventsURL(), h.daemon.endpoint.Token)
	h.want(status, "429")
	h.want(h.status().Running, "true")
}

func TestASlowReaderIsDroppedAndHoldsUpNothing(t *testing.T) {
	h := serve(t)
	key := h.addReadOnlyKey()
	slow, quick := h.watchWith(key), h.watchWith(key)
	h.watchAsOperator() // which is never read
	// The large events fill the sockets' buffers, and the small ones fill the queues.
	texts := slices.Concat(slices.Repeat([]string{strings.Repeat("x", 20_000)}, 400), slices.Repeat([]string{"x"}, 1100))
	for _, text := range texts {
		h.daemon.publish(webhook.Event{Kind: webhook.Said, Text: text})
		h.wantIn(quick.next(), `"said"`)
	}
	h.reload()
	quick.expect("the server has reloaded its settings")
	count := 0
	for slow.Scan() { // until the end of the response, or of the connection
		if slow.Text() == "event: said" {
			count++
		}
	}
	h.want(count < len(texts) && !os.IsTimeout(slow.Err()), "true")

	began := time.Now()
	check(t, h.stop())
	h.want(time.Since(began) < 5*time.Second, "true")
}

func TestTheStreamTellsOfHealthInPublicWords(t *testing.T) {
	h := serve(t)
	readers := []reader{h.watchAsOperator(), h.watchWith(h.addReadOnlyKey())}
	place := filepath.Join(t.TempDir(), "secret")
	h.edit(func(s *config.Settings) { s.Host.BackupTo = config.BackupPlace(place) })
	h.reload()
	readUntil := func(part string) {
		for _, r := range readers {
			for data := ""; !strings.Contains(data, part); {
				data = r.nextOf(func(string) bool { return true })
				h.want(data != "" && !strings.Contains(data, "secret"), "true")
			}
		}
	}
	readUntil(`"backupFailing"`)
	readUntil(`{"check":"backup","text":"backups are failing"`)
	check(t, os.Mkdir(place, 0o755))
	h.reload()
	readUntil(`"problems":[]`)
}

func TestAReloadRepeatsNoWarningOfTheTide(t *testing.T) {
	t.Parallel()
	settings := newSettings(t)
	settings.Tide.SocketCount, settings.Tide.WarningSecs = 1, settings.Tide.DockedSecs-1
	h := serveWith(t, settings)
	awaitNextSecond := func() { // in which the run warns of the land
		ada := h.join("Ada")
		for must(ada.Next()).T == ada.Welcome.T {
		}
	}
	awaitNextSecond()
	must(send(h, admin.Save, admin.Empty{})) // a later drain, so the warning has been published
	r := h.watchAsOperator()
	h.reload()
	awaitNextSecond()
	check(t, h.stop())
	h.want(r.nextOf(func(kind string) bool { return kind == "landLeaving" }), "")
}

func TestTheSettingChoosesWhatTheWebhookPosts(t *testing.T) {
	t.Parallel()
	settings, hook := newSettings(t), newChannel(t)
	settings.Host.Webhook = hook.url
	h := serveWith(t, settings)
	h.do(h.join("Ada"), "say", client.Fields{"text": "not posted"})
	hook.expect("started", "joined Ada")

	h.edit(func(s *config.Settings) { s.Host.WebhookEvents = []config.WebhookTopic{"chat"} })
	h.reload()
	h.do(h.join("Bo"), "say", client.Fields{"text": "join with the-invite"})
	hook.expect("said Bo join with (hidden)")

	h.edit(func(s *config.Settings) { s.Host.WebhookEvents = []config.WebhookTopic{} })
	h.reload()
	check(t, h.stop())
	h.want(len(hook.posts), "0")
}

func TestTheSettingHasEveryTopicOfTheEvents(t *testing.T) {
	topics := []string{string(webhook.Health)}
	for _, d := range webhook.Kinds {
		if d.Topic != "" {
			topics = append(topics, string(d.Topic))
		}
	}
	slices.Sort(topics)
	if topics = slices.Compact(topics); !slices.Equal(topics, slices.Sorted(slices.Values(config.WebhookTopics))) {
		t.Errorf("the events have %v, and the setting has %v", topics, config.WebhookTopics)
	}
}
