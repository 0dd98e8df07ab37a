package legalize

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// stages is a signature on its way to being legal.
type stages struct {
	results []ssa.Type    // as the body sees them
	passed  ssa.Signature // with the types in which its values travel
	split   ssa.Signature // and with those as words
	// crosses says that it has a float which the target computes with, but its C convention passes as an integer.
	crosses bool
}

// stagesOf takes a signature from which the soft floats are already gone.
func (r *Rules) stagesOf(signature ssa.Signature) stages {
	s := stages{results: signature.Results, passed: signature}
	s.crosses = r.SoftConvention && signature.Convention == ssa.C && (slices.ContainsFunc(signature.Results, ssa.Type.IsFloat) ||
		slices.ContainsFunc(signature.Params, func(param ssa.Param) bool { return param.Type.IsFloat() }))
	if s.crosses {
		withoutFloats := Rules{Soft: Types(ssa.F32, ssa.F64)}
		s.passed = withoutFloats.softenSignature(signature)
	}
	s.split = r.splitSignature(s.passed)
	return s
}

// crossesSoftly reports whether an instruction sends or receives a float as an integer.
func (l *legalizer) crossesSoftly(instr *ssa.Instr) bool {
	if !l.rules.SoftConvention {
		return false
	}
	switch instr.Op {
	case ssa.OpParam, ssa.OpReturn:
		return l.signatures[l.f.Symbol].crosses
	case ssa.OpCall, ssa.OpCallIndirect:
		return l.signature(instr).crosses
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
	for i, t := range l.signature(&instr).results {
		if t.IsFloat() {
			l.results[i] = l.bitcast(t, l.results[i])
		}
	}
	if len(l.results) == 1 {
		return l.results[0]
	}
	return 0
}
