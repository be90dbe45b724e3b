package gms

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/proptest"
)

// operation builds one of the engine's expressions.
type operation func(operands ...sql.Expression) sql.Expression

// subject is an operation on arguments of some types.
type subject struct {
	build operation
	types []sql.Type
	// constant, if set, is the last argument in the example.
	constant any
}

var (
	background = sql.NewEmptyContext()
	money      = types.MustCreateColumnDecimalType(9, 2)
	integers   = []sql.Type{types.Int8, types.Uint8, types.Int32, types.Uint32, types.Int64, types.Uint64}
	exact      = append([]sql.Type{money, types.MustCreateColumnDecimalType(24, 6)}, integers...)
	numbers    = append([]sql.Type{types.Float32, types.Float64}, exact...)
	times      = []sql.Type{types.Date, types.Datetime, types.DatetimeMaxPrecision, types.Timestamp,
		types.MustCreateDatetimeType(sqltypes.Timestamp, 6)}
)

func named(name string) operation {
	return func(operands ...sql.Expression) sql.Expression {
		for _, f := range function.BuiltIns {
			if f.FunctionName() == name {
				e, err := f.NewInstance(background, operands)
				if err != nil {
					panic(err)
				}
				return e
			}
		}
		panic("no function " + name)
	}
}

func cast(to string, length, scale int) operation {
	return func(e ...sql.Expression) sql.Expression {
		return expression.NewConvertWithLengthAndScale(e[0], to, length, scale)
	}
}

func subjects() (all []subject) {
	unary := func(on []sql.Type, operations ...operation) {
		for _, build := range operations {
			for _, t := range on {
				all = append(all, subject{build: build, types: []sql.Type{t}})
			}
		}
	}
	binary := func(left, right []sql.Type, constant any, build operation) {
		for _, l := range left {
			for _, r := range right {
				all = append(all, subject{build, []sql.Type{l, r}, constant})
			}
		}
	}
	operands := []sql.Type{types.Int8, types.Uint8, types.Int64, money, types.Float64}
	for _, op := range []string{"+", "-", "*"} {
		binary(numbers, operands, 3, func(e ...sql.Expression) sql.Expression { return expression.NewArithmetic(e[0], e[1], op) })
	}
	binary(numbers, operands, 7, func(e ...sql.Expression) sql.Expression { return expression.NewDiv(e[0], e[1]) })
	binary(exact, operands[:4], 7, func(e ...sql.Expression) sql.Expression { return expression.NewIntDiv(e[0], e[1]) })
	binary(exact, integers[:1], 1, named("round"))
	binary(exact, integers[:1], -1, named("round"))
	binary(integers, integers, 0, named("coalesce"))
	binary(integers, integers, 0, named("ifnull"))
	unary(exact, named("round"), cast("decimal", 12, 1))
	unary(numbers, named("abs"), cast("signed", 0, 0), cast("unsigned", 0, 0), cast("double", 0, 0),
		func(e ...sql.Expression) sql.Expression { return expression.NewUnaryMinus(e[0]) })
	for _, name := range []string{"floor", "ceil"} {
		unary(append(numbers[:2:2], integers...), named(name))
	}
	unary(times, named("year"), named("quarter"), named("month"), named("day"), named("hour"), named("minute"),
		named("second"), named("date"), named("to_days"), cast("date", 0, 0), cast("datetime", 0, 0), cast("datetime", 6, 0))
	unary([]sql.Type{types.Timestamp}, named("unix_timestamp"))
	for _, unit := range []string{"second", "day", "month"} {
		for _, n := range []int{-13, 1} {
			binary(times, []sql.Type{types.Int64}, n, func(e ...sql.Expression) sql.Expression {
				return expression.NewPlus(e[0], expression.NewInterval(e[1], unit))
			})
			binary(times, []sql.Type{types.Int64}, n, func(e ...sql.Expression) sql.Expression {
				return named("date_add")(e[0], expression.NewInterval(e[1], unit))
			})
		}
	}
	return all
}

var errNoSuchValue = errors.New("the engine has no such value")

// hostValue undoes valueOf.
func hostValue(v column.Value, host sql.Type) (any, error) {
	var value any
	switch t := typeOf(host); {
	case v.IsNull():
		return nil, nil
	case isTemporal(t):
		if !calendarOf(t).Contains(v) {
			return nil, errNoSuchValue
		}
		at := time.UnixMicro(v.Int() * tick(t)).UTC()
		if value = at; at.Year() < 0 && !at.Equal(types.ZeroTime) {
			return nil, errNoSuchValue
		}
	case t.ID() == arrow.FLOAT32:
		return float32(v.Float()), nil
	case t.ID() == arrow.FLOAT64:
		return v.Float(), nil
	case t.ID() == arrow.DECIMAL128:
		value = apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(v.Decimal().BigInt()), -scaleOf(t))
	case arrow.IsUnsignedInteger(t.ID()):
		value = v.Uint()
	default:
		value = v.Int()
	}
	value, _, err := host.Convert(background, value)
	return value, err
}

// sortValue gives a result as the engine's sort sees it.
func sortValue(result any, host sql.Type, t arrow.DataType) (column.Value, error) {
	if f, ok := result.(float64); ok && arrow.IsFloating(t.ID()) {
		return column.FloatValue(f), nil
	}
	if f, ok := result.(float32); ok {
		return column.FloatValue(float64(f)), nil
	}
	if _, text := result.(string); text || arrow.IsInteger(t.ID()) && valueOf(result, t).IsNull() {
		var err error
		if result, _, err = host.Convert(background, result); err != nil {
			return column.Value{}, err
		}
	}
	return valueOf(result, t), nil
}

// check holds a declaration to the engine's evaluation of the subject.
func (s subject) check(choose func(lossy) *expr.Function) (rows int, _ error) {
	var fields []sql.Expression
	var arguments []term
	for i, t := range s.types {
		name := string(rune('a' + i))
		fields = append(fields, expression.NewGetField(i, t, name, true))
		arguments = append(arguments, term{Expr: expr.NewColumn(name, typeOf(t))})
	}
	host, example := s.build(fields...), s.build(fields...)
	if s.constant != nil {
		v, _, _ := s.types[1].Convert(background, s.constant)
		example = s.build(fields[0], expression.NewLiteral(v, s.types[1]))
		arguments[1].Expr = expr.NewLiteral(typeOf(s.types[1]), valueOf(v, typeOf(s.types[1])))
	}
	declared, _ := declarationOf(background, example)
	f := choose(declared)
	if f == nil {
		return 0, nil
	}
	call, _ := bind(background, example, f, arguments)
	if call == nil {
		return 0, nil
	}
	report, err := proptest.CheckFunction(call.Function(), proptest.FunctionOptions{
		Rounds: 9, Semantics: semantics, CompareText: strings.Compare,
		Examples: []expr.Binding{{Arguments: call.Arguments(), Target: call.Type()}},
		Evaluate: func(_ *expr.Call, values []column.Value) (_ column.Value, err error) {
			row := make(sql.Row, len(values))
			for i, v := range values {
				if row[i], err = hostValue(v, s.types[i]); err != nil {
					return column.Value{}, err
				}
			}
			if f == yearOf && row[0] == types.ZeroTime {
				// It shares a bucket with the year 0, which a Grain cannot say. TestTraps has the two together.
				return column.Value{}, errNoSuchValue
			}
			if len(row) > 1 && row[1] == nil && isTemporal(call.Type()) {
				return column.Value{}, errNoSuchValue // a null interval makes the engine panic
			}
			background.ClearWarnings()
			result, err := host.Eval(background, row)
			switch {
			case err != nil:
				return column.Value{}, err
			case result == nil && f == declared.asKey && row[0] != nil:
				return expr.DomainOfType(call.Type()).Min, nil
			}
			return sortValue(result, host.Type(background), call.Type())
		},
	})
	if err != nil {
		return 0, fmt.Errorf("%s on %v: %w", host, s.types, err)
	}
	return report.Rows, nil
}

func TestDeclarationsHoldOfTheEngine(t *testing.T) {
	for i, s := range subjects() {
		rows, err := s.check(func(f lossy) *expr.Function { return f.exact })
		if err == nil && rows == 0 {
			err = fmt.Errorf("subject %d, on %v, has no declaration", i, s.types)
		}
		_, errAsKey := s.check(func(f lossy) *expr.Function { return f.asKey })
		if err := errors.Join(err, errAsKey); err != nil {
			t.Error(err)
		}
	}
}

func TestFalseDeclarationIsCaught(t *testing.T) {
	plusOne := subject{func(e ...sql.Expression) sql.Expression { return expression.NewPlus(e[0], e[1]) }, []sql.Type{types.Int64, types.Int8}, 1}
	_, err := plusOne.check(func(lossy) *expr.Function { return infix("+", expr.Always(expr.Strict())) })
	if _, caught := errors.AsType[*proptest.LawError](err); !caught {
		t.Fatalf("a BIGINT plus one wraps, but its claim to be strict gave %v", err)
	}
}

func TestSpanRoundsOutward(t *testing.T) {
	got := span{big.NewRat(-151, 10), big.NewRat(1, 3)}.outward(power(1))
	if got.low.Cmp(big.NewRat(-20, 1)) != 0 || got.high.Cmp(big.NewRat(10, 1)) != 0 {
		t.Fatalf("got %v to %v", got.low, got.high)
	}
}
