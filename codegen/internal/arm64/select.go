package arm64

// The table of selection rules, and the flexible second operand that most of them share.

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/ssa"
)

func selectionRules() []isel.Rule {
	families := isel.Families{
		Shift: selectShift, CheckedSum: selectCheckedSum, CheckedProduct: selectCheckedProduct, PairSum: selectPairSum,
		Truth: selectTruth, Branch: selectBranch,
	}
	shared := risc.Selection{Access: emitAccess, ExtractLow: extractLow, IsClean: isClean}
	return families.Rules(shared.Rules(), []isel.Rule{
		ssa.OpAdd: selectAdd, ssa.OpPtrAdd: selectAdd, ssa.OpSub: selectSub, ssa.OpNeg: withOperand(opNeg), ssa.OpMul: selectMul,
		ssa.OpAnd: selectAnd, ssa.OpOr: selectOr, ssa.OpXor: selectXor, ssa.OpNot: selectNot, ssa.OpCountOnes: selectCountOnes,
		ssa.OpSelect: selectChoice, ssa.OpSwitch: isel.JumpTable(risc.Switch, 1), ssa.OpStore: selectStore,
	})
}

type builder struct{ risc.Builder }

// define starts the instruction that makes v.
func define(s *isel.State, op mach.Op, v ssa.Value) builder {
	return builder{risc.Build(op, s.Size(v), s.Def(v))}
}

func (b *builder) modified(r mach.Reg, modifier isa.Modifier, amount uint8) {
	b.Mode, b.Shift = uint8(modifier), amount
	b.Add(mach.Use(r))
}

// An operandKind says which flexible operands an instruction takes, besides a shifted register.
type operandKind uint8

const (
	shiftedOnly operandKind = iota
	arithmetic              // 12 bits of either sign, or an extended register
	logical                 // a repeated run of ones, or a rotated register
	inverted                // only the rotated register
)

// A flexible is a value in the form in which an instruction takes it as its last operand.
type flexible struct {
	source   ssa.Value // none for a constant
	constant int64
	modifier isa.Modifier
	amount   uint8
	gain     int // how much that form saves
}

var shiftModifiers = [...]isa.Modifier{
	ssa.OpShl: isa.ShiftLSL, ssa.OpShrU: isa.ShiftLSR, ssa.OpShrS: isa.ShiftASR, ssa.OpRotateRight: isa.ShiftROR,
}

func takesConstant(kind operandKind, size uint8, value int64) bool {
	if kind == logical {
		return isa.New(isa.TST, sized(0, size), isa.Imm(value)).Valid()
	}
	magnitude := uint64(max(value, -value))
	return kind == arithmetic && (magnitude&^0xfff == 0 || magnitude&^0xfff000 == 0)
}

// asExtension sees v as an extension that would take an instruction of its own.
func asExtension(s *isel.State, v ssa.Value) (source ssa.Value, modifier isa.Modifier, ok bool) {
	switch s.Op(v) {
	case ssa.OpZeroExtend:
		source, modifier = s.Arg(v, 0), isa.ExtendUXTB
		ok = !isClean(s, source)
	case ssa.OpSignExtend:
		source, modifier = s.Arg(v, 0), isa.ExtendSXTB
		ok = s.Op(source) != ssa.OpLoad || !s.SingleUse(source)
	default:
		return 0, 0, false
	}
	return source, modifier + isa.Modifier(s.Size(source)/2), ok && s.FreeToRepeat(v)
}

func asFlexible(s *isel.State, kind operandKind, v ssa.Value) flexible {
	const maxExtendedShift = 4
	if value, ok := s.Const(v); ok && takesConstant(kind, s.Size(v), value) {
		return flexible{constant: value, gain: 3}
	}
	operand := flexible{source: v}
	if shift, ok := s.FoldableShift(v); ok && (shift.Op != ssa.OpRotateRight || kind >= logical) {
		operand = flexible{source: shift.Source, modifier: shiftModifiers[shift.Op], amount: shift.Amount, gain: 1}
	}
	if kind == arithmetic && operand.modifier <= isa.ShiftLSL && operand.amount <= maxExtendedShift {
		if source, modifier, ok := asExtension(s, operand.source); ok {
			operand.source, operand.modifier, operand.gain = source, modifier, operand.gain+1
		}
	}
	return operand
}

func (b *builder) flexible(s *isel.State, operand flexible) {
	if operand.source == 0 {
		b.AddImmediate(operand.constant)
	} else {
		b.modified(s.Reg(operand.source), operand.modifier, operand.amount)
	}
}

// operands adds x and the flexible y, and reports whether it exchanged them because x gains more.
func (b *builder) operands(s *isel.State, kind operandKind, x, y ssa.Value, mayExchange bool) (exchanged bool) {
	second := asFlexible(s, kind, y)
	if mayExchange {
		if first := asFlexible(s, kind, x); first.gain > second.gain {
			x, second, exchanged = y, first, true
		}
	}
	if second.source != 0 && second.modifier < isa.ExtendUXTB {
		b.AddOrZero(s, x) // in the other forms, its number means the stack pointer
	} else {
		b.Add(s.Use(x))
	}
	b.flexible(s, second)
	return exchanged
}

func emitBinary(s *isel.State, op mach.Op, kind operandKind, v, x, y ssa.Value, commutes bool) {
	b := define(s, op, v)
	b.operands(s, kind, x, y, commutes)
	b.Emit(s)
}

// withOperand returns the rule for an instruction whose one operand may be shifted.
func withOperand(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		b := define(s, op, v)
		b.flexible(s, asFlexible(s, shiftedOnly, s.Arg(v, 0)))
		b.Emit(s)
	}
}
