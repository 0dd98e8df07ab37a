package thumb

// Selection of loads and stores.

import (
	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/ssa"
)

func selectStore(s *isel.State, v ssa.Value) {
	value := s.Arg(v, 1)
	if bits, ok := s.Const(value); ok && s.Type(value) == ssa.F32 {
		emitAccess(s, risc.Build(risc.Store, 4, mach.Use(s.Integer(int64(int32(bits)), 4))), v)
	} else {
		emitAccess(s, risc.Build(risc.Store, s.Size(value), s.Use(value)), v)
	}
}

func emitAccess(s *isel.State, started risc.Builder, access ssa.Value) {
	b := builder{started}
	b.Effects = s.AccessEffects(access)
	if s.Instr(access).Flags&ssa.Unaligned != 0 {
		b.Mode = modeUnaligned
	}
	if s.Func.Regs[b.Operand(0).Reg].Kind != mach.Word {
		b.AddAddress(s, access, &floatAddressing)
	} else if sum, ok := risc.AsIndexed(s, access); ok && !s.Needed(sum) {
		b.indexed(s, sum)
	} else {
		b.AddAddress(s, access, &coreAddressing)
	}
	b.Emit(s)
}

var (
	coreAddressing  = risc.Addressing{Reaches: reachesCore, SymbolMask: 0x3fc, DeviceMask: 0xfff}
	floatAddressing = risc.Addressing{Reaches: reachesWords, SymbolMask: 0x3fc}
)

// reachesCore reports whether the access of a core register takes an offset.
func reachesCore(offset int64, _ uint8) bool { return offset >= -255 && offset <= 4095 }

// reachesWords is the same for a float register or a pair.
func reachesWords(offset int64, _ uint8) bool {
	return offset >= -1020 && offset <= 1020 && offset%4 == 0
}

// indexed adds the address sum, as a base and an index if that is no worse than computing it.
func (b *builder) indexed(s *isel.State, sum ssa.Value) {
	base, index := s.Args(sum)
	shifted, isShift := s.AsShift(index)
	switch {
	case isShift && s.Near(index) && shifted.Op == ssa.OpShl && shifted.Amount <= 3:
		index, b.Shift = shifted.Source, shifted.Amount
	case isShift && s.FoldsAway(index), s.Foldable(index, ssa.OpMul):
		b.Add(s.Use(sum)) // one instruction scales and adds, and other fields share it
		return
	}
	b.Form = arm.FormIndexed
	b.Add(s.Use(base))
	b.Add(s.Use(index))
}
