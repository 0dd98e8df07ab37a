package arm64

// Rules over allocated code. Each saves an instruction.

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
	"github.com/secc-lang/secc/codegen/internal/risc"
)

var peepholeRules = peephole.Rules{
	mach.OpLoadFrame:  {pairAccesses},
	mach.OpStoreFrame: {pairAccesses},
	risc.Load:         {pairAccesses},
	risc.Store:        {pairAccesses},
	risc.Add:          {postIndex},
	risc.Sub:          {postIndex},
	risc.Branch:       {reuseTest},
	risc.Select:       {reuseTest},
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
		shape := ops[earlier.Op].Shape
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

const anyRegister = ^mach.RegSet(0)

var postIndex = arm.PostIndex(-256, 255, anyRegister)

func pairAccesses(w *peephole.Window) bool {
	size, offset := w.At(0).Size, min(w.At(0).Offset, w.At(1).Offset)
	return size >= 4 && reachesPair(int64(offset), size) && arm.JoinAccesses(w, 1, anyRegister)
}
