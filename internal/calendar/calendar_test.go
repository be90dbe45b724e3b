package calendar

import (
	"math"
	"testing"
	"time"
)

func TestAgreesWithPackageTime(t *testing.T) {
	for days := int64(-900_000); days < 900_000; days += 11 {
		moment := time.Unix(days*SecondsPerDay, 0).UTC()
		year, month, day := Civil(days)
		if y, m, d := moment.Date(); int64(y) != year || int(m) != month || d != day || Days(year, month, day) != days {
			t.Fatalf("day %d is %d-%d-%d, want %v", days, year, month, day, moment)
		}
		isoYear, week := ISOWeek(days)
		if y, w := moment.ISOWeek(); int64(y) != isoYear || int64(w) != week {
			t.Fatalf("%v is in week %d of %d", moment, week, isoYear)
		}
		if last := time.Date(int(year), time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day(); DaysIn(year, month) != last {
			t.Fatalf("the month of %v has %d days", moment, DaysIn(year, month))
		}
	}
}

func TestFarDaysRoundTrip(t *testing.T) {
	for _, days := range []int64{math.MinInt64/SecondsPerDay - 1, math.MaxInt64 / SecondsPerDay} {
		if got := Days(Civil(days)); got != days {
			t.Errorf("day %d came back as %d", days, got)
		}
	}
}

func TestAddMonthsClamps(t *testing.T) {
	if got, want := AddMonths(Days(2024, 3, 31), -13), Days(2023, 2, 28); got != want {
		t.Errorf("got day %d, want %d", got, want)
	}
}
