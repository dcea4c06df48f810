package webhook

import (
	"cmp"
	"slices"
	"strings"
)

// A Kind is what happened.
type Kind string

// The kinds that are not the alarm of a health check. Those that come from the game have the protocol's names.
const (
	Started        Kind = "started"
	Reloaded       Kind = "reloaded"
	Restored       Kind = "restored"
	Stopped        Kind = "stopped"
	StoppedUnsaved Kind = "stoppedUnsaved"
	AddressChanged Kind = "addressChanged"
	HealthChanged  Kind = "healthChanged"
	Joined         Kind = "joined"
	Left           Kind = "left"
	Said           Kind = "said"
	LandDocked     Kind = "landDocked"
	LandLeaving    Kind = "landLeaving"
	LandDeparted   Kind = "landDeparted"
	LandDiscovered Kind = "landDiscovered"
)

// A Topic is a group of kinds, by which the setting webhookEvents chooses what is posted.
type Topic string

// The topics.
const (
	Server      Topic = "server"
	Health      Topic = "health"
	Joins       Topic = "joins"
	Chat        Topic = "chat"
	Tides       Topic = "tides"
	Discoveries Topic = "discoveries"
)

// DefaultTopics are posted unless the operator has chosen others.
var DefaultTopics = []Topic{Server, Health, Joins}

// A Description is a row of Kinds.
type Description struct {
	Kind  Kind
	Topic Topic // "" for a kind that only the event stream has
	// Sentence is what a chat channel is told. NAME, LAND and TEXT stand for those fields of the event.
	Sentence string
}

// Kinds is the one list of events, for the webhook and the event stream. The health checks add their alarms to it.
var Kinds = []Description{
	{Started, Server, "the server has started"},
	{Reloaded, Server, "the server has reloaded its settings"},
	{Restored, Server, "the world was taken back to a snapshot"},
	{Stopped, Server, "the server has stopped with everything saved"},
	{StoppedUnsaved, Server, "the server has stopped after a failure and may have lost the last changes"},
	{AddressChanged, Server, "the server's address has changed"},
	{Joined, Joins, "NAME joined"},
	{Left, Joins, "NAME left"},
	{Said, Chat, "NAME said: TEXT"},
	{LandDocked, Tides, "LAND has docked"},
	{LandLeaving, Tides, "LAND is about to leave"},
	{LandDeparted, Tides, "LAND has departed"},
	{LandDiscovered, Discoveries, "NAME discovered LAND"},
	{HealthChanged, "", "the server's health has changed"},
}

// announcement is the sentence for chat that no player said.
const announcement = "announcement: TEXT"

// An Event is also the body of the json format. Send fills in T and World.
type Event struct {
	Kind   Kind   `json:"event"`
	T      int64  `json:"t"`
	World  string `json:"world"`
	Player string `json:"player,omitzero"`
	Name   string `json:"name,omitzero"`
	// Text is a line of chat. It may hold an invite, which whoever sends it on must hide: the loop cannot.
	Text string `json:"text,omitzero"`
	// Land is the name of a land, whose id is TemplateID.
	Land       string `json:"land,omitzero"`
	TemplateID string `json:"templateId,omitzero"`
	// Detail is a reason in plain words, which may come from a router or a certificate authority.
	Detail string `json:"detail,omitzero"`
	// Sentence is for an alarm, whose kind is not in Kinds.
	Sentence string `json:"-"`
	// Failing is for HealthChanged. It has the names of the checks that find a problem.
	Failing []string `json:"-"`
}

func (e Event) description() Description {
	if i := slices.IndexFunc(Kinds, func(d Description) bool { return d.Kind == e.Kind }); i >= 0 {
		return Kinds[i]
	}
	return Description{e.Kind, Health, e.Sentence}
}

// isGameEvent reports whether the event comes from play, so that there may be a flood of them.
func (e Event) isGameEvent() bool {
	topic := e.description().Topic
	return topic != Server && topic != Health
}

// Message returns the event's sentence on one line, without the world's name and the detail.
func (e Event) Message() string { return e.message(oneLine) }

// message passes the names and the text through escape.
func (e Event) message(escape func(string) string) string {
	sentence := e.description().Sentence
	if e.Kind == Said && e.Player == "" {
		sentence = announcement
	}
	land := cmp.Or(e.Land, e.TemplateID)
	return strings.NewReplacer("NAME", escape(e.Name), "LAND", escape(land), "TEXT", escape(e.Text)).Replace(sentence)
}
