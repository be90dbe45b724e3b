package exec

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// firstBatchSize spares a query that stops early the buffers and the work of a full batch.
const firstBatchSize = 1024

func (op *operator) scan(n *plan.Scan) stream {
	var splits []plan.Split
	return blocking(func() (_ int, err error) {
		request := n.Request
		request.Allocator = op.Allocator
		if !op.passWhole {
			request.BatchSize = op.BatchSize
		}
		splits, err = n.Snapshot.Scan(op.ctx, request)
		return len(splits), err
	}, func() (cursor, error) {
		columns := n.Columns()
		c := &scanCursor{op: op, table: n.Request.Table, splits: splits, columns: columns, out: newBatch(columns)}
		op.onClose(c.release)
		return c, nil
	})
}

type scanCursor struct {
	op      *operator
	table   string
	splits  []plan.Split
	columns []*expr.Column
	out     *column.Batch

	reader array.RecordReader
	record arrow.RecordBatch
	row    int
	size   int // of the next batch
}

func (c *scanCursor) open(split int) error {
	reader, err := c.splits[split].Open(c.op.ctx)
	if err != nil {
		return err
	}
	if c.reader, c.size = reader, c.op.BatchSize; split == 0 {
		c.size = min(c.size, firstBatchSize)
	}
	return nil
}

func (c *scanCursor) next() (*column.Batch, error) {
	if c.record == nil || c.row == int(c.record.NumRows()) {
		if !c.reader.Next() {
			defer c.release()
			return nil, c.reader.Err()
		}
		c.record, c.row = c.reader.RecordBatch(), 0
		if err := c.check(); err != nil {
			return nil, err
		}
	}
	end := int(c.record.NumRows())
	if !c.op.need.whole {
		end = min(end, c.row+c.size)
	}
	c.out.ViewRecord(c.record, c.row, end)
	c.row, c.size = end, c.op.BatchSize
	return c.out, nil
}

// check keeps a table that breaks its own schema from being read as another type.
func (c *scanCursor) check() error {
	arrays := c.record.Columns()
	if len(arrays) != len(c.columns) {
		return fmt.Errorf("table %s gave %d columns where %d were requested", c.table, len(arrays), len(c.columns))
	}
	for i, a := range arrays {
		want := c.columns[i]
		if t := a.DataType(); t != want.Layout() && !column.SameType(column.Canonical(t), want.Type()) {
			return fmt.Errorf("table %s gave %s for column %s, which is %s", c.table, t, want, want.Layout())
		}
	}
	return nil
}

func (c *scanCursor) release() {
	if c.reader != nil {
		c.reader.Release()
	}
	c.reader, c.record = nil, nil
}
