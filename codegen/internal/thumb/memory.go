package thumb

// Selection of loads and stores. The encoder reaches any offset, so these rules only weigh costs.

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/ssa"
)

func selectLoad(s *isel.State, v ssa.Value) { emitAccess(s, opLoad, s.Def(v), v, v) }

func selectStore(s *isel.State, v ssa.Value) {
	value := s.Arg(v, 1)
	if bits, ok := s.Const(value); ok && s.Type(value) == ssa.F32 {
		emitAccess(s, opStore, mach.Use(s.Integer(int64(int32(bits)), 4)), v, value)
	} else {
		emitAccess(s, opStore, s.Use(value), v, value)
	}
}

// emitAccess emits the load or store access, which moves something of the type of value.
func emitAccess(s *isel.State, op mach.Op, data mach.Operand, access, value ssa.Value) {
	b := build(op, data)
	b.Size, b.Effects = s.Size(value), s.AccessEffects(access)
	if s.Instr(access).Flags&ssa.Unaligned != 0 {
		b.Mode = modeUnaligned
	}
	isFloat := s.Func.Regs[data.Reg].Kind != mach.Word
	pointer, direct := s.Arg(access, 0), int32(s.Instr(access).Aux)
	base, total := s.SplitOffset(pointer, int64(direct))
	b.Offset = int32(total)
	ref := s.Ref(base)
	address, isFixed := s.Const(base)
	switch {
	case isFixed && !isFloat:
		// The registers of a device share the address of their page.
		address += total
		b.Add(mach.Use(s.Integer(int64(int32(address&^0xfff)), 4)))
		b.Offset = int32(address & 0xfff)
	case ref.InFrame() && isel.IsOffset(total):
		b.Ref = ref
	case ref.IsSymbol() && isel.IsOffset(total) && !reaches(b.Offset, isFloat):
		// Nearby accesses share the address of the same kilobyte.
		rest := b.Offset & 0x3fc
		b.Add(mach.Use(s.Constant(mach.Word, mach.Instr{Op: mach.OpAddress, Ref: ref, Offset: b.Offset - rest, Size: 4})))
		b.Offset = rest
	case total == 0 && !isFloat && s.Op(base) == ssa.OpPtrAdd && s.Near(base) && !s.Needed(base):
		b.indexed(s, base)
	case reaches(b.Offset, isFloat) || !reaches(direct, isFloat):
		b.Add(s.Use(base))
	default:
		b.Add(s.Use(pointer))
		b.Offset = direct
	}
	b.Emit(s)
}

// reaches reports whether one instruction takes an offset.
func reaches(offset int32, isFloat bool) bool {
	if isFloat {
		return offset >= -1020 && offset <= 1020 && offset%4 == 0
	}
	return offset >= -255 && offset <= 4095
}

// indexed adds the address sum, as a base and an index if that is no worse than computing it.
func (b *builder) indexed(s *isel.State, sum ssa.Value) {
	base, index := s.Args(sum)
	shifted, isShift := asShift(s, index)
	switch {
	case isShift && s.Near(index) && shifted.shift == isa.ShiftLeft && shifted.amount <= 3:
		index, b.Shift = shifted.source, shifted.amount
	case isShift && s.Foldable(index, s.Op(index)), s.Foldable(index, ssa.OpMul):
		b.Add(s.Use(sum)) // one instruction scales and adds, and other fields share it
		return
	}
	b.Form = formIndexed
	b.Add(s.Use(base))
	b.Add(s.Use(index))
}
