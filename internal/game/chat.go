package game

import (
	"slices"
	"strings"
	"unicode/utf8"

	"driftlands/internal/drain"
	"driftlands/internal/protocol"
)

// A chatText is one line of chat.
type chatText string

func (t chatText) Check() error {
	return errorUnless(t != "" && utf8.RuneCountInString(string(t)) <= 500, "must have 1 to 500 characters")
}

// say is a player's command to send a line of chat.
type say struct {
	envelope
	Text chatText `json:"text"`
}

func (c *say) run(g *Game, p *player) protocol.Result {
	if name, text := g.parseChatCommand(c.Text); name != "" {
		return g.runChatCommand(p, name, text)
	}
	row, _ := g.players.Get(p.key)
	g.emit(protocol.Event{Type: protocol.Said, By: string(p.key), Text: string(c.Text)})
	g.recordChat(drain.Entry{Player: string(p.key), Name: string(row.Name), Detail: string(c.Text)})
	return done
}

// recordChat gives the entry no position, so chat causes no flush, and no restore hides it.
func (g *Game) recordChat(e drain.Entry) {
	e.T = g.t
	e.Action = drain.Said
	g.outcome.Activity = append(g.outcome.Activity, e)
}

// Announce sends a chat message that has no sender.
type Announce struct {
	Text string
	// By is for the activity log. A line without it, such as one of a countdown, is not kept.
	By string
}

func (o Announce) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	if err := chatText(o.Text).Check(); err != nil {
		return protocol.BadCommand.With("the text %v", err)
	}
	if strings.TrimFunc(o.Text, protocol.IsBlank) == "" {
		return protocol.BadCommand.With("the text cannot be blank")
	}
	g.emit(protocol.Event{Type: protocol.Said, Text: o.Text})
	if o.By != "" {
		g.recordChat(drain.Entry{By: o.By, Detail: o.Text})
	}
	return done
}

// Tell sends a line to one player, if they are online.
type Tell struct{ Player, Text string }

func (o Tell) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	g.tell(playerKey(o.Player), o.Text)
	return done
}

// TellEveryone sends a line to each player who is online. Unlike chat, it goes nowhere else.
type TellEveryone struct{ Text string }

func (o TellEveryone) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	for _, p := range g.roster.online {
		g.tell(p.key, o.Text)
	}
	return done
}

func (g *Game) tell(key playerKey, text string) {
	p := g.roster.byKey[key]
	if p == nil || p.connection == "" {
		return
	}
	told := drain.To[protocol.Event]{Connection: p.connection, Message: protocol.Event{Type: protocol.Told, Text: text}}
	if slices.Contains(g.outcome.Welcomed, p.connection) { // a welcome has no events
		g.toldAfterWelcome = append(g.toldAfterWelcome, told)
	} else {
		g.outcome.Told = append(g.outcome.Told, told)
	}
}
