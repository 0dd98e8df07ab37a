package arm64

// The expansion of tests, branches, choices and jump tables.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
)

// exit emits the branch that ends an instruction, if it has one.
func (e *encoder) exit(instr *mach.Instr) {
	if instr.Exit != mach.NoExit {
		e.op(isa.BCC, isa.Cond(isa.Condition(instr.Condition)), isa.ToLabel(e.Destination()))
	}
}

func testSize(instr *mach.Instr) uint8 {
	if instr.Form&formWide != 0 {
		return 8
	}
	return 4
}

var testOps = [...]isa.Op{testCompare: isa.CMP, testSum: isa.CMN, testAnd: isa.TST, testFloat: isa.FCMP}

// test sets the flags from the places of an instruction's test.
func (e *encoder) test(instr *mach.Instr, o []mach.Phys) {
	if instr.Form&formTested != 0 {
		return
	}
	if instr.Form&formChained == 0 {
		e.firstTest(instr, o)
		return
	}
	c, at := chainOf(instr), len(o)-1
	second := isa.Imm(int64(c.constant))
	if c.constant == noConstant {
		second, at = sized(o[at], c.size), at-1
	}
	e.firstTest(instr, o[:at])
	e.op(isa.CCMP, sized(o[at], c.size), second, isa.Imm(int64(c.flags)), isa.Cond(isa.Condition(c.condition)))
}

func (e *encoder) firstTest(instr *mach.Instr, o []mach.Phys) {
	switch test, size := instr.Form&testMask, testSize(instr); {
	case test == testPair:
		e.op(isa.CMP, whole(o[0]), whole(o[1]))
		e.op(isa.SBCS, whole(zero), whole(o[2]), whole(o[3]))
	case test == testFloat && instr.Mode == risc.ModeImmediate:
		e.op(isa.FCMP, sized(o[0], size), isa.Float(0))
	default:
		e.op(testOps[test], sized(o[0], size), last(instr, o, size))
	}
}

// testAndBranch branches on a register or one of its bits where it can, which needs no flags.
func (e *encoder) testAndBranch(instr *mach.Instr, o []mach.Phys) {
	cond, size, to := isa.Condition(instr.Condition), testSize(instr), isa.ToLabel(e.Destination())
	test, tested := instr.Form&(testMask|formChained), sized(o[0], size)
	mask := uint64(instr.Imm) << (64 - 8*size) >> (64 - 8*size)
	onBit := func(set bool, bit int) {
		op := isa.TBZ
		if set {
			op = isa.TBNZ
		}
		e.op(op, tested, isa.Imm(int64(bit)), to)
	}
	withZero := instr.Mode == risc.ModeImmediate && test == testCompare && mask == 0
	switch {
	case withZero && (cond == isa.EQ || cond == isa.LS):
		e.op(isa.CBZ, tested, to)
	case withZero && (cond == isa.NE || cond == isa.HI):
		e.op(isa.CBNZ, tested, to)
	case withZero && (cond == isa.LT || cond == isa.GE):
		onBit(cond == isa.LT, 8*int(size)-1)
	case instr.Mode == risc.ModeImmediate && test == testAnd && bits.OnesCount64(mask) == 1:
		onBit(cond == isa.NE, bits.TrailingZeros64(mask))
	default:
		e.test(instr, o)
		e.exit(instr)
	}
}

// firstTested returns the place at which the test of a branch or a choice starts.
func firstTested(instr *mach.Instr) int {
	switch instr.Op {
	case risc.Branch:
		return 0
	case opTruth:
		return 1
	}
	return 3
}

func (e *encoder) choose(instr *mach.Instr, o []mach.Phys) {
	in, count := isa.Instruction{Op: ops[instr.Op].Code}, firstTested(instr)
	for i, p := range o[:count] {
		in.Operands[i] = sized(p, instr.Size)
	}
	in.Operands[count] = isa.Cond(isa.Condition(instr.Condition))
	e.test(instr, o[count:])
	e.put(in)
}

// jumpTable jumps to one of labels. Their distances follow the jump.
func (e *encoder) jumpTable(index, temporary mach.Phys, labels []asm.Label) {
	start := e.Buffer.NewLabel()
	e.op(isa.ADR, whole(scratch), isa.ToLabel(start))
	e.op(isa.LDRSW, whole(temporary), isa.MemIndexed(register(scratch), whole(index).With(isa.ShiftLSL, 2)))
	e.op(isa.ADD, whole(scratch), whole(scratch), whole(temporary))
	e.op(isa.BR, whole(scratch))
	e.DistanceTable(asm.EntryInt32, start, labels)
}
