package proptest

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

func (s *step) aggregate(n *plan.Aggregate, input *relation) {
	keys := s.tuples(n.Keys, input)
	fed := mapped(n.Calls, func(call groups.Call) []Row { return s.feed(call, input) })
	all := [][]int{upTo(len(keys))}
	if len(n.Keys) > 0 {
		all = nil
		for _, run := range runs(len(keys), equalIn(mapped(keys, func(key Row) Row { return fieldsOf(key, n.Runs) }))) {
			all = append(all, scrambled(groupsOf(run, keys))...)
		}
	}
	for _, group := range all {
		var row Row
		for i := range n.Keys {
			row = append(row, s.representative(mapped(group, func(position int) column.Value { return keys[position][i] })))
		}
		for i, call := range n.Calls {
			row = append(row, s.fold(call, input, group, fed[i]))
		}
		s.add(row, 0)
	}
}

// representative gives the value that stands for some equal ones: a zero or NaN is canonical, and
// of others that differ, such as 1 day and 24 hours, any may be chosen.
func (s *step) representative(equal []column.Value) column.Value {
	first := canonical(equal[0])
	s.open = s.open || slices.ContainsFunc(equal, func(v column.Value) bool { return !identical(canonical(v), first) })
	return first
}

var negativeZero = column.FloatValue(math.Copysign(0, -1))

func canonical(v column.Value) column.Value {
	if v == negativeZero {
		return column.FloatValue(0)
	}
	if list := v.List(); list != nil && column.KindOf(list.Type()) != column.Opaque {
		return column.ListValue(column.Of(list.Type(), mapped(elementsOf(list), canonical)...))
	}
	return v
}

func elementsOf(list *column.Vector) Row { return mapped(upTo(list.Len()), list.Value) }

// feed gives the arguments of a call in each row, or nil for a row that its filter drops.
func (s *step) feed(call groups.Call, input *relation) []Row {
	return mapped(input.rows, func(row Row) Row {
		if call.Filter != nil && !isTrue(s.value(call.Filter, input.columns, row)) {
			return nil
		}
		return s.tuple(call.Arguments, input.columns, row)
	})
}

// fold computes an aggregate over the rows of the input at some positions.
func (s *step) fold(call groups.Call, input *relation, positions []int, fed []Row) column.Value {
	definition, known := aggregates[call.Function.Name]
	if !known {
		s.reject(fmt.Errorf("the interpreter does not know the aggregate %s", call.Function.Name))
		return column.Value{}
	}
	positions = slices.DeleteFunc(slices.Clone(positions), func(i int) bool {
		return fed[i] == nil || slices.ContainsFunc(fed[i][min(definition.nullable, len(fed[i])):], column.Value.IsNull)
	})
	s.open = s.open || definition.ordered && input.varies(positions, fed)
	rows := mapped(positions, func(i int) Row { return fed[i] })
	if call.Distinct {
		sets := groupsOf(positions, fed)
		slices.SortFunc(sets, func(a, b []int) int { return a[0] - b[0] })
		rows = mapped(sets, func(set []int) Row {
			return mapped(upTo(len(call.Arguments)), func(a int) column.Value {
				return s.representative(mapped(set, func(i int) column.Value { return fed[i][a] }))
			})
		})
	}
	if len(rows) == 0 && call.Function.Name != "count" {
		return column.Value{}
	}
	return definition.compute(s, call, rows)
}

// formula computes an aggregate function from all its rows, at least one except for count.
type formula func(s *step, call groups.Call, rows []Row) column.Value

type aggregateDefinition struct {
	compute formula
	// nullable is the number of leading arguments whose nulls do not drop a row.
	nullable int
	ordered  bool
}

var aggregates map[string]aggregateDefinition

func init() {
	aggregates = map[string]aggregateDefinition{
		"count":      {compute: func(_ *step, _ groups.Call, rows []Row) column.Value { return column.IntValue(int64(len(rows))) }},
		"sum":        {compute: func(s *step, call groups.Call, rows []Row) column.Value { return s.sumOver(call, rows, 1) }},
		"avg":        {compute: func(s *step, call groups.Call, rows []Row) column.Value { return s.sumOver(call, rows, len(rows)) }},
		"min":        {compute: extreme(1)},
		"max":        {compute: extreme(-1)},
		"bool_and":   {compute: extreme(1)},
		"bool_or":    {compute: extreme(-1)},
		"array_agg":  {compute: arrayOf, nullable: 1, ordered: true},
		"string_agg": {compute: joined, ordered: true, nullable: 2},

		"min_by": {compute: chosenBy(1)}, "max_by": {compute: chosenBy(-1)},
		"var_samp": {compute: variance(1, false)}, "stddev_samp": {compute: variance(1, true)},
		"var_pop": {compute: variance(0, false)}, "stddev_pop": {compute: variance(0, true)},
		"weighted_avg":    {compute: weightedMean},
		"percentile_cont": {compute: continuousQuantile}, "median": {compute: continuousQuantile},
		"percentile_disc": {compute: discreteQuantile},
	}
	for alias, name := range map[string]string{
		"mean": "avg", "every": "bool_and", "arg_min": "min_by", "arg_max": "max_by", "variance": "var_samp", "stddev": "stddev_samp",
		"quantile": "percentile_cont", "quantile_cont": "percentile_cont", "quantile_disc": "percentile_disc",
	} {
		aggregates[alias] = aggregates[name]
	}
}

func firsts(rows []Row) Row { return mapped(rows, func(row Row) column.Value { return row[0] }) }

func extreme(sign int) formula {
	return func(s *step, _ groups.Call, rows []Row) column.Value {
		values := firsts(rows)
		best := slices.MinFunc(values, func(a, b column.Value) int { return sign * column.Compare(a, b) })
		return s.representative(equalTo(values, best))
	}
}

// sumOver divides the exact sum by n, and rounds once.
func (s *step) sumOver(call groups.Call, rows []Row, n int) column.Value {
	t, sum, infinite := call.Arguments[0].Type(), new(big.Rat), 0.0
	for _, v := range firsts(rows) {
		if term := exactly(t, v); term != nil {
			sum.Add(sum, term)
		} else {
			infinite += v.Float()
		}
	}
	sum.Quo(sum, big.NewRat(int64(n), 1))
	if call.Type().ID() == arrow.FLOAT64 {
		if decimal, ok := t.(*arrow.Decimal128Type); ok {
			sum.Quo(sum, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimal.Scale)), nil)))
		}
		f, _ := sum.Float64()
		return column.FloatValue(cmp.Or(infinite, f))
	}
	whole := new(big.Int).Quo(sum.Num(), sum.Denom())
	if whole.BitLen() > 127 || !expr.DomainOfType(call.Type()).Contains(valueOfBig(whole)) {
		s.failure = cmp.Or(s.failure, fmt.Errorf("%w in %s", expr.ErrOverflow, call))
		return column.Value{}
	}
	return valueOfBig(whole)
}

func arrayOf(_ *step, call groups.Call, rows []Row) column.Value {
	return column.ListValue(column.Of(call.Arguments[0].Type(), firsts(rows)...))
}

func joined(_ *step, _ groups.Call, rows []Row) column.Value {
	var text column.Value
	for _, row := range rows {
		if text.IsNull() {
			text = row[0]
		} else if !row[0].IsNull() {
			text = column.StringValue(text.Text() + row[1].Text() + row[0].Text())
		}
	}
	return text
}
