// Package scenario is the language of the rules' scenarios and of packs' tests. It must not import game, whose own
// tests use it.
package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A World is what a scenario is played in. game.Stage has most of these methods, and describes them.
type World interface {
	Key(who string) string
	View() table.View
	Tile(who string) content.Tile
	CheckItem(item string) error
	Events() []protocol.Event
	Messages(failures bool) []string
	ForgetMessages(failures bool)

	Join(who, name string) (refusal string)
	Leave(who string)
	Command(who, kind string, message []byte) protocol.Result
	Run(name, text string) protocol.Result
	Give(who, item string, count int64) error
	Teleport(who string, to content.Tile) error
	Undo(who string) (skipped []string, result protocol.Result)
	Wait(secs int64) error
	Settle() error

	// Restart stops, saves, and loads so much later.
	Restart(secs int64) error
	// Set changes a setting of the pack under test, and OnlyLand the lands that the tide brings, from the next Restart on.
	Set(name string, value []byte) error
	OnlyLand(id content.ID) error
}

// A Runner plays one case.
type Runner struct {
	world World
	pack  string // the prefix of the pack under test

	online      []string
	read        map[string]int // how many of the world's events each kind of expectation has passed
	forgotten   int            // and how many all of them have
	refusalText string
	skipped     []string
}

// New returns a runner for a world that has just started.
func New(world World, pack string) *Runner {
	return &Runner{world: world, pack: pack, read: map[string]int{}}
}

// Play stops at the first line that fails. A script's failure that no line has expected is blamed on the line that caused it.
func (r *Runner) Play(c Case) (Line, error) {
	var cause Line
	for _, line := range c.Lines {
		if len(r.world.Messages(true)) == 0 {
			cause = line
		}
		err := r.Perform(line.Text)
		if failures := r.world.Messages(true); err != nil && len(failures) > 0 {
			return line, fmt.Errorf("%w\na script has failed: %s", err, failures[0])
		} else if err != nil {
			return line, err
		}
	}
	if failures := r.world.Messages(true); len(failures) > 0 {
		return cause, fmt.Errorf("a script has failed: %s", failures[0])
	}
	return Line{}, nil
}

// A Form is one kind of line.
type Form struct {
	// Usage is the line's word and its placeholders, which parse describes.
	Usage, Doc string
	run        func(*Runner, args) error
}

// Forms lists the lines that set the scene, the players' commands, and the expectations.
func Forms() (actions, commands, expectations []Form) {
	return actionForms, commandForms, expectationForms
}

func (f Form) word() string {
	word, _ := cutWord(strings.TrimPrefix(f.Usage, "WHO "))
	return word
}

func find(forms []Form, word string) (Form, bool) {
	i := slices.IndexFunc(forms, func(f Form) bool { return f.word() == word })
	if i < 0 {
		return Form{}, false
	}
	return forms[i], true
}

func unknown(what, word string, forms ...[]Form) error {
	words := map[string]bool{}
	for _, f := range slices.Concat(forms...) {
		words[f.word()] = true
	}
	return fmt.Errorf("%.40q is not %s%s", word, what, content.Suggest(word, words))
}

var (
	mention       = regexp.MustCompile(`\$[A-Za-z][A-Za-z0-9]*`)
	refusalSuffix = regexp.MustCompile(`\s+!\s+([A-Za-z]+(: .*)?)$`)
)

// Perform plays one line.
func (r *Runner) Perform(line string) error {
	line = mention.ReplaceAllStringFunc(strings.ToValidUTF8(line, "\uFFFD"), func(name string) string {
		if who, err := r.player(name[1:]); err == nil {
			return r.world.Key(who)
		}
		return name
	})
	word, rest := cutWord(line)
	if form, ok := find(expectationForms, strings.ToLower(word)); ok {
		return r.runForm(form, rest)
	}
	want := ""
	if match := refusalSuffix.FindStringSubmatch(line); match != nil {
		line, want = strings.TrimSuffix(line, match[0]), match[1]
	} else if strings.Contains(line, " ! ") {
		return errors.New(`after "!" comes the refusal's name, and then any text, as in "! denied: Not now"`)
	}
	err := r.act(cutWord(line))
	return cmp.Or(r.expectRefusal(err, want), r.world.Settle())
}

func (r *Runner) act(word, rest string) error {
	if form, ok := find(actionForms, strings.ToLower(word)); ok {
		return r.runForm(form, rest)
	}
	who, err := r.player(word)
	if err != nil {
		return unknown("the start of a line, or a player who has joined", word, actionForms, expectationForms)
	}
	return r.command(who, rest)
}

func (r *Runner) runForm(form Form, text string) error {
	a, err := r.parse(form, text)
	if err != nil {
		return err
	}
	return form.run(r, a)
}
