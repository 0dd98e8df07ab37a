package check

import (
	"github.com/secc-lang/secc/internal/check/ports"
	"github.com/secc-lang/secc/internal/mir"
)

// checkPorts follows the program's hardware instances, and returns the evidence of its access plan.
func (p *provider) checkPorts(program *mir.Program, bodies []*mir.Body) []byte {
	return ports.Check(p.portsInput(program, bodies))
}

func (p *provider) portsInput(program *mir.Program, bodies []*mir.Body) ports.Input {
	entries := p.EntryPoints()
	for _, handler := range p.Handlers() {
		entries = append(entries, handler.Func)
	}
	return ports.Input{
		Program: program, Bodies: bodies, Entries: entries, Bindings: p.Bindings(), Predicates: p.Predicates, IsDeclared: p.IsDeclared,
		Plan: p.Plan, Files: p.Files, Diagnostics: p.Diagnostics,
	}
}
