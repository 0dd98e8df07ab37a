// Package lower turns a checked Sec program into the IR. It is the one bridge between the two,
// and it decides nothing: every check, move and destruction is already spelt out in its input.
// It also evaluates constants, by lowering their initializers and interpreting them.
package lower

import (
	"errors"
	"fmt"

	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/stored"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// errReported is the error of a program whose fault has been reported as a diagnostic.
var errReported = errors.New("the program has errors")

// StaticError is the error of a static whose first value cannot be computed.
type StaticError struct {
	Static *typed.Static
	Cause  *mir.EvaluationError
}

func (e *StaticError) Error() string {
	return fmt.Sprintf("cannot evaluate `%s` at compile time: %s", e.Static.Name, e.Cause.Message)
}

// Lowerer lowers one program for one plan. It is not safe for concurrent use.
type Lowerer struct {
	plan      *platform.Plan
	files     *source.FileSet
	wordBytes int64
	forms     forms

	evaluation *unit
	statics    map[*typed.Static]*staticValue

	table   *memo.Table
	workers int
	stored  *stored.Bodies
}

// New returns a Lowerer for a program whose positions lie in files.
func New(plan *platform.Plan, files *source.FileSet) *Lowerer {
	wordBytes := int64(plan.Machine().WordBytes)
	return &Lowerer{
		plan: plan, files: files, wordBytes: wordBytes,
		forms: forms{wordBytes: wordBytes}, statics: map[*typed.Static]*staticValue{},
	}
}

// Reuse makes Lower take functions from a table where it can, and leave its own there.
func (l *Lowerer) Reuse(table *memo.Table, workers int) { l.table, l.workers = table, workers }

// Stored returns the stored form of the module that Lower has made after Reuse. Its functions may be outlines.
func (l *Lowerer) Stored() *stored.Bodies { return l.stored }

// Lower returns all that the program's roots and the given helpers reach. Unless the checker has
// reported an error meanwhile, the error is a *StaticError or a fault of the compiler.
func (l *Lowerer) Lower(program *mir.Program, helpers []ssa.Helper) (*ssa.Module, error) {
	u := l.newUnit(program)
	profile := l.plan.Profile()
	u.debug, u.optimized = profile.FullDebug || profile.Debug && l.plan.IsPortable(), profile.Optimization != platform.OptimizeNone
	if l.table != nil {
		l.stored = stored.New(l.table, u.module)
	}
	for _, helper := range append([]ssa.Helper{ssa.HelperAllocate, ssa.HelperFree}, helpers...) {
		if function := program.Helper(string(helper)); function != nil {
			u.helperNames[function] = helper
		}
	}
	for _, root := range program.Roots {
		u.symbol(entity{kind: foreignEntry, function: root})
	}
	for _, helper := range helpers {
		u.needHelper(helper)
	}
	defined := u.defineFrom(0)
	if u.namesErrors {
		for symbol, e := range u.entities[:defined] {
			if e.kind == errorDescriptor {
				u.setErrorName(u.module.Symbols[symbol].Data, e.typ)
			}
		}
		u.defineFrom(defined)
	}
	if u.failure != nil {
		return nil, u.failure
	}
	if u.debug {
		u.describeData()
	}
	if l.stored != nil {
		u.keepTranscripts(l.workers)
	}
	return u.module, nil
}

// defineFrom defines symbols in the order in which they were first mentioned, until none is
// left. It goes on after a failure, so that the checker gets to report on every body.
func (u *unit) defineFrom(next int) int {
	for ; next < len(u.entities); next++ {
		u.define(ssa.Symbol(next))
	}
	return next
}
