package expr

import "slices"

// Walk calls visit on e and, wherever that returns true, on its arguments.
func Walk(e Expr, visit func(Expr) bool) {
	if !visit(e) {
		return
	}
	if call, ok := e.(*Call); ok {
		for _, a := range call.arguments {
			Walk(a, visit)
		}
	}
}

// EachColumn calls visit on each mention of a column in e.
func EachColumn(e Expr, visit func(*Column)) {
	Walk(e, func(e Expr) bool {
		if c, ok := e.(*Column); ok {
			visit(c)
		}
		return true
	})
}

// Replace gives e with each outermost part for which with returns non-nil replaced by that, which
// must have the same type. Parts without a change are shared.
func Replace(e Expr, with func(Expr) Expr) Expr {
	if replacement := with(e); replacement != nil {
		return replacement
	}
	return MapArguments(e, func(a Expr) Expr { return Replace(a, with) })
}

// MapArguments gives e with f applied to each of its immediate arguments, or e itself if none changes.
func MapArguments(e Expr, f func(Expr) Expr) Expr {
	call, ok := e.(*Call)
	if !ok {
		return e
	}
	var changed []Expr
	for i, a := range call.arguments {
		if b := f(a); b != a {
			if changed == nil {
				changed = slices.Clone(call.arguments)
			}
			changed[i] = b
		}
	}
	if changed == nil {
		return e
	}
	return call.WithArguments(changed)
}

// Substitute replaces the columns that definitions holds.
func Substitute(e Expr, definitions map[*Column]Expr) Expr {
	return Replace(e, func(e Expr) Expr {
		if c, ok := e.(*Column); ok {
			return definitions[c]
		}
		return nil
	})
}

// CallWithRole gives e if it calls a function that has the role, or nil.
func CallWithRole(e Expr, role Role) *Call {
	if call, ok := e.(*Call); ok && call.function.Role == role {
		return call
	}
	return nil
}

// Conjuncts splits a condition at each outer AND, from left to right.
func Conjuncts(e Expr) []Expr {
	and := CallWithRole(e, RoleAnd)
	if and == nil {
		return []Expr{e}
	}
	var conjuncts []Expr
	for _, a := range and.arguments {
		conjuncts = append(conjuncts, Conjuncts(a)...)
	}
	return conjuncts
}

// VolatilityOf is that of the most volatile part of e.
func VolatilityOf(e Expr) Volatility {
	switch e := e.(type) {
	case *Call:
		return e.volatility
	case *Parameter:
		return Stable
	}
	return Immutable
}
