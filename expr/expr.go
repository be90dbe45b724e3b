package expr

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Expr is an immutable expression: a [*Column], [*Literal], [*Parameter] or [*Call], or, until it
// is bound, a [*Name] or [*NamedCall].
type Expr interface {
	// Type is the canonical type of the result, or nil before binding.
	Type() arrow.DataType
	// String writes the expression as SQL.
	String() string
	// Hash is the same for expressions that are [Equal].
	Hash() uint64
	expression()
}

// Column is the identity of one column, across a whole plan. Two columns are the same only if
// their pointers are; the name is a label.
type Column struct {
	id     uint64
	name   string
	typ    arrow.DataType
	layout arrow.DataType
}

var lastColumnID atomic.Uint64

// NewColumn makes a new identity for values in the given Arrow layout. A host's own type is any
// type that [column.KindOf] calls opaque, such as an [OpaqueType].
func NewColumn(name string, layout arrow.DataType) *Column {
	return &Column{id: lastColumnID.Add(1), name: name, typ: column.Canonical(layout), layout: layout}
}

// ColumnFor makes a new identity for the values of e. A plain column keeps its layout.
func ColumnFor(name string, e Expr) *Column {
	if c, ok := e.(*Column); ok {
		return &Column{id: lastColumnID.Add(1), name: name, typ: c.typ, layout: c.layout}
	}
	return NewColumn(name, e.Type())
}

// ColumnsOf makes a new identity for each field.
func ColumnsOf(schema *arrow.Schema) []*Column {
	columns := make([]*Column, schema.NumFields())
	for i := range columns {
		field := schema.Field(i)
		columns[i] = NewColumn(field.Name, field.Type)
	}
	return columns
}

// Name is the column's label.
func (c *Column) Name() string { return c.name }

// Type is the canonical type of the column.
func (c *Column) Type() arrow.DataType { return c.typ }

// Layout is the Arrow type in which the column enters and leaves a query.
func (c *Column) Layout() arrow.DataType { return c.layout }

// Hash implements [Expr].
func (c *Column) Hash() uint64 { return mix(1, c.id) }

// Literal is a constant.
type Literal struct {
	typ     arrow.DataType
	value   column.Value
	untyped bool
}

// NewLiteral makes a constant of t's canonical type.
func NewLiteral(t arrow.DataType, value column.Value) *Literal {
	return &Literal{typ: column.Canonical(t), value: value}
}

// Null makes a null that takes any type.
func Null() *Literal { return &Literal{typ: arrow.Null, untyped: true} }

// Bool makes a boolean constant.
func Bool(b bool) *Literal { return NewLiteral(arrow.FixedWidthTypes.Boolean, column.BoolValue(b)) }

// Int makes an int32 constant or, if that is too narrow, an int64, as SQL does.
func Int(i int64) *Literal {
	if i == int64(int32(i)) {
		return NewLiteral(arrow.PrimitiveTypes.Int32, column.IntValue(i))
	}
	return NewLiteral(arrow.PrimitiveTypes.Int64, column.IntValue(i))
}

// Float makes a float64 constant.
func Float(f float64) *Literal { return NewLiteral(arrow.PrimitiveTypes.Float64, column.FloatValue(f)) }

// Text makes a quoted constant. As in SQL, it is text unless its place calls for another type,
// as which it is then read.
func Text(s string) *Literal {
	return &Literal{typ: arrow.BinaryTypes.String, value: column.StringValue(s), untyped: true}
}

// Value is the constant.
func (l *Literal) Value() column.Value { return l.value }

// Type implements [Expr].
func (l *Literal) Type() arrow.DataType { return l.typ }

// Hash implements [Expr].
func (l *Literal) Hash() uint64 { return mix(uint64(l.typ.ID()), l.value.Hash()) }

// Untyped reports whether e is a constant from [Null] or [Text], whose type its place decides.
func Untyped(e Expr) bool {
	l, ok := e.(*Literal)
	return ok && l.untyped
}

// Parameter is a value that is fixed for the whole query and unknown to the planner.
type Parameter struct {
	number int
	typ    arrow.DataType
}

// NewParameter makes the parameter $number.
func NewParameter(number int, t arrow.DataType) *Parameter {
	return &Parameter{number, column.Canonical(t)}
}

// Number is the n of $n.
func (p *Parameter) Number() int { return p.number }

// Type implements [Expr].
func (p *Parameter) Type() arrow.DataType { return p.typ }

// Hash implements [Expr].
func (p *Parameter) Hash() uint64 { return mix(2, uint64(p.number)) }

// Call applies one overload of a function to arguments of that overload's types. A [Binder] makes it.
type Call struct {
	function   *Function
	overload   *Overload
	arguments  []Expr
	semantics  Semantics
	hash       uint64
	volatility Volatility
}

// Function is the function that is called.
func (c *Call) Function() *Function { return c.function }

// Overload is what the function's Bind chose. The caller must not change it.
func (c *Call) Overload() *Overload { return c.overload }

// Arguments are the call's arguments. The caller must not change the slice.
func (c *Call) Arguments() []Expr { return c.arguments }

// Semantics are those under which the call was bound.
func (c *Call) Semantics() Semantics { return c.semantics }

// Type implements [Expr].
func (c *Call) Type() arrow.DataType { return c.overload.Result }

// Hash implements [Expr].
func (c *Call) Hash() uint64 { return c.hash }

// WithArguments gives the same overload on other arguments of the same types. An argument that
// was a literal must keep its value.
func (c *Call) WithArguments(arguments []Expr) *Call {
	return newCall(c.function, c.overload, arguments, c.semantics)
}

func newCall(f *Function, o *Overload, arguments []Expr, s Semantics) *Call {
	c := &Call{function: f, overload: o, arguments: arguments, semantics: s, volatility: f.Volatility}
	c.hash = mix(column.StringValue(f.Name).Hash(), uint64(o.Result.ID()))
	for _, a := range arguments {
		c.hash = mix(c.hash, a.Hash())
		c.volatility = min(c.volatility, VolatilityOf(a))
	}
	return c
}

// SameOperation reports whether two calls compute the same thing of arguments that are the same.
func (c *Call) SameOperation(d *Call) bool {
	return c.function == d.function && len(c.arguments) == len(d.arguments) &&
		(c.overload == d.overload || c.semantics == d.semantics && c.overload.Variant == d.overload.Variant &&
			column.SameType(c.Type(), d.Type()))
}

// Equal reports whether a and b have the same structure. Two volatile calls may be Equal and
// still give different values.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	if a.Hash() != b.Hash() {
		return false
	}
	switch a := a.(type) {
	case *Literal:
		b, ok := b.(*Literal)
		return ok && column.SameType(a.typ, b.typ) && a.value.Identical(b.value)
	case *Parameter:
		b, ok := b.(*Parameter)
		return ok && a.number == b.number && column.SameType(a.typ, b.typ)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.SameOperation(b) && allEqual(a.arguments, b.arguments)
	case *Name:
		b, ok := b.(*Name)
		return ok && *a == *b
	case *NamedCall:
		b, ok := b.(*NamedCall)
		return ok && a.name == b.name && arrow.TypeEqual(a.target, b.target) && allEqual(a.arguments, b.arguments)
	}
	return false
}

func allEqual(a, b []Expr) bool {
	for i := range a {
		if len(a) != len(b) || !Equal(a[i], b[i]) {
			return false
		}
	}
	return len(a) == len(b)
}

func mix(a, b uint64) uint64 {
	h := (a*0x9e3779b97f4a7c15 ^ b) * 0xd6e8feb86659fd93
	return h ^ h>>32
}

func (*Column) expression()    {}
func (*Literal) expression()   {}
func (*Parameter) expression() {}
func (*Call) expression()      {}
func (*Name) expression()      {}
func (*NamedCall) expression() {}
