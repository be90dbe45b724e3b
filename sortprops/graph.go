package sortprops

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
)

// graph holds each expression that the facts or a question mention once, with definitions expanded
// and equal expressions merged. It grows on demand.
type graph struct {
	*statements
	columns  map[*expr.Column]*term
	leaves   map[uint64][]*term // literals and parameters
	calls    map[uint64][]*form
	forms    []*form
	terms    uint64
	epoch    int // changes whenever a domain may have
	narrowed []narrowing
	walk     walk
}

// term is a value that each row has. All its forms compute it.
type term struct {
	id       uint64
	label    expr.Expr
	typ      arrow.DataType
	merged   *term
	forms    []*form
	constant bool // identical in every row of the query

	stated      expr.Domain
	domain      expr.Domain
	domainEpoch int
	single      bool // the domain has one value
	narrowing   bool

	walkState
}

// form is one way to compute a term: a call, or, if call is nil, its one argument, which it equals
// without being identical.
type form struct {
	call       *expr.Call
	result     *term
	args       []*term
	properties expr.Properties
	epoch      int
	deriving   bool
}

func (t *term) root() *term {
	for t.merged != nil {
		t = t.merged
	}
	return t
}

func (f *form) role() expr.Role {
	if f.call == nil {
		return expr.NoRole
	}
	return f.call.Function().Role
}

// sole gives the position of the only argument that is no literal or parameter, or -1.
func (f *form) sole() int {
	sole := -1
	for i, a := range f.args {
		if !a.constant {
			if sole >= 0 {
				return -1
			}
			sole = i
		}
	}
	return sole
}

func (f *form) volatile() bool {
	return f.call != nil && f.call.Function().Volatility == expr.Volatile
}

func newGraph(s *statements) *graph {
	g := &graph{statements: s, columns: map[*expr.Column]*term{}, calls: map[uint64][]*form{}, epoch: 1}
	var conditions []*term
	for _, c := range s.conditions {
		conditions = append(conditions, g.term(c))
	}
	var equal [][2]*term
	for _, pair := range s.equalities {
		equal = append(equal, [2]*term{g.term(pair[0]), g.term(pair[1])})
	}
	for _, c := range conditions {
		equal = appendEqualities(equal, c)
	}
	g.equate(equal)
	for _, b := range s.bounds {
		g.narrow(g.term(b.expr), b.domain)
	}
	// A second pass lets a bound cross a comparison that was written before it: a < b AND b < 5.
	for range min(len(conditions), 2) {
		for _, c := range conditions {
			g.narrow(c.root(), isTrue)
		}
	}
	g.narrowed = nil
	g.walk.start(g)
	return g
}

func appendEqualities(equal [][2]*term, condition *term) [][2]*term {
	for _, f := range condition.forms {
		switch f.role() {
		case expr.RoleAnd:
			for _, a := range f.args {
				equal = appendEqualities(equal, a)
			}
		case expr.RoleEqual, expr.RoleNotDistinct:
			equal = append(equal, [2]*term(f.args))
		case expr.RoleIn:
			if len(f.args) == 2 {
				equal = append(equal, [2]*term(f.args))
			}
		}
	}
	return equal
}

// equate merges terms that are identical, and links those that are only equal.
func (g *graph) equate(pairs [][2]*term) {
	merged := false
	for _, pair := range pairs {
		a, b := pair[0].root(), pair[1].root()
		switch {
		case a == b:
		case a.constant || b.constant || !g.semantics.EqualMeansIdentical(a.typ):
			g.link(a, b)
			g.link(b, a)
		default:
			a.absorb(b)
			merged = true
		}
	}
	g.epoch++
	for merged {
		merged = g.mergeCongruentCalls()
	}
}

func (g *graph) link(t, to *term) {
	if !t.constant {
		f := &form{result: t, args: []*term{to}}
		t.forms, g.forms = append(t.forms, f), append(g.forms, f)
	}
}

func (t *term) absorb(other *term) {
	other.merged, t.forms, t.stated = t, append(t.forms, other.forms...), t.stated.Intersect(other.stated)
}

// mergeCongruentCalls indexes the calls by their merged arguments, so that f(a) and f(b) are one
// term when a and b are.
func (g *graph) mergeCongruentCalls() (merged bool) {
	clear(g.calls)
	for _, f := range g.forms {
		for i, a := range f.args {
			f.args[i] = a.root()
		}
		if f.result = f.result.root(); f.call == nil || f.volatile() {
			continue
		}
		hash, twin := g.findCall(f.call, f.args)
		if twin == nil {
			g.calls[hash] = append(g.calls[hash], f)
		} else if twin != f.result {
			twin.absorb(f.result)
			merged = true
		}
	}
	return merged
}

func (g *graph) findCall(call *expr.Call, args []*term) (uint64, *term) {
	hash := uint64(len(call.Function().Name))
	for _, a := range args {
		hash = hash*0x9e3779b97f4a7c15 + a.id
	}
	for _, f := range g.calls[hash] {
		if f.call.SameOperation(call) && slices.Equal(f.args, args) {
			return hash, f.result.root()
		}
	}
	return hash, nil
}

func (g *graph) term(e expr.Expr) *term { return g.termIn(e, len(g.definitions)) }

func (g *graph) termsOf(exprs []expr.Expr) []*term {
	terms := make([]*term, len(exprs))
	for i, e := range exprs {
		terms[i] = g.term(e)
	}
	return terms
}

// termIn interns an expression whose columns can be defined only in the first layers.
func (g *graph) termIn(e expr.Expr, layers int) *term {
	switch e := e.(type) {
	case *expr.Column:
		return g.columnTerm(e, layers)
	case *expr.Call:
		return g.callTerm(e, layers)
	case *expr.Literal, *expr.Parameter:
		return g.leafTerm(e)
	}
	// Of an unbound expression nothing is known.
	return g.newTerm(e, expr.OpaqueType("unbound"))
}

func (g *graph) newTerm(label expr.Expr, t arrow.DataType) *term {
	g.terms++
	return &term{id: g.terms, label: label, typ: t, stated: expr.DomainOfType(t)}
}

func (g *graph) leafTerm(e expr.Expr) *term {
	for _, t := range g.leaves[e.Hash()] {
		if expr.Equal(t.label, e) {
			return t
		}
	}
	t := g.newTerm(e, e.Type())
	t.constant = true
	if l, ok := e.(*expr.Literal); ok {
		t.stated = g.semantics.DomainOf(l)
	} else {
		t.stated = t.stated.Intersect(g.parameters[e.(*expr.Parameter).Number()])
	}
	if g.leaves == nil {
		g.leaves = map[uint64][]*term{}
	}
	g.leaves[e.Hash()] = append(g.leaves[e.Hash()], t)
	return t
}

func (g *graph) columnTerm(c *expr.Column, layers int) *term {
	if t, ok := g.columns[c]; ok {
		return t.root()
	}
	var t *term
	for layer := layers - 1; layer >= 0 && t == nil; layer-- {
		if definition, ok := g.definitions[layer][c]; ok {
			t = g.termIn(definition, layer)
		}
	}
	if t == nil {
		t = g.newTerm(c, c.Type())
		for _, domains := range g.domains {
			t.stated = t.stated.Intersect(domains[c])
		}
	}
	g.columns[c] = t
	return t
}

func (g *graph) callTerm(call *expr.Call, layers int) *term {
	var few [4]*term
	args := few[:0]
	for _, a := range call.Arguments() {
		args = append(args, g.termIn(a, layers))
	}
	hash, t := g.findCall(call, args)
	if t != nil {
		return t
	}
	t = g.newTerm(call, call.Type())
	f := &form{call: call, result: t, args: slices.Clone(args)}
	t.forms, g.forms = []*form{f}, append(g.forms, f)
	if !f.volatile() {
		g.calls[hash] = append(g.calls[hash], f)
	}
	return t
}

func (g *graph) domain(t *term) *expr.Domain {
	if t.domainEpoch != g.epoch {
		// A cycle of equalities that comes back to t sees what is known so far.
		t.domainEpoch, t.domain, t.single = g.epoch, t.stated, false
		for _, f := range t.forms {
			t.domain = t.domain.Intersect(g.properties(f).Result)
		}
		_, t.single = t.domain.Single()
	}
	return &t.domain
}

var identity = expr.Properties{
	Monotonic: []expr.Direction{expr.Increasing}, InjectiveIn: []bool{true}, Nulls: expr.NullsPropagate, CannotFail: true,
}

func (g *graph) properties(f *form) *expr.Properties {
	if f.epoch == g.epoch {
		return &f.properties
	}
	if f.call == nil {
		d := *g.domain(f.args[0])
		f.properties = identity
		f.properties.Result = d
	} else {
		domains := make([]expr.Domain, len(f.args))
		for i, a := range f.args {
			domains[i] = *g.domain(a)
		}
		if f.properties = f.call.Analyze(domains); f.volatile() {
			f.properties = expr.Properties{Result: f.properties.Result, CannotFail: f.properties.CannotFail}
		}
	}
	f.epoch = g.epoch
	return &f.properties
}
