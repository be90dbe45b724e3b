package proptest

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// law is one property of [expr.Properties], and the search for rows that break it.
type law struct {
	// name completes "f is declared".
	name    string
	claimed bool
	check   func(*grid) *breach
}

// laws lists all that is claimed of the call, and the unclaimed laws that are worth suggesting.
func (s *subject) laws() []law {
	p, site := &s.claimed, expr.Site{Call: s.call, Domains: s.domains}
	var laws []law
	suggest := func(name string, claimed bool, check func(*grid) *breach) {
		laws = append(laws, law{name, claimed, check})
	}
	demand := func(name string, claimed bool, check func(*grid) *breach) {
		if claimed {
			suggest(name, true, check)
		}
	}
	demand("stable", s.call.Function().Volatility != expr.Volatile, repeats)
	demand("to have the meaning of its Role", s.call.Function().Role != expr.NoRole, playsRole)
	var varying []int
	for i := range s.domains {
		if _, constant := site.Constant(i); !constant {
			varying = append(varying, i)
		}
	}
	for _, i := range varying {
		in := ""
		if len(varying) > 1 {
			in = " in " + s.call.Arguments()[i].String()
		}
		demand("strict", p.StrictlyOrderPreserving, func(g *grid) *breach {
			return cmp.Or(monotone(i, expr.Increasing)(g), injectiveIn(i)(g), nullInNullOut(g), noNewNulls(g))
		})
		demand("flat"+in, p.Direction(i) == expr.Flat, monotone(i, expr.Flat))
		for _, d := range []expr.Direction{expr.Increasing, expr.Decreasing} {
			suggest(d.String()+in, p.Direction(i)&d != 0, monotone(i, d))
		}
		suggest("injective"+in, p.OneToOne(i), injectiveIn(i))
		landings := [...]string{"", "lowest", "below all else", "highest", "above all else"}
		demand("to land a null "+landings[p.Landing(i)]+in, p.Landing(i) != expr.LandsAnywhere, lands(i, p.Landing(i)))
	}
	if len(varying) > 1 {
		suggest("lex-preserving", p.PreservesLexOrdering, preservesLex)
		suggest("injective", p.Injective, injective)
	} else if len(varying) == 1 {
		demand("lex-preserving", p.PreservesLexOrdering, preservesLex)
		demand("to follow its Bucket and Cycle", p.Bucket.Kind != expr.NoGrain || p.Cycle.Kind != expr.NoGrain, followsGrains(varying[0]))
	}
	if len(varying) > 0 {
		suggest("to give null for null", p.Nulls.Has(expr.NullInNullOut), nullInNullOut)
		demand("to skip nulls", p.Nulls.Has(expr.NullsSkipped), eachRow(func(g *grid, row int) bool {
			return !g.output(row).IsNull() || g.nulls(row) == len(g.axes)
		}))
	}
	suggest("to make no new nulls", p.Nulls.Has(expr.NoNewNulls), noNewNulls)
	demand("never null", p.Nulls.Has(expr.NeverNull), eachRow(func(g *grid, row int) bool { return !g.output(row).IsNull() }))
	demand("congruent", p.Congruent, congruent)
	suggest("unable to fail", p.CannotFail, cannotFail)
	demand("to stay in its range", true, staysInRange)
	return laws
}

func eachRow(holds func(g *grid, row int) bool) func(*grid) *breach {
	return func(g *grid) *breach {
		for row, o := range g.outcomes {
			if o.err == nil && !holds(g, row) {
				return breachIn(row)
			}
		}
		return nil
	}
}

var (
	nullInNullOut = eachRow(func(g *grid, row int) bool { return g.output(row).IsNull() || g.nulls(row) == 0 })
	noNewNulls    = eachRow(func(g *grid, row int) bool { return !g.output(row).IsNull() || g.nulls(row) > 0 })
)

func eachPair(rows []int, holds func(a, b int) bool) *breach {
	for i := 1; i < len(rows); i++ {
		if !holds(rows[i-1], rows[i]) {
			return breachIn(rows[i-1], rows[i])
		}
	}
	return nil
}

func cannotFail(g *grid) *breach {
	if row := slices.IndexFunc(g.outcomes, func(o outcome) bool { return o.err != nil }); row >= 0 {
		return breachIn(row)
	}
	return nil
}

// repeats computes some rows again alone, as constant folding does.
func repeats(g *grid) *breach {
	for row := 0; row < len(g.outcomes); row += 1 + len(g.outcomes)/23 {
		if again := g.apply(g.arguments(row)); !again.same(g.outcomes[row]) {
			return &breach{[]int{row}, ", and when computed again on its own, " + g.showOutcome(again)}
		}
	}
	return nil
}

func playsRole(g *grid) *breach {
	return eachRow(func(g *grid, row int) bool {
		arguments := g.arguments(row)
		return g.hasUnorderedNaN(row) || identical(g.output(row), byRole(g.call.Function().Role, len(arguments),
			func(i int) column.Value { return arguments[i] },
			func(a, b column.Value) int { return g.compare(g.typeOf(0), a, b) }))
	})(g)
}

func (g *grid) hasUnorderedNaN(row int) bool {
	return g.options.Semantics.NaN == expr.NaNUnordered && slices.ContainsFunc(g.arguments(row), column.Value.IsNaN)
}

// follows reports whether the outputs of two rows lie in a direction, and tie if the inputs do.
func (g *grid) follows(a, b int, d expr.Direction) bool {
	c := g.compareOutputs(a, b)
	if g.output(a).IsNull() != g.output(b).IsNull() {
		return false
	}
	return c == 0 || g.compareInputs(a, b) != 0 && (c < 0 && d == expr.Increasing || c > 0 && d == expr.Decreasing)
}

func monotone(argument int, d expr.Direction) func(*grid) *breach {
	return func(g *grid) *breach {
		return g.alongLines(argument, func(row int) bool {
			v := g.input(row, argument)
			return !v.IsNull() && !(v.IsNaN() && d == expr.Decreasing) && !g.hasUnorderedNaN(row)
		}, func(line []int) *breach {
			return eachPair(line, func(a, b int) bool { return g.follows(a, b, d) })
		})
	}
}

func preservesLex(g *grid) *breach {
	rows := g.rows(func(row int) bool { return g.nulls(row) == 0 && !g.hasUnorderedNaN(row) })
	slices.SortFunc(rows, g.compareInputs)
	return cmp.Or(noNewNulls(g), eachPair(rows, func(a, b int) bool { return g.follows(a, b, expr.Increasing) }))
}

func congruent(g *grid) *breach {
	rows := g.rows(func(int) bool { return true })
	slices.SortFunc(rows, g.compareInputs)
	return eachPair(rows, func(a, b int) bool { return g.compareInputs(a, b) != 0 || g.compareOutputs(a, b) == 0 })
}

// collide finds two of the rows that give equal outputs and that may not.
func (g *grid) collide(rows []int, may func(a, b int) bool) *breach {
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(g.compareOutputs(a, b), a-b) })
	return eachPair(rows, func(a, b int) bool { return g.compareOutputs(a, b) != 0 || may(a, b) })
}

func (g *grid) inputsTie(a, b int) bool { return g.compareInputs(a, b) == 0 }

func injective(g *grid) *breach {
	return g.collide(g.rows(func(row int) bool { return g.nulls(row) == 0 }), g.inputsTie)
}

func injectiveIn(argument int) func(*grid) *breach {
	return func(g *grid) *breach {
		return g.alongLines(argument, func(row int) bool { return g.nulls(row) == 0 },
			func(line []int) *breach { return g.collide(line, g.inputsTie) })
	}
}

func lands(argument int, landing expr.Landing) func(*grid) *breach {
	return func(g *grid) *breach {
		return g.alongLines(argument, func(int) bool { return true }, func(line []int) *breach {
			if len(line) == 0 || !g.input(line[len(line)-1], argument).IsNull() {
				return nil
			}
			null := line[len(line)-1]
			for _, row := range line[:len(line)-1] {
				c := g.compareOutputs(null, row)
				holds := [...]bool{expr.LandsLow: c <= 0, expr.LandsBelow: c < 0, expr.LandsHigh: c >= 0, expr.LandsAbove: c > 0}
				if !holds[landing] || g.output(null).IsNull() || g.output(row).IsNull() {
					return breachIn(null, row)
				}
			}
			return nil
		})
	}
}

func staysInRange(g *grid) *breach {
	d := g.claimed.Result
	if b := eachRow(func(g *grid, row int) bool { return d.Contains(g.output(row)) })(g); b != nil {
		b.remark = fmt.Sprintf(", outside %q", cmp.Or(d.Describe(g.call.Type()), expr.TypeName(g.call.Type())))
		return b
	}
	if d.Step < 2 {
		return nil
	}
	rows := g.rows(func(row int) bool { return !g.output(row).IsNull() })
	b := eachPair(rows, func(a, b int) bool { return inStep(g.output(a), g.output(b), d.Step) })
	if b != nil {
		b.remark = fmt.Sprintf(", which are no multiple of the Step %d apart", d.Step)
	}
	return b
}

func inStep(a, b column.Value, step uint64) bool {
	difference := bigOf(a)
	return difference.Rem(difference.Sub(difference, bigOf(b)), new(big.Int).SetUint64(step)).Sign() == 0
}

func followsGrains(argument int) func(*grid) *breach {
	return func(g *grid) *breach {
		p := &g.claimed
		rows := g.rows(func(row int) bool { return g.nulls(row) == 0 })
		cycles, buckets := make([]column.Value, len(g.outcomes)), make([]column.Value, len(g.outcomes))
		for _, row := range rows {
			cycles[row] = cellOf(p.Cycle, g.typeOf(argument), g.input(row, argument))
			buckets[row] = cellOf(p.Bucket, g.typeOf(argument), g.input(row, argument))
		}
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(column.Compare(cycles[a], cycles[b]), a-b) })
		if p.Cycle.Kind != expr.NoGrain {
			if b := eachPair(rows, func(a, b int) bool { return cycles[a] != cycles[b] || g.follows(a, b, expr.Increasing) }); b != nil {
				b.remark = ", within one cell of the Cycle"
				return b
			}
		}
		b := g.collide(rows, func(a, b int) bool { return cycles[a] != cycles[b] || buckets[a] == buckets[b] })
		if b != nil {
			b.remark = ", from two cells of the Bucket"
		}
		return cmp.Or(b, nullInNullOut(g), noNewNulls(g))
	}
}

// cellOf numbers the cell of a grain in which v lies. It is null for no grain.
func cellOf(grain expr.Grain, t arrow.DataType, v column.Value) column.Value {
	if grain.Kind == expr.NoGrain {
		return column.Value{}
	}
	n := bigOf(v)
	if unit := big.NewInt(perSecond(t)); grain.Zone != nil && unit.Sign() > 0 {
		_, offset := time.Unix(new(big.Int).Div(n, unit).Int64(), 0).In(grain.Zone).Zone()
		n.Add(n, unit.Mul(unit, big.NewInt(int64(offset))))
	}
	switch grain.Kind {
	case expr.Quotients:
		return valueOfBig(n.Quo(n, big.NewInt(grain.Width)))
	case expr.Months:
		const daysIn400Years = 146097
		eras, day := n.DivMod(n.Div(n, big.NewInt(grain.Day)), big.NewInt(daysIn400Years), new(big.Int))
		year, month, _ := time.Unix(day.Int64()*86400, 0).UTC().Date()
		n.SetInt64((eras.Int64()*400+int64(year))*12 + int64(month) - 1)
	}
	return valueOfBig(n.Div(n.Sub(n, big.NewInt(grain.Origin)), big.NewInt(grain.Width)))
}
