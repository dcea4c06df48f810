package scenario

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"driftlands/internal/table"
)

// A scenario reads the world's rows as a client does, from their JSON.

type stack struct {
	ItemID string `json:"itemId"`
	Count  int64  `json:"count"`
	Tag    string `json:"instanceTag,omitzero"`
}

type inventoryRow struct {
	Stacks    []stack  `json:"stacks"`
	Equipment []string `json:"equipment"`
}

type structureRow struct {
	Kind string `json:"structureId"`
	X    int64  `json:"x"`
	Y    int64  `json:"y"`
	W    int64  `json:"w"`
	H    int64  `json:"h"`
}

type dialogRow struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Buttons []string `json:"buttons"`
}

type textRow struct {
	Text string `json:"text"`
}

func (r *Runner) table(id string) (table.Rows, bool) {
	tables := r.world.View().Tables
	if i := slices.IndexFunc(tables, func(rows table.Rows) bool { return rows.ID == id }); i >= 0 {
		return tables[i], true
	}
	return table.Rows{}, false
}

// row is nil if there is none.
func (r *Runner) row(tableID, key string) []byte {
	rows, ok := r.table(tableID)
	if !ok {
		return nil
	}
	row, _ := rows.Get(key)
	return row.JSON
}

// decode returns the zero value for a row that is missing.
func decode[Row any](text []byte) (row Row) {
	_ = json.Unmarshal(text, &row)
	return row
}

func all[Row any](r *Runner, tableID string) iter.Seq2[string, Row] {
	return func(yield func(string, Row) bool) {
		for row := range r.world.View().Table(tableID).All() {
			if !yield(row.Key, decode[Row](row.JSON)) {
				return
			}
		}
	}
}

var structurePattern = regexp.MustCompile(`^(?:s?(\d{1,16})|(-?\d{1,9}),(-?\d{1,9}))$`)

// structureAt takes an id, or a tile. For a tile it returns the newest structure there, or "".
func (r *Runner) structureAt(word string) (id string, err error) {
	match := structurePattern.FindStringSubmatch(word)
	if match == nil {
		return "", fmt.Errorf("%.40q is not a structure; write its tile, like 1,0, or its id", word)
	} else if match[1] != "" {
		return match[1], nil
	}
	x, _ := strconv.ParseInt(match[2], 10, 64)
	y, _ := strconv.ParseInt(match[3], 10, 64)
	for key, s := range all[structureRow](r, "structures") {
		if x >= s.X && x < s.X+s.W && y >= s.Y && y < s.Y+s.H {
			id = key
		}
	}
	return id, nil
}

// structure takes any id, so that a command can be refused for it.
func (r *Runner) structure(word string) (string, error) {
	id, err := r.structureAt(word)
	if err == nil && id == "" {
		err = fmt.Errorf("nothing is built at %s", word)
	}
	return id, err
}

func (r *Runner) standing(word string) (string, error) {
	id, err := r.structure(word)
	if err == nil && r.row("structures", id) == nil {
		err = fmt.Errorf("there is no structure %s", id)
	}
	return id, err
}

// inventory returns the bag of a.who, or else the contents of a.structure.
func (r *Runner) inventory(a args) (inventoryRow, error) {
	if a.who != "" {
		return decode[inventoryRow](r.row("carries", r.world.Key(a.who))), nil
	}
	row := r.row("sharedStorage", "s"+a.structure)
	if row == nil {
		return inventoryRow{}, fmt.Errorf("there is no container %s", a.structure)
	}
	return decode[inventoryRow](row), nil
}

func describe(stacks []stack) string {
	var words []string
	for _, held := range stacks {
		if held.Tag != "" {
			words = append(words, held.ItemID+"#"+held.Tag)
		} else {
			words = append(words, fmt.Sprint(held.ItemID, ":", held.Count))
		}
	}
	return strings.Join(words, " ")
}
