package sortless

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/internal/sql"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
)

// Session holds tables, functions and settings. It is safe for concurrent use: a query sees what
// was registered when it started.
type Session struct {
	run       exec.Options
	semantics expr.Semantics
	rules     []rules.Rule

	mutex sync.Mutex
	// tables is copied before a change if a query has been given it.
	tables     map[string]plan.Table
	shared     bool
	functions  *expr.Catalog
	aggregates *groups.Catalog
}

// New makes a session with the built-in functions and no tables.
func New(options ...Option) *Session {
	s := &Session{rules: rules.Default(), tables: map[string]plan.Table{}, functions: builtin.Catalog(), aggregates: groups.Builtins()}
	for _, option := range options {
		option(s)
	}
	return s
}

// Register gives a table a name that no other has. The table stays the caller's to release.
func (s *Session) Register(name string, table plan.Table) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case name == "" || table == nil:
		return errors.New("registering takes a name and a table")
	case s.tables[name] != nil:
		return fmt.Errorf("there is already a table named %q", name)
	}
	s.ownTables()[name] = table
	return nil
}

// Unregister forgets a table, if there is one of that name. Queries that have started go on.
func (s *Session) Unregister(name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.ownTables(), name)
}

func (s *Session) ownTables() map[string]plan.Table {
	if s.shared {
		s.tables, s.shared = maps.Clone(s.tables), false
	}
	return s.tables
}

// RegisterFunction adds a scalar function. Where its arguments fit, it takes the place of earlier
// ones of its name.
func (s *Session) RegisterFunction(f *expr.Function) error {
	if f == nil || f.Name == "" || f.Bind == nil {
		return errors.New("a function needs a Name and a Bind")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.aggregates.Lookup(f.Name)) > 0 {
		return fmt.Errorf("%q is the name of an aggregate", f.Name)
	}
	s.functions = s.functions.With(f)
	return nil
}

// RegisterAggregate is [Session.RegisterFunction] for an aggregate, which also works over windows.
func (s *Session) RegisterAggregate(f *groups.Function) error {
	if f == nil || f.Name == "" || f.Bind == nil {
		return errors.New("an aggregate needs a Name and a Bind")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.functions.Lookup(f.Name)) > 0 {
		return fmt.Errorf("%q is the name of a scalar function", f.Name)
	}
	s.aggregates = s.aggregates.With(f)
	return nil
}

// Binder makes expressions with the session's functions and time zone, for a plan that is built in
// Go or an order that is declared on expressions.
func (s *Session) Binder() expr.Binder { return s.environment().Binder }

func (s *Session) environment() sql.Environment {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.shared = true
	return sql.Environment{
		Binder:     expr.Binder{Catalog: s.functions, Semantics: s.semantics, Now: time.Now()},
		Aggregates: s.aggregates,
		Tables:     s.tables,
	}
}
