package exec

import (
	"time"

	"github.com/sortless/sortless/plan"
)

// usage is what one node has used. Its time is what goroutines spent in it, less what they spent in
// its inputs or waiting.
type usage struct {
	held     account
	counters *plan.Counters // nil unless the query is profiled
}

// now reads the clock, if the node is timed.
func (u *usage) now() time.Time {
	if u.counters == nil {
		return time.Time{}
	}
	return time.Now()
}

func (u *usage) addTime(d time.Duration) {
	if u.counters != nil {
		u.counters.Nanoseconds.Add(int64(d))
	}
}

// worked counts the life of one of the node's own goroutines.
func (u *usage) worked(since time.Time) {
	if u.counters != nil {
		u.addTime(time.Since(since))
	}
}

// served moves the time of a call from the node's reader to the node.
func (u *usage) served(reader *operator, since time.Time) {
	if u.counters != nil {
		d := time.Since(since)
		u.addTime(d)
		reader.addTime(-d)
	}
}

// waitFor calls a function that blocks, and leaves its time out.
func (u *usage) waitFor(wait func()) {
	since := u.now()
	if wait(); u.counters != nil {
		u.addTime(-time.Since(since))
	}
}

func (u *usage) report() { u.counters.PeakBytes.Store(u.held.peak.Load()) }
