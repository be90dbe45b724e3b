package livetable_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/livetable"
)

func windowed(t arrow.DataType, window livetable.Option) (*livetable.Table, *livetable.Groups) {
	table := must(livetable.New(idAnd(t), []string{"id"}, window))
	return table, must(table.AddGroups(groups.NewSpec().GroupBy("id")))
}

func TestClockWindow(t *testing.T) {
	now, seconds := time.Unix(100, 0), arrow.FixedWidthTypes.Timestamp_s
	table, ids := windowed(seconds, livetable.WithClockWindow("v", 10*time.Second, func() time.Time { return now }))
	if counts := must(table.Upsert(numbered(seconds, 0, "89, 90, 95, null"))); counts.Expired != 1 || current(ids) != "(1) (2) (3)" {
		t.Fatalf("%+v leaves %s", counts, current(ids))
	}
	revision := ids.Revision()
	if now = time.Unix(100, 1); ids.Revision() == revision || current(ids) != "(2) (3)" {
		t.Fatalf("a read just past the span gives %s", current(ids))
	}
	now = time.Unix(0, 0)
	if must(table.Upsert(numbered(seconds, 2, "90"))); current(ids) != "(3)" {
		t.Fatalf("after the clock went back, a late row leaves %s", current(ids))
	}
}

func TestNewestRowWindow(t *testing.T) {
	table, ids := windowed(int64Type, livetable.WithNewestRowWindow("v", 10, 100))
	refuse := func(values string, row int) {
		t.Helper()
		before := current(ids)
		_, err := table.Upsert(numbered(int64Type, 20, values))
		if e, ok := errors.AsType[*livetable.Error](err); !ok || !errors.Is(err, livetable.ErrLeap) || e.Row != row || current(ids) != before {
			t.Fatalf("%s gives %v, and leaves %s", values, err, current(ids))
		}
	}
	refuse("9000, 1000", 0)
	must(table.Upsert(numbered(int64Type, 0, "-9000, 1000, 1010, 1005, null")))
	refuse("1010, 1111", 1)
	refuse("9223372036854775807", 0)
	if current(ids) != "(1) (2) (3) (4)" {
		t.Fatalf("the first batch leaves %s", current(ids))
	}
	must(table.Upsert(numbered(int64Type, 5, "1110")))
	must(table.AdvanceInt(5000))
	if must(table.Upsert(numbered(int64Type, 6, "5050"))); current(ids) != "(4) (6)" {
		t.Fatalf("a real gap leaves %s", current(ids))
	}
}

func TestWindowsOnNumbers(t *testing.T) {
	for _, c := range []struct {
		t            arrow.DataType
		span, now    float64
		values, want string
	}{
		{float64Type, 0.1, 0.4, `0.3, 0.29, "NaN", "-Inf", "+Inf", -1`, "(0) (2) (4)"},
		{arrow.PrimitiveTypes.Float32, 0.1, 0.8, "0.7, 0.69", "(0)"},
		{&arrow.Decimal128Type{Precision: 30, Scale: 2}, 1.5, 2, `"0.50", "0.49", "-99999999999999999999999", "7"`, "(0) (3)"},
		{arrow.PrimitiveTypes.Uint64, 10, 5, "0, 18446744073709551615", "(0) (1)"},
		{arrow.PrimitiveTypes.Uint64, 0, 1e19, "18446744073709551615, 3", "(0)"},
		{arrow.PrimitiveTypes.Int8, 0, 1e300, "127, -128, null", "(2)"},
		{int64Type, 0.5, -3, "-3, -4, 5", "(0) (2)"},
	} {
		table, ids := windowed(c.t, livetable.WithWatermarkWindow("v", c.span))
		must(table.Upsert(numbered(c.t, 0, c.values)))
		if must(table.AdvanceFloat(c.now)); current(ids) != c.want {
			t.Errorf("%s of type %s: %s stay, want %s", c.values, c.t, current(ids), c.want)
		}
	}
}

func TestBadWindows(t *testing.T) {
	for i, options := range [][]livetable.Option{
		{livetable.WithWatermarkWindow("ts", 1)}, {livetable.WithWatermarkWindow("region", 1)}, {livetable.WithWatermarkWindow("ms", -1)},
		{livetable.WithWatermarkWindow("ms", time.Hour)}, {livetable.WithNewestRowWindow("ms", 1, math.NaN())},
		{livetable.WithClockWindow("ms", time.Hour, time.Now)}, {livetable.WithWatermarkWindow("ms", 1), livetable.WithWatermarkWindow("ms", 2)},
	} {
		if _, err := livetable.New(hosts, []string{"host"}, options...); !errors.Is(err, livetable.ErrWindow) {
			t.Errorf("case %d: %v", i, err)
		}
	}
	table, _ := windowed(float64Type, livetable.WithNewestRowWindow("v", 1, 1))
	_, notANumber := table.AdvanceTime(time.Now())
	_, infinite := table.AdvanceFloat(math.Inf(1))
	_, without := must(livetable.New(hosts, []string{"host"})).AdvanceInt(1)
	for _, err := range []error{notANumber, infinite, without} {
		if !errors.Is(err, livetable.ErrWindow) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := table.Upsert(numbered(float64Type, 0, `"+Inf"`)); !errors.Is(err, livetable.ErrLeap) {
		t.Errorf("an infinite first row gives %v", err)
	}
}
