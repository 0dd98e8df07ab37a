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
	crosses    bool
	firstWords []int64 // by parameter, if any is split
	unlikeC    string  // what it has that C itself would pass in another way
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
	if len(s.split.Params) != len(s.passed.Params) {
		next := int64(0)
		for _, param := range s.passed.Params {
			s.firstWords = append(s.firstWords, next)
			next += int64(r.wordCount(param.Type))
		}
	}
	if signature.Convention == ssa.C {
		s.unlikeC = r.unlikeC(&s.passed)
	}
	return s
}

func (r *Rules) unlikeC(signature *ssa.Signature) string {
	types, floats := slices.Clone(signature.Results), 0
	for _, param := range signature.Params {
		types = append(types, param.Type)
		if param.Type.IsFloat() {
			floats++
		}
	}
	switch {
	case slices.ContainsFunc(types, func(t ssa.Type) bool { return r.wordCount(t) > 2 }):
		return "an integer wider than two words"
	case slices.Contains(types, ssa.I1):
		return "an i1"
	case r.FloatArguments > 0 && floats > r.FloatArguments:
		return "a float beyond the float registers"
	}
	return ""
}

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
