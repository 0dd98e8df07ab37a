package emit

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/stackbound"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/ssa"
)

// growthSlack is the most that a target adds to a stack allocation to align it.
const growthSlack = 16

// stackUse describes the function's own use of the stack, and the calls that its relocations do not show.
func (e *Emitter) stackUse() obj.StackUse {
	frame, target, source := &e.Func.Frame, e.Func.Target, e.Func.Source
	use := obj.StackUse{Bytes: uint64(frame.Size + frame.SaveBytes + frame.CallAlignment + frame.AsmBytes)}
	if frame.Realigns {
		// It saves the frame pointer, and lowers the stack pointer to the next multiple.
		use.Bytes = uint64(mach.AlignUp(frame.Size, target.StackAlignment) + frame.SaveBytes + target.StackAlignment)
		if frame.Saved.Has(target.FramePointer) {
			use.Bytes -= uint64(target.WordBytes)
		}
	}
	for i := range source.Blocks {
		for _, v := range source.Blocks[i].Instrs {
			switch instr := &source.Instrs[v]; {
			case instr.Op == ssa.OpStackAlloc:
				use.Growth = max(use.Growth, uint64(mach.AlignUp(instr.Aux, max(target.StackAlignment, frame.CallAlignment))+growthSlack))
			case instr.Op != ssa.OpCallIndirect:
			case source.Instrs[source.Arg(v, 0)].Op == ssa.OpSymbolAddress:
				use.Indirect = append(use.Indirect, stackbound.GroupOfSymbol(e.module.Symbols[source.Instrs[source.Arg(v, 0)].Aux].Name))
			case len(source.Signatures[instr.Aux].Groups) == 0:
				use.Indirect = append(use.Indirect, "")
			default:
				use.Indirect = append(use.Indirect, source.Signatures[instr.Aux].Groups...)
			}
		}
	}
	slices.Sort(use.Indirect)
	use.Indirect = slices.Compact(use.Indirect)
	return use
}
