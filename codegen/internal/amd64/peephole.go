package amd64

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
)

var peepholeRules = peephole.Rules{
	mach.OpStoreFrame: {updateSpillInPlace, storeConstant},
	opLea:             {leaToAdd},
	opCompare:         {reuseArithmeticFlags, reuseComparison},
	opTest:            {reuseComparison},
	opFloatCompare:    {reuseComparison},
}

// leaToAdd makes plain what the encoder would do anyway, so that other rules see it.
func leaToAdd(w *peephole.Window) bool {
	lea, def := w.At(0), w.Operands(0)[0].Phys
	addend, adds := asAdd(lea, w.Operands(0))
	if !adds {
		return false
	}
	add := mach.Instr{Op: opAdd, Size: lea.Size, Pos: lea.Pos}
	if addend == mach.NoPhys {
		add.Form, add.Imm = formImmediate, int64(lea.Offset)
		*lea = w.Func.NewInstr(add, mach.DefFixed(0, def), mach.UseFixed(0, def))
	} else {
		*lea = w.Func.NewInstr(add, mach.DefFixed(0, def), mach.UseFixed(0, def), mach.UseFixed(0, addend))
	}
	return true
}

func isArithmetic(instr *mach.Instr) bool {
	return instr.Op >= opAdd && instr.Op <= opXor && instr.Form <= formMemory
}

// reuseArithmeticFlags drops the comparison with zero of a result that has just set the flags.
// Only the zero and sign flags are the same: the arithmetic may have overflowed.
func reuseArithmeticFlags(w *peephole.Window) bool {
	compare, before := w.At(0), w.At(1)
	if compare.Mode&flagsReady != 0 || !comparesWithZero(compare) || !isArithmetic(before) || before.Size != compare.Size ||
		w.Operands(1)[0].Phys != w.Operands(0)[actionOperands(compare)].Phys {
		return false
	}
	switch x86.Condition(compare.Condition) {
	case x86.Equal, x86.NotEqual:
	case x86.Less:
		compare.Condition = condition(x86.Sign)
	case x86.GreaterOrEqual:
		compare.Condition = condition(x86.NoSign)
	default:
		return false
	}
	compare.Mode |= flagsReady
	return true
}

// reuseComparison drops a comparison of registers that repeats the last one, with only moves between.
func reuseComparison(w *peephole.Window) bool {
	compare := w.At(0)
	if compare.Mode&flagsReady != 0 || compare.Form > formImmediate {
		return false
	}
	var written mach.RegSet
	back := 1
	for ; w.At(back).Op == mach.OpMove && back < 4; back++ {
		written |= w.Operands(back)[0].Phys.Set()
	}
	earlier := w.At(back)
	if earlier.Op != compare.Op || earlier.Form != compare.Form || earlier.Size != compare.Size || earlier.Imm != compare.Imm ||
		earlier.Mode&flagsReady != 0 && comparesWithZero(earlier) {
		return false
	}
	_, writes := w.Func.Registers(earlier)
	same := slices.EqualFunc(w.Operands(0)[actionOperands(compare):], w.Operands(back)[actionOperands(earlier):], func(a, b mach.Operand) bool {
		return a.Phys == b.Phys && a.Phys != mach.NoPhys && !(written | writes).Has(a.Phys)
	})
	if same {
		compare.Mode |= flagsReady
	}
	return same
}

// updateSpillInPlace turns a reload, a whole-word operation and a spill into one instruction.
func updateSpillInPlace(w *peephole.Window) bool {
	store, update, load := w.At(0), w.At(1), w.At(2)
	if load.Op != mach.OpLoadFrame || load.Ref != store.Ref || load.Offset != store.Offset ||
		!isArithmetic(update) || update.Form == formMemory || update.Size != 8 {
		return false
	}
	holder, operands := w.Operands(0)[0].Phys, w.Operands(1)
	if !w.Dead(holder) || operands[0].Phys != holder || w.Operands(2)[0].Phys != holder {
		return false
	}
	merged := *update
	merged.Ref, merged.Offset, merged.Effects = store.Ref, store.Offset, mach.Reads|mach.Writes
	if update.Form == formImmediate {
		merged.Form = formMemoryImmediate
		merged = w.Func.NewInstr(merged)
	} else if source := operands[2]; source.Phys != holder && source.Phys != mach.NoPhys {
		merged.Form = formMemoryRegister
		merged = w.Func.NewInstr(merged, source)
	} else {
		return false
	}
	*store = merged
	w.Remove(1)
	w.Remove(1)
	return true
}

// storeConstant stores a constant without a register.
func storeConstant(w *peephole.Window) bool {
	store, constant, holder := w.At(0), w.At(1), w.Operands(0)[0].Phys
	if constant.Op != mach.OpConstant || w.Operands(1)[0].Phys != holder || !w.Dead(holder) ||
		!fitsInt32(constant.Imm) || constant.Imm < 0 && constant.Size < 8 {
		return false
	}
	*store = w.Func.NewInstr(mach.Instr{
		Op: opLoad, Form: formMemoryImmediate, Size: store.Size, Imm: constant.Imm,
		Ref: store.Ref, Offset: store.Offset, Pos: store.Pos, Effects: mach.Writes,
	})
	w.Remove(1)
	return true
}
