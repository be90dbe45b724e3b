package groups

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
)

// Spec says which groups a live table keeps: their keys, their aggregates, and the rows that
// count. It is immutable, and each step returns a copy. Mistakes are reported when it is added to
// a table. Without keys there is always exactly one group.
type Spec struct {
	keys       []Key
	aggregates []Aggregate
	conditions []expr.Expr
}

// NewSpec makes a spec with no keys, aggregates or filter, as the zero value is.
func NewSpec() Spec { return Spec{} }

// GroupBy adds columns to the keys.
func (s Spec) GroupBy(columns ...string) Spec {
	for _, name := range columns {
		s = s.GroupByKey(Column(name))
	}
	return s
}

// GroupByKey adds keys of any sort.
func (s Spec) GroupByKey(keys ...Key) Spec {
	s.keys = slices.Concat(s.keys, keys)
	return s
}

// Aggregate adds results.
func (s Spec) Aggregate(aggregates ...Aggregate) Spec {
	s.aggregates = slices.Concat(s.aggregates, aggregates)
	return s
}

// Where counts only the rows for which an immutable condition is true, and any earlier ones too.
func (s Spec) Where(condition expr.Expr) Spec {
	s.conditions = append(slices.Clip(s.conditions), condition)
	return s
}

func (s Spec) String() string {
	var parts []string
	if len(s.aggregates) > 0 {
		parts = append(parts, expr.Join(s.aggregates))
	}
	if len(s.keys) > 0 {
		parts = append(parts, "by "+expr.Join(s.keys))
	}
	for _, condition := range s.conditions {
		parts = append(parts, fmt.Sprint("where ", condition))
	}
	return strings.Join(parts, " ")
}

// Key is something to group by.
type Key struct {
	name   string
	source expr.Expr
	bucket bucketing // nil for the source itself
}

// Column groups by a column.
func Column(name string) Key { return Expression(expr.Col(name)) }

// Expression groups by an immutable expression, written with [expr.Col] and [expr.Fn].
func Expression(e expr.Expr) Key { return Key{name: label(e), source: e} }

// As names the key in results. The default is its column's name, or its expression's text.
func (k Key) As(name string) Key {
	k.name = name
	return k
}

func (k Key) String() string { return k.name }

func label(e expr.Expr) string {
	if name, ok := e.(*expr.Name); ok {
		return name.Text()
	}
	return fmt.Sprint(e)
}

// Aggregate is a result to keep for each group. Rows in which an argument is null do not count.
type Aggregate struct {
	name      string
	catalog   *Catalog
	function  string
	arguments []expr.Expr
	distinct  bool
	filter    expr.Expr
}

// specCatalog has the built-in aggregates with the result types of a live table, in which a result
// must never fail.
var specCatalog = builtins.With(
	&Function{Name: "count", Bind: bindCount(arrow.PrimitiveTypes.Uint64)},
	&Function{Name: "sum", Bind: unary(func(t arrow.DataType) (Overload, error) {
		o, err := bindSums(t)
		o.Output = emitSumOrNull
		return o, err
	})},
)

// Builtin applies any of the [Builtins] to immutable expressions, as in
// Builtin("sum", expr.Fn("*", expr.Col("px"), expr.Col("qty"))).
func Builtin(name string, arguments ...expr.Expr) Aggregate {
	return aggregateOf(specCatalog, name, name, arguments)
}

// Custom applies an aggregate of the caller's own to immutable expressions.
func Custom(f *Function, arguments ...expr.Expr) Aggregate {
	if f == nil {
		return Aggregate{}
	}
	return aggregateOf(new(Catalog).With(f), f.Name, f.Name, arguments)
}

func aggregateOf(catalog *Catalog, function, name string, arguments []expr.Expr) Aggregate {
	if len(arguments) > 0 {
		labels := make([]string, len(arguments))
		for i, a := range arguments {
			labels[i] = label(a)
		}
		name += "(" + strings.Join(labels, ", ") + ")"
	}
	return Aggregate{name: name, catalog: catalog, function: function, arguments: slices.Clone(arguments)}
}

func onColumns(function, name string, columns ...string) Aggregate {
	arguments := make([]expr.Expr, len(columns))
	for i, c := range columns {
		arguments[i] = expr.Col(c)
	}
	return aggregateOf(specCatalog, function, name, arguments)
}

// Count counts rows.
func Count() Aggregate { return Builtin("count") }

// CountValues counts the values of a column that are not null.
func CountValues(column string) Aggregate { return onColumns("count", "count", column) }

// CountDistinct counts the different values of a column that are not null.
func CountDistinct(column string) Aggregate {
	return onColumns("count", "count_distinct", column).Distinct()
}

// Sum is the exact sum: a float64, rounded once, for floats, and otherwise a decimal of 38 digits,
// which is null while the sum needs more.
func Sum(column string) Aggregate { return onColumns("sum", "sum", column) }

// Mean is the exact sum over the count, rounded once.
func Mean(column string) Aggregate { return onColumns("avg", "mean", column) }

// Min is the least value.
func Min(column string) Aggregate { return onColumns("min", "min", column) }

// Max is the greatest value. NaN is greater than any other.
func Max(column string) Aggregate { return onColumns("max", "max", column) }

// WeightedMean is the exact sum of each value times its weight over that of the weights, rounded
// once. It is null while the weights sum to zero.
func WeightedMean(column, weight string) Aggregate {
	return onColumns("weighted_avg", "weighted_mean", column, weight)
}

// Variance is the sample variance, exact and rounded once. It is null below two values.
func Variance(column string) Aggregate { return onColumns("var_samp", "variance", column) }

// StdDev is the square root of the [Variance].
func StdDev(column string) Aggregate { return onColumns("stddev_samp", "stddev", column) }

// Median is the [Quantile] at one half.
func Median(column string) Aggregate { return onColumns("median", "median", column) }

// Quantile is the number at a fraction, from 0 to 1, of the way through the sorted values, between
// two of them if need be.
func Quantile(column string, fraction float64) Aggregate {
	return Builtin("quantile", expr.Col(column), expr.Float(fraction))
}

// First is a column's value in the row where another is least, or among several such rows, in the
// one with the least key.
func First(column, by string) Aggregate { return onColumns("min_by", "first", column, by) }

// Last is a column's value in the row where another is greatest, or among several such rows, in
// the one with the greatest key.
func Last(column, by string) Aggregate { return onColumns("max_by", "last", column, by) }

// As names the result. The default is like "count" or "mean(ms)".
func (a Aggregate) As(name string) Aggregate {
	a.name = name
	return a
}

// Distinct counts equal arguments once.
func (a Aggregate) Distinct() Aggregate {
	a.distinct = true
	return a
}

// Where counts, for this result alone, only the rows for which an immutable condition is true, and
// any earlier ones too.
func (a Aggregate) Where(condition expr.Expr) Aggregate {
	if a.filter != nil || condition == nil {
		condition = expr.Fn("and", a.filter, condition)
	}
	a.filter = condition
	return a
}

func (a Aggregate) String() string { return a.name }
