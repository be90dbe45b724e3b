package segment

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
)

// Verified makes a table whose rows are all examined now: it checks the declared orders, in each
// file, and keys, and discovers sorted columns and domains. No segment is empty.
func Verified(schema *arrow.Schema, files [][]*Segment, options *Options) (*Table, error) {
	files = nonEmpty(files)
	t, err := newTable(schema, files, options)
	if err != nil {
		return nil, err
	}
	if t.sorted = [][]Summary{}; len(files) == 0 {
		return t, nil
	}
	if err = t.summarize(); err == nil {
		err = t.verifyAndArrange(files)
	}
	if err != nil {
		return nil, named(err, options.Name)
	}
	return t, nil
}

// summarize examines the segments that have no summaries yet.
func (t *Table) summarize() error {
	all := t.partitions[0]
	return Parallel(len(all), func(i int) error {
		if all[i].Summaries != nil {
			return nil
		}
		return all[i].Summarize(len(t.columns))
	})
}

// sortedInEach gives a summary that has only the orders that a field has in every file.
func sortedInEach(files [][]*Segment, field int) Summary {
	common := Summary{sorted: everyOrder}
	for _, file := range files {
		common.sorted &= summaryOf(file, field).sorted
	}
	return common
}

func nonEmpty(files [][]*Segment) [][]*Segment {
	return slices.DeleteFunc(slices.Clone(files), func(file []*Segment) bool { return len(file) == 0 })
}

func (t *Table) verifyAndArrange(files [][]*Segment) error {
	var unchecked [][]expr.Expr
	for _, key := range t.keys {
		if len(files) > 1 || !t.checkByAdjacency(key) {
			unchecked = append(unchecked, key)
		}
	}
	if len(t.claims) > 0 {
		runs := make([]run, len(files))
		for i, file := range files {
			runs[i].segments = file
			for _, c := range t.claims {
				b, err := t.verifyFile(c, file)
				if err != nil {
					return err
				}
				runs[i].bounds = append(runs[i].bounds, b)
			}
		}
		t.partitions = arrange(runs, t.claims)
	} else if len(files) > 1 {
		t.arrangeBySortedColumn(files)
	}
	t.findDomains()
	t.discover()
	for _, key := range unchecked {
		if err := t.settleKey(key); err != nil {
			return err
		}
	}
	return nil
}

// checkByAdjacency has a claim whose ordering starts with the key check the key too, if there is one.
func (t *Table) checkByAdjacency(key []expr.Expr) bool {
	for _, c := range t.claims {
		if c.key == nil && c.startsWith(key) {
			c.key = key
			return true
		}
	}
	return false
}

// verifyFile reads the rows only if the summaries do not prove the claim.
func (t *Table) verifyFile(c *claim, file []*Segment) (bounds, error) {
	if field, ok := t.fieldOf(c.ordering[0].Expr); ok && len(c.ordering) == 1 {
		s := summaryOf(file, field)
		if s.sortedBy(c.orders[0]) && (c.key == nil || s.distinct && s.Domain.NotNull) {
			return t.boundsOf(c, file), nil
		}
	}
	found, err := t.verify(c, file)
	return bounds{found.first.values, found.last.values}, err
}

// settleKey checks a key that no claim has checked.
func (t *Table) settleKey(key []expr.Expr) error {
	if len(t.partitions) > 1 {
		return t.verifyKey(key)
	}
	for _, c := range t.claims {
		if c.startsWith(key) {
			strict := *c
			strict.key = key
			_, err := t.verifyFile(&strict, t.partitions[0])
			return err
		}
	}
	return t.verifyKey(key)
}

// arrangeBySortedColumn arranges files by the column, of those sorted in each, that needs the
// fewest partitions. A column that is constant in each file is the last resort.
func (t *Table) arrangeBySortedColumn(files [][]*Segment) {
	const enough = 16
	var varying, constant []SortField
	for field := range t.columns {
		common := sortedInEach(files, field)
		if order, ok := common.order(); ok && common.sorted != everyOrder {
			varying = append(varying, SortField{field, order})
		} else if ok && summaryOf(t.partitions[0], field).sorted != everyOrder {
			constant = append(constant, SortField{field, order})
		}
	}
	if len(varying) == 0 {
		varying = constant
	}
	for _, key := range varying {
		if summaryOf(t.partitions[0], key.Field).sorted != 0 {
			return
		}
	}
	for i, key := range varying[:min(len(varying), enough)] {
		if partitions := t.arrangeBy(files, t.claimOf(key)); i == 0 || len(partitions) < len(t.partitions) {
			t.partitions = partitions
		}
	}
}

// discover adds the columns that are sorted in each partition, and those that this shows to be keys.
func (t *Table) discover() {
	for _, segments := range t.partitions {
		summaries := make([]Summary, len(t.columns))
		for field := range summaries {
			summaries[field] = summaryOf(segments, field)
		}
		t.sorted = append(t.sorted, summaries)
	}
	declared := t.claims
	for field, c := range t.columns {
		common := t.sorted[0][field]
		for _, summaries := range t.sorted[1:] {
			common.sorted &= summaries[field].sorted
		}
		order, ok := common.order()
		if _, constant := t.domains[field].Single(); !ok || constant {
			continue
		}
		if !slices.ContainsFunc(declared, func(d *claim) bool { return d.ordering[0].Expr == c && d.orders[0] == order }) {
			t.claims = append(t.claims, t.claimOf(SortField{field, order}))
		}
		if len(t.partitions) == 1 && common.distinct && common.Domain.NotNull {
			t.keys = append(t.keys, []expr.Expr{c})
		}
	}
}
