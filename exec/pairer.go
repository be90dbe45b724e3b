package exec

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// manyCandidates is the number from which a left row is tried by itself, as a constant.
const manyCandidates = 512

// A pairer turns the candidates of a left batch into a join's output: it tests the conditions, and
// keeps, pads or marks rows as the kind of join says. It is for one worker.
type pairer struct {
	*joining
	// right has the held columns, and matched those of its rows that had a match, if the others are wanted.
	right   *column.Batch
	matched rowSet
	// unknown, if set, makes null the marks of those rows without a match that IN cannot decide.
	unknown func(matches []int32, nulls []bool) (decided int, err error)

	selector                *expr.Selector
	leftTested, rightTested narrowing
	tested                  *column.Batch

	left *column.Batch // nil once it is finished
	candidates
	row      int32 // the next left row
	skip     int32 // its candidates that were tried
	hasMatch bool  // among those
	failure  error

	lefts, rights, paddedLefts, paddedRights, matches []int32
	out                                               *column.Batch
	leftOut                                           column.Batch
}

func (j *joining) newPairer() (_ *pairer, err error) {
	p := &pairer{joining: j, out: newBatch(j.Columns())}
	p.leftOut.Columns = p.out.Columns[:len(j.leftAll)]
	if len(j.Conditions) > 0 {
		tested := only(j.Conditions...)
		p.leftTested, p.rightTested = tested.narrow(j.leftAll), tested.narrow(j.held.columns)
		columns := slices.Concat(p.leftTested.columns, p.rightTested.columns)
		p.tested = newBatch(columns)
		p.selector, err = expr.NewSelector(j.Conditions, columns)
	}
	return p, err
}

// start begins a left batch, which with its candidates must stay valid until next gives nil.
func (p *pairer) start(left *column.Batch, c candidates) {
	p.left, p.candidates, p.row, p.skip, p.hasMatch = left, c, 0, 0, false
	p.passed = p.passed || p.selector == nil
}

// next gives more of the output for the left batch, or nil when there is none.
func (p *pairer) next() (*column.Batch, error) {
	if p.left == nil || p.failure != nil {
		return nil, p.failure
	}
	if p.single || !p.Kind.KeepsRight() || p.Kind == plan.SingleJoin {
		p.giveByRow()
	} else {
		p.givePairs()
	}
	return p.out, nil
}

// nextPairs gives the pairs that pass among the next candidates, and moves past those. At a failure it
// stops before the pair that fails.
func (p *pairer) nextPairs() (lefts, rights []int32, failure error) {
	p.lefts, p.rights = sized(p.lefts, p.room()), sized(p.rights, p.room())
	lefts, rights = p.lefts, p.rights
	// A row without candidates takes room too, since it may be padded.
	n, room, row, skip := 0, int32(len(lefts)), p.row, p.skip
	for ; int(row) < len(p.from) && room > 0; row, skip = row+1, 0 {
		from := p.from[row] + skip
		count := min(p.to[row]-from, room)
		if count <= 1 && room > 1 {
			// Whether a row has its one candidate is hard to predict.
			lefts[n], rights[n] = row, from
			n, room = n+int(count), room-1
			continue
		}
		if n > 0 && count >= manyCandidates {
			break
		}
		for i := range count {
			lefts[n], rights[n] = row, from+i
			n++
		}
		if room -= max(count, 1); from+count < p.to[row] {
			skip += count
			break
		}
	}
	firstRow, firstSkip := p.row, p.skip
	p.row, p.skip, lefts, rights = row, skip, lefts[:n], rights[:n]
	if p.rows != nil {
		for i, position := range rights {
			rights[i] = p.rows[position]
		}
	}
	if p.passed || n == 0 {
		return lefts, rights, nil
	}
	passed, tried, failure := p.test(lefts, rights)
	if failure != nil {
		p.row = lefts[tried]
		first, _ := slices.BinarySearch(lefts, p.row)
		if p.skip = int32(tried - first); p.row == firstRow {
			p.skip += firstSkip
		}
	}
	for i, pair := range passed {
		lefts[i], rights[i] = lefts[pair], rights[pair]
	}
	return lefts[:len(passed)], rights[:len(passed)], failure
}

// room is the most pairs to try at a time. It spares small joins the buffers of a full batch.
func (p *pairer) room() int {
	return int(min(int64(p.op.BatchSize), int64(len(p.from))*int64(max(p.right.Len, 1))))
}

// test gives the pairs that pass the conditions, of those before the first that fails.
func (p *pairer) test(lefts, rights []int32) (passed []int32, tried int, failure error) {
	alone := lefts[0] == lefts[len(lefts)-1]
	for i, place := range p.leftTested.places {
		if v := p.tested.Columns[i]; alone && v.Kind().Width() > 0 {
			v.Fill(p.left.Columns[place].Value(int(lefts[0])), len(lefts))
		} else {
			v.Take(p.left.Columns[place], lefts)
		}
	}
	for i, place := range p.rightTested.places {
		if v := p.tested.Columns[len(p.leftTested.places)+i]; alone && p.rows == nil {
			v.View(p.right.Columns[place], int(rights[0]), int(rights[0])+len(rights))
		} else {
			v.Take(p.right.Columns[place], rights)
		}
	}
	p.tested.Len = len(lefts)
	before, failure := beforeFailure(p.tested, func(b *column.Batch) (err error) {
		passed, err = p.selector.Select(b)
		return err
	})
	if before == nil {
		return nil, 0, failure
	}
	return passed, before.Len, failure
}

// givePairs gives a row for each of the next matches.
func (p *pairer) givePairs() {
	first := p.row
	lefts, rights, failure := p.nextPairs()
	if p.Kind.PadsRight() {
		lefts, rights = p.pad(first, lefts, rights)
	}
	for i, v := range p.leftOut.Columns {
		if p.read[i] {
			v.Take(p.left.Columns[i], lefts)
		} else {
			v.Fill(column.Value{}, len(lefts))
		}
	}
	p.giveRight(rights)
	if p.failure = failure; int(p.row) == p.left.Len {
		p.left = nil
	}
}

// pad pairs with -1 each row, from row on, that has been finished without a match.
func (p *pairer) pad(row int32, lefts, rights []int32) (_, _ []int32) {
	l, r := p.paddedLefts[:0], p.paddedRights[:0]
	for i := 0; i < len(lefts) || row < p.row; {
		if i < len(lefts) && lefts[i] == row {
			l, r, p.hasMatch = append(l, row), append(r, rights[i]), true
			i++
			continue
		}
		if !p.hasMatch {
			l, r = append(l, row), append(r, -1)
		}
		row, p.hasMatch = row+1, false
	}
	p.paddedLefts, p.paddedRights = l, r
	return l, r
}

// firstMatches gives the first right row that matches each left row, or -1, up to the row that fails.
func (p *pairer) firstMatches() ([]int32, error) {
	if p.passed && p.single {
		return p.from, nil
	}
	p.matches = sized(p.matches, len(p.from))
	matches, alone := p.matches, p.Kind == plan.SingleJoin
	if p.passed {
		for row, from := range p.from {
			if alone && p.to[row]-from > 1 {
				return matches[:row], ErrSecondMatch
			}
			matches[row] = p.rowAt(from)
		}
		return matches, nil
	}
	for row := range matches {
		matches[row] = -1
	}
	for int(p.row) < len(matches) {
		lefts, rights, failure := p.nextPairs()
		for i, row := range lefts {
			if matches[row] < 0 {
				matches[row] = rights[i]
			} else if alone {
				return matches[:row], ErrSecondMatch
			}
		}
		if !alone && int(p.row) < len(matches) && matches[p.row] >= 0 {
			p.row, p.skip, failure = p.row+1, 0, nil
		}
		if failure == nil {
			failure = p.op.ctx.Err()
		}
		if failure != nil {
			return matches[:p.row], failure
		}
	}
	return matches, nil
}

// giveByRow gives all output of the left batch, where a left row gives at most one row.
func (p *pairer) giveByRow() {
	left := p.left
	var matches []int32
	matches, p.failure = p.firstMatches()
	switch {
	case p.Kind == plan.MarkJoin:
		p.giveMarks(left, matches)
	case p.Kind.PadsRight():
		p.leftOut.View(left, 0, len(matches))
		p.giveRight(matches)
	default:
		p.lefts, p.rights = sized(p.lefts, len(matches)), sized(p.rights, len(matches))
		lefts, rights, n, wanted := p.lefts, p.rights, 0, int32(-1)
		if p.Kind == plan.AntiJoin {
			wanted = 0
		}
		for row, match := range matches {
			lefts[n], rights[n] = int32(row), match
			n += int(uint32(match^wanted) >> 31)
		}
		takeRows(&p.leftOut, left, lefts[:n], p.read)
		if p.out.Len = n; p.Kind.KeepsRight() {
			p.giveRight(rights[:n])
		}
	}
	p.left = nil
}

func (p *pairer) giveMarks(left *column.Batch, matches []int32) {
	mark := p.out.Columns[len(p.leftAll)]
	marks, n := column.Resize[bool](mark, len(matches)), len(matches)
	for row, match := range matches {
		marks[row] = match >= 0
	}
	if p.unknown != nil && n > 0 {
		var err error
		if n, err = p.unknown(matches, mark.WritableNulls()); err != nil {
			p.failure = err
			mark.View(mark, 0, n)
		}
	}
	p.leftOut.View(left, 0, n)
	p.out.Len = n
}

// giveRight fills the right columns of the output with the given rows, or with nulls for -1.
func (p *pairer) giveRight(rows []int32) {
	if p.out.Len = len(rows); p.matched != nil {
		p.matched.add(rows...)
	}
	out, read := p.out.Columns[len(p.leftAll):], p.read[len(p.leftAll):]
	for i, v := range out {
		if !read[i] {
			v.Fill(column.Value{}, len(rows))
		}
	}
	for i, place := range p.held.places {
		switch v := out[place]; {
		case !read[place]:
		case p.Kind.PadsRight():
			v.Reset()
			v.AppendRowsOrNull(p.right.Columns[i], rows)
		default:
			v.Take(p.right.Columns[i], rows)
		}
	}
}

// giveUnmatched gives, with nulls on the left, the right rows without a match from *row to end, or as
// many as fit, and moves *row past them.
func (p *pairer) giveUnmatched(row *int32, end int32) *column.Batch {
	rows := p.rights[:0]
	for ; *row < end && len(rows) < p.op.BatchSize; *row++ {
		if !p.matched.has(*row) {
			rows = append(rows, *row)
		}
	}
	p.rights = rows
	for _, v := range p.leftOut.Columns {
		v.Fill(column.Value{}, len(rows))
	}
	p.giveRight(rows)
	return p.out
}
