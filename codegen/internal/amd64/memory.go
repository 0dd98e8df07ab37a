package amd64

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// address is ref + base + index<<shift + offset, of which any part may be absent. A ref in the
// frame takes the place of the base.
type address struct {
	ref         mach.Ref
	base, index ssa.Value
	shift       uint8
	offset      int64
}

// addressOf finds the addressing mode that does most of the arithmetic of pointer + offset.
func addressOf(s *isel.State, pointer ssa.Value, offset int64) address {
	if !isel.IsOffset(offset) {
		return address{base: pointer, offset: offset}
	}
	var a address
	a.base, a.offset = s.SplitOffset(pointer, offset)
	if s.Op(a.base) == ssa.OpPtrAdd && worthFolding(s, a.base) {
		a.takeSum(s, a.base)
	}
	a.finish(s)
	return a
}

func worthFolding(s *isel.State, v ssa.Value) bool { return s.Near(v) && !s.FeedsPhi(v) }

// takeSum makes a the PtrAdd sum, plus its present offset.
func (a *address) takeSum(s *isel.State, sum ssa.Value) {
	a.base, a.offset = s.SplitOffset(s.Arg(sum, 0), a.offset)
	a.takeIndex(s, s.Arg(sum, 1))
}

// finish moves a symbol or a slot from the base to ref. A symbol leaves room for another register.
func (a *address) finish(s *isel.State) {
	a.ref = s.Ref(a.base)
	if a.ref != 0 {
		a.base = 0
	} else if s.Op(a.base) == ssa.OpPtrAdd && s.Foldable(a.base, ssa.OpPtrAdd) && s.Ref(s.Arg(a.base, 0)).IsSymbol() {
		a.ref, a.base = s.Ref(s.Arg(a.base, 0)), s.Arg(a.base, 1)
	}
	if a.base == 0 && a.shift == 0 && !a.ref.InFrame() {
		a.base, a.index = a.index, 0
	}
}

// takeIndex makes term the index, less the constants and the scale that the mode can do itself.
func (a *address) takeIndex(s *isel.State, term ssa.Value) {
	const maxSteps = 4
	for range maxSteps {
		op := s.Op(term)
		if op != ssa.OpAdd && op != ssa.OpShl && op != ssa.OpMul || !worthFolding(s, term) {
			break
		}
		amount, constant := s.Const(s.Arg(term, 1))
		if !constant || !isel.IsOffset(amount) {
			break
		}
		if op == ssa.OpMul && amount > 0 && amount&(amount-1) == 0 {
			op, amount = ssa.OpShl, int64(bits.TrailingZeros64(uint64(amount)))
		}
		if op == ssa.OpAdd && isel.IsOffset(a.offset+amount<<a.shift) {
			a.offset += amount << a.shift
		} else if op == ssa.OpShl && amount >= 0 && int64(a.shift)+amount <= 3 {
			a.shift += uint8(amount)
		} else {
			break
		}
		term = s.Arg(term, 0)
	}
	a.index = term
}

// emitAt emits instr with an address, whose registers follow the other operands.
func emitAt(s *isel.State, instr mach.Instr, a address, operands ...mach.Operand) {
	var storage [7]mach.Operand
	all := append(storage[:0], operands...)
	if !fitsInt32(a.offset) {
		all, instr.Mode = append(all, s.Use(a.base), mach.Use(s.Integer(a.offset, 8))), instr.Mode|hasBase|hasIndex
		s.Emit(instr, all...)
		return
	}
	if a.base != 0 {
		all, instr.Mode = append(all, s.Use(a.base)), instr.Mode|hasBase
	}
	if a.index != 0 {
		all, instr.Mode = append(all, s.Use(a.index)), instr.Mode|hasIndex
	}
	instr.Ref, instr.Offset, instr.Shift = a.ref, int32(a.offset), a.shift
	s.Emit(instr, all...)
}

// emitAccess emits instr with the address and the effects of a load or a store.
func emitAccess(s *isel.State, instr mach.Instr, access ssa.Value, operands ...mach.Operand) {
	instr.Effects |= s.AccessEffects(access)
	emitAt(s, instr, addressOf(s, s.Arg(access, 0), s.Instr(access).Aux), operands...)
}

// emitWithSource emits instr with source after the other operands: in memory if it is a load that
// can be folded and is as wide as the read, else in a register or its spill slot.
func emitWithSource(s *isel.State, instr mach.Instr, source ssa.Value, readSize uint8, operands ...mach.Operand) {
	if value, constant := s.Const(source); constant && s.IsFloat(source) && !s.InLoop() {
		instr.Form = formMemory
		emitAt(s, instr, address{ref: floatLiteral(s.Func, value, s.Size(source))}, operands...)
		return
	}
	if s.Foldable(source, ssa.OpLoad) && s.Size(source) == readSize {
		instr.Form = formMemory
		emitAccess(s, instr, source, operands...)
		return
	}
	var storage [7]mach.Operand
	s.Emit(instr, append(append(storage[:0], operands...), mach.UseOrSlot(s.Reg(source)))...)
}

func floatLiteral(f *mach.Func, bits int64, size uint8) mach.Ref {
	if size == 4 {
		bits = int64(uint32(bits))
	}
	return f.Literal(size, uint64(bits), 0)
}

func fitsInt32(value int64) bool { return value == int64(int32(value)) }

// immediate returns v if it is an integer that an instruction can hold.
func immediate(s *isel.State, v ssa.Value) (int64, bool) {
	value, constant := s.Const(v)
	return value, constant && !s.IsFloat(v) && fitsInt32(value)
}

func selectLoad(s *isel.State, v ssa.Value) {
	instr := mach.Instr{Op: opLoad, Size: s.Size(v), Form: formMemory}
	if s.IsFloat(v) {
		instr.Op = opLoadFloat
	} else if instr.Size < 4 {
		instr.Op, instr.Size = opZeroExtend8+mach.Op(instr.Size-1), 4
	}
	emitAccess(s, instr, v, s.Def(v))
}

func selectStore(s *isel.State, v ssa.Value) {
	value := s.Arg(v, 1)
	instr := mach.Instr{Op: opLoad, Size: s.Size(value)}
	if op, operand := updateInPlace(s, v); operand != 0 {
		instr.Op, instr.Effects, value = op, mach.Reads, operand
	}
	bits, constant := s.Const(value)
	if instr.Size == 4 {
		bits = int64(int32(bits))
	}
	if constant && fitsInt32(bits) {
		instr.Form, instr.Imm = formMemoryImmediate, bits
		emitAccess(s, instr, v)
		return
	}
	instr.Form = formMemoryRegister
	if s.IsFloat(value) {
		instr.Op = opLoadFloat
	}
	emitAccess(s, instr, v, s.Use(value))
}

// updateInPlace recognises a store of something combined with what was there, and returns the
// operation and that something.
func updateInPlace(s *isel.State, store ssa.Value) (mach.Op, ssa.Value) {
	pointer, value := s.Args(store)
	op := s.Op(value)
	updates := op == ssa.OpAdd || op == ssa.OpSub || op == ssa.OpAnd || op == ssa.OpOr || op == ssa.OpXor
	if !updates || !s.Foldable(value, op) || s.Instr(store).Flags&ssa.Volatile != 0 {
		return 0, 0
	}
	isOld := func(v ssa.Value) bool {
		return s.Foldable(v, ssa.OpLoad) && s.Arg(v, 0) == pointer && s.Instr(v).Aux == s.Instr(store).Aux
	}
	switch a, b := s.Args(value); {
	case isOld(a):
		return twoAddressOps[op], b
	case isOld(b) && op != ssa.OpSub:
		return twoAddressOps[op], a
	}
	return 0, 0
}
