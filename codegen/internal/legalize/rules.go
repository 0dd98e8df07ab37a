package legalize

import "github.com/secc-lang/secc/ssa"

// TypeSet is a set of types.
type TypeSet uint16

// Types returns the set of the given types.
func Types(types ...ssa.Type) TypeSet {
	var set TypeSet
	for _, t := range types {
		set |= 1 << t
	}
	return set
}

// Has reports whether t is in the set.
func (s TypeSet) Has(t ssa.Type) bool { return s>>t&1 != 0 }

// Table lists types for each operation. An operation is listed under the type of its integer
// arguments; OpFloatToIntS and OpFloatToIntU under that of their result, and the two operations
// between a float and a pair, and OpAtomicPair, under I32.
type Table [ssa.OpCount]TypeSet

// Allow lists some types under each of some operations.
func (t *Table) Allow(types TypeSet, ops ...ssa.Op) {
	for _, op := range ops {
		t[op] |= types
	}
}

// Groups of operations that targets have together.
var (
	// LowBitOps give low bits that depend on no higher ones, so that any register can hold a narrow value.
	LowBitOps = []ssa.Op{ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpNeg, ssa.OpAnd, ssa.OpOr, ssa.OpXor, ssa.OpNot, ssa.OpShl}
	// Divisions holds the quotients and the remainders.
	Divisions = []ssa.Op{ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU}
	// OverflowingSums holds the checked sums and differences, and their tests.
	OverflowingSums = []ssa.Op{
		ssa.OpAddCheckedS, ssa.OpAddCheckedU, ssa.OpSubCheckedS, ssa.OpSubCheckedU,
		ssa.OpAddOverflowsS, ssa.OpAddOverflowsU, ssa.OpSubOverflowsS, ssa.OpSubOverflowsU,
	}
)

// Rules says what a target can select. A register type is I32 or the word.
//
// Every target must take these, which need not be listed:
//   - on register types: Add, Sub, Mul, Neg, And, Or, Xor, Not, the three shifts, the comparisons,
//     Switch, IntToFloatS, FloatToIntS, and Bitcast to and from a ptr or a float of the same width;
//   - on I1: And, Or, Xor, Not and ZeroExtend;
//   - on floats and ptr: all their arithmetic, comparisons, FloatToFloat and PtrAdd;
//   - on every type up to a word, and floats: Const, Undefined, Param, Phi, Select, Load, Store,
//     arguments, results and DebugValue;
//   - on integers up to a word: the atomic accesses; and Fence;
//   - Truncate, ZeroExtend and SignExtend among I8, I16 and the register types.
//
// All other integer operations reach the target only with the types that Native lists. An I8 or I16
// operation that is not listed is done in I32, so the upper bits of a narrow value's register may
// hold anything. CopyBytes, MoveBytes, FillBytes and WideConst never reach it. A Tuple lacks the
// results that nothing uses.
type Rules struct {
	Word   ssa.Type
	Native Table

	// Unaligned holds the types that Load and Store take at any address. Other accesses that are
	// marked Unaligned are done in pieces.
	Unaligned TypeSet

	// Soft holds the float types that the target lacks: none, F64, or both. Their values become
	// integers of the same width, in signatures too.
	Soft TypeSet
	// Inert holds the float types that the target moves, loads and passes, but cannot compute with: none, or F64.
	Inert TypeSet
	// SoftConvention says that the C convention passes every float as an integer of its width.
	SoftConvention bool
	// FloatArguments is set where the C convention passes floats after that many as integers, which a front end must do.
	FloatArguments int
	// NoMultiplier takes Mul out of what the target must select. Its word is I32.
	NoMultiplier bool
	// TakesBulk says that CopyBytes, MoveBytes and FillBytes reach the target after all.
	TakesBulk bool
}

func (r *Rules) isWide(t ssa.Type) bool { return t > r.Word && t.IsInteger() }

func isNarrow(t ssa.Type) bool { return t == ssa.I8 || t == ssa.I16 }

// selects reports whether the target takes an operation that is listed under the type t.
func (r *Rules) selects(op ssa.Op, t ssa.Type) bool {
	switch {
	case !t.IsInteger():
		return true
	case t == ssa.I1:
		return op >= ssa.OpAnd && op <= ssa.OpNot
	case t > r.Word, op == ssa.OpMul && r.NoMultiplier:
		return false
	}
	return r.Native[op].Has(t) || t >= ssa.I32 && required[op]
}

var required = [ssa.OpCount]bool{
	ssa.OpAdd: true, ssa.OpSub: true, ssa.OpMul: true, ssa.OpNeg: true,
	ssa.OpAnd: true, ssa.OpOr: true, ssa.OpXor: true, ssa.OpNot: true,
	ssa.OpShl: true, ssa.OpShrS: true, ssa.OpShrU: true,
	ssa.OpEq: true, ssa.OpNe: true, ssa.OpLessS: true, ssa.OpLessEqS: true, ssa.OpLessU: true, ssa.OpLessEqU: true,
	ssa.OpSwitch: true, ssa.OpIntToFloatS: true, ssa.OpFloatToIntS: true,
}

// accesses reports whether the target takes a load or a store.
func (r *Rules) accesses(t ssa.Type, flags ssa.Flags) bool {
	return !r.isWide(t) && (flags&ssa.Unaligned == 0 || t <= ssa.I8 || r.Unaligned.Has(t))
}

// Helpers returns the helpers that legalised code may call.
func (r *Rules) Helpers() []ssa.Helper {
	var helpers []ssa.Helper
	if !r.TakesBulk {
		helpers = append(helpers, ssa.HelperMoveBytes, ssa.HelperFillBytes)
	}
	for _, entry := range divisionHelpers {
		if r.callsToDivide(entry.op, entry.typ) {
			helpers = append(helpers, entry.helper)
		}
	}
	if r.NoMultiplier {
		helpers = append(helpers, ssa.HelperMul32)
	}
	if r.Soft|r.Inert != 0 {
		return r.appendSoftHelpers(helpers)
	}
	if r.Word == ssa.I32 {
		helpers = append(helpers, ssa.HelperS64ToF32, ssa.HelperU64ToF32, ssa.HelperS64ToF64,
			ssa.HelperU64ToF64, ssa.HelperF64ToS64, ssa.HelperF64ToU64)
	}
	return helpers
}

var divisionHelpers = [...]struct {
	op     ssa.Op
	typ    ssa.Type
	helper ssa.Helper
}{
	{ssa.OpDivS, ssa.I32, ssa.HelperDivS32}, {ssa.OpDivU, ssa.I32, ssa.HelperDivU32},
	{ssa.OpRemS, ssa.I32, ssa.HelperRemS32}, {ssa.OpRemU, ssa.I32, ssa.HelperRemU32},
	{ssa.OpDivS, ssa.I64, ssa.HelperDivS64}, {ssa.OpDivU, ssa.I64, ssa.HelperDivU64},
	{ssa.OpRemS, ssa.I64, ssa.HelperRemS64}, {ssa.OpRemU, ssa.I64, ssa.HelperRemU64},
}

// callsToDivide reports whether a division needs its helper. A remainder can be had from a quotient.
func (r *Rules) callsToDivide(op ssa.Op, t ssa.Type) bool {
	return !r.selects(op, t) && !r.selects(quotientOp(op), t)
}

func quotientOp(op ssa.Op) ssa.Op {
	if op == ssa.OpRemS || op == ssa.OpDivS {
		return ssa.OpDivS
	}
	return ssa.OpDivU
}
