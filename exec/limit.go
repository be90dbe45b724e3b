package exec

import (
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
)

func (op *operator) limit(n *plan.Limit) (stream, error) {
	if n.Offset < 0 || n.Count < plan.NoLimit {
		return nil, fmt.Errorf("a limit of %d rows at offset %d is negative", n.Count, n.Offset)
	}
	in, err := op.sequence(n.Input, op.need)
	return limited(in, n.Offset, n.Count), err
}

// limited skips offset rows and gives count rows, or all if that is [plan.NoLimit].
func limited(in *sequence[*column.Batch], offset, count int64) stream {
	var out *column.Batch
	return serial(func() (*column.Batch, error) {
		if count == 0 {
			return nil, nil
		}
		batch, err := in.next()
		if batch == nil {
			return nil, err
		}
		from, to := min(offset, int64(batch.Len)), int64(batch.Len)
		offset -= from
		if count != plan.NoLimit {
			to = from + min(count, to-from)
			count -= to - from
		}
		if count == 0 {
			in.stop()
		}
		if out == nil {
			out = batchLike(batch)
		}
		out.View(batch, int(from), int(to))
		return out, nil
	})
}
