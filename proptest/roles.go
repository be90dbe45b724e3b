package proptest

import (
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

func isTrue(v column.Value) bool { return !v.IsNull() && v.Bool() }

// byRole computes a connective or comparison of SQL from its definition. It asks only for the
// arguments that a row reaches.
func byRole(role expr.Role, n int, argument func(int) column.Value, compare func(a, b column.Value) int) column.Value {
	switch role {
	case expr.RoleAnd:
		return anyIs(false, n, argument)
	case expr.RoleOr:
		return anyIs(true, n, argument)
	case expr.RoleCase:
		for i := 0; i+1 < n; i += 2 {
			if isTrue(argument(i)) {
				return argument(i + 1)
			}
		}
		return argument(n - 1)
	}
	a := argument(0)
	relate := func(b column.Value, holds func(int) bool) column.Value {
		if a.IsNull() || b.IsNull() {
			return column.Value{}
		}
		return column.BoolValue(holds(compare(a, b)))
	}
	switch role {
	case expr.RoleNot:
		return relate(column.BoolValue(false), comparisons[expr.RoleEqual])
	case expr.RoleIsNull, expr.RoleIsNotNull:
		return column.BoolValue(a.IsNull() == (role == expr.RoleIsNull))
	case expr.RoleNotDistinct:
		return column.BoolValue(compare(a, argument(1)) == 0)
	case expr.RoleIn:
		matches := make([]column.Value, n-1)
		for i := range matches {
			matches[i] = relate(argument(i+1), comparisons[expr.RoleEqual])
		}
		return anyIs(true, n-1, func(i int) column.Value { return matches[i] })
	}
	return relate(argument(1), comparisons[role])
}

var comparisons = map[expr.Role]func(int) bool{
	expr.RoleEqual:          func(c int) bool { return c == 0 },
	expr.RoleNotEqual:       func(c int) bool { return c != 0 },
	expr.RoleLess:           func(c int) bool { return c < 0 },
	expr.RoleLessOrEqual:    func(c int) bool { return c <= 0 },
	expr.RoleGreater:        func(c int) bool { return c > 0 },
	expr.RoleGreaterOrEqual: func(c int) bool { return c >= 0 },
}

// anyIs gives decisive if an argument is, or else null if one is, or else the opposite.
func anyIs(decisive bool, n int, argument func(int) column.Value) column.Value {
	result := column.BoolValue(!decisive)
	for i := range n {
		if v := argument(i); v.IsNull() {
			result = v
		} else if v.Bool() == decisive {
			return v
		}
	}
	return result
}
