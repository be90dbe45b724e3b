package substrait_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/sortless/sortless/adapters/substrait"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

func orderedBy(keys string) substrait.Rewriter {
	return substrait.Rewriter{Orders: map[string][]sortprops.Ordering{"t": {must(sortprops.ParseOrdering(keys))}}}
}

// The queries are in testdata/host.py.
func TestSavedPlans(t *testing.T) {
	const unchanged = -1
	for _, c := range []struct {
		plan, order string
		keysLeft    int
	}{
		{"hour", "ts", 0},
		{"hour", "ts nulls first", unchanged},
		{"hour", "ts desc", unchanged},
		{"coarse", "ts, id", unchanged},
		{"wraps", "b", unchanged},
		{"bounded", "b", 0},
		{"constant", "a, b", 0},
		{"constant", "s", 1},
		{"float", "f", unchanged},
		{"inner", "b", 0},
		{"nested", "b", unchanged},
		{"window", "b", unchanged},
	} {
		path := "testdata/" + c.plan + ".pb"
		original := load(path)
		result := must(orderedBy(c.order).Rewrite(original))
		got := strings.Count(prototext.Format(result.Plan), "SORT_DIRECTION")
		if proto.Equal(result.Plan, original) {
			got = unchanged
		}
		if got != c.keysLeft || len(result.Decisions) == 0 {
			t.Errorf("%s on %s: %d keys left, want %d; %d decisions", c.plan, c.order, got, c.keysLeft, len(result.Decisions))
		}
		if !proto.Equal(original, load(path)) {
			t.Errorf("%s: the argument changed", c.plan)
		}
	}
}

func topSort(p *pb.Plan) *pb.SortRel { return p.GetRelations()[0].GetRoot().GetInput().GetSort() }

func TestRemovedSortKeepsItsEmit(t *testing.T) {
	p := load("testdata/constant.pb")
	common := &pb.RelCommon{EmitKind: &pb.RelCommon_Emit_{Emit: &pb.RelCommon_Emit{OutputMapping: []int32{1, 0}}}}
	topSort(p).Common = common
	got := must(orderedBy("b").Rewrite(p)).Plan.GetRelations()[0].GetRoot().GetInput().GetFilter()
	if !proto.Equal(got.GetCommon(), common) || !proto.Equal(got.GetInput(), topSort(p).GetInput()) {
		t.Errorf("got %v", got)
	}
}

func TestWhatIsNotUnderstoodStays(t *testing.T) {
	for name, edit := range map[string]func(*pb.Plan){
		"foreign functions": func(p *pb.Plan) { p.Version.Producer = "other" },
		"unknown field":     func(p *pb.Plan) { topSort(p).ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 1}) },
		"clustered": func(p *pb.Plan) {
			topSort(p).Sorts[0].SortKind = &pb.SortField_Direction{Direction: pb.SortField_SORT_DIRECTION_CLUSTERED}
		},
	} {
		p := load("testdata/bounded.pb")
		if edit(p); !proto.Equal(must(orderedBy("b").Rewrite(p)).Plan, p) {
			t.Errorf("%s: the plan changed", name)
		}
	}
}

func TestBadInput(t *testing.T) {
	noInput, farField := load("testdata/constant.pb"), load("testdata/constant.pb")
	topSort(noInput).Input = nil
	topSort(farField).Sorts[0].GetExpr().GetSelection().GetDirectReference().GetStructField().Field = 9
	for i, p := range []*pb.Plan{nil, {}, noInput, farField} {
		if _, err := orderedBy("b").Rewrite(p); !errors.Is(err, substrait.ErrInvalidPlan) {
			t.Errorf("plan %d: %v", i, err)
		}
	}
	_, err := orderedBy("missing").Rewrite(load("testdata/hour.pb"))
	if _, ok := errors.AsType[*expr.NameError](err); !ok {
		t.Errorf("an order on no column: %v", err)
	}
}

func TestDamagedPlansGiveAPlanOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range must(filepath.Glob("testdata/*.pb")) {
		intact := must(os.ReadFile(path))
		for range 1000 {
			damaged, p := slices.Clone(intact), new(pb.Plan)
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			if proto.Unmarshal(damaged, p) != nil {
				continue
			}
			result, err := orderedBy("b, ts").Rewrite(p)
			if (result.Plan == nil) == (err == nil) {
				t.Fatalf("%x: %v, %v", damaged, result.Plan, err)
			}
			for _, d := range result.Decisions {
				d.Words()
			}
		}
	}
}
