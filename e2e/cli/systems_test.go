package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	. "driftlands/e2e/harness"
)

// Type-checking takes seconds, whereas compiling SQLite for each system takes minutes.
// The test skips the function bodies of libraries and checks only their declarations.
func TestTheDaemonAndItsTestsTypeCheckWithoutCgoForEachSystemAndProcessor(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("..")
	Check(t, err)
	parse := func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && !strings.HasPrefix(name, root+string(filepath.Separator)) {
				f.Body = nil
			}
		}
		return file, err
	}
	for _, target := range strings.Fields("linux/arm darwin/arm64 windows/amd64") {
		system, processor, _ := strings.Cut(target, "/")
		env := append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
		loaded, err := packages.Load(
			&packages.Config{Mode: packages.LoadAllSyntax, Env: env, ParseFile: parse, Tests: true}, "driftlands/...")
		Check(t, err)
		for p := range packages.Postorder(loaded) {
			isOurs := strings.HasPrefix(p.PkgPath, "driftlands/") &&
				!strings.HasSuffix(p.PkgPath, ".test") // go test generates the .test packages
			for _, problem := range p.Errors {
				if isOurs || problem.Kind == packages.ListError {
					t.Errorf("%s: %v", target, problem)
				}
			}
		}
	}
}
