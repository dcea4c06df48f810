package protocol

// An Input is one entry of a drain.
type Input struct {
	Connection ConnectionID
	// Seq is that of a command, or 0 if nobody waits for a result.
	Seq int64
	// Action is a Join, a Leave, an operator's order, a command as the rules
	// decoded it, or the Result of a command that was refused before it was queued.
	Action any
}

// A Join asks for a place in the world for a player who has been admitted.
type Join struct {
	Player string
	Name   string // "" keeps the present one
	Resume ConnectionID
}

// A Leave says that a connection has ended.
type Leave struct{}

// An Outcome is what a drain has to tell, apart from its changed rows.
type Outcome struct {
	T        int64
	Events   []Event
	Results  []To[Result]
	Welcomed []ConnectionID
	Closed   []To[Close]

	// For the operator: how the commands ended, and what they destroyed.
	Succeeded int
	Refused   []Refusal
	Losses    []Loss
}

// A Loss is a structure that was demolished, or items that were discarded.
type Loss struct {
	Player, Name        string
	How, What, Instance string
	Count               int64
}

// To addresses a message to one connection.
type To[M any] struct {
	Connection ConnectionID
	Message    M
}
