package segment

import (
	"fmt"
	"slices"
)

// MatchNames gives the position, among the columns of another file, of each column of a table's
// first file. Both must have the same names.
func MatchNames(firstPath string, first []string, path string, names []string) ([]int, error) {
	if slices.Equal(first, names) {
		return Sequence(len(names)), nil
	}
	unmatched := map[string][]int{}
	for i, name := range names {
		unmatched[name] = append(unmatched[name], i)
	}
	lacks := func(path, name, other string) error {
		return fmt.Errorf("the files of one table need the same columns, but %s lacks %q, which %s has", path, name, other)
	}
	positions := make([]int, len(first))
	for i, name := range first {
		if len(unmatched[name]) == 0 {
			return nil, lacks(path, name, firstPath)
		}
		positions[i], unmatched[name] = unmatched[name][0], unmatched[name][1:]
	}
	for _, name := range names {
		if len(unmatched[name]) > 0 {
			return nil, lacks(firstPath, name, path)
		}
	}
	return positions, nil
}
