package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
)

// Results of a search, other than an index.
const (
	absent    = -1
	ambiguous = -2
)

// names is a list of names that can be searched in constant time. All scans of a table share one.
type names struct {
	list []string
	// The indexes are built at their first use.
	bySpelling, byLowerCase map[string]int
}

// exact finds a name as it is spelled.
func (n *names) exact(name string) int {
	return n.search(&n.bySpelling, func(s string) string { return s }, name)
}

// folded finds a name in any letter case.
func (n *names) folded(name string) int {
	return n.search(&n.byLowerCase, strings.ToLower, strings.ToLower(name))
}

func (n *names) search(index *map[string]int, keyOf func(string) string, key string) int {
	const few = 16
	if len(n.list) <= few {
		matches := func(s string) bool { return keyOf(s) == key }
		i := slices.IndexFunc(n.list, matches)
		if i >= 0 && slices.ContainsFunc(n.list[i+1:], matches) {
			return ambiguous
		}
		return i
	}
	if *index == nil {
		*index = make(map[string]int, len(n.list))
		for i, s := range n.list {
			if _, repeated := (*index)[keyOf(s)]; repeated {
				i = ambiguous
			}
			(*index)[keyOf(s)] = i
		}
	}
	if i, ok := (*index)[key]; ok {
		return i
	}
	return absent
}

// find looks a name up as PostgreSQL does and, failing that, an unquoted one in any letter case.
func (b *binder) find(n *names, name identifier) int {
	if len(name.text) >= longName {
		if text, _ := b.written(name); n.exact(text) != absent {
			return n.exact(text)
		}
	}
	if i := n.exact(name.text); i != absent {
		return i
	}
	if text, quoted := b.written(name); !quoted {
		return n.folded(text)
	}
	return absent
}

// source is an item of FROM, or the columns that a join's USING merges.
type source struct {
	// name qualifies the columns. It may be empty.
	name   string
	names  *names
	values []expr.Expr
	// merged marks the columns that only a qualified name reaches, since USING has merged them. It
	// may be nil.
	merged []bool
}

func (s *source) visible(i int) bool { return s.merged == nil || !s.merged[i] }

func namesOf(columns []*expr.Column) *names {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.Name()
	}
	return &names{list: list}
}

func columnNames(sources []*source) (list []string) {
	for _, s := range sources {
		list = append(list, s.names.list...)
	}
	return list
}

// scope holds the columns that the expressions of a query can name.
type scope struct {
	sources []*source
	// outer is the scope of the enclosing query, or nil.
	outer *scope
}

// spells reports whether a column has exactly this name.
func (s *scope) spells(name string) bool {
	return slices.ContainsFunc(s.sources, func(s *source) bool { return s.names.exact(name) != absent })
}

// field is a column of a source.
type field struct {
	source *source
	index  int
}

func (f field) name() string     { return f.source.names.list[f.index] }
func (f field) value() expr.Expr { return f.source.values[f.index] }

// findField looks a column up among sources. Its source is nil if there is none.
func (b *binder) findField(sources []*source, name identifier, qualified bool) (found field) {
	for _, s := range sources {
		i := b.find(s.names, name)
		if i == absent || i >= 0 && !qualified && !s.visible(i) {
			continue
		}
		if i >= 0 && found.source != nil && (found.name() == name.text) != (s.names.list[i] == name.text) {
			if found.name() != name.text {
				found = field{s, i}
			}
			continue
		}
		if i == ambiguous || found.source != nil {
			e := b.fail(UnknownName, name.at, "column name %q is ambiguous", name.text)
			if i >= 0 && s.name != "" {
				e.hint("qualify it, as in " + expr.QuoteName(s.name) + "." + expr.QuoteName(s.names.list[i]))
			}
			panic(e)
		}
		found = field{s, i}
	}
	return found
}

// findSource gives the item of FROM that has a name, or nil.
func (b *binder) findSource(s *scope, name identifier) *source {
	if i := slices.IndexFunc(s.sources, func(s *source) bool { return s.name == name.text }); i >= 0 {
		return s.sources[i]
	}
	if i := b.find(s.sourceNames(), name); i >= 0 {
		return s.sources[i]
	}
	return nil
}

func (s *scope) sourceNames() *names {
	list := make([]string, len(s.sources))
	for i, source := range s.sources {
		list[i] = source.name
	}
	return &names{list: list}
}

func (b *binder) unknownSource(s *scope, name identifier) *Error {
	known := slices.DeleteFunc(s.sourceNames().list, func(name string) bool { return name == "" })
	return b.fail(UnknownName, name.at, "no table in FROM is named %q here", name.text).hint(suggest(name.text, known))
}

// resolve finds the column that a reference names, and how many queries outward that is.
func (b *binder) resolve(ref *ast.ColumnRef, in *clause) (f field, levels int) {
	at, last := ref.Location, len(ref.Fields)-1
	switch {
	case last > 1:
		panic(b.unsupported(at, "a name with a schema or a field"))
	case ref.Fields[last].GetAStar() != nil:
		panic(b.unsupported(at, "* as a value"))
	}
	name, table := identifier{word(ref.Fields[last]), at, last}, identifier{word(ref.Fields[0]), at, 0}
	for s := in.scope; s != nil; s, levels = s.outer, levels+1 {
		if last == 0 {
			f = b.findField(s.sources, name, false)
		} else if one := b.findSource(s, table); one != nil {
			if f = b.findField([]*source{one}, name, true); f.source == nil {
				panic(b.unknown(at, "column", table.text+"."+name.text, nil).hint(suggest(name.text, one.names.list)))
			}
		}
		if f.source != nil {
			return f, levels
		}
	}
	if last == 1 {
		panic(b.unknownSource(in.scope, table))
	}
	e := b.unknown(at, "column", name.text, columnNames(in.scope.sources))
	if in.block != nil && slices.ContainsFunc(in.block.targets, func(n *ast.Node) bool { return n.GetResTarget().Name == name.text }) {
		e.hint("an output name can stand only alone, in GROUP BY or ORDER BY; repeat its expression or use a subquery")
	}
	if _, quoted := b.written(name); quoted && !strings.HasSuffix(e.Hint, "?") {
		e.Hint = strings.TrimSuffix("text takes single quotes; "+e.Hint, "; ")
	}
	panic(e)
}

// expand gives the columns that * or table.* stands for.
func (b *binder) expand(ref *ast.ColumnRef, s *scope) []field {
	sources, qualified := s.sources, len(ref.Fields) > 1
	switch {
	case len(ref.Fields) > 2:
		panic(b.unsupported(ref.Location, "a name with a schema or a field"))
	case qualified:
		table := identifier{word(ref.Fields[0]), ref.Location, 0}
		if sources = []*source{b.findSource(s, table)}; sources[0] == nil {
			panic(b.unknownSource(s, table))
		}
	case len(sources) == 0:
		panic(b.invalid(ref.Location, "* needs a FROM clause"))
	}
	return fieldsOf(sources, qualified)
}

func fieldsOf(sources []*source, withMerged bool) []field {
	var fields []field
	for _, s := range sources {
		fields = slices.Grow(fields, len(s.values))
		for i := range s.values {
			if withMerged || s.visible(i) {
				fields = append(fields, field{s, i})
			}
		}
	}
	return fields
}
