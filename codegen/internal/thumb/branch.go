package thumb

// The expansion of tests, branches, choices and jump tables.

import (
	"math"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
)

func (e *encoder) branch(cond isa.Condition, to asm.Label) {
	isa.Branch(&e.Buffer, cond, to)
	if e.Listing {
		e.Listf("b%s %s", cond, e.LabelName(to))
	}
}

// exit emits the branch that ends an instruction, if it has one.
func (e *encoder) exit(instr *mach.Instr) {
	if instr.Exit != mach.NoExit {
		e.branch(conditionOf(instr), e.Destination())
	}
}

// test sets the flags from the operands of an instruction's test.
func (e *encoder) test(instr *mach.Instr, o operands) {
	if instr.Form&formTested != 0 {
		return
	}
	unwanted := isa.Reg(scratch)
	switch test := instr.Form & testMask; test {
	case testOr:
		e.put(isa.New(isa.ORR, unwanted, o.at(0), o.second(instr, 1)).With(isa.SetFlags))
	case testSingle, testDouble:
		size, second := uint8(4)<<(test-testSingle), isa.Imm(0)
		if instr.Mode&modeImmediate == 0 {
			second = o.sized(1, size)
		}
		e.op(isa.VCMP, o.sized(0, size), second)
		e.op(isa.VMRS, isa.Named(isa.APSRComparison), isa.Named(isa.FPSCR))
	case testPair:
		e.op(isa.CMP, o.at(0), o.second(instr, 2))
		e.put(isa.New(isa.SBC, unwanted, o.at(1), o.secondHigh(instr)).With(isa.SetFlags))
	case testPairEqual:
		e.op(isa.CMP, o.at(0), o.second(instr, 2))
		e.put(isa.Block(isa.EQ))
		e.put(isa.New(isa.CMP, o.at(1), o.secondHigh(instr)).If(isa.EQ))
	default:
		e.op(testOps[test], o.at(0), o.second(instr, 1))
	}
}

func comparesWithZero(instr *mach.Instr) bool {
	return instr.Form == testCompare && instr.Mode == modeImmediate && instr.Imm == 0
}

func (e *encoder) testAndBranch(instr *mach.Instr, o operands) {
	cond, to := conditionOf(instr), e.Destination()
	if !comparesWithZero(instr) || cond != isa.EQ && cond != isa.NE || !o.reg(0).Low() || e.Buffer.Bound(to) {
		e.test(instr, o)
		e.branch(cond, to)
		return
	}
	isa.BranchOnZero(&e.Buffer, cond, o.reg(0), to)
	if e.Listing {
		op := isa.CBNZ
		if cond == isa.EQ {
			op = isa.CBZ
		}
		e.Listf("%s %s, %s", op, o.reg(0), e.LabelName(to))
	}
}

// choose expands risc.Select into an IT block of the moves that change something.
func (e *encoder) choose(instr *mach.Instr, o operands) {
	op, size, parts := isa.MOV, instr.Size, isa.Register(1)
	if o[0].Phys >= firstFloat {
		op = isa.VMOV
		if size == 8 && !e.hasDoubles {
			size, parts = 4, 2
		}
	}
	var moves [4]isa.Instruction
	var conds [4]isa.Condition
	count, next := 0, 1
	for half, cond := range [...]isa.Condition{conditionOf(instr).Negate(), conditionOf(instr)} {
		isImmediate := instr.Form&(formFalseImmediate<<half) != 0
		for part := range parts {
			result, source := isa.Reg(register(o[0].Phys, size)+part), isa.Imm(int32(int16(instr.Offset>>(16*half))))
			if !isImmediate {
				source = isa.Reg(register(o[next].Phys, size) + part)
			}
			if source != result {
				moves[count], conds[count] = isa.New(op, result, source).If(cond), cond
				count++
			}
		}
		if !isImmediate {
			next++
		}
	}
	e.test(instr, o[next:])
	if count > 0 {
		e.put(isa.Block(conds[:count]...))
	}
	for _, move := range moves[:count] {
		e.put(move)
	}
}

// Bounds on the size of code.
const (
	instrBytes  = 40 // more than any other instruction or stub becomes, with its literal and a jump after it
	lowerBytes  = 96 // more than the prologue or an OpStackAlloc does
	entryBytes  = 6  // a halfword, and a jump backward
	letterBytes = 4  // of a template, as in `.quad 1,1`
)

// isCompact reports whether a halfword that counts in twos can span all of f.
func isCompact(f *mach.Func) bool {
	bytes, bounded := irregularBytes(f)
	bytes += int64(lowerBytes + instrBytes*len(f.Stubs))
	for _, id := range f.Layout {
		for _, instr := range f.Blocks[id].Instrs {
			bytes += instrBytes
			if instr.Op == mach.OpStackAlloc {
				bytes += lowerBytes
			}
		}
	}
	return bounded && bytes <= 2*math.MaxUint16
}

// irregularBytes bounds the jump tables and the inline assembly of f, if it can.
func irregularBytes(f *mach.Func) (bytes int64, bounded bool) {
	for _, table := range f.Tables {
		bytes += entryBytes * int64(len(table))
	}
	for i := range f.Assembly {
		template := f.Assembly[i].Template
		bytes += letterBytes * int64(len(template))
		if strings.Contains(strings.ToLower(template), ".balign") {
			return 0, false
		}
	}
	return bytes, true
}

// jumpTable jumps by one of Func.Tables. A table in the code only reaches forward, and not far, so an
// earlier label gets a jump after the table, and a large function a table of addresses.
func (e *encoder) jumpTable(index isa.Register, switchTable int64) {
	if !e.compact {
		e.address(scratch, e.AddressTable(switchTable), 0)
		e.op(isa.LDR, isa.Reg(scratch), isa.MemIndexed(scratch, index, 2))
		e.op(isa.MOV, isa.Reg(isa.PC), isa.Reg(scratch))
		return
	}
	e.op(isa.TBH, isa.MemIndexed(isa.PC, index, 1))
	start, labels := e.Buffer.NewLabel(), e.TableLabels(switchTable)
	var earlier []asm.Label
	detours := map[asm.Label]asm.Label{}
	for i, label := range labels {
		if e.Buffer.Bound(label) {
			if detours[label] == 0 {
				earlier, detours[label] = append(earlier, label), e.Buffer.NewLabel()
			}
			labels[i] = detours[label]
		}
	}
	e.DistanceTable(asm.EntryHalvedUint16, start, labels)
	for _, label := range earlier {
		e.Bind(detours[label])
		e.branch(isa.Always, label)
	}
}
