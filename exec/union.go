package exec

import (
	"sync"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// unionStream has the splits of each branch in turn. It begins no branch before it must.
type unionStream struct {
	op       *operator
	branches []stream
	places   [][]int // of the outputs, in each branch

	finding sync.Mutex
	next    branchSplit

	mu     sync.Mutex
	splits []branchSplit
}

type branchSplit struct{ branch, split int }

func (op *operator) union(n *plan.Union) (stream, error) {
	u := &unionStream{op: op}
	for b, branch := range n.Branches {
		var read []expr.Expr
		for i, c := range n.Outputs {
			if op.need.reads(c) {
				read = append(read, n.Sources[b][i])
			}
		}
		need := only(read...)
		need.whole = op.need.whole
		in, err := op.input(branch, need)
		if err != nil {
			return nil, err
		}
		places, err := positions(n.Sources[b], branch.Columns())
		if err != nil {
			return nil, err
		}
		u.branches, u.places = append(u.branches, in), append(u.places, places)
	}
	return u, nil
}

func (u *unionStream) has(split int) (bool, error) {
	if _, ok := u.locate(split); ok {
		return true, nil
	}
	u.op.waitFor(u.finding.Lock)
	defer u.finding.Unlock()
	if _, ok := u.locate(split); ok {
		return true, nil
	}
	for ; u.next.branch < len(u.branches); u.next = (branchSplit{branch: u.next.branch + 1}) {
		ok, err := u.branches[u.next.branch].has(u.next.split)
		if err != nil {
			return false, err
		}
		if ok {
			u.mu.Lock()
			u.splits = append(u.splits, u.next)
			u.mu.Unlock()
			u.next.split++
			return true, nil
		}
	}
	return false, nil
}

func (u *unionStream) locate(split int) (_ branchSplit, ok bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if split >= len(u.splits) {
		return branchSplit{}, false
	}
	return u.splits[split], true
}

func (u *unionStream) newCursor() (cursor, error) { return &unionCursor{union: u, branch: -1}, nil }

type unionCursor struct {
	union  *unionStream
	branch int
	in     cursor
	out    column.Batch
}

func (c *unionCursor) open(split int) (err error) {
	at, _ := c.union.locate(split)
	if at.branch != c.branch {
		if c.in, err = c.union.branches[at.branch].newCursor(); err != nil {
			return err
		}
		c.branch = at.branch
	}
	return c.in.open(at.split)
}

func (c *unionCursor) next() (*column.Batch, error) {
	batch, err := c.in.next()
	if batch == nil {
		return nil, err
	}
	c.out.Columns, c.out.Len = c.out.Columns[:0], batch.Len
	for _, place := range c.union.places[c.branch] {
		c.out.Columns = append(c.out.Columns, batch.Columns[place])
	}
	return &c.out, nil
}
