package column

import (
	"cmp"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

// CompareRows is [Compare] on row i of a and row j of b, without copying them out.
func CompareRows(a *Vector, i int, b *Vector, j int) int {
	if x, y := a.IsNull(i), b.IsNull(j); x || y {
		return compareBools(x, y)
	}
	switch a.kind {
	case Int32:
		return cmp.Compare(Values[int32](a)[i], Values[int32](b)[j])
	case Int64:
		return cmp.Compare(Values[int64](a)[i], Values[int64](b)[j])
	case Float64:
		return CompareFloats(Values[float64](a)[i], Values[float64](b)[j])
	case Bytes:
		return strings.Compare(a.Strings().At(i), b.Strings().At(j))
	case List:
		return compareLists(a.child, int(a.offsets[i]), int(a.offsets[i+1]), b.child, int(b.offsets[j]), int(b.offsets[j+1]))
	}
	return Compare(a.Value(i), b.Value(j))
}

// CompareFloats orders floats with all NaNs as one greatest value, and -0.0 equal to 0.0.
func CompareFloats[T Float](a, b T) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return compareBools(a != a, b != b)
}

// CompareIntervals orders intervals by [IntervalSpan].
func CompareIntervals(a, b arrow.MonthDayNanoInterval) int {
	aDays, aNanos := IntervalSpan(a)
	bDays, bNanos := IntervalSpan(b)
	return cmp.Or(cmp.Compare(aDays, bDays), cmp.Compare(aNanos, bNanos))
}

// IntervalSpan gives an interval's length in whole days and the nanoseconds left, which are not
// negative. A month counts 30 days, and a day 24 hours.
func IntervalSpan(i arrow.MonthDayNanoInterval) (days, nanoseconds int64) {
	const day = int64(24 * time.Hour)
	days, nanoseconds = int64(i.Months)*30+int64(i.Days)+i.Nanoseconds/day, i.Nanoseconds%day
	if nanoseconds < 0 {
		return days - 1, nanoseconds + day
	}
	return days, nanoseconds
}

func compareLists(a *Vector, i, aEnd int, b *Vector, j, bEnd int) int {
	for ; i < aEnd && j < bEnd; i, j = i+1, j+1 {
		if c := CompareRows(a, i, b, j); c != 0 {
			return c
		}
	}
	return cmp.Compare(aEnd-i, bEnd-j)
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
