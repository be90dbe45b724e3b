package proptest

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

var (
	primitive, fixed = arrow.PrimitiveTypes, arrow.FixedWidthTypes
	textType         = arrow.BinaryTypes.String

	commonLayouts = []arrow.DataType{
		primitive.Int32, primitive.Int32, primitive.Int64, primitive.Float64, primitive.Float64, textType, fixed.Date32,
		&arrow.TimestampType{Unit: arrow.Microsecond}, fixed.Timestamp_us,
	}
	rareLayouts = []arrow.DataType{
		primitive.Int8, primitive.Int16, primitive.Uint8, primitive.Uint16, primitive.Uint32, primitive.Uint64, primitive.Float32,
		fixed.Boolean, fixed.Date64, fixed.Time32s, fixed.Time64us, fixed.Time64ns, fixed.Duration_s, fixed.Duration_us,
		fixed.MonthDayNanoInterval, fixed.Timestamp_ns, fixed.Timestamp_ms, &arrow.TimestampType{Unit: arrow.Second},
		&arrow.Decimal128Type{Precision: 10, Scale: 2}, &arrow.Decimal128Type{Precision: 38, Scale: 12}, &arrow.Decimal64Type{Precision: 10, Scale: 2},
		arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView, arrow.BinaryTypes.BinaryView,
		&arrow.DictionaryType{IndexType: primitive.Int32, ValueType: textType},
		arrow.ListOf(primitive.Int32), arrow.ListOf(primitive.Float64), arrow.LargeListOf(textType),
	}
)

// pool is some values of a type. The columns of a case share a few pools, so that rows tie and join.
type pool struct {
	layout arrow.DataType
	domain expr.Domain
	values []column.Value
}

func (g *generator) pool() pool {
	if len(g.pools) > 0 && !g.percent(100/(len(g.pools)+1)) {
		return pick(g.choices, g.pools...)
	}
	p := pool{layout: pick(g.choices, commonLayouts...)}
	if g.percent(30) {
		p.layout = pick(g.choices, rareLayouts...)
	}
	t := column.Canonical(p.layout)
	switch p.domain = wholeType(t); {
	case expr.IsNumeric(t) && !g.percent(55):
		low, high := int64(-pick(g.choices, 0, 0, 3, 30)), int64(pick(g.choices, 3, 9, 12, 120))
		p.domain = p.domain.Intersect(expr.Domain{Min: number(t, low), Max: number(t, high), NotNaN: !g.percent(30)})
	case g.percent(50):
		p.domain = g.domain(t)
	}
	p.domain.NotNull = false
	p.values = g.spread(t, p.domain, g.between(2, 7)*max(1, g.mostRows/24))
	g.pools = append(g.pools, p)
	return p
}

func number(t arrow.DataType, n int64) column.Value {
	if arrow.IsFloating(t.ID()) {
		return column.FloatValue(float64(n))
	}
	return column.IntValue(n)
}

// design is what tables that are alike have in common.
type design struct {
	columns   []*expr.Column
	pools     []pool
	orderings []sortprops.Ordering // on columns that no two of them share
	// groupedOnly lets the first ordering's groups come in any sequence.
	groupedOnly bool
	key         []int
	twins       [][2]int
}

func (g *generator) name() string {
	g.names++
	name := string(rune('a' + (g.names-1)%26))
	if g.names > 26 {
		name += strconv.Itoa((g.names - 1) / 26)
	}
	return name
}

func (g *generator) direction(e expr.Expr) sortprops.Key {
	shape := pick(g.choices, 0, 0, 0, 0, 3, 3, 1, 2)
	return sortprops.Key{Expr: e, Descending: shape&1 != 0, NullsFirst: shape&2 != 0}
}

// design draws a design. If like is not nil, its first two columns take after those of like.
func (g *generator) design(like *design) *design {
	d := &design{}
	add := func() {
		p := g.pool()
		if i := len(d.pools); like != nil && i < min(2, len(like.pools)) {
			p = like.pools[i]
		}
		if len(p.values) > 1 && !g.percent(45) {
			p.values = p.values[:len(p.values)-1]
		}
		d.columns, d.pools = append(d.columns, expr.NewColumn(g.name(), p.layout)), append(d.pools, p)
	}
	add()
	g.repeat(80, 4, add)
	free := d.columns
	g.repeat(85, 2, func() {
		n := min(len(free), pick(g.choices, 1, 2, 2, 3))
		if n > 0 {
			d.orderings, free = append(d.orderings, mapped(free[:n], func(c *expr.Column) sortprops.Key { return g.direction(c) })), free[n:]
		}
	})
	if like != nil && len(like.orderings) > 0 && len(d.orderings) > 0 && !g.percent(25) {
		for i, k := range like.orderings[0][:min(len(like.orderings[0]), len(d.orderings[0]))] {
			d.orderings[0][i] = k.On(d.orderings[0][i].Expr)
		}
	}
	if d.groupedOnly = g.percent(8); len(d.orderings) > 0 && g.percent(8) {
		first := &d.orderings[0][0]
		if e := g.transform(&relation{columns: []*expr.Column{first.Expr.(*expr.Column)}}, first.Expr); expr.VolatilityOf(e) == expr.Immutable {
			first.Expr = e
		}
	}
	if g.percent(30) {
		d.key = pick(g.choices, upTo(len(d.columns)), shuffled(g.choices, upTo(len(d.columns))))[:min(len(d.columns), g.between(1, 2))]
	}
	if g.percent(10) {
		i := g.below(len(d.columns))
		d.twins = append(d.twins, [2]int{i, len(d.columns)})
		d.columns, d.pools = append(d.columns, expr.NewColumn(g.name(), d.pools[i].layout)), append(d.pools, d.pools[i])
	}
	return d
}

// table draws rows for a design, and states some of what is true of them.
func (g *generator) table(d *design) *Data {
	data := &Data{columns: d.columns, domains: map[*expr.Column]expr.Domain{}}
	data.schema = arrow.NewSchema(mapped(d.columns, func(c *expr.Column) arrow.Field {
		return arrow.Field{Name: c.Name(), Type: c.Layout(), Nullable: true}
	}), nil)
	var all []Row
	for range pick(g.choices, 1, 1, 1, 1, 1, 1, 2, 3) {
		rows := slices.DeleteFunc(g.arranged(d), func(row Row) bool {
			repeated := d.key != nil && slices.ContainsFunc(all, func(other Row) bool {
				return !slices.ContainsFunc(d.key, func(i int) bool { return column.Compare(row[i], other[i]) != 0 })
			})
			if !repeated {
				all = append(all, row)
			}
			return repeated
		})
		data.partitions = append(data.partitions, rows)
	}
	d.state(data)
	for i, c := range d.columns {
		g.describeValues(data, c, d.pools[i], mapped(all, func(row Row) column.Value { return row[i] }))
	}
	data.cuts = []int{pick(g.choices, 4096, 1, 2, 3), pick(g.choices, 4096, 0, 1, 2, 5)}
	data.estimate = pick(g.choices, int64(len(all)), int64(len(all)), int64(len(all)), 0, 1_000_001)
	data.batchesInSplit, data.forwards, data.honest = g.between(1, 3), g.percent(15), g.percent(25)
	return data
}

// state gives data the facts that all tables of the design have.
func (d *design) state(data *Data) {
	if data.orderings = d.orderings; d.groupedOnly && len(d.orderings) > 0 {
		data.groupings, data.orderings = [][]expr.Expr{d.orderings[0].Exprs()}, d.orderings[1:]
	}
	if d.key != nil {
		data.keys = [][]expr.Expr{mapped(d.key, func(i int) expr.Expr { return d.columns[i] })}
	}
	for _, twin := range d.twins {
		data.equalities = append(data.equalities, [2]*expr.Column{d.columns[twin[0]], d.columns[twin[1]]})
	}
}

// arranged draws the rows of one partition, and sorts the columns of each ordering on their own.
func (g *generator) arranged(d *design) []Row {
	r := &relation{columns: d.columns}
	var keys []expr.Expr
	for _, o := range d.orderings {
		keys = append(keys, o.Exprs()...)
	}
	draw := func() {
		row := mapped(d.pools, func(p pool) column.Value { return pick(g.choices, p.values...) })
		if _, known := g.interpreter.evaluate(keys, &relation{columns: d.columns, rows: []Row{row}}); known {
			r.rows = append(r.rows, row)
		}
	}
	for range g.mostRows / 90 * g.below(90) {
		draw()
	}
	g.repeat(95, 14, draw)
	for number, o := range d.orderings {
		keys, _ := g.interpreter.evaluate(o.Exprs(), r)
		sequence := upTo(len(keys))
		slices.SortStableFunc(sequence, func(a, b int) int { return compareByKeys(o, keys[a], keys[b]) })
		if number == 0 && d.groupedOnly {
			sequence = slices.Concat(scrambled(split(sequence, equalIn(keys)))...)
		}
		before := mapped(r.rows, slices.Clone[Row])
		for _, e := range o.Exprs() {
			expr.EachColumn(e, func(c *expr.Column) {
				for i, field := 0, slices.Index(d.columns, c); i < len(sequence); i++ {
					r.rows[i][field] = before[sequence[i]][field]
				}
			})
		}
	}
	for _, twin := range d.twins {
		for _, row := range r.rows {
			if row[twin[1]] = row[twin[0]]; g.percent(50) {
				row[twin[1]] = canonical(row[twin[0]])
			}
		}
	}
	return r.rows
}

func (g *generator) describeValues(data *Data, c *expr.Column, p pool, values []column.Value) {
	tight := expr.Domain{NotNull: true, NotNaN: true, NoOrdinary: true}
	for _, v := range values {
		tight = tight.Hull(expr.DomainOfValue(v))
	}
	switch g.below(5) {
	case 0:
	case 1:
		data.domains[c] = expr.Domain{NotNull: tight.NotNull, NotNaN: tight.NotNaN}
	case 2:
		p.domain.NotNull = tight.NotNull
		data.domains[c] = p.domain
	default:
		data.domains[c] = tight
	}
	if !slices.ContainsFunc(values, func(v column.Value) bool { return column.Compare(v, values[0]) != 0 }) && g.percent(50) {
		data.constants = append(data.constants, c)
	}
}
