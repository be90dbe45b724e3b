package gms

import (
	"fmt"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/iters"
	"github.com/dolthub/go-mysql-server/sql/plan"
)

// An index may fetch each row from another place, so it replaces a scan and a sort only for
// fewRows, or for up to one row in tableShare.
const (
	fewRows    = 100
	tableShare = 50
)

// demand is how many of a node's rows the nodes above it read. The zero value is all of them.
type demand struct {
	limited bool
	rows    uint64
}

// below gives the demand on the inputs of a node.
func (d demand) below(ctx *sql.Context, node sql.Node) demand {
	switch node := node.(type) {
	case *plan.Project:
		return d
	case *plan.Limit:
		rows, known := count(ctx, node.Limit)
		return demand{known && !node.CalcFoundRows, rows}
	case *plan.Offset:
		rows, known := count(ctx, node.Offset)
		return demand{known && d.limited, d.rows + rows}
	}
	return demand{}
}

func count(ctx *sql.Context, e sql.Expression) (uint64, bool) {
	if _, literal := e.(*expression.Literal); !literal {
		return 0, false
	}
	n, err := iters.GetInt64Value(ctx, e)
	return uint64(n), err == nil && n >= 0
}

// objection says why another index is likely to be slower than the scan and its sort, if it is.
func (d demand) objection(ctx *sql.Context, s *scan, p path) (string, error) {
	switch {
	case !d.limited:
		return "no limit stops the scan early", nil
	case !p.precise:
		return "a filter outside the index could make the scan long", nil
	case d.rows <= fewRows:
		return "", nil
	}
	if table, ok := s.table.(sql.StatisticsTable); ok {
		rows, _, err := table.RowCount(ctx)
		if err != nil || d.rows <= rows/tableShare {
			return "", err
		}
	}
	return fmt.Sprintf("%d rows are too much of the table", d.rows), nil
}
