package game

import (
	"slices"
	"strings"
	"unicode"

	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
)

// interact is a player's command to use a structure that a script handles.
type interact struct {
	envelope
	InstanceID serial `json:"instanceId"`
}

func (c *interact) run(g *Game, p *player) protocol.Result {
	row, ok := g.structures.Get(c.InstanceID)
	kind := g.resolve(row.StructureID)
	switch {
	case !ok:
		return protocol.NotFound.With("There is no such structure.")
	case !slices.Contains(g.content.Interactive, kind):
		return protocol.NotUsable.With("It does nothing.")
	case !p.at.reaches(g.rules.FarReach, row.footprint()):
		return tooFar
	}
	g.tellScripts(scriptEvent{name: interactEvent, player: p.key, structure: c.InstanceID, kind: kind, fields: c})
	return done
}

// A chatCommand is a command that a script has added.
type chatCommand struct {
	*handler
	help        string
	isOperators bool
}

const helpCommand = "help"

// A ScriptCommand describes a command that a script has added.
type ScriptCommand struct {
	Name string `json:"name" show:"cohost"`
	Help string `json:"help" show:"cohost"`
	Pack string `json:"pack" show:"cohost"`
}

// ScriptCommands lists the operator's commands, or else the players'. It works on any goroutine.
func (g *Game) ScriptCommands(ofOperator bool) (all []ScriptCommand) {
	for name, c := range content.Sorted(g.scripts.commands) {
		if c.isOperators == ofOperator && g.scripts.states[c.pack.index] != nil {
			all = append(all, ScriptCommand{name, c.help, string(c.pack.prefix)})
		}
	}
	return all
}

// parseChatCommand returns "" for a line that is chat. It ignores the name's case, which a phone's keyboard may change.
func (g *Game) parseChatCommand(line chatText) (name, rest string) {
	text, ok := strings.CutPrefix(string(line), "/")
	if !ok {
		return "", ""
	}
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		text, rest = text[:i], strings.TrimSpace(text[i:])
	}
	name = strings.ToLower(text)
	if c := g.scripts.commands[name]; c != nil && !c.isOperators || name == helpCommand && g.ScriptCommands(false) != nil {
		return name, rest
	}
	return "", ""
}

// IsSpeech reports whether others may get to read an action: a line of chat, or text for a dialog, as for a sign.
// It works on any goroutine.
func (g *Game) IsSpeech(action Action) bool {
	c, _ := action.(playerCommand)
	switch c := c.command.(type) {
	case *say:
		name, _ := g.parseChatCommand(c.Text)
		return name == ""
	case *answer:
		return c.Text != ""
	}
	return false
}

func (g *Game) runChatCommand(p *player, name, text string) protocol.Result {
	if name != helpCommand {
		e := &scriptEvent{name: "command", player: p.key, details: textDetails{text}}
		return g.runForCommand(g.scripts.commands[name].handler, e, script.Writing)
	}
	var lines []string
	for _, c := range g.ScriptCommands(false) {
		lines = append(lines, strings.TrimSuffix("/"+c.Name+": "+c.Help, ": "))
	}
	help := strings.Join(lines, "\n")
	if !g.spendFuel(p.key, lineFuel+int64(len(help))) {
		return scriptsBusy
	}
	g.tell(p.key, help)
	return done
}

// RunCommand runs a command that a script has added for the operator.
type RunCommand struct {
	Name, Text string
	// Output is filled in by the drain with what the handler prints. Read it only after the result has arrived.
	Output *[]string
}

func (o RunCommand) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	r := &g.scripts
	known := g.ScriptCommands(true)
	if !slices.ContainsFunc(known, func(c ScriptCommand) bool { return c.Name == o.Name }) {
		return protocol.NotFound.With("no pack has a command %.40q for the operator", o.Name)
	}
	if err := chatText(o.Text).Check(); err != nil && o.Text != "" {
		return protocol.BadCommand.With("the text %v", err)
	}
	first := len(r.messages)
	result := g.payingFuel("", func() protocol.Result {
		return g.runForCommand(r.commands[o.Name].handler, &scriptEvent{name: "command", details: textDetails{o.Text}}, script.Writing)
	})
	for _, message := range r.messages[first:] {
		*o.Output = append(*o.Output, message.Text)
	}
	if result == scriptFailed {
		return protocol.ScriptFailed.With("the script has failed, so that did nothing; `driftlandsd status` says why")
	}
	return result
}
