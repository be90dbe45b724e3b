// Package report keeps measurements, and writes them as text, Markdown and SVG.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/sortless/sortless/bench/internal/engine"
)

// Timing is one engine's times for one query.
type Timing struct {
	Engine string
	Median time.Duration
	// Spread is the distance between the quartiles, as a share of the median.
	Spread float64
	Runs   int
}

// NewTiming summarizes at least one run.
func NewTiming(engine string, runs []time.Duration) Timing {
	runs = slices.Sorted(slices.Values(runs))
	last := len(runs) - 1
	median := (runs[last/2] + runs[(last+1)/2]) / 2
	spread := float64(runs[last-last/4]-runs[last/4]) / float64(max(median, 1))
	return Timing{engine, median, math.Round(spread*1000) / 1000, len(runs)}
}

// Record is one query's times on all engines.
type Record struct {
	Suite, Name string
	SQL         string  `json:",omitempty"`
	Rows        int     `json:",omitempty"`
	Helps       bool    `json:",omitempty"`
	Target      float64 `json:",omitempty"`
	// Agreed says that each engine's whole result was held to DuckDB's.
	Agreed bool `json:",omitempty"`
	// Held is the sum of the peaks of our operators' memory, in bytes.
	Held    int64 `json:",omitempty"`
	Timings []Timing
}

// Of gives an engine's timing, which has no runs if it was not measured.
func (r Record) Of(name string) Timing {
	for _, t := range r.Timings {
		if t.Engine == name {
			return t
		}
	}
	return Timing{}
}

func isPeer(name string) bool { return name != engine.Us && name != engine.RulesOff }

// BestPeer is the fastest of the other engines, if there is one.
func (r Record) BestPeer() (best Timing) {
	for _, t := range r.Timings {
		if isPeer(t.Engine) && (best.Runs == 0 || t.Median < best.Median) {
			best = t
		}
	}
	return best
}

// Ratio is the best peer's median over ours, or zero with no peer.
func (r Record) Ratio() float64 {
	return float64(r.BestPeer().Median) / float64(r.Of(engine.Us).Median)
}

// Missed reports whether the ratio is known and under its target.
func (r Record) Missed() bool { return r.Ratio() > 0 && r.Ratio() < r.Target }

// Results are the records of one machine.
type Results struct {
	Machine string
	Records []Record
}

// Load reads results, of which there are none if the file does not exist.
func Load(path string) (results Results, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return results, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &results)
	}
	if err != nil {
		return results, fmt.Errorf("reading %s: %w", path, err)
	}
	return results, nil
}

// Save replaces the file, so that a run which is stopped loses only its current query.
func (r Results) Save(path string) error {
	text, err := json.MarshalIndent(r, "", "\t")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", append(text, '\n'), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Index gives the position of the record of the same query and size, or -1.
func (r Results) Index(of Record) int {
	return slices.IndexFunc(r.Records, func(e Record) bool { return e.Suite == of.Suite && e.Name == of.Name && e.Rows == of.Rows })
}

// Put adds a record, in place of any earlier one of the same query and size.
func (r *Results) Put(record Record) {
	if i := r.Index(record); i >= 0 {
		r.Records[i] = record
	} else {
		r.Records = append(r.Records, record)
	}
}

func filter(records []Record, keep func(Record) bool) []Record {
	return slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !keep(r) })
}

func geometricMean(records []Record) float64 {
	var sum float64
	for _, r := range records {
		sum += math.Log(r.Ratio())
	}
	return math.Exp(sum / float64(len(records)))
}

// figure writes a positive number to the given significant digits, or whole if it has more.
func figure(x float64, digits int) string {
	if x <= 0 {
		return "0"
	}
	return strconv.FormatFloat(x, 'f', max(0, digits-1-int(math.Floor(math.Log10(x)))), 64)
}

func median(t Timing) string { return figure(t.Median.Seconds()*1000, 3) }

func milliseconds(t Timing) string {
	if t.Runs == 0 {
		return ""
	}
	text := median(t)
	if t.Runs > 1 {
		text += fmt.Sprintf(" ±%.0f%%", t.Spread*50)
	}
	return text
}

// times writes a ratio, rounded down so that a miss never reads as its target.
func times(ratio float64) string {
	if !(ratio > 0) {
		return ""
	}
	unit := math.Pow(10, math.Floor(math.Log10(ratio))-2)
	return figure(math.Floor(ratio/unit+1e-9)*unit, 3) + "x"
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio > 0 && ratio < target:
		return fmt.Sprintf("%gx, missed", target)
	}
	return fmt.Sprintf("%gx", target)
}
