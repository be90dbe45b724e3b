package expr

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Properties are the laws that one call obeys, for arguments within the domains of its [Site].
// The zero value promises nothing. Values are machine values in the engine's sort order, so NaN is
// one value at one end, and -0.0 equals 0.0. No law speaks of rows on which the call fails.
type Properties struct {
	// Monotonic gives a direction for each argument; missing ones are Unordered. Hold the other
	// arguments at any value of their domains, null included. Then two non-null inputs give two
	// nulls, or outputs that follow the direction, ties allowed. Only Increasing speaks of a NaN
	// input: -x is Decreasing, and the prover knows that it leaves NaN where it is.
	//
	// floor, x / 3 and -x are monotonic; abs across zero is not.
	Monotonic []Direction

	// StrictlyOrderPreserving says that the call is Increasing and InjectiveIn each argument that
	// is not constant, and that nulls propagate: cmp(a, b) == cmp(f(a), f(b)). Such a call keeps
	// later sort keys. Rows (1.2, 5), (1.8, 1), (2.5, 3) are in order by x, y, and so by f(x), y
	// for a strict f, but not by floor(x), y.
	//
	// int32 to int64 and a + b on integers are strict; floor and int64 to float64 are not.
	StrictlyOrderPreserving bool

	// PreservesLexOrdering says that while non-null arguments advance lexicographically, the output
	// is not null and never falls; ties may appear. Rows (1, 9), (2, 0), (2, 1) advance so, and
	// a + b gives 10, 2, 3.
	//
	// make_date(y, m, d) and any Increasing call of one argument preserve it; a + b and a || b do not.
	PreservesLexOrdering bool

	// Injective says that non-null arguments that differ anywhere give different outputs, in
	// whatever order: number to text, but not x % 3.
	Injective bool

	// InjectiveIn says the same of each argument alone, with the others held at any non-null value:
	// a - b is injective in each argument, and not in both together.
	InjectiveIn []bool

	// Nulls says when the result is null.
	Nulls NullHandling

	// NullLands says, for each argument of a call that replaces nulls, where the output for a null
	// lies among the outputs for the argument's other values, none of them null, with the other
	// arguments held at any value.
	NullLands []Landing

	// Congruent says that arguments which compare equal give outputs that compare equal. It
	// matters for types whose equal values can differ: atan2 and the cast to text tell -0.0 from
	// 0.0. A call is congruent in each argument in which it is monotonic.
	Congruent bool

	// CannotFail says that the kernel returns no error.
	CannotFail bool

	// Result bounds the output. It need not repeat what follows from Nulls and, for a call with a
	// kernel, from Monotonic: unless both bounds are set, the kernel is run on the ends of the ranges.
	Result Domain

	// Bucket and Cycle speak of a call with one argument that is not constant, whose nulls
	// propagate. Without a Cycle, equal outputs come only from inputs in one cell of Bucket.
	// With one, the call is Increasing within each cell of Cycle, and within such a cell equal
	// outputs come only from inputs in one cell of Bucket. So year(d) has the Bucket of 12 months,
	// and month(d) has that Cycle and the Bucket of one month.
	Bucket, Cycle Grain

	// Hint says what would earn the call more order properties, for explanations:
	// "its argument is never negative, or never positive".
	Hint string
}

// Direction is how an output follows an argument.
type Direction uint8

// The directions. Flat is both: the output is the same for every non-null input.
const (
	Unordered  Direction = 0
	Increasing Direction = 1
	Decreasing Direction = 2
	Flat                 = Increasing | Decreasing
)

// Reverse swaps Increasing and Decreasing.
func (d Direction) Reverse() Direction { return d>>1 | d&1<<1 }

func (d Direction) String() string {
	return [...]string{"unordered", "increasing", "decreasing", "flat"}[d]
}

// NullHandling is a set of promises about null results.
type NullHandling uint8

// The promises about nulls.
const (
	// NullInNullOut: any null argument gives null.
	NullInNullOut NullHandling = 1
	// NoNewNulls: arguments that are all non-null never give null.
	NoNewNulls NullHandling = 2
	// NullsPropagate: the result is null exactly when an argument is.
	NullsPropagate = NullInNullOut | NoNewNulls
	// NullsSkipped: the result is null only when every argument is.
	NullsSkipped = 4 | NoNewNulls
	// NeverNull: the result is never null.
	NeverNull = 8 | NullsSkipped
)

// Has reports whether n includes a promise.
func (n NullHandling) Has(promise NullHandling) bool { return n&promise == promise }

// Landing is where the output for a null argument lies.
type Landing uint8

// The landings. Low and High allow a tie with other outputs, and Below and Above do not.
const (
	LandsAnywhere Landing = iota
	LandsLow
	LandsBelow
	LandsHigh
	LandsAbove
)

// Monotone declares a direction for each argument.
func Monotone(directions ...Direction) Properties { return Properties{Monotonic: directions} }

// Strict declares a strictly order-preserving call.
func Strict() Properties { return Properties{StrictlyOrderPreserving: true} }

// Always declares the same properties for every call.
func Always(p Properties) func(Site) Properties { return func(Site) Properties { return p } }

// Direction gives Monotonic for an argument.
func (p *Properties) Direction(argument int) Direction { return at(p.Monotonic, argument) }

// OneToOne gives InjectiveIn for an argument.
func (p *Properties) OneToOne(argument int) bool { return at(p.InjectiveIn, argument) }

// Landing gives NullLands for an argument.
func (p *Properties) Landing(argument int) Landing { return at(p.NullLands, argument) }

func at[T any](s []T, i int) (value T) {
	if i < len(s) {
		return s[i]
	}
	return value
}

// Site is a call together with what is known of its arguments.
type Site struct {
	Call *Call
	// Domains has one domain for each argument, no wider than [DomainOfType].
	Domains []Domain
}

// Type is the type of an argument.
func (s Site) Type(argument int) arrow.DataType { return s.Call.arguments[argument].Type() }

// Semantics are those of the engine.
func (s Site) Semantics() Semantics { return s.Call.semantics }

// Constant gives an argument's value if it is known, identical in every row, and not null.
func (s Site) Constant(argument int) (column.Value, bool) {
	if l, ok := s.Call.arguments[argument].(*Literal); ok {
		return l.value, !l.value.IsNull()
	}
	v, ok := s.Domains[argument].Single()
	t := s.Type(argument)
	exact := s.Semantics().EqualMeansIdentical(t) || arrow.IsFloating(t.ID()) && v.Float() != 0 && !v.IsNaN()
	return v, ok && exact && !v.IsNull()
}

// EqualMeansIdentical reports whether values of t that tie cannot be told apart in this engine.
func (s Semantics) EqualMeansIdentical(t arrow.DataType) bool {
	return column.EqualMeansIdentical(t) && s.knowsOrderOf(t)
}

// knowsOrderOf reports whether [column.Compare] gives the engine's order for ordinary values of t.
func (s Semantics) knowsOrderOf(t arrow.DataType) bool {
	if list, ok := t.(*arrow.ListType); ok {
		return s.NaN == NaNGreatest && s.knowsOrderOf(list.Elem())
	}
	return Sortable(t) && (s.Collation == "" || t.ID() != arrow.STRING)
}

// DomainOf gives the domain of a literal, without bounds where the engine has an order of its own.
func (s Semantics) DomainOf(l *Literal) Domain {
	d := DomainOfValue(l.value)
	if !s.knowsOrderOf(l.typ) {
		d.Min, d.Max = column.Value{}, column.Value{}
	}
	return d
}
