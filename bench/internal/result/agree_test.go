package result

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

const null = -999

func rowsOf(rows ...[]float64) Rows {
	batch := &column.Batch{Len: len(rows)}
	for i := range rows[0] {
		v := column.New(arrow.PrimitiveTypes.Float64)
		for _, row := range rows {
			if row[i] == null {
				v.AppendNulls(1)
			} else {
				v.AppendValue(column.FloatValue(row[i]))
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	return Rows{batch}
}

func TestAgree(t *testing.T) {
	type rows = [][]float64
	reference := rowsOf(rows{{0, 1}, {6, 1}, {7, 2}, {8, 2}}...)
	byKey, inexact := Shape{Keys: []int{1}}, Shape{Inexact: []int{0}}
	cut := Shape{Keys: []int{1}, Cut: &Cut{Limit: 2, Offset: 1}}
	for name, c := range map[string]struct {
		shape Shape
		got   rows
		agree bool
	}{
		"ties swapped":        {byKey, rows{{6, 1}, {0, 1}, {8, 2}, {7, 2}}, true},
		"out of order":        {byKey, rows{{0, 1}, {7, 2}, {6, 1}, {8, 2}}, false},
		"no order asked":      {Shape{}, rows{{0, 1}, {7, 2}, {6, 1}, {8, 2}}, true},
		"cells exchanged":     {Shape{}, rows{{0, 2}, {6, 1}, {7, 1}, {8, 2}}, false},
		"row repeated":        {byKey, rows{{6, 1}, {6, 1}, {7, 2}, {8, 2}}, false},
		"row lost":            {byKey, rows{{0, 1}, {6, 1}, {7, 2}}, false},
		"column lost":         {Shape{}, rows{{0}, {6}, {7}, {8}}, false},
		"hidden key":          {byKey, rows{{6}, {0}, {7}, {8}}, true},
		"hidden key, crossed": {byKey, rows{{7}, {0}, {6}, {8}}, false},
		"null for zero":       {byKey, rows{{null, 1}, {6, 1}, {7, 2}, {8, 2}}, false},
		"rounded, exact":      {Shape{}, rows{{0, 1}, {6 + 1e-12, 1}, {7, 2}, {8, 2}}, false},
		"rounded":             {inexact, rows{{0, 1}, {6 + 1e-12, 1}, {7, 2}, {8, 2}}, true},
		"too far":             {inexact, rows{{0, 1}, {6 + 1e-6, 1}, {7, 2}, {8, 2}}, false},
		"infinite":            {inexact, rows{{0, 1}, {math.Inf(1), 1}, {7, 2}, {8, 2}}, false},
		"NaN":                 {inexact, rows{{0, 1}, {math.NaN(), 1}, {7, 2}, {8, 2}}, false},
		"null, inexact":       {inexact, rows{{null, 1}, {6, 1}, {7, 2}, {8, 2}}, false},
		"cut within ties":     {cut, rows{{0, 1}, {8, 2}}, true},
		"cut, offset lost":    {cut, rows{{0, 1}, {6, 1}}, false},
	} {
		if err := c.shape.Agree(reference, rowsOf(c.got...)); (err == nil) != c.agree {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTypesOfOneValueAgree(t *testing.T) {
	one := func(t arrow.DataType, v column.Value) Rows {
		return Rows{&column.Batch{Len: 1, Columns: []*column.Vector{column.Of(t, v)}}}
	}
	cents := &arrow.Decimal128Type{Precision: 9, Scale: 2}
	reference := one(arrow.PrimitiveTypes.Int8, column.IntValue(-2))
	if err := (Shape{}).Agree(reference, one(cents, column.IntValue(-200))); err != nil {
		t.Error(err)
	}
	if (Shape{}).Agree(reference, one(cents, column.IntValue(-2))) == nil {
		t.Error("-2 agrees with -0.02")
	}
}
