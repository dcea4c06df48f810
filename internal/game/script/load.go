package script

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"driftlands/internal/base/jsonfile"
)

const (
	// LoadFuel is for the top level of the files of all packs together, and for freezing what they leave behind.
	LoadFuel = 500_000
	// dictName is dict, even in a file that has a variable of that name.
	dictName = "$dict"
)

var fileOptions = syntax.FileOptions{While: true, TopLevelControl: true}

// A Mention is a string that stands as it is in a call or an index. The caller can check it before any handler runs.
type Mention struct {
	// Name is the function, the method with a dot before it, or the variable that is indexed.
	Name string
	// The argument has either a Keyword or an Index.
	Keyword string
	Index   int
	Text    string
	Place   string

	variable *syntax.Ident // nil for a method
}

func (r *rewriter) noteMentions(of syntax.Expr, args []syntax.Expr) {
	var mention Mention
	switch of := of.(type) {
	case *syntax.Ident:
		mention = Mention{Name: of.Name, variable: of}
	case *syntax.DotExpr:
		mention = Mention{Name: "." + of.Name.Name}
	default:
		return
	}
	for i, arg := range args {
		mention.Index, mention.Keyword = i, ""
		if named, ok := arg.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			mention.Keyword, arg = named.X.(*syntax.Ident).Name, named.Y
		}
		if literal, ok := arg.(*syntax.Literal); ok && literal.Token == syntax.STRING {
			mention.Text, mention.Place = literal.Value.(string), placeOf(literal.TokenPos)
			r.mentions = append(r.mentions, mention)
		}
	}
}

func placeOf(at syntax.Position) string { return fmt.Sprintf("%s, line %d", at.Filename(), at.Line) }

func shortPlaceOf(at syntax.Position) string {
	return fmt.Sprintf("%s, line %d", filepath.Base(at.Filename()), at.Line)
}

// A loader runs the files of one pack.
type loader struct {
	m           *Machine
	files       map[string]jsonfile.File
	predeclared starlark.StringDict
	members     map[string]bool
	globals     map[string]starlark.StringDict // by file; nil while that is being loaded
	mentions    []Mention
}

// Load runs the file main, which may load the others, with the given globals beside those of the API. It then freezes
// all that a handler can reach, so nothing outside the save can change. The error is an *Error.
// handlers returns the functions that the files have handed to the API. Load lowers fuel by what it uses.
func (api *API) Load(
	files map[string]jsonfile.File, main string, globals map[string]Value, context any, handlers func() []Value, fuel *int64,
) ([]Mention, error) {
	l := &loader{
		m:           NewMachine(context),
		files:       files,
		predeclared: api.predeclared(),
		members:     api.memberNames(),
		globals:     map[string]starlark.StringDict{},
	}
	maps.Copy(l.predeclared, globals)
	l.predeclared.Freeze()
	l.m.thread.Load = func(_ *starlark.Thread, name string) (starlark.StringDict, error) { return l.load(name) }
	err := l.m.run(Loading, LoadFuel, func() error {
		l.m.fuel = *fuel
		if _, err := l.load(main); err != nil {
			return err
		}
		if err := l.freeze(handlers()); err != nil {
			return &Error{Place: files[main].Name, Err: fmt.Errorf("its globals cannot be frozen: %w", err)}
		}
		return nil
	})
	*fuel = l.m.fuel
	return l.mentions, err
}

func (l *loader) freeze(handlers []Value) error {
	values := starlark.Tuple(slices.Clone(handlers))
	for _, name := range slices.Sorted(maps.Keys(l.globals)) {
		for _, key := range l.globals[name].Keys() {
			values = append(values, l.globals[name][key])
		}
	}
	err := l.m.walk(values, 0, true)
	if err == nil {
		values.Freeze()
	}
	return err
}

func (l *loader) load(name string) (starlark.StringDict, error) {
	name = strings.ToLower(name)
	file, exists := l.files[name]
	globals, hasBegun := l.globals[name]
	switch {
	case !exists:
		return nil, errors.New("the pack has no such script beside its pack.json")
	case hasBegun && globals == nil:
		return nil, errors.New("these files load each other")
	case hasBegun:
		return globals, nil
	}
	l.globals[name] = nil
	program, err := l.compile(file)
	if err != nil {
		return nil, err
	}
	if globals, err = program.Init(&l.m.thread, l.predeclared); err != nil {
		return nil, errorOf(err)
	}
	l.globals[name] = globals
	return globals, nil
}

func (l *loader) compile(file jsonfile.File) (*starlark.Program, error) {
	if !utf8.Valid(file.Text) {
		return nil, &Error{Place: file.Name, Err: errors.New("this is not UTF-8 text; save the file as plain text in UTF-8")}
	}
	tree, err := fileOptions.Parse(file.Name, file.Text, 0)
	if err != nil {
		return nil, compileError(err)
	}
	var r rewriter
	if tree.Stmts = r.statements(tree.Stmts); r.err != nil {
		return nil, r.err
	}
	if r.checkNameLengths(tree); r.err != nil {
		return nil, r.err
	}
	if err := l.m.Charge(r.nodes / nodesPerFuel); err != nil {
		return nil, &Error{Place: file.Name, Err: err}
	}
	program, err := starlark.FileProgram(tree, l.predeclared.Has)
	if err != nil {
		return nil, compileError(err)
	}
	if l.checkNames(tree, &r); r.err != nil {
		return nil, r.err
	}
	for _, mention := range r.mentions {
		if mention.variable == nil || scopeOf(mention.variable) == resolve.Predeclared {
			l.mentions = append(l.mentions, mention)
		}
	}
	return program, nil
}

func compileError(err error) *Error {
	if problem, ok := errors.AsType[syntax.Error](err); ok {
		return &Error{Place: placeOf(problem.Pos), Err: errors.New(problem.Msg)}
	}
	if problems, ok := errors.AsType[resolve.ErrorList](err); ok {
		return &Error{Place: placeOf(problems[0].Pos), Err: errors.New(problems[0].Msg)}
	}
	return &Error{Err: err}
}

func scopeOf(ident *syntax.Ident) resolve.Scope {
	if binding, ok := ident.Binding.(*resolve.Binding); ok {
		return binding.Scope
	}
	return resolve.Undefined
}

func (r *rewriter) checkNameLengths(tree *syntax.File) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		if ident, ok := node.(*syntax.Ident); ok && len(ident.Name) > maxNameLength {
			r.refuse(ident.NamePos, "a name is longer than the limit of %d bytes", maxNameLength)
		}
		return true
	})
}

// checkNames refuses the built-ins that have no price, and a member that nothing has.
func (l *loader) checkNames(tree *syntax.File, r *rewriter) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		ident, ok := node.(*syntax.Ident)
		if ok && scopeOf(ident) == resolve.Universal && !slices.Contains([]string{"None", "True", "False"}, ident.Name) {
			r.refuse(ident.NamePos, "scripts cannot use %s", ident.Name)
		}
		return true
	})
	for _, dot := range r.members {
		name := dot.Name.Name
		if ident, ok := dot.X.(*syntax.Ident); ok && scopeOf(ident) == resolve.Predeclared {
			if object, ok := l.predeclared[ident.Name].(Object); ok && !slices.Contains(object.class.memberNames(), name) {
				r.refuse(dot.Dot, "%w", object.class.lacks(name))
			}
		}
		if !l.members[name] && r.err == nil {
			r.refuse(dot.Dot, "nothing in a script has a .%.64s%s", name, namesLike(name, slices.Sorted(maps.Keys(l.members))))
		}
	}
}
