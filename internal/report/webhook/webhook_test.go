package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// deliverAll answers posts in turn with "STATUS RETRY-AFTER" or "error", and then with 204.
func deliverAll(t *testing.T, events []Event, answers ...string) (posts []string, log string) {
	synctest.Test(t, func(*testing.T) {
		var lines strings.Builder
		h := New(Target{"http://127.0.0.1/the-secret", "", "home", DefaultTopics}, nil, zerolog.New(&lines))
		began := time.Now()
		h.client.Transport = transport(func(r *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(r.Body)
			posts = append(posts, fmt.Sprint(time.Since(began), " ", strings.Split(string(body), `"`)[3]))
			response := &http.Response{StatusCode: 204, Body: http.NoBody}
			after := ""
			if len(posts) <= len(answers) {
				if n, _ := fmt.Sscan(answers[len(posts)-1], &response.StatusCode, &after); n == 0 {
					return nil, errors.New("no route")
				}
			}
			response.Header = http.Header{"Retry-After": {after}}
			return response, nil
		})
		for _, e := range events {
			h.Send(e)
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		h.Run(ctx)
		log = lines.String()
	})
	return posts, log
}

func TestRetryAfterIsObeyedAndOnlyTemporaryFailuresAreRetried(t *testing.T) {
	for answers, want := range map[string]string{
		"429 2.5":                 "[0s started 2.5s started 2.5s stopped]",
		"429 600":                 "[0s started]",
		"500,error":               "[0s started 1s started 3s started 3s stopped]",
		"404":                     "[0s started 0s stopped]",
		"error,error,error,error": "[0s started 1s started 3s started 7s started 15s started 15s stopped]",
	} {
		posts, log := deliverAll(t, []Event{{Kind: Started}, {Kind: Stopped}}, strings.Split(answers, ",")...)
		if fmt.Sprint(posts) != want || strings.Contains(log, "secret") {
			t.Errorf("%s: %v\n%s", answers, posts, log)
		}
	}
}

func TestAFloodOfJoinsIsBoundedAndCrowdsOutNoServerEvent(t *testing.T) {
	var events []Event
	for range 1000 {
		events = append(events, Event{Kind: Joined, Player: "a"})
	}
	posts, log := deliverAll(t, append(events, Event{Kind: "saveFailing"}))
	if len(posts) != queueLength+1 || posts[0] != "0s saveFailing" || !strings.Contains(log, `"events":936`) {
		t.Error(len(posts), posts[0], log)
	}
}

func TestAReturnWithinAMinutePostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var posts []string
		h := New(Target{"http://127.0.0.1/", "", "home", DefaultTopics}, nil, zerolog.Nop())
		began := time.Now()
		h.client.Transport = transport(func(r *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(r.Body)
			posts = append(posts, fmt.Sprint(time.Since(began), " ", strings.Split(string(body), `"`)[3]))
			return &http.Response{StatusCode: 204, Body: http.NoBody}, nil
		})
		sendAt := func(secs time.Duration, kind Kind, player string) {
			time.AfterFunc(secs*time.Second, func() { h.Send(Event{Kind: kind, Player: player}) })
		}
		sendAt(0, Joined, "ada")
		for i := range time.Duration(8) {
			sendAt(1+2*i, Left, "ada")
			sendAt(2+2*i, Joined, "ada")
		}
		sendAt(20, Left, "ada")
		sendAt(79, Joined, "ada")
		sendAt(100, Left, "ada")
		sendAt(110, Joined, "bo")
		sendAt(170, Joined, "ada")
		sendAt(175, Left, "bo") // the server stops before that minute is over

		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
		defer cancel()
		h.Run(ctx)
		if fmt.Sprint(posts) != "[0s joined 1m50s joined 2m40s left 2m50s joined 3m0s left]" {
			t.Error(posts)
		}
	})
}

func TestANameCanNeitherPingNorBeMarkup(t *testing.T) {
	e := Event{Kind: Joined, Name: "@everyone <!here> *[a](b)*"}
	for address, wants := range map[string][]string{
		"https://discord.com/api/webhooks/1/x": {
			`"\\@` + "\u200b" + `everyone \\<\\!here\\> \\*\\[a\\]\\(b\\)\\* joined"`,
			`"allowed_mentions":{"parse":[]}`,
		},
		"https://hooks.slack.com/services/x": {
			"@\u200beveryone &lt;!here&gt; *[a](b)* joined", `"mrkdwn":false`, `"plain_text"`,
		},
		"https://notdiscord.com/": {`"event":"joined"`, `"name":"@everyone <!here> *[a](b)*"`},
	} {
		for _, want := range wants {
			if body := string(e.body(formatOf(address))); !strings.Contains(body, want) {
				t.Errorf("no %s in %s", want, body)
			}
		}
	}
}

func TestChatStaysTextOnOneLine(t *testing.T) {
	e := Event{Kind: Said, Player: "a", Name: "TEXT", Text: "<@1> https://a.b/c\n# NAME\u2028`x`"}
	for format, wants := range map[string][]string{
		"discord": {
			`"TEXT said: \\<\\@` + "\u200b" + `1\\> https\\:\\/\\/a\\.b\\/c \\# NAME ` + "\\\\`x\\\\`\"",
			`"flags":4`,
		},
		"slack": {
			"\"TEXT said: &lt;@\u200b1&gt; https://a.b/c # NAME `x`\"", `"unfurl_links":false`, `"unfurl_media":false`,
		},
		"json": {`"text":"<@1> https://a.b/c\n# NAME`},
	} {
		for _, want := range wants {
			if body := string(e.body(format)); !strings.Contains(body, want) {
				t.Errorf("no %s in %s", want, body)
			}
		}
	}
}

func TestTheLongestChatFitsInOnePost(t *testing.T) {
	const discordLimit, slackLimit = 2000, 3000
	for _, c := range []string{"@", "&"} {
		e := Event{Kind: Said, Player: "a", World: strings.Repeat(c, 64), Name: strings.Repeat(c, 32), Text: strings.Repeat(c, 500)}
		var discord, slack struct{ Content, Text string }
		err := errors.Join(json.Unmarshal(e.body("discord"), &discord), json.Unmarshal(e.body("slack"), &slack))
		if err != nil || len([]rune(discord.Content)) > discordLimit || len([]rune(slack.Text)) > slackLimit {
			t.Error(err, discord, slack)
		}
	}
}

func TestAFloodOfChatCrowdsOutNoOtherEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeService("http://127.0.0.1/", 0, answer{})
		s.hook.topics = []Topic{Health, Joins, Chat}
		announcements := slices.Repeat([]Event{{Kind: Said}}, 1000)
		s.run(append(announcements, Event{Kind: Joined, Player: "a"}, Event{Kind: "saveFailing"})...)
		if len(s.posts[Said]) != queueLength || len(s.posts[Joined]) != 1 || len(s.posts["saveFailing"]) != 1 {
			t.Error(s.posts)
		}
	})
}

func TestByDefaultTheWebhookPostsNeitherChatNorTides(t *testing.T) {
	events := []Event{{Kind: "saveFailing"}}
	for _, d := range Kinds {
		events = append(events, Event{Kind: d.Kind})
	}
	const want = "[0s saveFailing 0s started 0s reloaded 0s restored 0s stopped 0s stoppedUnsaved 0s addressChanged 0s joined 1m0s left]"
	if posts, _ := deliverAll(t, events); fmt.Sprint(posts) != want {
		t.Error(posts)
	}
}
