package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// rotationBudget is the cost of a loop's test that may be copied.
const rotationBudget = 16

// copyIsFree reports whether the top of a loop is only a test that is known to pass the first time.
func (w *worker) copyIsFree(loop *analysis.Loop) bool {
	test, ok := w.staysWhile(loop, loop.Header)
	if !ok || w.costOf(loop.Header) > 2 {
		return false
	}
	_, _, knowsA := w.constantSeries(loop, test.a)
	_, _, knowsB := w.constantSeries(loop, test.b)
	return knowsA && knowsB
}

// rotateLoops copies the test at the top of a loop to before it, which leaves the original at
// the bottom: one branch in each pass, and a body that is known to run.
func rotateLoops(w *worker) bool {
	loops := w.needPreheaders()
	w.beginCloning()
	var headers []ssa.Block
	for i := range loops.All {
		loop := &loops.All[i]
		header := loop.Header
		endsInTest := slices.ContainsFunc(w.preds(header), func(pred ssa.Block) bool {
			return loops.Contains(loop, pred) && w.exits(loop, pred) && (pred == header || len(w.preds(header)) == 2)
		})
		if w.op(w.f.Terminator(header)) == ssa.OpBranch && w.exits(loop, header) && !endsInTest &&
			!w.f.Blocks[header].Cold && w.costOf(header) <= rotationBudget && w.canClone(header) && (w.forSpeed() || w.copyIsFree(loop)) {
			headers = append(headers, header)
		}
	}
	for _, header := range headers {
		w.redirect(w.dominators.Parent(header), header, w.cloneRegion([]ssa.Block{header}, backToOriginal))
	}
	return w.finishCloning()
}
