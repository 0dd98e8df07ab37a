package risc

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// Addressing describes the offsets that a kind of access takes. An encoder reaches any that fits
// 32 bits, so these only weigh costs.
type Addressing struct {
	// Reaches reports whether one instruction takes an offset.
	Reaches func(offset int64, size uint8) bool
	// SymbolMask holds the bits of a far offset from a symbol that stay in the access. Nearby accesses
	// share the rest.
	SymbolMask int32
	// DeviceMask, if it is set, does the same for a constant address, such as that of a device's register.
	DeviceMask int64
	// HasUpper says that the only access to a variable can take the lower bits of its address.
	HasUpper bool
}

// AsIndexed returns the sum that is all of the address of a load or a store, if it is worth folding.
func AsIndexed(s *isel.State, access ssa.Value) (sum ssa.Value, ok bool) {
	sum, offset := s.SplitOffset(s.Arg(access, 0), s.Instr(access).Aux)
	return sum, offset == 0 && s.Op(sum) == ssa.OpPtrAdd && s.Near(sum)
}

// AddAddress sets the Ref and the Offset of a load or a store, and adds a base unless it is in the frame.
func (b *Builder) AddAddress(s *isel.State, access ssa.Value, a *Addressing) {
	pointer, direct, word := s.Arg(access, 0), s.Instr(access).Aux, uint8(s.Module.WordBytes)
	base, total := s.SplitOffset(pointer, direct)
	b.Offset = int32(total)
	address, isConstant := s.Const(base)
	switch ref := s.Ref(base); {
	case isConstant && a.DeviceMask != 0:
		address += total
		b.Add(mach.Use(s.Integer(s.Module.Word().Wrap(address&^a.DeviceMask), word)))
		b.Offset = int32(address & a.DeviceMask)
	case int64(b.Offset) != total:
		sum := s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: Add, Size: word}, mach.Def(sum), s.Use(base), mach.Use(s.Integer(s.Module.Word().Wrap(total), word)))
		b.Add(mach.Use(sum))
		b.Offset = 0
	case ref.InFrame() && isel.IsOffset(total):
		b.Ref = ref
	case ref.IsSymbol() && isel.IsOffset(total):
		b.addSymbol(s, ref, a)
	case a.Reaches(total, b.Size) || !a.Reaches(direct, b.Size):
		b.Add(s.Use(base))
	default:
		b.Add(s.Use(pointer))
		b.Offset = int32(direct)
	}
}

// addSymbol adds a base for the address of a symbol plus Offset. A linker can only put the lower bits
// in an access that is aligned.
func (b *Builder) addSymbol(s *isel.State, ref mach.Ref, a *Addressing) {
	base, size := mach.Instr{Op: mach.OpAddress, Ref: ref, Size: uint8(s.Module.WordBytes)}, int64(b.Size)
	switch data := s.Module.Symbols[ref.Index()].Data; {
	case a.HasUpper && data != nil && data.Size == size && data.Alignment >= size && b.Offset == 0:
		base.Op, b.Ref = Upper, ref
	case !a.Reaches(int64(b.Offset), b.Size):
		base.Offset, b.Offset = b.Offset&^a.SymbolMask, b.Offset&a.SymbolMask
	}
	b.Add(mach.Use(s.Constant(mach.Word, base)))
}
