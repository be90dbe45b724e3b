package hashtable

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Hasher hashes keys. Within a process, every Hasher gives equal keys of the same types the same
// hash. A [Table] places keys by the low bits, so partitions should be chosen by the high ones.
// One goroutine at a time may use it.
type Hasher struct{ encoder encoder }

// NewHasher prepares for keys of the given sortable types.
func NewHasher(types ...arrow.DataType) *Hasher { return &Hasher{newEncoder(types)} }

// Hash writes the hashes of the first len(hashes) rows.
func (h *Hasher) Hash(keys []*column.Vector, hashes []uint64) {
	for from := 0; from < len(hashes); from += chunk {
		to := min(from+chunk, len(hashes))
		h.encoder.encode(keys, from, to, hashedTexts{})
		hashWords(hashes[from:to], h.encoder.words, 0)
	}
	clear(h.encoder.words) // some may be the caller's memory
}
