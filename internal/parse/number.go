// Package parse reads values from text, for casts and for the readers of text files.
//
// Each function ignores white space around the value, reports false for anything that is not one
// value within range, and keeps no reference to the text.
package parse

import (
	"math"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/internal/decimal"
)

func trim(s string) string {
	if s != "" && s[0] > ' ' && s[len(s)-1] > ' ' {
		return s
	}
	return strings.Trim(s, " \t\n\r\v\f")
}

func sign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

// Bool reads true, t, yes, y, on or 1, and their opposites, in any letter case.
func Bool(s string) (value, ok bool) {
	s = trim(s)
	for i, word := range [...]string{"true", "false", "t", "f", "1", "0", "yes", "no", "y", "n", "on", "off"} {
		if len(s) == len(word) && strings.EqualFold(s, word) {
			return i%2 == 0, true
		}
	}
	return false, false
}

// Int reads a decimal integer.
func Int(s string) (int64, bool) {
	s, negative := sign(trim(s))
	n, ok := magnitude(s)
	if negative {
		return -int64(n), ok && n <= 1<<63
	}
	return int64(n), ok && n < 1<<63
}

// Uint reads a decimal integer that is not negative.
func Uint(s string) (uint64, bool) {
	s, negative := sign(trim(s))
	n, ok := magnitude(s)
	return n, ok && (!negative || n == 0)
}

func magnitude(s string) (n uint64, ok bool) {
	if len(s) > 19 {
		n, err := strconv.ParseUint(s, 10, 64)
		return n, err == nil
	}
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	return n, s != ""
}

// Float reads a decimal number, NaN, Inf or Infinity as the nearest float64.
func Float(s string) (float64, bool) {
	s = trim(s)
	digits, negative := sign(s)
	if len(digits) > 16 {
		return slowFloat(s, 64)
	}
	var n uint64
	point := -1
	for i := range len(digits) {
		if digit := digits[i] - '0'; digit <= 9 {
			n = n*10 + uint64(digit)
		} else if digits[i] == '.' && point < 0 && len(digits) > 1 {
			point = i
		} else {
			return slowFloat(s, 64)
		}
	}
	// With a point there are at most 15 digits: both operands are exact, so this rounds once.
	f := float64(int64(n))
	if point >= 0 {
		f /= math.Pow10(len(digits) - 1 - point)
	}
	if negative {
		f = -f
	}
	return f, digits != ""
}

// Float32 is [Float] for the nearest float32.
func Float32(s string) (float32, bool) {
	f, ok := slowFloat(trim(s), 32)
	return float32(f), ok
}

func slowFloat(s string, bits int) (float64, bool) {
	if digits, _ := sign(s); len(digits) > 1 && digits[1]|0x20 == 'x' || strings.IndexByte(s, '_') >= 0 {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, bits)
	return f, err == nil
}

// Decimal reads a number, which may have an exponent, as the unscaled digits of a decimal of the
// given precision and scale. Further places are rounded, half away from zero.
func Decimal(s string, precision, scale int) (decimal128.Num, bool) {
	n, ok := scanNumeral(s)
	if !ok {
		return decimal128.Num{}, false
	}
	var value decimal128.Num
	kept := len(n.whole) + n.exponent + scale
	var chunk uint64
	for i, size := 0, 0; i < kept && ok; i++ {
		if chunk, size = chunk*10+n.digit(i), size+1; size == 18 || i == kept-1 {
			value, ok = decimal.Mul(value, decimal.Pow10(size))
			value, chunk, size = value.Add(decimal128.FromU64(chunk)), 0, 0
		}
	}
	if kept >= 0 && n.digit(kept) >= 5 {
		value = value.Add(decimal128.FromU64(1))
	}
	if n.negative {
		value = value.Negate()
	}
	return value, ok && decimal.Fits(value, precision)
}

// DecimalSize gives the least precision and scale that hold a number as it is written. They may
// be more than a decimal has.
func DecimalSize(s string) (precision, scale int, ok bool) {
	n, ok := scanNumeral(s)
	scale = max(len(n.fraction)-n.exponent, 0)
	return max(max(len(strings.TrimLeft(n.whole, "0"))+n.exponent, 0)+scale, 1), scale, ok
}

type numeral struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func scanNumeral(s string) (n numeral, ok bool) {
	s, n.negative = sign(trim(s))
	if n.whole, s = leadingDigits(s); strings.HasPrefix(s, ".") {
		n.fraction, s = leadingDigits(s[1:])
	}
	if s != "" && s[0]|0x20 == 'e' {
		exponent, err := strconv.ParseInt(s[1:], 10, 12)
		if err != nil {
			return n, false
		}
		n.exponent, s = int(exponent), ""
	}
	return n, s == "" && len(n.whole)+len(n.fraction) > 0
}

func (n *numeral) digit(i int) uint64 {
	if i < len(n.whole) {
		return uint64(n.whole[i] - '0')
	}
	if i -= len(n.whole); i < len(n.fraction) {
		return uint64(n.fraction[i] - '0')
	}
	return 0
}

func leadingDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}
