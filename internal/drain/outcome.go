package drain

import "driftlands/internal/protocol"

// An Outcome is what happened in one drain, apart from the rows that changed.
type Outcome struct {
	T        int64 // the world's time, in Unix seconds
	Idle     bool  // nobody was playing and nothing came in, so only the tide can have changed anything
	Events   []protocol.Event
	Told     []To[protocol.Event] // events for one connection only
	Results  []To[protocol.Result]
	Welcomed []protocol.ConnectionID
	Closed   []To[protocol.Close]

	Activity []Entry
	Scripts  []ScriptMessage

	// For the metrics: how the players' commands ended.
	Succeeded int
	Refused   []protocol.Refusal
}

// A ScriptMessage is a line that a script has printed, or the first failure at some place in it.
type ScriptMessage struct {
	Pack, Text string
	IsFailure  bool
}

// To addresses a message to one connection.
type To[M any] struct {
	Connection protocol.ConnectionID
	Message    M
}

// Durable says how much of the current run has been flushed to disk.
type Durable struct {
	Drain   int64 // every saved change up to this drain survives a power cut
	Flushes int64 // how many flushes have succeeded
	Failing bool  // the last flush failed, or the current flush seems to hang
}
