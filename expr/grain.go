package expr

import "time"

// Grain divides the values of an integer or temporal type into cells of neighbours. The zero value
// is no division.
type Grain struct {
	Kind GrainKind
	// Width is the size of a cell, in the type's own unit or in months.
	Width int64
	// Origin is the start of one cell of Steps. For Months it is the first month of one cell,
	// counted from January of year 0.
	Origin int64
	// Day is the number of the type's units in a day; Months needs it.
	Day int64
	// Zone, if set, says that the cells divide the wall clock of that zone, not the value itself.
	Zone *time.Location
}

// GrainKind is how cells are laid out.
type GrainKind uint8

// The kinds of grain.
const (
	NoGrain GrainKind = iota
	// Steps are cells of one width.
	Steps
	// Quotients are the cells of truncating division: the one around zero is nearly twice as wide.
	Quotients
	// Months are cells of whole calendar months.
	Months
)

// IsUnit reports whether each cell holds one value.
func (g Grain) IsUnit() bool {
	return (g.Kind == Steps || g.Kind == Quotients) && g.Width == 1 && g.Zone == nil
}

// Refines reports whether each cell of g lies within one cell of h.
func (g Grain) Refines(h Grain) bool {
	switch {
	case g.Kind == NoGrain || h.Kind == NoGrain || g.Width < 1 || h.Width < 1:
		return false
	case g.IsUnit():
		return true
	case g.Zone != h.Zone && (g.Zone == nil || h.Zone == nil || g.Zone.String() != h.Zone.String()):
		return false
	case g.Kind == Steps && h.Kind == Months:
		return h.Day > 0 && h.Day%g.Width == 0 && g.Origin%g.Width == 0
	}
	return g.Kind == h.Kind && h.Width%g.Width == 0 && (h.Origin%g.Width-g.Origin%g.Width)%g.Width == 0
}
