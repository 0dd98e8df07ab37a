package check

import (
	"github.com/secc-lang/secc/internal/check/effects"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// Behaviours implements mir.Provider.
func (p *provider) Behaviours(functions []*typed.Func) []mir.Behaviour {
	return effects.Behaviours(p.program, functions)
}
