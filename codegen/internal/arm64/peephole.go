package arm64

// Rules over allocated code. Each saves an instruction.

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
)

var peepholeRules = peephole.Rules{
	mach.OpLoadFrame:  {pairAccesses},
	mach.OpStoreFrame: {pairAccesses},
	opLoad:            {pairAccesses},
	opStore:           {pairAccesses},
	opAdd:             {postIndex},
	opSub:             {postIndex},
	opBranch:          {reuseTest},
	opSelect:          {reuseTest},
	opSelectIncrement: {reuseTest},
	opSelectInvert:    {reuseTest},
	opSelectNegate:    {reuseTest},
	opSelectFloat:     {reuseTest},
	opTruth:           {reuseTest},
}

func tested(w *peephole.Window, back int, room []mach.Phys) []mach.Phys {
	return w.Func.AppendPlaces(room[:0], w.At(back))[firstTested(w.At(back)):]
}

// reuseTest drops a test that a choice has made, if nothing since has changed the flags or what was
// tested. A branch is no source, as it may not set the flags.
func reuseTest(w *peephole.Window) bool {
	const reach = 6
	var room [2][8]mach.Phys
	instr, places := w.At(0), tested(w, 0, room[0][:])
	for back := 1; back <= reach && instr.Form&formTested == 0; back++ {
		earlier := w.At(back)
		shape := ops[earlier.Op].shape
		if _, writes := w.Func.Registers(earlier); writes&mach.SetOf(places...) != 0 ||
			earlier.Exit != mach.NoExit || shape == shapePair || w.Func.Effects(earlier)&mach.Barrier != 0 {
			break
		}
		if shape == shapeChoice {
			same := earlier.Form&^formTested == instr.Form && earlier.Mode == instr.Mode && earlier.Shift == instr.Shift &&
				earlier.Imm == instr.Imm && earlier.Offset == instr.Offset && slices.Equal(tested(w, back, room[1][:]), places)
			if same {
				instr.Form |= formTested
			}
			return same
		}
	}
	return false
}

func isPlainAccess(w *peephole.Window, back int) bool {
	switch instr := w.At(back); instr.Op {
	case opLoad, opLoadSigned, opStore, mach.OpLoadFrame, mach.OpStoreFrame:
		return instr.Form == formOffset && instr.Effects&mach.Barrier == 0 && !instr.Ref.IsSymbol()
	}
	return false
}

// pairAccesses joins the accesses of two neighbours:
//
//	ldr x0, [x2]; ldr x1, [x2, #8]  =>  ldp x0, x1, [x2]
func pairAccesses(w *peephole.Window) bool {
	size := w.At(0).Size
	return size >= 4 && isPlainAccess(w, 0) && isPlainAccess(w, 1) &&
		w.JoinAccesses(opLoadPair, opStorePair, func(offset int32) bool { return reachesPair(int64(offset), size) })
}

// postIndex moves the step of a pointer into the last access through it:
//
//	ldr x0, [x1]; ...; add x1, x1, #8  =>  ldr x0, [x1], #8; ...
func postIndex(w *peephole.Window) bool {
	instr, step := w.At(0), w.At(0).Imm
	if instr.Op == opSub {
		step = -step
	}
	return instr.Mode == modeImmediate && instr.Size == 8 && step >= -256 && step <= 255 &&
		w.PostIndex(int32(step), formPostIndexed, isPlainAccess)
}
