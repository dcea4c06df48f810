package schematest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
)

// moduleRoot is the nearest folder with a go.mod, at or above the test's own.
var moduleRoot = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

var commentsByPackage sync.Map

// commentOn returns the comment at the end of a field's line or, for the field "", the first sentence above the type.
func commentOn(t reflect.Type, field string) string {
	comments, ok := commentsByPackage.Load(t.PkgPath())
	if !ok {
		comments = readComments(filepath.Join(moduleRoot(), strings.TrimPrefix(t.PkgPath(), "driftlands/")))
		commentsByPackage.Store(t.PkgPath(), comments)
	}
	return comments.(map[string]string)[t.Name()+"."+field]
}

// readComments returns the comments of a package's structs, by Type.Field.
func readComments(dir string) map[string]string {
	comments := map[string]string{}
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			panic(err)
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				addComments(comments, group.Specs[0].(*ast.TypeSpec), group.Doc)
			}
		}
	}
	return comments
}

func addComments(comments map[string]string, spec *ast.TypeSpec, doc *ast.CommentGroup) {
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(doc.Text()), " "), ". ")
	comments[spec.Name.Name+"."] = strings.TrimSuffix(sentence, ".")
	for _, field := range fields.Fields.List {
		for _, name := range field.Names {
			comments[spec.Name.Name+"."+name.Name] = strings.TrimSpace(field.Comment.Text())
		}
	}
}
