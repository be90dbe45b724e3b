package parse

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

// expect holds read to the printed values; "" is a refusal.
func expect[T any](t *testing.T, read func(string) (T, bool), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		value, ok := read(text)
		if got := fmt.Sprint(value); ok != (want != "") || ok && got != want {
			t.Errorf("%q gives %s, %t; want %q", text, got, ok, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	expect(t, Bool, map[string]string{" TRUE": "true", "off": "false", "2": "", "": ""})
	expect(t, Int, map[string]string{
		" +12 ": "12", "-9223372036854775808": "-9223372036854775808", "9223372036854775808": "", "-": "", "1.0": "",
		"000000000000000000000007": "7",
	})
	expect(t, Uint, map[string]string{"18446744073709551615": "18446744073709551615", "18446744073709551616": "", "-1": ""})
	expect(t, Float, map[string]string{
		"-0": "-0", ".5": "0.5", "5.": "5", ".": "", "": "", "1e3": "1000", "-Infinity": "-Inf", "nan": "NaN", "0x1p2": "", "1e999": "", "1.2.3": "",
	})
	expect(t, func(s string) (fmt.Stringer, bool) {
		n, ok := Decimal(s, 22, 2)
		return n.BigInt(), ok
	}, map[string]string{
		"1.005": "101", "-1.004": "-100", "5e-3": "1", "1e-9": "0", "12e2": "120000", "1e20": "", "1e": "", ".": "", "0e2000": "0",
		"12345678901234567890.12": "1234567890123456789012",
	})
	if precision, scale, _ := DecimalSize("012.50e-1"); precision != 4 || scale != 3 {
		t.Errorf("1.250 has size %d, %d", precision, scale)
	}
}

func TestFloatRoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		text := strconv.FormatFloat(r.NormFloat64()*1e6, 'f', r.IntN(12), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := Float(text); !ok || got != want {
			t.Fatalf("%s gives %v", text, got)
		}
	}
}

func TestTimes(t *testing.T) {
	expect(t, Date, map[string]string{"1970-01-02": "1", "1969/12/31": "-1", "2023-02-29": "", "70-01-02": "", "1970-01-02 00:00": ""})
	expect(t, Time, map[string]string{"0:01": "60000000000", "12:00:01.5 AM": "1500000000", "24:00": "", "1:60": ""})
	expect(t, func(s string) (int64, bool) {
		m, ok := Timestamp(s)
		ticks, fits := m.Ticks(arrow.Nanosecond)
		return ticks, ok && fits
	}, map[string]string{
		"1970-01-01T00:00:01Z": "1000000000", "1970-01-01 01:00+0100": "0", "1969-12-31 23:59:59.25": "-750000000",
		"1970-01-01 00:00 -00:01": "60000000000", "2300-01-01": "", "1600-01-01": "", "1970-01-01 00:00 x": "", "1970-01-01T": "",
	})
	expect(t, Interval, map[string]string{
		"1 year 2 mons -3 days": "{14 -3 0}", "1.5 months": "{1 15 0}", "0.5d": "{0 0 43200000000000}", "2 00:00:01 ago": "{0 -2 -1000000000}",
		"-0:01": "{0 0 -60000000000}", "P1M2WT1M": "{1 14 60000000000}", "3": "{0 0 3000000000}", "1 fortnight": "", "": "", "day": "", "1 2": "",
		"9999999999 days": "", "1h30m": "{0 0 5400000000000}",
	})
}
