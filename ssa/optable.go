package ssa

import "strconv"

type property uint16

const (
	pure    property = 1 << iota
	partial          // pure, but only for some arguments
	commutative
	panics
	reads
	writes
	effect // has an effect other than by panicking or writing
	calls
	compares
	terminates

	atomic = effect | reads | writes
)

// shape is the rule that ties an operation's arguments to its result.
type shape uint8

const (
	shapeOwn       shape = iota // a rule of its own
	shapeInteger                // integers wider than i1, and a result of their type
	shapeBits                   // the same, with i1
	shapeFloat                  // floats, and a result of their type
	shapeTest                   // integers wider than i1, and an i1
	shapeOrder                  // the same, with ptr
	shapeEquality               // the same, with ptr and i1
	shapeFloatTest              // floats, and an i1
	shapePair                   // integers wider than i1, and a Tuple of two more
	shapeConvert                // one argument, and a result of another type
)

const variadic = -1

type opInfo struct {
	name       string
	arity      int8
	shape      shape
	properties property
}

var opTable = [opCount]opInfo{
	OpInvalid:       {"invalid", 0, shapeOwn, 0},
	OpConst:         {"const", 0, shapeOwn, pure},
	OpWideConst:     {"wide_const", 0, shapeOwn, pure},
	OpUndefined:     {"undefined", 0, shapeOwn, pure},
	OpParam:         {"param", 0, shapeOwn, 0},
	OpPhi:           {"phi", variadic, shapeOwn, 0},
	OpResult:        {"result", 1, shapeOwn, 0},
	OpSymbolAddress: {"symbol_address", 0, shapeOwn, pure},
	OpSlotAddress:   {"slot_address", 0, shapeOwn, pure},

	OpAdd:           {"add", 2, shapeInteger, pure | commutative},
	OpSub:           {"sub", 2, shapeInteger, pure},
	OpMul:           {"mul", 2, shapeInteger, pure | commutative},
	OpMulHighS:      {"mul_high_s", 2, shapeInteger, pure | commutative},
	OpMulHighU:      {"mul_high_u", 2, shapeInteger, pure | commutative},
	OpDivS:          {"div_s", 2, shapeInteger, pure | partial},
	OpDivU:          {"div_u", 2, shapeInteger, pure | partial},
	OpRemS:          {"rem_s", 2, shapeInteger, pure | partial},
	OpRemU:          {"rem_u", 2, shapeInteger, pure | partial},
	OpNeg:           {"neg", 1, shapeInteger, pure},
	OpAnd:           {"and", 2, shapeBits, pure | commutative},
	OpOr:            {"or", 2, shapeBits, pure | commutative},
	OpXor:           {"xor", 2, shapeBits, pure | commutative},
	OpNot:           {"not", 1, shapeBits, pure},
	OpShl:           {"shl", 2, shapeInteger, pure},
	OpShrS:          {"shr_s", 2, shapeInteger, pure},
	OpShrU:          {"shr_u", 2, shapeInteger, pure},
	OpRotateLeft:    {"rotate_left", 2, shapeInteger, pure},
	OpRotateRight:   {"rotate_right", 2, shapeInteger, pure},
	OpLeadingZeros:  {"leading_zeros", 1, shapeInteger, pure},
	OpTrailingZeros: {"trailing_zeros", 1, shapeInteger, pure},
	OpCountOnes:     {"count_ones", 1, shapeInteger, pure},
	OpSwapBytes:     {"swap_bytes", 1, shapeInteger, pure},
	OpReverseBits:   {"reverse_bits", 1, shapeInteger, pure},

	OpAddCheckedS: {"add_checked_s", 2, shapeInteger, panics | commutative},
	OpAddCheckedU: {"add_checked_u", 2, shapeInteger, panics | commutative},
	OpSubCheckedS: {"sub_checked_s", 2, shapeInteger, panics},
	OpSubCheckedU: {"sub_checked_u", 2, shapeInteger, panics},
	OpMulCheckedS: {"mul_checked_s", 2, shapeInteger, panics | commutative},
	OpMulCheckedU: {"mul_checked_u", 2, shapeInteger, panics | commutative},
	OpCheck:       {"check", 1, shapeOwn, panics},

	OpAddOverflowsS: {"add_overflows_s", 2, shapeTest, pure | commutative},
	OpAddOverflowsU: {"add_overflows_u", 2, shapeTest, pure | commutative},
	OpSubOverflowsS: {"sub_overflows_s", 2, shapeTest, pure},
	OpSubOverflowsU: {"sub_overflows_u", 2, shapeTest, pure},
	OpMulOverflowsS: {"mul_overflows_s", 2, shapeTest, pure | commutative},
	OpMulOverflowsU: {"mul_overflows_u", 2, shapeTest, pure | commutative},

	OpEq:          {"eq", 2, shapeEquality, pure | compares | commutative},
	OpNe:          {"ne", 2, shapeEquality, pure | compares | commutative},
	OpLessS:       {"less_s", 2, shapeTest, pure | compares},
	OpLessEqS:     {"less_eq_s", 2, shapeTest, pure | compares},
	OpLessU:       {"less_u", 2, shapeOrder, pure | compares},
	OpLessEqU:     {"less_eq_u", 2, shapeOrder, pure | compares},
	OpFloatEq:     {"float_eq", 2, shapeFloatTest, pure | compares | commutative},
	OpFloatNe:     {"float_ne", 2, shapeFloatTest, pure | compares | commutative},
	OpFloatLess:   {"float_less", 2, shapeFloatTest, pure | compares},
	OpFloatLessEq: {"float_less_eq", 2, shapeFloatTest, pure | compares},
	OpSelect:      {"select", 3, shapeOwn, pure},

	OpFloatAdd:  {"float_add", 2, shapeFloat, pure | commutative},
	OpFloatSub:  {"float_sub", 2, shapeFloat, pure},
	OpFloatMul:  {"float_mul", 2, shapeFloat, pure | commutative},
	OpFloatDiv:  {"float_div", 2, shapeFloat, pure},
	OpFloatNeg:  {"float_neg", 1, shapeFloat, pure},
	OpFloatAbs:  {"float_abs", 1, shapeFloat, pure},
	OpFloatSqrt: {"float_sqrt", 1, shapeFloat, pure},

	OpTruncate:     {"truncate", 1, shapeConvert, pure},
	OpZeroExtend:   {"zero_extend", 1, shapeConvert, pure},
	OpSignExtend:   {"sign_extend", 1, shapeConvert, pure},
	OpBitcast:      {"bitcast", 1, shapeConvert, pure},
	OpIntToFloatS:  {"int_to_float_s", 1, shapeConvert, pure},
	OpIntToFloatU:  {"int_to_float_u", 1, shapeConvert, pure},
	OpFloatToIntS:  {"float_to_int_s", 1, shapeConvert, pure},
	OpFloatToIntU:  {"float_to_int_u", 1, shapeConvert, pure},
	OpFloatToFloat: {"float_to_float", 1, shapeConvert, pure},

	OpPtrAdd:     {"ptr_add", 2, shapeOwn, pure},
	OpLoad:       {"load", 1, shapeOwn, reads},
	OpStore:      {"store", 2, shapeOwn, writes},
	OpCopyBytes:  {"copy_bytes", 3, shapeOwn, reads | writes},
	OpMoveBytes:  {"move_bytes", 3, shapeOwn, reads | writes},
	OpFillBytes:  {"fill_bytes", 3, shapeOwn, writes},
	OpStackAlloc: {"stack_alloc", 0, shapeOwn, 0},

	OpAtomicLoad:        {"atomic_load", 1, shapeOwn, atomic},
	OpAtomicStore:       {"atomic_store", 2, shapeOwn, atomic},
	OpAtomicSwap:        {"atomic_swap", 2, shapeOwn, atomic},
	OpAtomicAdd:         {"atomic_add", 2, shapeOwn, atomic},
	OpAtomicAnd:         {"atomic_and", 2, shapeOwn, atomic},
	OpAtomicOr:          {"atomic_or", 2, shapeOwn, atomic},
	OpAtomicXor:         {"atomic_xor", 2, shapeOwn, atomic},
	OpAtomicCompareSwap: {"atomic_compare_swap", 3, shapeOwn, atomic},
	OpFence:             {"fence", 0, shapeOwn, atomic},
	OpAtomicPair:        {"atomic_pair", variadic, shapeOwn, atomic},

	OpCall:         {"call", variadic, shapeOwn, calls | panics | reads | writes},
	OpCallIndirect: {"call_indirect", variadic, shapeOwn, calls | panics | reads | writes},
	OpAsm:          {"asm", variadic, shapeOwn, effect | reads | writes},
	OpMakeClosure:  {"make_closure", 1, shapeOwn, writes},
	OpCallClosure:  {"call_closure", variadic, shapeOwn, calls | panics | reads | writes},
	OpHeapAlloc:    {"heap_alloc", 1, shapeOwn, effect},
	OpHeapFree:     {"heap_free", 2, shapeOwn, writes},
	OpDebugValue:   {"debug_value", 1, shapeOwn, 0},

	OpAddPair:         {"add_pair", 4, shapePair, 0},
	OpSubPair:         {"sub_pair", 4, shapePair, 0},
	OpAddPairCheckedS: {"add_pair_checked_s", 4, shapePair, panics},
	OpAddPairCheckedU: {"add_pair_checked_u", 4, shapePair, panics},
	OpSubPairCheckedS: {"sub_pair_checked_s", 4, shapePair, panics},
	OpSubPairCheckedU: {"sub_pair_checked_u", 4, shapePair, panics},
	OpLessPairS:       {"less_pair_s", 4, shapeTest, pure},
	OpLessPairU:       {"less_pair_u", 4, shapeTest, pure},
	OpMulWideS:        {"mul_wide_s", 2, shapePair, commutative},
	OpMulWideU:        {"mul_wide_u", 2, shapePair, commutative},
	OpFloatFromPair:   {"float_from_pair", 2, shapeOwn, pure},
	OpFloatToPair:     {"float_to_pair", 1, shapeOwn, 0},

	OpJump:        {"jump", 0, shapeOwn, terminates},
	OpBranch:      {"branch", 1, shapeOwn, terminates},
	OpSwitch:      {"switch", 1, shapeOwn, terminates},
	OpReturn:      {"return", variadic, shapeOwn, terminates},
	OpPanic:       {"panic", variadic, shapeOwn, terminates | panics | reads},
	OpUnreachable: {"unreachable", 0, shapeOwn, terminates},
}

// OpCount is above every Op, and so the length of a table that they index.
const OpCount = int(opCount)

// String returns the operation's name in the text form.
func (op Op) String() string {
	if op >= opCount {
		return "op" + strconv.Itoa(int(op))
	}
	return opTable[op].name
}

func (op Op) has(properties property) bool { return opTable[op].properties&properties != 0 }

// IsTerminator reports whether the operation ends a block.
func (op Op) IsTerminator() bool { return op.has(terminates) }

// IsCommutative reports whether the two arguments may change places.
func (op Op) IsCommutative() bool { return op.has(commutative) }

// IsComparison reports whether op is one of OpEq to OpFloatLessEq.
func (op Op) IsComparison() bool { return op.has(compares) }

// IsCall reports whether the operation calls a function of the program. OpAsm does not.
func (op Op) IsCall() bool { return op.has(calls) }

// IsPure reports whether the operation only computes one value from its arguments and Aux, so that
// it may be removed, or replaced by an equal one that dominates it. Phis, parameters, results
// and tuples are tied to their places, and not pure.
func (op Op) IsPure() bool { return op.has(pure) }

// CanSpeculate reports whether the operation is pure, and harmless on any arguments. Division is not.
func (op Op) CanSpeculate() bool { return op.has(pure) && !op.has(partial) }

// MayPanic reports whether the operation may panic. Calls may.
func (op Op) MayPanic() bool { return op.has(panics) }

// HasReason reports whether Aux is a Reason: the operation is a check, checked arithmetic or OpPanic.
func (op Op) HasReason() bool { return op.has(panics) && !op.has(calls) }

// ReadsMemory reports whether the operation may read memory. Calls and OpAsm may.
func (op Op) ReadsMemory() bool { return op.has(reads) }

// WritesMemory reports whether the operation may change memory. Calls, OpAsm and OpHeapFree may.
func (op Op) WritesMemory() bool { return op.has(writes) }

// HasEffect reports whether the instruction must stay even if nothing uses its result.
// OpDebugValue has no effect.
func (instr *Instr) HasEffect() bool {
	return instr.Op.has(panics|writes|effect|terminates) || instr.Flags&Volatile != 0
}

// resultType returns the type of an operation whose shape decides it, given its first argument's.
func (op Op) resultType(operand Type) Type {
	switch opTable[op].shape {
	case shapeTest, shapeOrder, shapeEquality, shapeFloatTest:
		return I1
	case shapePair:
		return Tuple
	}
	return operand
}

// fixedType returns the type that the operation always has, or Void if it has none or it varies.
func (op Op) fixedType() Type {
	switch op {
	case OpSymbolAddress, OpSlotAddress, OpPtrAdd, OpStackAlloc, OpHeapAlloc:
		return Ptr
	case OpFloatFromPair:
		return F64
	case OpFloatToPair, OpAtomicPair:
		return Tuple
	}
	return op.resultType(Void)
}

func (op Op) hasAlignment() bool { return op == OpCopyBytes || op == OpMoveBytes || op == OpFillBytes }

// signatureOf returns the signature of a call or of asm, and false for any other instruction.
func signatureOf(m *Module, f *Func, instr *Instr) (Signature, bool) {
	switch instr.Op {
	case OpCall:
		return element(m.Symbols, instr.Aux).Signature, true
	case OpCallIndirect, OpCallClosure:
		return element(f.Signatures, instr.Aux), true
	case OpAsm:
		assembly := element(f.Assembly, instr.Aux)
		return assembly.Signature(), true
	}
	return Signature{}, false
}

// resultTypes returns the types of the parts of a Tuple.
func resultTypes(m *Module, f *Func, v Value) []Type {
	if signature, isCall := signatureOf(m, f, &f.Instrs[v]); isCall {
		return signature.Results
	}
	half := element(f.Instrs, element(f.Args(v), 0)).Type
	if op := f.Instrs[v].Op; op == OpFloatToPair || op == OpAtomicPair {
		half = I32
	}
	return []Type{half, half}
}

// argumentTypes appends the types that an instruction's arguments must have. Void stands for one
// that the instruction does not decide: all of those are of one type, which its shape limits.
// count is the number of arguments that it has.
func argumentTypes(types []Type, m *Module, f *Func, instr *Instr, count int) []Type {
	if signature, isCall := signatureOf(m, f, instr); isCall {
		if instr.Op == OpCallIndirect {
			types = append(types, Ptr)
		}
		for _, param := range signature.Params {
			types = append(types, param.Type)
		}
		return types
	}
	if instr.Op.IsAtomic() {
		return atomicArgumentTypes(types, instr)
	}
	switch word := m.Word(); instr.Op {
	case OpResult:
		return append(types, Tuple)
	case OpCheck, OpBranch:
		return append(types, I1)
	case OpSelect:
		return append(types, I1, Void, Void)
	case OpPtrAdd, OpHeapFree:
		return append(types, Ptr, word)
	case OpLoad, OpMakeClosure:
		return append(types, Ptr)
	case OpStore:
		return append(types, Ptr, Void)
	case OpCopyBytes, OpMoveBytes:
		return append(types, Ptr, Ptr, word)
	case OpFillBytes:
		return append(types, Ptr, I8, word)
	case OpHeapAlloc:
		return append(types, word)
	case OpFloatFromPair:
		return append(types, I32, I32)
	case OpFloatToPair:
		return append(types, F64)
	case OpReturn:
		return append(types, m.Symbols[f.Symbol].Signature.Results...)
	case OpPanic:
		if count == 0 {
			return types
		}
		return append(types, Ptr, word)
	case OpPhi:
	default:
		count = int(opTable[instr.Op].arity)
	}
	for range count {
		types = append(types, Void)
	}
	return types
}

// keepsType reports whether the result has the type of the arguments that argumentTypes leaves open.
func (op Op) keepsType() bool {
	shape := opTable[op].shape
	return shape == shapeInteger || shape == shapeBits || shape == shapeFloat || op == OpPhi || op == OpSelect || op.Exchanges()
}
