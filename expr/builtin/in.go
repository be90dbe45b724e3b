package builtin

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// fewCandidates is the length up to which comparing with each candidate beats hashing.
const fewCandidates = 6

func inFunction() *expr.Function {
	return &expr.Function{
		Name: "in", Doc: "IN: whether the first argument equals any other; null if none does and one is null.",
		Volatility: expr.Immutable, Role: expr.RoleIn, Operator: true, Bind: bindIn,
		Format: func(c *expr.Call) string {
			return expr.Operand(c.Arguments()[0]) + " IN (" + expr.Join(c.Arguments()[1:]) + ")"
		},
		Examples: examples("any, any, any", "numbers, 1, 2", "numbers, 0, 1, 2, 3, 5, 8, 13, 21", "integer, integer, 1, NULL",
			"text, '', 'a', 'b', 'c', 'ab', 'ba', 'z'"),
	}
}

func bindIn(b expr.Binding) (expr.Overload, error) {
	t, ok := comparedType(b)
	if !ok || len(b.Arguments) < 2 {
		return noOverload()
	}
	var constants []column.Value
	if kind := column.KindOf(t); kind != column.List && kind != column.Interval && b.Semantics.NaN != expr.NaNUnordered {
		for i := len(b.Arguments) - 1; i > 0; i-- {
			v, constant := constantAs(b, b.Arguments[i], t)
			if !constant {
				break
			}
			constants = append(constants, v)
		}
	}
	if len(constants) <= fewCandidates {
		constants = nil
	}
	return comparing(b, t, expr.Overload{
		Result: boolType, Kernel: inKernel(newValueSet(t, constants), b.Semantics.NaN), Absorbed: len(constants), Properties: inProperties,
	})
}

func inProperties(s expr.Site) expr.Properties {
	p := expr.Properties{Nulls: expr.NoNewNulls, Congruent: true, CannotFail: true}
	mayMatch := false
	for i := 1; i < len(s.Domains) && !mayMatch; i++ {
		mayMatch = possible(s.Semantics(), s.Domains[0], s.Domains[i])&equal != 0
	}
	if p.Result = truths(true, mayMatch); allNotNull(s.Domains[1:]) {
		p.Nulls = expr.NullsPropagate
	}
	return p
}

func inKernel(set *valueSet, nan expr.NaNOrder) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		marks := markPool.get(n)
		defer markPool.put(marks)
		found, value := column.Extend[bool](out, n), arguments[0]
		set.mark(found, value)
		for _, candidate := range arguments[1:] {
			compareVectors(*marks, value, candidate, equal, nan)
			if nulls := candidate.Nulls(); nulls != nil {
				column.AndNot(*marks, *marks, nulls)
			}
			column.Or(found, found, *marks)
		}
		if out.PropagateNulls(arguments[1:]...); set.hasNull {
			column.Not(out.WritableNulls(), found)
		} else if nulls := out.Nulls(); nulls != nil {
			column.AndNot(nulls, nulls, found)
		}
		out.PropagateNulls(value)
		return nil
	}
}

// valueSet holds constants of one type.
type valueSet struct {
	hasNull bool
	words   wordSet
	texts   map[string]bool
	others  map[column.Value]bool
}

func newValueSet(t arrow.DataType, values []column.Value) *valueSet {
	s := &valueSet{texts: map[string]bool{}, others: map[column.Value]bool{}}
	for _, v := range values {
		switch kind := column.KindOf(t); {
		case v.IsNull():
			s.hasNull = true
		case kind == column.Bytes:
			s.texts[v.Text()] = true
		case kind == column.Int32, kind == column.Int64:
			s.words = append(s.words, v.Int())
		default:
			s.others[canonical(kind, v)] = true
		}
	}
	s.words = newWordSet(s.words)
	return s
}

// canonical gives equal floats the same bits.
func canonical(kind column.Kind, v column.Value) column.Value {
	switch {
	case v.IsNaN():
		return column.FloatValue(math.NaN())
	case kind.IsFloat() && v.Float() == 0:
		return column.FloatValue(0)
	}
	return v
}

func (s *valueSet) mark(found []bool, v *column.Vector) {
	switch kind := v.Kind(); {
	case len(s.words)+len(s.texts)+len(s.others) == 0:
		clear(found)
	case kind == column.Bytes:
		texts := v.Strings()
		for i := range found {
			found[i] = s.texts[texts.At(i)]
		}
	case kind == column.Int32:
		markWords(found, column.Values[int32](v), s.words)
	case kind == column.Int64:
		markWords(found, column.Values[int64](v), s.words)
	default:
		for i := range found {
			found[i] = s.others[canonical(kind, v.Value(i))]
		}
	}
}

// wordSet is a hash table with linear probing, at most an eighth full. Slot 0 holds a value that is
// not a member, which also marks the empty slots.
type wordSet []int64

func newWordSet(members []int64) wordSet {
	if len(members) == 0 {
		return nil
	}
	empty := rand.Int64()
	for slices.Contains(members, empty) {
		empty = rand.Int64()
	}
	set := wordSet(repeated(empty, 1+8<<bits.Len(uint(len(members)))))
	for _, m := range members {
		set[set.slot(m)] = m
	}
	return set
}

// slot gives the place of x, or the empty one at which the search for it ends. The random value of
// slot 0 seeds the hash.
func (s wordSet) slot(x int64) uint64 {
	high, low := bits.Mul64(uint64(x^s[0]), 0x9e3779b97f4a7c15)
	for at := high ^ low; ; at++ {
		if slot := 1 + at&uint64(len(s)-2); bit(s[slot] == x)|bit(s[slot] == s[0]) != 0 {
			return slot
		}
	}
}

func markWords[T int32 | int64](found []bool, values []T, words wordSet) {
	for i, v := range values {
		found[i] = words[words.slot(int64(v))] != words[0]
	}
}
