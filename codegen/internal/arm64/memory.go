package arm64

// Selection of loads and stores. The encoder reaches any offset, so these rules only weigh costs.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/ssa"
)

func selectLoad(s *isel.State, v ssa.Value) {
	b := define(s, opLoad, v)
	b.access(s, v, v)
}

func selectStore(s *isel.State, v ssa.Value) {
	b, value := builder{isel.Build(opStore, 0)}, s.Arg(v, 1)
	switch pattern, constant := s.Const(value); {
	case constant && pattern == 0:
		b.AddZero()
	case constant && s.IsFloat(value):
		b.Add(mach.Use(s.Integer(pattern, s.Size(value))))
	default:
		b.Add(s.Use(value))
	}
	b.access(s, v, value)
}

// access adds the address of a load or a store that moves something of the type of value, and emits it.
func (b *builder) access(s *isel.State, access, value ssa.Value) {
	b.Size, b.Effects = s.Size(value), s.AccessEffects(access)
	pointer, direct := s.Arg(access, 0), s.Instr(access).Aux
	base, total := s.SplitOffset(pointer, direct)
	b.Offset = int32(total)
	switch ref := s.Ref(base); {
	case ref.InFrame() && isel.IsOffset(total):
		b.Ref = ref
	case ref.IsSymbol() && isel.IsOffset(total):
		b.symbol(s, ref)
	case total == 0 && s.Op(base) == ssa.OpPtrAdd && s.Near(base) && !s.FeedsPhi(base):
		b.indexed(s, base)
	case reaches(total, b.Size) || !reaches(direct, b.Size):
		b.Add(s.Use(base))
	default:
		b.Add(s.Use(pointer))
		b.Offset = int32(direct)
	}
	b.Emit(s)
}

// reaches reports whether one instruction takes an offset.
func reaches(offset int64, size uint8) bool {
	return offset >= -256 && offset <= 255 || offset >= 0 && offset < 4096*int64(size) && offset%int64(size) == 0
}

// symbol adds the address of a symbol plus Offset. A lone access takes the low bits itself, which the
// linker can only arrange if it is aligned. Others share a base.
func (b *builder) symbol(s *isel.State, ref mach.Ref) {
	base, size := mach.Instr{Op: mach.OpAddress, Ref: ref, Size: 8}, int32(b.Size)
	switch data := s.Module.Symbols[ref.Index()].Data; {
	case data != nil && data.Size == int64(size) && data.Alignment >= int64(size) && b.Offset == 0:
		base.Op, b.Ref = opPage, ref
	case !reaches(int64(b.Offset), b.Size):
		base.Offset, b.Offset = b.Offset&^0xff, b.Offset&0xff
	}
	b.Add(mach.Use(s.Constant(mach.Word, base)))
}

// indexed adds the address sum, as a base and an index if that is no worse than computing it.
func (b *builder) indexed(s *isel.State, sum ssa.Value) {
	base, index := s.Args(sum)
	modifier, amount := isa.Modifier(0), uint8(0)
	shift, isShift := s.AsShift(index)
	switch {
	case isShift && s.Near(index) && shift.Op == ssa.OpShl && int(shift.Amount) == bits.TrailingZeros8(b.Size):
		index, modifier, amount = shift.Source, isa.ShiftLSL, shift.Amount
	case isShift && s.FreeToRepeat(index), s.Foldable(index, ssa.OpMul):
		b.Add(s.Use(sum)) // one instruction scales and adds, and other fields share it
		return
	}
	if source, extension, ok := asExtension(s, index); ok && s.Size(source) == 4 {
		index, modifier = source, extension
	}
	b.Form = formIndexed
	b.Add(s.Use(base))
	b.modified(s.Reg(index), modifier, amount)
}
