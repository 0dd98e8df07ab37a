package legalize

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// This file has parameters, calls and returns.

// checkConvention refuses a signature that C itself would pass in another way.
func (l *legalizer) checkConvention(signature *stages) {
	if signature.unlikeC != "" {
		l.changed = true
		l.unsupported(ssa.I1, "%s in the C convention", signature.unlikeC)
	}
}

// paramNumber returns the number of a parameter's first word.
func (l *legalizer) paramNumber(index int64) int64 {
	if firstWords := l.signatures[l.f.Symbol].firstWords; firstWords != nil {
		return firstWords[index]
	}
	return index
}

func (l *legalizer) param(t ssa.Type, index int64) ssa.Value {
	number := l.paramNumber(index) - 1
	return l.fromWords(t, func(word ssa.Type) ssa.Value {
		number++
		return l.add(ssa.Instr{Op: ssa.OpParam, Type: word, Aux: number})
	})
}

// signature returns that of a call.
func (l *legalizer) signature(call *ssa.Instr) *stages {
	switch call.Op {
	case ssa.OpCall:
		return &l.signatures[call.Aux]
	case ssa.OpAsm:
		own := l.rules.stagesOf(l.f.Assembly[call.Aux].Signature())
		return &own
	}
	return &l.indirect[call.Aux]
}

// call leaves the results in l.results, and also returns one that is alone.
func (l *legalizer) call(instr ssa.Instr, args ...ssa.Value) ssa.Value {
	signature := l.signature(&instr)
	l.checkConvention(signature)
	if instr.Op == ssa.OpAsm {
		l.unsupported(ssa.I1, "an integer wider than a word in inline assembly")
	}
	instr.Type = signature.split.ResultType()
	call, number := l.add(instr, l.words(nil, args...)...), int64(-1)
	l.results = l.results[:0]
	for _, t := range signature.passed.Results {
		l.results = append(l.results, l.fromWords(t, func(word ssa.Type) ssa.Value {
			number++
			if instr.Type != ssa.Tuple {
				return call
			}
			return l.add(ssa.Instr{Op: ssa.OpResult, Type: word, Aux: number}, call)
		}))
	}
	if len(l.results) == 1 {
		return l.results[0]
	}
	return 0
}

func (l *legalizer) callHelper(helper ssa.Helper, args ...ssa.Value) ssa.Value {
	return l.call(ssa.Instr{Op: ssa.OpCall, Aux: int64(l.helpers[helper])}, args...)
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
