package builtin_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

// drawValue favours small values, which tie and seldom fail, unless wild is set.
func drawValue(r *rand.Rand, t arrow.DataType, wild bool) column.Value {
	small, d := r.Int64N(12), expr.DomainOfType(t)
	switch kind := column.KindOf(t); {
	case kind == column.Bool:
		return column.BoolValue(small%2 == 0)
	case kind == column.Bytes:
		pieces := []string{"a", "b", "ab", "A", "1", "%", "\x00", " ", "abababab", "é"}
		var text strings.Builder
		for range small % 4 {
			text.WriteString(pieces[r.IntN(len(pieces)-1+int(small/11))])
		}
		return column.StringValue(text.String())
	case kind == column.List:
		elements := t.(*arrow.ListType).Elem()
		return column.ListValue(column.Of(elements, []column.Value{drawValue(r, elements, wild), {}}[:small%3]...))
	case kind == column.Interval:
		return column.IntervalValue(arrow.MonthDayNanoInterval{Months: int32(small / 9), Days: int32(small % 3), Nanoseconds: r.Int64N(3) * 1e12})
	case wild && small < 4:
		return []column.Value{d.Min, d.Max}[small%2]
	case kind.IsFloat():
		return column.FloatValue([]float64{1, 2, 2.5, 0.5, 3, 0, math.Copysign(0, -1), -1.5, math.NaN()}[r.IntN(9)])
	case t.ID() == arrow.TIMESTAMP:
		return column.IntValue((small - 3) << (3 * r.IntN(15)))
	case kind.IsUnsigned():
		return column.IntValue(small)
	}
	return column.IntValue(small - 3)
}

// A batch takes loops that a single row does not, and has arbitrary values under its nulls.
func TestBatchesAgreeWithSingleRows(t *testing.T) {
	const rows = 37
	r := rand.New(rand.NewPCG(1, 2))
	binder := expr.Binder{Catalog: builtin.Catalog(), Semantics: expr.Semantics{Zone: zone(t, "Europe/Dublin")}}
	for _, f := range builtin.Catalog().Functions() {
		for _, example := range f.Examples() {
			call, err := binder.Resolve(f, example)
			if err != nil || f.Volatility == expr.Volatile {
				continue
			}
			passed := call.Arguments()[:len(call.Arguments())-call.Overload().Absorbed]
			constants, batch := make([]*column.Vector, len(passed)), make([]*column.Vector, len(passed))
			for k, a := range passed {
				constants[k], batch[k] = column.New(a.Type()), column.New(a.Type())
			}
			// Each row runs alone, with no vector marked as constant. One that fails is hidden under nulls.
			want := column.New(call.Type())
			for want.Len() < rows {
				for k, a := range passed {
					v := drawValue(r, a.Type(), f.Cheap && r.IntN(3) == 0)
					if l, ok := a.(*expr.Literal); ok {
						v = l.Value()
					}
					constants[k] = column.Of(a.Type(), v)
					batch[k].AppendValue(v)
				}
				one := column.New(call.Type())
				hide := call.Overload().Kernel(one, constants, 1) != nil
				for k, a := range passed {
					if _, literal := a.(*expr.Literal); !literal && (hide || r.IntN(6) == 0) {
						batch[k].WritableNulls()[want.Len()], constants[k] = true, column.Of(a.Type(), column.Value{})
					}
				}
				if one.Reset(); call.Overload().Kernel(one, constants, 1) != nil {
					t.Fatalf("%s fails on nulls", call)
				}
				want.Append(one, 0, 1)
			}
			for k, a := range passed {
				if batch[k].View(batch[k], 1, rows); isLiteral(a) {
					batch[k].Fill(a.(*expr.Literal).Value(), rows-1)
				}
			}
			got := column.New(call.Type())
			if err := call.Overload().Kernel(got, batch, rows-1); err != nil {
				t.Fatalf("%s: %v", call, err)
			}
			for i := range rows - 1 {
				if a, b := got.Value(i), want.Value(i+1); !a.Identical(b) && !(a.IsNaN() && b.IsNaN()) {
					t.Fatalf("%s gives %s in row %d, and alone %s", call, got.AppendText(nil, i, nil), i, want.AppendText(nil, i+1, nil))
				}
			}
		}
	}
}

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

func TestIntegerArithmeticIsExactOrFails(t *testing.T) {
	exact := map[string]func(z, x, y *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	}
	p := arrow.PrimitiveTypes
	for _, typ := range []arrow.DataType{p.Int8, p.Int16, p.Int32, p.Int64, p.Uint8, p.Uint16, p.Uint32, p.Uint64} {
		d := expr.DomainOfType(typ)
		values := []column.Value{d.Min, d.Max, column.UintValue(d.Max.Uint() - 1), column.UintValue(d.Max.Uint()/2 + 1)}
		for _, i := range []int64{-3, -1, 0, 1, 2, 7, 11, 12, 16, 181, 182, 256, 46341, 1 << 16, 3037000499, 3037000500, 1 << 32} {
			if d.Contains(column.IntValue(i)) {
				values = append(values, column.IntValue(i))
			}
		}
		for name, compute := range exact {
			call := bind(t, expr.Fn(name, expr.Example(typ, typ).Arguments...)).(*expr.Call)
			for _, a := range values {
				for _, b := range values {
					got, err := call.Apply(a, b)
					if b.Int() == 0 && (name == "/" || name == "%") {
						if !errors.Is(err, expr.ErrDivisionByZero) {
							t.Errorf("%s %s 0 gives %v", typ, name, err)
						}
						continue
					}
					want := compute(new(big.Int), a.Decimal().BigInt(), b.Decimal().BigInt())
					fits := want.Cmp(d.Min.Decimal().BigInt()) >= 0 && want.Cmp(d.Max.Decimal().BigInt()) <= 0
					if fits && (err != nil || got.Decimal().BigInt().Cmp(want) != 0) || !fits && !errors.Is(err, expr.ErrOverflow) {
						t.Errorf("%s: %v %s %v gives %v, %v", typ, a.Decimal().BigInt(), name, b.Decimal().BigInt(), got.Decimal().BigInt(), err)
					}
				}
			}
		}
	}
}

// No list of arguments may make a function panic, whether it binds or not.
func TestAnyArgumentsAreBoundOrRefused(t *testing.T) {
	pool := []expr.Expr{expr.Null(), expr.Text(""), expr.Text("day"), expr.Text("1"), expr.Int(0), expr.Int(math.MinInt64), expr.Float(math.NaN())}
	f := arrow.FixedWidthTypes
	pool = append(pool, expr.Example(arrow.Null, f.Boolean, arrow.PrimitiveTypes.Uint64, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Float32,
		&arrow.Decimal128Type{Precision: 38, Scale: 38}, &arrow.Decimal128Type{Precision: 5, Scale: -3}, arrow.BinaryTypes.String, arrow.BinaryTypes.Binary,
		f.Date32, f.Time32s, f.Time64ns, f.Timestamp_s, f.Duration_ms, f.MonthDayNanoInterval, arrow.ListOf(f.Date32), arrow.StructOf(), expr.OpaqueType("point")).Arguments...)
	r := rand.New(rand.NewPCG(3, 4))
	binder := expr.Binder{Catalog: builtin.Catalog(), Semantics: expr.Semantics{Zone: zone(t, "Asia/Tokyo")}}
	lists, bound := [][]expr.Expr{nil}, 0
	for _, a := range pool {
		lists = append(lists, []expr.Expr{a})
		for _, b := range pool {
			lists = append(lists, []expr.Expr{a, b}, []expr.Expr{a, b, pool[r.IntN(len(pool))], a}[:3+r.IntN(2)])
		}
	}
	for _, f := range builtin.Catalog().Functions() {
		for _, arguments := range lists {
			binding := expr.Binding{Arguments: arguments}
			if f.Name == expr.CastName && len(arguments) == 2 {
				binding = expr.Binding{Arguments: arguments[:1], Target: arguments[1].Type()}
			}
			func() {
				defer func() {
					if cause := recover(); cause != nil {
						t.Errorf("%s(%s) panics: %v", f.Name, expr.Join(arguments), cause)
					}
				}()
				if call, err := binder.Resolve(f, binding); err == nil {
					values, domains := make([]column.Value, len(call.Arguments())), make([]expr.Domain, len(call.Arguments()))
					for i, a := range call.Arguments() {
						domains[i] = expr.DomainOfType(a.Type())
						if l, ok := a.(*expr.Literal); ok {
							values[i], domains[i] = l.Value(), expr.DomainOfValue(l.Value())
						} else if expr.Sortable(a.Type()) && a.Type().ID() != arrow.NULL {
							values[i] = drawValue(r, a.Type(), f.Cheap)
						}
					}
					if _, err := call.Apply(values...); err != nil && call.Analyze(domains).CannotFail {
						t.Errorf("%s cannot fail, but gives %v", call, err)
					}
					expr.Analyze(call, nil)
					bound += min(len(call.String()), 1)
				}
			}()
		}
	}
	if bound < 1000 {
		t.Errorf("only %d calls were bound", bound)
	}
}
