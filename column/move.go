package column

import "unsafe"

// Append adds a copy of rows from to to of src, another vector of the same kind.
func (v *Vector) Append(src *Vector, from, to int) {
	n := to - from
	if src.constant {
		v.appendCopies(src.value, n)
		return
	}
	src.Load()
	switch v.kind {
	case Bytes:
		bytes := src.data[src.offsets[from]:src.offsets[to]]
		out := v.ExtendStrings(n, len(bytes))
		copy(out.Data[out.Offsets[0]:], bytes)
		rebase(out.Offsets, src.offsets[from:to+1])
	case List:
		v.child.Append(src.child, int(src.offsets[from]), int(src.offsets[to]))
		offset(v.child.n)
		v.offsets = grow(v.offsets, n)
		rebase(v.offsets[v.n:], src.offsets[from:to+1])
		v.added(n)
	case Opaque:
		v.cells = append(v.cells, src.cells[from:to]...)
		v.added(n)
	default:
		copy(v.ExtendRaw(n), src.data[from*v.kind.Width():])
	}
	if len(src.nulls) != 0 {
		copy(v.WritableNulls()[v.n-n:], src.nulls[from:to])
	}
}

// Take makes v a copy of the given rows of src, another vector of the same kind.
func (v *Vector) Take(src *Vector, rows []int32) {
	if src.constant {
		v.Fill(src.value, len(rows))
		return
	}
	v.Reset()
	v.AppendRows(src, rows)
}

// AppendRows adds a copy of the given rows of src, another vector of the same kind.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	src.Load()
	n := len(rows)
	switch v.kind {
	case Bytes:
		v.gatherStrings(src.Strings(), rows)
	case List:
		for _, row := range rows {
			v.child.Append(src.child, int(src.offsets[row]), int(src.offsets[row+1]))
			v.EndList()
		}
	case Opaque:
		v.cells = grow(v.cells, n)
		gather(v.cells[v.n:], src.cells, rows)
		v.added(n)
	default:
		gatherRaw(v.ExtendRaw(n), src.data, v.kind.Width(), rows)
	}
	if len(src.nulls) != 0 {
		gather(v.WritableNulls()[v.n-n:], src.nulls, rows)
	}
}

// AppendRowsOrNull is [Vector.AppendRows] where a negative row adds a null.
func (v *Vector) AppendRowsOrNull(src *Vector, rows []int32) {
	if src.n == 0 {
		v.AppendNulls(len(rows))
		return
	}
	var present [512]int32
	for len(rows) > 0 {
		chunk := rows[:min(len(rows), len(present))]
		var signs int32
		for i, row := range chunk {
			present[i], signs = max(row, 0), signs|row
		}
		if signs < 0 && v.kind.Width() == 0 {
			v.appendRuns(src, chunk)
		} else if v.AppendRows(src, present[:len(chunk)]); signs < 0 {
			nulls := v.WritableNulls()[v.n-len(chunk):]
			for i, row := range chunk {
				nulls[i] = nulls[i] || row < 0
			}
		}
		rows = rows[len(chunk):]
	}
}

// appendRuns spares values of unbounded size from being copied under a null.
func (v *Vector) appendRuns(src *Vector, rows []int32) {
	for start, end := 0, 0; start < len(rows); start = end {
		missing := rows[start] < 0
		for end < len(rows) && rows[end] < 0 == missing {
			end++
		}
		if missing {
			v.AppendNulls(end - start)
		} else {
			v.AppendRows(src, rows[start:end])
		}
	}
}

func gatherRaw(out, in []byte, width int, rows []int32) {
	switch width {
	case 1:
		gather(out, in, rows)
	case 2:
		gather(reinterpret[uint16](out), reinterpret[uint16](in), rows)
	case 4:
		gather(reinterpret[uint32](out), reinterpret[uint32](in), rows)
	case 8:
		gather(reinterpret[uint64](out), reinterpret[uint64](in), rows)
	default:
		gather(reinterpret[[2]uint64](out), reinterpret[[2]uint64](in), rows)
	}
}

func gather[T any](out, in []T, rows []int32) {
	out = out[:len(rows)]
	for i, row := range rows {
		out[i] = in[row]
	}
}

// gatherStrings finds where some rows lie before it copies any, so that the reads overlap.
func (v *Vector) gatherStrings(in Strings, rows []int32) {
	out := v.ExtendStrings(len(rows), sizeOfRows(in.Offsets, rows))
	var froms [256]int32
	for offsets := out.Offsets; len(rows) > 0; {
		n := min(len(rows), len(froms))
		longest := locateRows(froms[:n], offsets, in.Offsets, rows[:n])
		short := 0
		if longest <= 16 {
			short = copyShort(out.Data, in.Data, froms[:n], offsets)
		}
		for i := short; i < n; i++ {
			copy(out.Data[offsets[i]:offsets[i+1]], in.Data[froms[i]:])
		}
		rows, offsets = rows[n:], offsets[n:]
	}
}

//go:noinline
func sizeOfRows(offsets, rows []int32) (size int) {
	starts, ends := offsets[:len(offsets)-1], offsets[1:]
	for _, row := range rows {
		size += int(ends[row] - starts[row])
	}
	return size
}

// locateRows notes where each row starts in its source, and continues out from its first offset.
//
//go:noinline
func locateRows(froms, out, offsets, rows []int32) (longest int32) {
	at, starts, ends := out[0], offsets[:len(offsets)-1], offsets[1:]
	froms, out = froms[:len(rows)], out[1:][:len(rows)]
	for i, row := range rows {
		from := starts[row]
		size := ends[row] - from
		at += size
		froms[i], out[i], longest = from, at, max(longest, size)
	}
	return longest
}

// copyShort moves values as 16-byte words, each over the excess of the one before, for as long as
// those fit. It gives their number.
//
//go:noinline
func copyShort(out, in []byte, froms, offsets []int32) int {
	if len(in) < 16 || len(out) < 16 {
		return 0
	}
	offsets = offsets[:len(froms)]
	source, target := unsafe.Pointer(unsafe.SliceData(in)), unsafe.Pointer(unsafe.SliceData(out))
	lastIn, lastOut := uint(len(in)-16), uint(len(out)-16)
	for i, from := range froms {
		at := offsets[i]
		if uint(from) > lastIn || uint(at) > lastOut {
			return i
		}
		word := *(*[16]byte)(unsafe.Add(source, from))
		*(*[16]byte)(unsafe.Add(target, at)) = word
	}
	return len(froms)
}

// rebase continues out from its first offset with the lengths in in.
func rebase(out, in []int32) {
	shift := out[0] - in[0]
	for i, end := range in {
		out[i] = end + shift
	}
}
