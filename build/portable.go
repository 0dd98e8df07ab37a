package build

import (
	"errors"
	"path/filepath"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// translate takes optimised IR through a portable back end.
func (s *session) translate(module *ssa.Module) error {
	err := s.stage("codegen", func() (err error) {
		s.storedForm(module).OpenAll()
		s.Output, err = codegen.Translate(module, s.plan, codegen.Options{Workers: s.options.Workers})
		if refusal, ok := errors.AsType[*codegen.Refusal](err); ok {
			s.diagnostics.Platformf(diag.MissingBackendSupport, s.spanAt(refusal.File, refusal.Line, refusal.Column), "%v", refusal)
			return nil
		}
		return err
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

// spanAt finds a place that the IR names. The span is empty if the file is not among those that were read.
func (s *session) spanAt(name string, line, column int) source.Span {
	for file := range s.shownAs {
		if file.Name == name && line > 0 {
			at := file.PosAt(line, column)
			return source.Span{Start: at, End: at}
		}
	}
	return source.Span{}
}

// checkPortableOutput refuses the kinds of output that only the native back end makes.
func (s *session) checkPortableOutput() {
	if filepath.Ext(s.options.Path) == irExtension {
		s.diagnostics.Platformf(diag.MissingBackendSupport, source.Span{}, "only the native back end builds a `%s` file", irExtension)
	}
	if emit := s.options.Emit; emit != Executable && emit != IR && (emit != CSource || s.plan.Profile().Backend != platform.CBackend) {
		s.diagnostics.Platformf(diag.MissingBackendSupport, source.Span{}, "the back end `%s` cannot make this kind of output", s.plan.Profile().Backend).
			Helpf("leave out `--emit`, or use `--backend native`")
	}
}
