package groups

import (
	"context"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/tape"
)

// slidingChoice is [slidingExtreme] for values without a rank. Of equal values it gives the first.
type slidingChoice struct {
	asGiven
	direction int
	queues    []contenders // by stretch
	best      []int32
}

func (m *slidingChoice) restarts() bool { return true }
func (m *slidingChoice) size() int      { return sizeOfQueues(m.queues) }

func (m *slidingChoice) emit(_ context.Context, out *column.Vector, rows *tape.Tape, frames []Spans) error {
	values := rows.Rows.Columns[0]
	beats := func(a, b int) bool {
		return column.CompareRows(values, a-rows.Base, values, b-rows.Base) == m.direction
	}
	m.queues, m.best = grown(m.queues, len(frames), contenders{}), resized(m.best, len(frames[0].From))
	fill(m.best, -1)
	for j, spans := range frames {
		q := &m.queues[j]
		for i, from := range spans.From {
			for next := q.moveTo(stretch{from, spans.To[i]}); next < q.to; next++ {
				n := len(q.rows)
				for n > q.first && beats(next, q.rows[n-1].row) {
					n--
				}
				q.rows = append(q.rows[:n], contender{row: next})
			}
			if q.from < q.to {
				if row := q.leader().row; m.best[i] < 0 || beats(row, int(m.best[i])+rows.Base) {
					m.best[i] = int32(row - rows.Base)
				}
			}
		}
		q.compact()
	}
	start := out.Len()
	out.AppendRowsOrNull(values, m.best)
	out.CanonicalizeFloats(start)
	return nil
}
