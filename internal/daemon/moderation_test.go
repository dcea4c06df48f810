package daemon

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/protocol"
)

// tryJoin returns the close that turns a player away, or the zero Close.
func (h *harness) tryJoin(name, invite string) protocol.Close {
	hello := protocol.Hello{Token: "the-secret-token-of-" + name, Name: name, Invite: invite}
	c, err := client.Dial(h.t.Context(), "ws"+strings.TrimPrefix(h.url, "http")+"ws", hello)
	if err == nil {
		_ = c.Close()
	}
	closed, _ := errors.AsType[protocol.Close](err)
	return closed
}

// nextLine returns the next event of the chat that a client gets.
func (h *harness) nextLine(c *client.Client) string {
	for {
		for _, event := range must(c.Next()).Events {
			if event.Type == protocol.Said || event.Type == protocol.Told {
				return fmt.Sprint(event.Type, " ", event.Text)
			}
		}
	}
}

func (h *harness) player(name string) admin.Player {
	for _, p := range must(send(h, admin.ListPlayers, admin.Empty{})) {
		if p.Name == name {
			return p
		}
	}
	return admin.Player{}
}

func (h *harness) await(condition func() bool) {
	for !condition() {
		h.daemon.pause(countdownPeriod)
	}
}

func (h *harness) restoreTo(id int64) {
	must(send(h, admin.RestoreSnapshot, admin.RestoreRequest{SnapshotRef: admin.SnapshotRef{ID: id}}))
}

func TestAMutedPlayerAloneIsToldAndNoRestoreLiftsIt(t *testing.T) {
	h := serve(t)
	before := h.snapshot()
	ada, eve := h.join("Ada"), h.join("Eve")
	must(send(h, admin.Mute, admin.MuteRequest{Player: "eve", ForSecs: 600}))
	h.want(h.nextLine(eve), "told You are muted for 10 minutes.")
	must(send(h, admin.Say, admin.SayRequest{Text: "Calm down"}))
	h.want(h.nextLine(ada), "said Calm down")

	h.restoreTo(before)
	h.want([]bool{h.player("Eve").Muted, h.player("Ada").Key == ada.Welcome.You}, "[true true]")
	eve = h.join("Eve")
	h.want(must(eve.Do("say", client.Fields{"text": "Hey"})).Error, "muted")
	must(send(h, admin.Unmute, admin.PlayerRef{Player: "Eve"}))
	h.want(h.nextLine(eve), "told You can chat again.")
	h.do(eve, "say", client.Fields{"text": "Sorry"})
	h.want(h.activity(admin.ActivityRequest{Chat: new(true)}), "operator said: Calm down; Eve said: Sorry")
}

func TestABannedPlayerIsToldWhyAndForHowLongAndTheBanLapses(t *testing.T) {
	h := serve(t)
	eve := h.join("Eve")
	must(send(h, admin.Ban, admin.BanRequest{Player: "Eve", ForSecs: 2 * 86400, Reason: "<b>Walls</b>"}))
	closed, _ := errors.AsType[protocol.Close](eve.Until(t.Context(), func() bool { return false }))
	h.want([]any{closed.Code, closed.Message}, "[4003 You are banned from this world for 2 days. The reason: <b>Walls</b>]")
	h.wantIn(h.tryJoin("Eve", "").Message, "The reason: <b>Walls</b>")

	must(send(h, admin.Ban, admin.BanRequest{Player: "Eve", ForSecs: 1}))
	h.await(func() bool { return !h.player("Eve").Banned })
	h.want(h.tryJoin("Eve", "").Code, "0")
}

func TestAnInviteThatIsUsedUpOrExpiredSaysSo(t *testing.T) {
	h := serve(t)
	once := must(send(h, admin.CreateInvite, admin.InviteRequest{Uses: 1})).Code
	h.want(h.tryJoin("Ada", once).Code, "0")
	h.wantIn(h.tryJoin("Bo", once).Message, "used up")
	brief := must(send(h, admin.CreateInvite, admin.InviteRequest{ExpiresInSecs: 1}))
	h.await(func() bool { return must(send(h, admin.GetStatus, admin.Empty{})).NowT >= brief.ExpiresT })
	h.wantIn(h.tryJoin("Bo", brief.Code).Message, "expired")
	h.want(h.tryJoin("Bo", "no-such-code") == protocol.NotInvited, "true")
}

func TestAJoinerSeesTheLastTwentyLinesAfterAReloadAndARestart(t *testing.T) {
	h := serve(t)
	ada := h.join("Ada")
	for i := range 22 {
		h.do(ada, "say", client.Fields{"text": fmt.Sprint("line ", i)})
	}
	h.do(ada, "say", client.Fields{"text": "the-invite, or http://x/#token=secret"})
	summary := func(h *harness) []any {
		chat := h.join("Bo").Welcome.Chat
		return []any{len(chat), chat[0].Name, chat[0].Text, chat[len(chat)-1].Text}
	}
	must(send(h, admin.Reload, admin.Empty{}))
	h.want(summary(h), "[20 Ada line 3 (hidden), or http://x/#token=(hidden)]")
	check(t, h.stop())
	h = serveWith(t, *h.settings.Load())
	h.want(summary(h), "[20 Ada line 3 (hidden), or http://x/#token=(hidden)]")
	h.want(h.activity(admin.ActivityRequest{Player: "Ada", Chat: new(false)}), "Ada joined")
	_, err := send(h, admin.Say, admin.SayRequest{Text: " \u00a0 "})
	h.wantIn(err, "cannot be blank")
}

func TestACountdownIsInTheStatusAndAnyoneCanCallItOff(t *testing.T) {
	h := serve(t)
	kim := must(send(h, admin.AddCoHost, admin.CoHostRequest{Name: "Kim"})).Key
	mia := must(send(h, admin.AddCoHost, admin.CoHostRequest{Name: "Mia"})).Key
	id := h.snapshot()
	begin := func(secs int) {
		body := fmt.Sprintf(`{"id":%d,"inSecs":%d,"detach":true}`, id, secs)
		h.wantIn(h.asCoHost(kim, "POST /snapshots/restore", body), "HTTP 200")
	}
	begin(3600)
	h.wantIn(h.nextLine(h.join("Ada")), "the world goes back")
	h.wantIn(h.asCoHost(mia, "GET /status", ""), `"by":"Kim"`)
	h.wantIn(h.asCoHost(mia, "POST /snapshots/restore/cancel", ""), "HTTP 200")
	h.wantIn(h.asCoHost(mia, "POST /snapshots/restore/cancel", ""), "HTTP 409")
	h.want(must(send(h, admin.GetStatus, admin.Empty{})).Countdown, "<nil>")
	h.wantIn(h.activity(admin.ActivityRequest{}), fmt.Sprint("Mia called off the restore of snapshot ", id))

	begin(1)
	h.await(func() bool { return strings.Contains(h.activity(admin.ActivityRequest{}), "Kim took the world back") })
	h.want(len(h.join("Bo").Tables()["players"]), "1")
}
