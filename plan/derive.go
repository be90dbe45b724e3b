package plan

import (
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Knowledge derives the facts of nodes on demand, and remembers them. The zero value is ready for
// the default semantics. One goroutine at a time may use it.
type Knowledge struct {
	Semantics expr.Semantics
	// Parameters bound the values of parameters, by number.
	Parameters map[int]expr.Domain
	facts      map[Node]*sortprops.Facts
}

// Of gives what holds of a node's output.
func (k *Knowledge) Of(n Node) *sortprops.Facts {
	facts, ok := k.facts[n]
	if ok {
		return facts
	}
	if deriver, ok := n.(Deriver); ok {
		var inputs []*sortprops.Facts
		for _, input := range n.Inputs() {
			inputs = append(inputs, k.Of(input))
		}
		facts = deriver.Derive(inputs)
	}
	if k.facts == nil {
		k.facts = map[Node]*sortprops.Facts{}
	}
	k.facts[n] = facts.WithSemantics(k.Semantics).WithParameters(k.Parameters)
	return k.facts[n]
}

// Met reports whether each input of n is proved to be as n requires.
func (k *Knowledge) Met(n Node) bool { return k.unmet(n) < 0 }

func (k *Knowledge) unmet(n Node) int {
	if requirer, ok := n.(Requirer); ok {
		for i, input := range n.Inputs() {
			if r := requirer.Requires(i); !r.IsZero() && !k.Of(input).Meets(r) {
				return i
			}
		}
	}
	return -1
}

// Derive implements [Deriver]. Ranges allow a scan to drop rows and do not oblige it, so they add nothing.
func (s *Scan) Derive([]*sortprops.Facts) *sortprops.Facts {
	facts := s.Snapshot.Facts(s.All)
	switch {
	case s.PartitionCount() > 1:
		return facts.Unordered()
	case s.Request.Backwards:
		return facts.Reversed()
	}
	return facts
}

// Derive implements [Deriver]. It finds the columns of literals that are written in order.
func (v *Values) Derive([]*sortprops.Facts) *sortprops.Facts {
	facts, domains := new(sortprops.Facts), make(map[*expr.Column]expr.Domain, len(v.Outputs))
	if len(v.Rows) <= 1 {
		facts = facts.WithKey()
	}
	for i, c := range v.Outputs {
		d := expr.Domain{NotNull: true, NotNaN: true, NoOrdinary: true}
		rises, falls := len(v.Rows) > 1 && expr.Sortable(c.Type()), len(v.Rows) > 1 && expr.Sortable(c.Type())
		var previous *expr.Literal
		for _, row := range v.Rows {
			d = d.Hull(expr.Analyze(row[i], nil).Result)
			l, literal := row[i].(*expr.Literal)
			if !literal {
				rises, falls = false, false
			} else if previous != nil {
				order := column.Compare(previous.Value(), l.Value())
				rises, falls = rises && order <= 0, falls && order >= 0
			}
			previous = l
		}
		if domains[c] = d; rises {
			facts = facts.WithOrdering(sortprops.Ordering{sortprops.Asc(c)})
		} else if falls {
			facts = facts.WithOrdering(sortprops.Ordering{sortprops.Desc(c)})
		}
	}
	return facts.WithDomains(domains)
}

// Derive implements [Deriver].
func (f *Filter) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	return inputs[0].WithCondition(f.Conditions...)
}

// Derive implements [Deriver].
func (p *Project) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	if definitions := p.Definitions(); len(definitions) > 0 {
		return inputs[0].WithDefinitions(definitions)
	}
	return inputs[0]
}

// Derive implements [Deriver].
func (l *Limit) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	if l.Count == 0 || l.Count == 1 {
		return inputs[0].WithKey()
	}
	return inputs[0]
}

// Derive implements [Deriver].
func (s *Sort) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	return inputs[0].Unordered().WithOrdering(s.Keys)
}

// Derive implements [Deriver].
func (t *TopK) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	facts := inputs[0].Unordered().WithOrdering(t.Keys)
	if t.Count == 1 {
		return facts.WithKey()
	}
	return facts
}

// Derive implements [Deriver]. Of the input's orderings, what the runs determine survives.
func (p *PartialSort) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	in := inputs[0]
	facts := in.Unordered().WithOrdering(in.OrderingsOf(p.Runs, p.Runs)...).WithGrouping(p.Runs...).WithOrderingWithin(p.Runs, p.Keys)
	for _, o := range in.Orderings() {
		kept := 0
		for kept < len(o) && in.Determines(p.Runs, o[kept].Expr) {
			kept++
		}
		facts = facts.WithOrdering(o[:kept])
	}
	if p.Count == 1 {
		return facts.WithKey()
	}
	return facts
}

// Derive implements [Deriver]. A literal that differs between branches is no constant.
func (u *Union) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	domains := make(map[*expr.Column]expr.Domain, len(u.Outputs))
	for i, c := range u.Outputs {
		d, widest := inputs[0].Domain(u.Sources[0][i]), expr.DomainOfType(c.Type())
		for b := 1; b < len(inputs) && d != widest; b++ {
			d = d.Hull(inputs[b].Domain(u.Sources[b][i]))
		}
		domains[c] = d
	}
	return new(sortprops.Facts).WithDomains(domains).WithOrdering(u.Order)
}

// Derive implements [Deriver].
func (d *DistinctOn) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	return inputs[0].WithKey(d.Keys...)
}
