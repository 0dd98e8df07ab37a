package emit

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

// In a loop around a switch, each case ends with its own copy of the code that picks the next one.
// The processor then predicts the next case from the present one, whatever the loop's alignment.

// longestDispatch is the most instructions that are copied in place of one jump.
const longestDispatch = 12

// dispatchAfter returns the blocks to copy in place of the jump that ends a block. They are the
// likeliest way from there to a jump table, if that is short and stays in the table's loop.
func (e *Emitter) dispatchAfter(id mach.BlockID, next asm.Label) []mach.BlockID {
	f := e.Func
	from := &f.Blocks[id]
	if e.description.TableJump == mach.OpNop || e.Plan.Profile().Optimization != platform.OptimizeSpeed ||
		from.Loop == 0 || from.Cold || from.Terminator().Op != mach.OpJump || e.labels[from.Succs[0].To] == next {
		return nil
	}
	e.dispatch = e.dispatch[:0]
	for block, length := from, 0; ; {
		id = e.final(likeliestSuccessor(block))
		block = &f.Blocks[id]
		length += len(block.Instrs)
		if length > longestDispatch || block.Loop == 0 || f.CommonLoop(from.Loop, block.Loop) != block.Loop || !canCopy(block) {
			return nil
		}
		e.dispatch = append(e.dispatch, id)
		if block.Terminator().Op == e.description.TableJump {
			return e.dispatch
		}
	}
}

func likeliestSuccessor(block *mach.Block) mach.BlockID {
	best := block.Succs[0]
	for _, edge := range block.Succs[1:] {
		if edge.Frequency > best.Frequency {
			best = edge
		}
	}
	return best.To
}

// canCopy leaves out calls, which cost more than a jump, and what must stand once.
func canCopy(block *mach.Block) bool {
	for i := range block.Instrs {
		switch block.Instrs[i].Op {
		case mach.OpCall, mach.OpCallIndirect, mach.OpAsm, mach.OpEnter, mach.OpStackAlloc:
			return false
		}
	}
	return len(block.Succs) > 0
}
