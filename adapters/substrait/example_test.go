package substrait_test

import (
	"fmt"
	"os"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"github.com/sortless/sortless/adapters/substrait"
	"github.com/sortless/sortless/sortprops"
)

func Example() {
	// SELECT id, ts FROM t ORDER BY date_trunc('hour', ts) LIMIT 10
	original := load("testdata/hour.pb")

	rewriter := substrait.Rewriter{Orders: map[string][]sortprops.Ordering{"t": {must(sortprops.ParseOrdering("ts"))}}}
	for _, decision := range must(rewriter.Rewrite(original)).Decisions {
		summary, _ := decision.Words()
		fmt.Println(summary)
	}
	// Output: removed the sort by date_trunc('hour', ts): the rows are in that order
}

func load(path string) *pb.Plan {
	p := new(pb.Plan)
	return must(p, proto.Unmarshal(must(os.ReadFile(path)), p))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
