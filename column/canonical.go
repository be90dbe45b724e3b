package column

import "math"

// CanonicalFloat gives the one float that stands for all that equal f: 0.0 for -0.0, and one NaN.
func CanonicalFloat(f float64) float64 {
	if f != f {
		return math.Float64frombits(0x7ff8 << 48)
	}
	return f + 0
}

// CanonicalizeFloats applies [CanonicalFloat] to the rows from from on, and within their lists.
// The vector must own its rows.
func (v *Vector) CanonicalizeFloats(from int) {
	switch v.kind {
	case Float32:
		canonicalize(Values[float32](v)[from:])
	case Float64:
		canonicalize(Values[float64](v)[from:])
	case List:
		v.child.CanonicalizeFloats(int(v.offsets[from]))
	}
}

func canonicalize[T Float](values []T) {
	for i, f := range values {
		values[i] = T(CanonicalFloat(float64(f)))
	}
}
