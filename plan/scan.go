package plan

import (
	"fmt"
	"strings"

	"github.com/sortless/sortless/expr"
)

// Scan reads a snapshot of a table.
type Scan struct {
	Snapshot Snapshot
	// All has an identity for each field of the schema, read or not.
	All     []*expr.Column
	Request ScanRequest
}

// NewScan reads every row and column, under new identities. The snapshot must outlive the plan.
func NewScan(name string, snapshot Snapshot) *Scan {
	all := expr.ColumnsOf(snapshot.Schema())
	fields := make([]int, len(all))
	for i := range fields {
		fields[i] = i
	}
	return &Scan{Snapshot: snapshot, All: all, Request: ScanRequest{Table: name, Fields: fields}}
}

func (*Scan) Op() string               { return "Scan" }
func (*Scan) Inputs() []Node           { return nil }
func (s *Scan) WithInputs([]Node) Node { return s }
func (*Scan) Expressions() []expr.Expr { return nil }

func (s *Scan) Columns() []*expr.Column {
	if len(s.Request.Fields) == len(s.All) {
		return s.All
	}
	columns := make([]*expr.Column, len(s.Request.Fields))
	for i, field := range s.Request.Fields {
		columns[i] = s.All[field]
	}
	return columns
}

// PartitionCount is the number of partitions that the scan reads.
func (s *Scan) PartitionCount() int {
	if s.Request.Partitions != nil {
		return len(s.Request.Partitions)
	}
	return max(s.Snapshot.Shape().Partitions, 1)
}

func (s *Scan) Detail() string {
	parts := []string{fmt.Sprintf("%s (%s)", expr.QuoteName(s.Request.Table), expr.Join(s.Columns()))}
	if s.Request.Partitions != nil {
		parts = append(parts, fmt.Sprint("partitions ", s.Request.Partitions))
	}
	if s.Request.Backwards {
		parts = append(parts, "backwards")
	}
	for _, r := range s.Request.Ranges {
		c := s.All[r.Field]
		parts = append(parts, fmt.Sprintf("range %s %s", c, r.Domain.Describe(c.Type())))
	}
	if s.Request.Limit > 0 {
		parts = append(parts, fmt.Sprint("limit ", s.Request.Limit))
	}
	return strings.Join(parts, "; ")
}
