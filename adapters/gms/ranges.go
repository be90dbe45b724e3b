package gms

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// inSequence reports whether each range lies wholly before the next in the index. A table may
// return one range after another, and those of a IN (1, 2) AND b = 3 follow each other, but those
// of a > 1 AND b IN (3, 5) interleave.
func inSequence(ctx *sql.Context, ranges sql.MySQLRangeCollection) bool {
	for i := 1; i < len(ranges); i++ {
		before, after, at := ranges[i-1], ranges[i], 0
		for at < len(before)-1 && samePoint(ctx, before[at], after[at]) {
			at++
		}
		if order, err := before[at].UpperBound.Compare(ctx, after[at].LowerBound, before[at].Typ); err != nil || order > 0 {
			return false
		}
	}
	return true
}

// samePoint reports whether a and b both allow just one value, and the same. It may be null.
func samePoint(ctx *sql.Context, a, b sql.MySQLRangeColumnExpr) bool {
	if same, err := a.Equals(ctx, b); err != nil || !same {
		return false
	}
	if a.Type() != sql.RangeType_ClosedClosed {
		return a.Type() == sql.RangeType_EqualNull
	}
	order, err := a.Typ.Compare(ctx, sql.GetMySQLRangeCutKey(a.LowerBound), sql.GetMySQLRangeCutKey(a.UpperBound))
	return err == nil && order == 0
}

// restriction says what the ranges allow of the index column at a position, which has type t.
func restriction(ctx *sql.Context, ranges sql.MySQLRangeCollection, at int, t arrow.DataType) (d expr.Domain, constant bool) {
	constant = true
	for i, r := range ranges {
		if at >= len(r) {
			return expr.Domain{}, false
		}
		if i == 0 {
			d = domainBetween(r[at], t)
		}
		d, constant = d.Hull(domainBetween(r[at], t)), constant && samePoint(ctx, ranges[0][at], r[at])
	}
	return d, constant
}

func domainBetween(bounds sql.MySQLRangeColumnExpr, t arrow.DataType) expr.Domain {
	if bounds.Type() == sql.RangeType_EqualNull {
		return expr.Domain{NoOrdinary: true}
	}
	_, withNull := bounds.LowerBound.(sql.BelowNull)
	d := expr.Domain{NotNull: !withNull}
	switch cut := bounds.LowerBound.(type) {
	case sql.Below:
		d.Min = valueOf(cut.Key, t)
	case sql.Above:
		d.Min = next(valueOf(cut.Key, t), t, 1)
	}
	switch cut := bounds.UpperBound.(type) {
	case sql.Above:
		d.Max = valueOf(cut.Key, t)
	case sql.Below:
		d.Max = next(valueOf(cut.Key, t), t, -1)
	}
	return d
}

// next turns an exclusive bound into an inclusive one.
func next(v column.Value, t arrow.DataType, step int64) column.Value {
	if v.IsNull() || arrow.IsFloating(t.ID()) {
		return v
	}
	if neighbour := column.DecimalValue(v.Decimal().Add(decimal128.FromI64(step))); expr.DomainOfType(t).Contains(neighbour) {
		return neighbour
	}
	return v
}
