package calendar

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestOffsetsAgreeWithPackageTime(t *testing.T) {
	for _, name := range []string{"America/St_Johns", "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Asia/Tokyo", "UTC"} {
		location, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		zone := ZoneOf(location)
		for second := int64(-5e9); second < 6e10; second += 3_333_331 {
			offset, from, to := zone.Offset(second, Instant)
			for _, at := range []int64{second, max(from, -1e11), min(to, 1e11)} {
				if _, want := time.Unix(at, 0).In(location).Zone(); offset != int64(want) || from > second || to < second {
					t.Fatalf("%s at %d has offset %d from %d to %d, want %d", name, at, offset, from, to, want)
				}
			}
			if later, _, _ := zone.Offset(second+1e7, Instant); later != offset && len(zone.Transitions(second, second+1e7, Instant)) == 0 {
				t.Fatalf("%s has no transition after %d", name, second)
			}
		}
	}
}
