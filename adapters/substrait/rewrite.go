package substrait

import (
	"errors"
	"fmt"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// ErrInvalidPlan is wrapped by the errors for a malformed plan.
var ErrInvalidPlan = errors.New("invalid Substrait plan")

// Rewriter rewrites plans. It is safe for concurrent use.
type Rewriter struct {
	// Orders has the orders of each named table, the parts of whose name are joined by dots. Each is
	// a promise that the consumer delivers the table's rows in that order, as one stream, and keeps
	// their sequence through filters, projections and limits. Nothing checks it.
	Orders map[string][]sortprops.Ordering
}

// Result is a rewritten plan, and what became of its sorts.
type Result struct {
	Plan      *pb.Plan
	Decisions []plan.Decision
}

// Rewrite gives an equivalent plan, up to the order among ties. It does not change its argument.
func (r Rewriter) Rewrite(original *pb.Plan) (Result, error) {
	if len(original.GetRelations()) == 0 {
		return Result{}, fmt.Errorf("%w: it has no relations", ErrInvalidPlan)
	}
	edited := proto.CloneOf(original)
	semantics := expr.Semantics{Overflow: expr.OverflowWraps}
	w := &rewriting{
		orders:    r.Orders,
		functions: standardFunctions(edited),
		binder:    expr.Binder{Catalog: builtin.Catalog(), Semantics: semantics},
		knowledge: plan.Knowledge{Semantics: semantics},
	}
	if edited.GetAdvancedExtensions().GetEnhancement() != nil {
		w.decline("left the plan as it is: it has an enhancement, which may change its meaning")
	} else {
		w.descend(edited)
	}
	if w.err != nil {
		return Result{}, w.err
	}
	return Result{Plan: edited, Decisions: w.decisions}, nil
}

// rewriting is the state of one call of Rewrite.
type rewriting struct {
	orders    map[string][]sortprops.Ordering
	functions map[uint32]string
	binder    expr.Binder
	knowledge plan.Knowledge
	decisions []plan.Decision
	// above describes the ancestors of the relation at hand.
	above ancestors
	// err is the first fault found.
	err error
}

// ancestors says whether there is a sort among them, and a limit below such a sort.
type ancestors struct{ sort, limitBelowSort bool }

func (w *rewriting) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *rewriting) invalid(format string, arguments ...any) {
	w.fail(fmt.Errorf("%w: %s", ErrInvalidPlan, fmt.Sprintf(format, arguments...)))
}

func (w *rewriting) decline(summary string) {
	w.decisions = append(w.decisions, plan.Decision{Rule: "substrait", Words: func() (string, []string) { return summary, nil }})
}

// descend rewrites the relations inside a message. It leaves subqueries, which a consumer may turn
// into joins that keep no order.
func (w *rewriting) descend(m proto.Message) {
	eachChild(m, func(child proto.Message) {
		switch child := child.(type) {
		case *pb.Rel:
			w.relation(child)
		case *pb.Expression:
		default:
			w.descend(child)
		}
	})
}

// eachChild visits the messages directly inside m, in a fixed sequence.
func eachChild(m proto.Message, visit func(proto.Message)) {
	message := m.ProtoReflect()
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Kind() != protoreflect.MessageKind || field.IsMap() || !message.Has(field):
		case field.IsList():
			list := message.Get(field).List()
			for j := range list.Len() {
				visit(list.Get(j).Message().Interface())
			}
		default:
			visit(message.Get(field).Message().Interface())
		}
	}
}

// hasUnknownFields reports whether m says something that this version of the schema cannot read.
func hasUnknownFields(m proto.Message) bool {
	return len(m.ProtoReflect().GetUnknown()) > 0
}
