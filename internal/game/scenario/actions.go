package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

var actionForms = []Form{
	{"join PLAYER [NAME...]", "Connects a player, who is called `PLAYER` in later lines. A new one stands at 0,0 with an empty bag", (*Runner).join},
	{"leave WHO", "Disconnects them", func(r *Runner, a args) error {
		r.world.Leave(a.who)
		r.online = slices.DeleteFunc(r.online, func(who string) bool { return who == a.who })
		return nil
	}},
	{"give WHO ITEMS...", "Puts items in their bag", (*Runner).give},
	{"teleport WHO X Y", "Moves them to a tile", func(r *Runner, a args) error {
		return r.world.Teleport(a.who, content.Tile{X: a.numbers[0], Y: a.numbers[1]})
	}},
	{"run COMMAND [TEXT...]", "Runs an operator's command", func(r *Runner, a args) error { return refusalOf(r.world.Run(a.word, a.text)) }},
	{"wait TIME", "Lets time pass. Each timer runs at its own second, and so do those that it sets. " +
		"Cooldowns, walking and enemies run for the first minute",
		func(r *Runner, a args) error { return r.world.Wait(a.numbers[0]) }},
	{"restart [TIME]", "Saves, and loads again after that time off. Players have to join again",
		func(r *Runner, a args) error { return r.restart(a.number(0, 0)) }},
	{"setting NAME VALUE...", "Changes a setting of the pack, and reloads. The value is JSON, or else plain text", func(r *Runner, a args) error {
		return r.reloadUnless(r.world.Set(a.word, jsonOf(a.text)))
	}},
	{"land ID", "Has the tide bring only this land, and reloads. One is then docked at the eastern pier", func(r *Runner, a args) error {
		return r.reloadUnless(r.world.OnlyLand(content.ID(a.word)))
	}},
	{"undo WHO", "Undoes all that they have done", func(r *Runner, a args) error {
		skipped, result := r.world.Undo(a.who)
		r.skipped = skipped
		return refusalOf(result)
	}},
	{"forget", "Skips all lines, prints and events so far", func(r *Runner, _ args) error {
		r.ForgetEvents()
		r.world.ForgetMessages(false)
		return nil
	}},
}

// A refusal is an answer of the game, which a line may expect.
type refusal struct{ code, text string }

func (r refusal) Error() string { return strings.TrimSuffix(r.code+": "+r.text, ": ") }

func refusalOf(result protocol.Result) error {
	if result.OK {
		return nil
	}
	return refusal{string(result.Error), result.Message}
}

// expectRefusal takes the error of an action, and what its line has after "!".
func (r *Runner) expectRefusal(err error, want string) error {
	got, isRefusal := errors.AsType[refusal](err)
	r.refusalText = got.text
	switch {
	case err != nil && !isRefusal:
		return err
	case want == got.code, isRefusal && matches(want, got.Error()):
		return nil
	}
	return Mismatch{cmp.Or(want, "success"), cmp.Or(got.Error(), "success")}
}

// ForgetEvents keeps later lines from seeing the events so far.
func (r *Runner) ForgetEvents() { r.forgotten = len(r.world.Events()) }

func (r *Runner) join(a args) error {
	if !playerName.MatchString(a.word) {
		return fmt.Errorf("%.40q cannot stand for a player; use up to 16 letters and digits, like ada", a.word)
	}
	who := strings.ToLower(a.word)
	if reason := r.world.Join(who, strings.Trim(cmp.Or(a.text, a.word), `"`)); reason != "" {
		return refusal{code: reason}
	}
	if !slices.Contains(r.online, who) {
		r.online = append(r.online, who)
	}
	return nil
}

func (r *Runner) give(a args) error {
	for _, items := range a.items {
		if err := r.world.Give(a.who, items.ItemID, items.Count); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) restart(secs int64) error {
	err := r.world.Restart(secs)
	r.online = nil
	r.ForgetEvents()
	return err
}

// reloadUnless restarts, and those who were online join again.
func (r *Runner) reloadUnless(err error) error {
	if err != nil {
		return err
	}
	online := r.online
	if err := r.restart(0); err != nil {
		return err
	}
	for _, who := range online {
		r.world.Join(who, "")
	}
	r.online = online
	return nil
}

// jsonOf returns text in its shortest form if it is JSON, and otherwise as a string.
func jsonOf(text string) []byte {
	if value := jsontext.Value(text); value.Canonicalize() == nil {
		return value
	}
	return jsonfile.Encode(text)
}
