package exec

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// partitioned is a cursor that also gives the rows that start a partition.
type partitioned interface {
	open(split int) error
	next() (batch *column.Batch, starts []int32, err error)
}

// onePartition is the input of a window without partitions, which one worker computes. The others
// read ahead, and find the peers within each batch if those are needed.
type onePartition struct {
	in     *sequence[*column.Batch]
	marks  bool // the input is [withStartMarks]
	starts []int32

	rows         column.Batch
	marked       *column.Vector
	ends         *column.Batch
	every, found []int32
}

func (p *onePartition) open(int) error {
	p.starts = []int32{0}
	return nil
}

func (p *onePartition) next() (*column.Batch, []int32, error) {
	batch, err := p.in.next()
	starts := p.starts
	if p.starts = nil; batch != nil && p.marks {
		last := len(batch.Columns) - 1
		p.rows, p.marked = column.Batch{Columns: batch.Columns[:last], Len: batch.Len}, batch.Columns[last]
		batch = &p.rows
	}
	return batch, starts, err
}

// peers is [runFinder.starts] on the first rows of the latest batch. The finder sees only the first and
// the last of them.
func (p *onePartition) peers(finder *runFinder, batch *column.Batch) ([]int32, error) {
	if p.ends == nil {
		p.ends = batchLike(batch)
	}
	for _, at := range finder.read.places {
		p.ends.Columns[at].Take(batch.Columns[at], []int32{0, int32(batch.Len - 1)})
	}
	p.ends.Len = 2
	across, err := finder.starts(p.ends)
	if err != nil {
		return nil, err
	}
	var starts []int32
	if _, all := p.marked.Constant(); all {
		p.every = countedTo(p.every, batch.Len)
		starts = p.every[:batch.Len]
	} else {
		p.found = column.Selection(p.found, column.Values[bool](p.marked)[:batch.Len])
		starts = p.found
	}
	if len(across) == 0 || across[0] != 0 {
		starts = starts[1:]
	}
	return starts, nil
}

// withStartMarks adds a column that marks each batch's first row, and the others that start a run.
func withStartMarks(in stream, keys []expr.Expr, columns []*expr.Column) stream {
	return mapBatches(in, func() (func(*column.Batch) (*column.Batch, error), error) {
		finder, err := newRunFinder(keys, columns)
		marks := column.New(arrow.FixedWidthTypes.Boolean)
		var out column.Batch
		return func(batch *column.Batch) (*column.Batch, error) {
			finder.reset()
			starts, err := finder.starts(batch)
			if len(starts) == batch.Len {
				marks.Fill(column.BoolValue(true), batch.Len)
			} else {
				marked := column.Resize[bool](marks, batch.Len)
				clear(marked)
				for _, row := range starts {
					marked[row] = true
				}
			}
			out.Columns, out.Len = append(append(out.Columns[:0], batch.Columns...), marks), batch.Len
			return &out, err
		}, err
	})
}
