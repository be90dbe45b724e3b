package builtin

import (
	"slices"
	"strings"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

func conditionalFunctions() []*expr.Function {
	return immutable(
		&expr.Function{
			Name: "case", Doc: "CASE: the result of the first condition that is true, or the last argument. Other branches cannot fail.",
			Conditions: "Monotonic where the conditions cut an ordered value into pieces whose results are in order.",
			Role:       expr.RoleCase, Bind: bindCase, Format: formatCase,
			Examples: examples("boolean, any, any", "boolean, 0, boolean, 1, 2", "boolean, text, NULL", "boolean, integer, boolean, float8, 0"),
		},
		&expr.Function{
			Name: "coalesce", Doc: "The first argument that is not null. Later ones cannot fail.",
			Conditions: "Increasing. Nulls stay in order if their replacement lies at or beyond an end of the argument's range.",
			Bind:       bindCoalesce, Examples: examples("any, any", "numbers, 0", "integer, bigint, 1000", "text, ''"),
		},
		&expr.Function{
			Name: "nullif", Doc: "Null if the arguments are equal, and otherwise the first.", Conditions: "Strict if the arguments are never equal.",
			Bind: bindNullif, Examples: examples("any, any", "numbers, 0"),
		},
		extreme("greatest", greater), extreme("least", less),
	)
}

// nothing is the domain from which a hull grows.
var nothing = expr.Domain{NotNull: true, NotNaN: true, NoOrdinary: true}

func allNotNull(domains []expr.Domain) bool {
	return !slices.ContainsFunc(domains, func(d expr.Domain) bool { return !d.NotNull })
}

// passing starts the properties of a call that gives one of its arguments.
func passing(s expr.Site, nulls expr.NullHandling) expr.Properties {
	p := safe(repeated(expr.Increasing, len(s.Domains))...)
	if p.Nulls = nulls; allNotNull(s.Domains) {
		p.Nulls |= expr.NullsPropagate
	}
	return p
}

func bindCase(b expr.Binding) (expr.Overload, error) {
	last := len(b.Arguments) - 1
	if last < 2 || last%2 != 0 {
		return noOverload()
	}
	results := []expr.Expr{b.Arguments[last]}
	for i := 1; i < last; i += 2 {
		results = append(results, b.Arguments[i])
	}
	t, ok := commonType(results)
	types := repeated(t, last+1)
	for i := 0; i < last; i += 2 {
		types[i], ok = boolType, ok && expr.Converts(b.Arguments[i], boolType)
	}
	if !ok {
		return noOverload()
	}
	return expr.Overload{Arguments: types, Result: t, Kernel: choosing(chooseCase), Guard: guardCase, Properties: caseProperties}, nil
}

func guardCase(argument int, value *column.Vector, open, reach []bool) {
	if argument%2 != 0 {
		copy(reach, open)
		return
	}
	markRows(reach, value, true)
	column.And(reach, reach, open)
	column.AndNot(open, open, reach)
}

func caseProperties(s expr.Site) expr.Properties {
	p, last := passing(s, expr.NoNewNulls), len(s.Domains)-1
	p.Result = s.Domains[last]
	for i := last - 2; i >= 0; i -= 2 {
		condition, result := s.Domains[i], s.Domains[i+1]
		// A condition that turns true replaces what the later branches give by its result.
		p.Monotonic[i] = expr.Unordered
		if seen := possible(s.Semantics(), result, p.Result); result.NotNull && p.Result.NotNull {
			p.Monotonic[i] = signOf(seen&less == 0, seen&greater == 0)
		}
		if condition.NotNull && !mayBe(condition, false) {
			p.Result = result
		} else if mayBe(condition, true) {
			p.Result = p.Result.Hull(result)
		}
	}
	return p
}

func formatCase(c *expr.Call) string {
	words, arguments := []string{"CASE"}, c.Arguments()
	for ; len(arguments) > 1; arguments = arguments[2:] {
		words = append(words, "WHEN", arguments[0].String(), "THEN", arguments[1].String())
	}
	if l, ok := arguments[0].(*expr.Literal); !ok || !l.Value().IsNull() {
		words = append(words, "ELSE", arguments[0].String())
	}
	return strings.Join(words, " ") + " END"
}

func bindCoalesce(b expr.Binding) (expr.Overload, error) {
	t, ok := commonType(b.Arguments)
	if !ok || len(b.Arguments) == 0 {
		return noOverload()
	}
	return expr.Overload{
		Arguments: repeated(t, len(b.Arguments)), Result: t, Kernel: choosing(chooseFirstValue), Properties: coalesceProperties,
		Guard: func(_ int, value *column.Vector, open, reach []bool) {
			if nulls := value.Nulls(); nulls != nil {
				column.And(open, open, nulls)
			} else {
				clear(open)
			}
			copy(reach, open)
		},
	}, nil
}

func coalesceProperties(s expr.Site) expr.Properties {
	p := passing(s, expr.NullsSkipped)
	p.InjectiveIn, p.NullLands = []bool{true}, make([]expr.Landing, len(s.Domains))
	p.Result = expr.Domain{NotNaN: true, NoOrdinary: true}
	for i, d := range slices.Backward(s.Domains) {
		if p.Result.NotNull {
			// Where an earlier argument has a value, all outputs tie.
			p.NullLands[i] = landing(possible(s.Semantics(), p.Result, d) | equal*outcomes(bit(i > 0)))
		}
		if d.NotNull {
			p.Result = d
		} else {
			d.NotNull = true
			p.Result = p.Result.Hull(d)
		}
	}
	if p.NullLands[0] == expr.LandsAnywhere && !s.Domains[0].NotNull {
		p.Hint = "the replacement for null lies at or beyond an end of the first argument's range"
	}
	return p
}

// landing takes the outcomes of comparing the output for null with the other outputs.
func landing(seen outcomes) expr.Landing {
	switch seen {
	case less:
		return expr.LandsBelow
	case greater, 0:
		return expr.LandsAbove
	case less | equal, equal:
		return expr.LandsLow
	case greater | equal:
		return expr.LandsHigh
	}
	return expr.LandsAnywhere
}

func bindNullif(b expr.Binding) (expr.Overload, error) {
	t, ok := comparedType(b)
	if !ok || len(b.Arguments) != 2 {
		return noOverload()
	}
	if common, _ := commonType(b.Arguments); isLiteral(b.Arguments[0]) || !expr.Converts(b.Arguments[0], t) {
		t = common
	}
	nan := b.Semantics.NaN
	return comparing(b, t, expr.Overload{
		Result: t, Properties: nullifProperties,
		Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
			out.Append(arguments[0], 0, n)
			nulls := out.WritableNulls()
			compareVectors(nulls, arguments[0], arguments[1], equal, nan)
			if theirs := arguments[1].Nulls(); theirs != nil {
				column.AndNot(nulls, nulls, theirs)
			}
			out.PropagateNulls(arguments[0])
			return nil
		},
	})
}

func nullifProperties(s expr.Site) expr.Properties {
	p := expr.Properties{Congruent: true, CannotFail: true, Result: s.Domains[0]}
	if possible(s.Semantics(), s.Domains[0], s.Domains[1])&equal != 0 {
		p.Result.NotNull, p.Hint = false, "its arguments are never equal"
		return p
	}
	p.Monotonic, p.InjectiveIn, p.Nulls = []expr.Direction{expr.Increasing, expr.Flat}, []bool{true}, expr.NoNewNulls
	if s.Domains[1].NotNull {
		p.Nulls = expr.NullsPropagate
	}
	return p
}

func extreme(name string, beats outcomes) *expr.Function {
	return &expr.Function{
		Name: name, Doc: "The " + name + " of the arguments that are not null.",
		Conditions: "Increasing in each argument, and one-to-one in an argument that no other can beat.",
		Examples:   examples("any, any", "numbers, 0", "integer, bigint, 10", "text, 'm'"),
		Bind: func(b expr.Binding) (expr.Overload, error) {
			t, ok := commonType(b.Arguments)
			if !ok || len(b.Arguments) == 0 || !expr.Sortable(t) {
				return noOverload()
			}
			return comparing(b, t, expr.Overload{
				Result: t, Kernel: extremeKernel(beats, b.Semantics.NaN),
				Properties: func(s expr.Site) expr.Properties { return extremeProperties(s, beats) },
			})
		},
	}
}

func extremeProperties(s expr.Site, beats outcomes) expr.Properties {
	p := passing(s, expr.NullsSkipped)
	p.InjectiveIn, p.NullLands, p.Result = make([]bool, len(s.Domains)), make([]expr.Landing, len(s.Domains)), nothing
	values := 0
	for _, d := range s.Domains {
		p.Result, values = p.Result.Hull(d), values+int(bit(d.NotNull))
	}
	nanLoses := s.Semantics().NaN == expr.NaNGreatest && beats == less || s.Semantics().NaN == expr.NaNLeast && beats == greater
	for i, d := range s.Domains {
		beaten := false
		for k := 0; k < len(s.Domains) && !beaten; k++ {
			beaten = k != i && possible(s.Semantics(), s.Domains[k], d)&beats != 0
		}
		if p.InjectiveIn[i] = !beaten; values > int(bit(d.NotNull)) {
			p.NullLands[i] = landing(beats.swap() | equal)
		}
		if d.NotNull && d.NotNaN && !d.NoOrdinary {
			bound := expr.Domain{Min: d.Min, NotNaN: nanLoses}
			if beats == less {
				bound.Min, bound.Max = column.Value{}, d.Max
			}
			p.Result = p.Result.Intersect(bound)
		}
	}
	return p
}
