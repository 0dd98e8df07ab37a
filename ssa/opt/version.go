package opt

// Loop versioning. A loop whose counter says beforehand which pass is its last gets a guard, which
// proves that some of its checks pass every time. The loop then drops them. If the guard fails, an
// unchanged copy runs instead, so a panic comes at the same operation and after the same effects.

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

const (
	versioningBudget = 80 // the cost of a loop that may be copied
	versioningGain   = 14 // the cost that may be copied for each check that goes
	fewPasses        = 16 // a loop that is known to end within these does not repay a guard
)

// version is a loop, the checks that it can drop, and what must hold for that.
type version struct {
	loop       *analysis.Loop
	preheader  ssa.Block
	checks     []ssa.Value
	conditions []requirement
}

func versionLoops(w *worker) bool {
	if len(w.f.Instrs) >= hugeFunction {
		return false
	}
	loops := w.needPreheaders()
	var chosen []version
	for i := range loops.All {
		if v, ok := w.planVersion(&loops.All[i]); ok {
			chosen = append(chosen, v)
		}
	}
	w.beginCloning()
	for _, v := range chosen {
		w.addVersion(v)
	}
	return w.finishCloning()
}

// planVersion also puts what the conditions need in the preheader.
func (w *worker) planVersion(loop *analysis.Loop) (v version, ok bool) {
	if !w.canCopyLoop(loop) || w.loopHas(loop, ssa.Op.IsCall) {
		return v, false
	}
	cost, exit := w.costOf(loop.Blocks...), w.onlyExit(loop)
	if cost > versioningBudget || exit == analysis.NoBlock || !w.runsInEachPass(loop, exit) {
		return v, false
	}
	p := prover{worker: w, loop: loop}
	test, ok := w.staysWhile(loop, exit)
	if _, isShort := w.countPasses(loop, fewPasses); !ok || isShort || !p.isCounting(test) {
		return v, false
	}
	// A check that some pass leaves out may be one that would fail in it.
	for _, block := range loop.Blocks {
		for _, check := range w.f.Blocks[block].Instrs {
			if p.isPredictable(check) && w.dominators.Dominates(block, exit) {
				v.checks = append(v.checks, check)
			}
		}
	}
	if len(v.checks) == 0 || cost > versioningGain*len(v.checks) || slices.ContainsFunc(v.checks, p.allowsFewPasses) {
		return v, false
	}
	v.loop, v.preheader = loop, w.preheader(loop)
	w.atEnd(v.preheader, func(e emitter) {
		p.findLastPass(e, test)
		for _, check := range v.checks {
			p.prove(e, check)
		}
	})
	v.conditions = p.requirements
	return v, true
}

// allowsFewPasses reports whether a check keeps a moving index within a short array.
func (p *prover) allowsFewPasses(check ssa.Value) bool {
	if p.op(check) != ssa.OpCheck || p.op(p.arg(check, 0)) != ssa.OpLessU {
		return false
	}
	index, bound := p.operands(p.arg(check, 0))
	length, isConstant := p.constant(bound)
	return isConstant && uint64(length) <= fewPasses && !p.isInvariant(p.loop, index)
}

// onlyExit returns the one block from which a loop may be left other than for a panic, or NoBlock.
// A loop with a second way out may well stop before a check would fail, or after very few passes.
func (w *worker) onlyExit(loop *analysis.Loop) ssa.Block {
	exit := analysis.NoBlock
	for _, block := range loop.Blocks {
		if slices.ContainsFunc(w.succs(block), func(succ ssa.Block) bool {
			return !w.loops.Contains(loop, succ) && w.op(w.f.Terminator(succ)) != ssa.OpPanic
		}) {
			if exit != analysis.NoBlock {
				return analysis.NoBlock
			}
			exit = block
		}
	}
	return exit
}

func (w *worker) addVersion(v version) {
	f, header := w.f, v.loop.Header
	twin := w.cloneRegion(v.loop.Blocks, backToCopy)
	for _, block := range v.loop.Blocks {
		f.Blocks[w.cloner.blockCopy[block]].Cold = true
	}
	fallback := f.NewBlock()
	f.Blocks[fallback].Cold, f.Blocks[fallback].Succs = true, []ssa.Block{twin}
	f.Append(fallback, ssa.Instr{Op: ssa.OpJump})
	w.enterCopy(fallback, analysis.PredIndex(f, v.preheader, header), header, twin)

	guard := v.preheader
	for _, r := range v.conditions {
		guard = w.leaveUnless(guard, r, fallback)
	}
	for _, check := range v.checks {
		if w.op(check) == ssa.OpCheck {
			w.remove(check)
		} else {
			w.rewrite(check, unchecked(w.op(check)), f.Args(check)...)
		}
	}
}

// leaveUnless ends a block that jumps with a test, and returns the new block that has the jump.
// The caller extends the phis of otherwise.
func (w *worker) leaveUnless(block ssa.Block, r requirement, otherwise ssa.Block) ssa.Block {
	rest, condition := w.splitOffTerminator(block), r.a
	if r.op != ssa.OpInvalid {
		w.atEnd(block, func(e emitter) { condition = e.emit(r.op, ssa.I1, r.a, r.b) })
	}
	w.rewrite(w.f.Terminator(block), ssa.OpBranch, condition)
	w.f.AddEdge(block, otherwise)
	if !r.truth {
		slices.Reverse(w.succs(block))
	}
	return rest
}
