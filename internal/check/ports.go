package check

import (
	"github.com/secc-lang/secc/internal/check/ports"
	"github.com/secc-lang/secc/internal/typed"
)

// portsInput returns what it takes to follow the hardware instances of the user's functions.
func (p *provider) portsInput(funcs []*typed.Func) ports.Input {
	entries := p.EntryPoints()
	for _, handler := range p.Handlers() {
		entries = append(entries, handler.Func)
	}
	return ports.Input{
		Program: p.program, Funcs: funcs, Entries: entries, Bindings: p.Bindings(), Predicates: p.Predicates, IsDeclared: p.IsDeclared,
		Plan: p.Plan, Files: p.Files, Diagnostics: p.Diagnostics,
	}
}
