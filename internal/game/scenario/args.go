package scenario

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// args are the words of a line, by the placeholders of its form.
type args struct {
	who, structure  string
	numbers         []int64
	items           []stack
	word, key, text string
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// parse reads text by a form's placeholders. One in brackets may be left out, and one with "..." takes the rest of the line.
func (r *Runner) parse(form Form, text string) (a args, err error) {
	for _, placeholder := range strings.Fields(form.Usage) {
		name := strings.Trim(placeholder, "[].")
		switch {
		case name == form.word(), text == "" && placeholder[0] == '[':
		case text == "":
			return a, fmt.Errorf("%s is missing; write: %s", name, form.Usage)
		case name == "ITEMS":
			a.items, err = parseItems(text)
			text = ""
		case strings.Contains(placeholder, "..."):
			a.text, text = text, ""
		default:
			var word string
			word, text = cutWord(text)
			err = r.parseWord(&a, name, word)
		}
		if err != nil {
			return a, err
		}
	}
	if text != "" {
		return a, fmt.Errorf("%.40q is too much; write: %s", text, form.Usage)
	}
	return a, nil
}

func (r *Runner) parseWord(a *args, placeholder, word string) (err error) {
	var n int64
	switch placeholder {
	case "WHO":
		a.who, err = r.player(word)
	case "STRUCTURE":
		a.structure, err = r.structure(word)
	case "OWNER":
		if word != "world" {
			err = r.parseWord(a, "HOLDER", word)
		}
	case "HOLDER":
		if a.who, err = r.player(word); err != nil && !playerName.MatchString(word) {
			a.structure, err = r.standing(word)
		}
	case "KEY":
		a.key = word
	case "ITEM":
		a.items, err = parseItems(word)
	case "TIME":
		n, err = parseTime(word)
		a.numbers = append(a.numbers, n)
	case "X", "Y", "N", "TURNS":
		if n, err = strconv.ParseInt(word, 10, 32); err != nil {
			return fmt.Errorf("%s must be a whole number, and not %.40q", placeholder, word)
		}
		a.numbers = append(a.numbers, n)
	default:
		a.word = word
	}
	return err
}

// number returns fallback for a number that was left out.
func (a args) number(i int, fallback int64) int64 {
	if i < len(a.numbers) {
		return a.numbers[i]
	}
	return fallback
}

var (
	playerName  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,15}$`)
	itemPattern = regexp.MustCompile(`^([a-z0-9_.-]+)(?::(\d{1,9})|#(\d+))?$`)
	timePattern = regexp.MustCompile(`^(\d{1,9})([smhd]?)$`)
	secsPerUnit = map[string]int64{"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
)

func (r *Runner) player(name string) (who string, err error) {
	who = strings.ToLower(name)
	if r.row("players", r.world.Key(who)) == nil {
		return "", fmt.Errorf("no player %.40q has joined", name)
	}
	return who, nil
}

func parseItems(text string) (items []stack, err error) {
	for word := range strings.FieldsSeq(text) {
		match := itemPattern.FindStringSubmatch(word)
		if match == nil {
			return nil, fmt.Errorf("%.40q is not an item, like wood, wood:3 or stone_axe#1", word)
		}
		count := int64(1)
		if match[2] != "" {
			count, _ = strconv.ParseInt(match[2], 10, 64)
		}
		items = append(items, stack{match[1], count, match[3]})
	}
	return items, nil
}

func parseTime(word string) (secs int64, err error) {
	match := timePattern.FindStringSubmatch(word)
	if match == nil {
		return 0, fmt.Errorf("%.40q is not a time, like 30s, 5m, 2h or 1d", word)
	}
	n, _ := strconv.ParseInt(match[1], 10, 64)
	if secs = n * secsPerUnit[match[2]]; secs > 366*secsPerUnit["d"] {
		return 0, errors.New("a time is at most 366d")
	}
	return secs, nil
}
