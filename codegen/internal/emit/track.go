package emit

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/debuginfo"
)

// tracker follows the values of variables through the finished code of a function. It reports a
// place only where every path has left the value there, so it depends on nothing that the
// allocator, the scheduler or the peephole rules intend.
type tracker struct {
	f        *mach.Func
	isWanted []bool // by register; empty if none is
	blocks   []knowledge
	stubs    []knowledge
	held     []holding
	stays    map[mach.Reg][]stay
}

// maxHoldings bounds the work for each instruction.
const maxHoldings = 64

// holding says that a machine register, or from PhysCount on a spill slot, holds a virtual register.
type holding struct {
	where int32
	reg   mach.Reg
	since asm.Label
}

type knowledge struct {
	isReached bool
	held      []holding
}

// stay is a holding that has ended, with the instruction between two labels.
type stay struct {
	holding
	last, end asm.Label
}

// code includes the first address of the last instruction, where a debugger stops before it has run.
func (s stay) code(buffer *asm.Buffer) debuginfo.Range {
	return debuginfo.Range{Start: uint32(buffer.Offset(s.since)), End: uint32(min(buffer.Offset(s.last)+1, buffer.Offset(s.end)))}
}

func (t *tracker) isActive() bool { return len(t.isWanted) > 0 }

// analyse finds what is known at the start of each block and stub.
func (t *tracker) analyse(f *mach.Func) {
	t.f, t.isWanted, t.held, t.stays = f, t.isWanted[:0], t.held[:0], mach.Emptied(t.stays)
	if !slices.ContainsFunc(f.Bindings, func(b mach.Binding) bool { return b.Reg != 0 }) {
		return
	}
	t.isWanted = mach.Zeroed(t.isWanted, len(f.Regs))
	for _, binding := range f.Bindings {
		t.isWanted[binding.Reg] = binding.Reg != 0
	}
	t.blocks, t.stubs = mach.Zeroed(t.blocks, len(f.Blocks)), mach.Zeroed(t.stubs, len(f.Stubs))
	t.blocks[0].isReached = true
	for pending := []mach.BlockID{0}; len(pending) > 0; pending = pending[1:] {
		block := &f.Blocks[pending[0]]
		t.held = append(t.held[:0], t.blocks[pending[0]].held...)
		for i := range block.Instrs {
			t.run(&block.Instrs[i], 0, 0)
		}
		for _, edge := range block.Succs {
			if t.blocks[edge.To].meet(t.held) {
				pending = append(pending, edge.To)
			}
		}
	}
	t.held = t.held[:0]
}

func holds(held []holding, where int32, reg mach.Reg) bool {
	return slices.ContainsFunc(held, func(h holding) bool { return h.where == where && h.reg == reg })
}

// meet keeps what another path knows too, and reports whether that is news.
func (k *knowledge) meet(held []holding) bool {
	if !k.isReached {
		k.isReached, k.held = true, slices.Clone(held)
		return true
	}
	before := len(k.held)
	k.held = slices.DeleteFunc(k.held, func(h holding) bool { return !holds(held, h.where, h.reg) })
	return len(k.held) < before
}

// run applies an instruction, which lies between two labels unless the code is only being analysed.
func (t *tracker) run(instr *mach.Instr, start, end asm.Label) {
	f, operands := t.f, t.f.Operands(instr)
	_, writes := f.Registers(instr)
	spill, writesSpill := mach.PhysCount+instr.Ref.Index(), instr.Ref.Kind() == mach.RefSpill && f.Effects(instr)&mach.Writes != 0
	copied, to := t.copyIn(instr, operands)
	if instr.Op == mach.OpTrap { // it may call a thunk
		writes = ^f.Convention.CalleeSaved
	}
	t.held = slices.DeleteFunc(t.held, func(h holding) bool {
		isLost := writesSpill && (h.where == spill || instr.Op != mach.OpStoreFrame)
		if h.where < mach.PhysCount {
			isLost = writes.Has(mach.Phys(h.where))
		}
		isLost = isLost || instr.Op == mach.OpReturn
		if isLost && end != 0 {
			t.stays[h.reg] = append(t.stays[h.reg], stay{h, start, end})
		}
		return isLost
	})
	if instr.Exit > 0 && end == 0 {
		t.stubs[instr.Exit-1].meet(t.held)
	}
	t.hold(to, copied, end)
	for _, operand := range operands {
		// A use is all that tells where a block's parameter is.
		if operand.Phys != mach.NoPhys && instr.Op != mach.OpReturn && (operand.Role != mach.RoleUse || !writes.Has(operand.Phys)) {
			t.hold(int32(operand.Phys), operand.Reg, end)
		}
	}
}

// copyIn returns the value that a move, a spill or a reload copies, and where to.
func (t *tracker) copyIn(instr *mach.Instr, operands []mach.Operand) (value mach.Reg, to int32) {
	from, isSpill := mach.PhysCount+instr.Ref.Index(), instr.Ref.Kind() == mach.RefSpill && instr.Offset == 0
	switch {
	case len(operands) == 0 || operands[0].Reg != 0:
		return 0, 0
	case instr.Op == mach.OpMove && len(operands) == 2:
		from, to = int32(operands[1].Phys), int32(operands[0].Phys)
	case instr.Op == mach.OpLoadFrame && isSpill:
		to = int32(operands[0].Phys)
	case instr.Op == mach.OpStoreFrame && isSpill:
		from, to = int32(operands[0].Phys), from
	default:
		return 0, 0
	}
	for _, h := range t.held {
		if h.where == from && t.f.Target.SizeOf(t.f.Regs[h.reg].Kind) <= instr.Size {
			value = h.reg
		}
	}
	return value, to
}

func (t *tracker) hold(where int32, reg mach.Reg, since asm.Label) {
	if t.isWanted[reg] && len(t.held) < maxHoldings && !holds(t.held, where, reg) {
		t.held = append(t.held, holding{where, reg, since})
	}
}

// resume ends all holdings at a label, and starts others there.
func (t *tracker) resume(held []holding, at asm.Label) {
	for _, h := range t.held {
		t.stays[h.reg] = append(t.stays[h.reg], stay{h, at, at})
	}
	t.held = t.held[:0]
	for _, h := range held {
		t.held = append(t.held, holding{h.where, h.reg, at})
	}
}
