package segment

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
)

// Trusted makes a table of streamed segments, whose claims are checked by their statistics now and
// by each batch that is read. If continuous is set, the metadata's order holds over each whole file.
func Trusted(schema *arrow.Schema, files [][]*Segment, continuous bool, options *Options) (*Table, error) {
	files = nonEmpty(files)
	t, err := newTable(schema, files, options)
	if err == nil && len(files) > 0 {
		err = t.trust(files, continuous)
	}
	if err != nil {
		return nil, named(err, options.Name)
	}
	return t, nil
}

func (t *Table) trust(files [][]*Segment, continuous bool) error {
	recorded := commonOrder(t.partitions[0])
	if continuous && len(recorded) > 0 && (len(files) == 1 || len(t.claims) == 0) {
		t.claims, recorded = append(t.claims, t.claimOf(recorded...)), nil
	}
	switch {
	case len(t.claims) > 0:
		if err := t.checkStatistics(files); err != nil {
			return err
		}
		t.partitions = t.arrangeBy(files, t.claims...)
		for ; len(recorded) > 0; recorded = recorded[:len(recorded)-1] {
			if c := t.claimOf(recorded...); t.covered(c) {
				break
			} else if t.chained(c) {
				t.claims = append(t.claims, c)
				break
			}
		}
	case len(recorded) > 0:
		c := t.claimOf(recorded...)
		t.claims, t.partitions = []*claim{c}, t.arrangeBy(slices.Collect(slices.Chunk(t.partitions[0], 1)), c)
	}
	t.findDomains()
	for _, key := range t.keys {
		if len(t.partitions) > 1 || !t.checkByAdjacency(key) {
			if err := t.verifyKey(key); err != nil {
				return err
			}
		}
		for _, field := range t.fieldsOf(key) {
			t.domains[field] = t.domains[field].Intersect(expr.Domain{NotNull: true})
		}
	}
	return nil
}

// commonOrder gives the first keys that the metadata of all segments agree on.
func commonOrder(segments []*Segment) []SortField {
	common := segments[0].Sorted
	for _, s := range segments {
		n := 0
		for n < min(len(common), len(s.Sorted)) && common[n] == s.Sorted[n] {
			n++
		}
		common = common[:n]
	}
	return common
}

// covered reports whether one of the table's claims starts with the keys of c.
func (t *Table) covered(c *claim) bool {
	return slices.ContainsFunc(t.claims, func(d *claim) bool {
		return len(d.ordering) >= len(c.ordering) && slices.Equal(d.ordering[:len(c.ordering)], c.ordering)
	})
}

// checkStatistics reads the segments whose statistics speak against a claim. Statistics may be
// mere bounds, so only rows can refute it.
func (t *Table) checkStatistics(files [][]*Segment) error {
	for _, c := range t.claims {
		for _, file := range files {
			for i := 1; i < len(file); i++ {
				if !t.suspect(c, file[i-1], file[i]) {
					continue
				}
				if _, err := t.verify(c, file[i-1:i+1]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
