package ssa

// Op is what an instruction does. Below, a, b and c are its arguments, and a word is
// the integer type as wide as a pointer.
type Op uint8

// The operations.
const (
	OpInvalid Op = iota // a removed instruction

	OpConst         // Aux: an integer sign-extended from its type (an i1 is 0 or 1), a float's bits zero-extended, or an address as a word
	OpWideConst     // Aux indexes Func.WideConstants; for values that OpConst cannot hold
	OpUndefined     // some value of the type, which may differ at each use
	OpParam         // parameter number Aux; only in the entry block
	OpPhi           // one argument for each of the block's Preds, in order; first in its block
	OpResult        // result number Aux of a, an instruction of type Tuple; follows it directly
	OpSymbolAddress // the address of Symbol(Aux)
	OpSlotAddress   // the address of Slot(Aux)

	// Integer arithmetic wraps. Both arguments have the result's type, shift counts too.
	OpAdd
	OpSub
	OpMul
	OpMulHighS
	OpMulHighU
	OpDivS // the four divisions need b != 0, and the signed ones not minimum / -1
	OpDivU
	OpRemS
	OpRemU
	OpNeg
	OpAnd // the four bit operations also take i1
	OpOr
	OpXor
	OpNot
	OpShl // for a count that is not below the width, the three shifts give some value
	OpShrS
	OpShrU
	OpRotateLeft // by b modulo the width
	OpRotateRight
	OpLeadingZeros // the width for zero
	OpTrailingZeros
	OpCountOnes
	OpSwapBytes
	OpReverseBits

	// Checked arithmetic gives the exact result, or panics with Reason(Aux) at the instruction's Pos.
	OpAddCheckedS
	OpAddCheckedU
	OpSubCheckedS
	OpSubCheckedU
	OpMulCheckedS
	OpMulCheckedU
	OpCheck // panics in the same way unless the i1 a is true

	// The twins of checked arithmetic give an i1: whether the exact result does not fit.
	OpAddOverflowsS
	OpAddOverflowsU
	OpSubOverflowsS
	OpSubOverflowsU
	OpMulOverflowsS
	OpMulOverflowsU

	// Comparisons give an i1. The first two also take i1, and they and the unsigned ones take ptr.
	OpEq
	OpNe
	OpLessS
	OpLessEqS
	OpLessU
	OpLessEqU
	OpFloatEq // with a NaN, only OpFloatNe is true
	OpFloatNe
	OpFloatLess
	OpFloatLessEq
	OpSelect // b if the i1 a is true, else c

	// IEEE 754 arithmetic, rounding to nearest even; never fused or reordered.
	OpFloatAdd
	OpFloatSub
	OpFloatMul
	OpFloatDiv
	OpFloatNeg
	OpFloatAbs
	OpFloatSqrt

	OpTruncate     // to a narrower integer, i1 included
	OpZeroExtend   // to a wider integer, from i1 too
	OpSignExtend   // the same
	OpBitcast      // between a float and an integer of its width, or between ptr and a word
	OpIntToFloatS  // rounds once, to nearest even
	OpIntToFloatU  // the same
	OpFloatToIntS  // cuts toward zero; some value if that does not fit
	OpFloatToIntU  // the same
	OpFloatToFloat // to the other float type

	// Memory. An i1 is stored as a byte, 0 or 1, and must not be loaded from a byte that holds more.
	OpPtrAdd     // the ptr a moved by the word b; it points into the same object as a
	OpLoad       // from a + Aux
	OpStore      // b at a + Aux
	OpCopyBytes  // c bytes from b to a, which are equal or do not overlap; both are aligned to Aux
	OpMoveBytes  // the same, with any overlap
	OpFillBytes  // c copies of the i8 b at a, which is aligned to Aux
	OpStackAlloc // Aux fresh bytes of stack, aligned to 16, that last until the function returns

	// Atomic accesses to the i8, i16, i32 or i64 at a, which is aligned to its size. Aux is an Order.
	// They are never removed, merged or split, and no access to memory that others can reach crosses one.
	OpAtomicLoad
	OpAtomicStore // b
	OpAtomicSwap  // stores b; this and the next five give the old value
	OpAtomicAdd   // wraps
	OpAtomicAnd
	OpAtomicOr
	OpAtomicXor
	OpAtomicCompareSwap // stores c if the old value is b; never fails otherwise
	OpFence
	// Only the legaliser makes this: an access to an i64, whose values are pairs. Aux is a packed Atomic.
	OpAtomicPair

	// A call's type is Void, the type of its one result, or Tuple.
	OpCall         // Symbol(Aux), with all the arguments
	OpCallIndirect // the function at a, of signature Func.Signatures[Aux], with the other arguments
	OpAsm          // Func.Assembly[Aux], with one argument for each input; typed as a call

	// These four stay whole until opt expands them, so that a virtual machine can show them.
	OpMakeClosure // writes the address of the descriptor Symbol(Aux) to the first word of the closure at a
	OpCallClosure // as OpCallIndirect of the first word of the closure a's descriptor, passing a first
	OpHeapAlloc   // a block of a bytes, aligned to two words, or null; becomes HelperAllocate
	OpHeapFree    // releases the block a of b bytes; becomes HelperFree

	OpDebugValue // from here on, Func.Variables[Aux] is a; not a use that keeps a alive

	// Only the legaliser makes these, for a target that asks for them. A pair is two arguments of one
	// integer type, the low half first. A Tuple here has two results: the low half and the high half.
	OpAddPair         // the Tuple (a, b) + (c, d)
	OpSubPair         // the Tuple (a, b) - (c, d)
	OpAddPairCheckedS // these four panic as checked arithmetic does
	OpAddPairCheckedU
	OpSubPairCheckedS
	OpSubPairCheckedU
	OpLessPairS // the i1 (a, b) < (c, d)
	OpLessPairU
	OpMulWideS // the Tuple a * b, exactly
	OpMulWideU
	OpFloatFromPair // the f64 whose bits are the i32 pair (a, b)
	OpFloatToPair   // the bits of the f64 a, as a Tuple of i32

	// Terminators: the last instruction of each block, and only that.
	OpJump        // to Succs[0]
	OpBranch      // to Succs[0] if the i1 a is true, else to Succs[1]
	OpSwitch      // on the integer a, by Func.Switches[Aux]; Succs[0] is the default
	OpReturn      // the arguments are the results
	OpPanic       // as a failed OpCheck; a and b, if present, are a message's address and length
	OpUnreachable // control never gets here

	opCount
)
