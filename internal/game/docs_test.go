package game

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// These tests keep the manual in step with the code, in both directions.

var quotedWord = regexp.MustCompile(`[a-zA-Z]\w*`)

// names returns the words that a piece of the page has in backquotes.
func names(text string) (words []string) {
	for i, part := range strings.Split(text, "`") {
		if i%2 == 1 {
			words = append(words, quotedWord.FindAllString(part, -1)...)
		}
	}
	return words
}

// documented returns a section's table: it maps the name in each row's first cell to the row's other cells.
func documented(t *testing.T, file, section string) map[string][]string {
	page, err := os.ReadFile("../../docs/" + file)
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "\n## "+section+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	rows := map[string][]string{}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "| `") {
			cells := strings.Split(line, "|")
			rows[names(cells[1])[0]] = cells[2:]
		}
	}
	return rows
}

func expectSameSet(t *testing.T, what string, docs, code []string) {
	t.Helper()
	slices.Sort(docs)
	slices.Sort(code)
	docsText := strings.Join(slices.Compact(docs), "\n")
	codeText := strings.Join(slices.Compact(code), "\n")
	if diff := cmp.Diff(docsText, codeText); diff != "" {
		t.Errorf("%s (-docs +code):\n%s", what, diff)
	}
}

// fieldsOf returns the JSON names in a type, at any depth. It does not look inside looks and stacks.
func fieldsOf(t reflect.Type) (fields []string) {
	kind := t.Kind()
	switch {
	case t == reflect.TypeFor[content.Look](), t == reflect.TypeFor[stack]():
	case kind == reflect.Map, kind == reflect.Slice, kind == reflect.Pointer:
		return fieldsOf(t.Elem())
	case kind == reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
				fields = append(append(fields, name), fieldsOf(f.Type)...)
			}
		}
	}
	return fields
}

func TestTheDocsListEveryClose(t *testing.T) {
	page, _ := os.ReadFile("../../docs/clients/protocol.md")
	codes, _ := os.ReadFile("../protocol/codes.go")
	closes := regexp.MustCompile(`Close\{Code: (\d+), Reason: "(\w+)`).FindAllStringSubmatch(string(codes), -1)
	for _, c := range closes {
		if !regexp.MustCompile(`(?m)^\|[^|]*` + c[1] + "[^|]*\\| `" + c[2]).Match(page) {
			t.Errorf("%s %s is missing", c[1], c[2])
		}
	}
	if len(closes) < 10 {
		t.Errorf("found only %q", closes)
	}
}

func TestTheDocsListEveryCommandAndItsFields(t *testing.T) {
	rows := documented(t, "clients/protocol.md", "Commands")
	expectSameSet(t, "commands", slices.Collect(maps.Keys(rows)), slices.Collect(maps.Keys(commands)))
	for kind, cells := range rows {
		expectSameSet(t, kind, append(names(cells[0]), "type", "seq"), fieldsOf(reflect.TypeOf(commands[kind]())))
	}
}

func TestTheDocsListEveryTableAndItsFields(t *testing.T) {
	rows, g := documented(t, "clients/protocol.md", "Tables"), newTestWorld(t).game
	var ids []string
	for _, rows := range g.tables.Commit().View.Tables {
		if rows.Audience != table.Nobody {
			ids = append(ids, rows.ID)
		}
	}
	expectSameSet(t, "tables", slices.Collect(maps.Keys(rows)), ids)
	for _, field := range reflect.ValueOf(g).Elem().Fields() {
		if !strings.HasPrefix(field.Type().String(), "*table.Table[") || field.IsNil() {
			continue
		}
		id := field.Elem().FieldByName("spec").FieldByName("ID").String()
		if id != "motion" && slices.Contains(ids, id) { // a motion row is a list
			docs := slices.DeleteFunc(names(rows[id][1]), func(word string) bool { return word == alive || word == downed })
			expectSameSet(t, id, docs, fieldsOf(field.Elem().FieldByName("rows").Type()))
		}
	}
}

func TestTheDocsGiveTheShapeOfTheContent(t *testing.T) {
	rows := documented(t, "mod/content.md", "Fields")
	for _, f := range reflect.VisibleFields(reflect.TypeOf(newTestWorld(t).game.ClientContent())) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			if rows[key] == nil {
				t.Errorf("%s is missing", key)
			}
			expectSameSet(t, key, names(strings.Join(rows[key], " ")), fieldsOf(f.Type))
			delete(rows, key)
		}
	}
	expectSameSet(t, "keys that do not exist", slices.Collect(maps.Keys(rows)), nil)
}

// Every refusal and event in the docs comes up in a scenario, and no other does.
func TestTheDocsListEveryRefusalAndEvent(t *testing.T) {
	var docs, code []string
	for kind, cells := range documented(t, "clients/protocol.md", "Commands") {
		docs = append(docs, "refusal "+kind+" ") // it also succeeds
		for _, refusal := range names(cells[1]) {
			docs = append(docs, "refusal "+kind+" "+refusal)
		}
	}
	for kind, cells := range documented(t, "clients/protocol.md", "Events") {
		for _, field := range names(cells[0]) {
			docs = append(docs, "event "+kind+" "+field)
		}
	}
	for _, path := range scenarioFiles(t) {
		for seen := range playScenario(t, path).seen {
			refusal := protocol.Refusal(seen[strings.LastIndex(seen, " ")+1:])
			if refusal != protocol.BadCommand && refusal != protocol.Downed {
				code = append(code, seen)
			}
		}
	}
	expectSameSet(t, "refusals and events", docs, code)
}

func TestTheDocsListEveryExtensionAndItsVersion(t *testing.T) {
	var docs, code []string
	for name, cells := range documented(t, "reference/save-format.md", "Extensions") {
		docs = append(docs, name+" "+strings.TrimSpace(cells[0]))
	}
	for _, extension := range newTestWorld(t).game.Extensions() {
		code = append(code, fmt.Sprint(extension.Name, " ", extension.Version))
	}
	expectSameSet(t, "extensions", docs, code)
}
