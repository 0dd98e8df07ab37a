package isel

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// Prepare rewrites, ahead of the legaliser, what is simpler to do in SSA than in every target:
// switches become comparisons and plain tables, and slots that need more alignment than the
// stack has are aligned at run time.
func Prepare(f *ssa.Func, word ssa.Type, target *mach.Target) {
	alignSlots(f, word, target.StackAlignment)
	if len(f.Switches) == 0 {
		return
	}
	var layout []ssa.Block
	blocks := f.Layout
	if len(blocks) == 0 {
		for id := range f.Blocks {
			blocks = append(blocks, ssa.Block(id))
		}
	}
	for _, id := range blocks {
		added := len(f.Blocks)
		if len(f.Blocks[id].Instrs) > 0 && f.Instrs[f.Terminator(id)].Op == ssa.OpSwitch {
			lowerSwitch(f, id, word)
		}
		for layout = append(layout, id); added < len(f.Blocks); added++ {
			layout = append(layout, ssa.Block(added))
		}
	}
	if len(f.Layout) > 0 {
		f.Layout = layout
	}
}

func alignSlots(f *ssa.Func, word ssa.Type, stackAlignment int64) {
	if !slices.ContainsFunc(f.Slots, func(slot ssa.StackSlot) bool { return slot.Alignment > stackAlignment }) {
		return
	}
	for id := range f.Blocks {
		instrs := f.Blocks[id].Instrs
		f.Blocks[id].Instrs = nil
		for _, v := range instrs {
			if instr := f.Instrs[v]; instr.Op == ssa.OpSlotAddress && f.Slots[instr.Aux].Alignment > stackAlignment {
				add := func(op ssa.Op, t ssa.Type, aux int64, args ...ssa.Value) ssa.Value {
					return f.Append(ssa.Block(id), ssa.Instr{Op: op, Type: t, Aux: aux, Pos: instr.Pos}, args...)
				}
				base := add(ssa.OpSlotAddress, ssa.Ptr, instr.Aux)
				negated := add(ssa.OpNeg, word, 0, add(ssa.OpBitcast, word, 0, base))
				gap := add(ssa.OpAnd, word, 0, negated, add(ssa.OpConst, word, f.Slots[instr.Aux].Alignment-1))
				f.Instrs[v].Op, f.Instrs[v].Aux = ssa.OpPtrAdd, 0
				f.SetArgs(v, base, gap)
			}
			f.Blocks[id].Instrs = append(f.Blocks[id].Instrs, v)
		}
	}
	for i := range f.Slots {
		if slot := &f.Slots[i]; slot.Alignment > stackAlignment {
			slot.Size, slot.Alignment = slot.Size+slot.Alignment-stackAlignment, stackAlignment
		}
	}
}
