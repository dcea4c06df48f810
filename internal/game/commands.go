package game

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/protocol"
)

// A command may refuse after it has written: its transaction is then rolled back, with its changes to the player.
type command interface {
	name() string
	run(*Game, *player) protocol.Result
}

// commands lists what players can do. A command's fields are its wire format.
var commands = map[string]func() command{
	"move":     func() command { return new(move) },
	"say":      func() command { return new(say) },
	"harvest":  func() command { return new(harvest) },
	"craft":    func() command { return &craft{Count: 1} },
	"repair":   func() command { return new(repair) },
	"equip":    func() command { return new(equip) },
	"unequip":  func() command { return new(unequip) },
	"store":    func() command { return new(store) },
	"take":     func() command { return new(take) },
	"discard":  func() command { return new(discard) },
	"place":    func() command { return new(place) },
	"demolish": func() command { return new(demolish) },
	"attack":   func() command { return new(attack) },
	"revive":   func() command { return new(revive) },
	"use":      func() command { return new(use) },
	"interact": func() command { return new(interact) },
	"answer":   func() command { return new(answer) },
}

// CommandNames lists the type of every command.
func CommandNames() []string { return slices.Sorted(maps.Keys(commands)) }

// envelope is embedded in every command.
type envelope struct {
	Type string `json:"type"`
	Seq  int64  `json:"seq,omitzero" min:"1"`
}

func (e *envelope) name() string { return e.Type }

// The results that several commands share.
var (
	done           = protocol.Result{OK: true}
	tooFar         = protocol.OutOfReach.With("That is too far away.")
	tooSoon        = protocol.CoolingDown.With("Not so fast.")
	bagFull        = protocol.BagFull.With("Your bag has no room for that.")
	youAreDown     = protocol.Downed.With("You are down. Call a friend to help you up.")
	notDocked      = protocol.NotDocked.With("That land is not here.")
	notEmpty       = protocol.NotEmpty.With("Empty it first.")
	someoneIsThere = protocol.Occupied.With("Someone is standing there.")
	noMoreIDs      = protocol.WorldFull.With("This world has used up its ids.")
)

// Decode turns a message of the given type into an action for Step: a command,
// or the refusal of one. It is pure, and runs off the loop. It may overwrite message.
func Decode(kind string, message []byte) Action {
	newCommand, ok := commands[kind]
	if !ok {
		return Answered{protocol.BadCommand.With("there is no command %.40q", kind)}
	}
	c := newCommand()
	if jsonfile.Decode(message, c) == nil {
		return playerCommand{c}
	}
	// Some game engines write every 3 as 3.0.
	text := jsontext.Value(message)
	_ = text.Format(jsontext.CanonicalizeRawFloats(true)) // if this fails, Decode reports the mistake
	if err := jsonfile.Decode(text, c); err != nil {
		return Answered{protocol.BadCommand.With("%.200s", err)}
	}
	return playerCommand{c}
}
