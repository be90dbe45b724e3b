package plan

import (
	"fmt"

	"github.com/sortless/sortless/expr"
)

// Frame is the rows of its partition that a window function reads for one row.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// DefaultFrame is SQL's: from the start of the partition to the current row's last peer.
func DefaultFrame() Frame {
	return Frame{Unit: RangeFrame, Start: Bound{Kind: UnboundedPreceding}, End: Bound{Kind: CurrentRow}}
}

// FrameUnit is what a frame's bounds count.
type FrameUnit uint8

// The units.
const (
	RangeFrame FrameUnit = iota
	RowsFrame
	GroupsFrame
)

// BoundKind is where a bound lies.
type BoundKind int8

// The kinds of bound. Negating one mirrors it.
const (
	UnboundedPreceding BoundKind = iota - 2
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Count is the distance of a Preceding or Following bound in rows or groups.
	Count int64
	// Key and Limit give such a bound in a RangeFrame, and have one type. Key is the window's one
	// order key, widened if need be, and Limit is that key plus or minus the distance. The frame
	// starts at the first row whose Key is not before the current row's Limit in the window's order,
	// and ends at the last whose Key is not after it. Limit need not be monotonic: months are not.
	Key, Limit expr.Expr
}

// Exclusion is the rows that a frame leaves out.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Mirror gives the frame that has the same rows when the window's order is reversed.
func (f Frame) Mirror() Frame {
	f.Start, f.End = f.End, f.Start
	f.Start.Kind, f.End.Kind = -f.Start.Kind, -f.End.Kind
	return f
}

func (f Frame) String() string {
	return fmt.Sprintf("%s BETWEEN %s AND %s%s", [...]string{"RANGE", "ROWS", "GROUPS"}[f.Unit], f.Start, f.End,
		[...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[f.Exclude])
}

func (b Bound) String() string {
	text := [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind+2]
	switch {
	case b.Kind != Preceding && b.Kind != Following:
		return text
	case b.Limit != nil:
		return b.Limit.String()
	}
	return fmt.Sprint(b.Count, " ", text)
}
