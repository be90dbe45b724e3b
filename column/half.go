package column

import "math"

// Arrow's own conversions mishandle subnormal halves, so both directions are done here.

func halfToFloat(half uint16) float32 {
	exponent, fraction := int(half>>10&0x1f), float64(half&0x3ff)
	var f float64
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		f = math.Ldexp(fraction+1024, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		f = math.NaN()
	}
	if half>>15 != 0 {
		f = math.Copysign(f, -1)
	}
	return float32(f)
}

// floatToHalf inverts halfToFloat; f came from a half.
func floatToHalf(f float32) uint16 {
	sign, size := uint16(math.Float32bits(f)>>16&0x8000), math.Abs(float64(f))
	switch {
	case f != f:
		return 0x7e00
	case math.IsInf(size, 0):
		return sign | 0x7c00
	case size < 0x1p-14:
		return sign | uint16(size*0x1p24)
	}
	fraction, exponent := math.Frexp(size)
	return sign | uint16(exponent+14)<<10 | uint16(fraction*2048)&0x3ff
}
