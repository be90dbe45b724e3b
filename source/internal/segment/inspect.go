package segment

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Findings are what rows really have, whatever is claimed of them.
type Findings struct {
	Rows    int64
	Columns []*expr.Column
	// Domains has an entry for each column, unless there is no row.
	Domains []expr.Domain
	// Orderings hold in each file. Each starts with a column that is sorted, and goes on with
	// columns that are sorted only among the rows that tie on the keys before.
	Orderings []sortprops.Ordering
	// Keys are the single columns, and the orderings' columns, that are unique and not null.
	Keys [][]expr.Expr
	// Recorded is the order that the metadata of every row group claims.
	Recorded sortprops.Ordering
}

// Each step of the search for orderings reads the table, so it ends after so many.
const mostSteps = 64

type inspector struct {
	*Table
	files [][]*Segment
	// open are the fields that may continue an ordering.
	open  []int
	steps int
	found Findings
}

// Inspect reads all rows, and trusts no metadata.
func Inspect(schema *arrow.Schema, files [][]*Segment) (*Findings, error) {
	files = nonEmpty(files)
	for i := range files {
		files[i] = slices.Clone(files[i])
		for k, s := range files[i] {
			if copied := *s; s.Stream != nil {
				copied.Summaries, files[i][k] = nil, &copied
			}
		}
	}
	t, err := newTable(schema, files, &Options{})
	if err != nil {
		return nil, err
	}
	n := &inspector{Table: t, files: files, found: Findings{Rows: t.rows, Columns: t.columns}}
	if t.rows == 0 {
		return &n.found, nil
	}
	if err := t.summarize(); err != nil {
		return nil, err
	}
	t.findDomains()
	n.found.Domains, n.found.Recorded = t.domains, t.claimOf(commonOrder(t.partitions[0])...).ordering
	if err := n.findOrderings(); err != nil {
		return nil, err
	}
	return &n.found, n.findKeys()
}

func (n *inspector) findOrderings() error {
	var leading []SortField
	for field, c := range n.columns {
		common := sortedInEach(n.files, field)
		if order, ok := common.order(); ok && common.sorted != everyOrder {
			leading = append(leading, SortField{field, order})
		} else if !ok && expr.Sortable(c.Type()) {
			n.open = append(n.open, field)
		}
	}
	for _, key := range leading {
		if err := n.extend([]SortField{key}); err != nil {
			return err
		}
	}
	return nil
}

// extend records the longest orderings that start with the given keys.
func (n *inspector) extend(keys []SortField) (err error) {
	var next []SortField
	if n.steps++; n.steps <= mostSteps && len(n.open) > 0 {
		if next, err = n.continuations(keys); err != nil {
			return err
		}
	}
	if len(next) == 0 {
		n.found.Orderings = append(n.found.Orderings, n.claimOf(keys...).ordering)
	}
	for i := 0; i < len(next) && err == nil && (i == 0 || n.steps < mostSteps); i++ {
		err = n.extend(append(slices.Clip(keys), next[i]))
	}
	return err
}

var errSettled = errors.New("no column is left to examine")

// continuations gives the keys that order the ties of the given ones, and are not constant in them.
func (n *inspector) continuations(keys []SortField) (next []SortField, err error) {
	var fields []int
	for _, key := range keys {
		fields = append(fields, key.Field)
	}
	fields = append(fields, n.open...)
	candidates := slices.Repeat([]Summary{{sorted: everyOrder}}, len(n.open))
	var ties, scratch []int32
	err = n.eachOverlapping(fields, func(batch *column.Batch) error {
		pairs := adjacent{count: batch.Len - 1}
		for k := 0; k < len(keys) && pairs.count > 0; k++ {
			pairs.vector, pairs.order = batch.Columns[k], keys[k].Order
			ties, _ = pairs.compare(ties[:0])
			pairs.rows, pairs.count = ties, len(ties)
		}
		left := uint8(0)
		for i := range candidates {
			sorted := &candidates[i].sorted
			for bit := 0; bit < len(orders) && pairs.count > 0; bit++ {
				if pairs.vector, pairs.order = batch.Columns[len(keys)+i], orders[bit]; *sorted&(1<<bit) != 0 {
					var disorder int
					if scratch, disorder = pairs.compare(scratch[:0]); disorder >= 0 {
						*sorted &^= 1 << bit
					}
				}
			}
			left |= *sorted
		}
		if left == 0 {
			return errSettled
		}
		return nil
	})
	if err != nil && err != errSettled {
		return nil, err
	}
	for i, c := range candidates {
		if order, ok := c.order(); ok && c.sorted != everyOrder {
			next = append(next, SortField{n.open[i], order})
		}
	}
	return next, nil
}

// eachOverlapping visits each file's rows in batches that start with the last row of the one before.
func (n *inspector) eachOverlapping(fields []int, visit func(*column.Batch) error) error {
	var types []arrow.DataType
	for _, field := range fields {
		types = append(types, n.columns[field].Type())
	}
	view, batch, before := column.NewBatch(types...), column.NewBatch(types...), column.NewBatch(types...)
	for _, file := range n.files {
		batch.Reset()
		for _, s := range file {
			err := s.each(fields, func(rows stretch) error {
				for i, v := range view.Columns {
					v.ViewArrow(rows.arrays[i], rows.from, rows.to)
				}
				batch, before = before, batch
				batch.Reset()
				batch.Append(before, max(before.Len-1, 0), before.Len)
				batch.Append(view, 0, rows.to-rows.from)
				return visit(batch)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *inspector) findKeys() error {
	var candidates [][]expr.Expr
	for field, c := range n.columns {
		if expr.Sortable(c.Type()) && n.domains[field].NotNull {
			candidates = append(candidates, []expr.Expr{c})
		}
	}
	for _, ordering := range n.found.Orderings {
		if len(ordering) > 1 {
			candidates = append(candidates, ordering.Exprs())
		}
	}
	for _, key := range candidates {
		if slices.ContainsFunc(n.found.Keys, func(known []expr.Expr) bool {
			return !slices.ContainsFunc(known, func(e expr.Expr) bool { return !slices.Contains(key, e) })
		}) {
			continue
		}
		// Most columns fail in the first segment.
		err := n.verifyKeyIn(key, n.partitions[0][:1])
		if err == nil && len(n.partitions[0]) > 1 {
			err = n.verifyKey(key)
		}
		if _, refuted := errors.AsType[*ClaimError](err); err == nil {
			n.found.Keys = append(n.found.Keys, key)
		} else if !refuted {
			return err
		}
	}
	return nil
}
