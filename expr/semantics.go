package expr

import "time"

// Semantics are the points on which engines differ. The zero value is that of this project's
// executor: PostgreSQL's with COLLATE "C", in UTC.
type Semantics struct {
	// Overflow says what integer arithmetic gives for a result out of range.
	Overflow Overflow
	// NaN says where NaN sorts among the other floats.
	NaN NaNOrder
	// Collation names the order of text. Empty means bytewise; nothing is assumed of any other,
	// not even that texts which tie are the same.
	Collation string
	// Zone is the session's time zone. Nil means UTC.
	Zone *time.Location
}

// Location is the session's time zone, never nil.
func (s Semantics) Location() *time.Location {
	if s.Zone == nil {
		return time.UTC
	}
	return s.Zone
}

// Overflow is what an engine does with a result that its type cannot hold.
type Overflow uint8

// The ways to overflow.
const (
	OverflowFails Overflow = iota
	OverflowWraps
	OverflowGivesNull
)

// NaNOrder is where an engine sorts NaN.
type NaNOrder uint8

// The places of NaN.
const (
	NaNGreatest NaNOrder = iota
	NaNLeast
	NaNUnordered // comparisons with NaN are false, and sorts put it anywhere
)
