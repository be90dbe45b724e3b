package gms

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// translator restates the keys of one sort, and the indexes of its table, for the prover.
type translator struct {
	ctx     *sql.Context
	scan    *scan
	columns map[string]term
	// known holds the columns' domains and constants.
	known *sortprops.Facts
	// unknown says why parts of the keys were not understood.
	unknown []string
}

// term is a translated expression.
type term struct {
	expr.Expr
	domain expr.Domain
	// quotient marks a decimal that comes of a division. The engine rounds it to more or fewer digits
	// according to what surrounds it, so it may have more than its type says.
	quotient bool
}

func newTranslator(ctx *sql.Context, s *scan) *translator {
	return &translator{ctx: ctx, scan: s, columns: map[string]term{}, known: new(sortprops.Facts).WithSemantics(semantics)}
}

// column gives a column of the table, by its name in lower case.
func (t *translator) column(name string, hostType sql.Type) term {
	if c, seen := t.columns[name]; seen {
		return c
	}
	c := expr.NewColumn(name, typeOf(hostType))
	d := expr.DomainOfType(c.Type())
	d.NotNaN = true // as in MySQL; with one, the engine's comparison gives the index no order
	d.NotNull = slices.ContainsFunc(t.scan.node.Schema(t.ctx), func(c *sql.Column) bool {
		return strings.ToLower(c.Name) == name && !c.Nullable
	})
	if isTemporal(c.Type()) {
		d = d.Intersect(calendarOf(c.Type()))
	}
	restrict := func(ranges sql.MySQLRangeCollection, at int) {
		allowed, constant := restriction(t.ctx, ranges, at, c.Type())
		if d = d.Intersect(allowed); constant {
			t.known = t.known.WithConstant(c)
		}
	}
	if bounds, bounded := t.scan.where.bounds[name]; bounded {
		restrict(sql.MySQLRangeCollection{{bounds}}, 0)
	}
	if t.scan.index != nil {
		if at := slices.Index(columnsOf(t.scan.index), name); at >= 0 {
			restrict(t.scan.ranges, at)
		}
	}
	t.known, t.columns[name] = t.known.WithDomain(c, d), term{Expr: c, domain: d}
	return t.columns[name]
}

// mentions reports whether anything that was translated so far refers to a column.
func (t *translator) mentions(name string) bool {
	_, seen := t.columns[name]
	return seen
}

// facts gives what holds of the rows when they are read forwards from an index.
func (t *translator) facts(index sql.Index) *sortprops.Facts {
	var order sortprops.Ordering
	unique, hostTypes := index.IsUnique(), index.ColumnExpressionTypes(t.ctx)
	for i, name := range columnsOf(index) {
		c := t.column(name, hostTypes[i].Type)
		order = append(order, sortprops.Key{Expr: c.Expr, NullsFirst: true})
		// Nulls may repeat, and a table may tell apart texts or floats that tie in a sort.
		unique = unique && c.domain.NotNull && semantics.EqualMeansIdentical(c.Type())
	}
	if unique {
		return t.known.WithOrdering(order).WithKey(order.Exprs()...)
	}
	return t.known.WithOrdering(order)
}

// ordering translates the keys of the sort. Null is the least value.
func (t *translator) ordering(conditions sql.SortConditions) sortprops.Ordering {
	keys := make(sortprops.Ordering, len(conditions))
	for i, c := range conditions {
		descending := c.Order == sql.Descending
		keys[i] = sortprops.Key{Expr: t.translate(c.Expr, t.scan.steps, true).Expr, Descending: descending, NullsFirst: !descending}
		if c.NullOrdering != sql.NullsFirst {
			keys[i].Expr = t.opaque(c.Expr, "does not sort null as the least value").Expr
		}
	}
	return keys
}

// translate restates an expression on the rows that come out of steps.
func (t *translator) translate(e sql.Expression, steps []sql.Node, wholeKey bool) term {
	switch e := e.(type) {
	case *expression.Alias:
		return t.translate(e.Child, steps, wholeKey)
	case *expression.GetField:
		return t.field(e, steps, wholeKey)
	case *expression.Literal:
		return t.literal(e)
	}
	f, operands := declarationOf(t.ctx, e)
	if f.exact == nil || len(operands) == 0 {
		return t.opaque(e, "has no declared order")
	}
	arguments, domains := make([]term, len(operands)), make([]expr.Domain, len(operands))
	for i, operand := range operands {
		arguments[i] = t.translate(operand, steps, false)
		domains[i] = arguments[i].domain
	}
	candidates := []*expr.Function{f.exact}
	if wholeKey && f.asKey != nil {
		candidates = append(candidates, f.asKey)
	}
	reason := "has no declared order on these arguments"
	for _, candidate := range candidates {
		if call, quotient := bind(t.ctx, e, candidate, arguments); call != nil {
			p := call.Analyze(domains)
			if p.Nulls != 0 {
				return term{call, p.Result, quotient}
			}
			reason = "is ordered only if " + p.Hint
		}
	}
	return t.opaque(e, reason)
}

// bind applies f, the declaration of e, or gives nil. It also reports whether the call is a quotient.
func bind(ctx *sql.Context, e sql.Expression, f *expr.Function, arguments []term) (_ *expr.Call, quotient bool) {
	binding := expr.Binding{Target: typeOf(e.Type(ctx))}
	var widest, total int32
	for _, a := range arguments {
		binding.Arguments, quotient = append(binding.Arguments, a.Expr), quotient || a.quotient
		widest, total = max(widest, scaleOf(a.Type())), total+scaleOf(a.Type())
	}
	decimal := types.IsDecimal(e.Type(ctx))
	switch {
	case !decimal || f == castNumber || f == castTime:
	case f == divide && quotient:
		return nil, false
	case f == divide:
		// Two quotients that are written alike may be rounded differently, so each has its own identity.
		binding.Target, quotient, f = wideDecimal(scaleOf(arguments[0].Type())+quotientDigits), true, new(*divide)
	case f == operators["*"]:
		binding.Target = wideDecimal(total)
	default:
		binding.Target = wideDecimal(widest)
	}
	if quotient = quotient && decimal; quotient && f == operators[f.Name] {
		f = roundedArithmetic(f.Name)
	}
	call, err := expr.Binder{Semantics: semantics}.Resolve(f, binding)
	if err != nil {
		return nil, false
	}
	return call, quotient
}

// field follows a reference down through the projections, by its identity and never by its name.
func (t *translator) field(e *expression.GetField, steps []sql.Node, wholeKey bool) term {
	at := slices.IndexFunc(steps, func(n sql.Node) bool { _, ok := n.(*plan.Project); return ok })
	switch {
	case e.Id() == 0:
	case at >= 0:
		for _, projection := range steps[at].(*plan.Project).Projections {
			if named, ok := projection.(sql.IdExpression); ok && named.Id() == e.Id() {
				return t.translate(projection, steps[at+1:], wholeKey)
			}
		}
	case t.scan.columns.Contains(e.Id()):
		return t.column(strings.ToLower(e.Name()), e.Type(t.ctx))
	}
	return t.opaque(e, "is no column of the table")
}

func (t *translator) literal(e *expression.Literal) term {
	typ := typeOf(e.Type(t.ctx))
	if decimal, ok := e.Value().(*apd.Decimal); ok && types.IsDecimal(e.Type(t.ctx)) {
		typ = wideDecimal(-decimal.Exponent)
	}
	v := valueOf(e.Value(), typ)
	if v.IsNull() || typ.ID() == arrow.FLOAT32 {
		constant := term{Expr: expr.NewColumn(e.String(), unknownType)}
		t.known = t.known.WithConstant(constant.Expr)
		return constant
	}
	return term{Expr: expr.NewLiteral(typ, v), domain: expr.DomainOfValue(v)}
}

// opaque stands for an expression as a new column, of which nothing is known.
func (t *translator) opaque(e sql.Expression, reason string) term {
	t.unknown = append(t.unknown, fmt.Sprintf("%s %s", e, reason))
	return term{Expr: expr.NewColumn(e.String(), unknownType)}
}
