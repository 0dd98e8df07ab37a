package arm64

// Selection of loads and stores.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/ssa"
)

func selectStore(s *isel.State, v ssa.Value) {
	value := s.Arg(v, 1)
	b := risc.Build(risc.Store, s.Size(value))
	switch pattern, constant := s.Const(value); {
	case constant && pattern == 0:
		b.AddZero()
	case constant && s.IsFloat(value):
		b.Add(mach.Use(s.Integer(pattern, s.Size(value))))
	default:
		b.Add(s.Use(value))
	}
	emitAccess(s, b, v)
}

var addressing = risc.Addressing{Reaches: reaches, SymbolMask: 0xff, HasUpper: true}

func emitAccess(s *isel.State, started risc.Builder, access ssa.Value) {
	b := builder{started}
	b.Effects = s.AccessEffects(access)
	if sum, ok := risc.AsIndexed(s, access); ok && !s.FeedsPhi(sum) {
		b.indexed(s, sum)
	} else {
		b.AddAddress(s, access, &addressing)
	}
	b.Emit(s)
}

// reaches reports whether one instruction takes an offset.
func reaches(offset int64, size uint8) bool {
	return offset >= -256 && offset <= 255 || offset >= 0 && offset < 4096*int64(size) && offset%int64(size) == 0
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
	b.Form = arm.FormIndexed
	b.Add(s.Use(base))
	b.modified(s.Reg(index), modifier, amount)
}
