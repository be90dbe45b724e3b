package exec

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/hashtable"
)

// A partitioner divides rows by the hash of their keys, so that equal keys meet in one partition.
type partitioner struct {
	hasher *hashtable.Hasher
	shift  uint
	hashes []uint64
	ends   []int32
	rows   []int32
}

// newPartitioner prepares for a number of partitions that is a power of two.
func newPartitioner(types []arrow.DataType, partitions int) *partitioner {
	return &partitioner{
		hasher: hashtable.NewHasher(types...), shift: uint(65 - bits.Len(uint(partitions))), ends: make([]int32, partitions),
	}
}

// divide partitions the first n rows.
func (p *partitioner) divide(keys []*column.Vector, n int) {
	p.hashes, p.rows = sized(p.hashes, n), sized(p.rows, n)
	hashes, rows, ends, shift := p.hashes, p.rows, p.ends, p.shift&63
	p.hasher.Hash(keys, hashes)
	clear(ends)
	for _, hash := range hashes {
		ends[hash>>shift]++
	}
	var start int32
	for i, count := range ends {
		ends[i], start = start, start+count
	}
	for row, hash := range hashes {
		end := &ends[hash>>shift]
		rows[*end] = int32(row)
		*end++
	}
}

// rowsOf gives the rows of a partition, ascending. They are valid until the next division.
func (p *partitioner) rowsOf(partition int) []int32 {
	if partition == 0 {
		return p.rows[:p.ends[0]]
	}
	return p.rows[p.ends[partition-1]:p.ends[partition]]
}
