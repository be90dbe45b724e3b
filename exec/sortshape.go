package exec

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
	"github.com/sortless/sortless/sortprops"
)

// A sortShape is the form in which rows are ordered. Keyed rows have the payload, which is the
// columns that the node's reader wants, and then the keys that are not among those.
type sortShape struct {
	columns []*expr.Column // of the node
	read    []bool
	exprs   []expr.Expr // of keyed rows
	payload int
	keyAt   []int
	orders  []sortkey.Order
}

func (op *operator) newSortShape(keys sortprops.Ordering) (*sortShape, error) {
	s := &sortShape{columns: op.node.Columns()}
	s.read = op.need.marks(s.columns)
	for i, c := range s.columns {
		if s.read[i] {
			s.exprs = append(s.exprs, c)
		}
	}
	s.payload = len(s.exprs)
	for _, key := range keys {
		if key.Expr == nil || key.Expr.Type() == nil || column.KindOf(key.Expr.Type()) == column.Opaque {
			return nil, fmt.Errorf("%s cannot order rows by %v: it is unbound, or its type has no order", op.node.Op(), key.Expr)
		}
		at := slices.Index(s.exprs, key.Expr)
		if at < 0 {
			at, s.exprs = len(s.exprs), append(s.exprs, key.Expr)
		}
		s.keyAt, s.orders = append(s.keyAt, at), append(s.orders, orderOf(key))
	}
	return s, nil
}

func orderOf(key sortprops.Key) sortkey.Order {
	return sortkey.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}
}

// keys appends the key vectors of keyed rows.
func (s *sortShape) keys(to []*column.Vector, keyed *column.Batch) []*column.Vector {
	for _, at := range s.keyAt {
		to = append(to, keyed.Columns[at])
	}
	return to
}

// compare orders two keyed rows.
func (s *sortShape) compare(a *column.Batch, i int, b *column.Batch, j int) int {
	for k, at := range s.keyAt {
		if c := s.orders[k].Compare(a.Columns[at], i, b.Columns[at], j); c != 0 {
			return c
		}
	}
	return 0
}

func (s *sortShape) newKeyed() *column.Batch   { return batchOf(s.exprs) }
func (s *sortShape) newPayload() *column.Batch { return batchOf(s.exprs[:s.payload]) }

// batchOf makes an empty batch for the values of the expressions.
func batchOf(exprs []expr.Expr) *column.Batch {
	b := &column.Batch{Columns: make([]*column.Vector, len(exprs))}
	for i, e := range exprs {
		b.Columns[i] = column.New(e.Type())
	}
	return b
}

// restore turns a stream of payloads into one of the node's columns.
func (s *sortShape) restore(payloads stream) stream {
	if s.payload == len(s.columns) {
		return payloads
	}
	return mapBatches(payloads, func() (func(*column.Batch) (*column.Batch, error), error) {
		out := newBatch(s.columns)
		return func(payload *column.Batch) (*column.Batch, error) {
			rest := payload.Columns
			for i, read := range s.read {
				if read {
					out.Columns[i], rest = rest[0], rest[1:]
				} else {
					out.Columns[i].Fill(column.Value{}, payload.Len)
				}
			}
			out.Len = payload.Len
			return out, nil
		}, nil
	})
}
