package builtin

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

func logicFunctions() []*expr.Function {
	return immutable(
		connective("and", "AND", expr.RoleAnd, false), connective("or", "OR", expr.RoleOr, true),
		&expr.Function{
			Name: "not", Doc: "NOT: the opposite truth value.", Conditions: "Decreasing and one-to-one.",
			Role: expr.RoleNot, Operator: true, Examples: examples("boolean"),
			Format: func(c *expr.Call) string { return "NOT " + expr.Operand(c.Arguments()[0]) },
			Bind: firstFit(expr.Overload{
				Arguments: signature{boolType}, Result: boolType, Properties: notProperties,
				Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
					column.Not(column.Extend[bool](out, n), column.Values[bool](arguments[0]))
					out.PropagateNulls(arguments...)
					return nil
				},
			}),
		},
		nullTest("is_null", "IS NULL", expr.RoleIsNull), nullTest("is_not_null", "IS NOT NULL", expr.RoleIsNotNull),
		truthTest("is_true", "IS TRUE", true), truthTest("is_false", "IS FALSE", false),
	)
}

func mayBe(d expr.Domain, truth bool) bool { return d.Contains(column.BoolValue(truth)) }

func notProperties(s expr.Site) expr.Properties {
	p := safe(expr.Decreasing)
	p.Injective, p.Result = true, truths(mayBe(s.Domains[0], true), mayBe(s.Domains[0], false))
	return p
}

// connective makes AND, which false decides, or OR, which true decides.
func connective(name, keyword string, role expr.Role, decisive bool) *expr.Function {
	return &expr.Function{
		Name: name, Doc: keyword + " of any number of conditions. A row that one decides does not reach the later ones.",
		Conditions: "Increasing in each argument if no other can be null.",
		Role:       role, Format: infix(keyword), Operator: true, Examples: examples("boolean, boolean", "boolean, boolean, boolean", "boolean, NULL"),
		Bind: func(b expr.Binding) (expr.Overload, error) {
			types := repeated(boolType, len(b.Arguments))
			if len(types) == 0 || !b.Fits(types...) {
				return noOverload()
			}
			return expr.Overload{
				Arguments: types, Result: boolType, Kernel: connectiveKernel(decisive), Properties: connectiveProperties(decisive),
				Guard: func(_ int, value *column.Vector, open, reach []bool) {
					markRows(reach, value, decisive)
					column.AndNot(open, open, reach)
					copy(reach, open)
				},
			}, nil
		},
	}
}

// markRows marks the rows that are not null and have the truth value.
func markRows(marks []bool, v *column.Vector, truth bool) {
	if truth {
		copy(marks, column.Values[bool](v))
	} else {
		column.Not(marks, column.Values[bool](v))
	}
	if nulls := v.Nulls(); nulls != nil {
		column.AndNot(marks, marks, nulls)
	}
}

var markPool pool[bool]

func connectiveKernel(decisive bool) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		marks := markPool.get(n)
		defer markPool.put(marks)
		decided := column.Extend[bool](out, n)
		markRows(decided, arguments[0], decisive)
		for _, a := range arguments[1:] {
			markRows(*marks, a, decisive)
			column.Or(decided, decided, *marks)
		}
		out.PropagateNulls(arguments...)
		if nulls := out.Nulls(); nulls != nil {
			column.AndNot(nulls, nulls, decided)
		}
		if !decisive {
			column.Not(decided, decided)
		}
		return nil
	}
}

func connectiveProperties(decisive bool) declaration {
	return func(s expr.Site) expr.Properties {
		p := safe(make([]expr.Direction, len(s.Domains))...)
		nullable, mayDecide, mayPass := 0, false, true
		for _, d := range s.Domains {
			nullable += int(bit(!d.NotNull))
			mayDecide, mayPass = mayDecide || mayBe(d, decisive), mayPass && mayBe(d, !decisive)
		}
		for i, d := range s.Domains {
			if nullable == int(bit(!d.NotNull)) {
				p.Monotonic[i] = expr.Increasing
			}
		}
		if nullable > 0 {
			p.Nulls, p.Hint = expr.NoNewNulls, "no argument is null"
		}
		if p.Result = truths(mayDecide, mayPass); decisive {
			p.Result = truths(mayPass, mayDecide)
		}
		p.Result.NotNull = slices.ContainsFunc(s.Domains, func(d expr.Domain) bool { return d.NotNull && !mayBe(d, !decisive) })
		return p
	}
}

func postfix(keywords string) func(*expr.Call) string {
	return func(c *expr.Call) string { return expr.Operand(c.Arguments()[0]) + " " + keywords }
}

func nullTest(name, keywords string, role expr.Role) *expr.Function {
	negated := role == expr.RoleIsNotNull
	overload := expr.Overload{
		Result: boolType,
		Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
			results := column.Extend[bool](out, n)
			if copy(results, arguments[0].Nulls()) == 0 {
				clear(results)
			}
			if negated {
				column.Not(results, results)
			}
			return nil
		},
		Properties: func(s expr.Site) expr.Properties {
			d, p := s.Domains[0], safe(expr.Flat)
			mayBeNull, mayBeValue := !d.NotNull, !d.NoOrdinary || !d.NotNaN
			p.Nulls, p.NullLands, p.Result = expr.NeverNull, []expr.Landing{expr.LandsAbove}, truths(mayBeValue, mayBeNull)
			if negated {
				p.NullLands[0], p.Result = expr.LandsBelow, truths(mayBeNull, mayBeValue)
			}
			return p
		},
	}
	return &expr.Function{
		Name: name, Doc: keywords + ", for any type.", Conditions: "Ordered wherever nulls come first or last.",
		Role: role, Format: postfix(keywords), Operator: true, Examples: examples("any"),
		Bind: func(b expr.Binding) (expr.Overload, error) {
			if len(b.Arguments) != 1 {
				return noOverload()
			}
			return overload, nil
		},
	}
}

func truthTest(name, keywords string, truth bool) *expr.Function {
	return &expr.Function{
		Name: name, Doc: keywords + ", which is false for null.", Conditions: "Monotonic; a null lands with false.",
		Format: postfix(keywords), Operator: true, Examples: examples("boolean"),
		Bind: firstFit(expr.Overload{
			Arguments: signature{boolType}, Result: boolType,
			Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
				markRows(column.Extend[bool](out, n), arguments[0], truth)
				return nil
			},
			Properties: func(s expr.Site) expr.Properties {
				d, p := s.Domains[0], safe(signOf(truth, !truth))
				p.Nulls, p.NullLands, p.Injective = expr.NeverNull, []expr.Landing{expr.LandsLow}, true
				p.Result = truths(!d.NotNull || mayBe(d, !truth), mayBe(d, truth))
				return p
			},
		}),
	}
}
