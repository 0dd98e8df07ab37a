package arm64

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// Encode appends an instruction to b. It does not check Op.Feature. After an error, b is unchanged.
func Encode(b *asm.Buffer, in Instruction) error {
	if err := encode(b, &in, true); err != nil {
		return fmt.Errorf("cannot encode `%s`: %w", in.String(), err)
	}
	return nil
}

// Valid reports whether Encode accepts the instruction: whether an immediate or an offset fits, above all.
func (in Instruction) Valid() bool {
	_, err := in.match()
	return err == nil
}

var (
	errOperands      = errors.New("the instruction has no form with these operands")
	errRange         = errors.New("an immediate, an offset or a shift is out of range")
	errUnpredictable = errors.New("with these registers the same, the result is unpredictable")
)

// An encoder tries one form.
type encoder struct {
	word           uint32
	integer, float View  // what wOrX and sOrD have turned out to be
	lowestBit      int64 // of a bit field
	outOfRange     bool  // an operand is of the right kind, but does not fit

	reference  Operand // the label or symbol, if there is one
	reach      *reach
	relocation elf.R_AARCH64
}

func encode(b *asm.Buffer, in *Instruction, relax bool) error {
	e, err := in.match()
	switch {
	case err != nil:
		return err
	case e.reference.kind == labelOperand && relax:
		b.Fixup(&e.reach.relaxed, asm.Label(e.reference.referent), e.word)
		return nil
	case e.reference.kind == labelOperand:
		b.Fixup(&e.reach.exact, asm.Label(e.reference.referent), e.word)
		return nil
	case e.reference.kind != noOperand:
		b.Relocate(0, uint32(e.relocation), obj.SymbolIndex(e.reference.referent), e.reference.value)
	}
	b.Emit32(e.word)
	return nil
}

func (in *Instruction) match() (encoder, error) {
	info, err := in.Op.info(), errOperands
forms:
	for i := range info.forms {
		f := &info.forms[i]
		e := encoder{word: f.bits}
		for j := range f.slots {
			if !e.operand(&f.slots[j], &in.Operands[j]) {
				continue forms
			}
		}
		if e.outOfRange {
			err = errRange
			continue
		}
		if e.integer == X {
			e.word |= f.wide
		}
		if e.float == D {
			e.word |= doubleType
		}
		if in.unpredictable(info.flags) {
			return e, errUnpredictable
		}
		return e, nil
	}
	return encoder{}, err
}

func (in *Instruction) unpredictable(flags opFlags) bool {
	first, second := in.Operands[0].register, in.Operands[1].register
	for i := range in.Operands {
		if o := &in.Operands[i]; o.updatesBase() && (o.base == first || i == 2 && o.base == second) {
			return true
		}
	}
	return flags&(loadsPair|storesExclusive) != 0 && first == second || flags&storesExclusive != 0 && first == in.Operands[2].base
}

func (o *Operand) updatesBase() bool { return o.kind == preIndexOperand || o.kind == postIndexOperand }

// operand adds an operand to the word, and reports whether it is of a kind that the slot takes.
func (e *encoder) operand(s *slot, o *Operand) bool {
	switch {
	case s.kind == absentSlot:
		return o.kind == noOperand
	case o.low12 && s.kind != addendSlot && s.kind != scaledSlot:
		return false
	case o.modifier == noModifier && o.amount != 0 || o.modifier != noModifier && !s.takesModifier():
		return false
	case s.kind <= extendedSlot:
		return o.kind == registerOperand && e.register(s, o)
	case s.kind <= extractedWidthSlot:
		return o.kind == immediateOperand && e.immediate(s, o)
	case s.kind <= baseSlot:
		return o.kind >= offsetOperand && o.kind <= indexedOperand && (o.base < ZR || o.base == SP) && e.memory(s, o)
	}
	return e.other(s, o)
}

func (s *slot) takesModifier() bool {
	switch s.kind {
	case shiftedSlot, extendedSlot, addendSlot, negatedSlot, wideSlot, indexedSlot:
		return true
	}
	return false
}

// put stores a value from 0 up to, but not including, limit.
func (e *encoder) put(value, limit int64, at uint8) {
	e.require(value >= 0 && value < limit)
	e.word |= uint32(value) << at
}

// putScaled stores a value of so many bits after scaling, which must leave no remainder.
func (e *encoder) putScaled(value int64, scale, bits uint8, signed bool, at uint8) {
	e.require(value&(1<<scale-1) == 0)
	value >>= scale
	if signed {
		e.require(value >= -1<<(bits-1) && value < 1<<(bits-1))
		value &= 1<<bits - 1
	}
	e.put(value, 1<<bits, at)
}

func (e *encoder) require(fits bool) { e.outOfRange = e.outOfRange || !fits }

func (e *encoder) bits() int64 { return int64(e.integer.Bits()) }

func (r Register) number() uint32 {
	if r == SP {
		return uint32(ZR)
	}
	return uint32(r % V0)
}

func (e *encoder) register(s *slot, o *Operand) bool {
	if !o.register.has(o.view) || o.register == SP && !s.stack || o.register == ZR && s.stack {
		return false
	}
	e.word |= o.register.number() << s.at
	if s.also != 0 {
		e.word |= o.register.number() << s.also
	}
	switch s.kind {
	case extendedSlot:
		return e.extension(o)
	case shiftedSlot:
		if o.modifier > s.limit {
			return false
		}
		e.word |= uint32(max(o.modifier, ShiftLSL)-ShiftLSL) << 22
		e.put(int64(o.amount), e.bits(), 10)
	}
	switch s.view {
	case wOrX:
		return agree(&e.integer, o.view) && o.view <= X
	case sOrD:
		return agree(&e.float, o.view) && (o.view == S || o.view == D)
	}
	return o.view == s.view
}

func agree(known *View, view View) bool {
	if *known == 0 {
		*known = view
	}
	return *known == view
}

func (e *encoder) extension(o *Operand) bool {
	const maxShift = 4
	modifier, view := o.modifier, W
	if modifier <= ShiftLSL { // which is how an extension that changes nothing is written
		modifier = ExtendUXTW
		if e.integer == X {
			modifier = ExtendUXTX
		}
	}
	if e.integer == X && (modifier == ExtendUXTX || modifier == ExtendSXTX) {
		view = X
	}
	e.word |= uint32(modifier-ExtendUXTB) << 13
	e.put(int64(o.amount), maxShift+1, 10)
	return modifier >= ExtendUXTB && modifier <= ExtendSXTX && o.view == view
}

var low12Relocations = [...]elf.R_AARCH64{
	elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC,
	elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LDST128_ABS_LO12_NC,
}

func (e *encoder) memory(s *slot, o *Operand) bool {
	e.word |= o.base.number() << 5
	switch s.kind {
	case scaledSlot:
		if o.low12 {
			e.reference, e.relocation = *o, low12Relocations[s.size]
		} else {
			e.putScaled(o.value, s.size, 12, false, 10)
		}
	case unscaledSlot:
		e.putScaled(o.value, 0, 9, true, 12)
	case updatingSlot:
		e.putScaled(o.value, 0, 9, true, 12)
		e.word |= updateMode(o.kind) << 10
		return o.updatesBase()
	case pairSlot:
		e.putScaled(o.value, s.size, 7, true, 15)
		e.word |= updateMode(o.kind) << 23
		return o.kind != indexedOperand
	case indexedSlot:
		return o.kind == indexedOperand && e.index(s, o)
	case baseSlot:
		e.require(o.value == 0)
	}
	return o.kind == offsetOperand
}

func updateMode(kind operandKind) uint32 {
	switch kind {
	case postIndexOperand:
		return 1
	case preIndexOperand:
		return 3
	}
	return 2
}

func (e *encoder) index(s *slot, o *Operand) bool {
	modifier, view := o.modifier, X
	switch modifier {
	case noModifier, ShiftLSL:
		modifier = ExtendUXTX
	case ExtendUXTW, ExtendSXTW:
		view = W
	case ExtendSXTX:
	default:
		return false
	}
	e.word |= o.register.number()<<16 | uint32(modifier-ExtendUXTB)<<13
	if o.amount != 0 {
		e.require(o.amount == s.size)
		e.word |= 1 << 12
	}
	return o.register <= ZR && o.view == view
}

func (e *encoder) other(s *slot, o *Operand) bool {
	switch s.kind {
	case floatSlot:
		e.floatImmediate(uint64(o.value))
		return o.kind == floatOperand
	case floatZeroSlot:
		e.require(o.value == 0)
		return o.kind == floatOperand
	case conditionSlot:
		e.put(o.value, int64(AL)+1, s.at)
		return o.kind == conditionOperand
	case negatedConditionSlot:
		e.put(o.value^1, int64(AL), s.at)
		return o.kind == conditionOperand
	case barrierSlot:
		e.put(o.value, int64(len(barrierNames)), 8)
		return o.kind == barrierOperand || o.kind == immediateOperand
	case systemSlot:
		e.require(o.value>>15 == 1) // op0 is 2 or 3
		e.put(o.value, 1<<16, 5)
		return o.kind == systemOperand
	}
	e.reference, e.reach, e.relocation = *o, s.reach, s.reach.relocation
	return o.kind == symbolOperand || o.kind == labelOperand && s.reach.exact.Patch != nil
}
