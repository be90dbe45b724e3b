package proptest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// ProverOptions adjust [CheckProver].
type ProverOptions struct {
	Seed uint64
	// Cases is the number of random sets of facts. Zero means 2,000.
	Cases int
	// Functions join the built-in ones in the keys.
	Functions []*expr.Function
}

// ProverReport counts the orderings that [CheckProver] asked about.
type ProverReport struct {
	Asked, Proved int
	// Unproved counts those that were not proved and held in every draw of rows, and Kinds splits
	// that by the outermost function of the first key that lacked a proof. Some do not follow from
	// the facts, and only want rarer rows.
	Unproved int
	Kinds    map[string]UnprovedKind
}

// UnprovedKind is a count of orderings, and the shortest of them.
type UnprovedKind struct {
	Count   int
	Example string
}

// CheckProver draws random facts, asks the prover about orderings, groupings, dependencies and
// ranges of random expressions, and holds each answer against many sets of rows that have the facts.
func CheckProver(ctx context.Context, options ProverOptions) (ProverReport, error) {
	report, world := ProverReport{Kinds: map[string]UnprovedKind{}}, newWorld(options.Functions)
	for number := range cmp.Or(options.Cases, 2000) {
		err := search(ctx, options.Seed, number, func(c *choices, first bool) error {
			if first {
				return checkProofs(world.generator(ctx, c), &report)
			}
			return checkProofs(world.generator(ctx, c), &ProverReport{Kinds: map[string]UnprovedKind{}})
		})
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

// The numbers of draws of rows that test a proof, and that an unproved ordering must survive.
const (
	drawsForProof = 3
	drawsForDoubt = 30
)

func checkProofs(g *generator, report *ProverReport) error {
	g.mostRows = 16
	d := g.design(nil)
	stated := &Data{columns: d.columns, domains: map[*expr.Column]expr.Domain{}}
	for i, c := range d.columns {
		d.pools[i].domain.NotNull = !slices.ContainsFunc(d.pools[i].values, column.Value.IsNull)
		stated.domains[c] = d.pools[i].domain
	}
	d.state(stated)
	rows := &relation{columns: d.columns, rows: g.table(d).partitions[0]}
	var conditions []expr.Expr
	g.repeat(30, 2, func() { conditions = append(conditions, g.condition(rows)) })
	facts := stated.Facts(d.columns).WithCondition(conditions...).WithSemantics(g.binder.Semantics)
	questions := mapped(upTo(4), func(int) sortprops.Ordering { return g.withParameters(g.ordering(rows, d.orderings)) })
	proofs := mapped(questions, facts.Prove)
	doubts := slices.DeleteFunc(slices.Clone(proofs), sortprops.Proof.Holds)
	report.Asked, report.Proved = report.Asked+len(proofs), report.Proved+len(proofs)-len(doubts)
	tested := make(map[*sortprops.Key]int)
	for draw := 0; draw < drawsForProof || draw < drawsForDoubt && len(doubts) > 0; draw++ {
		rows.rows = slices.DeleteFunc(rows.rows, func(row Row) bool {
			s := &step{interpreter: g.interpreter.aside()}
			return !s.passes(conditions, d.columns, row) || s.failure != nil
		})
		a := g.interpreter.audit(facts, rows)
		var err error
		for _, p := range proofs {
			err = cmp.Or(err, a.ordered(nil, p.Required[:p.Satisfied]))
		}
		if draw < drawsForProof {
			err = cmp.Or(err, a.all(g.choices, questions[draw].Exprs()))
		}
		if stated.partitions = [][]Row{rows.rows}; err != nil {
			return fmt.Errorf("%w\n%s\nwhere: %s\nparameters: %v\ntime zone: %s", err, stated, expr.Join(conditions), g.interpreter.parameters, g.zone)
		}
		doubts = slices.DeleteFunc(doubts, func(p sortprops.Proof) bool {
			if _, known := a.evaluate(p.Required.Exprs(), rows); known && len(rows.rows) > 2 {
				tested[&p.Required[0]]++
			}
			return a.meets(rows, sortprops.Requirement{Ordered: p.Required}) != nil
		})
		for i, p := range d.pools {
			if p.domain.Step < 2 && !p.domain.NoOrdinary {
				d.pools[i].values = g.spread(d.columns[i].Type(), p.domain, g.between(2, 8))
			}
		}
		rows.rows = g.table(d).partitions[0]
	}
	for _, p := range doubts {
		if tested[&p.Required[0]] >= drawsForDoubt/2 {
			report.note(p)
		}
	}
	return nil
}

// withParameters hides some constant arguments from the prover.
func (g *generator) withParameters(o sortprops.Ordering) sortprops.Ordering {
	return o.Map(func(e expr.Expr) expr.Expr {
		call, ok := e.(*expr.Call)
		if !ok || !call.Function().Operator || !g.percent(5) {
			return e
		}
		hidden, err := g.binder.Resolve(call.Function(), expr.Binding{Arguments: mapped(call.Arguments(), func(a expr.Expr) expr.Expr {
			if l, ok := a.(*expr.Literal); ok {
				g.interpreter.parameters[len(g.interpreter.parameters)+1] = l.Value()
				return expr.NewParameter(len(g.interpreter.parameters), l.Type())
			}
			return a
		})})
		if err != nil {
			return e
		}
		return hidden
	})
}

func (r *ProverReport) note(p sortprops.Proof) {
	name := "a column"
	if call, ok := p.Required[p.Satisfied].Expr.(*expr.Call); ok {
		name = call.Function().Name
	}
	if p.Satisfied > 0 {
		name += ", as a later key"
	}
	kind, example := r.Kinds[name], fmt.Sprintf("%s: %s", p.Required[:p.Satisfied+1], p.Missing())
	if kind.Count++; kind.Count == 1 || len(example) < len(kind.Example) {
		kind.Example = example
	}
	r.Unproved, r.Kinds[name] = r.Unproved+1, kind
}
