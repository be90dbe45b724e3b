package sql

import (
	"maps"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
)

// function binds a call of a scalar, aggregate or window function.
func (b *binder) function(f *ast.FuncCall, in *clause) expr.Expr {
	at := f.Location
	name := b.builtinName(f.Funcname, at)
	_, needsWindow := windowFunctions[name]
	scalars, aggregate := b.Binder.Catalog.Lookup(name), len(b.Aggregates.Lookup(name)) > 0
	switch {
	case f.FuncVariadic:
		panic(b.unsupported(at, "VARIADIC"))
	case f.Over != nil && (needsWindow || aggregate):
		return b.windowCall(f, name, in)
	case aggregate:
		return b.groupedCall(f, name, in)
	case needsWindow && f.AggWithinGroup:
		panic(b.unsupported(at, name+" WITHIN GROUP"))
	case needsWindow:
		panic(b.invalid(at, "%s needs an OVER clause", name))
	case len(scalars) == 0 && types[name] != nil && len(f.Args) == 1 && f.Over == nil:
		b.refuseAggregateSyntax(f, name)
		return b.typeCast(&ast.TypeCast{Arg: f.Args[0], TypeName: &ast.TypeName{Names: f.Funcname, Location: at}}, in)
	case name == "timezone" && len(f.Args) == 1 && at == nowhere:
		panic(b.unsupported(b.keyword(place(f.Args[0]), "at"), "AT LOCAL"))
	case len(scalars) == 0:
		panic(b.unknown(at, "function", name, b.functionNames()))
	case f.Over != nil:
		panic(b.invalid(at, "OVER is given, but %s is neither a window function nor an aggregate", name))
	}
	b.refuseAggregateSyntax(f, name)
	if slices.ContainsFunc(scalars, func(f *expr.Function) bool { return f.Volatility == expr.Volatile }) {
		b.volatileCalls++
	}
	return b.call(at, name, b.expressions(f.Args, in)...)
}

func (b *binder) refuseAggregateSyntax(f *ast.FuncCall, name string) {
	syntax := ""
	switch {
	case f.AggStar:
		syntax = "*"
	case f.AggDistinct:
		syntax = "DISTINCT"
	case f.AggWithinGroup:
		syntax = "WITHIN GROUP"
	case len(f.AggOrder) > 0:
		syntax = "ORDER BY"
	case f.AggFilter != nil:
		syntax = "FILTER"
	default:
		return
	}
	panic(b.invalid(f.Location, "%s is given, but %s is not an aggregate", syntax, name))
}

// functionNames lists what can be called by name, for suggestions.
func (b *binder) functionNames() []string {
	list := slices.Sorted(maps.Keys(windowFunctions))
	for _, f := range b.Aggregates.Functions() {
		list = append(list, f.Name)
	}
	for _, f := range b.Binder.Catalog.Functions() {
		if !f.Operator {
			list = append(list, f.Name)
		}
	}
	return list
}
