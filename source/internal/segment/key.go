package segment

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
)

// verifyKey checks a key by hashing. It keeps a hash of each row, and reads the rows again only
// if two hashes are equal.
func (t *Table) verifyKey(key []expr.Expr) error {
	return t.verifyKeyIn(key, slices.Concat(t.partitions...))
}

func (t *Table) verifyKeyIn(key []expr.Expr, segments []*Segment) error {
	seed := maphash.MakeSeed()
	hashes := make([][]uint64, len(segments))
	err := Parallel(len(segments), func(i int) error {
		return t.eachKey(key, segments[i], func(encoded string, _ func() Row) error {
			hashes[i] = append(hashes[i], maphash.String(seed, encoded)|1)
			return nil
		})
	})
	if err != nil {
		return err
	}
	suspects := repeated(hashes)
	if len(suspects) == 0 {
		return nil
	}
	seen := map[string]Row{}
	for _, s := range segments {
		err := t.eachKey(key, s, func(encoded string, row func() Row) error {
			if !suspects[maphash.String(seed, encoded)|1] {
				return nil
			}
			if earlier, ok := seen[encoded]; ok {
				return keyError(key, earlier, row())
			}
			seen[string([]byte(encoded))] = row()
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachKey visits the key of each row, as bytes that are equal just if the keys are.
func (t *Table) eachKey(key []expr.Expr, s *Segment, visit func(encoded string, row func() Row) error) error {
	fields := t.fieldsOf(key)
	keys, err := t.newProjection(key, fields)
	if err != nil {
		return err
	}
	encoded, ascending := column.New(arrow.BinaryTypes.Binary), make([]sortkey.Order, len(key))
	return s.each(fields, func(rows stretch) error {
		vectors, err := keys.evaluate(rows)
		if err != nil {
			return err
		}
		var i int
		row := func() Row { return markOf(s, rows.row+i, vectors, i).describe(key) }
		for _, v := range vectors {
			if i = slices.Index(v.Nulls(), true); i >= 0 {
				return keyError(key, row())
			}
		}
		sortkey.Encode(encoded, ascending, vectors, rows.to-rows.from)
		texts := encoded.Strings()
		for i = 0; i < encoded.Len() && err == nil; i++ {
			err = visit(texts.At(i), row)
		}
		return err
	})
}

// repeated gives the first few hashes, none zero, that occur twice. So many chance collisions
// are out of reach, so if there are more, a true duplicate is among those given.
func repeated(hashes [][]uint64) map[uint64]bool {
	const enough = 64
	n := 0
	for _, part := range hashes {
		n += len(part)
	}
	found, slots := map[uint64]bool{}, make([]uint64, n+n/2+1)
	for _, part := range hashes {
		for _, h := range part {
			at, _ := bits.Mul64(h, uint64(len(slots)))
			for slots[at] != 0 && slots[at] != h {
				if at++; at == uint64(len(slots)) {
					at = 0
				}
			}
			if slots[at] == h {
				if found[h] = true; len(found) == enough {
					return found
				}
			}
			slots[at] = h
		}
	}
	return found
}
