package riscv

// The expansion of machine IR into instructions.

import (
	"debug/elf"
	"fmt"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
)

type encoder struct {
	*emit.Emitter
	isa        isa.Encoder
	floatBytes uint8
}

func (e *encoder) encode(encoder isa.Encoder, in isa.Instruction) {
	code, err := encoder.Encode(in)
	if feature := in.Op.Feature(); feature != "" && !e.Plan.Has(feature) {
		err = fmt.Errorf("`%s` needs the feature `%s`", in, feature)
	}
	if err != nil {
		e.Fail(err)
	}
	code.Emit(&e.Buffer)
}

func (e *encoder) put(in isa.Instruction) {
	e.encode(e.isa, in)
	if e.Listing {
		e.List(in.String())
	}
}

func (e *encoder) registers(op isa.Op, result, x, y isa.Register) {
	e.put(isa.New(op, isa.Reg(result), isa.Reg(x), isa.Reg(y)))
}

func (e *encoder) immediate(op isa.Op, result, x isa.Register, value int32) {
	e.put(isa.New(op, isa.Reg(result), isa.Reg(x), isa.Imm(value)))
}

func (e *encoder) memory(op isa.Op, data, base isa.Register, offset int32) {
	e.put(isa.New(op, isa.Reg(data), isa.Mem(base, offset)))
}

// relocated emits LUI with the upper bits of an address, or ADDI, a load or a store with the lower ones.
func (e *encoder) relocated(op isa.Op, r, base isa.Register, ref mach.Ref, offset int32) {
	in, kind, text := isa.New(op, isa.Reg(r), isa.Mem(base, 0)), elf.R_RISCV_LO12_I, "%lo(@)(^)"
	switch op {
	case isa.LUI:
		in.Operands[1], kind, text = isa.Imm(0), elf.R_RISCV_HI20, "%hi(@)"
	case isa.ADDI:
		in.Operands[1], in.Operands[2], text = isa.Reg(base), isa.Imm(0), "^, %lo(@)"
	case isa.SB, isa.SH, isa.SW, isa.FSW, isa.FSD:
		kind = elf.R_RISCV_LO12_S
	}
	e.Buffer.Relocate(0, uint32(kind), emit.Symbol(ref), int64(offset))
	e.encode(isa.Encoder{}, in)
	if e.Listing {
		name := e.RefName(ref)
		if offset != 0 {
			name += fmt.Sprintf("%+d", offset)
		}
		e.Listf("%s %s, %s", op, r, strings.NewReplacer("@", name, "^", base.String()).Replace(text))
	}
}

// Encode emits an instruction.
func (e *encoder) Encode(instr *mach.Instr) {
	var places [8]mach.Phys
	var room [8]isa.Register
	o := room[:0]
	for _, p := range e.Func.AppendPlaces(places[:0], instr) {
		o = append(o, register(p))
	}
	switch d := &ops[instr.Op]; {
	case d.Shape == shapeOwn:
		e.encodeOwn(instr, o)
	case d.Shape == shapeMemory:
		e.access(instr, o)
	case d.Shape == shapeFloat:
		e.float(d.Code, instr.Size, o...)
	case instr.Mode == risc.ModeImmediate:
		e.immediate(d.Variant, o[0], o[1], int32(instr.Imm))
	default:
		e.registers(d.Code, o[0], o[1], o[2])
	}
}

func (e *encoder) encodeOwn(instr *mach.Instr, o []isa.Register) {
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
		e.Allocate(mach.Phys(o[0]), instr.Imm, 0)
	case mach.OpCall:
		e.call(instr.Ref)
	case mach.OpCallIndirect:
		e.memory(isa.JALR, isa.RA, o[len(o)-1], 0)
	case mach.OpPush:
		e.addConstant(isa.SP, isa.SP, -stackAlignment)
		e.memory(isa.SW, o[0], isa.SP, 0)
	case mach.OpPop:
		e.memory(isa.LW, o[0], isa.SP, 0)
		e.addConstant(isa.SP, isa.SP, stackAlignment)
	case mach.OpJump:
		e.jump(e.Destination())
	case mach.OpReturn:
		e.Leave(firstStep(&e.Func.Frame), e.restoreAndReturn)
	case mach.OpTrap:
		e.put(isa.New(isa.UNIMP))
	case risc.Upper:
		e.relocated(isa.LUI, o[0], isa.Zero, instr.Ref, instr.Offset)
	case opLessPair:
		e.lessPair(instr, o)
	case risc.Atomic:
		e.atomic(instr, o)
	case risc.Branch:
		e.test(instr.Condition, o, e.Destination())
	case risc.Select:
		e.choose(instr, o)
	case risc.Switch:
		e.jumpTable(o[0], o[1], e.AddressTable(instr.Imm))
	default:
		e.Unencodable(instr)
	}
}

// float emits an operation, which is named by its form for singles, with the operands that it implies.
func (e *encoder) float(single isa.Op, size uint8, o ...isa.Register) {
	in := isa.Instruction{Op: single}
	if size == 8 && single == isa.FCVTSD {
		in.Op = isa.FCVTDS
	} else if size == 8 {
		in.Op += isa.FLD - isa.FLW
	}
	for i, r := range o {
		in.Operands[i] = isa.Reg(r)
	}
	switch {
	case single >= isa.FSGNJS && single <= isa.FSGNJXS:
		in.Operands[2] = in.Operands[1]
	case single == isa.FCVTWS || single == isa.FCVTWUS:
		in.Operands[2] = isa.Rounded(isa.TowardZero)
	case single <= isa.FSQRTS || single >= isa.FCVTSW && size == 4:
		in.Operands[len(o)] = isa.Rounded(isa.Dynamic)
	}
	e.put(in)
}

func (e *encoder) move(to, from isa.Register, size uint8) {
	switch {
	case to == from:
	case to >= isa.F0 && from >= isa.F0:
		e.float(isa.FSGNJS, min(size, e.floatBytes), to, from)
	case to >= isa.F0:
		e.put(isa.New(isa.FMVWX, isa.Reg(to), isa.Reg(from)))
	case from >= isa.F0:
		e.put(isa.New(isa.FMVXW, isa.Reg(to), isa.Reg(from)))
	default:
		e.immediate(isa.ADDI, to, from, 0)
	}
}

// word loads a constant into an integer register.
func (e *encoder) word(r isa.Register, value int32) {
	upper, lower := isa.Split(value)
	if upper == 0 {
		e.immediate(isa.ADDI, r, isa.Zero, lower)
		return
	}
	e.put(isa.New(isa.LUI, isa.Reg(r), isa.Imm(upper)))
	if lower != 0 {
		e.immediate(isa.ADDI, r, r, lower)
	}
}

func (e *encoder) constant(r isa.Register, size uint8, bits int64) {
	switch {
	case r < isa.F0:
		e.word(r, int32(bits))
	case bits == 0:
		e.float(isa.FCVTSW, size, r, isa.Zero)
	case size == 4:
		e.word(scratch, int32(bits))
		e.move(r, scratch, size)
	default:
		literal := e.Func.Literal(8, uint64(bits), 0)
		e.relocated(isa.LUI, scratch, isa.Zero, literal, 0)
		e.relocated(isa.FLD, r, scratch, literal, 0)
	}
}

func (e *encoder) address(r isa.Register, ref mach.Ref, offset int32) {
	if ref.InFrame() {
		base, displacement := e.Func.FrameAddress(ref, offset)
		e.addConstant(r, register(base), displacement)
		return
	}
	e.relocated(isa.LUI, r, isa.Zero, ref, offset)
	e.relocated(isa.ADDI, r, r, ref, offset)
}

// addConstant sets a register to base + value, in a single step.
func (e *encoder) addConstant(to, base isa.Register, value int64) {
	if !isSmall(value) {
		e.word(scratch, int32(value))
		e.registers(isa.ADD, to, base, scratch)
	} else if value != 0 || to != base {
		e.immediate(isa.ADDI, to, base, int32(value))
	}
}

// accessOp returns the instruction that moves size bytes of a register.
func accessOp(op mach.Op, r isa.Register, size uint8) isa.Op {
	forms := [...]isa.Op{1: isa.LBU, 2: isa.LHU, 4: isa.LW, 5: isa.FLW, 9: isa.FLD}
	switch op {
	case risc.LoadSigned:
		forms[1], forms[2] = isa.LB, isa.LH
	case risc.Store, mach.OpStoreFrame:
		forms = [...]isa.Op{1: isa.SB, 2: isa.SH, 4: isa.SW, 5: isa.FSW, 9: isa.FSD}
	}
	return forms[size+uint8(r/isa.F0)]
}

func (e *encoder) access(instr *mach.Instr, o []isa.Register) {
	op, base, offset := accessOp(instr.Op, o[0], instr.Size), o[len(o)-1], int64(instr.Offset)
	if instr.Ref.IsSymbol() {
		e.relocated(op, o[0], base, instr.Ref, instr.Offset)
		return
	}
	if instr.Ref.InFrame() {
		pointer, displacement := e.Func.FrameAddress(instr.Ref, instr.Offset)
		base, offset = register(pointer), displacement
	}
	upper, lower := isa.Split(int32(offset))
	if upper != 0 {
		e.word(scratch, upper<<12)
		e.registers(isa.ADD, scratch, scratch, base)
		base = scratch
	}
	e.memory(op, o[0], base, lower)
}

func (e *encoder) call(callee mach.Ref) {
	mnemonic, call := "call ", isa.Call
	if e.Plan.CountsBytes() {
		mnemonic, call = "jal ", isa.NearCall
	}
	call(&e.Buffer, emit.Symbol(callee))
	if e.Listing {
		e.List(mnemonic + e.RefName(callee))
	}
}
