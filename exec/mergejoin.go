package exec

import (
	"cmp"
	"sort"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/sortkey"
)

// mergeJoin walks two ordered inputs. It holds a window of right rows, and pairs the left rows whose
// keys come before the window's last. Then it drops the right rows that no later left row can match,
// and reads more.
type mergeJoin struct {
	*joining
	orders      []sortkey.Order
	left, right mergeSide
	pairer      *pairer
	found       candidates
	memory      reservation

	row  int // the next of the left batch
	part *column.Batch

	// window has the held columns, and then the keys. Its rows before passed are behind the left
	// input, and those before given have been given if they had no match.
	window, spare *column.Batch
	passed        int
	given         int32
	texts         [2][]string
}

// mergeSide is one input, and its present batch, which ends with the keys.
type mergeSide struct {
	in    *sequence[*column.Batch]
	batch *column.Batch
	ended bool
}

func (s *mergeSide) advance() (err error) {
	s.batch, err = s.in.next()
	s.ended = s.batch == nil
	return err
}

func (j *joining) merged() (_ stream, err error) {
	m := &mergeJoin{joining: j, part: newBatch(j.leftAll), memory: j.op.reserve()}
	for _, key := range j.Order {
		m.orders = append(m.orders, sortkey.Order{Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	if m.left.in, err = newSequence(j.op, &batchKeeper{}, j.leftInput); err != nil {
		return nil, err
	}
	if m.right.in, err = newSequence(j.op, &batchKeeper{}, j.rightInput); err != nil {
		return nil, err
	}
	m.window = newBatch(j.held.columns)
	m.window.Columns = append(m.window.Columns, column.NewBatch(keyTypes(j.RightKeys)...).Columns...)
	m.spare = batchLike(m.window)
	m.pairer, err = j.newPairer()
	return serial(m.next), err
}

func (m *mergeJoin) next() (*column.Batch, error) {
	for {
		if out, err := m.pairer.next(); out != nil || err != nil {
			return out, err
		}
		if m.Kind.PadsLeft() && int(m.given) < m.passed {
			return m.pairer.giveUnmatched(&m.given, int32(m.passed)), nil
		}
		var err error
		switch {
		case !m.left.ended && (m.left.batch == nil || m.row == m.left.batch.Len):
			m.row, err = 0, m.left.advance()
		case !m.left.ended:
			err = m.step()
		case !m.Kind.PadsLeft() || m.right.ended && m.passed == m.window.Len:
			m.right.in.stop()
			m.memory.free()
			return nil, nil
		case m.passed < m.window.Len:
			m.passed = m.window.Len
		default:
			err = m.refill()
		}
		if err != nil {
			return nil, err
		}
	}
}

func (m *mergeJoin) leftKeys() []*column.Vector  { return m.left.batch.Columns[len(m.leftAll):] }
func (m *mergeJoin) rightKeys() []*column.Vector { return m.window.Columns[len(m.held.columns):] }

func (m *mergeJoin) compare(left, right int) int {
	return sortkey.Compare(m.orders, m.leftKeys(), left, m.rightKeys(), right)
}

// step pairs the left rows whose candidates are all in the window, or else moves the window.
func (m *mergeJoin) step() error {
	n, size := m.left.batch.Len-m.row, m.window.Len
	if !m.right.ended {
		n = sort.Search(n, func(i int) bool { return size == 0 || m.compare(m.row+i, size-1) >= 0 })
	}
	behind := sort.Search(size-m.passed, func(i int) bool { return m.compare(m.row, m.passed+i) <= 0 })
	if m.passed += behind; n == 0 && behind == 0 {
		return m.refill()
	}
	if n > 0 {
		m.match(n)
		m.found.dropNulls(m.leftKeys(), m.row)
		m.part.View(m.left.batch, m.row, m.row+n)
		m.pairer.right, m.row = m.window, m.row+n
		m.pairer.start(m.part, m.found)
	}
	return nil
}

// refill drops the rows that were passed, and adds the next right batch.
func (m *mergeJoin) refill() error {
	if err := m.right.advance(); err != nil || m.right.ended {
		return err
	}
	if m.passed > 0 {
		m.spare.Reset()
		m.spare.Append(m.window, m.passed, m.window.Len)
		m.window, m.spare, m.passed, m.given = m.spare, m.window, 0, 0
	}
	m.window.Append(m.right.batch, 0, m.right.batch.Len)
	if m.pairer.right = m.window; m.Kind.PadsLeft() {
		// The rows that are kept have the window's last key, which no left row has been paired with.
		m.pairer.matched = newRowSet(m.window.Len)
	}
	return m.memory.resize(m.window.Size() + m.spare.Size())
}

// match finds the candidates of the next n left rows.
func (m *mergeJoin) match(n int) {
	f := &m.found
	f.from, f.to = sized(f.from, n), sized(f.to, n)
	left, right := m.leftKeys()[0], m.rightKeys()[0]
	kind := left.Kind()
	if len(m.orders) > 1 || column.Count(right.Nulls()) > 0 || left.Nulls() != nil && column.Count(left.Nulls()[m.row:][:n]) > 0 {
		kind = column.Opaque
	}
	switch descending := m.orders[0].Descending; kind {
	case column.Int32:
		matchOrdered(f, column.Values[int32](left)[m.row:][:n], column.Values[int32](right), m.passed, descending)
	case column.Int64:
		matchOrdered(f, column.Values[int64](left)[m.row:][:n], column.Values[int64](right), m.passed, descending)
	case column.Bytes:
		m.texts[0], m.texts[1] = sized(m.texts[0], n), sized(m.texts[1], right.Len())
		matchOrdered(f, column.Read(left, m.row, m.texts[0]), column.Read(right, 0, m.texts[1]), m.passed, descending)
	default:
		m.matchAny(n)
	}
}

// matchOrdered finds each left value among the right ones from position at on.
func matchOrdered[T cmp.Ordered](f *candidates, left, right []T, at int, descending bool) {
	from, to, end, most := f.from[:len(left)], f.to[:len(left)], at, 0
	for row, key := range left {
		if row > 0 && key == left[row-1] {
			from[row], to[row] = from[row-1], to[row-1]
			continue
		}
		for at = end; at < len(right) && right[at] != key && right[at] < key != descending; {
			at++
		}
		for end = at; end < len(right) && right[end] == key; {
			end++
		}
		if from[row], to[row] = int32(at), int32(end); at == end {
			from[row], to[row] = -1, -1
		}
		most = max(most, end-at)
	}
	f.single = most <= 1
}

func (m *mergeJoin) matchAny(n int) {
	f, keys, size := &m.found, m.leftKeys(), m.window.Len
	end, most := m.passed, 0
	for i := range n {
		row := m.row + i
		if i > 0 && sortkey.Compare(m.orders, keys, row-1, keys, row) == 0 {
			f.from[i], f.to[i] = f.from[i-1], f.to[i-1]
			continue
		}
		at := end
		for ; end < size; end++ {
			if c := m.compare(row, end); c > 0 {
				at++
			} else if c < 0 {
				break
			}
		}
		if f.from[i], f.to[i] = int32(at), int32(end); at == end {
			f.from[i], f.to[i] = -1, -1
		}
		most = max(most, end-at)
	}
	f.single = most <= 1
}
