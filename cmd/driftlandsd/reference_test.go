package main

import (
	"encoding"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// What the generators of docs/reference/commands.md and api.md share.

const (
	generatedNote = "<!-- Generated from the code. To rewrite it: UPDATE_SCHEMAS=1 go test ./cmd/driftlandsd -->\n"
	aboutShapes   = "`{a, b?}` is an object in which `b` may be absent, `[…]` is an array, and `{*: …}` is an object with any keys.\n" +
		"A key that ends in `T` is a time in Unix seconds, or 0 for none.\n"
)

// checkPage fails if a page of the reference is not this text. With UPDATE_SCHEMAS set, it writes the page first.
func checkPage(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join("../../docs/reference", name)
	if os.Getenv("UPDATE_SCHEMAS") != "" {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	published, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(published), "\n"), strings.Split(text, "\n")); diff != "" {
		t.Errorf("%s differs from the code; if the code is right, run this test with UPDATE_SCHEMAS=1\n%s", path, diff)
	}
}

// nodesOf returns the syntax of one kind in a package of internal, apart from its tests.
func nodesOf[Node ast.Node](t *testing.T, pkg string) (nodes []Node) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join("../../internal", pkg, "*.go"))
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if wanted, ok := node.(Node); ok {
				nodes = append(nodes, wanted)
			}
		}
	}
	return nodes
}

// A jsonField is a key of an object.
type jsonField struct {
	reflect.StructField
	key        string
	isOptional bool
}

// jsonFieldsOf lists a struct's keys, with those of the structs that it embeds.
func jsonFieldsOf(t reflect.Type) (fields []jsonField) {
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		isPointer := field.Type.Kind() == reflect.Pointer
		switch {
		case field.Anonymous && key == "":
			for _, inner := range jsonFieldsOf(elementOf(field.Type)) {
				inner.isOptional = inner.isOptional || isPointer
				fields = append(fields, inner)
			}
		case field.IsExported() && key != "-":
			fields = append(fields, jsonField{field, key, strings.Contains(options, "omit")})
		}
	}
	return fields
}

// elementOf returns what a pointer, a list or a map finally holds.
func elementOf(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return elementOf(t.Elem())
	}
	return t
}

func isObject(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// shapeOf describes the JSON of a type. It is "" for a type that holds no object.
func shapeOf(t reflect.Type) string {
	switch {
	case !isObject(elementOf(t)):
		return ""
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem())
	case t.Kind() == reflect.Map:
		return "{*: " + shapeOf(t.Elem()) + "}"
	case t.Kind() != reflect.Struct:
		return "[" + shapeOf(t.Elem()) + "]"
	}
	var keys []string
	for _, field := range jsonFieldsOf(t) {
		key := field.key
		if field.isOptional {
			key += "?"
		}
		if inner := shapeOf(field.Type); inner != "" {
			key += ": " + inner
		}
		keys = append(keys, key)
	}
	return "{" + strings.Join(keys, ", ") + "}"
}

func shapeFor[T any]() string { return shapeOf(reflect.TypeFor[T]()) }

// A page is Markdown that is being written.
type page struct{ strings.Builder }

// paragraph begins a block, such as a heading or a paragraph.
func (p *page) paragraph(format string, args ...any) {
	p.WriteString("\n" + strings.TrimSuffix(fmt.Sprintf(format, args...), "\n") + "\n")
}

func (p *page) table(headings ...string) {
	p.paragraph("| %s |\n%s|", strings.Join(headings, " | "), strings.Repeat("|---", len(headings)))
}

func (p *page) row(cells ...string) {
	p.WriteString("|")
	for _, cell := range cells {
		p.WriteString(" " + strings.ReplaceAll(cell, "|", `\|`) + " |")
	}
	p.WriteString("\n")
}
