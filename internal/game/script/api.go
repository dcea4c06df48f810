package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// An API is what scripts can call beside Starlark's own library. The reference and an editor's stubs are made from it.
type API struct {
	Functions []*Function
	Classes   []*Class
}

// A Function is a global function, or a method of a class.
type Function struct {
	// Signature is like `give(item: str, n: int = 1) -> None`. The types of parameters are those in typeChecks,
	// and a default is None, False, "", [] or a number. A single parameter like `*values: Any` takes any arguments.
	Signature string
	Doc       string
	// Needs is Loading for the top level only, Reading for any handler, and Writing for any but a guard.
	Needs Mode
	// IsAnywhere lifts that.
	IsAnywhere bool
	// Fuel is charged for each call. Run charges for work that grows with its arguments.
	Fuel int64
	// Run gets the ID of a method's object, and arguments of the declared types.
	Run func(m *Machine, id string, args Args) (Value, error)

	name       string
	parameters []parameter
	builtin    *starlark.Builtin
}

type parameter struct {
	name, kind string
	fallback   Value // nil if the argument is required
}

// A Class is a kind of Object.
type Class struct {
	Name, Doc string
	Fields    []*Field
	Methods   []*Function

	fields  map[string]*Field
	methods map[string]*Function
}

// A Field is a member that a handler can only read.
type Field struct {
	Name, Type, Doc string
	Get             func(m *Machine, id string) (Value, error)
}

// NewAPI prepares the functions and the classes. It panics on a signature that it cannot read.
func NewAPI(functions []*Function, classes ...*Class) *API {
	for _, f := range functions {
		f.prepare()
	}
	for _, c := range classes {
		c.fields, c.methods = map[string]*Field{}, map[string]*Function{}
		for _, f := range c.Fields {
			c.fields[f.Name] = f
		}
		for _, f := range c.Methods {
			f.prepare()
			c.methods[f.name] = f
		}
	}
	return &API{functions, classes}
}

func (api *API) predeclared() starlark.StringDict {
	all := maps.Clone(builtins)
	all[dictName] = builtins["dict"]
	for name, operate := range operators {
		all[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (Value, error) {
			return operate(machineOf(thread), args)
		})
	}
	for _, f := range api.Functions {
		all[f.name] = f.builtin
	}
	return all
}

func (api *API) memberNames() map[string]bool {
	all := map[string]bool{}
	for _, byName := range methods {
		for name := range byName {
			all[name] = true
		}
	}
	for _, c := range api.Classes {
		for _, name := range c.memberNames() {
			all[name] = true
		}
	}
	return all
}

var defaults = map[string]Value{"None": None, "False": starlark.False, `""`: starlark.String(""), "[]": starlark.Tuple{}}

var typeChecks = map[string]func(Value) bool{
	"Any":        func(Value) bool { return true },
	"str":        is[starlark.String],
	"int":        is[starlark.Int],
	"bool":       is[starlark.Bool],
	"str | None": func(v Value) bool { return v == None || is[starlark.String](v) },
	"list[str]": func(v Value) bool {
		items := Args{v}.List(0)
		return items != nil && !slices.ContainsFunc(items, func(item Value) bool { return !is[starlark.String](item) })
	},
	"Handler": func(v Value) bool {
		f, ok := v.(*starlark.Function)
		return ok && f.NumParams() > 0 && (f.NumParams() == 1 || f.ParamDefault(1) != nil)
	},
}

func is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

func (f *Function) prepare() {
	var list string
	f.name, list, _ = strings.Cut(f.Signature, "(")
	list, _, _ = strings.Cut(list, ")")
	for text := range strings.SplitSeq(list, ", ") {
		if text == "" {
			continue
		}
		text, fallback, _ := strings.Cut(text, " = ")
		p := parameter{fallback: defaults[fallback]}
		p.name, p.kind, _ = strings.Cut(text, ": ")
		if n, err := strconv.Atoi(fallback); err == nil {
			p.fallback = starlark.MakeInt(n)
		}
		if typeChecks[p.kind] == nil || fallback != "" && p.fallback == nil {
			panic("cannot read the signature " + f.Signature)
		}
		f.parameters = append(f.parameters, p)
	}
	f.builtin = starlark.NewBuiltin(f.name, f.call)
}

func (f *Function) call(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
	m := machineOf(thread)
	bound, err := f.bind(args, kwargs)
	if err == nil && !f.IsAnywhere {
		err = m.allows(f.Needs)
	}
	if err == nil {
		err = m.Charge(f.Fuel + bound.textBytes()/bytesPerFuel)
	}
	var result Value
	if err == nil {
		self, _ := b.Receiver().(Object)
		result, err = f.Run(m, self.ID, bound)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	if result == nil {
		return None, nil
	}
	return result, nil
}

func (m *Machine) allows(needed Mode) error {
	switch {
	case needed == Loading && m.mode != Loading:
		return errors.New("this works only at the top level of a file, and not in a handler")
	case needed != Loading && m.mode == Loading:
		return errors.New("this works only in a handler, because there is no world yet while a file loads; to begin something, use the event joined")
	case needed > m.mode:
		return errors.New("a guard cannot change anything")
	}
	return nil
}

func (f *Function) bind(args starlark.Tuple, kwargs []starlark.Tuple) (Args, error) {
	if len(f.parameters) == 1 && strings.HasPrefix(f.parameters[0].name, "*") && len(kwargs) == 0 {
		return Args(args), nil
	}
	if len(args) > len(f.parameters) {
		return nil, fmt.Errorf("too many arguments for %s", f.Signature)
	}
	bound := make(Args, len(f.parameters))
	copy(bound, args)
	for _, pair := range kwargs {
		i := slices.IndexFunc(f.parameters, func(p parameter) bool { return Value(starlark.String(p.name)) == pair[0] })
		if i < 0 || bound[i] != nil {
			return nil, fmt.Errorf("the argument %s does not fit %s", pair[0], f.Signature)
		}
		bound[i] = pair[1]
	}
	for i, p := range f.parameters {
		switch {
		case bound[i] == nil && p.fallback == nil:
			return nil, fmt.Errorf("the argument %s is missing from %s", p.name, f.Signature)
		case bound[i] == nil:
			bound[i] = p.fallback
		case !typeChecks[p.kind](bound[i]) && p.kind == "Handler":
			return nil, fmt.Errorf("%s must be a function that takes one event, like def ring(e)", p.name)
		case !typeChecks[p.kind](bound[i]):
			return nil, fmt.Errorf("%s must be %s, not %s", p.name, p.kind, bound[i].Type())
		}
	}
	return bound, nil
}

// Args are the arguments of a call, in the order of its parameters.
type Args []Value

// Text returns a string as valid UTF-8, which a slice of one need not be. It is "" for None.
func (a Args) Text(i int) string {
	text, _ := a[i].(starlark.String)
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

// Int returns an integer.
func (a Args) Int(i int) int64 { return intOf(a[i]) }

// List returns the items of a list or a tuple, and nil for any other value.
func (a Args) List(i int) Args {
	if !is[*starlark.List](a[i]) && !is[starlark.Tuple](a[i]) {
		return nil
	}
	return slices.AppendSeq(Args{}, starlark.Elements(a[i].(starlark.Iterable)))
}

func (a Args) textBytes() (n int64) {
	for _, arg := range a {
		text, _ := arg.(starlark.String)
		n += int64(len(text))
	}
	return n
}

// ValueOf takes nil, a Value, a bool, an int64, a string, a []string, a []Value or a map of those by name.
func ValueOf(v any) Value {
	switch v := v.(type) {
	case nil:
		return None
	case bool:
		return starlark.Bool(v)
	case int64:
		return starlark.MakeInt64(v)
	case string:
		return starlark.String(v)
	case []Value:
		return starlark.NewList(v)
	case []string:
		items := make([]Value, len(v))
		for i, text := range v {
			items[i] = starlark.String(text)
		}
		return starlark.NewList(items)
	case map[string]any:
		dict := starlark.NewDict(len(v))
		for _, name := range slices.Sorted(maps.Keys(v)) {
			_ = dict.SetKey(starlark.String(name), ValueOf(v[name])) // a string is always a valid key
		}
		return dict
	}
	return v.(Value)
}

// An Object is something in the world. It holds only an id, so it is never out of date.
type Object struct {
	class *Class
	ID    string
}

// Of returns the object with this id.
func (c *Class) Of(id string) Object { return Object{c, id} }

// Has returns the id of a value, if that is an object of this class.
func (c *Class) Has(v Value) (id string, ok bool) {
	object, ok := v.(Object)
	return object.ID, ok && object.class == c
}

func (c *Class) memberNames() []string {
	return slices.Concat(slices.Sorted(maps.Keys(c.fields)), slices.Sorted(maps.Keys(c.methods)))
}

func (c *Class) lacks(name string) error {
	return fmt.Errorf("%s has no .%s; it has %s", c.Name, name, strings.Join(c.memberNames(), ", "))
}

func (o Object) member(m *Machine, name string) (Value, error) {
	if method := o.class.methods[name]; method != nil {
		return method.builtin.BindReceiver(o), nil
	}
	field := o.class.fields[name]
	if field == nil {
		return nil, o.class.lacks(name)
	}
	if err := m.allows(Reading); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := m.Charge(2); err != nil {
		return nil, err
	}
	return field.Get(m, o.ID)
}

// String implements Value.
func (o Object) String() string { return "<" + strings.TrimSpace(o.class.Name+" "+o.ID) + ">" }

// Type implements Value.
func (o Object) Type() string { return o.class.Name }

// Freeze implements Value.
func (Object) Freeze() {}

// Truth implements Value.
func (Object) Truth() starlark.Bool { return true }

// Hash implements Value.
func (o Object) Hash() (uint32, error) { return starlark.String(o.ID).Hash() }

// CompareSameType implements starlark.Comparable.
func (o Object) CompareSameType(op syntax.Token, other Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("%s has no order", o.class.Name)
	}
	return (Value(o) == other) == (op == syntax.EQL), nil
}
