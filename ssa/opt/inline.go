package opt

import (
	"path"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// Limits of inlining, in the units of cost.
const (
	callOverhead       = 4   // besides one for each argument; a callee this small is always inlined
	plainBudget        = 24  // for a call that may run only once
	loopBudget         = 110 // for a call in a loop
	constantBonus      = 8   // for each constant argument
	slotBonus          = 24  // for each argument that points at a slot which inlining may free
	closureBonus       = 250 // for a known closure that the callee calls, and for the code of one
	onlyCallBudget     = 120 // for the only call of a function, which then disappears
	onlyCallFactor     = 12  // multiplies the bonuses of such a call
	recursionBudget    = 150 // for a function into itself
	maxRecursionLevels = 2
	callerLimit        = 4000
	frameGrowth        = 4096 // bytes, for all the slots inlined into one function
	tightFrameGrowth   = 128  // the same, in a recursive function or when optimising for size
)

// cost is about the number of machine instructions that an instruction becomes.
func (w *worker) cost(v ssa.Value) int {
	switch op := w.op(v); {
	case isLeaf(op), op == ssa.OpParam, op == ssa.OpPhi, op == ssa.OpResult, op == ssa.OpJump, op == ssa.OpReturn,
		op == ssa.OpTruncate, op == ssa.OpBitcast, op == ssa.OpPtrAdd, op == ssa.OpUnreachable, op == ssa.OpInvalid:
		return 0
	case op.IsCall(), op == ssa.OpAsm, op == ssa.OpCopyBytes, op == ssa.OpMoveBytes, op == ssa.OpFillBytes:
		return 2 + len(w.f.Args(v))
	case op == ssa.OpSwitch:
		return 3 + len(w.f.Switches[w.f.Instrs[v].Aux])/2
	case isWide(w.typeOf(v)), isDivision(op):
		return 4
	}
	return 1
}

func (w *worker) costOf(blocks ...ssa.Block) (total int) {
	for _, block := range blocks {
		for _, v := range w.f.Blocks[block].Instrs {
			total += w.cost(v)
		}
	}
	return total
}

// inlinable returns the body that a call could be replaced with, or nil.
func (w *worker) inlinable(call ssa.Value) *ssa.Func {
	symbol := w.f.Instrs[call].Aux
	s, callee := &w.summaries[symbol], w.module.Symbols[symbol].Func
	if !s.known || s.callsItself || callee.Inlining == ssa.InlineNever {
		return nil
	}
	if w.options.InlineLocally && callee.Inlining != ssa.InlineTransparent && callee.Pos != 0 && w.folderOf(callee) != w.folderOf(w.f) {
		return nil
	}
	return callee
}

func (w *worker) folderOf(f *ssa.Func) string {
	if f.Pos == 0 {
		return ""
	}
	return path.Dir(w.module.FileName(f.Positions[f.Pos].File))
}

func inlineTransparent(w *worker) bool {
	return w.inlineCalls(func(call ssa.Value) *ssa.Func {
		if callee := w.inlinable(call); callee != nil && callee.Inlining == ssa.InlineTransparent {
			return callee
		}
		return nil
	})
}

// inlineProfitable inlines the calls that are worth their size. Callees are already optimised.
func inlineProfitable(w *worker) bool {
	if w.f.Inlining == ssa.InlineTransparent {
		// Other code must keep its own positions, so it is inlined only once this has been.
		return inlineTransparent(w)
	}
	if !w.contains(func(op ssa.Op) bool { return op == ssa.OpCall }) {
		return false
	}
	w.markCold()
	size := w.costOf(w.needLoops().Order...)
	frame := int64(frameGrowth)
	if !w.forSpeed() || w.graph.isRecursive(w.f.Symbol) {
		frame = tightFrameGrowth
	}
	return w.inlineCalls(func(call ssa.Value) *ssa.Func {
		callee := w.inlinable(call)
		if callee == nil {
			return nil
		}
		s := &w.summaries[callee.Symbol]
		if callee.Inlining != ssa.InlineTransparent {
			overhead := callOverhead + len(w.f.Args(call))
			if s.growsStack || s.frame > frame || s.cost > overhead && (size+s.cost > callerLimit || s.cost > overhead+w.budget(call, s)) {
				return nil
			}
			frame -= s.frame
		}
		size += s.cost
		return callee
	})
}

// budget returns how much code it is worth adding to be rid of a call.
func (w *worker) budget(call ssa.Value, s *summary) int {
	block, symbol := w.blockOf(call), ssa.Symbol(w.f.Instrs[call].Aux)
	referrer := w.graph.referrer[symbol]
	inLoop := w.loops.Depth(block) > 0
	switch {
	case referrer == w.f.Symbol && !w.forSpeed():
		return onlyCallBudget + onlyCallFactor*w.bonus(call, s)
	case w.f.Blocks[block].Cold || w.module.Symbols[symbol].Signature.NoReturn || w.signature().NoReturn && !inLoop:
		return 0
	case referrer == w.f.Symbol:
		return onlyCallBudget + onlyCallFactor*w.bonus(call, s)
	case !w.forSpeed():
		return 0
	}
	budget := plainBudget
	if inLoop {
		budget = loopBudget
	}
	if referrer >= 0 && w.module.Symbols[referrer].Kind == ssa.DataSymbol {
		budget += closureBonus / 2
	}
	return budget + w.bonus(call, s)
}

// bonus guesses how much of a callee goes away once its arguments are known.
func (w *worker) bonus(call ssa.Value, s *summary) (budget int) {
	for i, arg := range w.resolveArgs(call) {
		base, _ := w.splitOffset(arg)
		switch op := w.op(base); {
		case s.params[i]&(called|dispatched) != 0 && (op == ssa.OpSlotAddress || op == ssa.OpSymbolAddress):
			budget += closureBonus
		case op == ssa.OpSlotAddress && s.params[i]&(captured|indexed) == 0:
			budget += slotBonus
		case op == ssa.OpConst, op == ssa.OpSymbolAddress:
			budget += constantBonus
		}
	}
	return budget
}

// inlineRecursion inlines a small function into itself, for as many levels as the budget allows.
// That saves most of the calls, since most are near the leaves.
func inlineRecursion(w *worker) bool {
	f, s := w.f, &w.summaries[w.f.Symbol]
	if f.Inlining != ssa.InlineIfProfitable || !s.callsItself || s.frame > 0 || s.growsStack || hasLoops(w) {
		return false
	}
	isRecursion := func(call ssa.Value) bool {
		return w.op(call) == ssa.OpCall && ssa.Symbol(f.Instrs[call].Aux) == f.Symbol
	}
	body, budget := copyFunc(f), recursionBudget
	for level := range maxRecursionLevels {
		for v := range ssa.Value(len(f.Instrs)) {
			budget -= s.cost * int(bit(isRecursion(v)))
		}
		if budget < 0 {
			return level > 0
		}
		w.inlineCalls(func(call ssa.Value) *ssa.Func {
			if isRecursion(call) {
				return body
			}
			return nil
		})
		w.commit()
	}
	return true
}

// copyFunc returns a copy that stays as it is while f has code added to it.
func copyFunc(f *ssa.Func) *ssa.Func {
	body := ssa.NewFunc(f.Symbol)
	for v := 1; v < len(f.Instrs); v++ {
		body.NewInstr(f.Instrs[v], f.Args(ssa.Value(v))...)
	}
	body.Blocks = body.Blocks[:0]
	for _, b := range f.Blocks {
		b.Instrs, b.Preds, b.Succs = slices.Clone(b.Instrs), slices.Clone(b.Preds), slices.Clone(b.Succs)
		body.Blocks = append(body.Blocks, b)
	}
	body.Slots, body.Positions, body.WideConstants = f.Slots, f.Positions, f.WideConstants
	body.Switches, body.Signatures, body.Assembly = f.Switches, f.Signatures, f.Assembly
	return body
}
