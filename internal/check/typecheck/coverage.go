package typecheck

import (
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// coverage is the states of one type that patterns have matched so far.
type coverage struct {
	typ   *types.Type // nil for a variant with no payload
	all   bool
	cases map[stepKey]*coverage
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

func (c *coverage) add(steps []typed.Step) {
	if len(steps) == 0 {
		c.all = true
		return
	}
	step, key := steps[0], keyOf(steps[0])
	if c.cases == nil {
		c.cases = map[stepKey]*coverage{}
	}
	if c.cases[key] == nil {
		c.cases[key] = &coverage{typ: step.Type}
		if step.Kind == typed.IsVariant {
			c.cases[key].typ = c.typ.Variants()[step.Variant].Payload
		}
	}
	c.cases[key].add(steps[1:])
	if !c.all && len(c.cases) == c.caseCount() {
		c.all = true
		for _, inner := range c.cases {
			c.all = c.all && inner.all
		}
	}
}

// caseCount is -1 for a type whose cases cannot all be named.
func (c *coverage) caseCount() int {
	if c.total == 0 {
		switch carrier := c.typ.Carrier(); {
		case carrier.Kind == types.Union:
			c.total = len(carrier.Variants())
		case carrier.Kind != types.Enum || carrier.Shape().OpenBits > 30:
			c.total = -1
		case carrier.Shape().OpenBits > 0:
			c.total = 1 << carrier.Shape().OpenBits
		default:
			c.total = len(distinctMembers(carrier))
		}
	}
	return c.total
}

// covers reports whether all that the steps match has been matched.
func (c *coverage) covers(steps ...typed.Step) bool {
	if c == nil || c.all || len(steps) == 0 {
		return c != nil && c.all
	}
	return c.cases[keyOf(steps[0])].covers(steps[1:]...)
}

// missing lists what is left. It is not complete if unnamed states are left too.
func (c *coverage) missing() (states []typed.Uncovered, complete bool) {
	if c.all {
		return nil, true
	}
	carrier := c.typ.Carrier()
	for i, variant := range carrier.Variants() {
		step := typed.Step{Kind: typed.IsVariant, Variant: i}
		switch inner := c.cases[keyOf(step)]; {
		case inner == nil:
			states = append(states, typed.Uncovered{Step: step, Pattern: variant.Name})
		case !inner.all:
			detail := "_"
			if parts, _ := inner.missing(); len(parts) > 0 {
				detail = inner.typ.String() + "." + parts[0].Pattern
			}
			states = append(states, typed.Uncovered{Step: step, Pattern: variant.Name + "(" + detail + ")"})
		}
	}
	for _, member := range distinctMembers(carrier) {
		if step := memberStep(member.Value); !c.covers(step) {
			states = append(states, typed.Uncovered{Step: step, Pattern: member.Name})
		}
	}
	return states, carrier.Kind == types.Union || carrier.Kind == types.Enum && carrier.Shape().OpenBits == 0
}
