package daemon

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftlands/internal/admin"
)

func (h *harness) addCoHost(name string) (key string) {
	return must(send(h, admin.AddCoHost, admin.CoHostRequest{Name: name})).Key
}

func TestACoHostActsUnderTheirNameUntilTheyAreRemovedAndTheirKeyIsWrittenNowhere(t *testing.T) {
	h := serve(t)
	h.wantIn(h.asCoHost("", "GET /status", ""), "HTTP 404")
	key := h.addCoHost("Kim")
	h.addCoHost("Lee")
	h.buildWall(h.join("Eve"), 0)
	for _, wrong := range []string{"the-invite", "the-secret-token-of-Eve", h.daemon.endpoint.Token} {
		h.wantIn(h.asCoHost(wrong, "GET /status", ""), "HTTP 401")
	}
	const eve = `{"player":"Eve"}`
	for _, step := range [][3]string{
		{"POST /say", `{"text":"` + key + `"}`, "Kim said: (hidden)"},
		{"POST /kick", eve, "Kim kicked Eve"},
		{"POST /ban", eve, "Kim banned Eve"},
		{"POST /unban", eve, "Kim unbanned Eve"},
		{"POST /snapshots", "", "Kim made snapshot"},
		{"POST /undo", `{"player":"Eve","sinceT":0}`, "Kim undid what Eve had done"},
		{"POST /invites", "", "Kim made invite 3"},
		{"POST /invites/revoke", `{"code":"3"}`, "Kim revoked invite 3"},
		{"POST /invites", `{"player":"Eve","replace":true}`, "Kim shut out the browsers of Eve"},
		{"POST /snapshots/restore", fmt.Sprintf(`{"id":%d}`, h.snapshot()), "Kim took the world back"},
	} {
		h.wantIn(h.asCoHost(key, step[0], step[1]), "HTTP 200")
		h.wantIn(h.activity(admin.ActivityRequest{Limit: 1}), step[2])
	}

	removed := must(send(h, admin.RemoveCoHost, admin.CoHostRef{Name: "Kim"}))
	h.want([]any{removed.RevokedInvites, removed.Relinked[0].Name}, "[[4] Eve]")
	h.wantIn(h.asCoHost(key, "GET /status", ""), "HTTP 401")

	check(t, h.stop())
	h.log.Lock()
	defer h.log.Unlock()
	written := h.log.text.String()
	check(t, filepath.WalkDir(h.store.String(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			written += string(must(os.ReadFile(path)))
		}
		return err
	}))
	h.want([]bool{strings.Contains(written, `"coHost":"Kim"`), strings.Contains(written, key)}, "[true false]")
}

func TestRemovingACoHostCallsOffTheirCountdown(t *testing.T) {
	h := serve(t)
	key, ada := h.addCoHost("Kim"), h.join("Ada")
	body := fmt.Sprintf(`{"id":%d,"inSecs":3600}`, h.snapshot())
	response := make(chan string)
	go func() { response <- h.asCoHost(key, "POST /snapshots/restore", body) }()
	h.wantIn(awaitChat(ada), "In 1 hour")
	h.wantIn(h.activity(admin.ActivityRequest{Limit: 1}), "Kim began a countdown of 3600 s")
	must(send(h, admin.RemoveCoHost, admin.CoHostRef{Name: "Kim"}))
	h.wantIn(<-response, "no longer a co-host")
	h.wantIn(awaitChat(ada), "stays as it is")
	must(send(h, admin.Reload, admin.Empty{}))
}

func TestACoHostCannotFloodTheLog(t *testing.T) {
	h := serve(t)
	kim, lee := h.addCoHost("Kim"), h.addCoHost("Lee")
	h.join("Ada")
	accepted := 0
	for accepted < 1000 && strings.Contains(h.asCoHost(kim, "POST /snapshots/restore", `{"id":999}`), "HTTP 400") {
		accepted++
	}
	h.want(200 <= accepted && accepted < 220, "true")
	must(send(h, admin.Reload, admin.Empty{}))
	h.asCoHost(kim, "POST /say", `{"text":"hello"}`) // a token may have come back meanwhile
	h.wantIn(h.asCoHost(kim, "POST /say", `{"text":"hello"}`), "HTTP 429")
	h.wantIn(h.asCoHost(kim, "GET /status", ""), "HTTP 200")
	h.wantIn(h.asCoHost(lee, "POST /say", `{"text":"hello"}`), "HTTP 200")
}

func TestACoHostCannotReadAReturnLinkThatTheyDidNotMake(t *testing.T) {
	h := serve(t)
	key := h.addCoHost("Kim")
	h.join("Ada")
	link := must(send(h, admin.CreateInvite, admin.InviteRequest{Player: "Ada"}))
	for _, route := range []string{"GET /invites", "GET /players", "GET /activity"} {
		response := h.asCoHost(key, route, "")
		h.wantIn(response, `"Ada"`)
		h.want(strings.Contains(response, link.Code), "false")
	}
}

func TestACoHostCanChangeNothingOnceTheServerIsStopping(t *testing.T) {
	h := serve(t)
	key := h.addCoHost("Kim")
	h.join("Eve")
	must(send(h, admin.Save, admin.Empty{}))
	var answer string
	h.store.onChange.Store(new(func() error { // the final flush, which saves that Eve has left
		answer = h.asCoHost(key, "POST /ban", `{"player":"Eve"}`)
		return t.Context().Err()
	}))
	check(t, h.stop())
	h.wantIn(answer, "HTTP 503")
}
