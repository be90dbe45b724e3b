// Package calendar converts between day numbers and the proleptic Gregorian calendar. Day 0 is
// 1970-01-01, and years are astronomical: year 0 is 1 BC.
package calendar

// SecondsPerDay is the length of a day on a clock without a zone.
const SecondsPerDay = 86_400

const (
	daysPerEra = 146_097 // 400 years
	// Counting from March of a far year keeps the arithmetic unsigned, and leap days last.
	eraShift = 1 << 30
	dayShift = 719_468 + eraShift*daysPerEra
)

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + a%b>>63 }

// FloorMod is the remainder of [FloorDiv], which is never negative.
func FloorMod(a, b int64) int64 {
	r := a % b
	return r + r>>63&b
}

// Civil gives the date of a day, which may be that of any 64-bit count of seconds.
func Civil(days int64) (year int64, month, day int) {
	n := 4*uint64(days+dayShift) + 3
	century, inCentury := n/daysPerEra, uint32(n%daysPerEra)|3
	inYear := inCentury % 1461 / 4
	year = int64(100*century) + int64(inCentury/1461) - 400*eraShift
	fromMarch := (5*inYear + 2) / 153
	day = int(inYear-(153*fromMarch+2)/5) + 1
	if fromMarch >= 10 {
		return year + 1, int(fromMarch) - 9, day
	}
	return year, int(fromMarch) + 3, day
}

// Days inverts [Civil]. The month is from 1 to 12.
func Days(year int64, month, day int) int64 {
	if month < 3 {
		year, month = year-1, month+12
	}
	y := uint64(year + 400*eraShift)
	return int64(y*365+y/4-y/100+y/400) + int64((153*(month-3)+2)/5+day-1) - dayShift
}

// Month gives the month of a day, counted from January of year 0.
func Month(days int64) int64 {
	year, month, _ := Civil(days)
	return year*12 + int64(month) - 1
}

// MonthStart gives the first day of a month as [Month] counts them.
func MonthStart(month int64) int64 { return Days(FloorDiv(month, 12), int(FloorMod(month, 12))+1, 1) }

// DaysIn gives the length of a month.
func DaysIn(year int64, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// AddMonths moves a day by whole months, to the last day of the month where that is too short.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	months += year*12 + int64(month) - 1
	year, month = FloorDiv(months, 12), int(FloorMod(months, 12))+1
	return Days(year, month, min(day, DaysIn(year, month)))
}

// Weekday counts from 0 on Monday.
func Weekday(days int64) int64 { return FloorMod(days+3, 7) }

// ISOWeek gives the ISO 8601 year and week of a day.
func ISOWeek(days int64) (year, week int64) {
	thursday := days - Weekday(days) + 3
	year, _, _ = Civil(thursday)
	return year, (thursday-Days(year, 1, 1))/7 + 1
}
