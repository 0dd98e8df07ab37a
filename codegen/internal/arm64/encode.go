package arm64

// The expansion of machine IR into instructions.

import (
	"math"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
)

type encoder struct{ *emit.Emitter }

func (e *encoder) put(in isa.Instruction) {
	if err := isa.Encode(&e.Buffer, in); err != nil {
		e.Fail(err)
	} else if e.Listing {
		e.List(string(in.AppendText(nil, e.Names)))
	}
}

func (e *encoder) op(op isa.Op, operands ...isa.Operand) { e.put(isa.New(op, operands...)) }

// last returns the flexible operand of size bytes, which is the last place unless it is a constant.
func last(instr *mach.Instr, places []mach.Phys, size uint8) isa.Operand {
	if instr.Mode == risc.ModeImmediate {
		return isa.Imm(instr.Imm)
	}
	modifier := isa.Modifier(instr.Mode)
	if modifier >= isa.ExtendUXTB {
		size = 4
	}
	return sized(places[len(places)-1], size).With(modifier, instr.Shift)
}

// Encode emits an instruction.
func (e *encoder) Encode(instr *mach.Instr) {
	var room [8]mach.Phys
	o, in := e.Func.AppendPlaces(room[:0], instr), isa.Instruction{Op: ops[instr.Op].Code}
	switch shape := ops[instr.Op].Shape; shape {
	case shapeOwn:
		e.encodeOwn(instr, o)
	case shapePair:
		e.pair(instr, o)
	case shapeMemory:
		e.access(instr, o)
	case shapeChoice:
		e.choose(instr, o)
	case shapeField:
		e.field(instr, o[0], o[1])
	default:
		for i, p := range o {
			in.Operands[i] = sized(p, instr.Size)
			if shape == shapeConvert && (i == 1 || i == 2) {
				in.Operands[i] = sized(p, uint8(instr.Imm))
			}
		}
		if instr.Mode == risc.ModeImmediate {
			in.Operands[len(o)] = isa.Imm(instr.Imm)
		} else if shape == shapeFlexible {
			in.Operands[len(o)-1] = last(instr, o, instr.Size)
		}
		e.put(in)
		e.exit(instr)
	}
}

func (e *encoder) encodeOwn(instr *mach.Instr, o []mach.Phys) {
	const trapNumber = 1000 // as compilers use
	switch instr.Op {
	case mach.OpMove:
		e.move(o[0], o[1], instr.Size)
	case mach.OpLoadFrame, mach.OpStoreFrame:
		e.access(instr, o)
	case mach.OpConstant:
		e.constant(o[0], instr.Size, instr.Imm)
	case mach.OpAddress:
		e.address(o[0], instr.Ref, instr.Offset)
	case mach.OpStackAlloc:
		e.Allocate(o[0], instr.Imm, 0)
	case mach.OpCall:
		e.op(isa.BL, isa.ToSymbol(emit.Symbol(instr.Ref), 0))
	case mach.OpCallIndirect:
		e.op(isa.BLR, whole(o[len(o)-1]))
	case mach.OpJump:
		e.op(isa.BRANCH, isa.ToLabel(e.Destination()))
	case mach.OpReturn:
		e.Leave(e.Func.Frame.SaveBytes, e.restoreAndReturn)
	case mach.OpTrap:
		e.op(isa.BRK, isa.Imm(trapNumber))
	case risc.Upper:
		e.op(isa.ADRP, whole(o[0]), isa.ToSymbol(emit.Symbol(instr.Ref), 0))
	case opCountOnes:
		bytes := isa.Reg(register(o[2]), isa.Vector8B)
		e.move(o[2], o[1], instr.Size)
		e.op(isa.CNT, bytes, bytes)
		e.op(isa.ADDV, isa.Reg(register(o[2]), isa.B), bytes)
		e.move(o[0], o[2], 4)
	case risc.Atomic:
		e.atomic(instr, o)
	case risc.Branch:
		e.testAndBranch(instr, o)
	case risc.Switch:
		e.jumpTable(o[0], o[1], e.TableLabels(instr.Imm))
	default:
		e.Unencodable(instr)
	}
}

// move copies a register, and keeps the flags.
func (e *encoder) move(to, from mach.Phys, size uint8) {
	op := isa.MOV
	if mach.SetOf(to, from)&floatRegisters != 0 {
		op = isa.FMOV
	}
	if to != from {
		e.op(op, sized(to, size), sized(from, size))
	}
}

// field writes a field that starts at bit 0 as the plain extension that it is.
func (e *encoder) field(instr *mach.Instr, to, from mach.Phys) {
	op, result := ops[instr.Op].Code, sized(to, instr.Size)
	switch width, low := instr.Imm, instr.Shift == 0; {
	case low && op == isa.UBFX && width == 32:
		e.op(isa.MOV, sized(to, 4), sized(from, 4))
	case low && op == isa.UBFX:
		e.op(isa.AND, result, sized(from, instr.Size), isa.Imm(1<<width-1))
	case low && op == isa.SBFX && (width == 8 || width == 16 || width == 32):
		e.op(isa.SXTB+isa.Op(width/16), result, sized(from, 4))
	default:
		e.op(op, result, sized(from, instr.Size), isa.Imm(int64(instr.Shift)), isa.Imm(width))
	}
}

func (e *encoder) pair(instr *mach.Instr, o []mach.Phys) {
	low, highOp := o[0], isa.ADCS
	if instr.Op == risc.SubPair {
		highOp = isa.SBCS
	}
	if low == o[4] || low == o[5] {
		low = scratch // its register still holds a high half
	}
	e.op(ops[instr.Op].Code, whole(low), whole(o[1]), whole(o[2]))
	e.op(highOp, whole(o[3]), whole(o[4]), whole(o[5]))
	e.move(o[0], low, 8)
	e.exit(instr)
}

func (e *encoder) constant(p mach.Phys, size uint8, bits int64) {
	const maxBeforeLiteral = 2
	var room [4]isa.Instruction
	if p < firstFloat {
		for _, in := range isa.AppendConstant(room[:0], register(p), view(p, size), bits) {
			e.put(in)
		}
		return
	}
	value := math.Float64frombits(uint64(bits))
	if size == 4 {
		value = float64(math.Float32frombits(uint32(bits)))
	}
	switch direct := isa.New(isa.FMOV, sized(p, size), isa.Float(value)); {
	case bits == 0:
		e.op(isa.MOVI, whole(p), isa.Imm(0))
	case direct.Valid():
		e.put(direct)
	case len(isa.AppendConstant(room[:0], register(scratch), view(scratch, size), bits)) <= maxBeforeLiteral:
		e.constant(scratch, size, bits)
		e.move(p, scratch, size)
	default:
		literal := emit.Symbol(e.Func.Literal(8, uint64(bits), 0))
		e.op(isa.ADRP, whole(scratch), isa.ToSymbol(literal, 0))
		e.op(isa.LDR, whole(p), isa.MemLow12(register(scratch), literal, 0))
	}
}

func (e *encoder) address(p mach.Phys, ref mach.Ref, offset int32) {
	if ref.InFrame() {
		base, displacement := e.Func.FrameAddress(ref, offset)
		e.AddConstant(p, base, displacement)
		return
	}
	e.op(isa.ADRP, whole(p), isa.ToSymbol(emit.Symbol(ref), int64(offset)))
	e.op(isa.ADD, whole(p), whole(p), isa.Low12(emit.Symbol(ref), int64(offset)))
}

// AddConstant sets a register to base + value. The stack pointer changes in a single step.
func (e *encoder) AddConstant(to, base mach.Phys, value int64) {
	op, magnitude := isa.ADD, value
	if value < 0 {
		op, magnitude = isa.SUB, -value
	}
	switch low := magnitude & 0xfff; {
	case value == 0:
		e.move(to, base, 8)
	case takesConstant(arithmetic, 8, magnitude):
		e.op(op, whole(to), whole(base), isa.Imm(magnitude))
	case to != stackPointer && takesConstant(arithmetic, 8, magnitude-low):
		e.op(op, whole(to), whole(base), isa.Imm(magnitude-low))
		e.op(op, whole(to), whole(to), isa.Imm(low))
	default:
		e.constant(scratch, 8, magnitude)
		e.op(op, whole(to), whole(base), whole(scratch))
	}
}

var (
	loads  = [9]isa.Op{1: isa.LDRB, 2: isa.LDRH, 4: isa.LDR, 8: isa.LDR}
	stores = [9]isa.Op{1: isa.STRB, 2: isa.STRH, 4: isa.STR, 8: isa.STR}

	// accessOps holds the instruction that moves each number of bytes.
	accessOps = [opCount][9]isa.Op{
		risc.Load: loads, mach.OpLoadFrame: loads, risc.Store: stores, mach.OpStoreFrame: stores,
		risc.LoadSigned: {1: isa.LDRSB, 2: isa.LDRSH, 4: isa.LDRSW},
		risc.LoadPair:   {4: isa.LDP, 8: isa.LDP}, risc.StorePair: {4: isa.STP, 8: isa.STP},
	}
)

func reachesPair(offset int64, size uint8) bool {
	return offset%int64(size) == 0 && offset >= -64*int64(size) && offset < 64*int64(size)
}

func (e *encoder) access(instr *mach.Instr, o []mach.Phys) {
	in := isa.New(accessOps[instr.Op][instr.Size], sized(o[0], instr.Size))
	at, near := 1, reaches // where the address goes
	switch instr.Op {
	case risc.LoadSigned:
		in.Operands[0] = whole(o[0])
	case risc.LoadPair, risc.StorePair:
		in.Operands[1], at, near = sized(o[1], instr.Size), 2, reachesPair
	}
	switch {
	case instr.Form == arm.FormIndexed:
		in.Operands[at] = isa.MemIndexed(register(o[at]), last(instr, o, 8))
	case instr.Form == arm.FormPostIndexed:
		in.Operands[at] = isa.MemPost(register(o[at]), int64(instr.Offset))
	case instr.Ref.IsSymbol():
		in.Operands[at] = isa.MemLow12(register(o[at]), emit.Symbol(instr.Ref), 0)
	case instr.Ref.InFrame():
		base, offset := e.Func.FrameAddress(instr.Ref, instr.Offset)
		in.Operands[at] = e.reach(base, offset, instr.Size, near)
	default:
		in.Operands[at] = e.reach(o[at], int64(instr.Offset), instr.Size, near)
	}
	e.put(in)
}

// reach returns an operand for base + offset, by way of the scratch register if that is not near.
func (e *encoder) reach(base mach.Phys, offset int64, size uint8, near func(int64, uint8) bool) isa.Operand {
	if near(offset, size) {
		return isa.Mem(register(base), offset)
	}
	rest := offset & 0xfff
	if !near(rest, size) {
		rest = 0
	}
	e.AddConstant(scratch, base, offset-rest)
	return isa.Mem(register(scratch), rest)
}
