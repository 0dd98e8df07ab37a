// Package arm64 encodes, parses and prints A64 instructions, all from one table.
package arm64

import (
	"math"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// Register is a physical register: X0+n for n up to 30, V0+n for n up to 31, ZR or SP.
type Register uint8

// The registers with names of their own.
const (
	X0 Register = 0
	FP Register = 29
	LR Register = 30
	ZR Register = 31
	V0 Register = 32
	SP Register = 64
)

// IsFloat reports whether r is one of the float and vector registers.
func (r Register) IsFloat() bool { return r >= V0 && r < SP }

// View is the part of a register that an operand uses, named by its letter in assembly text.
type View uint8

// The views. W and X are of integer registers, the others of float registers.
const (
	W View = iota + 1
	X
	B
	H
	S
	D
	Q
	Vector8B
	Vector16B
)

var views = [...]struct {
	prefix, suffix string
	bits           int
}{
	W: {"w", "", 32}, X: {"x", "", 64}, B: {"b", "", 8}, H: {"h", "", 16}, S: {"s", "", 32}, D: {"d", "", 64}, Q: {"q", "", 128},
	Vector8B: {"v", ".8b", 64}, Vector16B: {"v", ".16b", 128},
}

// Bits returns the width of a view.
func (v View) Bits() int { return views[v].bits }

func (r Register) has(view View) bool {
	return r <= SP && view >= W && view <= Vector16B && r.IsFloat() == (view > X)
}

// Name returns the name of a view of the register.
func (r Register) Name(view View) string {
	switch {
	case !r.has(view):
		return "?"
	case r == SP && view == X:
		return "sp"
	case r == SP:
		return "wsp"
	case r == ZR:
		return views[view].prefix + "zr"
	}
	return views[view].prefix + strconv.Itoa(int(r%V0)) + views[view].suffix
}

func parseRegister(name string) (Register, View, bool) {
	switch name {
	case "fp":
		return FP, X, true
	case "lr":
		return LR, X, true
	}
	for view := W; view <= Vector16B; view++ {
		number, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(name, views[view].prefix), views[view].suffix), 10, 5)
		for _, r := range [...]Register{Register(number), V0 + Register(number), ZR, SP} {
			if r.has(view) && (err == nil || r == ZR || r == SP) && r.Name(view) == name {
				return r, view, true
			}
		}
	}
	return 0, 0, false
}

// LookupRegister finds a register that may be an operand or a clobber of inline assembly. The names
// `v0` to `v31`, which are only for clobbers, have the view Q.
func LookupRegister(name string) (Register, View, bool) {
	if r, _, ok := parseRegister(name + ".16b"); ok {
		return r, Q, true
	}
	r, view, ok := parseRegister(name)
	if !ok || r == FP || r == ZR || r == SP || view != W && view != X && view != S && view != D {
		return 0, 0, false
	}
	return r, view, true
}

// Condition is a test of the flags.
type Condition uint8

// The conditions.
const (
	EQ Condition = iota
	NE
	HS // carry set
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
	AL
)

var conditionNames = [...]string{"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"}

// Negate returns the condition that holds when c does not. AL has none.
func (c Condition) Negate() Condition { return c ^ 1 }

func (c Condition) String() string {
	if c > AL {
		return "?"
	}
	return conditionNames[c]
}

// Modifier is a shift or an extension that is applied to an operand.
type Modifier uint8

// The modifiers.
const (
	noModifier Modifier = iota
	ShiftLSL
	ShiftLSR
	ShiftASR
	ShiftROR
	ExtendUXTB
	ExtendUXTH
	ExtendUXTW
	ExtendUXTX
	ExtendSXTB
	ExtendSXTH
	ExtendSXTW
	ExtendSXTX
)

var modifierNames = [...]string{"", "lsl", "lsr", "asr", "ror", "uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"}

// Barrier is the scope of a DMB or a DSB.
type Barrier uint8

// The scopes that code for one machine needs.
const (
	InnerLoads  Barrier = 9
	InnerStores Barrier = 10
	Inner       Barrier = 11
	System      Barrier = 15
)

var barrierNames = [16]string{
	1: "oshld", 2: "oshst", 3: "osh", 5: "nshld", 6: "nshst", 7: "nsh", 9: "ishld", 10: "ishst", 11: "ish", 13: "ld", 14: "st", 15: "sy",
}

// SystemRegister is the operand of MRS and MSR: op0, op1, CRn, CRm and op2, in 2, 3, 4, 4 and 3 bits.
type SystemRegister uint16

// The system registers that have names.
const (
	NZCV      SystemRegister = 0xDA10
	FPCR      SystemRegister = 0xDA20
	FPSR      SystemRegister = 0xDA21
	TPIDREL0  SystemRegister = 0xDE82
	CNTFRQEL0 SystemRegister = 0xDF00
	CNTVCTEL0 SystemRegister = 0xDF02
)

var systemRegisters = [...]struct {
	SystemRegister
	name string
}{{NZCV, "nzcv"}, {FPCR, "fpcr"}, {FPSR, "fpsr"}, {TPIDREL0, "tpidr_el0"}, {CNTFRQEL0, "cntfrq_el0"}, {CNTVCTEL0, "cntvct_el0"}}

type operandKind uint8

const (
	noOperand operandKind = iota
	registerOperand
	immediateOperand
	floatOperand
	offsetOperand // the four that address memory
	preIndexOperand
	postIndexOperand
	indexedOperand
	labelOperand
	symbolOperand
	conditionOperand
	barrierOperand
	systemOperand
)

// Operand is an operand of an instruction. The zero Operand is none.
type Operand struct {
	value    int64
	referent int32 // a label or a symbol
	kind     operandKind
	low12    bool // the value is an addend to the symbol, of whose address the low 12 bits are meant
	base     Register
	register Register // or index
	view     View
	modifier Modifier
	amount   uint8
}

// Reg returns a register operand.
func Reg(r Register, view View) Operand {
	return Operand{kind: registerOperand, register: r, view: view}
}

// Imm returns an immediate. A bit pattern for a W register may be signed or unsigned.
func Imm(value int64) Operand { return Operand{kind: immediateOperand, value: value} }

// Float returns the immediate of an FMOV, or the zero of an FCMP.
func Float(value float64) Operand {
	return Operand{kind: floatOperand, value: int64(math.Float64bits(value))}
}

// With returns a register or an immediate, shifted or extended.
func (o Operand) With(modifier Modifier, amount uint8) Operand {
	o.modifier, o.amount = modifier, amount
	return o
}

// Mem returns [base, #offset]. A load or store takes its scaled or its unscaled form, whichever fits.
func Mem(base Register, offset int64) Operand {
	return Operand{kind: offsetOperand, base: base, value: offset}
}

// MemPre returns [base, #offset]!.
func MemPre(base Register, offset int64) Operand {
	return Operand{kind: preIndexOperand, base: base, value: offset}
}

// MemPost returns [base], #offset.
func MemPost(base Register, offset int64) Operand {
	return Operand{kind: postIndexOperand, base: base, value: offset}
}

// MemIndexed returns [base, index], where the index is a register With any modifier.
func MemIndexed(base Register, index Operand) Operand {
	index.kind, index.base = indexedOperand, base
	return index
}

// Low12 returns :lo12:symbol+addend, for the ADD after an ADRP.
func Low12(symbol obj.SymbolIndex, addend int64) Operand {
	return Operand{kind: immediateOperand, low12: true, referent: int32(symbol), value: addend}
}

// MemLow12 returns [base, :lo12:symbol+addend], for the load or store after an ADRP.
func MemLow12(base Register, symbol obj.SymbolIndex, addend int64) Operand {
	return Operand{kind: offsetOperand, base: base, low12: true, referent: int32(symbol), value: addend}
}

// ToLabel returns a label as the target of a branch, an ADR or a load. Conditional branches are relaxed.
func ToLabel(label asm.Label) Operand { return Operand{kind: labelOperand, referent: int32(label)} }

// ToSymbol returns a symbol as the target of a branch, an ADR, an ADRP or a load.
func ToSymbol(symbol obj.SymbolIndex, addend int64) Operand {
	return Operand{kind: symbolOperand, referent: int32(symbol), value: addend}
}

// Cond returns a condition as an operand. That of BCC is its first.
func Cond(c Condition) Operand { return Operand{kind: conditionOperand, value: int64(c)} }

// Scope returns the operand of a barrier.
func Scope(b Barrier) Operand { return Operand{kind: barrierOperand, value: int64(b)} }

// Sys returns a system register as an operand.
func Sys(r SystemRegister) Operand { return Operand{kind: systemOperand, value: int64(r)} }

// Instruction is one instruction, with its operands in the order of assembly text.
type Instruction struct {
	Op       Op
	Operands [4]Operand
}

// New returns an instruction with up to four operands.
func New(op Op, operands ...Operand) Instruction {
	in := Instruction{Op: op}
	if copy(in.Operands[:], operands) < len(operands) {
		in.Op = invalidOp
	}
	return in
}
