package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/game/scenario"
	"driftlands/internal/game/script"
)

func TestTheReferenceOfScriptsIsUpToDate(t *testing.T) {
	actions, commands, expectations := scenario.Forms()
	reference := template.Must(template.New("scripts.md.tmpl").Funcs(template.FuncMap{
		"functions":    functionTable,
		"classes":      classTables,
		"library":      libraryTable,
		"events":       func() string { return fieldTable(t, "Events", game.ScriptEvents(), eventExtras) },
		"guards":       func() string { return fieldTable(t, "Commands", game.CommandNames(), guardExtras) },
		"actions":      func() string { return formTable("Does", slices.Concat(actions, commands)) },
		"expectations": func() string { return formTable("Expects", expectations) },
		"limit": func(pkg, name string) string {
			return message.NewPrinter(language.English).Sprint(constantOf(t, pkg, name))
		},
		"size": func(pkg, name string) string {
			n := constantOf(t, pkg, name)
			if n%(1<<20) == 0 {
				return fmt.Sprint(n>>20, " MiB")
			}
			return fmt.Sprint(n>>10, " KiB")
		},
	}).ParseFiles("testdata/scripts.md.tmpl"))
	var text strings.Builder
	if err := reference.Execute(&text, generatedNote); err != nil {
		t.Fatal(err)
	}
	checkPage(t, "scripts.md", text.String())
}

// constantOf evaluates a constant that names no other.
func constantOf(t *testing.T, pkg, name string) int64 {
	for _, spec := range nodesOf[*ast.ValueSpec](t, pkg) {
		if i := slices.IndexFunc(spec.Names, func(n *ast.Ident) bool { return n.Name == name }); i >= 0 {
			result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(spec.Values[i]))
			if err != nil {
				t.Fatal(err)
			}
			n, _ := constant.Int64Val(result.Value)
			return n
		}
	}
	t.Fatalf("%s has no constant %s", pkg, name)
	return 0
}

func (p *page) block() string { return strings.TrimPrefix(p.String(), "\n") }

func (p *page) functionRow(f *script.Function) {
	doc := f.Doc
	if f.Needs == script.Writing {
		doc += " *Writes*"
	}
	p.row("`"+strings.TrimSuffix(f.Signature, " -> None")+"`", doc)
}

func functionTable(atTopLevel bool) string {
	var p page
	p.table("Function", "Meaning")
	for _, f := range game.ScriptAPI.Functions {
		if atTopLevel == (f.Needs == script.Loading && !f.IsAnywhere) {
			p.functionRow(f)
		}
	}
	return p.block()
}

func classTables() string {
	var p page
	for _, c := range game.ScriptAPI.Classes {
		p.paragraph("### %s\n\n%s", c.Name, c.Doc)
		p.table("Member", "Meaning")
		for _, f := range c.Fields {
			p.row("`"+f.Name+": "+f.Type+"`", f.Doc)
		}
		for _, f := range c.Methods {
			p.functionRow(f)
		}
	}
	return p.block()
}

func quotedList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

func libraryTable() string {
	var p page
	p.table("Kind", "Names")
	for kind, names := range content.Sorted(script.Library()) {
		label := "Methods of a " + kind
		if kind == "" {
			label = "Functions"
		}
		p.row(label, quotedList(names))
	}
	return p.block()
}

func formTable(heading string, forms []scenario.Form) string {
	var p page
	p.table("Line", heading)
	for _, form := range forms {
		p.row("`"+form.Usage+"`", form.Doc)
	}
	return p.block()
}

// The fields that a script gets beside those of the protocol.
var (
	eventExtras = map[string]string{
		"interact": "structure instance_id", "stored": "structure item_id count", "took": "structure item_id count",
		"placed": "structure x y w h rotation built_by", "demolished": "x y w h rotation built_by",
		"joined": "first", "hit": "enemy_type", "enemyDefeated": "enemy_type", "revived": "friend",
	}
	guardExtras = map[string]string{
		"place": "w h", "demolish": "structure", "interact": "structure", "store": "structure", "take": "structure", "revive": "friend",
	}
)

var (
	quotedName = regexp.MustCompile("`(\\w+)`")
	capital    = regexp.MustCompile(`[A-Z]`)
)

// fieldTable takes the fields from a section of the protocol's page, which other tests keep true.
func fieldTable(t *testing.T, section string, names []string, extras map[string]string) string {
	protocol, err := os.ReadFile("../../docs/clients/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(protocol), "\n## "+section+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	var p page
	p.table("Name", "Fields of `e`")
	for _, name := range names {
		_, row, _ := strings.Cut(text, "\n| `"+name+"` |")
		cell, _, _ := strings.Cut(row, "|")
		fields := strings.Fields(extras[name])
		for _, match := range quotedName.FindAllStringSubmatch(cell, -1) {
			if match[1] != "player" && match[1] != "by" {
				fields = append(fields, strings.ToLower(capital.ReplaceAllString(match[1], "_$0")))
			}
		}
		p.row("`"+name+"`", quotedList(fields))
	}
	return p.block()
}
