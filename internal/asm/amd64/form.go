package amd64

import (
	"math"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

// A class is a set of things that an operand is. An operand fits a slot if their classes meet.
type class uint32

const (
	isAbsent class = 1 << iota
	isGeneral
	isHighByte
	isRAX
	isRCX
	isRDX
	isXMM
	isMemory
	isOne
	isInt8 // when sign-extended to the instruction's size
	isByte // signed or unsigned
	isUint16
	isUint32
	isSized // fits the instruction's size, and an int32 at Qword
	isAnyImmediate
	isTarget
)

// A place is where in the encoding an operand goes.
type place uint8

const (
	implied place = iota
	inReg
	inRM
	inOpcode
	inVEX
	inImmediate
	inTarget
)

// Widths of a slot other than a fixed one.
const (
	sized     Size = 0    // the instruction's size
	upToDword Size = 0x40 // the instruction's size, but at most Dword
	anyWidth  Size = 0x80
)

type slot struct {
	accepts class
	place   place
	width   Size
}

func (s slot) widthAt(size Size) Size {
	switch s.width {
	case sized:
		return size
	case upToDword:
		return min(size, Dword)
	}
	return s.width
}

// The slots, named as in the Intel manual.
var (
	absent = slot{accepts: isAbsent}
	r      = slot{isGeneral | isHighByte, inReg, sized}
	r32    = slot{isGeneral, inReg, Dword}
	rOp    = slot{isGeneral | isHighByte, inOpcode, sized}
	rVEX   = slot{isGeneral, inVEX, sized}
	rm     = slot{isGeneral | isHighByte | isMemory, inRM, sized}
	rm8    = slot{isGeneral | isHighByte | isMemory, inRM, Byte}
	rm16   = slot{isGeneral | isMemory, inRM, Word}
	rm32   = slot{isGeneral | isMemory, inRM, Dword}
	m      = slot{isMemory, inRM, sized}
	m8     = slot{isMemory, inRM, Byte}
	m32    = slot{isMemory, inRM, Dword}
	m64    = slot{isMemory, inRM, Qword}
	m128   = slot{isMemory, inRM, Xmmword}
	mAny   = slot{isMemory, inRM, anyWidth}
	acc    = slot{isRAX, implied, sized}
	cl     = slot{isRCX, implied, Byte}
	dx     = slot{isRDX, implied, Word}
	x      = slot{isXMM, inReg, Xmmword}
	xRM    = slot{isXMM, inRM, Xmmword}
	xm32   = slot{isXMM | isMemory, inRM, Dword}
	xm64   = slot{isXMM | isMemory, inRM, Qword}
	xm128  = slot{isXMM | isMemory, inRM, Xmmword}
	one    = slot{isOne, implied, Byte}
	simm8  = slot{isInt8, inImmediate, Byte}
	imm8   = slot{isByte, inImmediate, Byte}
	imm16  = slot{isUint16, inImmediate, Word}
	uimm32 = slot{isUint32, inImmediate, Dword}
	imm    = slot{isSized, inImmediate, upToDword}
	imm64  = slot{isAnyImmediate, inImmediate, Qword}
	rel    = slot{isTarget, inTarget, Dword}
)

// Sets of sizes.
const (
	unsized = Size(0)
	dq      = Dword | Qword
	wdq     = Word | dq
)

type formFlags uint8

const (
	noREXW        formFlags = 1 << iota // Qword needs no REX.W
	useVEX                              // the prefix and the escape go into a VEX prefix
	plusCondition                       // the condition is added to the opcode
	notBothRAX                          // xchg eax, eax must clear the upper half, and 90 does not
)

// A form is one encoding of an Op.
type form struct {
	slots  [3]slot
	sizes  Size // a set
	flags  formFlags
	prefix byte   // mandatory: 66, F2 or F3
	opcode uint32 // with its escape bytes, the last byte lowest
	digit  byte   // for ModRM.reg if no operand goes there
}

func enc(sizes Size, opcode uint32, slots ...slot) form {
	f := form{slots: [3]slot{absent, absent, absent}, sizes: sizes, opcode: opcode}
	copy(f.slots[:], slots)
	return f
}

func (f form) ext(digit byte) form      { f.digit = digit; return f }
func (f form) after(prefix byte) form   { f.prefix = prefix; return f }
func (f form) with(flag formFlags) form { f.flags |= flag; return f }

type opFlags uint8

const (
	keepsFirst   opFlags = 1 << iota // does not write its first operand
	writesSecond                     // writes its second operand
	lockable
	repeatable
	conditional // the name takes a condition as a suffix
)

type opInfo struct {
	name    string
	forms   []form // the first that fits is the shortest
	flags   opFlags
	feature platform.Feature
	traits  asm.Trait
}

// opSizes holds the set of sizes of each Op.
var opSizes = func() (table [opCount]Size) {
	for op := range ops {
		for _, f := range ops[op].forms {
			table[op] |= f.sizes
		}
	}
	return table
}()

// match returns the shortest form that fits, or nil, and the size at which it works.
func (in *Instruction) match() (*form, Size) {
	if in.Op >= opCount {
		return nil, in.Size
	}
	size := in.Size
	if sizes := opSizes[in.Op]; sizes&(sizes-1) == 0 {
		size = sizes
	} else if size == 0 || size&(size-1) != 0 {
		return nil, size
	}
	first, second, third := in.Operands[0].classify(size), in.Operands[1].classify(size), in.Operands[2].classify(size)
	forms := ops[in.Op].forms
	for i := range forms {
		f := &forms[i]
		if f.slots[0].accepts&first != 0 && f.slots[1].accepts&second != 0 && f.slots[2].accepts&third != 0 &&
			(f.sizes&size != 0 || f.sizes == unsized) && (f.flags&notBothRAX == 0 || first&second&isRAX == 0) {
			return f, size
		}
	}
	return nil, size
}

func (o *Operand) classify(size Size) class {
	switch o.kind {
	case registerOperand:
		return classifyRegister(o.register)
	case memoryOperand:
		return isMemory
	case targetOperand:
		return isTarget
	case immediateOperand:
		if o.reference == noReference {
			return classifyImmediate(o.value, size)
		} else if size >= Dword {
			return isUint32 | isSized | isAnyImmediate
		}
		return 0
	}
	return isAbsent
}

func classifyRegister(r Register) class {
	switch {
	case r <= RDX:
		return isGeneral | isRAX<<r
	case r <= R15:
		return isGeneral
	case r <= XMM15:
		return isXMM
	case r <= BH:
		return isHighByte
	}
	return 0
}

func classifyImmediate(value int64, size Size) class {
	c := isAnyImmediate
	if value == 1 {
		c |= isOne
	}
	if value >= math.MinInt8 && value <= math.MaxUint8 {
		c |= isByte
	}
	if value >= 0 && value <= math.MaxUint16 {
		c |= isUint16
	}
	if value >= 0 && value <= math.MaxUint32 {
		c |= isUint32
	}
	if bits := 8 * uint(size); size != 0 && size < Qword {
		if value < -1<<(bits-1) || value >= 1<<bits {
			return c
		}
		value = value << (64 - bits) >> (64 - bits)
	}
	if value == int64(int32(value)) {
		c |= isSized
	}
	if value == int64(int8(value)) {
		c |= isInt8
	}
	return c
}
