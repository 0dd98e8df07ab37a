// Package effects infers what functions may do, and verifies their guarantees and cleanup code.
//
// Only what a guarantee, a `defer` or a `free` can reach is looked at. Each such function becomes
// a node with its direct effects and its calls. The destruction of a type and a slot of an
// interface are nodes too. Effects then spread from callees to callers, each with the trail
// that explains it. Messages name all those nodes, so the graph is finer than that of package calls.
//
// Hold builds the same graph from the entry points, to find what the plan does not allow.
package effects

import (
	"github.com/secc-lang/secc/internal/check/section"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// Check verifies the guarantees, the critical sections and the cleanup code of the bodies of all user functions.
func Check(program *mir.Program, bodies []*mir.Body, diagnostics *diag.List) {
	newGraph(program).verify(bodies, diagnostics)
}

func (g *graph) verify(bodies []*mir.Body, diagnostics *diag.List) {
	var roots []*node
	for _, body := range bodies {
		if IsRoot(body) {
			roots = append(roots, g.function(body.Func))
		}
	}
	g.explore()
	g.markCycles()
	g.spread()

	r := reporter{diagnostics: diagnostics, forHandlers: g.values != nil, reported: map[source.Span]bool{}}
	for _, root := range roots {
		r.guarantees(root)
		if root.masked != nil && !r.reported[root.fn.Span] {
			r.section(root.masked)
		}
	}
	for _, root := range roots {
		if promised(root.fn).has(panics) {
			continue
		}
		if root.fn.Kind == typed.Destructor {
			r.cleanup(root, root.fn.Span, "`free`")
		}
		for _, block := range root.deferred {
			keyword := source.Span{Start: block.cleanup.Start, End: min(block.cleanup.End, block.cleanup.Start+source.Pos(len("defer")))}
			r.cleanup(block, keyword, "`defer` block")
		}
	}
}

// IsRoot reports whether Check has anything to verify in a body.
func IsRoot(body *mir.Body) bool {
	return promised(body.Func) != 0 || body.Func.Kind == typed.Destructor || hasDefer(body) || section.In(body)
}

func hasDefer(body *mir.Body) bool {
	for i := range body.Blocks {
		if body.Blocks[i].Cleanup.IsValid() {
			return true
		}
	}
	return false
}
