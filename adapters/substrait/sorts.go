package substrait

import (
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
	"github.com/sortless/sortless/sortprops"
)

// lacking is what a Substrait plan cannot say, or what would take an edit outside the sort.
const lacking = rules.PartialSort | rules.TopK | rules.Merge | rules.MergeJoin | rules.StreamAggregate |
	rules.BackwardScan | rules.ScanHints | rules.SwappedJoin

// settled is an input that has been rewritten already. The rules see its facts, and nothing to change.
type settled struct {
	*plan.Opaque
	facts *sortprops.Facts
}

func (s *settled) Derive([]*sortprops.Facts) *sortprops.Facts { return s.facts }

func (s *settled) WithInputs([]plan.Node) plan.Node { return s }

// sort removes the sort that rel is, or those of its keys that break no tie.
func (w *rewriting) sort(rel *pb.Rel, in *rows) *rows {
	r := rel.GetSort()
	keys, ok := w.keys(r, in)
	if !ok {
		w.decline("left a sort: it has no keys, or one that is not a plain ascending or descending expression")
		return nil
	}
	input := &settled{&plan.Opaque{Name: "Input", Outputs: in.node.Columns()}, w.knowledge.Of(in.node)}
	result, err := rules.Optimize(&plan.Sort{Input: input, Keys: keys}, rules.Options{
		Rules:     []rules.Rule{rules.RemoveSorts, rules.DropSortKeys},
		Semantics: w.binder.Semantics,
		Lacks:     lacking,
	})
	if err != nil {
		w.decline("left a sort: " + err.Error())
		return nil
	}
	needless := result.Plan == plan.Node(input)
	if needless && w.above.limitBelowSort {
		w.decline("left the needless sort by " + keys.String() + ": DataFusion 44 can lose a limit that has a sort above it and none below")
		return sorted(in)
	}
	w.decisions = append(w.decisions, result.Decisions...)
	if needless {
		removeSort(rel)
		return in
	}
	if reduced, ok := result.Plan.(*plan.Sort); ok {
		r.Sorts = keptFields(r.GetSorts(), keys, reduced.Keys)
	}
	return sorted(in)
}

// sorted is the output of a sort that stays. No later sort relies on its order: a consumer may drop
// it, or repartition its rows.
func sorted(in *rows) *rows {
	return &rows{&plan.Opaque{Name: "Sort", Children: []plan.Node{in.node}, Outputs: in.node.Columns(), Keeps: plan.KeepsKeys}, in.fields}
}

func (w *rewriting) keys(r *pb.SortRel, in *rows) (keys sortprops.Ordering, ok bool) {
	for _, field := range r.GetSorts() {
		if hasUnknownFields(field) || mayReorder(field.GetExpr()) {
			return nil, false
		}
		key := sortprops.Key{Expr: w.expression(field.GetExpr(), in)}
		switch field.GetDirection() {
		case pb.SortField_SORT_DIRECTION_ASC_NULLS_LAST:
		case pb.SortField_SORT_DIRECTION_ASC_NULLS_FIRST:
			key.NullsFirst = true
		case pb.SortField_SORT_DIRECTION_DESC_NULLS_LAST:
			key.Descending = true
		case pb.SortField_SORT_DIRECTION_DESC_NULLS_FIRST:
			key.Descending, key.NullsFirst = true, true
		default:
			return nil, false
		}
		keys = append(keys, key)
	}
	return keys, len(keys) > 0
}

// keptFields gives the field of each kept key, where keys has the key of each field.
func keptFields(fields []*pb.SortField, keys, kept sortprops.Ordering) []*pb.SortField {
	var result []*pb.SortField
	for i, key := range keys {
		if len(result) == len(kept) {
			break
		}
		if k := kept[len(result)]; key.Descending == k.Descending && key.NullsFirst == k.NullsFirst && expr.Equal(key.Expr, k.Expr) {
			result = append(result, fields[i])
		}
	}
	if len(result) < len(kept) {
		return fields
	}
	return result
}

// removeSort puts the sort's input in its place, under a filter that passes every row if there is
// an emit mapping or a hint to carry.
func removeSort(rel *pb.Rel) {
	r := rel.GetSort()
	if r.GetCommon().GetEmit() == nil && r.GetCommon().GetHint() == nil {
		rel.RelType = r.GetInput().GetRelType()
		return
	}
	always := &pb.Expression_Literal{LiteralType: &pb.Expression_Literal_Boolean{Boolean: true}}
	rel.RelType = &pb.Rel_Filter{Filter: &pb.FilterRel{
		Common:    r.GetCommon(),
		Input:     r.GetInput(),
		Condition: &pb.Expression{RexType: &pb.Expression_Literal_{Literal: always}},
	}}
}
