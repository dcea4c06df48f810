package webhook

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"driftlands/internal/base/jsonfile"
)

// A Kind is what happened.
type Kind string

// The kinds that are not the alarm of a health check.
const (
	Started        Kind = "started"
	Reloaded       Kind = "reloaded"
	Restored       Kind = "restored"
	Stopped        Kind = "stopped"
	StoppedUnsaved Kind = "stoppedUnsaved"
	AddressChanged Kind = "addressChanged"
	Joined         Kind = "joined"
	Left           Kind = "left"
)

// Sentences are what a chat channel is told of those kinds. A player's name may go in front.
var Sentences = map[Kind]string{
	Started:        "the server has started",
	Reloaded:       "the server has reloaded its settings",
	Restored:       "the world was taken back to a snapshot",
	Stopped:        "the server has stopped with everything saved",
	StoppedUnsaved: "the server has stopped after a failure and may have lost the last changes",
	AddressChanged: "the server's address has changed",
	Joined:         " joined",
	Left:           " left",
}

// An Event is also the body of the json format. Send fills in T and World.
type Event struct {
	Kind   Kind   `json:"event"`
	T      int64  `json:"t"`
	World  string `json:"world"`
	Player string `json:"player,omitzero"`
	Name   string `json:"name,omitzero"`
	// Detail is a reason in plain words, which may come from a router or a certificate authority.
	Detail string `json:"detail,omitzero"`
	// Sentence is for a kind that Sentences lacks.
	Sentence string `json:"-"`
}

// isPlayerEvent reports whether the event is a join or a leave.
func (e Event) isPlayerEvent() bool { return e.Player != "" }

func formatOf(address string) string {
	u, _ := url.Parse(address) // it has been checked
	switch {
	case isDiscord(u):
		return "discord"
	case strings.EqualFold(u.Hostname(), "hooks.slack.com"):
		return "slack"
	}
	return "json"
}

var (
	punctuation = regexp.MustCompile(`[[:punct:]]`)
	// A zero-width space breaks a mention, even for a reader that ignores the flags.
	noMentions   = strings.NewReplacer("@", "@\u200b")
	slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// sentence returns the event as a chat message. It passes the names and the detail through escape.
func (e Event) sentence(escape func(string) string) string {
	text := escape(noMentions.Replace(e.Name)) + cmp.Or(e.Sentence, Sentences[e.Kind])
	if e.Detail != "" {
		text += ": " + escape(noMentions.Replace(e.Detail))
	}
	if e.World != "" {
		text = escape(noMentions.Replace(e.World)) + ": " + text
	}
	return text
}

func (e Event) body(format string) []byte {
	type object = map[string]any
	switch format {
	case "discord":
		const suppressEmbeds = 4
		text := e.sentence(func(name string) string { return punctuation.ReplaceAllString(name, `\$0`) })
		return jsonfile.Encode(object{
			"content":          text,
			"allowed_mentions": object{"parse": []string{}},
			"flags":            suppressEmbeds,
		})
	case "slack":
		// Slack turns URLs into links everywhere except in a plain_text block.
		text := e.sentence(slackEscapes.Replace)
		block := object{"type": "section", "text": object{"type": "plain_text", "text": text, "emoji": false}}
		return jsonfile.Encode(object{"text": text, "mrkdwn": false, "blocks": []object{block}})
	}
	return jsonfile.Encode(e)
}
