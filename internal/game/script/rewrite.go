package script

import (
	"fmt"

	"go.starlark.net/syntax"
)

const (
	// maxSyntaxDepth keeps the compiler's stack small. A long sum, or a long chain of elif, is deep too.
	maxSyntaxDepth = 200
	// nodesPerFuel is the price of plain code. A body pays for all its nodes as it begins, whichever branches it takes.
	nodesPerFuel = 3
)

// A rewriter changes the syntax tree of one file, and refuses whatever it does not know how to charge for.
type rewriter struct {
	depth       int
	nodes       int64 // so far
	temporaries int
	err         *Error // the first
	// members and mentions are checked once the names in the file are resolved.
	members  []*syntax.DotExpr
	mentions []Mention
}

func (r *rewriter) refuse(at syntax.Position, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Place: placeOf(at), Err: fmt.Errorf(format, args...)}
	}
}

func call(at syntax.Position, name string, args ...syntax.Expr) *syntax.CallExpr {
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: name}, Lparen: at, Args: args, Rparen: at}
}

func number(at syntax.Position, n int64) syntax.Expr {
	return &syntax.Literal{Token: syntax.INT, TokenPos: at, Value: n}
}

// fuelSince returns a call that charges for the nodes that have been visited since there were so many.
func (r *rewriter) fuelSince(at syntax.Position, before int64) syntax.Expr {
	return call(at, fuelName, number(at, 2+(r.nodes-before)/nodesPerFuel))
}

// body rewrites the statements of a function or a loop, and puts the charge for them, and for the nodes since before, first.
func (r *rewriter) body(at syntax.Position, before int64, statements []syntax.Stmt) []syntax.Stmt {
	statements = r.statements(statements)
	return append([]syntax.Stmt{&syntax.ExprStmt{X: r.fuelSince(at, before)}}, statements...)
}

// enter counts a node, and reports false if it is too deep. The caller must lower r.depth again.
func (r *rewriter) enter(node syntax.Node) bool {
	r.nodes++
	r.depth++
	if r.depth > maxSyntaxDepth {
		r.refuse(syntax.Start(node), "this is nested, or chained, more than %d deep", maxSyntaxDepth)
	}
	return r.err == nil
}

func (r *rewriter) statements(statements []syntax.Stmt) (rewritten []syntax.Stmt) {
	for _, s := range statements {
		if r.enter(s) {
			rewritten = append(rewritten, r.statement(s)...)
		}
		r.depth--
	}
	return rewritten
}

func (r *rewriter) statement(statement syntax.Stmt) []syntax.Stmt {
	before := r.nodes
	switch s := statement.(type) {
	case *syntax.AssignStmt:
		if s.Op != syntax.EQ {
			return r.assignInPlace(s)
		}
		s.LHS, s.RHS = r.target(s.LHS), r.expression(s.RHS)
	case *syntax.DefStmt:
		r.arguments(s.Params)
		s.Body = r.body(s.Def, before, s.Body)
	case *syntax.ForStmt:
		s.X, s.Vars = r.expression(s.X), r.target(s.Vars)
		s.Body = r.body(s.For, before, s.Body)
	case *syntax.WhileStmt:
		s.Cond = r.expression(s.Cond)
		s.Body = r.body(s.While, before, s.Body)
	case *syntax.IfStmt:
		s.Cond, s.True, s.False = r.expression(s.Cond), r.statements(s.True), r.statements(s.False)
	case *syntax.ExprStmt:
		s.X = r.expression(s.X)
	case *syntax.ReturnStmt:
		s.Result = r.expression(s.Result)
	case *syntax.BranchStmt, *syntax.LoadStmt:
	default:
		r.refuse(syntax.Start(s), "scripts cannot use this statement")
	}
	return []syntax.Stmt{statement}
}

// assignInPlace turns x += y into x = $inPlace(+, x, y). For a[i] += y, it first puts a and i in variables.
func (r *rewriter) assignInPlace(s *syntax.AssignStmt) (statements []syntax.Stmt) {
	hold := func(value syntax.Expr) func() syntax.Expr {
		r.temporaries++
		name := fmt.Sprint("$", r.temporaries)
		ident := func() syntax.Expr { return &syntax.Ident{NamePos: s.OpPos, Name: name} }
		statements = append(statements, &syntax.AssignStmt{OpPos: s.OpPos, Op: syntax.EQ, LHS: ident(), RHS: r.expression(value)})
		return ident
	}
	var place func() syntax.Expr
	switch target := s.LHS.(type) {
	case *syntax.Ident:
		place = func() syntax.Expr { return new(*target) }
	case *syntax.IndexExpr:
		x, y := hold(target.X), hold(target.Y)
		place = func() syntax.Expr {
			return r.expression(&syntax.IndexExpr{X: x(), Lbrack: target.Lbrack, Y: y(), Rbrack: target.Rbrack})
		}
	default:
		r.refuse(s.OpPos, "%s needs a variable, or an entry of a list or a dict, on its left", s.Op)
		return nil
	}
	op := s.Op - syntax.PLUS_EQ + syntax.PLUS // the library keeps the two in the same order
	r.checkOperator(s.OpPos, op)
	value := call(s.OpPos, inPlaceName, number(s.OpPos, int64(op)), place(), r.expression(s.RHS))
	r.nodes += 2 * nodesPerFuel
	return append(statements, &syntax.AssignStmt{OpPos: s.OpPos, Op: syntax.EQ, LHS: place(), RHS: value})
}

func (r *rewriter) checkOperator(at syntax.Position, op syntax.Token) {
	if op == syntax.SLASH {
		r.refuse(at, "numbers are integers, so divide with //")
	}
}

// target rewrites what is assigned to.
func (r *rewriter) target(target syntax.Expr) syntax.Expr {
	if dot, ok := target.(*syntax.DotExpr); ok {
		r.refuse(dot.Dot, ".%s cannot be assigned to; keep your own values in storage", dot.Name.Name)
	}
	return r.expression(target)
}

func (r *rewriter) expressions(list []syntax.Expr) {
	for i := range list {
		list[i] = r.expression(list[i])
	}
}

// arguments rewrites those of a call, or the parameters of a function.
func (r *rewriter) arguments(list []syntax.Expr) {
	r.nodes += int64(len(list) * len(list) / 8) // each name is searched for
	for i, argument := range list {
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			named.Y = r.expression(named.Y)
		} else {
			list[i] = r.expression(argument)
		}
	}
}

func (r *rewriter) expression(expression syntax.Expr) syntax.Expr {
	if expression == nil {
		return nil
	}
	defer func() { r.depth-- }()
	if !r.enter(expression) {
		return expression
	}
	before := r.nodes
	switch e := expression.(type) {
	case *syntax.Ident:
	case *syntax.Literal:
		if n, isSmall := e.Value.(int64); e.Token != syntax.STRING && (!isSmall || n > maxInteger) {
			r.refuse(e.TokenPos, "scripts have only strings, and integers up to %d", int64(maxInteger))
		}
	case *syntax.ParenExpr:
		e.X = r.expression(e.X)
	case *syntax.ListExpr:
		r.nodes += nodesPerFuel
		r.expressions(e.List)
	case *syntax.TupleExpr:
		r.expressions(e.List)
	case *syntax.CondExpr:
		e.Cond, e.True, e.False = r.expression(e.Cond), r.expression(e.True), r.expression(e.False)
	case *syntax.DictExpr:
		r.nodes += dictFuel * nodesPerFuel
		for i, entry := range e.List {
			entry := entry.(*syntax.DictEntry)
			entry.Key = call(entry.Colon, keyName, r.expression(entry.Key), number(entry.Colon, int64(i)))
			entry.Value = r.expression(entry.Value)
		}
	case *syntax.CallExpr:
		r.noteMentions(e.Fn, e.Args)
		r.nodes += nodesPerFuel
		e.Fn = r.expression(e.Fn)
		r.arguments(e.Args)
	case *syntax.LambdaExpr:
		r.nodes += 2 * nodesPerFuel
		r.arguments(e.Params)
		body := r.expression(e.Body)
		e.Body = &syntax.BinaryExpr{X: r.fuelSince(e.Lambda, before), OpPos: e.Lambda, Op: syntax.AND, Y: body}
	case *syntax.Comprehension:
		return r.comprehension(e)
	default:
		return r.operation(expression)
	}
	return expression
}

// operation rewrites an expression that goes through a built-in.
func (r *rewriter) operation(expression syntax.Expr) syntax.Expr {
	r.nodes += 2 * nodesPerFuel
	switch e := expression.(type) {
	case *syntax.UnaryExpr:
		if e.Op == syntax.STAR || e.Op == syntax.STARSTAR {
			r.refuse(e.OpPos, "scripts cannot use %s in arguments; pass a list or a dict", e.Op)
		}
		e.X = r.expression(e.X)
		return call(e.OpPos, numberName, e)
	case *syntax.BinaryExpr:
		r.checkOperator(e.OpPos, e.Op)
		e.X, e.Y = r.expression(e.X), r.expression(e.Y)
		if e.Op != syntax.AND && e.Op != syntax.OR {
			return call(e.OpPos, binaryName, number(e.OpPos, int64(e.Op)), e.X, e.Y)
		}
	case *syntax.IndexExpr:
		r.noteMentions(e.X, []syntax.Expr{e.Y})
		e.X, e.Y = call(e.Lbrack, indexName, r.expression(e.X)), r.expression(e.Y)
	case *syntax.SliceExpr:
		e.X = call(e.Lbrack, sliceName, r.expression(e.X))
		e.Lo, e.Hi, e.Step = r.expression(e.Lo), r.expression(e.Hi), r.expression(e.Step)
	case *syntax.DotExpr:
		r.members = append(r.members, e)
		name := &syntax.Literal{Token: syntax.STRING, TokenPos: e.Dot, Value: e.Name.Name}
		return call(e.Dot, memberName, r.expression(e.X), name)
	default:
		r.refuse(syntax.Start(e), "scripts cannot use this expression")
	}
	return expression
}

// comprehension charges for all of it at each turn of each of its loops. One that makes a dict makes a list of pairs first.
func (r *rewriter) comprehension(e *syntax.Comprehension) syntax.Expr {
	before := r.nodes
	if entry, ok := e.Body.(*syntax.DictEntry); ok {
		e.Body = &syntax.TupleExpr{List: []syntax.Expr{entry.Key, entry.Value}}
	}
	e.Body = r.expression(e.Body)
	if len(e.Clauses) > maxSyntaxDepth/10 {
		r.refuse(e.Lbrack, "this has more than %d clauses", maxSyntaxDepth/10)
	}
	var clauses []syntax.Node
	var charges []*syntax.IfClause
	for _, clause := range e.Clauses {
		clauses = append(clauses, clause)
		switch clause := clause.(type) {
		case *syntax.ForClause:
			clause.X, clause.Vars = r.expression(clause.X), r.target(clause.Vars)
			charges = append(charges, &syntax.IfClause{If: clause.For})
			clauses = append(clauses, charges[len(charges)-1])
		case *syntax.IfClause:
			clause.Cond = r.expression(clause.Cond)
		}
	}
	for _, charge := range charges {
		charge.Cond = r.fuelSince(charge.If, before)
	}
	e.Clauses = clauses
	if !e.Curly {
		return e
	}
	e.Curly = false
	return call(e.Lbrack, dictName, e)
}
