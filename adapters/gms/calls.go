package gms

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/sortless/sortless/expr"
)

// declarationOf gives the declaration of an expression's outermost operation, if it has one, and
// its operands. It goes by Go type, so a server's own function of the same name is not mistaken.
func declarationOf(ctx *sql.Context, e sql.Expression) (lossy, []sql.Expression) {
	operands := e.Children()
	var f *expr.Function
	switch e := e.(type) {
	case *expression.Arithmetic:
		if interval, ok := e.RightChild.(*expression.Interval); ok && e.Op != "*" {
			return shiftOf(ctx, e.LeftChild, interval, e.Op == "-", true)
		}
		if interval, ok := e.LeftChild.(*expression.Interval); ok && e.Op == "+" {
			return shiftOf(ctx, e.RightChild, interval, false, true)
		}
		f = operators[e.Op]
	case *function.DateAdd:
		return shiftOf(ctx, e.Date, e.Interval, false, false)
	case *function.DateSub:
		return shiftOf(ctx, e.Date, e.Interval, true, false)
	case *function.ToDays:
		return dayNumber, operands
	case *expression.Div:
		f = divide
	case *expression.IntDiv:
		f = divideWhole
	case *expression.UnaryMinus:
		f = negate
	case *expression.Convert:
		if f = castNumber; types.IsTime(e.Child.Type(ctx)) {
			f = castTime
		}
	case *function.AbsVal:
		f = absolute
	case *function.Floor:
		f = unlessOverwriting(ctx, roundDown, e.Child)
	case *function.Ceil:
		f = unlessOverwriting(ctx, roundUp, e.Child)
	case *function.Round:
		f = roundTo
	case *function.Coalesce, *function.IfNull:
		// The result is clipped to its type, and no Arrow type has the range of a MEDIUMINT.
		if t := e.Type(ctx); len(operands) == 2 && t != types.Int24 && t != types.Uint24 {
			f = replaceNulls
		}
	case *function.Year:
		f = yearOf
	case *function.Quarter:
		f = quarterOf
	case *function.Month:
		f = monthOf
	case *function.Day:
		f = dayOf
	case *function.Hour:
		f = hourOf
	case *function.Minute:
		f = minuteOf
	case *function.Second:
		f = secondOf
	case *function.Date:
		f = dateOf
	case *function.UnixTimestamp:
		f = unixTime
	}
	return lossy{exact: f}, operands
}

// unlessOverwriting gives f, but not for a decimal that may be part of a row. The engine's FLOOR and
// CEIL write their result over it, so what a query returns depends on when they are evaluated.
func unlessOverwriting(ctx *sql.Context, f *expr.Function, operand sql.Expression) *expr.Function {
	if _, fresh := operand.(expression.ArithmeticOp); !fresh && types.IsDecimal(operand.Type(ctx)) {
		return nil
	}
	return f
}

func shiftOf(ctx *sql.Context, t sql.Expression, interval *expression.Interval, subtracts, operator bool) (lossy, []sql.Expression) {
	if _, literal := interval.Child.(*expression.Literal); !literal {
		return lossy{}, nil
	}
	d, err := interval.EvalDelta(ctx, nil)
	if err != nil || d == nil || d.Microseconds != 0 {
		return lossy{}, nil
	}
	for _, field := range []int64{d.Years, d.Months, d.Days, d.Hours, d.Minutes, d.Seconds} {
		if field != int64(int32(field)) {
			return lossy{}, nil
		}
	}
	unit, n := cell{time: second}, ((d.Days*24+d.Hours)*60+d.Minutes)*60+d.Seconds
	switch months := d.Years*12 + d.Months; {
	case d.Years != 0 && d.Months != 0:
		return lossy{}, nil
	case months != 0:
		unit, n = cell{months: 1}, months
	case d.Days != 0 && n == d.Days*(day/second):
		unit, n = cell{time: day}, d.Days
	}
	if subtracts {
		n = -n
	}
	return shifts[shift{unit, operator}], []sql.Expression{t, expression.NewLiteral(n, types.Int64)}
}
