package sortless

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/internal/sql"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
)

// Query runs SQL on one snapshot of each table that it names. The parameters are the values of $1,
// $2 and so on: nil, booleans, numbers, strings, []byte, time.Time, time.Duration, slices of these,
// or an *expr.Literal. A mistake in the query is an [*SQLError].
//
// The caller releases the reader, which stops the query. A batch is borrowed until the next Next,
// unless it is retained. Failures while running come back through the reader's Err.
func (s *Session) Query(ctx context.Context, query string, parameters ...any) (array.RecordReader, error) {
	p, err := s.Plan(ctx, query, parameters...)
	if err != nil {
		return nil, err
	}
	defer p.Release()
	return p.Run(ctx)
}

// Explain gives the plan that [Session.Query] would run, and the reasons for it.
func (s *Session) Explain(ctx context.Context, query string, parameters ...any) (plan.Explanation, error) {
	p, err := s.Plan(ctx, query, parameters...)
	if err != nil {
		return plan.Explanation{}, err
	}
	defer p.Release()
	return p.Explanation, nil
}

// ExplainAnalyze runs a query, drops its rows, and adds each operator's rows, time and peak memory
// to the explanation.
func (s *Session) ExplainAnalyze(ctx context.Context, query string, parameters ...any) (plan.Explanation, error) {
	p, err := s.Plan(ctx, query, parameters...)
	if err != nil {
		return plan.Explanation{}, err
	}
	defer p.Release()
	options := s.run
	options.Profile = &plan.Profile{}
	rows, err := exec.Run(ctx, p.Plan, options)
	if err != nil {
		return plan.Explanation{}, err
	}
	defer rows.Release()
	for rows.Next() {
	}
	if err := rows.Err(); err != nil {
		return plan.Explanation{}, err
	}
	p.Profile = options.Profile
	return p.Explanation, nil
}

// Plan binds and optimizes a query, as [Session.Query] does, and does not run it. The caller
// releases the result.
func (s *Session) Plan(ctx context.Context, query string, parameters ...any) (*Prepared, error) {
	environment := s.environment()
	environment.Parameters = parameters
	bound, err := sql.Bind(ctx, query, environment)
	if err != nil {
		return nil, err
	}
	explanation, err := s.optimize(bound.Plan)
	if err != nil {
		bound.Release()
		return nil, err
	}
	return newPrepared(s, bound, explanation), nil
}

// Execute optimizes and runs a plan that was built in Go. The reader is as from [Session.Query], but
// the caller keeps the plan's snapshots until it is released.
func (s *Session) Execute(ctx context.Context, node plan.Node) (array.RecordReader, error) {
	if node == nil {
		return nil, errors.New("there is no plan to run")
	}
	explanation, err := s.optimize(node)
	if err != nil {
		return nil, err
	}
	return exec.Run(ctx, explanation.Plan, s.run)
}

func (s *Session) optimize(node plan.Node) (plan.Explanation, error) {
	result, err := rules.Optimize(node, rules.Options{Rules: s.rules, Semantics: s.semantics})
	return plan.Explanation{Plan: result.Plan, Decisions: result.Decisions}, err
}
