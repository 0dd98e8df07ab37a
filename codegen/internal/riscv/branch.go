package riscv

// The expansion of branches, choices and jump tables.

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
)

func (e *encoder) jump(to asm.Label) {
	e.isa.Jump(&e.Buffer, to, scratch)
	if e.Listing {
		e.Listf("j %s", e.LabelName(to))
	}
}

func (e *encoder) branch(op isa.Op, x, y isa.Register, to asm.Label) {
	e.isa.Branch(&e.Buffer, op, x, y, to, scratch)
	if e.Listing {
		e.Listf("%s %s, %s, %s", op, x, y, e.LabelName(to))
	}
}

// test jumps if a condition holds for two registers, or for two high halves and then two low ones.
func (e *encoder) test(condition mach.Condition, o []isa.Register, to asm.Label) {
	op := branchOf(condition)
	if len(o) == 2 {
		e.branch(op, o[0], o[1], to)
		return
	}
	low, decided := isa.BLTU, e.Buffer.NewLabel()
	if op == isa.BLT || op == isa.BLTU {
		e.branch(op, o[0], o[1], to)
	} else {
		e.branch(op.Negate(), o[1], o[0], to)
		low = isa.BGEU
	}
	e.branch(isa.BNE, o[0], o[1], decided)
	e.branch(low, o[2], o[3], to)
	e.Bind(decided)
}

func (e *encoder) lessPair(instr *mach.Instr, o []isa.Register) {
	high, decided := isa.SLTU, e.Buffer.NewLabel()
	if branchOf(instr.Condition) == isa.BLT {
		high = isa.SLT
	}
	e.registers(high, o[0], o[1], o[2])
	e.branch(isa.BNE, o[1], o[2], decided)
	e.registers(isa.SLTU, o[0], o[3], o[4])
	e.Bind(decided)
}

// choose expands risc.Select into a branch around a move, which cores turn into a conditional one.
func (e *encoder) choose(instr *mach.Instr, o []isa.Register) {
	result, kept, other, tested := o[0], o[1], o[2], o[3:]
	condition, done := instr.Condition, e.Buffer.NewLabel()
	if result == other {
		kept, other, condition = other, kept, condition.Negated()
	}
	holder := result
	if result != kept && slices.Contains(tested, result) {
		holder = scratch
	}
	e.move(holder, kept, instr.Size)
	e.test(condition, tested, done)
	e.move(holder, other, instr.Size)
	e.Bind(done)
	e.move(result, holder, instr.Size)
}

func (e *encoder) jumpTable(index, temporary isa.Register, table mach.Ref) {
	e.immediate(isa.SLLI, temporary, index, 2)
	e.relocated(isa.LUI, scratch, isa.Zero, table, 0)
	e.registers(isa.ADD, scratch, scratch, temporary)
	e.relocated(isa.LW, scratch, scratch, table, 0)
	e.memory(isa.JALR, isa.Zero, scratch, 0)
}
