package legalize

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// This file has signatures, calls, switches and debug values.

func (r *Rules) wordCount(t ssa.Type) int {
	if r.isWide(t) {
		return t.Bits() / r.Word.Bits()
	}
	return 1
}

func (r *Rules) hasWide(signature *ssa.Signature) bool {
	return slices.ContainsFunc(signature.Results, r.isWide) ||
		slices.ContainsFunc(signature.Params, func(param ssa.Param) bool { return r.isWide(param.Type) })
}

// splitSignature leaves the slices of its argument as they are, since signatures share them.
func (r *Rules) splitSignature(whole ssa.Signature) ssa.Signature {
	if !r.hasWide(&whole) {
		return whole
	}
	split := whole
	split.Params, split.Results = nil, nil
	for _, param := range whole.Params {
		count := r.wordCount(param.Type)
		param.Type = pick(count > 1, r.Word, param.Type)
		split.Params = append(split.Params, slices.Repeat([]ssa.Param{param}, count)...)
		split.Params[len(split.Params)-count].Paired = count == 2 && whole.Convention == ssa.C
	}
	for _, t := range whole.Results {
		split.Results = append(split.Results, slices.Repeat([]ssa.Type{pick(r.isWide(t), r.Word, t)}, r.wordCount(t))...)
	}
	return split
}

// checkConvention refuses the signatures in C's convention that C itself would pass in another way.
func (l *legalizer) checkConvention(signature *ssa.Signature) {
	if signature.Convention != ssa.C {
		return
	}
	refuse := func(what string) {
		l.changed = true
		l.unsupported(ssa.I1, "%s in the C convention", what)
	}
	check := func(t ssa.Type) {
		if l.rules.wordCount(t) > 2 {
			refuse("an integer wider than two words")
		} else if t == ssa.I1 {
			refuse("an i1")
		}
	}
	floats := 0
	for _, param := range signature.Params {
		if check(param.Type); param.Type.IsFloat() {
			floats++
		}
	}
	for _, t := range signature.Results {
		check(t)
	}
	if limit := l.rules.FloatArguments; limit > 0 && floats > limit {
		refuse("a float beyond the float registers")
	}
}

// paramNumber returns the number of a parameter's first word.
func (l *legalizer) paramNumber(index int64) (number int64) {
	own := &l.signatures[l.f.Symbol]
	if len(own.passed.Params) == len(own.split.Params) {
		return index
	}
	for _, param := range own.passed.Params[:index] {
		number += int64(l.rules.wordCount(param.Type))
	}
	return number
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
	if l.checkConvention(&signature.passed); instr.Op == ssa.OpAsm {
		l.unsupported(ssa.I1, "an integer wider than a word in inline assembly")
	}
	instr.Type = signature.split.ResultType()
	call, number := l.add(instr, l.words(nil, args...)...), int64(-1)
	l.results = l.results[:0]
	for _, t := range signature.passed.Results {
		l.results = append(l.results, l.fromWords(t, func(word ssa.Type) ssa.Value {
			if number++; instr.Type != ssa.Tuple {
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

// dispatch ends the block with a switch on a register type, to the same successors.
func (l *legalizer) dispatch(x ssa.Value, cases []ssa.Case) {
	cases = slices.Clone(cases)
	switch {
	case !l.isWide(x):
		x = l.resize(ssa.I32, x, l.typeOf(x) != ssa.I1)
	case len(cases) > 0 && uint64(cases[len(cases)-1].Value-cases[0].Value) <= math.MaxInt32:
		x = l.nearKey(x, cases)
	default:
		key := l.constant(ssa.I32, -1)
		for i, c := range cases {
			key = l.choose(l.with(ssa.OpEq, x, c.Value), l.constant(ssa.I32, int64(i)), key)
			cases[i].Value = int64(i)
		}
		x = key
	}
	l.f.Switches = append(l.f.Switches, cases)
	l.add(ssa.Instr{Op: ssa.OpSwitch, Aux: int64(len(l.f.Switches) - 1)}, x)
}

// nearKey moves cases that are close together to between 0 and the largest i32, and returns the
// word that selects among them, which is -1 when x is far from all.
func (l *legalizer) nearKey(x ssa.Value, cases []ssa.Case) ssa.Value {
	if base := cases[0].Value; base < 0 || cases[len(cases)-1].Value > math.MaxInt32 {
		x = l.with(ssa.OpSub, x, base)
		for i := range cases {
			cases[i].Value -= base
		}
	}
	words := l.words(nil, x)
	upper := words[1]
	for _, word := range words[2:] {
		upper = l.binary(ssa.OpOr, upper, word)
	}
	return l.choose(l.with(ssa.OpEq, upper, 0), words[0], l.constant(l.rules.Word, -1))
}

type debugKey struct {
	variable int64
	typ      ssa.Type
}

// debugValue describes each word of a wide variable by a record of its own.
func (l *legalizer) debugValue(variable int64, x ssa.Value) {
	key, words := debugKey{variable, l.typeOf(x)}, l.words(nil, x)
	first, known := l.debugParts[key]
	if !known {
		if l.debugParts == nil {
			l.debugParts = map[debugKey]int64{}
		}
		first = int64(len(l.f.Variables))
		l.debugParts[key] = first
		for i := range words {
			part := l.f.Variables[variable]
			part.Offset += int64(i * l.module.WordBytes)
			l.f.Variables = append(l.f.Variables, part)
		}
	}
	for i, word := range words {
		l.add(ssa.Instr{Op: ssa.OpDebugValue, Aux: first + int64(i)}, word)
	}
}
