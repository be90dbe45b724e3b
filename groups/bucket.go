package groups

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
	"github.com/sortless/sortless/internal/decimal"
)

// TimeBucket groups a timestamp, date, time or duration into buckets of one width, one of which
// starts at zero: for a timestamp, at 1970-01-01 UTC. The width is a whole number of the column's units.
//
// The key of any bucket is its start, in the column's type, or the type's least value if the start
// is below that. Null is a group of its own.
func TimeBucket(column string, width time.Duration) Key { return bucketed(column, timeWidth(width)) }

// CalendarBucket groups a timestamp by the calendar of a zone, or of UTC if that is nil. The key is
// the first instant of the day, week, month, quarter or year. A timestamp without a zone is read as
// UTC, and a date as it stands.
func CalendarBucket(column string, unit CalendarUnit, zone *time.Location) Key {
	return bucketed(column, calendarWidth{unit, zone})
}

// NumberBucket groups a number into buckets of one width, one of which starts at zero. For an
// integer or a decimal, the step is a whole number of its last place. Floats forgive rounding: 0.3
// by 0.1 is in the bucket at 0.3. NaN and each infinity are groups of their own.
func NumberBucket(column string, step float64) Key { return bucketed(column, numberWidth(step)) }

func bucketed(name string, b bucketing) Key {
	k := Column(name)
	k.bucket = b
	return k
}

// CalendarUnit is the length of a [CalendarBucket].
type CalendarUnit uint8

// The units. A week starts on Monday.
const (
	Day CalendarUnit = iota + 1
	Week
	Month
	Quarter
	Year
)

func (u CalendarUnit) String() string {
	if u < Day || u > Year {
		return fmt.Sprintf("CalendarUnit(%d)", uint8(u))
	}
	return [...]string{"day", "week", "month", "quarter", "year"}[u-Day]
}

// bucketing is a way to divide values.
type bucketing interface {
	fmt.Stringer
	// kernel maps each value of a type to the start of its bucket.
	kernel(t arrow.DataType) (expr.Kernel, error)
}

func bindBucket(binder expr.Binder, b bucketing, source expr.Expr) (expr.Expr, error) {
	kernel, err := b.kernel(source.Type())
	if err != nil {
		return nil, err
	}
	f := expr.Define("bucket", expr.Overload{
		Arguments: []arrow.DataType{source.Type()}, Result: source.Type(), Kernel: kernel,
		Properties: expr.Always(expr.Properties{Nulls: expr.NullsPropagate, CannotFail: true}),
	})
	f.Format = func(c *expr.Call) string { return fmt.Sprintf("bucket(%s, %s)", c.Arguments()[0], b) }
	return binder.Resolve(f, expr.Binding{Arguments: []expr.Expr{source}})
}

func mapped[T column.Fixed](start func(T) T) expr.Kernel {
	return expr.Map(func(value T) (T, error) { return start(value), nil })
}

// onIntegers applies start to a type's signed integers, with the least of them for a lower result.
func onIntegers(kind column.Kind, start func(int64) int64) expr.Kernel {
	switch kind {
	case column.Int8:
		return narrowed[int8](start, math.MinInt8)
	case column.Int16:
		return narrowed[int16](start, math.MinInt16)
	case column.Int32:
		return narrowed[int32](start, math.MinInt32)
	}
	return mapped(start)
}

func narrowed[T column.Signed](start func(int64) int64, least int64) expr.Kernel {
	return mapped(func(value T) T { return T(max(start(int64(value)), least)) })
}

func integerSteps(kind column.Kind, width int64) expr.Kernel {
	switch kind {
	case column.Uint8:
		return unsignedSteps[uint8](width)
	case column.Uint16:
		return unsignedSteps[uint16](width)
	case column.Uint32:
		return unsignedSteps[uint32](width)
	case column.Uint64:
		return unsignedSteps[uint64](width)
	}
	return onIntegers(kind, func(value int64) int64 {
		if start := value - calendar.FloorMod(value, width); start <= value {
			return start
		}
		return math.MinInt64
	})
}

func unsignedSteps[T column.Unsigned](width int64) expr.Kernel {
	return mapped(func(value T) T { return value - T(uint64(value)%uint64(width)) })
}

type timeWidth time.Duration

func (w timeWidth) String() string { return time.Duration(w).String() }

func (w timeWidth) kernel(t arrow.DataType) (expr.Kernel, error) {
	tick, ok := column.Tick(t)
	if !ok {
		return nil, fmt.Errorf("a time bucket needs a timestamp, date, time or duration, not %s", expr.TypeName(t))
	}
	if w <= 0 || time.Duration(w)%tick != 0 {
		return nil, fmt.Errorf("the width %s is not a positive multiple of the column's unit, %s", w, tick)
	}
	return integerSteps(column.KindOf(t), int64(time.Duration(w)/tick)), nil
}

type calendarWidth struct {
	unit CalendarUnit
	zone *time.Location
}

func (w calendarWidth) String() string { return fmt.Sprintf("%s in %s", w.unit, w.zone) }

func (w calendarWidth) firstDay(day int64) int64 {
	switch w.unit {
	case Day:
		return day
	case Week:
		return day - calendar.Weekday(day)
	}
	month := calendar.Month(day)
	return calendar.MonthStart(month - calendar.FloorMod(month, [...]int64{1, 3, 12}[w.unit-Month]))
}

func (w calendarWidth) kernel(t arrow.DataType) (expr.Kernel, error) {
	switch {
	case w.unit < Day || w.unit > Year:
		return nil, fmt.Errorf("%s is no unit of the calendar", w.unit)
	case t.ID() == arrow.DATE32:
		return onIntegers(column.Int32, w.firstDay), nil
	case t.ID() != arrow.TIMESTAMP:
		return nil, fmt.Errorf("a calendar bucket needs a timestamp or a date, not %s", expr.TypeName(t))
	}
	const day, lastDay = calendar.SecondsPerDay, math.MaxInt64/calendar.SecondsPerDay - 2
	tick, _ := column.Tick(t)
	zone, perSecond := calendar.ZoneOf(cmp.Or(w.zone, time.UTC)), int64(time.Second/tick)
	return mapped(func(ticks int64) int64 {
		second := calendar.FloorDiv(ticks, perSecond)
		offset, _, _ := zone.Offset(second, calendar.Instant)
		first := w.firstDay(calendar.FloorDiv(second, day) + calendar.FloorDiv(calendar.FloorMod(second, day)+offset, day))
		if first < -lastDay {
			return math.MinInt64
		}
		start := firstInstant(zone, min(first, lastDay)*day)
		if start < math.MinInt64/perSecond {
			return math.MinInt64
		}
		return start * perSecond
	}), nil
}

// firstInstant gives the second at which a zone's clocks first reach or pass a midnight.
func firstInstant(zone *calendar.Zone, midnight int64) int64 {
	before, _, _ := zone.Offset(midnight-calendar.SecondsPerDay, calendar.Instant)
	if after, change, _ := zone.Offset(midnight-before, calendar.Instant); after != before {
		return max(change, midnight-after)
	}
	return midnight - before
}

type numberWidth float64

func (w numberWidth) String() string { return strconv.FormatFloat(float64(w), 'g', -1, 64) }

func (w numberWidth) kernel(t arrow.DataType) (expr.Kernel, error) {
	kind := column.KindOf(t)
	switch {
	case !expr.IsNumeric(t):
		return nil, fmt.Errorf("a number bucket needs a number, not %s", expr.TypeName(t))
	case !(w > 0 && w <= math.MaxFloat64):
		return nil, fmt.Errorf("the step %s is not a positive number", w)
	case kind == column.Float32:
		return floatSteps[float32](float64(w), 0x1p-23, math.MaxFloat32), nil
	case kind == column.Float64:
		return floatSteps[float64](float64(w), 0x1p-52, math.MaxFloat64), nil
	}
	d := expr.AsDecimal(t)
	digits, exponent := decimalDigits(float64(w))
	places, _ := new(big.Rat).SetString(fmt.Sprintf("%de%d", digits, exponent+int(d.Scale)))
	switch {
	case !places.IsInt():
		return nil, fmt.Errorf("the step %s is finer than the last place of %s, or no multiple of it", w, expr.TypeName(t))
	case kind != column.Decimal && places.Num().IsInt64():
		return integerSteps(kind, places.Num().Int64()), nil
	case kind != column.Decimal || places.Num().BitLen() > 125:
		return nil, fmt.Errorf("the step %s is too large for %s", w, expr.TypeName(t))
	}
	step := decimal128.FromBigInt(places.Num())
	least := decimal128.FromI64(1).Sub(decimal128.GetScaleMultiplier(int(d.Precision)))
	return mapped(func(value decimal128.Num) decimal128.Num {
		start := value.Sub(decimal.Rem(value, step, 0))
		if start.Greater(value) {
			start = start.Sub(step)
		}
		return decimal128.Max(start, least)
	}), nil
}

// decimalDigits gives the shortest digits, times ten to the exponent, that read as f.
func decimalDigits(f float64) (digits int64, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	mantissa = strings.Replace(mantissa, ".", "", 1)
	digits, _ = strconv.ParseInt(mantissa, 10, 64)
	exponent, _ = strconv.Atoi(power)
	return digits, exponent - len(mantissa) + 1
}

// floatSteps takes the step as the decimal that it prints as, so that the third start by 0.1 is 0.3.
// A value that falls short of a start by a rounding error or two counts as having reached it.
func floatSteps[T column.Float](step, epsilon, greatest float64) expr.Kernel {
	numerator, denominator := step, 1.0
	if digits, exponent := decimalDigits(step); exponent < 0 && exponent >= -22 && digits < 1<<53 {
		numerator, denominator = float64(digits), math.Pow10(-exponent)
	}
	return mapped(func(value T) T {
		x := float64(value)
		bucket := math.Floor(x/step) + 1
		if !(math.Abs(bucket) < 1<<52) {
			return value
		}
		forgiven := min(2*epsilon*math.Abs(x), step/1e6)
		for ; ; bucket-- {
			if start := T(max(bucket*numerator/denominator, -greatest)); float64(start)-x <= forgiven {
				return start
			}
		}
	})
}
