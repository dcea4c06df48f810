package webhook

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"driftlands/internal/base/jsonfile"
)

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

// oneLine keeps a player from starting a line that seems to be the server's.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

// chatMessage returns the event for a chat channel. It passes all but its own words through escapeMarkup.
func (e Event) chatMessage(escapeMarkup func(string) string) string {
	escape := func(text string) string { return escapeMarkup(noMentions.Replace(oneLine(text))) }
	text := e.message(escape)
	if e.Detail != "" {
		text += ": " + escape(e.Detail)
	}
	if e.World != "" {
		text = escape(e.World) + ": " + text
	}
	return text
}

func (e Event) body(format string) []byte {
	type object = map[string]any
	switch format {
	case "discord":
		const suppressEmbeds = 4
		text := e.chatMessage(func(text string) string { return punctuation.ReplaceAllString(text, `\$0`) })
		return jsonfile.Encode(object{
			"content":          text,
			"allowed_mentions": object{"parse": []string{}},
			"flags":            suppressEmbeds,
		})
	case "slack":
		// Slack turns URLs into links everywhere except in a plain_text block.
		text := e.chatMessage(slackEscapes.Replace)
		block := object{"type": "section", "text": object{"type": "plain_text", "text": text, "emoji": false}}
		return jsonfile.Encode(object{
			"text":         text,
			"mrkdwn":       false,
			"blocks":       []object{block},
			"unfurl_links": false,
			"unfurl_media": false,
		})
	}
	return jsonfile.Encode(e)
}
