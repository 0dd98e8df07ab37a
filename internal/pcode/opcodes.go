// Package pcode reads, verifies and runs P-code, the text that the back end of that name writes.
// docs/pcode.md describes the format. No file can make it panic, or use memory beyond its limit.
package pcode

// Header is the first line of a file, with the version of the format.
const Header = magic + " " + version

const (
	magic   = "SECC_PCODE"
	version = "1"
)

// NumericTag precedes each arithmetic opcode.
const NumericTag = "NUMERIC"

type opcode uint8

const (
	opEnter opcode = iota
	opLeave
	opCall
	opCallIndirect
	opApply
	opHostCall
	opJump
	opJumpIf
	opJumpUnless
	opSwitch
	opCheck
	opUnreachable
	opPush
	opPushSymbol
	opPushSlot
	opDrop
	opLoadLocal
	opStoreLocal
	opKeepLocal
	opSelect
	opStackAlloc
	opHeapAlloc
	opHeapFree
	opHeapLoad
	opHeapStore
	opHeapMove
	opHeapFill
	opMakeClosure
	opCapture

	// The rest are numeric. These take one value.
	opNeg
	opNot
	opLeadingZeros
	opTrailingZeros
	opZeroExtend
	opSignExtend
	opAddConstant
	opFloatNeg
	opFloatAbs
	opFloatSqrt
	opIntToFloat
	opFloatToInt
	opFloatToFloat

	// These take two.
	opAdd
	opSub
	opMul
	opAnd
	opOr
	opXor
	opShl
	opShrS
	opShrU
	opEq
	opNe
	opLessS
	opLessEqS
	opLessU
	opLessEqU
	opMulHighS
	opMulHighU
	opDivS
	opDivU
	opRemS
	opRemU
	opAddCheckedS
	opAddCheckedU
	opSubCheckedS
	opSubCheckedU
	opMulCheckedS
	opMulCheckedU
	opFloatAdd
	opFloatSub
	opFloatMul
	opFloatDiv
	opFloatEq
	opFloatNe
	opFloatLess
	opFloatLessEq

	opcodeCount
)

// varies stands for a count that an instruction's operands decide.
const varies = -1

// description is what the reader, the verifier, the profiler and the manual know of an opcode.
type description struct {
	name string
	// operands has a letter for each: t a type, n a number, c a count, l a local, s a slot, j a label,
	// y a symbol, f a function, h a host call. A `w` is pairs of a number and a label, up to the line's end.
	operands     string
	pops, pushes int
	cost         int64
}

// panicSite is the reason, the symbol of the file's name, the line and the column.
const panicSite = "cycc"

var descriptions = [opcodeCount]description{
	opEnter: {"SSTD_ENTER", "c", 0, 0, 4}, opLeave: {"SSTD_LEAVE", "", varies, 0, 3},
	opCall: {"CALL", "f", varies, varies, 3}, opCallIndirect: {"CALL_INDIRECT", "cc", varies, varies, 4},
	opApply: {"APPLY", "cc", varies, varies, 8}, opHostCall: {"HOST_CALL", "h", varies, varies, 20},
	opJump: {"JUMP", "j", 0, 0, 1}, opJumpIf: {"JUMP_IF", "j", 1, 0, 1}, opJumpUnless: {"JUMP_UNLESS", "j", 1, 0, 1},
	opSwitch: {"SWITCH", "tjw", 1, 0, 3}, opCheck: {"CHECK", panicSite, 1, 0, 1}, opUnreachable: {"UNREACHABLE", "", 0, 0, 1},
	opPush: {"PUSH", "n", 0, 1, 1}, opPushSymbol: {"PUSH_SYMBOL", "y", 0, 1, 1}, opPushSlot: {"PUSH_SLOT", "s", 0, 1, 1}, opDrop: {"DROP", "", 1, 0, 1},
	opLoadLocal: {"LOAD_LOCAL", "l", 0, 1, 1}, opStoreLocal: {"STORE_LOCAL", "l", 1, 0, 1}, opKeepLocal: {"KEEP_LOCAL", "l", 1, 1, 1},
	opSelect: {"SELECT", "", 3, 1, 1}, opStackAlloc: {"STACK_ALLOC", "n", 0, 1, 4},
	opHeapAlloc: {"HEAP_ALLOC", "", 1, 1, 20}, opHeapFree: {"HEAP_FREE", "", 2, 0, 10},
	opHeapLoad: {"HEAP_LOAD", "tn", 1, 1, 2}, opHeapStore: {"HEAP_STORE", "tn", 2, 0, 2},
	opHeapMove: {"HEAP_MOVE", "", 3, 0, 8}, opHeapFill: {"HEAP_FILL", "", 3, 0, 8},
	opMakeClosure: {"MAKE_CLOSURE", "y", 1, 0, 2}, opCapture: {"CAPTURE", "tn", 2, 0, 2},

	opNeg: {"NEG", "t", 1, 1, 1}, opNot: {"NOT", "t", 1, 1, 1},
	opLeadingZeros: {"LEADING_ZEROS", "t", 1, 1, 1}, opTrailingZeros: {"TRAILING_ZEROS", "t", 1, 1, 1},
	opZeroExtend: {"ZERO_EXTEND", "t", 1, 1, 1}, opSignExtend: {"SIGN_EXTEND", "t", 1, 1, 1}, opAddConstant: {"ADD_CONSTANT", "tn", 1, 1, 1},
	opFloatNeg: {"FLOAT_NEG", "t", 1, 1, 1}, opFloatAbs: {"FLOAT_ABS", "t", 1, 1, 1}, opFloatSqrt: {"FLOAT_SQRT", "t", 1, 1, 8},
	opIntToFloat: {"INT_TO_FLOAT_S", "tt", 1, 1, 2}, opFloatToInt: {"FLOAT_TO_INT_S", "t", 1, 1, 2}, opFloatToFloat: {"FLOAT_TO_FLOAT", "t", 1, 1, 2},

	opAdd: {"ADD", "t", 2, 1, 1}, opSub: {"SUB", "t", 2, 1, 1}, opMul: {"MUL", "t", 2, 1, 2},
	opAnd: {"AND", "t", 2, 1, 1}, opOr: {"OR", "t", 2, 1, 1}, opXor: {"XOR", "t", 2, 1, 1},
	opShl: {"SHL", "t", 2, 1, 1}, opShrS: {"SHR_S", "t", 2, 1, 1}, opShrU: {"SHR_U", "t", 2, 1, 1},
	opEq: {"EQ", "t", 2, 1, 1}, opNe: {"NE", "t", 2, 1, 1}, opLessS: {"LESS_S", "t", 2, 1, 1}, opLessEqS: {"LESS_EQ_S", "t", 2, 1, 1},
	opLessU: {"LESS_U", "t", 2, 1, 1}, opLessEqU: {"LESS_EQ_U", "t", 2, 1, 1},
	opMulHighS: {"MUL_HIGH_S", "t", 2, 1, 2}, opMulHighU: {"MUL_HIGH_U", "t", 2, 1, 2},
	opDivS: {"DIV_S", "t", 2, 1, 8}, opDivU: {"DIV_U", "t", 2, 1, 8}, opRemS: {"REM_S", "t", 2, 1, 8}, opRemU: {"REM_U", "t", 2, 1, 8},
	opAddCheckedS: {"ADD_CHECKED_S", "t" + panicSite, 2, 1, 2}, opAddCheckedU: {"ADD_CHECKED_U", "t" + panicSite, 2, 1, 2},
	opSubCheckedS: {"SUB_CHECKED_S", "t" + panicSite, 2, 1, 2}, opSubCheckedU: {"SUB_CHECKED_U", "t" + panicSite, 2, 1, 2},
	opMulCheckedS: {"MUL_CHECKED_S", "t" + panicSite, 2, 1, 3}, opMulCheckedU: {"MUL_CHECKED_U", "t" + panicSite, 2, 1, 3},
	opFloatAdd: {"FLOAT_ADD", "t", 2, 1, 2}, opFloatSub: {"FLOAT_SUB", "t", 2, 1, 2}, opFloatMul: {"FLOAT_MUL", "t", 2, 1, 2}, opFloatDiv: {"FLOAT_DIV", "t", 2, 1, 8},
	opFloatEq: {"FLOAT_EQ", "t", 2, 1, 1}, opFloatNe: {"FLOAT_NE", "t", 2, 1, 1}, opFloatLess: {"FLOAT_LESS", "t", 2, 1, 1}, opFloatLessEq: {"FLOAT_LESS_EQ", "t", 2, 1, 1},
}

func (op opcode) isNumeric() bool { return op >= opNeg }

// widths gives the bits of each type. A value takes the low bits of a word, and the others may hold anything.
var widths = map[string]int64{"I1": 1, "I8": 8, "I16": 16, "I32": 32, "I64": 64, "PTR": 64, "F32": 32, "F64": 64}

// The engines that a RUNTIME_BLOCK can ask for.
const (
	NumericEngine = "NUMERIC"
	HeapEngine    = "HEAP"
	ClosureEngine = "CLOSURES"
	TaskEngine    = "TASKS"
	ProfileEngine = "PROFILE"
)
