package expr

import (
	"maps"
	"slices"
)

// Catalog is an immutable set of functions. The zero value and nil are empty.
type Catalog struct {
	byName map[string][]*Function
}

// With gives a catalog that also has the given functions. Among functions of one name, the latest
// whose overloads fit a call is taken.
func (c *Catalog) With(functions ...*Function) *Catalog {
	byName := map[string][]*Function{}
	if c != nil {
		maps.Copy(byName, c.byName)
	}
	for _, f := range functions {
		byName[f.Name] = append([]*Function{f}, byName[f.Name]...)
	}
	return &Catalog{byName}
}

// Lookup gives the functions of a name, the latest first. The caller must not change the slice.
func (c *Catalog) Lookup(name string) []*Function {
	if c == nil {
		return nil
	}
	return c.byName[name]
}

// Functions lists every function, by name.
func (c *Catalog) Functions() []*Function {
	if c == nil {
		return nil
	}
	var all []*Function
	for _, name := range slices.Sorted(maps.Keys(c.byName)) {
		all = append(all, c.byName[name]...)
	}
	return all
}
