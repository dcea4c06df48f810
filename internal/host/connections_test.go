package host

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/gorilla/websocket"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
)

func send(ws *websocket.Conn, text string) { _ = ws.WriteMessage(websocket.TextMessage, []byte(text)) }

func TestABadHelloIsClosedWithItsCodeAndToldNothing(t *testing.T) {
	const start = `{"type":"hello","protocol":1,"token":"0123456789012345678901",`
	withHarness(t, func(r *harness) {
		r.join("Ada")
		for text, code := range map[string]int{
			`[]`: 4000, `null`: 4000, `{`: 4000, ``: 4000, "{\"a\":\"\xff\"}": 4000, `{"type":"move"}`: 4000,
			`{"type":"hello","protocol":2,"token":"0123456789012345678901"}`: 4000,
			`{"type":"hello","protocol":1,"token":"too-short"}`:              4000,
			start + `"name":7}`:                                        4000,
			start + `"name":"  ","invite":"the-invite"}`:               4000,
			start + `"name":"\u200b\u3164"}`:                           4000,
			start + `"name":"a\nb","invite":"the-invite"}`:             4000,
			start + `"name":"` + strings.Repeat("é", 33) + `"}`:        4000,
			start + `"name":"Ada","invite":"wrong","configVersion":2}`: 4001,
			`{"type":"hello","protocol":1,"token":"1123456789012345678901","name":"Ada","invite":"the-invite","configVersion":2}`: 4002,
			`{"type":"hello","protocol":1,"token":"2123456789012345678901","name":" ADA ","invite":"the-invite"}`:                 4009,
			start + `"name":"` + strings.Repeat("a", protocol.MaxMessageBytes) + `"}`:                                             1009,
		} {
			ws := r.dial()
			send(ws, text)
			if _, message, err := ws.ReadMessage(); !websocket.IsCloseError(err, code) {
				r.t.Errorf("%.90s: got %.40s, %v, want %d", text, message, err, code)
			}
		}
	})
}

func TestAHelloAsAGameEngineWritesItIsWelcome(t *testing.T) {
	withHarness(t, func(r *harness) {
		ws := r.dial()
		send(ws,
			`{"type":"hello","protocol":1.0,"token":"0123456789012345678901","name":" 🐚 ",`+
				`"invite":"the-invite","configVersion":1.0,"resume":"","engine":{}}`)
		send(ws, `{"type":"move","seq":3.0,"dx":1e2,"dy":-0.0}`)
		send(ws, `{"type":"move","seq":-1,"dx":0,"dy":0}`)
		send(ws, `{"type":"move","seq":4,"dx":0,"dx":0}`)
		send(ws, `{"seq":5}`)
		_, welcome, _ := ws.ReadMessage()
		_, tick, _ := ws.ReadMessage()
		want(r.t, string(welcome),
			strings.Contains(string(welcome), `"name":"🐚"`) && strings.Contains(string(welcome), `"worldSeed":"1"`), true)
		const rest = `"changes":{"motion":{"1":[60,50,10,0]}},"results":[{"seq":3,"ok":true},` +
			`{"seq":4,"ok":false,"error":"badCommand","message":"dx: duplicate key"},` +
			`{"seq":5,"ok":false,"error":"badCommand","message":"there is no command \"\""}]}`
		want(r.t, string(tick), strings.HasSuffix(string(tick), rest), true)
	})
}

func TestBreakingTheProtocolInPlayClosesThatConnectionAlone(t *testing.T) {
	withHarness(t, func(r *harness) {
		ada, _ := r.join("Ada")
		for code, misbehave := range map[int]func(*websocket.Conn){
			4000: func(ws *websocket.Conn) { _ = ws.WriteMessage(websocket.BinaryMessage, []byte("{}")) },
			1009: func(ws *websocket.Conn) { send(ws, strings.Repeat(" ", protocol.MaxMessageBytes-1)+"{}") },
			4007: func(ws *websocket.Conn) {
				for range 2500 {
					_ = ws.WriteMessage(websocket.PongMessage, nil)
				}
			},
		} {
			_, ws := r.join("Eve")
			go misbehave(ws)
			want(r.t, "the code", readUntilClose(ws).Code, code)
			r.do(ada, "say", client.Fields{"text": "still here"})
		}
	})
}

func TestCommandsPastTheBurstAreRefusedInOrder(t *testing.T) {
	withHarness(t, func(r *harness) {
		ada, ws := r.join("Ada")
		for range 600 {
			_, _ = ada.Send("move", client.Fields{"dx": 0, "dy": 0})
		}
		for seen := int64(0); seen < 512; {
			tick, err := ada.Next()
			check(r.t, err)
			for _, result := range tick.Results {
				seen++
				if seen <= 512 && (result.Seq != seen || (result.Error == protocol.RateLimited) != (seen > 240)) {
					r.t.Fatalf("result %d is %+v", seen, result)
				}
			}
		}
		for range 2400 {
			send(ws, `{"type":"move","dx":0,"dy":0}`)
		}
		want(r.t, "the close", readUntilClose(ws), protocol.Flooding)
	})
}

func TestJoiningAgainTakesOverEvenOnAFullServer(t *testing.T) {
	withHarness(t, func(r *harness) {
		phone, phoneSocket := r.join("Ada")
		r.join("Bo")
		r.join("Cy")
		_, err := client.Join(r.dial(), helloFor("Di"))
		want[error](r.t, "a fourth", err, protocol.Full)

		laptop, _ := r.join("Ada")
		want(r.t, "the phone", readUntilClose(phoneSocket), protocol.Replaced)
		waking := helloFor("Ada")
		waking.Resume = phone.Welcome.ConnectionID
		_, err = client.Join(r.dial(), waking)
		want[error](r.t, "the phone, waking", err, protocol.Replaced)
		r.do(laptop, "say", client.Fields{"text": "one key, one actor"})
		want(r.t, "actors", len(laptop.Tables()["sessionActors"]), 3)
	})
}

func TestSilenceEndsAConnectionAndOurOwnSendsDoNotPutThatOff(t *testing.T) {
	withHarness(t, func(r *harness) {
		began := time.Now()
		want(r.t, "no hello", readUntilClose(r.dial()), protocol.TooSlow)
		want(r.t, "its time", time.Since(began), 5*time.Second)

		quiet, _ := r.join("Ada")
		for range 100 { // this client sends nothing but pongs
			began = time.Now()
			if _, err := quiet.Next(); err != nil || time.Since(began) > time.Second {
				r.t.Fatalf("after %v: %v", time.Since(began), err)
			}
		}
		_, dead := r.join("Bo")
		answer := dead.PingHandler()
		dead.SetPingHandler(func(data string) error { // it answers only the first ping
			dead.SetPingHandler(func(string) error { return nil })
			began = time.Now()
			return answer(data)
		})
		want(r.t, "the close", readUntilClose(dead).Code, websocket.CloseAbnormalClosure)
		want(r.t, "the silence", time.Since(began).Truncate(2*time.Second), 30*time.Second)
	})
}

func TestAClientThatStopsReadingCostsTheOthersNothing(t *testing.T) {
	withHarness(t, func(r *harness) {
		ada, _ := r.join("Ada")
		stuck, ws := r.join("Bo")
		first, began := ada.Drain, time.Now().Add(-tickPeriod)
		var bo struct {
			Connected bool `json:"connected"`
		}
		for i := range 520 {
			r.do(ada, "say", client.Fields{"text": "hello?"})
			ada.Row("sessionActors", stuck.Welcome.You, &bo)
			if i == 490 {
				want(r.t, "connected before 10 s", bo.Connected, true)
			}
		}
		want(r.t, "connected after 10 s", bo.Connected, false)
		want(r.t, "the pace", time.Since(began), time.Duration(ada.Drain-first)*tickPeriod)
		want(r.t, "the close", readUntilClose(ws), protocol.TooSlow)
	})
}

func TestAWelcomeMayTakeLongWhileItMoves(t *testing.T) {
	withHarness(t, func(r *harness) {
		ws := r.dial()
		send(ws, `{"type":"hello","protocol":1,"token":"0123456789012345678901","name":"Ada","invite":"the-invite"}`)
		_, welcome, err := ws.NextReader()
		check(r.t, err)
		time.Sleep(25 * time.Second)
		for err == nil {
			_, err = welcome.Read(make([]byte, 1024))
		}
		for range 60 {
			_, _, err := ws.ReadMessage()
			check(r.t, err)
		}
	})
}

func TestStrangersWhoNeverSayHelloKeepNobodyOut(t *testing.T) {
	withHarness(t, func(r *harness) {
		ada, _ := r.join("Ada")
		oldest, began := r.dial(), time.Now()
		for range 400 {
			r.dial()
		}
		want(r.t, "the close", readUntilClose(oldest).Code, websocket.CloseAbnormalClosure)
		want(r.t, "the oldest goes at once", time.Since(began), 0)

		// Silent connections also cannot evict a new player whose admission is waiting for the disk.
		r.onSync(func() error { time.Sleep(time.Second); return nil })
		bo := r.dial()
		send(bo, `{"type":"hello","protocol":1,"token":"0123456789012345678901","name":"Bo","invite":"the-invite"}`)
		synctest.Wait()
		for range 400 {
			r.dial()
		}
		_, _, err := bo.ReadMessage()
		check(r.t, err)
		r.do(ada, "say", client.Fields{"text": "still here"})
	})
}

func TestAMirrorEqualsAFreshWelcomeWhileEveryoneWalks(t *testing.T) {
	withHarness(t, func(r *harness) {
		ada, _ := r.join("Ada")
		for i := range 8 {
			r.do(ada, "move", client.Fields{"dx": 100 - 30*i%200, "dy": 7 * i})
			time.Sleep(3 * tickPeriod)
			bo := r.rename("Bo", fmt.Sprint("Bo", i))
			check(r.t, ada.Until(r.t.Context(), func() bool { return ada.Drain >= bo.Drain }))
			hers, his := ada.Tables(), bo.Tables()
			want(r.t, "bags seen", len(hers["carries"])+len(his["carries"]), 2)
			delete(hers, "carries")
			delete(his, "carries")
			want(r.t, "the difference", cmp.Diff(hers, his), "")
		}
	})
}

func TestOnePlayerCannotSayMoreThanASlowLineCarries(t *testing.T) {
	withHarness(t, func(r *harness) {
		ada, _ := r.join("Ada")
		accepted := 0
		for i := range 10 * protocol.TickRate {
			if i%100 == 99 {
				ada, _ = r.join("Ada") // rejoining does not reset the chat limit
			}
			if result, _ := ada.Do("say", client.Fields{"text": strings.Repeat("\x01", 500)}); result.OK {
				accepted += 3000
			}
		}
		want(r.t, fmt.Sprint(accepted, " bytes in 10 s"), 800<<10 < accepted && accepted < 970<<10, true)
	})
}
