package thumb

// A field says which values an operand may take in one form, and where their bits go.
// The first halfword of a wide instruction is bits 16 to 31.

import "github.com/secc-lang/secc/internal/asm"

type regSet = asm.RegisterSet[Register]

const (
	lowRegs      regSet = 0xff
	generalRegs  regSet = 0x1fff | 1<<LR
	onlySP       regSet = 1 << SP
	onlyPC       regSet = 1 << PC
	notPC               = generalRegs | onlySP
	coreRegs            = notPC | onlyPC
	singleRegs   regSet = (1<<32 - 1) << S0
	doubleRegs   regSet = (1<<16 - 1) << D0
	wideListRegs        = uint32(generalRegs)
)

// A tie makes a register follow from another operand, so that it has no bits of its own.
type tie uint8

const (
	untied      tie = iota
	sameAsFirst     // it is the first operand again
	followsLast     // it is the register after the previous operand
)

type regField struct {
	allowed regSet
	spans   [2]asm.Span
	tie     tie
}

func (f *regField) tied(args *[4]Operand, position int) Register {
	if f.tie == sameAsFirst {
		return args[0].reg
	}
	return args[position-1].reg + 1
}

func (f *regField) encode(r Register) uint32 {
	number := uint32(r.Number())
	return f.spans[0].Scatter(number) | f.spans[1].Scatter(number)
}

func (f *regField) decode(word uint32) Register {
	if f.spans[0].Count == 0 {
		return f.allowed.First()
	}
	return f.allowed.First().bank() + Register(f.spans[0].Gather(word)|f.spans[1].Gather(word))
}

type field struct {
	kind       operandKind
	reg, index regField
	number     *number // nil if the value must be zero
}

// A mismatch says why a form does not take an instruction. A later one is nearer to a match.
type mismatch uint8

const (
	wrongOperands mismatch = iota
	wrongFlags
	wrongRegister
	wrongValue
	wrongCombination
	wrongPlace
	wrongWidth
	matched
)

func (f *field) encode(args *[4]Operand, position int) (word uint32, result mismatch) {
	arg := &args[position]
	if f.reg.allowed != 0 {
		if !f.reg.allowed.Has(arg.reg) || f.reg.tie != untied && arg.reg != f.reg.tied(args, position) {
			return 0, wrongRegister
		}
		word = f.reg.encode(arg.reg)
	}
	if f.index.allowed != 0 {
		if !f.index.allowed.Has(arg.index) {
			return 0, wrongRegister
		}
		word |= f.index.encode(arg.index)
	}
	if f.number == nil {
		if arg.value != 0 || arg.shift != ShiftLeft {
			return 0, wrongValue
		}
		return word, matched
	}
	packed, ok := f.number.pack(args, position)
	if !ok {
		return 0, wrongValue
	}
	return word | f.number.Scatter(packed), matched
}

func (f *field) decode(word uint32, args *[4]Operand, position int) {
	arg := &args[position]
	arg.kind = f.kind
	if f.reg.tie != untied {
		arg.reg = f.reg.tied(args, position)
	} else if f.reg.allowed != 0 {
		arg.reg = f.reg.decode(word)
	}
	if f.index.allowed != 0 {
		arg.index = f.index.decode(word)
	}
	switch {
	case f.number == nil:
	case f.number.coding == plain && len(f.number.Spans) == 0:
		arg.value = f.number.Min
	default:
		f.number.unpack(f.number.Gather(word), args, position)
	}
}

// mask returns the bits of the instruction that the field fills.
func (f *field) mask() uint32 {
	const all = ^uint32(0)
	mask := f.reg.spans[0].Scatter(all) | f.reg.spans[1].Scatter(all) | f.index.spans[0].Scatter(all)
	if f.number != nil {
		mask |= f.number.Scatter(all)
	}
	return mask
}

// The rest of this file is the vocabulary of the table.

func regAt(allowed regSet, at uint8) regField {
	count := uint8(4)
	if allowed == lowRegs {
		count = 3
	}
	return regField{allowed: allowed, spans: [2]asm.Span{span(0, at, count)}}
}

func reg(allowed regSet, at uint8) field { return field{kind: register, reg: regAt(allowed, at)} }
func low(at uint8) field                 { return reg(lowRegs, at) }
func general(at uint8) field             { return reg(generalRegs, at) }
func fixed(only regSet) field            { return field{kind: register, reg: regField{allowed: only}} }

func split(allowed regSet, first, second asm.Span) field {
	return field{kind: register, reg: regField{allowed: allowed, spans: [2]asm.Span{first, second}}}
}

func single(at, extra uint8) field { return split(singleRegs, span(1, at, 4), span(0, extra, 1)) }
func double(at, _ uint8) field     { return reg(doubleRegs, at) }

func tiedTo(allowed regSet, tie tie) field {
	return field{kind: register, reg: regField{allowed: allowed, tie: tie}}
}

func (f field) as(kind operandKind) field {
	f.kind = kind
	return f
}

func (f field) with(n *number) field {
	f.number = n
	return f
}

func imm(n *number) field { return field{kind: immediate, number: n} }

func span(from, to, count uint8) asm.Span { return asm.Span{From: from, To: to, Count: count} }

func ranged(least, most, step int32, spans ...asm.Span) *number {
	return &number{Number: asm.Number{Min: least, Max: most, Step: step, Spans: spans}}
}

// placed returns a number whose coding decides which values it takes.
func placed(coding coding, spans ...asm.Span) *number {
	return &number{Number: asm.Number{Spans: spans}, coding: coding}
}

func (n number) allowing(allowed uint32) *number {
	n.allowed = allowed
	return &n
}

func (n number) coded(coding coding) *number {
	n.coding = coding
	return &n
}

// negative returns the number that takes the negation of each value of n but zero.
func (n number) negative() *number {
	n.coding, n.Min, n.Max = negated, -n.Max, -1
	return &n
}

func mem(base field, n *number) field { return base.as(memory).with(n) }

func memIndexed(base, index field, shift *number) field {
	return field{kind: indexed, reg: base.reg, index: index.reg, number: shift}
}

func list(allowed uint32, least int32, spans ...asm.Span) field {
	return field{kind: coreList, number: ranged(least, 0, 0, spans...).coded(bitSet).allowing(allowed)}
}

func oneOf(place asm.Span, choices ...Name) field {
	n := placed(nameCode, place)
	for _, name := range choices {
		n.allowed |= 1 << name
	}
	return field{kind: named, number: n}
}
