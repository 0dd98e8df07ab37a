package thumb

// The expansion of machine IR into instructions.

import (
	"fmt"
	"math"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
)

type encoder struct {
	*emit.Emitter
	compact    bool // the function is short enough for tables of halfwords
	hasDoubles bool
	pool       pool
}

// operands are those of an allocated instruction.
type operands []mach.Operand

func (o operands) reg(index int) isa.Register { return isa.Register(o[index].Phys) }

// at returns an operand that is a core register.
func (o operands) at(index int) isa.Operand { return isa.Reg(o.reg(index)) }

// sized returns an operand that may be a float of size bytes.
func (o operands) sized(index int, size uint8) isa.Operand {
	return isa.Reg(register(o[index].Phys, size))
}

// second returns the operand at index, or the constant that stands in its place.
func (o operands) second(instr *mach.Instr, index int) isa.Operand {
	if instr.Mode&modeImmediate != 0 {
		return isa.Imm(int32(instr.Imm))
	}
	return isa.Shifted(o.reg(index), isa.Shift(instr.Mode&3), int32(instr.Shift))
}

// secondHigh returns the high half of a second pair, which is the last operand unless it is a constant.
func (o operands) secondHigh(instr *mach.Instr) isa.Operand {
	if instr.Mode&modeHighImmediate != 0 {
		return isa.Imm(int32(instr.Imm >> 32))
	}
	return o.at(len(o) - 1)
}

func (e *encoder) put(in isa.Instruction) {
	code, err := isa.Encode(in)
	if err != nil {
		e.Fail(err)
		return
	}
	code.Emit(&e.Buffer)
	if e.Listing {
		e.List(in.String())
	}
}

// op emits an instruction that may change the flags.
func (e *encoder) op(op isa.Op, args ...isa.Operand) { e.put(isa.New(op, args...).With(isa.AnyFlags)) }

// Encode emits an instruction.
func (e *encoder) Encode(instr *mach.Instr) {
	e.keepPoolInReach()
	o, d := operands(e.Func.Operands(instr)), &ops[instr.Op]
	in := isa.Instruction{Op: d.Code, Flags: isa.AnyFlags}
	switch d.Shape {
	case shapeOwn:
		e.encodeOwn(instr, o)
		return
	case shapePair:
		e.pair(instr, o)
		return
	case shapeMemory:
		e.access(instr, o)
		return
	case shapeFlexible:
		in = flexibleInst(instr, o)
	case shapePlain:
		for i := range o {
			in.Operands[i] = o.sized(i, instr.Size)
		}
	case shapeAccumulate:
		in.Operands = [4]isa.Operand{o.sized(0, instr.Size), o.sized(2, instr.Size), o.sized(3, instr.Size)}
	case shapeConvert:
		in.Operands = [4]isa.Operand{o.sized(0, instr.Size), o.sized(1, uint8(instr.Imm))}
	case shapeExtract:
		in.Operands = [4]isa.Operand{o.at(0), o.at(1), isa.Imm(int32(instr.Shift)), isa.Imm(int32(instr.Imm))}
	}
	e.put(in)
	e.exit(instr)
}

func flexibleInst(instr *mach.Instr, o operands) isa.Instruction {
	in := isa.Instruction{Op: ops[instr.Op].Code, Flags: flagsFor(instr)}
	last := len(o)
	if instr.Mode&modeImmediate == 0 {
		last--
	}
	for i := range last {
		in.Operands[i] = o.at(i)
	}
	in.Operands[last] = o.second(instr, last)
	return in
}

func flagsFor(instr *mach.Instr) isa.FlagUse {
	if instr.Exit != mach.NoExit {
		return isa.SetFlags
	}
	return isa.AnyFlags
}

func (e *encoder) encodeOwn(instr *mach.Instr, o operands) {
	const trapNumber = 254 // as compilers use for a trap, where Linux gives some others a meaning
	switch instr.Op {
	case mach.OpMove:
		e.move(register(o[0].Phys, instr.Size), register(o[1].Phys, instr.Size), isa.Always)
	case mach.OpLoadFrame, mach.OpStoreFrame:
		e.access(instr, o)
	case mach.OpConstant:
		e.constant(register(o[0].Phys, instr.Size), instr.Imm)
	case mach.OpAddress:
		e.address(o.reg(0), instr.Ref, instr.Offset)
	case mach.OpStackAlloc:
		e.allocate(o[0].Phys, instr.Imm)
	case mach.OpCall:
		isa.Call(&e.Buffer, emit.Symbol(instr.Ref))
		if e.Listing {
			e.List("bl " + e.RefName(instr.Ref))
		}
	case mach.OpCallIndirect:
		e.op(isa.BLX, o.at(len(o)-1))
	case mach.OpPush:
		e.op(isa.STR, o.at(0), isa.MemPre(isa.SP, -stackAlignment))
	case mach.OpPop:
		e.op(isa.LDR, o.at(0), isa.MemPost(isa.SP, stackAlignment))
	case mach.OpJump:
		e.branch(isa.Always, e.Destination())
	case mach.OpReturn:
		e.leave()
	case mach.OpTrap:
		e.op(isa.UDF, isa.Imm(trapNumber))
	case opPackSingles: // the upper half first, as it holds neither source
		e.move(register(o[0].Phys, 4)+1, register(o[2].Phys, 4), isa.Always)
		e.move(register(o[0].Phys, 4), register(o[1].Phys, 4), isa.Always)
	case opUpperSingle:
		e.move(register(o[0].Phys, 4), register(o[1].Phys, 4)+1, isa.Always)
	case risc.Atomic:
		e.atomic(instr, o)
	case risc.Branch:
		e.testAndBranch(instr, o)
	case risc.Select:
		e.choose(instr, o)
	case risc.Switch:
		e.jumpTable(o.reg(0), instr.Imm)
	default:
		e.Unencodable(instr)
	}
}

// move copies a register, and keeps the flags.
func (e *encoder) move(to, from isa.Register, cond isa.Condition) {
	op := isa.MOV
	if max(to, from) >= isa.S0 {
		op = isa.VMOV
	}
	switch {
	case to == from:
	case to >= isa.D0 && !e.hasDoubles:
		for half := range isa.Register(2) {
			e.move(isa.S0+2*(to-isa.D0)+half, isa.S0+2*(from-isa.D0)+half, cond)
		}
	default:
		e.put(isa.New(op, isa.Reg(to), isa.Reg(from)).If(cond))
	}
}

func (e *encoder) pair(instr *mach.Instr, o operands) {
	low, highOp := o.reg(0), isa.ADC
	if instr.Op == risc.SubPair {
		highOp = isa.SBC
	}
	if o.at(0) == o.at(3) || o.at(0) == o.secondHigh(instr) {
		low = scratch // its register still holds a high half
	}
	e.put(isa.New(ops[instr.Op].Code, isa.Reg(low), o.at(1), o.second(instr, 4)).With(isa.SetFlags))
	e.put(isa.New(highOp, o.at(2), o.at(3), o.secondHigh(instr)).With(flagsFor(instr)))
	e.move(o.reg(0), low, isa.Always)
	e.exit(instr)
}

// word loads a constant into a core register.
func (e *encoder) word(r isa.Register, value int32) {
	if in := isa.New(isa.MOV, isa.Reg(r), isa.Imm(value)).With(isa.AnyFlags); isa.Size(in) != 0 {
		e.put(in)
		return
	}
	if e.pool.inUse && r != scratch {
		e.loadLiteral(r, literal{value: value})
		return
	}
	e.op(isa.MOV, isa.Reg(r), isa.Imm(value&0xffff))
	e.op(isa.MOVT, isa.Reg(r), isa.Imm(value>>16&0xffff))
}

func (e *encoder) constant(r isa.Register, bits int64) {
	if r < isa.S0 {
		e.word(r, int32(bits))
		return
	}
	single, exact := math.Float32frombits(uint32(bits)), true
	if r >= isa.D0 {
		double := math.Float64frombits(uint64(bits))
		single = float32(double)
		exact = e.hasDoubles && float64(single) == double
	}
	switch in := isa.New(isa.VMOV, isa.Reg(r), isa.Float(single)); {
	case exact && isa.Size(in) != 0:
		e.put(in)
	case r < isa.D0:
		e.word(scratch, int32(bits))
		e.move(r, scratch, isa.Always)
	case int32(bits) == int32(bits>>32):
		e.word(scratch, int32(bits))
		e.op(isa.VMOV, isa.Reg(r), isa.Reg(scratch), isa.Reg(scratch))
	default:
		e.address(scratch, e.Func.Literal(8, uint64(bits), 0), 0)
		e.op(isa.VLDR, isa.Reg(r), isa.Mem(scratch, 0))
	}
}

func (e *encoder) address(r isa.Register, ref mach.Ref, offset int32) {
	if ref.InFrame() {
		base, displacement := e.Func.FrameAddress(ref, offset)
		e.addConstant(r, isa.Register(base), int32(displacement))
		return
	}
	if e.pool.inUse && r != scratch {
		e.loadLiteral(r, literal{ref, offset})
		return
	}
	addend := int16(0)
	if offset >= math.MinInt16 && offset <= math.MaxInt16 {
		addend = int16(offset)
	}
	isa.LoadAddress(&e.Buffer, r, emit.Symbol(ref), addend)
	if e.Listing {
		name := e.RefName(ref)
		if addend != 0 {
			name = fmt.Sprintf("(%s%+d)", name, addend)
		}
		e.Listf("movw %s, #:lower16:%s", r, name)
		e.Listf("movt %s, #:upper16:%s", r, name)
	}
	e.addConstant(r, r, offset-int32(addend))
}

// addConstant sets a register to base + value. The stack pointer changes in a single step.
func (e *encoder) addConstant(to, base isa.Register, value int32) {
	sum := func(base isa.Register, value int32) isa.Instruction {
		if value < 0 {
			return isa.New(isa.SUB, isa.Reg(to), isa.Reg(base), isa.Imm(-value)).With(isa.AnyFlags)
		}
		return isa.New(isa.ADD, isa.Reg(to), isa.Reg(base), isa.Imm(value)).With(isa.AnyFlags)
	}
	switch low := value & 0xfff; {
	case value == 0:
		e.move(to, base, isa.Always)
	case isa.Size(sum(base, value)) != 0:
		e.put(sum(base, value))
	case to != isa.SP && isa.Size(sum(base, value-low)) != 0:
		e.put(sum(base, value-low))
		e.put(sum(to, low))
	default:
		e.word(scratch, value)
		e.op(isa.ADD, isa.Reg(to), isa.Reg(base), isa.Reg(scratch))
	}
}

// accessOps holds the instructions that move 1, 2 and 4 bytes of a core register.
var accessOps = [opCount][5]isa.Op{
	risc.Load:         {1: isa.LDRB, 2: isa.LDRH, 4: isa.LDR},
	risc.LoadSigned:   {1: isa.LDRSB, 2: isa.LDRSH},
	risc.Store:        {1: isa.STRB, 2: isa.STRH, 4: isa.STR},
	mach.OpLoadFrame:  {1: isa.LDRB, 2: isa.LDRH, 4: isa.LDR},
	mach.OpStoreFrame: {1: isa.STRB, 2: isa.STRH, 4: isa.STR},
}

func (e *encoder) access(instr *mach.Instr, o operands) {
	in := isa.Instruction{Operands: [4]isa.Operand{o.sized(0, instr.Size)}}
	at, reaches, nearMask := 1, reachesWords, int32(0x3fc) // where the address goes, and the offsets that go with it
	switch {
	case instr.Op == risc.LoadPair || instr.Op == risc.StorePair:
		in.Op, in.Operands[1], at = ops[instr.Op].Code, o.at(1), 2
	case o[0].Phys < firstFloat:
		in.Op, reaches, nearMask = accessOps[instr.Op][instr.Size], reachesCore, 0xfff
	case o[0].Role == mach.RoleUse:
		in.Op = isa.VSTR
	default:
		in.Op = isa.VLDR
	}
	switch instr.Form {
	case arm.FormIndexed:
		in.Operands[at] = isa.MemIndexed(o.reg(at), o.reg(at+1), int32(instr.Shift))
	case arm.FormPostIndexed:
		in.Operands[at] = isa.MemPost(o.reg(at), instr.Offset)
	default:
		base, offset := e.base(instr, o[at:])
		in.Operands[at] = isa.Mem(base, offset)
		if !reaches(int64(offset), instr.Size) {
			e.addConstant(scratch, base, offset&^nearMask)
			in.Operands[at] = isa.Mem(scratch, offset&nearMask)
		}
	}
	e.put(in)
}

func (e *encoder) base(instr *mach.Instr, address operands) (base isa.Register, offset int32) {
	if instr.Ref == 0 {
		return address.reg(0), instr.Offset
	}
	pointer, displacement := e.Func.FrameAddress(instr.Ref, instr.Offset)
	return isa.Register(pointer), int32(displacement)
}
