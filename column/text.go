package column

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// AppendText appends a row as PostgreSQL writes it, and a null as NULL. A zoned timestamp is
// shown in zone, or in UTC if that is nil.
func (v *Vector) AppendText(out []byte, row int, zone *time.Location) []byte {
	if v.IsNull(row) {
		return append(out, "NULL"...)
	}
	switch v.kind {
	case Bytes:
		return AppendText(out, v.typ, StringValue(v.Strings().At(row)), zone)
	case Opaque:
		return append(out, v.cells[row].array.ValueStr(v.cells[row].row)...)
	}
	return AppendText(out, v.typ, v.Value(row), zone)
}

// AppendText is [Vector.AppendText] for a value of the canonical type t.
func AppendText(out []byte, t arrow.DataType, value Value, zone *time.Location) []byte {
	if value.IsNull() {
		return append(out, "NULL"...)
	}
	switch t := t.(type) {
	case *arrow.BooleanType:
		return strconv.AppendBool(out, value.Bool())
	case *arrow.Float32Type:
		return appendFloat(out, value.Float(), 32, 1e6)
	case *arrow.Float64Type:
		return appendFloat(out, value.Float(), 64, 1e15)
	case *arrow.Decimal128Type:
		return appendDecimal(out, value.Decimal(), int(t.Scale))
	case *arrow.StringType:
		return append(out, value.text...)
	case *arrow.BinaryType:
		return hex.AppendEncode(append(out, `\x`...), []byte(value.text))
	case *arrow.Date32Type:
		return time.Unix(value.Int()*86400, 0).UTC().AppendFormat(out, time.DateOnly)
	case *arrow.Time32Type:
		return appendClock(out, value.Int(), t.Unit)
	case *arrow.Time64Type:
		return appendClock(out, value.Int(), t.Unit)
	case *arrow.DurationType:
		return appendClock(out, value.Int(), t.Unit)
	case *arrow.TimestampType:
		return appendTimestamp(out, value.Int(), t, zone)
	case *arrow.MonthDayNanoIntervalType:
		return appendInterval(out, value.Interval())
	}
	switch kind := KindOf(t); {
	case kind.IsSigned():
		return strconv.AppendInt(out, value.Int(), 10)
	case kind.IsUnsigned():
		return strconv.AppendUint(out, value.Uint(), 10)
	case kind == List:
		return appendList(out, value.rows, zone)
	}
	return value.rows.AppendText(out, 0, zone)
}

func appendFloat(out []byte, f float64, bits int, exponentFrom float64) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(out, "Infinity"...)
	case math.IsInf(f, -1):
		return append(out, "-Infinity"...)
	case size >= exponentFrom || size != 0 && float32(size) < 1e-4 || bits == 64 && size != 0 && size < 1e-4:
		return strconv.AppendFloat(out, f, 'e', -1, bits)
	}
	return strconv.AppendFloat(out, f, 'f', -1, bits)
}

func appendDecimal(out []byte, d decimal128.Num, scale int) []byte {
	if d.Sign() < 0 {
		out, d = append(out, '-'), d.Negate()
	}
	var buffer [40]byte
	digits := strconv.AppendUint(buffer[:0], d.LowBits(), 10)
	if d.HighBits() != 0 {
		digits = d.BigInt().Append(buffer[:0], 10)
	}
	switch whole := len(digits) - scale; {
	case scale <= 0:
		return append(append(out, digits...), strings.Repeat("0", -scale)...)
	case whole <= 0:
		return append(append(append(out, "0."...), strings.Repeat("0", -whole)...), digits...)
	default:
		return append(append(append(out, digits[:whole]...), '.'), digits[whole:]...)
	}
}

func appendClock(out []byte, ticks int64, unit arrow.TimeUnit) []byte {
	size, perSecond := uint64(ticks), uint64(time.Second/unit.Multiplier())
	if ticks < 0 {
		out, size = append(out, '-'), -size
	}
	seconds := size / perSecond
	out = fmt.Appendf(out, "%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if size%perSecond == 0 {
		return out
	}
	return bytes.TrimRight(fmt.Appendf(out, ".%09d", size%perSecond*uint64(unit.Multiplier())), "0")
}

func appendTimestamp(out []byte, ticks int64, t *arrow.TimestampType, zone *time.Location) []byte {
	const layout = "2006-01-02 15:04:05.999999999"
	moment := arrow.Timestamp(ticks).ToTime(t.Unit)
	if t.TimeZone == "" {
		return moment.AppendFormat(out, layout)
	}
	if zone != nil {
		moment = moment.In(zone)
	}
	out = moment.AppendFormat(out, layout+"-07:00:00")
	return bytes.TrimSuffix(bytes.TrimSuffix(out, []byte(":00")), []byte(":00"))
}

func appendInterval(out []byte, i arrow.MonthDayNanoInterval) []byte {
	start, afterNegative := len(out), false
	separate := func(n int64) {
		if len(out) > start {
			out = append(out, ' ')
		}
		if afterNegative && n > 0 {
			out = append(out, '+')
		}
		afterNegative = n < 0
	}
	units := [...]string{" year", " mon", " day"}
	for unit, n := range [...]int32{i.Months / 12, i.Months % 12, i.Days} {
		if n != 0 {
			separate(int64(n))
			if out = append(strconv.AppendInt(out, int64(n), 10), units[unit]...); n != 1 {
				out = append(out, 's')
			}
		}
	}
	if i.Nanoseconds == 0 && len(out) > start {
		return out
	}
	separate(i.Nanoseconds)
	return appendClock(out, i.Nanoseconds, arrow.Nanosecond)
}

func appendList(out []byte, elements *Vector, zone *time.Location) []byte {
	out = append(out, '{')
	for row := range elements.n {
		if row > 0 {
			out = append(out, ',')
		}
		text := string(elements.AppendText(nil, row, zone))
		if elements.kind != List && !elements.IsNull(row) &&
			(text == "" || strings.EqualFold(text, "null") || strings.ContainsAny(text, "{},\"\\ \t\n\r")) {
			text = `"` + listEscapes.Replace(text) + `"`
		}
		out = append(out, text...)
	}
	return append(out, '}')
}

var listEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
