package check

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/ports"
	"github.com/secc-lang/secc/internal/check/typecheck"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// Memory lets an editor check a program again, under the same plan, at little more than the cost of what has changed.
type Memory = typecheck.Memory

// Inactive returns the parts of a file that a plan leaves out.
func Inactive(file *ast.File, plan *platform.Plan) []source.Span {
	return typecheck.Inactive(file, plan)
}

// Index answers an editor's questions about a program, and checks only what they need.
func Index(input Input) inspect.Index {
	x := &index{provider: newProvider()}
	x.start(input, forIndexing)
	return x
}

type index struct {
	*provider
	hasDeclarations bool
	decided         []*hardware.Predicate
}

// check adds some bodies to the index, until the program exceeds a limit.
func (x *index) check(isWanted func(file *source.File, text source.Span, inLibrary bool) bool) {
	x.limit.guard(func() {
		if !x.hasDeclarations {
			x.hasDeclarations = true
			x.Declarations()
		}
		x.CheckBodies(isWanted)
	})
}

// Within implements inspect.Index.
func (x *index) Within(span source.Span) []inspect.Reference {
	x.check(func(_ *source.File, text source.Span, _ bool) bool { return text.Touches(span) })
	return x.References(x, func(name ast.Name) bool { return name.Touches(span) })
}

// Named implements inspect.Index.
func (x *index) Named(wanted string) []inspect.Reference {
	x.check(func(file *source.File, text source.Span, inLibrary bool) bool {
		return !inLibrary && source.FindWord(file.Slice(text), wanted) >= 0
	})
	return x.References(x, func(name ast.Name) bool {
		return name.Text == wanted && !inspect.InLibrary(x.Files.File(name.Start).Name)
	})
}

// Candidates implements inspect.Index.
func (x *index) Candidates(pos source.Pos) ([]inspect.Candidate, bool) {
	x.Probe(pos)
	x.Within(source.Span{Start: pos, End: pos})
	return x.Checker.Candidates()
}

// Effects implements typecheck.Analyses.
func (x *index) Effects(fn *typed.Func) (typed.Effects, bool) {
	if !fn.Extern && x.Body(fn) == nil {
		return 0, false
	}
	return x.Behaviours([]*typed.Func{fn})[0].Effects, true
}

// Decided implements typecheck.Analyses.
func (x *index) Decided() []*hardware.Predicate {
	if x.decided == nil {
		funcs := slices.Clone(x.CheckUserCode())
		x.analyseAll(funcs)
		x.decided = ports.Decide(x.portsInput(funcs))
	}
	return x.decided
}
