package segment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
	"github.com/sortless/sortless/sortprops"
)

// Options are what the user states about a table.
type Options struct {
	Name string
	// Orderings and Keys bind a claim to the table's columns.
	Orderings []func([]*expr.Column) (sortprops.Ordering, error)
	Keys      []string
	// Reading holds the settings that only files have.
	Reading []any
}

// Row is a row that a [ClaimError] speaks of.
type Row struct {
	// File is empty for a memory table.
	File string
	// Number counts the rows of the file, or of the memory table, from 1.
	Number int64
	// Values are those of the claim's expressions, as SQL writes them.
	Values string
}

// ClaimError reports rows that contradict an order, a key or a file's statistics.
type ClaimError struct {
	// Table is empty if the table has no name yet.
	Table string
	// Claim is what does not hold, such as "the declared order (ts, sym)".
	Claim string
	// Rows are the one or two that show it.
	Rows []Row
}

func (e *ClaimError) Error() string {
	var b strings.Builder
	if e.Table != "" {
		fmt.Fprintf(&b, "table %s: ", expr.QuoteName(e.Table))
	}
	fmt.Fprintf(&b, "the rows contradict %s:", e.Claim)
	for i, row := range e.Rows {
		if i > 0 {
			b.WriteString(" and")
		}
		fmt.Fprintf(&b, " row %d", row.Number)
		if row.File != "" && (i == 0 || row.File != e.Rows[0].File) {
			fmt.Fprintf(&b, " of %s", row.File)
		}
		fmt.Fprintf(&b, " has %s", row.Values)
	}
	return b.String()
}

// named gives the table's name to a ClaimError.
func named(err error, table string) error {
	if e, ok := errors.AsType[*ClaimError](err); ok && table != "" {
		e.Table = table
	}
	return err
}

// claim is an ordering that rows are checked against.
type claim struct {
	ordering sortprops.Ordering
	orders   []sortkey.Order
	declared bool
	// key, if set, is a declared key that has the same columns as the first keys of the ordering.
	key []expr.Expr
}

func newClaim(ordering sortprops.Ordering, declared bool) *claim {
	c := &claim{ordering: ordering, declared: declared}
	for _, key := range ordering {
		c.orders = append(c.orders, sortkey.Order{Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return c
}

func (c *claim) String() string {
	if c.declared {
		return fmt.Sprintf("the declared order (%s)", c.ordering)
	}
	return fmt.Sprintf("the order in the file's metadata (%s)", c.ordering)
}

func keyError(key []expr.Expr, rows ...Row) error {
	return &ClaimError{Claim: fmt.Sprintf("the declared key (%s), which is unique and not null", expr.Join(key)), Rows: rows}
}

// startsWith reports whether the first keys of the ordering are the given columns, in any sequence.
func (c *claim) startsWith(key []expr.Expr) bool {
	return len(key) <= len(c.ordering) && !slices.ContainsFunc(key, func(e expr.Expr) bool {
		return !slices.Contains(c.ordering[:len(key)].Exprs(), e)
	})
}

// mark is the values of some expressions in one row. The zero mark is no row.
type mark struct {
	segment *Segment
	row     int
	values  []column.Value
}

func markOf(s *Segment, row int, vectors []*column.Vector, at int) mark {
	m := mark{segment: s, row: row, values: make([]column.Value, len(vectors))}
	for i, v := range vectors {
		m.values[i] = v.Value(at)
	}
	return m
}

func (m mark) describe(exprs []expr.Expr) Row {
	values := make([]string, len(exprs))
	for i, e := range exprs {
		if values[i] = string(column.AppendText(nil, e.Type(), m.values[i], nil)); e.Type().ID() == arrow.STRING && !m.values[i].IsNull() {
			values[i] = fmt.Sprintf("%.200q", values[i])
		}
	}
	return Row{m.segment.File, m.segment.Start + int64(m.row) + 1, "(" + strings.Join(values, ", ") + ")"}
}

// follow checks that row b may come after row a.
func (c *claim) follow(a, b mark) error {
	if a.segment == nil || b.segment == nil {
		return nil
	}
	for k, order := range c.orders {
		switch exprs, sign := c.ordering.Exprs, compareValues(order, a.values[k], b.values[k]); {
		case sign < 0:
			return nil
		case sign > 0:
			return &ClaimError{Claim: c.String(), Rows: []Row{a.describe(exprs()), b.describe(exprs())}}
		case k+1 == len(c.key):
			key := exprs()[:k+1]
			return keyError(key, a.describe(key), b.describe(key))
		}
	}
	return nil
}

// projection evaluates expressions on stretches of some fields.
type projection struct {
	evaluator *expr.Evaluator
	batch     column.Batch
}

func (t *Table) newProjection(exprs []expr.Expr, fields []int) (*projection, error) {
	evaluator, err := expr.NewEvaluator(exprs, Pick(t.columns, fields))
	p := &projection{evaluator: evaluator}
	for _, field := range fields {
		p.batch.Columns = append(p.batch.Columns, column.New(t.columns[field].Type()))
	}
	return p, err
}

func (p *projection) evaluate(rows stretch) ([]*column.Vector, error) {
	for i, v := range p.batch.Columns {
		v.ViewArrow(rows.arrays[i], rows.from, rows.to)
	}
	p.batch.Len = rows.to - rows.from
	return p.evaluator.Evaluate(&p.batch)
}

// checker holds consecutive stretches of one segment to a claim.
type checker struct {
	*claim
	keys        *projection
	first, last mark
	ties        []int32
}

func (t *Table) newChecker(c *claim, fields []int) (*checker, error) {
	keys, err := t.newProjection(c.ordering.Exprs(), fields)
	return &checker{claim: c, keys: keys}, err
}

func (c *checker) check(s *Segment, rows stretch) error {
	keys, err := c.keys.evaluate(rows)
	if err != nil {
		return fmt.Errorf("cannot check %s: %w", c.claim, err)
	}
	at := func(i int) mark { return markOf(s, rows.row+i, keys, i) }
	for _, v := range keys[:len(c.key)] {
		if i := slices.Index(v.Nulls(), true); i >= 0 {
			key := c.ordering[:len(c.key)].Exprs()
			return keyError(key, at(i).describe(key))
		}
	}
	first, n := at(0), rows.to-rows.from
	if err := c.follow(c.last, first); err != nil {
		return err
	}
	if c.first.segment == nil {
		c.first = first
	}
	c.last = at(n - 1)
	wrong, pairs := -1, adjacent{count: n - 1}
	for k := 0; k < len(keys) && pairs.count > 0; k++ {
		var row int
		pairs.vector, pairs.order = keys[k], c.orders[k]
		if c.ties, row = pairs.compare(c.ties[:0]); row >= 0 {
			wrong = row
		}
		if k+1 == len(c.key) && len(c.ties) > 0 {
			wrong = int(c.ties[0])
			break
		}
		pairs.rows, pairs.count = c.ties, len(c.ties)
	}
	if wrong >= 0 {
		return c.follow(at(wrong), at(wrong+1))
	}
	return nil
}

// edges are the first and the last row of a segment or of several.
type edges struct{ first, last mark }

// verify reads consecutive segments whole, and checks them against a claim.
func (t *Table) verify(c *claim, segments []*Segment) (edges, error) {
	fields, found := t.fieldsOf(c.ordering.Exprs()), make([]edges, len(segments))
	failure := Parallel(len(segments), func(i int) error {
		checker, err := t.newChecker(c, fields)
		if err != nil {
			return err
		}
		if err := segments[i].each(fields, func(rows stretch) error { return checker.check(segments[i], rows) }); err != nil {
			return err
		}
		found[i] = edges{checker.first, checker.last}
		return nil
	})
	for i := 1; i < len(found) && found[i].first.segment != nil; i++ {
		if err := c.follow(found[i-1].last, found[i].first); err != nil {
			return edges{}, err
		}
	}
	return edges{found[0].first, found[len(found)-1].last}, failure
}
