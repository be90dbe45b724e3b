package plan

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
)

// Decision is one thing that a rule did, or could not do.
type Decision struct {
	Rule string
	// Changed says whether the plan changed.
	Changed bool
	// Words writes the decision and the steps that justify it. It runs only when someone asks.
	Words func() (summary string, reasons []string)
}

// Profile collects what each node of a running plan did. The zero value is ready, and safe for
// concurrent use.
type Profile struct{ nodes sync.Map }

// Counters are what one node did.
type Counters struct {
	// Rows counts its output; Nanoseconds its own time, summed over threads.
	Rows, Nanoseconds, PeakBytes atomic.Int64
}

// Of gives a node's counters.
func (p *Profile) Of(n Node) *Counters {
	counters, _ := p.nodes.LoadOrStore(n, new(Counters))
	return counters.(*Counters)
}

// Explanation is a plan and the decisions that led to it.
type Explanation struct {
	Plan      Node
	Decisions []Decision
	// Profile is set if the plan was run.
	Profile *Profile
}

// String writes the plan as an indented tree, then the decisions. Control characters are escaped.
func (e Explanation) String() string {
	var b strings.Builder
	var write func(n Node, depth int)
	write = func(n Node, depth int) {
		fmt.Fprintf(&b, "%s%s\n", strings.Repeat("  ", depth), printable(e.label(n)))
		for _, input := range n.Inputs() {
			write(input, depth+1)
		}
	}
	write(e.Plan, 0)
	for _, d := range e.Decisions {
		summary, reasons := d.Words()
		fmt.Fprintf(&b, "\n%s: %s\n", d.Rule, printable(summary))
		for _, reason := range reasons {
			fmt.Fprintf(&b, "  - %s\n", printable(reason))
		}
	}
	return b.String()
}

func (e Explanation) label(n Node) string {
	label := strings.TrimSpace(n.Op() + " " + n.Detail())
	if e.Profile != nil {
		c := e.Profile.Of(n)
		label += fmt.Sprintf("  [%d rows, %s, peak %d KiB]", c.Rows.Load(),
			time.Duration(c.Nanoseconds.Load()).Round(time.Microsecond), (c.PeakBytes.Load()+1023)/1024)
	}
	return label
}

func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Mermaid draws the plan as a flowchart.
func (e Explanation) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart BT\n")
	count := 0
	var draw func(n Node) int
	draw = func(n Node) int {
		id := count
		count++
		fmt.Fprintf(&b, "  n%d[\"", id)
		for _, r := range printable(e.label(n)) {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.()", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
		b.WriteString("\"]\n")
		for _, input := range n.Inputs() {
			fmt.Fprintf(&b, "  n%d --> n%d\n", draw(input), id)
		}
		return id
	}
	draw(e.Plan)
	return b.String()
}

type jsonNode struct {
	Op      string   `json:"op"`
	Detail  string   `json:"detail"`
	Columns []string `json:"columns"`
	*jsonCounters
	Inputs []jsonNode `json:"inputs"`
}

type jsonCounters struct {
	Rows        int64 `json:"rows"`
	Nanoseconds int64 `json:"nanoseconds"`
	PeakBytes   int64 `json:"peak_bytes"`
}

type jsonDecision struct {
	Rule    string   `json:"rule"`
	Changed bool     `json:"changed"`
	Summary string   `json:"summary"`
	Reasons []string `json:"reasons"`
}

// MarshalJSON writes {"plan": {"op": ..., "inputs": [...], ...}, "decisions": [...]}.
func (e Explanation) MarshalJSON() ([]byte, error) {
	decisions := make([]jsonDecision, len(e.Decisions))
	for i, d := range e.Decisions {
		summary, reasons := d.Words()
		decisions[i] = jsonDecision{d.Rule, d.Changed, summary, append([]string{}, reasons...)}
	}
	return json.Marshal(struct {
		Plan      jsonNode       `json:"plan"`
		Decisions []jsonDecision `json:"decisions"`
	}{e.jsonNode(e.Plan), decisions})
}

func (e Explanation) jsonNode(n Node) jsonNode {
	node := jsonNode{Op: n.Op(), Detail: n.Detail(), Columns: []string{}, Inputs: []jsonNode{}}
	for _, c := range n.Columns() {
		node.Columns = append(node.Columns, c.Name())
	}
	if e.Profile != nil {
		c := e.Profile.Of(n)
		node.jsonCounters = &jsonCounters{c.Rows.Load(), c.Nanoseconds.Load(), c.PeakBytes.Load()}
	}
	for _, input := range n.Inputs() {
		node.Inputs = append(node.Inputs, e.jsonNode(input))
	}
	return node
}
