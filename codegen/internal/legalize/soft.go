package legalize

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// This file has the floats that a target lacks. First their values become integers, which all that only
// moves bits then treats as such. What is left are float operations on integers, and those become calls.

// softHelpers holds the helpers of each operation: for an f32, and for an f64. That of OpFloatToFloat goes by its result.
var softHelpers = [ssa.OpCount][2]ssa.Helper{
	ssa.OpFloatEq:      {ssa.HelperSoftCompare32, ssa.HelperSoftCompare64},
	ssa.OpFloatAdd:     {ssa.HelperSoftAdd32, ssa.HelperSoftAdd64},
	ssa.OpFloatMul:     {ssa.HelperSoftMul32, ssa.HelperSoftMul64},
	ssa.OpFloatDiv:     {ssa.HelperSoftDiv32, ssa.HelperSoftDiv64},
	ssa.OpFloatSqrt:    {ssa.HelperSoftSqrt32, ssa.HelperSoftSqrt64},
	ssa.OpIntToFloatS:  {ssa.HelperSoftFromS32, ssa.HelperSoftFromS64},
	ssa.OpIntToFloatU:  {ssa.HelperSoftFromU32, ssa.HelperSoftFromU64},
	ssa.OpFloatToIntS:  {ssa.HelperSoftTruncate32, ssa.HelperSoftTruncate64},
	ssa.OpFloatToFloat: {ssa.HelperSoftNarrow, ssa.HelperSoftWiden},
}

// softComparisons holds the comparison with zero that reads the result of a helper.
var softComparisons = [ssa.OpCount]ssa.Op{
	ssa.OpFloatEq: ssa.OpEq, ssa.OpFloatNe: ssa.OpNe, ssa.OpFloatLess: ssa.OpLessS, ssa.OpFloatLessEq: ssa.OpLessEqS,
}

func (r *Rules) appendSoftHelpers(helpers []ssa.Helper) []ssa.Helper {
	for op, pair := range softHelpers {
		if pair[0] != "" && (r.Soft.Has(ssa.F32) || ssa.Op(op) >= ssa.OpIntToFloatS) {
			helpers = append(helpers, pair[0])
		}
		if pair[1] != "" {
			helpers = append(helpers, pair[1])
		}
	}
	return helpers
}

func (r *Rules) softened(t ssa.Type) ssa.Type {
	if r.Soft.Has(t) {
		return ssa.IntegerType(t.Bits())
	}
	return t
}

// softenSignature leaves the slices of its argument as they are, since signatures share them.
func (r *Rules) softenSignature(signature ssa.Signature) ssa.Signature {
	if r.Soft == 0 {
		return signature
	}
	signature.Params, signature.Results = slices.Clone(signature.Params), slices.Clone(signature.Results)
	for i := range signature.Params {
		signature.Params[i].Type = r.softened(signature.Params[i].Type)
	}
	for i, t := range signature.Results {
		signature.Results[i] = r.softened(t)
	}
	return signature
}

func (r *Rules) soften(f *ssa.Func) {
	if r.Soft == 0 {
		return
	}
	for i := range f.Instrs {
		if instr := &f.Instrs[i]; r.Soft.Has(instr.Type) {
			instr.Type = r.softened(instr.Type)
			if instr.Op == ssa.OpConst {
				instr.Aux = instr.Type.Wrap(instr.Aux)
			}
		}
	}
	f.Signatures = slices.Clone(f.Signatures)
	for i, signature := range f.Signatures {
		f.Signatures[i] = r.softenSignature(signature)
	}
}

// isSoft reports whether an instruction is a float operation that needs the helpers. Without f64, so
// does a conversion between an f32 and a wide integer.
func (l *legalizer) isSoft(instr *ssa.Instr, args []ssa.Value) bool {
	if l.rules.Soft|l.rules.Inert == 0 || instr.Op < ssa.OpFloatEq || instr.Op > ssa.OpFloatToFloat {
		return false
	}
	from, to := l.rules.emulatedAs(l.typeOf(args[0])), l.rules.emulatedAs(instr.Type)
	switch instr.Op {
	case ssa.OpSelect, ssa.OpTruncate, ssa.OpZeroExtend, ssa.OpSignExtend:
		return false
	case ssa.OpBitcast:
		return l.typeOf(args[0]) == instr.Type
	case ssa.OpIntToFloatS, ssa.OpIntToFloatU:
		return to.IsInteger() || l.rules.isWide(from)
	case ssa.OpFloatToIntS, ssa.OpFloatToIntU:
		return from.IsInteger() || l.rules.isWide(to)
	}
	return from.IsInteger() || instr.Op == ssa.OpFloatToFloat
}

// emulatedAs returns the type in which the helpers take a value.
func (r *Rules) emulatedAs(t ssa.Type) ssa.Type {
	if r.Inert.Has(t) {
		return ssa.IntegerType(t.Bits())
	}
	return t
}

func (l *legalizer) emulate(instr ssa.Instr, args []ssa.Value) ssa.Value {
	result, args := instr.Type, slices.Clone(args)
	for i, arg := range args {
		args[i] = l.as(l.rules.emulatedAs(l.typeOf(arg)), arg)
	}
	instr.Type = l.rules.emulatedAs(result)
	return l.as(result, l.emulateOnBits(instr, args))
}

func (l *legalizer) emulateOnBits(instr ssa.Instr, args []ssa.Value) ssa.Value {
	x, y, to := args[0], args[len(args)-1], instr.Type
	from := l.typeOf(x)
	call := func(op ssa.Op, float ssa.Type, args ...ssa.Value) ssa.Value {
		return l.callHelper(softHelpers[op][float.Bits()/64], args...)
	}
	switch op := instr.Op; op {
	case ssa.OpBitcast:
		return x
	case ssa.OpFloatNeg:
		return l.with(ssa.OpXor, x, -1<<(from.Bits()-1))
	case ssa.OpFloatAbs:
		return l.with(ssa.OpAnd, x, ^(-1 << (from.Bits() - 1)))
	case ssa.OpFloatSub:
		return call(ssa.OpFloatAdd, to, x, l.with(ssa.OpXor, y, -1<<(from.Bits()-1)))
	case ssa.OpFloatEq, ssa.OpFloatNe, ssa.OpFloatLess, ssa.OpFloatLessEq:
		return l.with(softComparisons[op], call(ssa.OpFloatEq, from, x, y), 0)
	case ssa.OpFloatToFloat:
		return l.as(to, call(op, to, l.as(l.integerLike(from), x)))
	case ssa.OpIntToFloatS, ssa.OpIntToFloatU:
		if from > ssa.I64 {
			return l.unsupported(to, "conversion of %s to f%d", from, to.Bits())
		}
		return l.as(to, call(op, to, l.resize(ssa.I64, x, op == ssa.OpIntToFloatS)))
	case ssa.OpFloatToIntS, ssa.OpFloatToIntU:
		if to > ssa.I64 {
			return l.unsupported(to, "conversion of f%d to %s", from.Bits(), to)
		}
		return l.resize(to, call(ssa.OpFloatToIntS, from, l.as(l.integerLike(from), x)), false)
	}
	return call(instr.Op, to, args...)
}

// as returns the bits of x as a value of a type of the same width.
func (l *legalizer) as(t ssa.Type, x ssa.Value) ssa.Value {
	if l.typeOf(x) == t {
		return x
	}
	return l.bitcast(t, x)
}
