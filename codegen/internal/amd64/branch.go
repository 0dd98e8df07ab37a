package amd64

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
)

// The expansion of tests, and of the branches and choices that read them.

// actionOperands returns how many operands of a comparison belong to its action.
func actionOperands(instr *mach.Instr) int {
	switch {
	case instr.Mode&actionSet != 0:
		return 1
	case instr.Mode&actionMove != 0:
		return 3
	}
	return 0
}

func (e *encoder) encodeTest(instr *mach.Instr, operands []mach.Operand) {
	cleared := false
	if instr.Mode&(actionSet|flagsReady) == actionSet {
		var others mach.RegSet
		for _, operand := range operands[1:] {
			others |= operand.Phys.Set()
		}
		cleared = !others.Has(operands[0].Phys)
		if cleared {
			e.clear(operands[0].Phys)
		}
	}
	if instr.Mode&flagsReady == 0 {
		e.setFlags(instr, operands[actionOperands(instr):])
	}
	if instr.Mode&actionSet != 0 {
		e.set(instr.Condition, reg(operands[0].Phys), cleared)
	} else if instr.Mode&actionMove != 0 {
		e.moveIf(instr, operands[0].Phys, operands[2].Phys)
	}
}

func (e *encoder) setFlags(instr *mach.Instr, operands []mach.Operand) {
	code := codeOf(instr.Op, instr.Size)
	if instr.Op == opTryAdd || instr.Op == opTryMul {
		left, right := e.sides(instr, operands[1:])
		e.put(x86.MOV, max(instr.Size, 4), reg(operands[0].Phys), left)
		e.put(code, instr.Size, reg(operands[0].Phys), right)
		return
	}
	left, right := e.sides(instr, operands)
	if comparesWithZero(instr) && operands[0].Phys != mach.NoPhys {
		code, right = x86.TEST, left
	}
	e.put(code, instr.Size, left, right)
}

func comparesWithZero(instr *mach.Instr) bool {
	return instr.Op == opCompare && instr.Form == formImmediate && instr.Imm == 0
}

func (e *encoder) set(c mach.Condition, def x86.Operand, cleared bool) {
	if c < floatEqual {
		e.putIf(x86.Condition(c), x86.SETCC, 1, def)
	} else {
		ordered := e.Buffer.NewLabel()
		e.putIf(x86.Equal+x86.Condition(c-floatEqual), x86.SETCC, 1, def)
		e.putIf(x86.NoParity, x86.JCC, 0, x86.ToLabel(ordered))
		e.put(x86.MOV, 1, def, x86.Imm(int64(c-floatEqual)))
		e.Bind(ordered)
	}
	if !cleared {
		e.put(x86.MOVZXB, 4, def, def)
	}
}

func (e *encoder) moveIf(instr *mach.Instr, to, from mach.Phys) {
	size := uint8(8)
	if instr.Mode&movesNarrow != 0 {
		size = 4
	}
	if to < xmm0 && instr.Condition < floatEqual {
		e.putIf(x86.Condition(instr.Condition), x86.CMOVCC, size, reg(to), reg(from))
		return
	}
	done := e.Buffer.NewLabel()
	e.jumpIf(instr.Condition.Negated(), done)
	e.move(to, from, size)
	e.Bind(done)
}

func (e *encoder) jumpIf(c mach.Condition, label asm.Label) {
	switch c {
	case floatEqual:
		unordered := e.Buffer.NewLabel()
		e.putIf(x86.Parity, x86.JCC, 0, x86.ToLabel(unordered))
		e.putIf(x86.Equal, x86.JCC, 0, x86.ToLabel(label))
		e.Bind(unordered)
	case floatNotEqual:
		e.putIf(x86.NotEqual, x86.JCC, 0, x86.ToLabel(label))
		e.putIf(x86.Parity, x86.JCC, 0, x86.ToLabel(label))
	default:
		e.putIf(x86.Condition(c), x86.JCC, 0, x86.ToLabel(label))
	}
}
