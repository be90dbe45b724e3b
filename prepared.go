package sortless

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/internal/sql"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// Prepared is an optimized plan with the snapshots that it reads. It is safe for concurrent use.
type Prepared struct {
	plan.Explanation

	session *Session
	bound   *sql.Query

	mutex    sync.Mutex
	released bool
	readers  int
}

func newPrepared(s *Session, bound *sql.Query, explanation plan.Explanation) *Prepared {
	return &Prepared{Explanation: explanation, session: s, bound: bound}
}

// Run gives the rows as [Session.Query] does. Every run reads the same snapshots.
func (p *Prepared) Run(ctx context.Context) (array.RecordReader, error) {
	var released bool
	p.update(func() {
		if released = p.released; !released {
			p.readers++
		}
	})
	if released {
		return nil, errors.New("the plan has been released")
	}
	rows, err := exec.Run(ctx, p.Plan, p.session.run)
	if err != nil {
		p.update(func() { p.readers-- })
		return nil, err
	}
	r := &reader{RecordReader: rows, prepared: p}
	r.references.Store(1)
	return r, nil
}

// Ordering gives an order, on the columns of the plan, that its rows are proved to have: as much of
// the query's ORDER BY as the result shows, or else the longest that the prover finds. It may be empty.
func (p *Prepared) Ordering() (order sortprops.Ordering) {
	columns, asked := plan.Exprs(p.Plan.Columns()), plan.Exprs(p.bound.Plan.Columns())
	for _, key := range orderBy(p.bound.Plan) {
		i := slices.Index(asked, key.Expr)
		if i < 0 {
			break
		}
		if key = key.On(columns[i]); !slices.Contains(order.Exprs(), key.Expr) {
			order = append(order, key)
		}
	}
	facts := (&plan.Knowledge{Semantics: p.session.semantics}).Of(p.Plan)
	if order = order[:facts.Prove(order).Satisfied]; len(order) > 0 {
		return order
	}
	for _, found := range facts.OrderingsOf(columns, columns) {
		if len(found) > len(order) {
			order = found
		}
	}
	return order
}

// orderBy gives the keys of the last sort of a plan that is not optimized.
func orderBy(n plan.Node) sortprops.Ordering {
	switch n := n.(type) {
	case *plan.Sort:
		return n.Keys
	case *plan.Limit, *plan.Project:
		return orderBy(n.Inputs()[0])
	}
	return nil
}

// Release lets go of the snapshots, once the readers of all runs are released too.
func (p *Prepared) Release() { p.update(func() { p.released = true }) }

func (p *Prepared) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if change(); p.released && p.readers == 0 {
		p.bound.Release()
	}
}

// reader keeps a plan's snapshots for as long as it lives.
type reader struct {
	array.RecordReader
	prepared   *Prepared
	references atomic.Int64
}

func (r *reader) Retain() { r.references.Add(1) }

func (r *reader) Release() {
	if r.references.Add(-1) == 0 {
		r.RecordReader.Release()
		r.prepared.update(func() { r.prepared.readers-- })
	}
}
