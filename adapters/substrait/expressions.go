package substrait

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"github.com/sortless/sortless/expr"
)

// standardFunctions names, by anchor, the functions of Substrait's own extensions, and those of
// DataFusion, which names no extension.
func standardFunctions(p *pb.Plan) map[uint32]string {
	urns := map[uint32]string{}
	for _, u := range p.GetExtensionUrns() {
		urns[u.GetExtensionUrnAnchor()] = u.GetUrn()
	}
	names := map[uint32]string{}
	for _, declaration := range p.GetExtensions() {
		f := declaration.GetExtensionFunction()
		urn := urns[f.GetExtensionUrnReference()]
		if f != nil && (strings.HasPrefix(urn, "extension:io.substrait:") || urn == "" && p.GetVersion().GetProducer() == "datafusion") {
			names[f.GetFunctionAnchor()], _, _ = strings.Cut(f.GetName(), ":")
		}
	}
	return names
}

// mayReorder reports whether an expression holds a window function or a subquery, for which a
// consumer sorts or joins, or something unreadable.
func mayReorder(m proto.Message) bool {
	switch m.(type) {
	case *pb.Expression_WindowFunction, *pb.Expression_Subquery:
		return true
	}
	found := hasUnknownFields(m)
	eachChild(m, func(child proto.Message) { found = found || mayReorder(child) })
	return found
}

// expression translates e. Whatever is not surely understood becomes a volatile call.
func (w *rewriting) expression(e *pb.Expression, in *rows) expr.Expr {
	var known expr.Expr
	switch e := e.GetRexType().(type) {
	case *pb.Expression_Literal_:
		known = literal(e.Literal)
	case *pb.Expression_Selection:
		known = w.field(e.Selection, in)
	case *pb.Expression_Cast_:
		known = w.cast(e.Cast, in)
	case *pb.Expression_ScalarFunction_:
		known = w.call(e.ScalarFunction, in)
	}
	if known == nil {
		return w.unknown(opaque)
	}
	return known
}

func (w *rewriting) condition(e *pb.Expression, in *rows) expr.Expr {
	if known := w.expression(e, in); known.Type().ID() == arrow.BOOL {
		return known
	}
	return w.unknown(arrow.FixedWidthTypes.Boolean)
}

func (w *rewriting) unknown(t arrow.DataType) expr.Expr {
	f := expr.Define("unknown", expr.Overload{Result: t})
	f.Volatility = expr.Volatile
	call, err := w.binder.Resolve(f, expr.Binding{})
	if err != nil {
		w.fail(err)
		return expr.Bool(true)
	}
	return call
}

func (w *rewriting) field(r *pb.Expression_FieldReference, in *rows) expr.Expr {
	field := r.GetDirectReference().GetStructField()
	// Older producers leave the root out.
	if field == nil || field.GetChild() != nil || r.GetRootType() != nil && r.GetRootReference() == nil {
		return nil
	}
	if picked := w.pick(in, field.GetField()); picked != nil {
		return picked.fields[0]
	}
	return nil
}

// cast knows the casts that cannot fail: to a wider integer, and from a timestamp to its date.
func (w *rewriting) cast(c *pb.Expression_Cast, in *rows) expr.Expr {
	input := w.expression(c.GetInput(), in)
	from := input.Type()
	to, _ := arrowType(c.GetType())
	widens := isInteger(from) && isInteger(to) && from.(arrow.FixedWidthDataType).BitWidth() <= to.(arrow.FixedWidthDataType).BitWidth()
	if widens || from.ID() == arrow.TIMESTAMP && to.ID() == arrow.DATE32 {
		if cast, err := w.binder.Cast(input, to); err == nil {
			return cast
		}
	}
	return nil
}

func (w *rewriting) call(f *pb.Expression_ScalarFunction, in *rows) expr.Expr {
	name := w.functions[f.GetFunctionReference()]
	translate := w.expression
	if name == "and" || name == "or" || name == "not" {
		translate = w.condition
	}
	var arguments []expr.Expr
	for _, argument := range f.GetArguments() {
		arguments = append(arguments, translate(argument.GetValue(), in))
	}
	if len(arguments) == 0 || len(f.GetOptions()) > 0 {
		return nil
	}
	ours, result := counterpart(name, arguments)
	if ours == "" {
		return nil
	}
	if stated, _ := arrowType(f.GetOutputType()); f.GetOutputType() != nil && !arrow.TypeEqual(stated, result) {
		return nil
	}
	binder := w.binder
	if ours == "date_trunc" { // it could overflow only outside the years that a consumer supports
		binder.Semantics.Overflow = expr.OverflowFails
	}
	call, err := binder.Call(ours, arguments...)
	if err != nil || !arrow.TypeEqual(call.Type(), result) {
		return nil
	}
	return call
}

// counterpart gives the name of our function that means the same on these arguments, if there is
// one, and the type that its result must have.
func counterpart(name string, arguments []expr.Expr) (string, arrow.DataType) {
	first, last := arguments[0].Type(), arguments[len(arguments)-1].Type()
	alike := len(arguments) == 2 && first != opaque && arrow.TypeEqual(first, last)
	switch name {
	case "and", "or", "not", "is_null", "is_not_null":
		return name, arrow.FixedWidthTypes.Boolean
	case "equal", "not_equal", "lt", "lte", "gt", "gte":
		if alike || len(arguments) == 2 && isInteger(first) && isInteger(last) {
			return operators[name], arrow.FixedWidthTypes.Boolean
		}
	case "add", "subtract", "multiply", "divide", "modulus":
		if alike && isInteger(first) {
			return operators[name], first
		}
	case "negate":
		if len(arguments) == 1 && isInteger(first) {
			return "-", first
		}
	case "date_trunc":
		unit, ok := arguments[0].(*expr.Literal)
		if ok && len(arguments) == 2 && last.ID() == arrow.TIMESTAMP && slices.Contains(units, strings.ToLower(unit.String())) {
			return name, last
		}
	}
	return "", nil
}

var operators = map[string]string{
	"equal": "=", "not_equal": "<>", "lt": "<", "lte": "<=", "gt": ">", "gte": ">=",
	"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "modulus": "%",
}

// units are written as SQL. DataFusion rounds finer ones toward 1970, not down.
var units = []string{"'second'", "'minute'", "'hour'", "'day'", "'week'", "'month'", "'quarter'", "'year'"}
