package thumb

// Rules over allocated code. Each saves an instruction.

import (
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
)

var peepholeRules = peephole.Rules{
	mach.OpLoadFrame:  {pairAccesses},
	mach.OpStoreFrame: {pairAccesses},
	risc.Load:         {pairAccesses},
	risc.Store:        {pairAccesses},
	risc.Add:          {postIndex},
	risc.Sub:          {postIndex},
	risc.Branch:       {reuseFlags, reuseTest},
	risc.Select:       {reuseTest},
}

// testOperands returns the operands of the test of an risc.Branch or an risc.Select.
func testOperands(w *peephole.Window, back int) []mach.Operand {
	instr, first := w.At(back), 0
	if instr.Op == risc.Select {
		first = 3 - bits.OnesCount8(instr.Form&(formFalseImmediate|formTrueImmediate))
	}
	return w.Operands(back)[first:]
}

// reuseTest drops a test that a choice has just made, as for the second half of a wide value.
// A branch is no source: it may become a `cbz`, or give its test up to reuseFlags.
func reuseTest(w *peephole.Window) bool {
	const reach = 4
	instr, tested := w.At(0), testOperands(w, 0)
	var read mach.RegSet
	for _, operand := range tested {
		read |= operand.Phys.Set()
	}
	for back := 1; back <= reach && instr.Form&formTested == 0; back++ {
		earlier := w.At(back)
		if earlier.Op != risc.Select && earlier.Op != mach.OpMove || read.Has(w.Operands(back)[0].Phys) {
			break
		}
		if earlier.Op == risc.Select {
			same := (earlier.Form^instr.Form)&testMask == 0 && earlier.Mode == instr.Mode && earlier.Shift == instr.Shift &&
				earlier.Imm == instr.Imm && slices.EqualFunc(testOperands(w, back), tested, samePlace)
			if same {
				instr.Form |= formTested
			}
			return same
		}
	}
	return false
}

func samePlace(a, b mach.Operand) bool { return a.Phys == b.Phys }

// reuseFlags drops a comparison with zero when the instruction before can set the flags instead:
//
//	sub r0, #1; cmp r0, #0; bne L  =>  subs r0, #1; bne L
func reuseFlags(w *peephole.Window) bool {
	branch, producer := w.At(0), w.At(1)
	if !comparesWithZero(branch) || ops[producer.Op].Shape != shapeFlexible || producer.Exit != mach.NoExit ||
		w.Operands(1)[0].Phys != w.Operands(0)[0].Phys {
		return false
	}
	cond := branch.Condition
	switch cond {
	case arm.EQ, arm.NE:
	case arm.LT: // the sign of the wrapped result, whether or not it overflowed
		cond = arm.MI
	case arm.GE:
		cond = arm.PL
	default:
		return false
	}
	if isa.Size(flexibleInst(producer, w.Operands(1)).With(isa.SetFlags)) == 0 {
		return false
	}
	producer.Exit, producer.Condition = branch.Exit, cond
	w.Remove(0)
	return true
}

var postIndex = arm.PostIndex(-255, 255, coreRegisters)

// pairAccesses joins the accesses of two neighbouring words, unless that puts them out of reach.
// `ldrd` and `strd` fault unless aligned.
func pairAccesses(w *peephole.Window) bool {
	back := previousAccess(w)
	first, second := w.At(back), w.At(0)
	offset := int64(min(first.Offset, second.Offset))
	return back > 0 && second.Size == 4 && (first.Mode|second.Mode)&modeUnaligned == 0 &&
		(reachesWords(offset, 4) || !reachesCore(offset, 4)) && arm.JoinAccesses(w, back, coreRegisters)
}

// previousAccess finds the last access to memory, if it could as well be just before the current
// instruction. Otherwise it returns 0.
func previousAccess(w *peephole.Window) int {
	const reach = 3
	var read, written mach.RegSet
	for back := 1; back <= reach && w.At(back).Exit == mach.NoExit; back++ {
		reads, writes := w.Func.Registers(w.At(back))
		if w.Func.Effects(w.At(back)) == 0 {
			read, written = read|reads, written|writes
		} else if reads&written == 0 && writes&(read|written) == 0 {
			return back
		} else {
			break
		}
	}
	return 0
}
