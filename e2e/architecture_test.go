package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport is the project's own packages that each may import; * is any but host.
var mayImport = map[string]string{
	"cmd/driftlandsd":       "* host",
	"configs":               "",
	"access":                "disk jsonfile",
	"admin":                 "access game worlds metrics protocol table jsonfile",
	"daemon":                "* host",
	"metrics":               "protocol",
	"webhook":               "jsonfile",
	"bots":                  "client protocol game/content",
	"chart":                 "game",
	"history":               "persist disk",
	"client":                "protocol",
	"config":                "configs tide jsonfile",
	"disk":                  "",
	"disk/disktest":         "disk",
	"drain":                 "",
	"game":                  "table tide game/content protocol jsonfile",
	"game/content":          "jsonfile",
	"host":                  "*",
	"jsonfile":              "",
	"logging":               "",
	"net":                   "protocol table jsonfile",
	"persist":               "table tide disk jsonfile",
	"protocol":              "",
	"store":                 "access persist history disk jsonfile",
	"store/postgres":        "store access persist history table disk",
	"store/postgres/pgtest": "",
	"table":                 "jsonfile",
	"tide":                  "",
	"web":                   "",
	"worlds":                "game persist history store access disk table jsonfile protocol",
}

// eachSource visits the project's Go files, apart from tests.
func eachSource(t *testing.T, visit func(pkg string, file *ast.File, imports []string)) {
	check(t, filepath.WalkDir("..", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "node_modules") {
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
			if ours && !slices.Contains(allowed, name) && (name == "host" || !slices.Contains(allowed, "*")) {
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
			if first, _, _ := strings.Cut(imported, "/"); slices.Contains([]string{"os", "net", "time", "sync"}, first) || strings.Contains(imported, "/rand") {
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
