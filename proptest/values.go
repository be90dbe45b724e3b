package proptest

import (
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// sampler draws values where faults gather: at the ends of types, at powers of two and ten, at the
// ends of months, and around the clock changes of its zone.
type sampler struct {
	*choices
	zone *time.Location
}

var notANumber = column.FloatValue(math.NaN())

// wholeType is [expr.DomainOfType], with times kept within a day.
func wholeType(t arrow.DataType) expr.Domain {
	d := expr.DomainOfType(t)
	if t.ID() == arrow.TIME32 || t.ID() == arrow.TIME64 {
		d.Min, d.Max = column.IntValue(0), column.IntValue(86400*perSecond(t)-1)
	}
	return d
}

// perSecond is the number of a temporal type's units in a second, or 0 if it has no such unit.
func perSecond(t arrow.DataType) int64 {
	if t, ok := t.(arrow.TemporalWithUnit); ok {
		return int64(time.Second / t.TimeUnit().Multiplier())
	}
	return 0
}

// isWhole reports whether the values of t are held as integers.
func isWhole(t arrow.DataType) bool {
	kind := column.KindOf(t)
	return kind.IsSigned() || kind.IsUnsigned() || kind == column.Bool || kind == column.Decimal
}

func bigOf(v column.Value) *big.Int { return v.Decimal().BigInt() }

func valueOfBig(n *big.Int) column.Value { return column.DecimalValue(decimal128.FromBigInt(n)) }

func clamp(v column.Value, d expr.Domain) column.Value {
	switch {
	case !d.Min.IsNull() && column.Compare(v, d.Min) < 0:
		return d.Min
	case !d.Max.IsNull() && column.Compare(v, d.Max) > 0:
		return d.Max
	}
	return v
}

func floatOf(t arrow.DataType, f float64) column.Value {
	if t.ID() == arrow.FLOAT32 {
		f = float64(float32(f))
	}
	return column.FloatValue(f)
}

// ordinary draws a value that is neither null nor NaN, except for the null type.
func (s sampler) ordinary(t arrow.DataType) column.Value {
	switch kind := column.KindOf(t); {
	case t.ID() == arrow.NULL:
		return column.Value{}
	case kind == column.Bool:
		return column.BoolValue(s.percent(50))
	case kind.IsFloat():
		return floatOf(t, s.float())
	case kind == column.Bytes:
		return column.StringValue(s.text(t))
	case kind == column.Interval:
		return column.IntervalValue(s.interval())
	case kind == column.List:
		elements := column.New(t.(*arrow.ListType).Elem())
		s.repeat(60, 3, func() { elements.AppendValue(s.value(elements.Type())) })
		return column.ListValue(elements)
	case (t.ID() == arrow.DATE32 || t.ID() == arrow.TIMESTAMP) && !s.percent(15):
		return s.moment(t)
	case perSecond(t) > 0 && !s.percent(30):
		return clamp(column.IntValue(int64(s.between(0, 48)*1800)*perSecond(t)+s.signed(1)), wholeType(t))
	}
	return s.whole(t)
}

// value draws any value, null and NaN included.
func (s sampler) value(t arrow.DataType) column.Value {
	switch n := s.below(16); {
	case n == 15:
		return column.Value{}
	case n == 14 && arrow.IsFloating(t.ID()):
		return notANumber
	}
	return s.ordinary(t)
}

func (s sampler) whole(t arrow.DataType) column.Value {
	d := wholeType(t)
	var n decimal128.Num
	switch s.below(8) {
	case 0, 1:
		n = decimal128.FromI64(s.signed(3))
	case 2:
		n = decimal128.FromI64(s.signed(32))
	case 3:
		n = decimal128.FromI64(s.signed(2500))
	case 4:
		n = pick(s.choices, d.Max, d.Min).Decimal().Add(decimal128.FromI64(s.signed(2)))
	case 5:
		n = decimal128.FromU64(1 << pick(s.choices, 7, 8, 15, 16, 24, 31, 32, 53, 62, 63)).Add(decimal128.FromI64(s.signed(2)))
	case 6:
		n = decimal128.GetScaleMultiplier(s.below(len(bigOf(d.Max).String()))).Mul(decimal128.FromI64(pick[int64](s.choices, 1, 5)))
	default:
		n = decimal128.FromU64(s.bits() >> s.between(64-min(64, 8*column.KindOf(t).Width()), 63))
	}
	if d.Min.Decimal().Sign() < 0 && s.percent(30) {
		n = n.Negate()
	}
	return clamp(column.DecimalValue(n), d)
}

var floatEdges = []float64{
	0, 1, 0.5, math.Inf(1), math.MaxFloat64, math.MaxFloat32, math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat32,
	0x1p-1022, 0x1p24, 0x1p31, 0x1p52, 0x1p53, 0x1p63, 0x1p64, 128, 32768, math.Pi, math.Pi / 2, 709.78, 1e-20, 1e20, 1e40,
}

func (s sampler) float() (f float64) {
	switch s.below(8) {
	case 0, 1:
		f = float64(s.below(4))
	case 2, 3:
		f = float64(s.below(40)) / 10
	case 4, 5:
		f = pick(s.choices, floatEdges...)
	case 6:
		f = math.Ldexp(1+float64(s.bits()>>12)/(1<<52), int(s.signed(12)))
	default:
		f = math.Float64frombits(s.upTo(math.Float64bits(math.MaxFloat64)))
	}
	if s.percent(40) {
		return -f
	}
	return f
}

var (
	textPieces = []string{
		"a", "b", "ab", "x", "A", "B", " ", "0", "1", "9", "10", "-1", "1.0", "%", "_", "é", "ß", "İ", "\x00", "\U0010ffff",
		"true", "NaN", "1 day", "2024-01-31", "12:30:00", "abcdefg", "a prefix that is longer than a key",
	}
	binaryPieces = []string{"a", "b", "\x00", "\x01", "\x7f", "\x80", "\xff", "\x00\x00\x00\x00\x00\x00\x00", "a prefix that is longer than a key"}
)

func (s sampler) piece(t arrow.DataType) string {
	if t.ID() == arrow.BINARY {
		return pick(s.choices, binaryPieces...)
	}
	return pick(s.choices, textPieces[:pick(s.choices, 4, len(textPieces))]...)
}

func (s sampler) text(t arrow.DataType) (text string) {
	for range pick(s.choices, 0, 1, 1, 1, 2, 2, 3) {
		text += s.piece(t)
	}
	return text
}

func (s sampler) interval() (i arrow.MonthDayNanoInterval) {
	for range pick(s.choices, 1, 1, 1, 2, 3) {
		sign := pick[int32](s.choices, 1, 1, -1)
		switch s.below(3) {
		case 0:
			i.Nanoseconds = int64(sign) * int64(pick(s.choices, 0, time.Hour, 24*time.Hour, 15*time.Minute, time.Second, time.Microsecond, 1, 720*time.Hour, math.MaxInt64))
		case 1:
			i.Days = sign * pick[int32](s.choices, 1, 1, 2, 7, 30, 31, 365, math.MaxInt32)
		default:
			i.Months = sign * pick[int32](s.choices, 1, 1, 2, 3, 12, 48, math.MaxInt32)
		}
	}
	return i
}

// moment draws a date or timestamp near the end of a month, or near a clock change as UTC or as
// the wall clock shows it.
func (s sampler) moment(t arrow.DataType) column.Value {
	year := pick(s.choices, 2024, 2023, 2011, 2006, 2000, 1995, 1988, 1970, 1969, 1942, 1900, 1883, 2038, 2100, 1, 0, 9999)
	at := time.Date(year, time.Month(pick(s.choices, 1, 3, 2, s.between(1, 12))), 1, 0, 0, 0, 0, time.UTC)
	if _, change := at.AddDate(0, s.below(2)*6, 0).In(s.zone).ZoneBounds(); !change.IsZero() && s.percent(60) {
		_, offset := change.Add(-time.Second).Zone()
		at = change.Add(time.Duration(offset*pick(s.choices, 0, 0, 1)) * time.Second)
	}
	if s.percent(40) {
		at = at.AddDate(0, pick(s.choices, 0, 0, -1, 1), pick(s.choices, 0, -1, -1, 1, -2, 14))
	}
	if t.ID() == arrow.DATE32 {
		return column.IntValue(at.Unix()/86400 + s.signed(1))
	}
	seconds := at.Unix() + s.signed(1)*pick[int64](s.choices, 1, 1, 60, 1800, 3600, 7200)
	ticks := decimal128.FromI64(seconds).Mul(decimal128.FromI64(perSecond(t)))
	return clamp(column.DecimalValue(ticks), wholeType(t))
}

// near draws a neighbour of an ordinary value: the next one, one a short step away, or one that
// ties with it.
func (s sampler) near(t arrow.DataType, v column.Value) column.Value {
	switch kind := column.KindOf(t); {
	case v.IsNull() || v.IsNaN():
		return v
	case isWhole(t):
		step := pick[int64](s.choices, 1, 1, 1, 2, 3, 10, 31)
		if perSecond(t) > 0 && s.percent(70) {
			step = perSecond(t) * pick[int64](s.choices, 1, 60, 900, 1800, 3600, 7200, 86400, 31*86400)
		}
		return clamp(column.DecimalValue(v.Decimal().Add(decimal128.FromI64(step*pick[int64](s.choices, 1, -1)))), wholeType(t))
	case kind.IsFloat() && v.Float() == 0 && s.percent(50):
		return column.FloatValue(-v.Float())
	case kind.IsFloat() && s.percent(50):
		return floatOf(t, v.Float()+pick(s.choices, 1, -1, 0.25, -0.25, 0.1))
	case kind == column.Float32:
		return floatOf(t, float64(math.Nextafter32(float32(v.Float()), float32(math.Inf(-s.below(2))))))
	case kind == column.Float64:
		return column.FloatValue(math.Nextafter(v.Float(), math.Inf(-s.below(2))))
	case kind == column.Bytes && v.Text() != "" && s.percent(40):
		_, size := utf8.DecodeLastRuneInString(v.Text())
		return column.StringValue(v.Text()[:len(v.Text())-size])
	case kind == column.Bytes:
		return column.StringValue(v.Text() + s.piece(t))
	case kind == column.Interval:
		i := v.Interval()
		switch s.below(3) {
		case 0:
			i.Days++
		case 1:
			i.Days, i.Nanoseconds = i.Days-1, i.Nanoseconds+int64(24*time.Hour)
		default:
			i.Months, i.Days = i.Months-1, i.Days+30
		}
		return column.IntervalValue(i)
	}
	elements := column.New(v.List().Type())
	elements.Append(v.List(), 0, v.List().Len())
	elements.AppendValue(s.value(elements.Type()))
	return column.ListValue(elements)
}

// inside draws an ordinary value of a domain that has some.
func (s sampler) inside(t arrow.DataType, d expr.Domain) column.Value {
	v := s.ordinary(t)
	switch {
	case d.Contains(v):
		return v
	case isWhole(t):
		width := new(big.Int).Sub(bigOf(d.Max), bigOf(d.Min))
		width.Rsh(width.Mul(width, new(big.Int).SetUint64(s.bits())), 64)
		return valueOfBig(width.Add(width, bigOf(d.Min)))
	case arrow.IsFloating(t.ID()):
		share := float64(s.below(1<<30)) / (1 << 30)
		if between := floatOf(t, d.Min.Float()*(1-share)+d.Max.Float()*share); !between.IsNaN() {
			v = between
		}
	}
	return clamp(v, d)
}

// domain draws a domain that has ordinary values, or rarely only null or NaN.
func (s sampler) domain(t arrow.DataType) expr.Domain {
	d := expr.Domain{NotNull: s.percent(50), NotNaN: s.percent(60)}
	a := s.ordinary(t)
	b := s.near(t, a)
	switch s.below(8) {
	case 0:
	case 1:
		d.Min = a
	case 2:
		d.Max = a
	case 3:
		d.Min, d.Max, d.NoOrdinary = a, a, !d.NotNull && s.percent(30)
	case 4, 5:
		b = s.ordinary(t)
		fallthrough
	default:
		if d.Min, d.Max = s.near(t, a), b; column.Compare(d.Min, d.Max) > 0 {
			d.Min, d.Max = d.Max, d.Min
		}
	}
	if isWhole(t) && t.ID() != arrow.BOOL && s.percent(15) {
		d.Step = pick[uint64](s.choices, 2, 10, 60, 100)
	}
	return d.Intersect(wholeType(t))
}

// spread draws about n values of a domain, in clusters of neighbours, with its ends, null and NaN.
func (s sampler) spread(t arrow.DataType, d expr.Domain, n int) []column.Value {
	var values []column.Value
	add := func(v column.Value) {
		if !v.IsNull() && d.Contains(v) {
			values = append(values, v)
		}
	}
	for tries := 0; !d.NoOrdinary && len(values) < n && tries < n; tries++ {
		v := s.inside(t, d)
		if end := pick(s.choices, d.Min, d.Max); !end.IsNull() && s.percent(max(5, 150/(n+2))) {
			v = end
		}
		add(v)
		for range s.below(min(n, 5)) {
			add(s.near(t, v))
		}
	}
	if d.Step > 1 && len(values) > 0 {
		drawn, anchor, step := values, bigOf(values[0]), new(big.Int).SetUint64(d.Step)
		values = nil
		for _, v := range drawn {
			offset := new(big.Int).Sub(bigOf(v), anchor)
			add(valueOfBig(offset.Sub(bigOf(v), offset.Rem(offset, step))))
		}
	}
	if arrow.IsFloating(t.ID()) {
		if add(notANumber); n > 3 {
			add(column.FloatValue(0))
			add(column.FloatValue(math.Copysign(0, -1)))
		}
	}
	if !d.NotNull {
		values = append(values, column.Value{})
	}
	return values
}

// everyValue lists a type of up to 16 bits, null included, and gives nil for any other.
func everyValue(t arrow.DataType) []column.Value {
	if !isWhole(t) || column.KindOf(t).Width() > 2 || t.ID() == arrow.NULL {
		return nil
	}
	d := wholeType(t)
	values := make([]column.Value, 0, d.Max.Int()-d.Min.Int()+2)
	for i := d.Min.Int(); i <= d.Max.Int(); i++ {
		values = append(values, column.IntValue(i))
	}
	return append(values, column.Value{})
}

// aroundClockChanges lists the timestamps next to every clock change of the zone from 1880 to 2040.
func aroundClockChanges(t arrow.DataType, zone *time.Location) (values []column.Value) {
	_, change := time.Date(1880, 1, 1, 0, 0, 0, 0, zone).ZoneBounds()
	for ; t.ID() == arrow.TIMESTAMP && !change.IsZero() && change.Year() < 2040; _, change = change.ZoneBounds() {
		_, before := change.Add(-time.Second).Zone()
		_, after := change.Zone()
		for _, offset := range []int{0, before, after} {
			ticks := (change.Unix() + int64(offset)) * perSecond(t)
			values = append(values, column.IntValue(ticks-1), column.IntValue(ticks))
		}
	}
	return values
}

// plain lists a few values that are easy to read.
func plain(t arrow.DataType) []column.Value {
	switch {
	case arrow.IsFloating(t.ID()):
		return []column.Value{floatOf(t, 1), floatOf(t, 1.5), floatOf(t, 2), floatOf(t, 2.5)}
	case arrow.IsInteger(t.ID()):
		return []column.Value{column.IntValue(0), column.IntValue(1), column.IntValue(2), column.IntValue(9), column.IntValue(10)}
	}
	return nil
}

// simpler lists values that a reader would rather see than v, the plainest first.
func simpler(t arrow.DataType, v column.Value) (values []column.Value) {
	switch kind := column.KindOf(t); {
	case v.IsNull() || v.IsNaN():
	case isWhole(t):
		n := bigOf(v)
		for distance := new(big.Int).Set(n); distance.Sign() != 0; distance.Quo(distance, big.NewInt(2)) {
			values = append(values, valueOfBig(new(big.Int).Sub(n, distance)))
		}
	case kind.IsFloat():
		f := v.Float()
		for _, g := range []float64{0, 1, -1, 2, 0.5, 1.5, math.Round(f), math.Round(f*10) / 10, math.Round(f*1000) / 1000} {
			if w := floatOf(t, g); w.Identical(v) {
				break
			} else {
				values = append(values, w)
			}
		}
	case kind == column.Bytes:
		for i := 0; i < len(v.Text()); {
			_, size := utf8.DecodeRuneInString(v.Text()[i:])
			values = append(values, column.StringValue(v.Text()[:i]+v.Text()[i+size:]))
			i += size
		}
	}
	return values
}

// show writes a value for a reader, text in quotes.
func show(t arrow.DataType, v column.Value) string {
	if column.KindOf(t) == column.Bytes {
		quoted := strconv.Quote(expr.NewLiteral(arrow.BinaryTypes.String, v).String())
		return quoted[1 : len(quoted)-1]
	}
	return string(column.AppendText(nil, t, v, nil))
}
