package build

import (
	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// translate takes optimised IR through a portable back end.
func (s *session) translate(module *ssa.Module) error {
	err := s.stage("codegen", func() (err error) {
		s.storedForm(module).OpenAll()
		s.Output, err = codegen.Translate(module, s.plan, codegen.Options{Workers: s.options.Workers})
		return s.reportRefusal(err)
	})
	if err != nil || !s.runsCompiler() {
		return err
	}
	return s.stage("cc", s.compileC)
}

// runsCompiler reports whether the output depends on an outside program, and so cannot be cached.
func (s *session) runsCompiler() bool {
	return s.plan.Profile().Backend == platform.CBackend && s.options.Emit == Executable
}
