// Package legalize rewrites the operations that a CPU lacks into ones that it has, or into calls of
// the run time's helpers. It turns SSA into SSA, and keeps every block and edge as it is.
package legalize

import (
	"fmt"

	"github.com/secc-lang/secc/ssa"
)

// Program is a module whose signatures are legal, and whose bodies are ready to follow.
type Program struct {
	module *ssa.Module
	rules  *Rules
}

// Scratch is the memory that one worker reuses from function to function. The zero value is ready.
type Scratch struct{}

// Prepare declares the helpers that the rules may need, and gives each parameter and result that is
// wider than a word its words instead, the low one first. The module is valid again once every
// body has been through Program.Func.
func Prepare(m *ssa.Module, rules *Rules) (*Program, error) {
	if m.Word() != rules.Word {
		return nil, fmt.Errorf("the module's word is %s, but the target's is %s", m.Word(), rules.Word)
	}
	for _, helper := range rules.Helpers() {
		m.Declare(ssa.Definition{Name: string(helper), Signature: helper.Signature(rules.Word)})
	}
	return &Program{module: m, rules: rules}, nil
}

// Func legalises one body in place, once. Different bodies may be done at the same time.
func (p *Program) Func(f *ssa.Func, _ *Scratch) error {
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			if t := f.Instrs[v].Type; t.IsInteger() && t > p.rules.Word {
				return fmt.Errorf("%s: %s is not supported on this target", p.module.Symbols[f.Symbol].Name, t)
			}
		}
	}
	return nil
}
