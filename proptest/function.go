package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// FunctionOptions adjust [CheckFunction]. The zero value suits a function that has a kernel.
type FunctionOptions struct {
	// Seed chooses the random values. The same seed gives the same check.
	Seed uint64
	// Rounds is how many sets of domains and constants are tried for each example. Zero means 100.
	Rounds int
	// Semantics are those of the engine. If they name a collation, CompareText is its order.
	Semantics   expr.Semantics
	CompareText func(a, b string) int
	// Catalog has the casts that the examples need, if any.
	Catalog *expr.Catalog
	// Examples, if not nil, are checked in place of the function's own.
	Examples []expr.Binding
	// Evaluate, if not nil, computes one row in place of the kernel. It must not keep the slice.
	Evaluate func(call *expr.Call, arguments []column.Value) (column.Value, error)
}

// FunctionReport is what [CheckFunction] saw of a function that broke no law.
type FunctionReport struct {
	// Calls counts the combinations of overload, constants and domains, and Rows the evaluations.
	Calls, Rows int
	Missed      []MissedClaim
}

// MissedClaim is a property that is not declared and that no row contradicted. It is evidence,
// not proof.
type MissedClaim struct {
	// Call is the example, with the types of its arguments.
	Call     string
	Property string
}

func (m MissedClaim) String() string {
	return fmt.Sprintf("%s could perhaps be declared %s (evidence, not proof)", m.Call, m.Property)
}

// LawError reports a declared property that some rows contradict.
type LawError struct {
	Call *expr.Call
	// Domains are those of the arguments for which the property was declared.
	Domains  []expr.Domain
	Property string
	// Rows holds the arguments of the one or two rows, and Evidence says what they gave.
	Rows     [][]column.Value
	Evidence string
}

func (e *LawError) Error() string {
	return fmt.Sprintf("%s is declared %s, but %s%s", e.Call, e.Property, e.Evidence, describeSite(e.Call, e.Domains))
}

func describeSite(call *expr.Call, domains []expr.Domain) string {
	var notes []string
	for i, a := range call.Arguments() {
		if _, literal := a.(*expr.Literal); !literal {
			notes = append(notes, strings.TrimSpace(fmt.Sprintf("%s: %s %s", a, expr.TypeName(a.Type()), domains[i].Describe(a.Type()))))
		}
	}
	if zone := call.Semantics().Zone; zone != nil {
		notes = append(notes, "in "+zone.String())
	}
	if len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, "; ") + ")"
}

// CheckFunction tests every property that f declares, and all that [expr.Call.Analyze] derives from
// them, against what f computes. It tries each example over the whole of its types, exhaustively
// for those of up to 16 bits, and then with random constants and narrower domains. A false claim
// is a [*LawError].
func CheckFunction(f *expr.Function, options FunctionOptions) (FunctionReport, error) {
	examples := options.Examples
	if examples == nil && f.Examples != nil {
		examples = f.Examples()
	}
	if len(examples) == 0 {
		return FunctionReport{}, fmt.Errorf("function %q has no examples to check", f.Name)
	}
	if options.Semantics.Collation != "" && options.CompareText == nil {
		return FunctionReport{}, fmt.Errorf("the collation %q needs CompareText", options.Semantics.Collation)
	}
	options.Rounds = cmp.Or(options.Rounds, 100)
	checker := functionChecker{options: &options, function: f}
	for i, example := range examples {
		checker.choices = seeded(options.Seed, column.StringValue(f.Name).Hash()+uint64(i))
		if err := checker.checkExample(example); err != nil {
			return FunctionReport{}, err
		}
	}
	return checker.report, nil
}

// CheckCatalog is [CheckFunction] on each function. It joins the errors of all that fail.
func CheckCatalog(catalog *expr.Catalog, options FunctionOptions) (FunctionReport, error) {
	options.Catalog = cmp.Or(options.Catalog, catalog)
	var total FunctionReport
	var failures []error
	for _, f := range catalog.Functions() {
		report, err := CheckFunction(f, options)
		total = FunctionReport{total.Calls + report.Calls, total.Rows + report.Rows, append(total.Missed, report.Missed...)}
		failures = append(failures, err)
	}
	return total, errors.Join(failures...)
}

type functionChecker struct {
	sampler
	options  *FunctionOptions
	function *expr.Function
	report   FunctionReport
	// ceiling bounds the integers of a call whose output grows with them, such as repeat.
	ceiling expr.Domain
}

var queryStart = time.Date(2024, time.February, 29, 12, 0, 0, 0, time.UTC)

func (c *functionChecker) bind(b expr.Binding, now time.Time) (*subject, error) {
	call, err := expr.Binder{Catalog: c.options.Catalog, Semantics: c.options.Semantics, Now: now}.Resolve(c.function, b)
	if err != nil {
		return nil, fmt.Errorf("the example %s(%s) does not bind: %w", c.function.Name, expr.Join(b.Arguments), err)
	}
	if call.Overload().Kernel == nil && c.options.Evaluate == nil {
		return nil, fmt.Errorf("%s has no kernel; set Evaluate", call)
	}
	s := &subject{options: c.options, call: call}
	for _, a := range call.Arguments() {
		if !expr.Sortable(a.Type()) {
			return nil, fmt.Errorf("%s: cannot draw values of type %s", call, expr.TypeName(a.Type()))
		}
		s.domains = append(s.domains, expr.DomainOfType(a.Type()))
		if l, ok := a.(*expr.Literal); ok {
			s.domains[len(s.domains)-1] = c.options.Semantics.DomainOf(l)
		}
	}
	return s, nil
}

func (c *functionChecker) checkExample(example expr.Binding) (err error) {
	s, err := c.bind(example, queryStart)
	if err != nil {
		return err
	}
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%s%s panics: %v\n%s", s.call, describeSite(s.call, s.domains), problem, debug.Stack())
		}
	}()
	c.zone = zoneOf(s.call)
	if c.ceiling = (expr.Domain{}); s.growsWithIntegers() {
		c.ceiling.Max = column.IntValue(20)
	}
	if err := cmp.Or(c.checkWholeTypes(s), c.checkImmutable(example, s)); err != nil {
		return err
	}
	for range c.options.Rounds {
		c.made, c.parts = c.made[:0], c.parts[:0]
		varied, err := c.bind(c.vary(example), queryStart)
		if err != nil {
			continue
		}
		s = varied
		c.narrow(s)
		if _, err := c.test(s, slices.DeleteFunc(s.laws(), func(l law) bool { return !l.claimed }), c.axes(s, 100)); err != nil {
			return err
		}
	}
	return nil
}

// zoneOf gives the zone that a call names, or else the session's.
func zoneOf(call *expr.Call) *time.Location {
	for _, a := range call.Arguments() {
		if l, ok := a.(*expr.Literal); ok && strings.Contains(l.Value().Text(), "/") {
			if zone, err := time.LoadLocation(l.Value().Text()); err == nil {
				return zone
			}
		}
	}
	return call.Semantics().Location()
}

func (s *subject) growsWithIntegers() bool {
	kind := column.KindOf(s.call.Type())
	if kind != column.Bytes && kind != column.List {
		return false
	}
	arguments := make([]column.Value, len(s.call.Arguments()))
	for i, a := range s.call.Arguments() {
		if arguments[i] = (sampler{&choices{}, time.UTC}).ordinary(a.Type()); arrow.IsInteger(a.Type().ID()) {
			arguments[i] = column.IntValue(100)
		} else if column.KindOf(a.Type()) == column.Bytes {
			arguments[i] = column.StringValue("a")
		}
	}
	v := s.apply(arguments).value
	return len(v.Text()) >= 100 || v.List() != nil && v.List().Len() >= 100
}

// vary turns some arguments into random constants, and some constants into columns.
func (c *functionChecker) vary(example expr.Binding) expr.Binding {
	example.Arguments = slices.Clone(example.Arguments)
	for i, a := range example.Arguments {
		_, literal := a.(*expr.Literal)
		switch t := a.Type(); {
		case len(example.Arguments) == 1 || !expr.Sortable(t):
		case literal && c.percent(10):
			example.Arguments[i] = expr.NewColumn(fmt.Sprintf("x%d", i+1), t)
		case c.percent(30) && (!literal || t.ID() != arrow.STRING || c.percent(30)):
			example.Arguments[i] = expr.NewLiteral(t, c.limit(t, c.value(t)))
		}
	}
	return example
}

func (c *functionChecker) limit(t arrow.DataType, v column.Value) column.Value {
	if v.IsNull() || !arrow.IsInteger(t.ID()) {
		return v
	}
	return clamp(v, c.ceiling)
}

func (c *functionChecker) narrow(s *subject) {
	for i, a := range s.call.Arguments() {
		if _, literal := a.(*expr.Literal); literal {
			continue
		}
		d := c.domain(a.Type())
		if arrow.IsInteger(a.Type().ID()) && !c.ceiling.Contains(d.Max) {
			d.Min, d.Max, d.Step = c.limit(a.Type(), d.Min), c.ceiling.Max, 0
		}
		if c.options.CompareText != nil && a.Type().ID() == arrow.STRING {
			d.Min, d.Max = column.Value{}, column.Value{}
		}
		s.domains[i] = d
	}
	s.claimed = s.call.Analyze(s.domains)
	c.report.Calls++
}

// axes draws values for each argument, so that they make about size combinations.
func (c *functionChecker) axes(s *subject, size int) [][]column.Value {
	axes := make([][]column.Value, len(s.domains))
	var columns []int
	for i, a := range s.call.Arguments() {
		if l, ok := a.(*expr.Literal); ok {
			axes[i] = []column.Value{l.Value()}
		} else {
			columns = append(columns, i)
		}
	}
	for done, i := range shuffled(c.choices, columns) {
		t, n := s.typeOf(i), int(math.Pow(float64(size), 1/float64(len(columns)-done)))
		axes[i] = c.spread(t, s.domains[i].Intersect(wholeType(t)), max(1, min(n, 30+n/4)))
		for j, v := range axes[i] {
			axes[i][j] = c.limit(t, v)
		}
		if size < 2 {
			axes[i] = []column.Value{pick(c.choices, axes[i]...)}
		}
		size /= len(axes[i])
	}
	return axes
}

// checkWholeTypes tests an example as it stands, and notes the unclaimed laws that hold.
func (c *functionChecker) checkWholeTypes(s *subject) (err error) {
	s.claimed = s.call.Analyze(s.domains)
	c.report.Calls++
	laws := s.laws()
	for range 1 + c.options.Rounds/10 {
		if laws, err = c.test(s, laws, c.axes(s, 1000)); err != nil {
			return err
		}
	}
	for _, axes := range c.exhaustiveAxes(s) {
		if laws, err = c.test(s, laws, axes); err != nil {
			return err
		}
	}
	if pair := s.searchAdjacentFloats(c.choices, c.options.Rounds*denseRunsEachRound); pair != nil {
		if laws, err = c.test(s, laws, [][]column.Value{pair}); err != nil {
			return err
		}
	}
	for _, l := range laws {
		if !l.claimed {
			c.report.Missed = append(c.report.Missed, MissedClaim{s.call.String() + describeSite(s.call, s.domains), l.name})
		}
	}
	return nil
}

// exhaustiveAxes covers all combinations of narrow arguments if they are few enough, and otherwise
// all values of each, and all clock changes, with the others held.
func (c *functionChecker) exhaustiveAxes(s *subject) (grids [][][]column.Value) {
	together, size := c.axes(s, 1), 1
	for i, a := range s.call.Arguments() {
		if _, literal := a.(*expr.Literal); literal || !c.ceiling.Max.IsNull() {
			continue
		}
		if all := everyValue(a.Type()); all != nil {
			alone := c.axes(s, 1)
			alone[i], together[i], size = all, all, min(size*len(all), 1<<20)
			grids = append(grids, alone)
		}
		if changes := aroundClockChanges(a.Type(), c.zone); changes != nil {
			alone := c.axes(s, 1)
			alone[i], size = changes, 1<<20
			grids = append(grids, alone)
		}
	}
	if size > 1 && size <= 257*257 {
		return [][][]column.Value{together}
	}
	return grids
}

// checkImmutable computes the example in two queries that start at different times.
func (c *functionChecker) checkImmutable(example expr.Binding, s *subject) error {
	later, err := c.bind(example, queryStart.AddDate(1, 1, 1).Add(time.Hour))
	if err != nil || c.function.Volatility != expr.Immutable {
		return err
	}
	_, err = c.test(s, []law{{"immutable", true, func(g *grid) *breach {
		for row, o := range newGrid(later, g.axes).outcomes {
			if !o.same(g.outcomes[row]) {
				return &breach{[]int{row}, ", and in a later query " + g.showOutcome(o)}
			}
		}
		return nil
	}}}, c.axes(s, 10))
	return err
}

// test checks laws on one grid, and gives those that held. It is an error if a claimed one did not.
func (c *functionChecker) test(s *subject, laws []law, axes [][]column.Value) (held []law, _ error) {
	g := newGrid(s, axes)
	c.report.Rows += len(g.outcomes)
	for _, l := range laws {
		if b := l.check(g); b == nil {
			held = append(held, l)
		} else if l.claimed {
			return nil, simplestBreach(g, l, b)
		}
	}
	return held, nil
}

// simplestBreach moves the values of a breach towards plain ones for as long as the law still breaks.
func simplestBreach(g *grid, l law, b *breach) *LawError {
	rowsOf := func() (rows [][]column.Value) {
		for _, row := range b.rows {
			rows = append(rows, g.arguments(row))
		}
		return rows
	}
	try := func(axes [][]column.Value) bool {
		smaller := newGrid(g.subject, axes)
		found := l.check(smaller)
		if found != nil {
			g, b = smaller, found
		}
		return found != nil
	}
	improve := func(argument int, old column.Value) bool {
		if _, literal := g.call.Arguments()[argument].(*expr.Literal); literal || g.domains[argument].Step > 1 {
			return false
		}
		for _, v := range simpler(g.typeOf(argument), old) {
			if !g.domains[argument].Contains(v) {
				continue
			}
			axes := make([][]column.Value, len(g.axes))
			for _, row := range rowsOf() {
				for i, w := range row {
					if i == argument && identical(w, old) {
						w = v
					}
					axes[i] = append(axes[i], w)
				}
			}
			if try(axes) {
				return true
			}
		}
		return false
	}
	axes := make([][]column.Value, len(g.axes))
	for i, d := range g.domains {
		axes[i] = slices.DeleteFunc(plain(g.typeOf(i)), func(v column.Value) bool { return !d.Contains(v) })
		if len(axes[i]) == 0 || d.Step > 1 || len(g.axes[i]) == 1 || len(axes) > 4 {
			axes[i] = []column.Value{g.input(b.rows[0], i)}
		}
	}
	try(axes)
	for steps, improved := 0, true; improved && steps < 200; steps++ {
		improved = false
		for argument := range g.axes {
			for _, row := range rowsOf() {
				improved = improved || improve(argument, row[argument])
			}
		}
	}
	return &LawError{Call: g.call, Domains: g.domains, Property: l.name, Rows: rowsOf(), Evidence: g.describe(b)}
}
