package sql

import (
	"fmt"
	"strings"

	"github.com/sortless/sortless/expr"
)

// suggest names the known name that is nearest to a wrong one or, if none is near, lists a few.
func suggest(name string, known []string) string {
	const listed = 8
	wrong := []rune(strings.ToLower(name))
	best, least := -1, (len(wrong)+1)/3+1
	for i, candidate := range known {
		if d := editDistance(wrong, []rune(strings.ToLower(candidate))); d < least {
			best, least = i, d
		}
	}
	if best >= 0 {
		return fmt.Sprintf("did you mean %s?", expr.QuoteName(known[best]))
	}
	if len(known) == 0 || len(known) > listed {
		return ""
	}
	quoted := make([]string, len(known))
	for i, candidate := range known {
		quoted[i] = expr.QuoteName(candidate)
	}
	return "choose from " + strings.Join(quoted, ", ")
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, row[j]+1, last[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
