package scenario

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

type fields = map[string]any

var commandForms = []Form{
	{"WHO say TEXT...", "Sends a line of chat, or a command such as `/home`", (*Runner).say},
	{"WHO place KIND X Y [TURNS]", "Builds a structure, and pays for it", func(r *Runner, a args) error {
		return r.send(a.who, "place", fields{"structureId": a.word, "x": a.numbers[0], "y": a.numbers[1], "rotation": a.number(2, 0)})
	}},
	{"WHO interact STRUCTURE", "Uses it", atStructure("interact")},
	{"WHO demolish STRUCTURE", "Takes it down", atStructure("demolish")},
	{"WHO store STRUCTURE ITEM", "Puts items in a container", withItems("store")},
	{"WHO take STRUCTURE ITEM", "Takes items out of it", withItems("take")},
	{"WHO discard ITEM", "Destroys items", withItems("discard")},
	{"WHO use ID", "Eats or applies an item", func(r *Runner, a args) error { return r.send(a.who, "use", fields{"itemId": a.word}) }},
	{"WHO craft RECIPE [N]", "Crafts", func(r *Runner, a args) error {
		return r.send(a.who, "craft", fields{"recipeId": a.word, "count": a.number(0, 1)})
	}},
	{"WHO harvest KIND", "Goes to the least harvested node of this kind on a docked land, and hits it once", (*Runner).harvest},
	{"WHO attack KIND", "Goes to the first enemy of this kind, and hits it once", (*Runner).attack},
	{"WHO fight KIND [FOOD...]", "Attacks until no enemy of this kind is left, and eats the food at half health or less. " +
		"It is refused once they are down", (*Runner).fight},
	{"WHO answer BUTTON...", "Presses a button of their open dialog, by its caption or its index. " +
		"What they type follows a bar: `ada answer OK | Keep out`", (*Runner).answer},
	{"WHO close", "Closes their dialog without an answer", func(r *Runner, a args) error {
		return r.send(a.who, "answer", fields{"dialog": r.dialog(a.who).ID, "button": -1})
	}},
}

var jsonMember = regexp.MustCompile(`^"\w+"\s*:`)

// command takes a command in one of its forms, or with the protocol's fields.
func (r *Runner) command(who, text string) error {
	kind, rest := cutWord(text)
	kind = strings.ToLower(kind)
	if jsonMember.MatchString(rest) {
		return refusalOf(r.world.Command(who, kind, fmt.Appendf(nil, `{"type":%q,"seq":1,%s}`, kind, rest)))
	}
	form, ok := find(commandForms, kind)
	switch {
	case kind == "":
		return fmt.Errorf("a command is missing, as in: %s say /home", who)
	case !ok && rest == "":
		return r.send(who, kind, fields{})
	case !ok:
		return unknown("a command with a short form", kind, commandForms)
	}
	return r.runForm(form, who+" "+rest)
}

func (r *Runner) send(who, kind string, f fields) error {
	f["type"] = kind
	return refusalOf(r.world.Command(who, kind, jsonfile.Encode(f)))
}

func (r *Runner) say(a args) error {
	first := len(r.world.Events())
	err := r.send(a.who, "say", fields{"text": a.text})
	isChat := func(e protocol.Event) bool { return e.Type == protocol.Said && e.By != "" }
	if strings.HasPrefix(a.text, "/") && slices.ContainsFunc(r.world.Events()[first:], isChat) {
		return errors.New("no pack has that command, so the line went to the chat")
	}
	return err
}

func atStructure(kind string) func(*Runner, args) error {
	return func(r *Runner, a args) error { return r.send(a.who, kind, fields{"instanceId": a.structure}) }
}

func withItems(kind string) func(*Runner, args) error {
	return func(r *Runner, a args) error {
		f := fields{"itemId": a.items[0].ItemID, "count": a.items[0].Count}
		if a.items[0].Tag != "" {
			f["instanceTag"] = a.items[0].Tag
		}
		if a.structure != "" {
			f["container"] = "s" + a.structure
		}
		return r.send(a.who, kind, f)
	}
}

func (r *Runner) dialog(who string) dialogRow {
	return decode[dialogRow](r.row("dialogs", r.world.Key(who)))
}

func (r *Runner) answer(a args) error {
	dialog := r.dialog(a.who)
	caption, typed, _ := strings.Cut(a.text, "|")
	caption = strings.TrimSpace(caption)
	button := slices.IndexFunc(dialog.Buttons, func(b string) bool { return matches(caption, b) })
	if index, err := strconv.Atoi(caption); err == nil && button < 0 {
		button = index
	}
	switch {
	case dialog.ID == "":
		return fmt.Errorf("%s has no dialog open", a.who)
	case button < 0:
		return fmt.Errorf("the dialog has no button %.40q; it has %q, and what is typed follows a |", caption, dialog.Buttons)
	}
	return r.send(a.who, "answer", fields{"dialog": dialog.ID, "button": button, "text": strings.TrimSpace(typed)})
}

// goTo takes a point in the protocol's units.
func (r *Runner) goTo(who string, x, y int64) error {
	const tileUnits = 100
	tileOf := func(n int64) int64 { return (n - (n%tileUnits+tileUnits)%tileUnits) / tileUnits }
	return r.world.Teleport(who, content.Tile{X: tileOf(x), Y: tileOf(y)})
}

func (r *Runner) harvest(a args) error {
	type node struct {
		Kind string `json:"nodeType"`
		X    int64  `json:"x"`
		Y    int64  `json:"y"`
	}
	type land struct {
		Docking string          `json:"docking"`
		Nodes   map[string]node `json:"nodes"`
	}
	var best node
	var command fields
	var fewest int64
	for _, l := range all[land](r, "lands") {
		for id, n := range content.Sorted(l.Nodes) {
			hits := decode[map[string]int64](r.row("harvestDiffs", l.Docking+":"+id))["hits"]
			if n.Kind == a.word && (command == nil || hits < fewest) {
				best, fewest, command = n, hits, fields{"docking": l.Docking, "nodeId": id}
			}
		}
	}
	if command == nil {
		return fmt.Errorf("no docked land has a node %.40q; choose the land with: land ID", a.word)
	}
	if err := r.goTo(a.who, best.X, best.Y); err != nil {
		return err
	}
	return r.send(a.who, "harvest", command)
}

func (r *Runner) attack(a args) error {
	for id, enemy := range all[fields](r, "enemies") {
		if enemy["enemyType"] != a.word {
			continue
		}
		motion := decode[[4]int64](r.row("motion", id))
		if err := r.goTo(a.who, motion[0], motion[1]); err != nil {
			return err
		}
		return r.send(a.who, "attack", fields{"target": decode[int64]([]byte(id))})
	}
	return noEnemyError(a.word)
}

type noEnemyError string

func (kind noEnemyError) Error() string {
	return fmt.Sprintf("no docked land has an enemy %.40q; choose the land with: land ID", string(kind))
}

// maxFightAttacks includes those that come too soon. It is about an hour's worth.
const maxFightAttacks = 100_000

func (r *Runner) fight(a args) error {
	type health struct {
		HP    int64 `json:"hp"`
		MaxHP int64 `json:"maxHp"`
	}
	for i := range maxFightAttacks {
		err := r.attack(a)
		if errors.Is(err, noEnemyError(a.word)) && i > 0 {
			return nil
		}
		if refused, _ := errors.AsType[refusal](err); err != nil && refused.code != string(protocol.CoolingDown) {
			return err
		}
		if h := decode[health](r.row("sessionActors", r.world.Key(a.who))); a.text != "" && 2*h.HP <= h.MaxHP {
			_ = r.send(a.who, "use", fields{"itemId": a.text}) // without food, the fight goes on
		}
	}
	return errors.New("the fight does not end")
}
