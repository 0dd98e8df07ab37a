// Package coverage tracks what the arms of a `match`, or the cases of a `switch`, have matched so far.
package coverage

import (
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Set is the states of one type that patterns have matched so far.
type Set struct {
	typ   *types.Type // nil for a variant with no payload
	all   bool
	cases map[stepKey]*Set
	total int // how many cases the type has, once that has been counted
}

type stepKey struct {
	variant int
	value   string
	typ     *types.Type
}

func keyOf(step typed.Step) stepKey {
	key := stepKey{variant: step.Variant, typ: step.Type}
	if step.Value != nil {
		key.value = step.Value.String()
	}
	return key
}

// New returns the empty set of the states of a type.
func New(t *types.Type) *Set { return &Set{typ: t} }

// Add adds all that the steps match.
func (s *Set) Add(steps []typed.Step) {
	if len(steps) == 0 {
		s.all = true
		return
	}
	step, key := steps[0], keyOf(steps[0])
	if s.cases == nil {
		s.cases = map[stepKey]*Set{}
	}
	if s.cases[key] == nil {
		s.cases[key] = &Set{typ: step.Type}
		if step.Kind == typed.IsVariant {
			s.cases[key].typ = s.typ.Variants()[step.Variant].Payload
		}
	}
	s.cases[key].Add(steps[1:])
	if !s.all && len(s.cases) == s.caseCount() {
		s.all = true
		for _, inner := range s.cases {
			s.all = s.all && inner.all
		}
	}
}

// caseCount is -1 for a type whose cases cannot all be named.
func (s *Set) caseCount() int {
	if s.total == 0 {
		switch carrier := s.typ.Carrier(); {
		case carrier.Kind == types.Union:
			s.total = len(carrier.Variants())
		case carrier.Kind != types.Enum || carrier.Shape().OpenBits > 30:
			s.total = -1
		case carrier.Shape().OpenBits > 0:
			s.total = 1 << carrier.Shape().OpenBits
		default:
			s.total = len(carrier.DistinctMembers())
		}
	}
	return s.total
}

// Covers reports whether all that the steps match has been matched. No steps match everything.
func (s *Set) Covers(steps ...typed.Step) bool {
	if s == nil || s.all || len(steps) == 0 {
		return s != nil && s.all
	}
	return s.cases[keyOf(steps[0])].Covers(steps[1:]...)
}

// Missing lists what is left. It is not complete if unnamed states are left too.
func (s *Set) Missing() (states []typed.Uncovered, complete bool) {
	if s.all {
		return nil, true
	}
	carrier := s.typ.Carrier()
	for i, variant := range carrier.Variants() {
		step := typed.VariantStep(i)
		switch inner := s.cases[keyOf(step)]; {
		case inner == nil:
			states = append(states, typed.Uncovered{Step: step, Pattern: variant.Name})
		case !inner.all:
			detail := "_"
			if parts, _ := inner.Missing(); len(parts) > 0 {
				detail = inner.typ.String() + "." + parts[0].Pattern
			}
			states = append(states, typed.Uncovered{Step: step, Pattern: variant.Name + "(" + detail + ")"})
		}
	}
	for _, member := range carrier.DistinctMembers() {
		if step := typed.MemberStep(member.Value); !s.Covers(step) {
			states = append(states, typed.Uncovered{Step: step, Pattern: member.Name})
		}
	}
	return states, carrier.Kind == types.Union || carrier.Kind == types.Enum && carrier.Shape().OpenBits == 0
}
