package amd64

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
)

type encoder struct{ *emit.Emitter }

func (e *encoder) write(instruction x86.Instruction) {
	if err := x86.Encode(&e.Buffer, instruction); err != nil {
		e.Fail(err)
	}
	if e.Listing {
		e.List(string(instruction.AppendText(nil, e.Names)))
	}
}

func (e *encoder) put(op x86.Op, size uint8, operands ...x86.Operand) {
	e.write(x86.New(op, x86.Size(size), operands...))
}

func (e *encoder) putIf(c x86.Condition, op x86.Op, size uint8, operands ...x86.Operand) {
	e.write(x86.New(op, x86.Size(size), operands...).If(c))
}

func reg(p mach.Phys) x86.Operand { return x86.Reg(x86.Register(p)) }

// value returns a register operand, or the spill slot of one that is in memory.
func (e *encoder) value(operand mach.Operand) x86.Operand {
	if operand.Phys != mach.NoPhys {
		return reg(operand.Phys)
	}
	return e.memory(&mach.Instr{Ref: e.Func.SpillRef(operand.Reg)}, nil)
}

// memory returns the address of an instruction.
func (e *encoder) memory(instr *mach.Instr, operands []mach.Operand) x86.Operand {
	base, index, last := x86.NoRegister, x86.NoRegister, len(operands)-1
	if instr.Mode&hasIndex != 0 {
		index, last = x86.Register(operands[last].Phys), last-1
	}
	if instr.Mode&hasBase != 0 {
		base = x86.Register(operands[last].Phys)
	}
	offset := instr.Offset
	if instr.Ref.InFrame() {
		register, displacement := e.Func.FrameAddress(instr.Ref, offset)
		base, offset = x86.Register(register), int32(displacement)
	}
	switch {
	case !instr.Ref.IsSymbol():
		return x86.MemIndexed(base, index, 1<<instr.Shift, offset)
	case instr.Mode&(hasBase|hasIndex) == 0:
		return x86.MemSymbol(emit.Symbol(instr.Ref), offset)
	}
	return x86.MemIndexed(base, index, 1<<instr.Shift, offset).PlusSymbol(emit.Symbol(instr.Ref))
}

// sides returns the destination and the source of an instruction whose own first operand is operands[0].
func (e *encoder) sides(instr *mach.Instr, operands []mach.Operand) (destination, source x86.Operand) {
	switch instr.Form {
	case formMemoryImmediate:
		return e.memory(instr, operands), x86.Imm(instr.Imm)
	case formMemoryRegister:
		return e.memory(instr, operands), reg(operands[0].Phys)
	case formImmediate:
		return e.value(operands[0]), x86.Imm(instr.Imm)
	case formMemory:
		return reg(operands[0].Phys), e.memory(instr, operands)
	}
	return reg(operands[0].Phys), e.value(operands[len(operands)-1])
}

// Encode emits an instruction.
func (e *encoder) Encode(instr *mach.Instr) {
	operands := e.Func.Operands(instr)
	switch op := instr.Op; {
	case op < mach.FirstTargetOp:
		e.encodeShared(instr, operands)
	case op == opLea:
		e.encodeLea(instr, operands)
	case op >= opCompare && op <= opTryMul:
		e.encodeTest(instr, operands)
	case op == opAtomic:
		e.atomic(instr, operands)
	case op == opSpreadSign:
		e.put(codeOf(op, instr.Size), instr.Size)
	case op == opJumpTable:
		table := emit.Symbol(e.AddressTable(instr.Imm))
		e.put(x86.JMP, 8, x86.MemIndexed(x86.NoRegister, x86.Register(operands[0].Phys), 8, 0).PlusSymbol(table))
	default:
		e.encodePlain(instr, operands)
	}
	if instr.Exit != mach.NoExit {
		e.jumpIf(instr.Condition, e.Destination())
	}
}

func (e *encoder) encodePlain(instr *mach.Instr, operands []mach.Operand) {
	code, size := codeOf(instr.Op, instr.Size), instr.Size
	destination, source := e.sides(instr, operands)
	switch instr.Op {
	case opNeg, opNot, opSwapBytes:
		e.put(code, size, destination)
	case opMulWideS, opMulWideU, opDivS, opDivU:
		if instr.Mode&triesNarrow != 0 {
			e.divideNarrowIfPossible(code, source)
		} else {
			e.put(code, size, source)
		}
	case opMulImmediate:
		e.put(code, size, destination, source, x86.Imm(instr.Imm))
	case opShlAny, opShrAny, opSarAny:
		e.put(code, size, destination, reg(operands[1].Phys), source)
	case opScanReverse, opScanForward:
		e.clear(operands[0].Phys)
		e.put(code, size, destination, reg(operands[1].Phys))
		e.putIf(x86.Equal, x86.CMOVCC, 4, destination, source)
	case opCountOnes, opLeadingZeros, opTrailingZeros, opIntToSingle, opIntToDouble:
		// These would wait for the old content of their destination.
		if destination != source {
			e.clear(operands[0].Phys)
		}
		e.put(code, size, destination, source)
	default:
		e.put(code, size, destination, source)
	}
}

// divideNarrowIfPossible spends four quick instructions, as on many processors a division of 64 bits
// takes three times as long as one of 32.
func (e *encoder) divideNarrowIfPossible(code x86.Op, divisor x86.Operand) {
	wide, done := e.Buffer.NewLabel(), e.Buffer.NewLabel()
	e.put(x86.MOV, 8, reg(rdx), reg(rax))
	e.put(x86.OR, 8, reg(rdx), divisor)
	e.put(x86.SHR, 8, reg(rdx), x86.Imm(32))
	e.putIf(x86.NotEqual, x86.JCC, 0, x86.ToLabel(wide))
	e.put(x86.DIV, 4, divisor)
	e.put(x86.JMP, 0, x86.ToLabel(done))
	e.Bind(wide)
	if code == x86.IDIV {
		e.put(x86.CQO, 8)
	} else {
		e.clear(rdx)
	}
	e.put(code, 8, divisor)
	e.Bind(done)
}

func (e *encoder) clear(p mach.Phys) {
	if p >= xmm0 {
		e.put(x86.XORPS, 0, reg(p), reg(p))
	} else {
		e.put(x86.XOR, 4, reg(p), reg(p))
	}
}

// asAdd returns what a lea adds to its own def, if that is all it does: a register, or NoPhys for Offset.
func asAdd(instr *mach.Instr, operands []mach.Operand) (addend mach.Phys, adds bool) {
	if instr.Ref != 0 || instr.Shift != 0 {
		return 0, false
	}
	switch def := operands[0].Phys; {
	case instr.Mode == hasBase:
		return mach.NoPhys, def == operands[1].Phys
	case instr.Mode != hasBase|hasIndex || instr.Offset != 0:
		return 0, false
	case def == operands[1].Phys:
		return operands[2].Phys, true
	default:
		return operands[1].Phys, def == operands[2].Phys
	}
}

func (e *encoder) encodeLea(instr *mach.Instr, operands []mach.Operand) {
	def := reg(operands[0].Phys)
	switch addend, adds := asAdd(instr, operands); {
	case !adds:
		e.put(x86.LEA, instr.Size, def, e.memory(instr, operands))
	case addend == mach.NoPhys:
		e.put(x86.ADD, instr.Size, def, x86.Imm(int64(instr.Offset)))
	default:
		e.put(x86.ADD, instr.Size, def, reg(addend))
	}
}

func (e *encoder) move(to, from mach.Phys, size uint8) {
	code := x86.MOVQ
	switch {
	case to < xmm0 && from < xmm0:
		code = x86.MOV
	case to >= xmm0 && from >= xmm0:
		code = x86.MOVAPS
	case size == 4:
		code = x86.MOVD
	}
	e.put(code, size, reg(to), reg(from))
}

func moveCode(p mach.Phys, size uint8) x86.Op {
	if p >= xmm0 {
		return codeOf(opLoadFloat, size)
	}
	return x86.MOV
}

func (e *encoder) encodeShared(instr *mach.Instr, operands []mach.Operand) {
	switch instr.Op {
	case mach.OpMove:
		e.move(operands[0].Phys, operands[1].Phys, instr.Size)
	case mach.OpLoadFrame:
		e.put(moveCode(operands[0].Phys, instr.Size), instr.Size, reg(operands[0].Phys), e.memory(instr, nil))
	case mach.OpStoreFrame:
		e.put(moveCode(operands[0].Phys, instr.Size), instr.Size, e.memory(instr, nil), reg(operands[0].Phys))
	case mach.OpConstant:
		e.loadConstant(operands[0].Phys, instr.Imm, instr.Size)
	case mach.OpAddress:
		if instr.Ref.IsSymbol() && instr.Offset >= 0 {
			e.put(x86.MOV, 4, reg(operands[0].Phys), x86.ImmSymbol(emit.Symbol(instr.Ref), int64(instr.Offset)))
		} else {
			e.put(x86.LEA, 8, reg(operands[0].Phys), e.memory(instr, nil))
		}
	case mach.OpStackAlloc:
		e.allocate(operands[0].Phys, instr.Imm)
	case mach.OpCall:
		e.put(x86.CALL, 0, x86.ToSymbol(emit.Symbol(instr.Ref)))
	case mach.OpCallIndirect:
		e.put(x86.CALL, 8, reg(operands[len(operands)-1].Phys))
	case mach.OpJump:
		e.put(x86.JMP, 0, x86.ToLabel(e.Destination()))
	case mach.OpReturn:
		e.Leave(e.Func.Frame.SaveBytes, e.restoreAndReturn)
	case mach.OpTrap:
		e.put(x86.UD2, 0)
	default:
		e.Unencodable(instr)
	}
}

func (e *encoder) loadConstant(p mach.Phys, value int64, size uint8) {
	switch {
	case value == 0:
		e.clear(p)
	case p >= xmm0:
		e.put(moveCode(p, size), size, reg(p), x86.MemSymbol(emit.Symbol(floatLiteral(e.Func, value, size)), 0))
	default:
		e.put(x86.MOV, max(size, 4), reg(p), x86.Imm(value))
	}
}
