package game

import (
	"fmt"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
)

// maxMentionProblems keeps a script that is full of mistakes from taking long.
const maxMentionProblems = 20

// checkMentions finds the unknown ids and names that stand in a script as they are, before any handler gets to them.
func (l *scriptLoader) checkMentions(mentions []script.Mention, settings map[string]any) error {
	var problems []error
	found := 0
	for _, mention := range mentions {
		err := l.checkMention(mention, settings)
		if err == nil {
			continue
		}
		err = fmt.Errorf("%s: %w", mention.Place, err)
		if mention.Name == ".count" { // a string has that method too
			l.content.Warnings = append(l.content.Warnings, err.Error())
		} else {
			problems = append(problems, err)
		}
		if found++; found == maxMentionProblems {
			break
		}
	}
	return jsonfile.Join(problems...)
}

func (l *scriptLoader) checkMention(m script.Mention, settings map[string]any) error {
	c := l.content
	is := func(index int, keyword string) bool {
		return m.Keyword == keyword || m.Keyword == "" && m.Index == index
	}
	switch {
	case (m.Name == ".give" || m.Name == ".take" || m.Name == ".count" || m.Name == ".room" || m.Name == ".item_name") && is(0, "item"):
		return checkDefined(c, "item", c.Items, m.Text)
	case (m.Name == ".become" || m.Name == ".structures") && is(0, "kind"):
		return checkDefined(c, "structure", c.Structures, m.Text)
	case m.Name == ".teach" && is(0, "recipe"):
		return checkDefined(c, "recipe", c.Recipes, m.Text)
	case m.Name == ".spawn" && is(0, "enemy"):
		return checkDefined(c, "enemy", c.Enemies, m.Text)
	case (m.Name == "after" || m.Name == ".after") && is(1, "name"):
		return checkNamed("timer", l.pack.timers, m.Text)
	case m.Name == ".show" && is(0, "name"):
		return checkNamed("dialog", l.pack.dialogs, m.Text)
	case m.Name == "settings" && settings[m.Text] == nil:
		return fmt.Errorf("pack.json declares no setting %.64q%s", m.Text, content.Suggest(m.Text, settings))
	}
	return nil
}

func checkDefined[V any](c *content.Content, what string, defined map[content.ID]V, id string) error {
	if _, ok := defined[c.Resolve(content.ID(id))]; !ok {
		return fmt.Errorf("there is no %s %.64q%s", what, id, content.Suggest(id, defined))
	}
	return nil
}

func checkNamed(function string, handlers map[string]*handler, name string) error {
	if handlers[name] == nil {
		return fmt.Errorf("the %s %.64q has no handler; add %s(%.64q, handler) at the top level", function, name, function, name)
	}
	return nil
}
