package legalize

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// This file has the floats that a target computes with, but that its C convention passes as integers.

// passesSoftly reports whether a signature has such a float.
func (r *Rules) passesSoftly(signature *ssa.Signature) bool {
	return r.SoftConvention && signature.Convention == ssa.C && (slices.ContainsFunc(signature.Results, ssa.Type.IsFloat) ||
		slices.ContainsFunc(signature.Params, func(param ssa.Param) bool { return param.Type.IsFloat() }))
}

// asPassed returns a signature with the types in which its values travel.
func (r *Rules) asPassed(signature ssa.Signature) ssa.Signature {
	if !r.passesSoftly(&signature) {
		return signature
	}
	withoutFloats := Rules{Soft: Types(ssa.F32, ssa.F64)}
	return withoutFloats.softenSignature(signature)
}

// crossesSoftly reports whether an instruction sends or receives such a float.
func (l *legalizer) crossesSoftly(instr *ssa.Instr) bool {
	if !l.rules.SoftConvention {
		return false
	}
	switch instr.Op {
	case ssa.OpParam, ssa.OpReturn:
		return l.rules.passesSoftly(&l.signatures[l.f.Symbol])
	case ssa.OpCall, ssa.OpCallIndirect:
		signature := l.signature(instr)
		return l.rules.passesSoftly(&signature)
	}
	return false
}

// cross rewrites an instruction that crossesSoftly.
func (l *legalizer) cross(instr ssa.Instr, args []ssa.Value) ssa.Value {
	args = slices.Clone(args)
	for i, arg := range args {
		if t := l.typeOf(arg); t.IsFloat() {
			args[i] = l.bitcast(ssa.IntegerType(t.Bits()), arg)
		}
	}
	switch {
	case instr.Op == ssa.OpReturn:
		l.add(instr, l.words(nil, args...)...)
		return 0
	case instr.Op == ssa.OpParam && instr.Type.IsFloat():
		return l.bitcast(instr.Type, l.param(ssa.IntegerType(instr.Type.Bits()), instr.Aux))
	case instr.Op == ssa.OpParam:
		return l.param(instr.Type, instr.Aux)
	}
	l.call(instr, args...)
	for i, t := range l.signature(&instr).Results {
		if t.IsFloat() {
			l.results[i] = l.bitcast(t, l.results[i])
		}
	}
	if len(l.results) == 1 {
		return l.results[0]
	}
	return 0
}
