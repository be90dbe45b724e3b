package monotone

import "math"

const (
	rightAngleHigh = 0x1.921fb54442d18p0
	rightAngleLow  = math.Pi/2 - rightAngleHigh
)

// Atan is the arctangent: by margin, and by construction where it is too flat to leave one.
func Atan(x float64) float64 {
	switch size := math.Abs(x); {
	case !(size >= tiny):
		return x
	case size <= 1:
		return math.Copysign(atan(wide{high: size}).high, x)
	case size < 1/tiny:
		complement := atan(wide{high: 1}.over(wide{high: size}))
		return math.Copysign(wide{rightAngleHigh, rightAngleLow}.add(complement.scale(-1)).high, x)
	default:
		return math.Copysign(rightAngleHigh+(rightAngleLow-1/size), x)
	}
}

// atan halves the angle of a tangent up to 1 twice, which brings it within reach of the series.
func atan(t wide) wide {
	one := wide{high: 1}
	for range 2 {
		t = t.over(one.add(one.add(t.times(t)).sqrt()))
	}
	return oddSeries(t, -1).scale(4)
}

// Asin is the arcsine, by construction.
func Asin(x float64) float64 { return Atan(x / math.Sqrt(math.FMA(-x, x, 1))) }

// Acos is the arccosine, by construction.
func Acos(x float64) float64 { return 2 * Atan(math.Sqrt((1-x)/(1+x))) }
