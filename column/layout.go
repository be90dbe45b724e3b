package column

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

// WithoutDictionaries gives a layout with each dictionary replaced by its value type, so that any
// number of different values fit. An opaque type stays as it is.
func WithoutDictionaries(t arrow.DataType) arrow.DataType {
	if KindOf(t) == Opaque {
		return t
	}
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return WithoutDictionaries(t.ValueType)
	case arrow.ListLikeType:
		element := t.ElemField()
		if element.Type = WithoutDictionaries(element.Type); t.ID() == arrow.LARGE_LIST {
			return arrow.LargeListOfField(element)
		}
		return arrow.ListOfField(element)
	}
	return t
}

// Tick gives the time between neighbouring values of a timestamp, date, time or duration.
func Tick(t arrow.DataType) (time.Duration, bool) {
	switch t := Canonical(t).(type) {
	case *arrow.Date32Type:
		return 24 * time.Hour, true
	case arrow.TemporalWithUnit:
		return t.TimeUnit().Multiplier(), true
	}
	return 0, false
}
