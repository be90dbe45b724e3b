package gms

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
)

// scan is the input of a sort: one table, under nodes that keep the sequence of its rows.
type scan struct {
	// steps are those nodes, from the sort down.
	steps []sql.Node
	where conditions
	// columns are the identities by which the steps refer to the table.
	columns sql.ColSet
	node    sql.TableNode
	table   sql.IndexAddressableTable
	// index and ranges are those that the engine chose for WHERE, if any.
	index  sql.Index
	ranges sql.MySQLRangeCollection
}

func scanUnder(ctx *sql.Context, sort *plan.Sort) (*scan, bool) {
	s := &scan{where: conditions{bounds: map[string]sql.MySQLRangeColumnExpr{}}}
	for node := sort.Child; s.node == nil; {
		if named, ok := node.(plan.TableIdNode); ok && s.columns.Empty() {
			s.columns = named.Columns()
		}
		switch n := node.(type) {
		case *plan.ResolvedTable:
			s.node = n
		case *plan.IndexedTableAccess:
			if !n.IsStatic() {
				return nil, false
			}
			lookup, _, err := n.GetLookup(ctx, nil)
			s.node, s.index = n.TableNode, lookup.Index
			s.ranges, _ = lookup.Ranges.(sql.MySQLRangeCollection)
			if err != nil || len(s.ranges) == 0 || lookup.IsEmptyRange || lookup.IsReverse || !isPlain(s.index) {
				return nil, false
			}
		case *plan.Project:
			if n.IncludesNestedIters {
				return nil, false
			}
			s.steps, node = append(s.steps, n), n.Child
		case *plan.Filter:
			s.steps, node = append(s.steps, n), n.Child
		case *plan.TableAlias:
			s.steps, node = append(s.steps, n), n.Child
		default:
			return nil, false
		}
	}
	for _, step := range s.steps {
		if filter, ok := step.(*plan.Filter); ok {
			s.where.add(ctx, filter.Expression, s.columns)
		}
	}
	var ok bool
	s.table, ok = s.node.UnderlyingTable().(sql.IndexAddressableTable)
	if own, searches := s.table.(sql.IndexSearchableTable); searches && own.SkipIndexCosting() {
		return nil, false
	}
	return s, ok
}

// isPlain reports whether an index holds the whole of its columns' values, for every row.
func isPlain(index sql.Index) bool {
	if partial, ok := index.(sql.PartialIndex); ok && partial.Predicate() != "" {
		return false
	}
	return !index.IsSpatial() && !index.IsFullText() && !index.IsVector() &&
		!slices.ContainsFunc(index.PrefixLengths(), func(n uint16) bool { return n > 0 })
}

// path is a way to read the scan's rows in the order of an index.
type path struct {
	index  sql.Index
	ranges sql.MySQLRangeCollection
	// chosen says that the engine reads this index anyway.
	chosen bool
	// precise says that no filter drops rows of the ranges.
	precise               bool
	reversible, backwards bool
}

// paths lists the indexes that can answer the scan's ranges in order, the chosen one first.
func (s *scan) paths(ctx *sql.Context) ([]path, error) {
	indexes, err := s.table.GetIndexes(ctx)
	if err != nil {
		return nil, err
	}
	var paths []path
	for _, index := range indexes {
		ordered, ok := index.(sql.OrderedIndex)
		if !ok || ordered.Order(ctx) != sql.IndexOrderAsc || !isPlain(index) {
			continue
		}
		ranges, precise := s.rangesOn(ctx, index)
		if ranges == nil || !inSequence(ctx, ranges) || !index.CanSupport(ctx, ranges.ToRanges()...) || s.readsByPartition(ctx, index) {
			continue
		}
		p := path{index: index, ranges: ranges, precise: precise, reversible: ordered.Reversible(ctx)}
		if p.chosen = s.index != nil && s.index.ID() == index.ID(); p.chosen {
			paths = slices.Insert(paths, 0, p)
		} else {
			paths = append(paths, p)
		}
	}
	return paths, nil
}

// readsByPartition reports whether the index is the primary key of a memory table in several
// partitions. It claims an order, but a backward scan reverses each partition by itself.
func (s *scan) readsByPartition(ctx *sql.Context, index sql.Index) bool {
	if _, inMemory := index.(*memory.Index); !inMemory || index.ID() != "PRIMARY" {
		return false
	}
	partitioned, ok := s.table.(sql.PartitionCounter)
	if !ok {
		return true
	}
	n, err := partitioned.PartitionCount(ctx)
	return err != nil || n > 1
}

// rangesOn restates the scan's ranges for an index, which must start with the columns that they
// restrict, or gives nil. A scan that has no ranges takes one from its filter.
func (s *scan) rangesOn(ctx *sql.Context, index sql.Index) (_ sql.MySQLRangeCollection, precise bool) {
	var whole sql.MySQLRange
	for _, c := range index.ColumnExpressionTypes(ctx) {
		whole = append(whole, sql.AllRangeColumnExpr(c.Type))
	}
	if s.index == nil {
		whole, precise = s.where.on(ctx, index, whole)
		return sql.MySQLRangeCollection{whole}, precise
	}
	from, to := columnsOf(s.index), columnsOf(index)
	ranges := make(sql.MySQLRangeCollection, len(s.ranges))
	for i, r := range s.ranges {
		ranges[i] = slices.Clone(whole)
		for j, bounds := range r {
			if bounds.Type() == sql.RangeType_All {
				continue
			}
			if j >= min(len(from), len(to)) || from[j] != to[j] {
				return nil, false
			}
			ranges[i][j] = bounds
		}
	}
	return ranges, !s.where.more && len(s.where.bounds) == 0
}

// columnsOf gives the names of an index's columns, in lower case.
func columnsOf(index sql.Index) []string {
	var names []string
	for _, e := range index.Expressions() {
		names = append(names, strings.TrimPrefix(strings.ToLower(e), strings.ToLower(index.Table())+"."))
	}
	return names
}

// along rebuilds the scan on a path.
func (s *scan) along(ctx *sql.Context, p path) (sql.Node, error) {
	if p.chosen && !p.backwards && len(s.steps) > 0 {
		return s.steps[0], nil
	}
	access, err := plan.NewStaticIndexedAccessForTableNode(ctx, s.node, sql.NewIndexLookup(p.index, p.ranges, false, false, false, p.backwards))
	if err != nil {
		return nil, err
	}
	var node sql.Node = access
	for _, step := range slices.Backward(s.steps) {
		if node, err = step.WithChildren(ctx, node); err != nil {
			return nil, err
		}
	}
	return node, nil
}
