package sortless

import (
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/rules"
)

// Option is a setting of a [Session]. A query reports a value that is out of range.
type Option func(*Session)

// WithAllocator sets where the Arrow memory of results comes from. The default uses the buffers of
// released batches again.
func WithAllocator(allocator memory.Allocator) Option {
	return func(s *Session) { s.run.Allocator = allocator }
}

// WithBatchSize sets the most rows in a batch. Zero leaves the choice to the executor.
func WithBatchSize(rows int) Option { return func(s *Session) { s.run.BatchSize = rows } }

// WithThreads sets the number of workers of each query. Zero, the default, means GOMAXPROCS.
func WithThreads(threads int) Option { return func(s *Session) { s.run.Threads = threads } }

// WithMemoryLimit bounds the bytes that the operators of each query hold. Zero, the default, means no limit.
func WithMemoryLimit(bytes int64) Option { return func(s *Session) { s.run.MemoryLimit = bytes } }

// WithTimeZone sets the zone in which calendar functions read zoned timestamps. The default is UTC.
func WithTimeZone(zone *time.Location) Option { return func(s *Session) { s.semantics.Zone = zone } }

// WithRules sets the rules that rewrite each plan, in place of [rules.Default]. With none, a plan
// runs as it is bound, and uses no fact about order.
func WithRules(list ...rules.Rule) Option { return func(s *Session) { s.rules = slices.Clone(list) } }
