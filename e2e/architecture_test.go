package e2e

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
)

// mayImport lists, for each package, which of the project's other packages it may import.
var mayImport = map[string]string{
	"cmd/driftlandsd": "daemon recovery internet activity backup admin worlds bots mapimage display configs config access game history persist protocol " +
		"store store/folder store/postgres table disk",
	"recovery": "daemon worlds activity backup access config game game/content history persist table store store/folder display disk",
	"backup":   "access activity config game history persist store table display disk jsonfile parallel",
	"daemon": "host internet router access activity webhook web backup admin worlds net metrics logging display config game game/content history persist " +
		"store store/folder store/postgres disk jsonfile",
	"host": "display admin internet activity backup worlds net net/batchread metrics webhook web schemas access config drain game persist protocol store table " +
		"jsonfile parallel",
	"admin":                 "worlds internet activity drain history mapimage display backup metrics access config game protocol store table jsonfile",
	"worlds":                "access activity drain backup game history persist protocol store table disk jsonfile parallel",
	"store/folder":          "store access activity history persist disk",
	"store/postgres":        "store access activity history persist table disk parallel",
	"store/postgres/pgtest": "",
	"store":                 "access activity history persist",
	"history":               "persist disk sqlitefile",
	"activity":              "drain disk parallel sqlitefile",
	"sqlitefile":            "disk",
	"persist":               "drain table tide disk jsonfile parallel",
	"table":                 "jsonfile parallel",
	"game":                  "drain table tide game/content protocol jsonfile",
	"game/content":          "pack jsonfile",
	"pack":                  "jsonfile",
	"schemas":               "",
	"schematest":            "jsonfile",
	"net":                   "net/batchread drain protocol table jsonfile",
	"net/batchread":         "",
	"access":                "disk jsonfile parallel protocol",
	"metrics":               "drain protocol",
	"internet":              "certs router config webhook display disk jsonfile",
	"certs":                 "disk jsonfile",
	"router":                "",
	"webhook":               "jsonfile",
	"bots":                  "client protocol game/content",
	"client":                "protocol",
	"mapimage":              "game",
	"config":                "configs schemas pack tide disk jsonfile",
	"drain":                 "protocol",
	"disk/disktest":         "disk",
	"configs":               "",
	"disk":                  "",
	"display":               "",
	"jsonfile":              "",
	"logging":               "",
	"parallel":              "",
	"protocol":              "",
	"tide":                  "",
	"web":                   "",
}

// eachSource visits the project's Go files, apart from tests.
func eachSource(t *testing.T, visit func(pkg string, file *ast.File, imports []string)) {
	check(t, filepath.WalkDir("..", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") ||
			strings.Contains(name, "node_modules") || strings.Contains(name, "testdata") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		check(t, err)
		var imports []string
		for _, spec := range file.Imports {
			imports = append(imports, strings.Trim(spec.Path.Value, `"`))
		}
		visit(strings.TrimPrefix(path.Dir(filepath.ToSlash(name))[len("../"):], "internal/"), file, imports)
		return nil
	}))
}

func TestPackagesImportOnlyWhatTheyMaySoPersistKnowsNoOwner(t *testing.T) {
	eachSource(t, func(pkg string, _ *ast.File, imports []string) {
		list, ok := mayImport[pkg]
		if !ok {
			t.Errorf("%s is not in the list", pkg)
		}
		for _, imported := range imports {
			name, ours := strings.CutPrefix(imported, "driftlands/")
			name, allowed := strings.TrimPrefix(name, "internal/"), strings.Fields(list)
			if ours && !slices.Contains(allowed, name) {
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
	check(t, json.Unmarshal([]byte(readFile(t, "../internal/worlds/testdata/format-1.json")), &save))
	names := slices.AppendSeq(slices.AppendSeq([]string{"playedSecs"}, maps.Keys(save.Tables)), maps.Keys(save.Extensions))
	eachSource(t, func(pkg string, file *ast.File, _ []string) {
		if pkg != "persist" && !strings.HasPrefix(pkg, "store") {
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
