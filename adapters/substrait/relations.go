package substrait

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/proto"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// rows is the output of a relation that is understood. Nil stands for any other, of which not even
// the fields are known.
type rows struct {
	node plan.Node
	// fields has a column of node for each position. A column may repeat.
	fields []*expr.Column
}

// operator is what all relations have.
type operator interface {
	proto.Message
	GetCommon() *pb.RelCommon
	GetAdvancedExtension() *extensions.AdvancedExtension
}

// relation rewrites the sorts in rel, in place, and describes its output.
func (w *rewriting) relation(rel *pb.Rel) *rows {
	above := w.above
	defer func() { w.above = above }()
	w.above.limitBelowSort = above.limitBelowSort || above.sort && rel.GetFetch() != nil
	w.above.sort = above.sort || rel.GetSort() != nil

	switch r := rel.GetRelType().(type) {
	case *pb.Rel_Read:
		if !isPlain(r.Read) {
			return nil
		}
		return w.emit(r.Read, w.read(r.Read))
	case *pb.Rel_Filter:
		return w.unary(r.Filter, r.Filter.GetInput(), func(in *rows) *rows { return w.filter(r.Filter, in) })
	case *pb.Rel_Project:
		return w.unary(r.Project, r.Project.GetInput(), func(in *rows) *rows { return w.project(r.Project, in) })
	case *pb.Rel_Fetch:
		return w.unary(r.Fetch, r.Fetch.GetInput(), func(in *rows) *rows { return fetch(r.Fetch, in) })
	case *pb.Rel_Sort:
		return w.unary(r.Sort, r.Sort.GetInput(), func(in *rows) *rows { return w.sort(rel, in) })
	}
	w.descend(rel)
	return nil
}

func (w *rewriting) unary(op operator, input *pb.Rel, describe func(*rows) *rows) *rows {
	if input == nil {
		w.invalid("a %s has no input", op.ProtoReflect().Descriptor().Name())
		return nil
	}
	if in := w.relation(input); in != nil && isPlain(op) {
		return w.emit(op, describe(in))
	}
	if _, ok := op.(*pb.SortRel); ok {
		w.decline("left a sort: it has an extension, or stands above a join, aggregate, window or other operator that is not analyzed")
	}
	return nil
}

// isPlain reports whether nothing alters the standard meaning of an operator.
func isPlain(op operator) bool {
	return !hasUnknownFields(op) && !hasUnknownFields(op.GetCommon()) &&
		op.GetAdvancedExtension() == nil && op.GetCommon().GetAdvancedExtension() == nil
}

func (w *rewriting) emit(op operator, direct *rows) *rows {
	emit := op.GetCommon().GetEmit()
	if direct == nil || emit == nil {
		return direct
	}
	return w.pick(direct, emit.GetOutputMapping()...)
}

func (w *rewriting) pick(from *rows, positions ...int32) *rows {
	picked := &rows{node: from.node}
	for _, i := range positions {
		if i < 0 || int(i) >= len(from.fields) {
			w.invalid("it refers to field %d of a relation that has %d", i, len(from.fields))
			return nil
		}
		picked.fields = append(picked.fields, from.fields[i])
	}
	return picked
}

// read takes no facts from the filter of a ReadRel, which some consumers ignore.
func (w *rewriting) read(r *pb.ReadRel) *rows {
	if r.GetBaseSchema() == nil {
		return nil
	}
	var fields []arrow.Field
	names := r.GetBaseSchema().GetNames()
	for _, t := range r.GetBaseSchema().GetStruct().GetTypes() {
		width := 1 + nestedNames(t)
		if width > len(names) {
			w.invalid("a schema has fewer names than fields")
			return nil
		}
		layout, nullable := arrowType(t)
		fields = append(fields, arrow.Field{Name: names[0], Type: layout, Nullable: nullable})
		names = names[width:]
	}
	if len(names) > 0 {
		return nil
	}
	name := strings.Join(r.GetNamedTable().GetNames(), ".")
	declaration := plan.Declaration{Schema: arrow.NewSchema(fields, nil), Binder: w.binder}
	if name != "" {
		declaration.Orderings = w.orders[name]
	}
	table, err := plan.Declare(declaration)
	if err != nil {
		w.fail(fmt.Errorf("the order of %s: %w", name, err))
		return nil
	}
	scan := plan.NewScan(name, table)
	all := &rows{scan, scan.Columns()}
	if r.GetProjection() == nil {
		return all
	}
	var positions []int32
	for _, item := range r.GetProjection().GetSelect().GetStructItems() {
		if item.GetChild() != nil {
			return nil
		}
		positions = append(positions, item.GetField())
	}
	if !slices.IsSorted(positions) { // consumers differ on whether a mask reorders
		return nil
	}
	return w.pick(all, positions...)
}

// nestedNames counts the names that a schema lists for the fields inside a type.
func nestedNames(t *pb.Type) int {
	switch {
	case t.GetList() != nil:
		return nestedNames(t.GetList().GetType())
	case t.GetMap() != nil:
		return nestedNames(t.GetMap().GetKey()) + nestedNames(t.GetMap().GetValue())
	}
	count := 0
	for _, field := range t.GetStruct().GetTypes() {
		count += 1 + nestedNames(field)
	}
	return count
}

func (w *rewriting) filter(r *pb.FilterRel, in *rows) *rows {
	if mayReorder(r.GetCondition()) {
		return nil
	}
	return &rows{plan.NewFilter(in.node, w.condition(r.GetCondition(), in)), in.fields}
}

func (w *rewriting) project(r *pb.ProjectRel, in *rows) *rows {
	node := plan.Keep(in.node, slices.Clone(in.node.Columns()))
	fields := slices.Clone(in.fields)
	for _, e := range r.GetExpressions() {
		if mayReorder(e) {
			return nil
		}
		value := w.expression(e, in)
		output, ok := value.(*expr.Column)
		if !ok {
			output = expr.ColumnFor(fmt.Sprintf("field_%d", len(fields)), value)
			node.Outputs, node.Exprs = append(node.Outputs, output), append(node.Exprs, value)
		}
		fields = append(fields, output)
	}
	return &rows{node, fields}
}

// fetch ignores the offset, and a count that is no literal: fewer rows break no fact.
func fetch(r *pb.FetchRel, in *rows) *rows {
	if count := r.GetCountExpr().GetLiteral().GetI64(); count > 0 {
		return &rows{&plan.Limit{Input: in.node, Count: count}, in.fields}
	}
	return in
}
