package webhook

import (
	"net/url"
	"regexp"
	"strings"

	"driftlands/internal/base/jsonfile"
)

// A Kind is what happened.
type Kind string

// The kinds.
const (
	Started         Kind = "started"
	Reloaded        Kind = "reloaded"
	Restored        Kind = "restored"
	Stopped         Kind = "stopped"
	StoppedUnsaved  Kind = "stoppedUnsaved"
	BackupLoaded    Kind = "backupLoaded"
	SaveFailing     Kind = "saveFailing"
	SaveRecovered   Kind = "saveRecovered"
	BackupFailing   Kind = "backupFailing"
	BackupRecovered Kind = "backupRecovered"
	BackupDiverged  Kind = "backupDiverged"
	Joined          Kind = "joined"
	Left            Kind = "left"

	RouterFailing        Kind = "routerFailing"
	RouterRecovered      Kind = "routerRecovered"
	CertificateFailing   Kind = "certificateFailing"
	CertificateRecovered Kind = "certificateRecovered"
	CertificateEnding    Kind = "certificateEnding"
	AddressChanged       Kind = "addressChanged"
)

var sentences = map[Kind]string{
	Started:         "the server has started",
	Reloaded:        "the server has reloaded its settings",
	Restored:        "the world was taken back to a snapshot",
	Stopped:         "the server has stopped with everything saved",
	StoppedUnsaved:  "the server has stopped after a failure and may have lost the last changes",
	BackupLoaded:    "the save was damaged so a backup was loaded",
	SaveFailing:     "saves are failing and the host should run driftlandsd status",
	SaveRecovered:   "saves are working again",
	BackupFailing:   "backups are failing and the host should run driftlandsd status",
	BackupRecovered: "backups are working again",
	BackupDiverged:  "the backups hold play from another host and the host should run driftlandsd status",
	Joined:          " joined",
	Left:            " left",

	RouterFailing:        "the router's port is not open",
	RouterRecovered:      "the router's port is open again",
	CertificateFailing:   "there is a problem with HTTPS",
	CertificateRecovered: "the certificate is up to date again",
	CertificateEnding:    "HTTPS is about to stop working",
	AddressChanged:       "the server's address has changed",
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
	text := escape(noMentions.Replace(e.Name)) + sentences[e.Kind]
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
