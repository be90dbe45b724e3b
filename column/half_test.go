package column

import "testing"

func TestEveryHalfRoundTrips(t *testing.T) {
	for bits := range 1 << 16 {
		if f := halfToFloat(uint16(bits)); f == f && floatToHalf(f) != uint16(bits) {
			t.Fatalf("%#x is %v, and comes back as %#x", bits, f, floatToHalf(f))
		}
	}
	if halfToFloat(1) != 0x1p-24 || halfToFloat(0x7bff) != 65504 {
		t.Error("the least or the greatest half is off")
	}
}
