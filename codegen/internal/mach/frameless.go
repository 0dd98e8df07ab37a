package mach

import "slices"

// A function that can return early, as most recursive ones do, need not build its frame on that
// path. The blocks on it are Frameless, and the prologue moves to the edges that leave them.

// MarkFrameless sets Block.Frameless on the blocks between the entry and an end of the function
// that come after no loop and no instruction that needs the frame. If that would gain too little,
// it marks none and returns false.
func (f *Func) MarkFrameless(needsFrame func(instr *Instr) bool) bool {
	const maxInstrs, maxPrologues = 100, 6
	var storage [16]BlockID
	region, instrs := storage[:0], 0
	for _, id := range f.Layout {
		f.Blocks[id].Frameless = false
	}
	consider := func(id BlockID) {
		block := &f.Blocks[id]
		if block.Frameless || block.Loop != 0 || instrs+len(block.Instrs) > maxInstrs || len(block.Preds) > maxInstrs ||
			slices.ContainsFunc(block.Preds, func(pred Pred) bool { return !f.Blocks[pred.From].Frameless }) {
			return
		}
		for i := range block.Instrs {
			if needsFrame(&block.Instrs[i]) {
				return
			}
		}
		block.Frameless, region, instrs = true, append(region, id), instrs+len(block.Instrs)
	}
	if f.Frame.MayBeLate && !f.Frame.HasPointer {
		consider(0)
	}
	for next := 0; next < len(region); next++ {
		for _, edge := range f.Blocks[region[next]].Succs {
			consider(edge.To)
		}
	}
	returns, prologues := Frequency(0), 0
	for _, id := range slices.Backward(region) {
		block, leaving := &f.Blocks[id], 0
		for _, edge := range block.Succs {
			if !f.Blocks[edge.To].Frameless {
				leaving++
			}
		}
		if block.Terminator().Op == OpReturn {
			returns += block.Frequency
		}
		block.Frameless = leaving == 0 || leaving < len(block.Succs)
		if block.Frameless {
			prologues += leaving
		}
	}
	worthwhile := returns >= EntryFrequency/16 && prologues > 0 && prologues <= maxPrologues
	for _, id := range region {
		f.Blocks[id].Frameless = f.Blocks[id].Frameless && worthwhile
	}
	return worthwhile
}

// UsesStack reports whether an instruction needs the frame, whatever its registers are.
func UsesStack(instr *Instr) bool {
	return instr.Op == OpCall || instr.Op == OpCallIndirect || instr.Op == OpAsm || instr.Ref.InFrame()
}

// delayPrologue puts an OpEnter on each edge that leaves the frameless blocks, if there are to be any.
func (f *Func) delayPrologue() {
	frame := &f.Frame
	bare := Frame{Checks: true}
	f.Target.PlanSaves(&bare)
	// A loop of probes needs a register, which is only known to be free at the entry.
	frame.MayBeLate = frame.MayBeLate && (frame.Size > 0 || frame.Saved != 0) && frame.Size < f.Target.Probing.Untouched
	late := f.MarkFrameless(func(instr *Instr) bool {
		_, writes := f.Registers(instr)
		return UsesStack(instr) || writes&frame.Saved != 0 || instr.Exit > 0 && bare.Saved != 0 ||
			slices.ContainsFunc(f.Operands(instr), func(operand Operand) bool { return operand.Phys == NoPhys })
	})
	if !late {
		return
	}
	isFrameless := func(pred Pred) bool { return f.Blocks[pred.From].Frameless }
	enter := func(id BlockID) { f.Blocks[id].Instrs = slices.Insert(f.Blocks[id].Instrs, 0, Instr{Op: OpEnter}) }
	for at := 1; at < len(f.Layout); at++ {
		id := f.Layout[at]
		preds := f.Blocks[id].Preds
		if f.Blocks[id].Frameless || !slices.ContainsFunc(preds, isFrameless) {
			continue
		}
		if !slices.ContainsFunc(preds, func(pred Pred) bool { return !isFrameless(pred) }) {
			enter(id)
			continue
		}
		for index, pred := range preds {
			if isFrameless(pred) {
				between := f.SplitEdge(id, index)
				enter(between)
				f.Layout, at = slices.Insert(f.Layout, at, between), at+1
			}
		}
	}
}
