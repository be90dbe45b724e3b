package pages

import (
	"encoding/binary"
	"errors"
)

var errRuns = errors.New("a page's run lengths are damaged")

// hybrid decodes Parquet's mix of repeated and bit-packed numbers.
type hybrid struct {
	data  []byte
	width int
	// The current run has left numbers: copies of value, or if packed, those from bit of data on.
	left   int
	value  int32
	packed bool
	bit    int
}

func (h *hybrid) nextRun() error {
	h.data, h.bit = h.data[min(h.bit/8, len(h.data)):], 0
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header >= 1<<32 || header < 2 {
		return errRuns
	}
	h.data, h.left, h.packed = h.data[n:], int(header>>1), header&1 == 1
	if h.packed {
		// Some writers leave out the padding of the last run.
		if h.left *= 8; h.width > 0 {
			h.left = min(h.left, 8*len(h.data)/h.width)
		}
		return nil
	}
	size := (h.width + 7) / 8
	if size > len(h.data) {
		return errRuns
	}
	var value [4]byte
	copy(value[:], h.data[:size])
	h.data, h.value = h.data[size:], int32(binary.LittleEndian.Uint32(value[:]))
	return nil
}

// takeRun passes over the next n numbers if they are one repeated value, which it gives.
func (h *hybrid) takeRun(n int) (value int32, ok bool) {
	if h.left == 0 && h.nextRun() != nil {
		h.data = nil
	}
	if h.packed || h.left < n {
		return 0, false
	}
	h.left -= n
	return h.value, true
}

func (h *hybrid) read(out []int32) error {
	for len(out) > 0 {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		run := out[:min(h.left, len(out))]
		if h.packed {
			h.unpack(run)
		} else {
			for i := range run {
				run[i] = h.value
			}
		}
		h.left, out = h.left-len(run), out[len(run):]
	}
	return nil
}

func (h *hybrid) unpack(out []int32) {
	data, bit, width, mask := h.data, uint(h.bit), uint(h.width)&63, uint64(1)<<h.width-1
	h.bit += len(out) * h.width
	// One word holds two numbers of up to 28 bits, or four of up to 14, wherever they start.
	for ; width <= 14 && len(out) >= 4 && int(bit/8)+8 <= len(data); out, bit = out[4:], bit+4*width {
		a := binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8)
		b := a >> width
		c := b >> width
		out[0], out[1], out[2], out[3] = int32(a&mask), int32(b&mask), int32(c&mask), int32(c>>width&mask)
	}
	for ; width <= 28 && len(out) >= 2 && int(bit/8)+8 <= len(data); out, bit = out[2:], bit+2*width {
		word := binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8)
		out[0], out[1] = int32(word&mask), int32(word>>width&mask)
	}
	for i := range out {
		var word [8]byte
		copy(word[:], data[bit/8:])
		out[i] = int32(binary.LittleEndian.Uint64(word[:]) >> (bit % 8) & mask)
		bit += width
	}
}
