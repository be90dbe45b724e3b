package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// Reusable is a plan that a host may cache. It is right for as long as its assumptions hold, the
// tables keep their schemas and partitions, and the engine keeps its [expr.Semantics]. The zone
// matters only if it is among the assumptions.
type Reusable struct {
	Result
	Assumptions []Assumption
}

// Assumption is one thing on which a plan rests: a fact of a table, a promise about a parameter,
// or the session's zone.
type Assumption struct {
	// Text says it in words.
	Text string
	// Table is the name of the scan whose fact it is, or empty.
	Table string
	// Parameter is the number of the parameter whose value must lie in Domain, or zero.
	Parameter int
	Domain    expr.Domain
	// Zone is the name of the session's zone, or empty.
	Zone string
	// Decisions are the positions of those that rest on it.
	Decisions []int
}

// OptimizeForReuse is [Optimize] for a plan that will run more than once. It folds no call that is
// only stable, such as now(), and reports what the plan assumes. It finds that by withholding each
// stated fact in turn, so it covers a host's own rules, and costs one optimization for each fact.
// The plan that it returns was made from the reported assumptions alone.
func OptimizeForReuse(root plan.Node, options Options) (Reusable, error) {
	options.reusable = true
	if err := (&plan.Knowledge{Semantics: options.Semantics, Parameters: options.Parameters}).Validate(root); err != nil {
		return Reusable{}, err
	}
	t := newTrial(root, options)
	result, err := t.optimize()
	if err != nil {
		return Reusable{}, err
	}
	for i := range t.candidates {
		t.withheld[i] = true
		if other, err := t.optimize(); err == nil && other.tree() == result.tree() {
			result = other
		} else {
			t.withheld[i] = false
		}
	}
	reusable := Reusable{Result: result}
	for i, a := range t.candidates {
		if t.withheld[i] {
			continue
		}
		t.withheld[i] = true
		other, _ := t.optimize() // Without a fact that the input plan needs, no decision is left.
		t.withheld[i], a.Decisions = false, changesMissingFrom(result, other)
		reusable.Assumptions = append(reusable.Assumptions, a)
	}
	if mentionsZone(root) {
		zone := options.Semantics.Location().String()
		reusable.Assumptions = append(reusable.Assumptions,
			Assumption{Text: "the time zone is " + zone, Zone: zone, Decisions: changesMissingFrom(result, Result{})})
	}
	reusable.Plan = mapScans(result.Plan, func(s plan.Snapshot) plan.Snapshot {
		if partial, ok := s.(*withholding); ok {
			return partial.Snapshot
		}
		return s
	})
	return reusable, nil
}

// trial optimizes one plan with some of its facts withheld.
type trial struct {
	root       plan.Node
	options    Options
	candidates []Assumption
	withheld   []bool
}

func newTrial(root plan.Node, options Options) *trial {
	t := &trial{options: options}
	var scans []*plan.Scan
	parameters := map[int]expr.Expr{}
	plan.Walk(root, func(n plan.Node) {
		if s, ok := n.(*plan.Scan); ok {
			scans = append(scans, s)
		}
		eachPart(n, func(e expr.Expr) {
			if p, ok := e.(*expr.Parameter); ok {
				parameters[p.Number()] = p
			}
		})
	})
	t.root = mapScans(root, func(snapshot plan.Snapshot) plan.Snapshot {
		s, first := scans[0], len(t.candidates)
		scans = scans[1:]
		for _, statement := range snapshot.Facts(s.All).Statements(s.All) {
			t.candidates = append(t.candidates, Assumption{Text: statement.Text, Table: s.Request.Table})
		}
		return &withholding{snapshot, t, first}
	})
	for _, number := range slices.Sorted(maps.Keys(parameters)) {
		p := parameters[number]
		for _, d := range sortprops.DomainParts(options.Parameters[number], p) {
			t.candidates = append(t.candidates, Assumption{Text: fmt.Sprintf("%s is %s", p, d.Describe(p.Type())), Parameter: number, Domain: d})
		}
	}
	t.withheld = make([]bool, len(t.candidates))
	return t
}

func (t *trial) optimize() (Result, error) {
	options := t.options
	options.Parameters = map[int]expr.Domain{}
	for i, a := range t.candidates {
		if a.Parameter != 0 && !t.withheld[i] {
			options.Parameters[a.Parameter] = options.Parameters[a.Parameter].Intersect(a.Domain)
		}
	}
	return Optimize(t.root, options)
}

// withholding is a snapshot that states only the facts that its trial allows.
type withholding struct {
	plan.Snapshot
	trial *trial
	first int
}

func (w *withholding) Facts(columns []*expr.Column) (facts *sortprops.Facts) {
	for i, statement := range w.Snapshot.Facts(columns).Statements(columns) {
		if !w.trial.withheld[w.first+i] {
			facts = facts.And(statement.Facts)
		}
	}
	return facts
}

// mapScans replaces each scan's snapshot, in the sequence of [plan.Walk].
func mapScans(n plan.Node, f func(plan.Snapshot) plan.Snapshot) plan.Node {
	if s, ok := n.(*plan.Scan); ok {
		changed := *s
		changed.Snapshot = f(s.Snapshot)
		return &changed
	}
	return plan.MapInputs(n, func(_ int, input plan.Node) plan.Node { return mapScans(input, f) })
}

func changesMissingFrom(r, other Result) (positions []int) {
	made := map[string]int{}
	for _, d := range other.Decisions {
		summary, _ := d.Words()
		made[summary]++
	}
	for i, d := range r.Decisions {
		summary, _ := d.Words()
		if made[summary]--; d.Changed && made[summary] < 0 {
			positions = append(positions, i)
		}
	}
	return positions
}

func eachPart(n plan.Node, visit func(expr.Expr)) {
	for _, e := range n.Expressions() {
		expr.Walk(e, func(e expr.Expr) bool { visit(e); return true })
	}
}

// mentionsZone reports whether the session's zone may have gone into any call or literal.
func mentionsZone(root plan.Node) (found bool) {
	zoned := func(e expr.Expr) bool {
		t, ok := e.Type().(*arrow.TimestampType)
		return ok && t.TimeZone != ""
	}
	plan.Walk(root, func(n plan.Node) {
		eachPart(n, func(e expr.Expr) {
			switch e := e.(type) {
			case *expr.Literal:
				found = found || zoned(e)
			case *expr.Call:
				found = found || zoned(e) || slices.ContainsFunc(e.Arguments(), zoned)
			}
		})
	})
	return found
}
