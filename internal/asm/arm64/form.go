package arm64

import (
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

type slotKind uint8

const (
	absentSlot slotKind = iota

	registerSlot
	shiftedSlot  // a register, with a shift up to slot.limit
	extendedSlot // a register, with an extension

	unsignedSlot     // of slot.size bits
	zeroSlot         // only zero
	addendSlot       // 12 bits, perhaps shifted by 12
	negatedSlot      // an addend whose negation fits
	bitmaskSlot      // a repeated, rotated run of ones
	invertedMaskSlot // whose complement is one
	wideSlot         // 16 bits, with an explicit shift
	movzSlot         // a value that MOVZ makes
	movnSlot         // a value that MOVN makes
	bitSlot          // the number of a bit of the register
	testedBitSlot    // the same, in TBZ
	leftShiftSlot
	rightShiftSlot
	insertedAtSlot // the lowest bit of an inserted field
	insertedWidthSlot
	extractedWidthSlot

	scaledSlot   // [base, #unsigned]; all of these are scaled by slot.size
	unscaledSlot // [base, #signed]
	updatingSlot // the same with writeback
	indexedSlot
	pairSlot
	baseSlot // [base]

	floatSlot
	floatZeroSlot
	conditionSlot
	negatedConditionSlot
	barrierSlot
	systemSlot
	targetSlot
)

// Views that stand for two, which must be the same throughout an instruction.
const (
	wOrX View = 0x40 + iota
	sOrD
)

// A slot says what an operand may be, and where it goes.
type slot struct {
	kind  slotKind
	view  View
	at    uint8 // the lowest bit of its field
	also  uint8 // if set, a second field for the same register
	size  uint8 // a number of bits; for memory, the logarithm of the bytes accessed
	stack bool  // the number 31 means SP rather than ZR
	limit Modifier
	reach *reach
}

func reg(view View, at uint8) slot { return slot{kind: registerSlot, view: view, at: at} }
func regOrSP(view View, at uint8) slot {
	return slot{kind: registerSlot, view: view, at: at, stack: true}
}
func unsigned(at, size uint8) slot       { return slot{kind: unsignedSlot, at: at, size: size} }
func memory(k slotKind, size uint8) slot { return slot{kind: k, size: size} }
func target(r *reach) slot               { return slot{kind: targetSlot, reach: r} }

// The slots, named as in the Arm manual.
var (
	rd, rn, rm, ra = reg(wOrX, 0), reg(wOrX, 5), reg(wOrX, 16), reg(wOrX, 10)
	wd, wn, wm     = reg(W, 0), reg(W, 5), reg(W, 16)
	xd, xn, xm, xa = reg(X, 0), reg(X, 5), reg(X, 16), reg(X, 10)
	fd, fn, fm, fa = reg(sOrD, 0), reg(sOrD, 5), reg(sOrD, 16), reg(sOrD, 10)
	sd, sn, dd, dn = reg(S, 0), reg(S, 5), reg(D, 0), reg(D, 5)
	rdSP, rnSP     = regOrSP(wOrX, 0), regOrSP(wOrX, 5)
	rnAndRm        = slot{kind: registerSlot, view: wOrX, at: 5, also: 16}

	shifted  = slot{kind: shiftedSlot, view: wOrX, at: 16, limit: ShiftASR}
	rotated  = slot{kind: shiftedSlot, view: wOrX, at: 16, limit: ShiftROR}
	extended = slot{kind: extendedSlot, at: 16}

	addend, negated       = slot{kind: addendSlot}, slot{kind: negatedSlot}
	bitmask, invertedMask = slot{kind: bitmaskSlot}, slot{kind: invertedMaskSlot}
	immr, imms            = slot{kind: bitSlot, at: 16}, slot{kind: bitSlot, at: 10}
	cond, negatedCond     = slot{kind: conditionSlot, at: 12}, slot{kind: negatedConditionSlot, at: 12}
	imm16, nzcv           = unsigned(5, 16), unsigned(0, 4)
	baseOnly              = slot{kind: baseSlot}
)

const (
	sf         = 1 << 31
	doubleType = 1 << 22 // set when the view sOrD is D
)

// A form is one encoding of an Op.
type form struct {
	bits  uint32
	wide  uint32 // set when the view wOrX is X
	slots [4]slot
}

func enc(bits uint32, slots ...slot) form {
	f := form{bits: bits, wide: sf}
	copy(f.slots[:], slots)
	return f
}

func (f form) widenedBy(bits uint32) form { f.wide = bits; return f }

type opFlags uint8

const (
	keepsFirst opFlags = 1 << iota // does not write its first operand
	loadsPair
	storesExclusive
)

type opInfo struct {
	name    string
	forms   []form // the first that fits is the one that Arm prefers
	flags   opFlags
	feature platform.Feature
	traits  asm.Trait
}

func op(name string, forms ...form) opInfo { return opInfo{name: name, forms: forms} }

func (info opInfo) with(flags opFlags) opInfo    { info.flags |= flags; return info }
func (info opInfo) does(traits asm.Trait) opInfo { info.traits = traits; return info }
