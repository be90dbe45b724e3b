package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
)

// subset evaluates an expression on some rows of a batch, so that the others cannot make it fail.
type subset struct {
	evaluator *Evaluator
	indexes   []int // of the columns that the expression reads
	whole     column.Batch
	taken     column.Batch
	rows      []int32
	places    []int32
	spreadOut *column.Vector
	hopeful   bool // every call is cheap, and none has failed
}

func newSubset(e Expr, positions map[*Column]int) (*subset, error) {
	var columns []*Column
	EachColumn(e, func(c *Column) {
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	})
	evaluator, err := NewEvaluator([]Expr{e}, columns)
	if err != nil {
		return nil, err
	}
	s := &subset{evaluator: evaluator, spreadOut: column.New(e.Type()), hopeful: true}
	Walk(e, func(e Expr) bool {
		if call, ok := e.(*Call); ok && !call.function.Cheap {
			s.hopeful = false
		}
		return s.hopeful
	})
	for _, c := range columns {
		index, ok := positions[c]
		if !ok {
			return nil, fmt.Errorf("column %s is not among the inputs", c)
		}
		s.indexes, s.taken.Columns = append(s.indexes, index), append(s.taken.Columns, column.New(c.typ))
	}
	s.whole.Columns = make([]*column.Vector, len(columns))
	return s, nil
}

// all gives the value for every row.
func (s *subset) all(batch *column.Batch) (*column.Vector, error) {
	s.pick(batch)
	results, err := s.evaluator.Evaluate(&s.whole)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// attempt gives the value for every row, or nil if that is dear or fails.
func (s *subset) attempt(batch *column.Batch) *column.Vector {
	if !s.hopeful {
		return nil
	}
	values, err := s.all(batch)
	s.hopeful = err == nil
	return values
}

func (s *subset) pick(batch *column.Batch) {
	for i, index := range s.indexes {
		s.whole.Columns[i] = batch.Columns[index]
	}
	s.whole.Len = batch.Len
}

// some gives a value for each of the rows, which ascend.
func (s *subset) some(batch *column.Batch, rows []int32) (*column.Vector, error) {
	if len(rows) == batch.Len {
		return s.all(batch)
	}
	s.pick(batch)
	s.taken.Take(&s.whole, rows)
	results, err := s.evaluator.Evaluate(&s.taken)
	if err != nil {
		if failure, ok := errors.AsType[*EvaluationError](err); ok && failure.Row < len(rows) {
			failure.Row = int(rows[failure.Row])
		}
		return nil, err
	}
	return results[0], nil
}

// spread gives the value in each row that is marked, and any value or null in the others.
func (s *subset) spread(batch *column.Batch, marks []bool) (*column.Vector, error) {
	if values := s.attempt(batch); values != nil {
		return values, nil
	}
	s.rows = column.Selection(s.rows, marks)
	values, err := s.some(batch, s.rows)
	if err != nil || len(s.rows) == batch.Len {
		return values, err
	}
	s.places = slices.Grow(s.places[:0], batch.Len)[:batch.Len]
	for i := range s.places {
		s.places[i] = -1
	}
	for i, row := range s.rows {
		s.places[row] = int32(i)
	}
	s.spreadOut.Reset()
	s.spreadOut.AppendRowsOrNull(values, s.places)
	return s.spreadOut, nil
}
