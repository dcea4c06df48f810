// Package protocol defines the messages and codes that pass between clients, the
// network and the rules. docs/clients/protocol.md describes them for client authors.
package protocol

import "github.com/go-json-experiment/json/jsontext"

const (
	// Version is the protocol that this build speaks.
	Version = 1
	// TickRate is the number of drains in a second.
	TickRate = 50
	// MaxMessageBytes is the most that a client may send in one message.
	MaxMessageBytes = 8 << 10
)

// A ConnectionID names one connection. It is unique, even across runs.
type ConnectionID string

// Tables maps a table's id and a row's key to the row.
type Tables map[string]map[string]jsontext.Value

// Progress is the part that a welcome and a tick have in common.
type Progress struct {
	Drain       int64 `json:"drain"`
	Durable     int64 `json:"durable"`
	T           int64 `json:"t"`
	SaveFailing bool  `json:"saveFailing,omitzero"`
}

// A Welcome answers a hello that was accepted.
type Welcome struct {
	Type         string       `json:"type"`
	Protocol     int64        `json:"protocol"`
	Server       string       `json:"server"`
	RunID        string       `json:"runId"`
	Restored     bool         `json:"restored,omitzero"` // the run began with a live restore
	Compact      bool         `json:"compact,omitzero"`  // the connection has the compact form
	ConnectionID ConnectionID `json:"connectionId"`
	You          string       `json:"you"`
	Progress
	TickRate int64          `json:"tickRate"`
	Content  jsontext.Value `json:"content"`
	Chat     []ChatLine     `json:"chat,omitzero"`
	Snapshot Snapshot       `json:"snapshot"`
}

// A ChatLine was said before a client joined. The host's lines have no By and no Name.
type ChatLine struct {
	T    int64  `json:"t"`
	By   string `json:"by,omitzero"`
	Name string `json:"name,omitzero"`
	Text string `json:"text"`
}

// A Closing tells a client more than fits in the close frame that follows it.
type Closing struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// A Snapshot is the world as one player may see it.
type Snapshot struct {
	WorldID       string         `json:"worldId"`
	WorldName     string         `json:"worldName"`
	WorldSeed     uint64         `json:"worldSeed,string"`
	ConfigVersion int64          `json:"configVersion"`
	Tide          jsontext.Value `json:"tide"`
	Tables        Tables         `json:"tables,omitzero"`
}

// A Tick is the message that tells one client the results of one drain.
type Tick struct {
	Type string `json:"type"`
	Progress
	Events  []Event  `json:"events,omitzero"`
	Changes Tables   `json:"changes,omitzero"`
	Results []Result `json:"results,omitzero"`
}

// A Result answers one command.
type Result struct {
	Seq         int64   `json:"seq"`
	OK          bool    `json:"ok"`
	InstanceID  string  `json:"instanceId,omitzero"`
	InstanceTag string  `json:"instanceTag,omitzero"`
	Error       Refusal `json:"error,omitzero"`
	Message     string  `json:"message,omitzero"`
}

// IsPlain reports whether the result says no more than that the command has succeeded.
func (r *Result) IsPlain() bool { return *r == Result{Seq: r.Seq, OK: true} }

// An Event is for presentation only. The tables hold all of the state.
type Event struct {
	Type        EventType `json:"type"`
	By          string    `json:"by,omitzero"`
	Player      string    `json:"player,omitzero"`
	Docking     string    `json:"docking,omitzero"`
	TemplateID  string    `json:"templateId,omitzero"`
	NodeID      string    `json:"nodeId,omitzero"`
	RecipeID    string    `json:"recipeId,omitzero"`
	ItemID      string    `json:"itemId,omitzero"`
	Count       int64     `json:"count,omitzero"`
	InstanceID  string    `json:"instanceId,omitzero"`
	StructureID string    `json:"structureId,omitzero"`
	Enemy       int64     `json:"enemy,omitzero"`
	Damage      int64     `json:"damage,omitzero"`
	Text        string    `json:"text,omitzero"`
}
