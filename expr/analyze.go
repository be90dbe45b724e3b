package expr

import (
	"slices"

	"github.com/sortless/sortless/column"
)

// Analyze gives the properties of a call whose arguments lie in the given domains: those that its
// function declares, and all that follow from them. Result is the whole domain of the output.
func (c *Call) Analyze(domains []Domain) Properties {
	if c.overload.Guard != nil && slices.ContainsFunc(domains, Domain.Empty) {
		// An argument that fails on every row says nothing of the rows that do not reach it.
		domains = slices.Clone(domains)
		for i, d := range domains {
			if d.Empty() {
				domains[i] = DomainOfType(c.arguments[i].Type())
			}
		}
	}
	site := Site{c, domains}
	p := c.declared(site)
	if c.semantics.NaN == NaNUnordered && slices.ContainsFunc(domains, func(d Domain) bool { return !d.NotNaN }) {
		p = Properties{Nulls: p.Nulls, CannotFail: p.CannotFail, Result: p.Result, Hint: "no argument is NaN"}
	}
	p.complete(site)
	bounded := !p.Result.Min.IsNull() && !p.Result.Max.IsNull()
	p.Result = p.Result.Intersect(DomainOfType(c.Type()))
	p.boundNulls(domains)
	if !bounded && c.function.Volatility == Immutable && c.overload.Kernel != nil && c.semantics.knowsOrderOf(c.Type()) {
		p.boundByCorners(site)
	}
	return p
}

func (c *Call) declared(site Site) Properties {
	if c.overload.Properties == nil {
		return Properties{}
	}
	return c.overload.Properties(site)
}

// Analyze gives the properties of e's outermost call, knowing of its columns only their types, or
// what domainOf says if that is not nil. CannotFail covers the arguments too. For anything but a
// call, only Result and CannotFail are set.
func Analyze(e Expr, domainOf func(*Column) Domain) Properties {
	return analyze(e, Semantics{}, domainOf)
}

func analyze(e Expr, s Semantics, domainOf func(*Column) Domain) Properties {
	switch e := e.(type) {
	case *Literal:
		return Properties{CannotFail: true, Result: s.DomainOf(e)}
	case *Column:
		if domainOf != nil {
			return Properties{CannotFail: true, Result: domainOf(e).Intersect(DomainOfType(e.typ))}
		}
	case *Call:
		domains, safe := make([]Domain, len(e.arguments)), true
		for i, a := range e.arguments {
			p := analyze(a, e.semantics, domainOf)
			domains[i], safe = p.Result, safe && p.CannotFail
		}
		p := e.Analyze(domains)
		p.CannotFail = p.CannotFail && safe
		return p
	}
	return Properties{CannotFail: true, Result: DomainOfType(e.Type())}
}

// complete adds the properties that the declared ones imply.
func (p *Properties) complete(site Site) {
	n := len(site.Domains)
	directions, oneToOne := make([]Direction, n), make([]bool, n)
	if p.StrictlyOrderPreserving {
		p.Nulls |= NullsPropagate
	}
	varying, last, strict := 0, 0, p.Nulls.Has(NullsPropagate)
	for i := range n {
		directions[i], oneToOne[i] = p.Direction(i), p.OneToOne(i)
		if _, constant := site.Constant(i); constant {
			continue
		}
		varying, last = varying+1, i
		oneToOne[i] = oneToOne[i] || p.Injective || p.StrictlyOrderPreserving
		if p.StrictlyOrderPreserving {
			directions[i] |= Increasing
		}
	}
	if varying == 1 {
		if p.PreservesLexOrdering {
			directions[last] |= Increasing
		}
		p.PreservesLexOrdering = p.PreservesLexOrdering || directions[last]&Increasing != 0 && p.Nulls.Has(NoNewNulls)
		p.Injective = oneToOne[last]
	}
	for i := range n {
		_, constant := site.Constant(i)
		strict = strict && (constant || directions[i] == Increasing && oneToOne[i])
	}
	p.Monotonic, p.InjectiveIn = directions, oneToOne
	p.StrictlyOrderPreserving = p.StrictlyOrderPreserving || strict && varying > 0
}

func (p *Properties) boundNulls(domains []Domain) {
	some := slices.ContainsFunc(domains, func(d Domain) bool { return d.NotNull })
	all := !slices.ContainsFunc(domains, func(d Domain) bool { return !d.NotNull })
	if p.Nulls.Has(NeverNull) || p.Nulls.Has(NullsSkipped) && some || p.Nulls.Has(NoNewNulls) && all {
		p.Result.NotNull = true
	}
	if p.Nulls.Has(NullInNullOut) && slices.ContainsFunc(domains, func(d Domain) bool { return d.NoOrdinary && d.NotNaN }) {
		p.Result.NoOrdinary, p.Result.NotNaN = true, true
	}
}

// boundByCorners bounds a monotonic call by running it on the ends of its arguments' ranges.
func (p *Properties) boundByCorners(site Site) {
	low, high := make([]column.Value, len(site.Domains)), make([]column.Value, len(site.Domains))
	for i, d := range site.Domains {
		if v, constant := site.Constant(i); constant {
			low[i], high[i] = v, v
			continue
		}
		if p.Monotonic[i] == Unordered || !d.NotNaN || d.NoOrdinary || !d.NotNull && !p.Nulls.Has(NullInNullOut) {
			return
		}
		if low[i], high[i] = d.Min, d.Max; p.Monotonic[i] == Decreasing {
			low[i], high[i] = d.Max, d.Min
		}
	}
	least, greatest := site.Call.corner(low), site.Call.corner(high)
	var bounds Domain
	if !least.IsNaN() {
		bounds.Min = least
	}
	if !greatest.IsNaN() {
		bounds.Max = greatest
	}
	bounds.NotNaN = !bounds.Min.IsNull() && !bounds.Max.IsNull()
	p.Result = p.Result.Intersect(bounds)
}

// corner gives the call's value on the arguments, or null if one is missing or the call fails.
func (c *Call) corner(arguments []column.Value) column.Value {
	if slices.ContainsFunc(arguments, column.Value.IsNull) {
		return column.Value{}
	}
	v, _ := c.Apply(arguments...)
	return v
}
