package groups

// chains lists, for each group, the numbers of its items in the order of their arrival. Items are
// numbered from 0, across all groups.
type chains struct {
	ends []chainEnds // by group
	next []int32     // by item, or -1
}

type chainEnds struct{ first, last int32 }

func (c *chains) Grow(n int) { c.ends = grown(c.ends, n, chainEnds{-1, -1}) }
func (c *chains) reset()     { c.ends, c.next = c.ends[:0], c.next[:0] }
func (c *chains) size() int  { return sizeOf(c.ends) + sizeOf(c.next) }

// link gives the next item to a group.
func (c *chains) link(group int32) {
	item, ends := int32(len(c.next)), &c.ends[group]
	if c.next = append(c.next, -1); ends.last < 0 {
		ends.first = item
	} else {
		c.next[ends.last] = item
	}
	ends.last = item
}

func (c *chains) linkEach(groups []int32) {
	for _, group := range groups {
		c.link(group)
	}
}

// appendItems appends the items of a group.
func (c *chains) appendItems(items []int32, group int32) []int32 {
	for item := c.ends[group].first; item >= 0; item = c.next[item] {
		items = append(items, item)
	}
	return items
}

// transfer hands add the items of the groups from, some at a time, each with its group of into.
func (c *chains) transfer(into, from []int32, add func(groups, items []int32)) {
	const most = 1024
	var groups, items []int32
	for i, group := range from {
		for item := c.ends[group].first; item >= 0; item = c.next[item] {
			if groups, items = append(groups, into[i]), append(items, item); len(items) == most {
				add(groups, items)
				groups, items = groups[:0], items[:0]
			}
		}
	}
	if len(items) > 0 {
		add(groups, items)
	}
}
