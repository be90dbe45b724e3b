package builtin_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

// ticks gives some batches of a table of trades.
func ticks() ([]*expr.Column, []*column.Batch) {
	types := []arrow.DataType{
		expr.TypeOf[arrow.Timestamp](), expr.TypeOf[float64](), expr.TypeOf[int64](), expr.TypeOf[string](),
		&arrow.Decimal128Type{Precision: 12, Scale: 2}, arrow.FixedWidthTypes.Timestamp_us,
	}
	var columns []*expr.Column
	for i, name := range []string{"ts", "px", "qty", "sym", "price", "tz"} {
		columns = append(columns, expr.NewColumn(name, types[i]))
	}
	r, now := rand.New(rand.NewPCG(1, 2)), int64(1.7e15)
	batches := make([]*column.Batch, 16)
	for i := range batches {
		b := column.NewBatch(types...)
		for ; b.Len < 4096; b.Len++ {
			now += r.Int64N(500_000)
			for k, v := range []column.Value{
				column.IntValue(now), column.FloatValue(1000 * r.Float64()), column.IntValue(r.Int64N(1000)),
				column.StringValue(fmt.Sprintf("SYM%d", r.IntN(1000))), column.IntValue(r.Int64N(1e7)), column.IntValue(now),
			} {
				b.Columns[k].AppendValue(v)
			}
		}
		batches[i] = b
	}
	return columns, batches
}

func eachBatch(b *testing.B, batches []*column.Batch, f func(*column.Batch) error) {
	for i := 0; b.Loop(); i++ {
		if err := f(batches[i%len(batches)]); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*batches[0].Len), "ns/row")
}

func BenchmarkKernels(b *testing.B) {
	columns, batches := ticks()
	binder := expr.Binder{Catalog: builtin.Catalog(), Semantics: expr.Semantics{Zone: zone(b, "America/New_York")}}
	fn, n, text := expr.Fn, expr.Int, expr.Text
	ts, px, qty, sym, price, tz := columns[0], columns[1], columns[2], columns[3], columns[4], columns[5]
	candidates := []expr.Expr{qty}
	for i := range int64(10_000) {
		candidates = append(candidates, n(3*i))
	}
	for _, e := range []expr.Expr{
		fn(">", px, n(500)), fn("<", qty, n(500)), fn("<", px, qty), fn("=", sym, text("SYM77")), fn("<", sym, text("SYM5")), fn(">", price, n(5000)),
		fn("*", fn("*", px, qty), expr.Float(1.5)), fn("+", qty, n(1)), fn("*", qty, qty), fn("/", qty, n(7)), fn("%", qty, n(7)), fn("/", px, px),
		fn("*", price, qty), fn("+", price, n(1)), fn("/", price, n(3)), expr.CastTo(price, px.Type()), expr.CastTo(px, qty.Type()), expr.CastTo(qty, sym.Type()),
		fn("floor", px), fn("sqrt", px), fn("round", px, n(2)), fn("ln", px), fn("exp", fn("/", px, n(10))), fn("^", px, n(3)),
		fn("date_trunc", text("minute"), ts), fn("date_trunc", text("month"), ts), fn("date_trunc", text("day"), tz), expr.CastTo(ts, expr.TypeOf[arrow.Date32]()),
		fn("extract", text("year"), ts), fn("extract", text("hour"), ts), fn("+", ts, text("1 hour")), fn("-", ts, ts),
		fn("make_date", n(2024), n(1), fn("+", fn("%", qty, n(28)), n(1))),
		fn("like", sym, text("SYM1%")), fn("like", sym, text("%77%")), fn("like", sym, text("%7")), fn("ilike", sym, text("s_m%7")),
		fn("||", text("id-"), sym), fn("lower", sym), fn("left", sym, n(4)), fn("substring", sym, n(2), n(3)), fn("length", sym),
		fn("case", fn(">", px, n(500)), qty, n(0)), fn("case", fn(">", px, n(500)), text("high"), text("low")),
		fn("case", fn(">", px, n(500)), fn("+", qty, n(1)), fn("*", qty, n(2))), fn("greatest", qty, n(500)), fn("in", candidates...),
	} {
		bound, err := binder.Bind(e, columns)
		if err != nil {
			b.Fatal(err)
		}
		evaluator, err := expr.NewEvaluator([]expr.Expr{bound}, columns)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprintf("%.50s", e), func(b *testing.B) {
			eachBatch(b, batches, func(batch *column.Batch) error {
				_, err := evaluator.Evaluate(batch)
				return err
			})
		})
	}
}

func BenchmarkFilterAndMultiply(b *testing.B) {
	columns, batches := ticks()
	px, qty := columns[1], columns[2]
	condition := bind(b, expr.Fn("and", expr.Fn(">", px, expr.Int(500)), expr.Fn("<", qty, expr.Int(500))))
	selector, err := expr.NewSelector([]expr.Expr{condition}, columns)
	if err != nil {
		b.Fatal(err)
	}
	evaluator, err := expr.NewEvaluator([]expr.Expr{bind(b, expr.Fn("*", expr.Fn("*", px, qty), expr.Float(1.5)))}, columns[1:3])
	if err != nil {
		b.Fatal(err)
	}
	kept := column.NewBatch(px.Type(), qty.Type())
	eachBatch(b, batches, func(batch *column.Batch) error {
		rows, err := selector.Select(batch)
		if err == nil {
			kept.Take(&column.Batch{Columns: batch.Columns[1:3]}, rows)
			_, err = evaluator.Evaluate(kept)
		}
		return err
	})
}

func BenchmarkAnalyze(b *testing.B) {
	columns, _ := ticks()
	ts, px, qty := columns[0], columns[1], columns[2]
	for _, e := range []expr.Expr{
		expr.Fn("+", qty, expr.Int(1)), expr.Fn("/", qty, expr.Int(3)), expr.Fn("floor", px), expr.Fn(">", px, expr.Int(1)),
		expr.Fn("date_trunc", expr.Text("hour"), ts), expr.Fn("+", ts, expr.Text("1 hour")), expr.CastTo(ts, expr.TypeOf[arrow.Date32]()),
	} {
		bound := bind(b, e)
		b.Run(e.String(), func(b *testing.B) {
			for b.Loop() {
				expr.Analyze(bound, nil)
			}
		})
	}
}
