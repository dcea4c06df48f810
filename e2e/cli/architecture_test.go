package cli

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

// layers are the parts of the program, from the bottom up. A part is one or more folders, with all that is below them.
// A package may import its own part and lower layers. So the rules know no store, and a store knows no rules.
var layers = [][]string{
	{"base", "configs", "schemas", "web"},
	{"tide table protocol drain pack"},
	{"game", "persist store", "net", "config", "report"},
	{"backup", "client", "net/internet"},
	{"worlds"},
	{"report/health"},
	{"admin"},
	{"host"},
	{"daemon"},
	{"cli"},
	{"cmd"},
}

// partOf returns the layer and the part of a package, or -1.
func partOf(pkg string) (layer int, part string) {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		for layer, parts := range layers {
			for _, part := range parts {
				if slices.Contains(strings.Fields(part), pkg) {
					return layer, part
				}
			}
		}
	}
	return -1, ""
}

// eachSource visits the project's Go files, apart from tests.
func eachSource(t *testing.T, visit func(pkg string, file *ast.File, imports []string)) {
	Check(t, filepath.WalkDir("..", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") ||
			strings.Contains(name, "node_modules") || strings.Contains(name, "testdata") || strings.Contains(name, "e2e") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		Check(t, err)
		var imports []string
		for _, spec := range file.Imports {
			imports = append(imports, strings.Trim(spec.Path.Value, `"`))
		}
		visit(strings.TrimPrefix(path.Dir(filepath.ToSlash(name))[len("../"):], "internal/"), file, imports)
		return nil
	}))
}

func TestAPackageImportsOnlyItsOwnPartAndLowerLayers(t *testing.T) {
	eachSource(t, func(pkg string, _ *ast.File, imports []string) {
		layer, part := partOf(pkg)
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range imports {
			name, isOurs := strings.CutPrefix(imported, "driftlands/")
			otherLayer, otherPart := partOf(strings.TrimPrefix(name, "internal/"))
			if isOurs && otherPart != part && otherLayer >= layer {
				t.Errorf("%s imports %s", pkg, name)
			}
		}
	})
}

func TestTheRulesAndTheTideArePure(t *testing.T) {
	eachSource(t, func(pkg string, file *ast.File, imports []string) {
		if pkg != "tide" && !strings.HasPrefix(pkg, "game") {
			return
		}
		for _, imported := range imports {
			if first, _, _ := strings.Cut(imported, "/"); slices.Contains([]string{"os", "net", "time", "sync"}, first) ||
				strings.Contains(imported, "/rand") {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
		for node := range ast.Preorder(file) {
			if _, ok := node.(*ast.GoStmt); ok {
				t.Errorf("%s starts a goroutine", pkg)
			}
		}
	})
}

func TestTheStoragePackagesNameNoTableOrFieldOfTheGame(t *testing.T) {
	var save struct {
		Tables     map[string]any
		Extensions map[string]any
	}
	Check(t, json.Unmarshal([]byte(ReadFile(t, "../internal/worlds/testdata/format-1.json")), &save))
	names := slices.AppendSeq(slices.AppendSeq([]string{"playedSecs"}, maps.Keys(save.Tables)), maps.Keys(save.Extensions))
	eachSource(t, func(pkg string, file *ast.File, _ []string) {
		if !slices.Contains([]string{"persist", "store", "store/folder", "store/postgres"}, pkg) {
			return
		}
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.BasicLit)
			if ok && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(literal.Value, name) }) {
				t.Errorf("%s has %s", pkg, literal.Value)
			}
		}
	})
}
