package rules

import (
	"github.com/sortless/sortless/plan"
)

// NarrowScans is the rule narrow-scans.
var NarrowScans = Rule{
	Name:  "narrow-scans",
	Needs: ScanHints,
	Doc:   "Tells a scan the range of each column that its filter lets through, also through monotonic functions, so that it can search or skip. The filter stays.",
	Visit: narrowScan,
}

func narrowScan(c *Context, n plan.Node) plan.Node {
	filter, ok := n.(*plan.Filter)
	if !ok {
		return n
	}
	scan, ok := filter.Input.(*plan.Scan)
	if !ok || scan.Request.Limit > 0 || len(scan.Request.Ranges) > 0 {
		return n
	}
	read, narrowed := plan.ColumnSet{}, *scan
	read.Add(filter.Conditions...)
	for field, column := range scan.All {
		if !read[column] {
			continue
		}
		if d := c.Facts(filter).Domain(column); d != c.Facts(scan).Domain(column) {
			narrowed.Request.Ranges = append(narrowed.Request.Ranges, plan.Range{Field: field, Domain: d})
			c.Changed(func() (string, []string) {
				return "reads only where " + column.String() + " is " + d.Describe(column.Type()),
					[]string{"no other row passes " + filter.Detail()}
			})
		}
	}
	if len(narrowed.Request.Ranges) == 0 {
		return n
	}
	return on(filter, &narrowed)
}
