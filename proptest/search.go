package proptest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
	_ "time/tzdata" // The cases must not depend on which zones a machine has.

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

// CaseError is the failure of a random case, after shrinking.
type CaseError struct {
	Seed uint64
	// Number counts the cases of that seed from zero.
	Number int
	Err    error
}

func (e *CaseError) Error() string {
	return fmt.Sprintf("case %d of seed %d: %v", e.Number, e.Seed, e.Err)
}
func (e *CaseError) Unwrap() error { return e.Err }

const shrinkTries = 500

// search checks one case and, if it fails, simpler ones.
func search(ctx context.Context, seed uint64, number int, check func(c *choices, first bool) error) error {
	guarded := func(c *choices, first bool) (err error) {
		defer recovered(&err)
		return check(c, first)
	}
	c := seeded(seed, uint64(number))
	err := guarded(c, true)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	// Once the context has ended, a smaller case could fail for that reason alone.
	smaller := func(c *choices) error {
		if err := guarded(c, false); ctx.Err() == nil {
			return err
		}
		return nil
	}
	if !errors.Is(err, errStuck) {
		err = shrink(c, shrinkTries, err, smaller)
	}
	return &CaseError{seed, number, err}
}

func recovered(err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("panic: %v\n%s", problem, debug.Stack())
	}
}

// world is what all cases of a check share.
type world struct {
	catalog *expr.Catalog
	own     vocabulary
}

func newWorld(functions []*expr.Function) world {
	return world{builtin.Catalog().With(functions...), newVocabulary(functions)}
}

var builtinVocabulary = sync.OnceValue(func() vocabulary { return newVocabulary(builtin.Catalog().Functions()) })

// zones have clock changes of an hour, of half an hour, across midnight, and of a whole day.
var zones = sync.OnceValue(func() []*time.Location {
	return mapped([]string{"UTC", "UTC", "Europe/Berlin", "America/St_Johns", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"},
		func(name string) *time.Location {
			zone, err := time.LoadLocation(name)
			if err != nil {
				panic(err)
			}
			return zone
		})
})

func (w world) generator(ctx context.Context, c *choices) *generator {
	g := &generator{
		sampler: sampler{c, pick(c, zones()...)}, builtins: builtinVocabulary(), own: w.own, interpreter: newInterpreter(ctx),
		mostRows: 14,
	}
	g.binder = expr.Binder{Catalog: w.catalog, Semantics: expr.Semantics{Zone: g.zone}, Now: queryStart}
	switch n := c.below(1000); {
	case n >= 999:
		g.mostRows = 1500
	case n >= 980:
		g.mostRows = 90
	}
	return g
}
