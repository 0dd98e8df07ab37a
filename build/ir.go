package build

import (
	"debug/elf"
	"errors"
	"slices"
	"strings"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/ssa"
)

// IR from another front end lacks the run time. What it needs of it is compiled from the core
// library, as a second object, by building an empty Sec program and exporting its helpers.
const (
	helperPrefix = "secc."
	emptyProgram = "module main\nfn main() int { return 0 }\n"
	emptyMain    = "main.main"
)

func (s *session) readIR() *ssa.Module {
	text, ok := s.read(s.options.Path)
	if !ok {
		return nil
	}
	module, err := ssa.Parse(disk.Shown(s.options.Path), text)
	if err != nil {
		s.diagnostics.Errorf(diag.InvalidIR, source.Span{}, "%v", err)
		return nil
	}
	s.checkIR(module)
	return module
}

// checkIR reports what is wrong with a module that secc did not make itself.
func (s *session) checkIR(module *ssa.Module) {
	s.isForeignIR = true
	if err := ssa.Verify(module); err != nil {
		s.diagnostics.Errorf(diag.InvalidIR, source.Span{}, "%v", err)
		return
	}
	if wanted := s.plan.Machine().WordBytes; module.WordBytes != wanted {
		s.diagnostics.Errorf(diag.InvalidIR, source.Span{}, "this IR has %d-bit pointers, but %s has %d-bit ones", 8*module.WordBytes, s.plan.Name(), 8*wanted).
			Helpf("choose the platform that it was made for with `--target`")
		return
	}
	for _, symbol := range module.Symbols {
		if symbol.Func == nil {
			continue
		}
		for _, statement := range symbol.Func.Assembly {
			if err := codegen.CheckAssembly(statement, s.plan); err != nil {
				s.diagnostics.Errorf(diag.InvalidIR, source.Span{}, "the assembly in `%s` is not for %s: %v", symbol.Name, s.plan.Name(), err)
			}
		}
	}
	if s.options.Emit.isLinked() {
		s.checkStart(module)
	}
}

// exported returns nil unless the module defines and exports a function of this name.
func exported(module *ssa.Module, name string) *ssa.Definition {
	if symbol, ok := module.Lookup(name); ok && module.Symbols[symbol].Exported && module.Symbols[symbol].Func != nil {
		return &module.Symbols[symbol]
	}
	return nil
}

// needsStart reports whether a module leaves it to the run time to call its `main`.
func (s *session) needsStart(module *ssa.Module) bool {
	return exported(module, s.plan.Image().Entry) == nil && exported(module, entrypoint.Start) == nil
}

func (s *session) checkStart(module *ssa.Module) {
	if !s.needsStart(module) {
		return
	}
	problem := "exports no `main`"
	if main := exported(module, entryName); main != nil {
		results := main.Signature.Results
		if len(main.Signature.Params) == 0 && (len(results) == 0 || len(results) == 1 && (results[0] == ssa.I32 || results[0] == module.Word())) {
			return
		}
		problem = "has a `main` of the wrong type"
	}
	s.diagnostics.Errorf(diag.InvalidIR, source.Span{}, "this IR %s", problem).
		Helpf("write `func main() i32 exported`, or export a `%s` of your own", s.plan.Image().Entry)
}

// withSupport returns a module's code, and an object with what it needs of the run time but lacks.
func (s *session) withSupport(module *ssa.Module, code *obj.File) ([]*obj.File, error) {
	helpers := append(codegen.Helpers(s.plan), ssa.HelperAllocate, ssa.HelperFree)
	var missing []ssa.Helper
	for _, symbol := range code.Symbols {
		if symbol.Section == obj.Undefined && slices.Contains(helpers, ssa.Helper(symbol.Name)) {
			missing = append(missing, ssa.Helper(symbol.Name))
		}
	}
	var main *ssa.Definition
	if s.options.Emit.isLinked() && s.needsStart(module) {
		main = exported(module, entryName)
	}
	if len(missing) == 0 && main == nil {
		return []*obj.File{code}, nil
	}
	own := len(s.Timings)
	support, err := s.compileSupport(helpers, missing, main)
	total := Timing{Stage: "run time"}
	for _, timing := range s.Timings[own:] {
		total.Duration += timing.Duration
	}
	s.Timings = append(s.Timings[:own], total)
	return []*obj.File{code, support}, err
}

// compileSupport exports the missing helpers and, if main is not nil, start-up code that calls it.
func (s *session) compileSupport(helpers, missing []ssa.Helper, main *ssa.Definition) (*obj.File, error) {
	support, err := s.lower((*loader).openEmptyProgram, forProgram, helpers)
	if err != nil {
		return nil, err
	}
	err = s.stage("lower", func() error {
		for i := range support.Symbols {
			symbol := &support.Symbols[i]
			symbol.Exported = symbol.Exported && main != nil || slices.Contains(missing, ssa.Helper(symbol.Name))
		}
		if main == nil {
			return nil
		}
		return forwardMain(support, main.Signature)
	})
	if err == nil {
		err = s.optimise(support)
	}
	if err != nil {
		return nil, err
	}
	code, err := s.generate(support, nil)
	if err == nil {
		code.Name = "the run time"
	}
	return code, err
}

func (l *loader) openEmptyProgram() *module {
	entry := l.add(&module{})
	l.addSource(entry, libraryPrefix+"main.sec", libraryPrefix+"main.sec", emptyProgram)
	return entry
}

// forwardMain makes the `main` of the empty program call that of the other object.
func forwardMain(support *ssa.Module, signature ssa.Signature) error {
	own, found := support.Lookup(emptyMain)
	if !found {
		return errors.New("the run time does not call " + emptyMain)
	}
	signature.NoReturn = false
	callee := support.Declare(ssa.Definition{Name: entryName, Signature: signature})
	b := ssa.NewBuilder(support, own)
	if results := b.Call(callee); len(results) == 0 {
		b.Return(b.Word(0))
	} else {
		b.Return(b.Resize(support.Word(), results[0], true))
	}
	support.Symbols[own].Func = b.Finish()
	return nil
}

// hideHelpers lets several objects from secc meet in one link, each with its own helpers.
func hideHelpers(object *obj.File) {
	for i := range object.Symbols {
		if symbol := &object.Symbols[i]; symbol.Section != obj.Undefined && strings.HasPrefix(symbol.Name, helperPrefix) {
			symbol.Binding = elf.STB_LOCAL
		}
	}
}
