package thumb

// Rules over allocated code. Each saves an instruction.

import (
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
)

var peepholeRules = peephole.Rules{
	mach.OpLoadFrame:  {pairAccesses},
	mach.OpStoreFrame: {pairAccesses},
	opLoad:            {pairAccesses},
	opStore:           {pairAccesses},
	opAdd:             {postIndex},
	opSub:             {postIndex},
	opBranch:          {reuseFlags, reuseTest},
	opSelect:          {reuseTest},
}

// testOperands returns the operands of the test of an opBranch or an opSelect.
func testOperands(w *peephole.Window, back int) []mach.Operand {
	instr, first := w.At(back), 0
	if instr.Op == opSelect {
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
		if earlier.Op != opSelect && earlier.Op != mach.OpMove || read.Has(w.Operands(back)[0].Phys) {
			break
		}
		if earlier.Op == opSelect {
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
	if !comparesWithZero(branch) || ops[producer.Op].shape != shapeFlexible || producer.Exit != mach.NoExit ||
		w.Operands(1)[0].Phys != w.Operands(0)[0].Phys {
		return false
	}
	cond := condOf(branch)
	switch cond {
	case isa.EQ, isa.NE:
	case isa.LT: // the sign of the wrapped result, whether or not it overflowed
		cond = isa.MI
	case isa.GE:
		cond = isa.PL
	default:
		return false
	}
	if isa.Size(flexibleInst(producer, w.Operands(1)).With(isa.SetFlags)) == 0 {
		return false
	}
	producer.Exit, producer.Condition = branch.Exit, conditionOf(cond)
	w.Remove(0)
	return true
}

// isPlainAccess reports whether an instruction moves a core register to or from a base plus an offset.
func isPlainAccess(w *peephole.Window, back int) bool {
	instr := w.At(back)
	switch instr.Op {
	case opLoad, opLoadSigned, opStore, mach.OpLoadFrame, mach.OpStoreFrame:
		return instr.Form == formOffset && instr.Effects&mach.Barrier == 0 && w.Operands(back)[0].Phys < firstFloat
	}
	return false
}

// pairAccesses joins the accesses of two neighbouring words. `ldrd` and `strd` fault unless aligned.
//
//	ldr r0, [r2]; ldr r1, [r2, #4]  =>  ldrd r0, r1, [r2]
func pairAccesses(w *peephole.Window) bool {
	back := previousAccess(w)
	first, second := w.At(back), w.At(0)
	if back == 0 || first.Op != second.Op || !isPlainAccess(w, 0) || !isPlainAccess(w, back) || first.Size != 4 || second.Size != 4 ||
		first.Ref != second.Ref || (first.Mode|second.Mode)&modeUnaligned != 0 {
		return false
	}
	low, high := w.Operands(back), w.Operands(0)
	op := opStorePair
	if low[0].Role != mach.RoleUse {
		op = opLoadPair
	}
	if first.Ref == 0 && (low[1].Phys != high[1].Phys || op == opLoadPair && low[0].Phys == low[1].Phys) ||
		op == opLoadPair && low[0].Phys == high[0].Phys {
		return false
	}
	pair := *second
	if pair.Offset = min(first.Offset, second.Offset); second.Offset < first.Offset {
		low, high = high, low
	}
	if int64(max(first.Offset, second.Offset))-int64(pair.Offset) != 4 || !reaches(pair.Offset, true) && reaches(pair.Offset, false) {
		return false
	}
	pair.Op = op
	if pair.Ref == 0 {
		*second = w.Func.NewInstr(pair, low[0], high[0], low[1])
	} else {
		*second = w.Func.NewInstr(pair, low[0], high[0])
	}
	w.Remove(back)
	return true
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

// postIndex moves the step of a pointer into the last access through it, if nothing between can tell:
//
//	ldr r0, [r1]; ...; add r1, #4  =>  ldr r0, [r1], #4; ...
func postIndex(w *peephole.Window) bool {
	const maxStep = 255
	instr, step := w.At(0), w.At(0).Imm
	if instr.Op == opSub {
		step = -step
	}
	return instr.Mode == modeImmediate && instr.Exit == mach.NoExit && step >= -maxStep && step <= maxStep &&
		w.PostIndex(int32(step), formPostIndexed, isPlainAccess)
}
