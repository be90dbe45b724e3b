package sql

import (
	"strings"
	"unicode/utf8"
)

// The limits on a query. docs/sql.md lists them.
const (
	// MaxLength is the size of the longest query, in bytes.
	MaxLength = 4 << 20

	maxBrackets  = 500       // open at once
	maxDepth     = 2_500     // of expressions, joins and queries within each other
	maxChain     = 25_000    // operators without a comma between them
	maxReread    = 16 << 20  // bytes that the parser may read, counting its second attempts
	maxJoins     = 256       // joins, subqueries and different windows in one SELECT
	maxColumns   = 50_000    // in a select list that has a *
	maxOperators = 50_000    // in the plan
	maxTerms     = 2_000_000 // columns, constants and calls in the plan
)

// enter counts one level of recursion, until leave.
func (b *binder) enter(at position) {
	if b.depth++; b.depth > maxDepth {
		panic(b.fail(TooLarge, at, "the query is nested past the limit of %d levels", maxDepth))
	}
}

func (b *binder) leave() { b.depth-- }

// grow counts what is added to the plan, where a WITH query or the operand of BETWEEN appears at
// each use, so that a short text can ask for a huge one.
func (b *binder) grow(operators, terms int) {
	b.operators += operators
	b.terms += terms
	if b.operators > maxOperators || b.terms > maxTerms {
		panic(b.fail(TooLarge, nowhere, "the plan is past the limit of %d operators or %d terms", maxOperators, maxTerms))
	}
}

// countJoin counts an operator that widens the rows of a block.
func (b *binder) countJoin(k *block) {
	b.grow(2, 0)
	if k.joins++; k.joins > maxJoins {
		panic(b.fail(TooLarge, nowhere, "a SELECT is past the limit of %d joins, subqueries and windows", maxJoins))
	}
}

// checkText refuses what the parser would cut short, or spend too much stack or time on. The parser
// recurses at brackets and prefix operators, reads the arguments of a few functions twice, and
// reads a subquery again for each parenthesis that stands right before its own.
func (b *binder) checkText() {
	text := b.text
	if len(text) > MaxLength {
		panic(b.fail(TooLarge, nowhere, "the query is past the limit of %d bytes", MaxLength))
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		panic(b.fail(Syntax, position(at), "the query holds a NUL character"))
	}
	if !utf8.ValidString(text) {
		panic(b.fail(Syntax, nowhere, "the query is not UTF-8"))
	}
	type level struct{ chain, readings int }
	open := append(make([]level, 0, 16), level{readings: 1})
	now, previous, parentheses, reread := open[0], "", 0, 0
	for at, end := 0, 0; at < len(text); at = end {
		var blank bool
		if end, blank = nextToken(text, at); blank {
			continue
		}
		token := text[at:end]
		switch c := token[0]; {
		case c == '(' || c == '[':
			open = append(open, now)
			if isWord(previous, "substring") || isWord(previous, "overlay") || isWord(previous, "json_object") {
				now.readings *= 2
			}
		case (c == ')' || c == ']') && len(open) > 1:
			now, open = open[len(open)-1], open[:len(open)-1]
		case c == ',' || isWord(token, "union"):
			now.chain = open[len(open)-1].chain
		case len(token) == 1 && !wordBytes[c] && c != '.', isWord(token, "not"), isWord(token, "case"), isWord(token, "join"):
			now.chain++
		case parentheses > 1 && startsQuery(token):
			now.readings *= parentheses
		}
		if previous, parentheses = token, parentheses+1; token[0] != '(' {
			parentheses = 0
		}
		switch reread += now.readings * len(token); {
		case len(open) > maxBrackets+1:
			panic(b.fail(TooLarge, position(at), "brackets are nested past the limit of %d levels", maxBrackets))
		case now.chain > maxChain:
			panic(b.fail(TooLarge, position(at), "an expression is past the limit of %d operators", maxChain))
		case reread > maxReread:
			panic(b.fail(TooLarge, position(at), "SUBSTRING, OVERLAY or subqueries in doubled parentheses are nested past the limit"))
		}
	}
}

func isWord(token, word string) bool {
	return len(token) == len(word) && token[0]|0x20 == word[0] && strings.EqualFold(token, word)
}

func startsQuery(token string) bool {
	return isWord(token, "select") || isWord(token, "values") || isWord(token, "with") || isWord(token, "table")
}
