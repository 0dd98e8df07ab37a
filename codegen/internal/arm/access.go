package arm

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
	"github.com/secc-lang/secc/codegen/internal/risc"
)

// The Form of a load or a store. Its places are the data, then a base unless Ref is in the frame,
// then the index or the updated base.
const (
	FormOffset      = iota
	FormIndexed     // by an index that Mode and Shift modify
	FormPostIndexed // Offset is added to the base afterwards
)

// isPlainAccess reports whether an instruction is not volatile, and moves one of some registers, or
// zero, to or from a base plus an offset.
func isPlainAccess(w *peephole.Window, back int, data mach.RegSet) bool {
	switch instr := w.At(back); instr.Op {
	case risc.Load, risc.LoadSigned, risc.Store, mach.OpLoadFrame, mach.OpStoreFrame:
		return instr.Form == FormOffset && instr.Effects&mach.Barrier == 0 && !instr.Ref.IsSymbol() &&
			(instr.Zeros != 0 || data.Has(w.Operands(back)[0].Phys))
	}
	return false
}

// JoinAccesses makes a pair of the current instruction and an earlier one, if they are alike and
// adjacent in memory, and move registers among data. Its places are the lower data, the higher, and any base.
//
//	ldr x0, [x2]; ldr x1, [x2, #8]  =>  ldp x0, x1, [x2]
func JoinAccesses(w *peephole.Window, back int, data mach.RegSet) bool {
	f, first, second := w.Func, w.At(back), w.At(0)
	if first.Op != second.Op || first.Size != second.Size || first.Ref != second.Ref ||
		!isPlainAccess(w, 0, data) || !isPlainAccess(w, back, data) {
		return false
	}
	var room [2][2]mach.Phys
	earlier, later := f.AppendPlaces(room[0][:0], first), f.AppendPlaces(room[1][:0], second)
	loads, based := f.Effects(first)&mach.Reads != 0, !first.Ref.InFrame()
	if f.Target.ClassOf(earlier[0]) != f.Target.ClassOf(later[0]) || loads && earlier[0] == later[0] ||
		based && (earlier[1] != later[1] || loads && earlier[0] == earlier[1]) {
		return false
	}
	pair, low, high := *second, first, second
	if high.Offset < low.Offset {
		low, high = high, low
	}
	if int64(high.Offset)-int64(low.Offset) != int64(pair.Size) {
		return false
	}
	pair.Op, pair.Offset, pair.Zeros = risc.StorePair, low.Offset, low.Zeros|high.Zeros<<1
	if loads {
		pair.Op = risc.LoadPair
	}
	var operands [3]mach.Operand
	count := copy(operands[:], f.Operands(low)[:1-low.Zeros])
	count += copy(operands[count:], f.Operands(high))
	*second = f.NewInstr(pair, operands[:count]...)
	w.Remove(back)
	return true
}

// PostIndex returns the rule that moves the step of a pointer, from least to most, into the last access
// through it, if that moves a register among data and nothing between can tell.
//
//	ldr x0, [x1]; ...; add x1, x1, #8  =>  ldr x0, [x1], #8; ...
func PostIndex(least, most int64, data mach.RegSet) peephole.Rule {
	return func(w *peephole.Window) bool {
		instr, step := w.At(0), w.At(0).Imm
		if instr.Op == risc.Sub {
			step = -step
		}
		return instr.Mode == risc.ModeImmediate && instr.Exit == mach.NoExit && int(instr.Size) == w.Func.Target.WordBytes &&
			step >= least && step <= most && postIndex(w, int32(step), data)
	}
}

func postIndex(w *peephole.Window, step int32, data mach.RegSet) bool {
	const reach = 6
	f, o := w.Func, w.Operands(0)
	pointer := o[0].Phys
	for back := 1; pointer == o[1].Phys && back <= reach && f.Effects(w.At(back))&mach.Barrier == 0; back++ {
		access := w.At(back)
		if reads, writes := f.Registers(access); !(reads | writes).Has(pointer) {
			continue
		}
		if !isPlainAccess(w, back, data) || access.Ref != 0 || access.Offset != 0 {
			return false
		}
		moved := w.Operands(back)[:1-access.Zeros]
		if len(moved) > 0 && moved[0].Phys == pointer {
			return false
		}
		updated := *access
		updated.Form, updated.Offset = FormPostIndexed, step
		*access = f.NewInstr(updated, append(slices.Clip(moved), o[1], o[0])...)
		w.Remove(0)
		return true
	}
	return false
}
