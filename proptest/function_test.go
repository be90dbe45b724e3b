package proptest_test

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/proptest"
)

func unary[A, R expr.Scalar](f func(A) R, p expr.Properties) *expr.Function {
	return expr.Unary("f", func(a A) (R, error) { return f(a), nil }, p)
}

func binary[A, B, R expr.Scalar](f func(A, B) R, p expr.Properties) *expr.Function {
	return expr.Binary("f", func(a A, b B) (R, error) { return f(a, b), nil }, p)
}

func zone(t testing.TB, name string) *time.Location {
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

var (
	int32Type  = arrow.PrimitiveTypes.Int32
	increasing = expr.Monotone(expr.Increasing)
)

// hosted declares a function of int32s that has no kernel.
func hosted(arguments int, properties func(expr.Site) expr.Properties) *expr.Function {
	return expr.Define("f", expr.Overload{
		Arguments: slices.Repeat([]arrow.DataType{int32Type}, arguments), Result: int32Type, Properties: properties,
	})
}

func callback(f func(a []column.Value) column.Value) proptest.FunctionOptions {
	return proptest.FunctionOptions{Evaluate: func(_ *expr.Call, a []column.Value) (column.Value, error) { return f(a), nil }}
}

var coalesce = callback(func(a []column.Value) column.Value {
	if a[0].IsNull() {
		return a[1]
	}
	return a[0]
})

func TestPlantedFunctionFaults(t *testing.T) {
	stJohns, berlin := zone(t, "America/St_Johns"), zone(t, "Europe/Berlin")
	in := func(l *time.Location) proptest.FunctionOptions {
		return proptest.FunctionOptions{Semantics: expr.Semantics{Zone: l}}
	}
	// shift leaves alone the timestamps that could overflow, so that only the calendar is at fault.
	shift := func(f func(time.Time) time.Time) *expr.Function {
		return expr.Unary("f", func(ts arrow.Timestamp) (int64, error) {
			if ts > 1<<60 || ts < -1<<60 {
				return 0, expr.ErrOverflow
			}
			return f(time.UnixMicro(int64(ts)).UTC()).UnixMicro(), nil
		}, increasing)
	}
	var counter int32
	clock := expr.Define("f", expr.Overload{})
	clock.Bind = func(b expr.Binding) (expr.Overload, error) {
		return expr.Overload{Result: int32Type, Kernel: func(out *column.Vector, _ []*column.Vector, n int) error {
			out.Fill(column.IntValue(int64(b.Now.Year())), n)
			return nil
		}}, nil
	}
	less := binary(func(a, b float64) bool { return a < b }, expr.Properties{})
	less.Role = expr.RoleLess
	foldsDifferently := expr.Define("f", expr.Overload{
		Arguments: []arrow.DataType{int32Type}, Result: int32Type,
		Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
			if v, constant := arguments[0].Constant(); constant && v.Int() == math.MinInt32 {
				return &expr.RowError{Err: expr.ErrOverflow}
			}
			return expr.Map(func(x int32) (int32, error) { return -x, nil })(out, arguments, n)
		},
	})
	readsUnderNulls := expr.Define("f", expr.Overload{
		Arguments: []arrow.DataType{int32Type}, Result: int32Type,
		Kernel: func(out *column.Vector, arguments []*column.Vector, _ int) error {
			column.Write(out, column.Values[int32](arguments[0])) // takes a null for zero
			return nil
		},
	})
	steps := func(width int64) expr.Grain { return expr.Grain{Kind: expr.Steps, Width: width} }

	for _, fault := range []struct {
		name     string
		function *expr.Function
		options  proptest.FunctionOptions
		property string
	}{
		{name: "floor is strict", function: unary(math.Floor, expr.Strict()), property: "strict"},
		{name: "int64 to float is strict", function: unary(func(x int64) float64 { return float64(x) }, expr.Strict()), property: "strict"},
		{name: "int32 to float32 is strict", function: unary(func(x int32) float32 { return float32(x) }, expr.Strict()), property: "strict"},
		{name: "adding one to a float is strict", function: unary(func(x float64) float64 { return x + 1 }, expr.Strict()), property: "strict"},
		{name: "one int16 in 65536 is out of place", function: unary(func(x int16) int16 {
			if x == 12345 {
				return 12343
			}
			return x
		}, increasing), property: "increasing"},
		{name: "rounding turns two adjacent floats in a million", function: unary(func(x float64) float64 {
			if x > 0.1 && x < 4 && math.Float64bits(x)%500_009 == 0 {
				return math.Nextafter(math.Nextafter(x, 0), 0)
			}
			return x
		}, increasing), property: "increasing"},
		{name: "number to text is monotone", function: unary(func(x int32) string { return strconv.Itoa(int(x)) }, increasing), property: "increasing"},
		{name: "timestamp to time is monotone", function: unary(func(x arrow.Timestamp) int64 { return int64(x) % 86400e6 }, increasing), property: "increasing"},
		{name: "a cast that gives null on failure is monotone", function: hosted(1, expr.Always(increasing)), options: callback(func(a []column.Value) column.Value {
			if a[0].Int() > math.MaxInt16 {
				return column.Value{}
			}
			return a[0]
		}), property: "increasing"},
		{name: "negation wraps", function: unary(func(x int64) int64 { return -x }, expr.Monotone(expr.Decreasing)), property: "decreasing"},
		{name: "only folding sees the overflow", function: foldsDifferently, property: "stable"},
		{name: "division cannot fail", function: expr.Binary("f", func(a, b int32) (int64, error) {
			if b == 0 {
				return 0, expr.ErrDivisionByZero
			}
			return int64(a) / int64(b), nil
		}, expr.Properties{CannotFail: true}), property: "unable to fail"},
		{name: "a product rises whatever the factor", function: binary(func(a, b int32) int64 { return int64(a) * int64(b) }, increasing), property: "increasing in a"},
		{name: "a quotient falls across zero", function: unary(func(x float64) float64 { return 8 / x }, expr.Monotone(expr.Decreasing)), property: "decreasing"},
		{name: "abs rises from minus one", function: hosted(1, func(s expr.Site) expr.Properties {
			if s.Domains[0].AtLeast(column.IntValue(-1)) {
				return increasing
			}
			return expr.Properties{}
		}), options: callback(func(a []column.Value) column.Value {
			return column.IntValue(max(a[0].Int(), -a[0].Int()) % (1 << 31))
		}), property: "increasing"},
		{name: "adding a month is monotone", function: shift(func(t time.Time) time.Time {
			if next := t.AddDate(0, 1, 0); next.Day() != t.Day() {
				return next.AddDate(0, 0, -next.Day())
			}
			return t.AddDate(0, 1, 0)
		}), property: "increasing"},
		{name: "adding a zoned day is monotone", function: shift(func(t time.Time) time.Time { return t.In(berlin).AddDate(0, 0, 1) }), options: in(berlin), property: "increasing"},
		{name: "the local date never falls", function: shift(func(t time.Time) time.Time {
			year, month, day := t.In(stJohns).Date()
			return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
		}), options: in(stJohns), property: "increasing"},
		{name: "the bytes under a null are zero", function: readsUnderNulls, property: "stable"},
		{name: "coalesce propagates nulls", function: hosted(2, expr.Always(expr.Properties{Nulls: expr.NullsPropagate})), options: coalesce, property: "to give null for null"},
		{name: "coalesce is never null", function: hosted(2, expr.Always(expr.Properties{Nulls: expr.NeverNull})), options: coalesce, property: "never null"},
		{name: "coalesce lands nulls lowest", function: hosted(2, expr.Always(expr.Properties{NullLands: []expr.Landing{expr.LandsLow}})), options: coalesce, property: "to land a null lowest in a"},
		{name: "a negation is never NaN", function: unary(func(x float64) float64 { return -x }, expr.Properties{Result: expr.Domain{NotNaN: true}}), property: "to stay in its range"},
		{name: "infinity minus infinity is in order", function: binary(func(a, b float64) float64 { return a + b }, increasing), property: "increasing in a"},
		{name: "a comparison lets NaN through", function: less, property: "to have the meaning of its Role"},
		{name: "atan2 cannot tell zeros apart", function: binary(math.Atan2, expr.Properties{Congruent: true}), property: "congruent"},
		{name: "concat is lex-preserving", function: binary(func(a, b string) string { return a + b }, expr.Properties{PreservesLexOrdering: true}), property: "lex-preserving"},
		{name: "a suffix keeps order", function: unary(func(a string) string { return a + "x" }, increasing), property: "increasing"},
		{name: "a sum is injective", function: binary(func(a, b int32) int64 { return int64(a) + int64(b) }, expr.Properties{Injective: true}), property: "injective"},
		{name: "a counter is immutable", function: unary(func(int32) int32 { counter++; return counter }, expr.Properties{}), property: "stable"},
		{name: "the clock is immutable", function: clock, property: "immutable"},
		{name: "a remainder is never negative", function: unary(func(x int32) int32 { return x % 10 }, expr.Properties{Result: expr.Domain{Min: column.IntValue(0)}}), property: "to stay in its range"},
		{name: "multiples of 10 are 20 apart", function: unary(func(x int32) int64 { return int64(x) * 10 }, expr.Properties{Result: expr.Domain{Step: 20}}), property: "to stay in its range"},
		{name: "division has even buckets", function: unary(func(x int32) int32 { return x / 10 }, expr.Properties{Bucket: steps(10)}), property: "to follow its Bucket and Cycle"},
		{name: "a remainder has twice its cycle", function: unary(func(x uint32) uint32 { return x % 10 }, expr.Properties{Cycle: steps(20)}), property: "to follow its Bucket and Cycle"},
		{name: "bytes follow a collation", function: unary(func(s string) uint8 { return (s + "\x00")[0] }, increasing), options: proptest.FunctionOptions{
			Semantics:   expr.Semantics{Collation: "nocase"},
			CompareText: func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) },
		}, property: "increasing"},
	} {
		t.Run(fault.name, func(t *testing.T) {
			_, err := proptest.CheckFunction(fault.function, fault.options)
			if broken, ok := errors.AsType[*proptest.LawError](err); !ok || broken.Property != fault.property {
				t.Fatalf("got %v, want a breach of %q", err, fault.property)
			}
			t.Log(err)
		})
	}
}

func TestLibraryRoundingIsCaught(t *testing.T) {
	const x = 0.42734465809028366
	if math.Exp(x) <= math.Exp(math.Nextafter(x, 1)) {
		t.Skip("math.Exp rounds differently on this machine")
	}
	for seed := range uint64(5) {
		_, err := proptest.CheckFunction(unary(math.Exp, increasing), proptest.FunctionOptions{Seed: seed})
		if _, ok := errors.AsType[*proptest.LawError](err); !ok {
			t.Errorf("seed %d: got %v, want a breach", seed, err)
		}
	}
}

func TestTrueClaimsPassAndMissedOnesAreListed(t *testing.T) {
	report, err := proptest.CheckFunction(unary(func(x int32) int64 { return int64(x) * 2 }, increasing), proptest.FunctionOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var missed []string
	for _, m := range report.Missed {
		missed = append(missed, m.Property)
	}
	if want := []string{"injective", "unable to fail"}; !slices.Equal(missed, want) {
		t.Errorf("missed %q, want %q", missed, want)
	}
}

func TestFunctionsThatCannotBeCheckedAreErrors(t *testing.T) {
	for want, f := range map[string]*expr.Function{
		"no examples": {Name: "f"},
		"no kernel":   hosted(1, nil),
		"panics":      unary(func(x int8) int8 { return 1 / x }, expr.Properties{}),
	} {
		if _, err := proptest.CheckFunction(f, proptest.FunctionOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
