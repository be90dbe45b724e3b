package rules

import (
	"slices"
	"strings"

	"github.com/sortless/sortless/plan"
)

// Feature is a set of things that a host engine may lack. No rule brings one that is lacking into a plan.
type Feature uint16

// The features.
const (
	PartialSort Feature = 1 << iota
	TopK
	Merge
	MergeJoin
	StreamAggregate
	BackwardScan
	// ScanHints are the Ranges and Limit of a [plan.ScanRequest].
	ScanHints
	// SwappedJoin is a join whose inputs the rules have exchanged.
	SwappedJoin
	// InputOrder is any use of the order that an input has, in place of a sort.
	InputOrder
)

var featureNames = [...]string{
	"partial sort", "top-k", "merge", "merge join", "streaming aggregate", "backward scan", "scan hints", "swapped join", "input order",
}

func (f Feature) String() string {
	var names []string
	for i, name := range featureNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Has reports whether the host has all the given features.
func (c *Context) Has(f Feature) bool { return c.options.Lacks&f == 0 }

// Alternative is one of several right plans.
type Alternative struct {
	Result
	// Without is what it does not use, beyond what the host lacks.
	Without Feature
}

// Alternatives gives the plan of [Optimize], then each other plan that results from doing without
// one feature, for a host to cost. Proved is not always faster: an index scan that saves a sort
// can cost more than the sort.
func Alternatives(root plan.Node, options Options) ([]Alternative, error) {
	var found []Alternative
	var texts []string
	for i, lacks := -1, options.Lacks; i < len(featureNames); i++ {
		var without Feature
		if i >= 0 {
			without = 1 << i
		}
		options.Lacks = lacks | without
		result, err := Optimize(root, options)
		if err != nil {
			return nil, err
		}
		if text := result.tree(); !slices.Contains(texts, text) {
			found, texts = append(found, Alternative{result, without}), append(texts, text)
		}
	}
	return found, nil
}

func (r Result) tree() string { return plan.Explanation{Plan: r.Plan}.String() }
