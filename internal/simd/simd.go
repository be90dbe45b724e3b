// Package simd holds the few loops that gain from vector instructions, each beside a portable twin.
package simd

// Between sets out[i] to whether low <= values[i] <= high, or to the opposite if outside is set.
func Between[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](out []bool, values []T, low, high T, outside bool) {
	out = out[:len(values)]
	for i, v := range values {
		out[i] = bit(v >= low)&bit(v <= high) != bit(outside)
	}
}

// Operation is an arithmetic operator.
type Operation uint8

// The operations.
const (
	Add Operation = iota
	Subtract
	Multiply
	Divide
)

// Arithmetic sets out[i] to a[i] op b[i].
func Arithmetic[T float32 | float64](op Operation, out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case Add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case Subtract:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case Multiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case Divide:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	}
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
