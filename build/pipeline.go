package build

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/cheader"
	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/instrument"
	"github.com/secc-lang/secc/internal/lower"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/opt"
)

func (s *session) checkOnly() error { return s.checkFrom((*loader).openEntry, forChecking) }

func (s *session) checkFrom(openEntry func(*loader) *module, wanted purpose) error {
	modules, _, err := s.parse(openEntry, wanted, false)
	if err == nil {
		_, err = s.check(modules, lower.New(s.plan, &s.files), wanted, s.cache.table())
	}
	return err
}

func (s *session) compile() error {
	if filepath.Ext(s.options.Path) == irExtension && !disk.IsFolder(s.options.Path) {
		var module *ssa.Module
		if err := s.stage("parse", func() error { module = s.readIR(); return nil }); err != nil {
			return err
		}
		return s.compileIR(module)
	}
	if at := s.options.place; at.isProduct && at.target.Kind == manifest.Test && (&manifest.Tree{Root: at.root}).List(at.module).HasTests() {
		return s.compileTests()
	}
	wanted := forProgramOrLibrary
	switch s.options.Emit {
	case Executable, Map, Binary, IntelHex:
		wanted = forProgram
	case StaticLibrary:
		wanted = forLibrary
	}
	module, err := s.lower((*loader).openEntry, wanted, s.helpers())
	if err != nil {
		return err
	}
	return s.compileIR(module)
}

// helpers returns those that a program's IR must define, though its source does not call them.
func (s *session) helpers() []ssa.Helper {
	return append(codegen.Helpers(s.plan), instrument.Helpers(s.plan.Profile().Instrument)...)
}

// purpose says whether the entry module is that of a program, with a `main`.
type purpose uint8

const (
	forChecking purpose = iota
	forProgram
	forLibrary
	forProgramOrLibrary // a program if it is `module main`
)

// parse loads a program. If the cache has its IR, it returns that too.
func (s *session) parse(openEntry func(*loader) *module, wanted purpose, withCode bool) (modules []*check.Module, recalled *ssa.Module, err error) {
	err = s.tolerantStage("parse", func() (err error) {
		if modules, err = s.load(openEntry, wanted == forProgram); err != nil || !s.awaitsCache() {
			return err
		}
		recalled, err = s.recall(wanted, withCode)
		return err
	})
	return modules, recalled, err
}

func (s *session) check(modules []*check.Module, evaluator *lower.Lowerer, wanted purpose, table *memo.Table) (program *mir.Program, err error) {
	entry := modules[len(modules)-1]
	executable := wanted == forProgram || len(entry.Tests) > 0 || wanted == forProgramOrLibrary && slices.ContainsFunc(entry.Files, declaresEntry)
	err = s.stage("check", func() error {
		input := s.checkerInput(modules, evaluator, &s.diagnostics)
		input.Executable, input.Table = executable, table
		program = check.Check(input)
		if s.externs == nil {
			s.foreignStacks = program.ForeignStacks
			s.evidence = program.Evidence
			s.externs, s.handlers = program.Externs, program.Handlers
		}
		if wanted != forChecking && len(program.Roots) == 0 && s.diagnostics.ErrorCount() == 0 {
			s.diagnostics.Errorf(diag.NothingExported, source.Span{}, "`%s` is a library that exports nothing", s.options.Path).
				Helpf("mark the functions that C may call with `@export`")
		}
		return nil
	})
	return program, err
}

// lower returns the IR of Sec source and of some helpers, before optimisation.
func (s *session) lower(openEntry func(*loader) *module, wanted purpose, helpers []ssa.Helper) (lowered *ssa.Module, err error) {
	isCached := s.awaitsCache()
	modules, lowered, err := s.parse(openEntry, wanted, true)
	if err != nil || lowered != nil {
		return lowered, err
	}
	lowerer := lower.New(s.plan, &s.files)
	var table *memo.Table
	if isCached {
		table = s.cache.table()
		lowerer.Reuse(table, s.options.Workers)
	}
	program, err := s.check(modules, lowerer, wanted, table)
	if err != nil {
		return nil, err
	}
	err = s.stage("lower", func() (err error) {
		if wanted == forLibrary {
			s.Header = cheader.Generate(s.programName(), s.plan.Name(), program.Exports)
		}
		lowered, err = lowerer.Lower(program, helpers)
		if failure, ok := errors.AsType[*lower.StaticError](err); ok {
			s.diagnostics.Errorf(diag.NotConstant, failure.Static.Span, "%v", failure)
		}
		switch {
		case s.diagnostics.ErrorCount() > 0:
			return errReported
		case err == nil && s.options.Verify:
			return ssa.Verify(lowered)
		case err == nil && isCached:
			s.rememberLowered(lowered, lowerer.Stored())
		}
		return err
	})
	return lowered, err
}

// compileIR takes a module through the stages that know nothing of Sec.
func (s *session) compileIR(module *ssa.Module) error {
	if s.options.Emit == Evidence {
		return s.emitEvidence()
	}
	if err := s.instrument(module); err != nil {
		return err
	}
	if err := s.optimise(module); err != nil {
		return err
	}
	if s.options.KeepIntermediates || s.options.Emit == IR {
		s.storedForm(module).OpenAll()
	}
	if s.options.KeepIntermediates && !s.options.Emit.IsText() {
		s.intermediates = append(s.intermediates, intermediate{irExtension, []byte(module.String())})
	}
	if s.options.Emit == IR {
		return s.stage("print", func() error { s.Output = []byte(module.String()); return nil })
	}
	if s.plan.IsPortable() {
		return s.translate(module)
	}
	if s.options.Emit == Assembly {
		listing := bytes.NewBuffer([]byte{})
		_, err := s.generate(module, listing)
		s.Output = listing.Bytes()
		return err
	}
	code, err := s.generate(module, nil)
	if err != nil {
		return err
	}
	objects, err := s.withSupport(module, code)
	if err == nil {
		objects, err = s.withExportedHandlers(objects)
	}
	if err != nil {
		return err
	}
	return s.stage("link", func() error {
		if err := s.link(objects); err != nil {
			return err
		}
		if err := s.checkLimits(); err != nil {
			return err
		}
		return s.flatten()
	})
}

func (s *session) optimise(module *ssa.Module) error {
	return s.stage("optimise", func() error {
		return opt.Run(module, opt.Options{
			Level: s.plan.Profile().Optimization, InlineLocally: !s.plan.Profile().LTO, OutlivesPanics: s.plan.OutlivesPanics(),
			KeepsClosures: s.plan.Profile().Backend == platform.PCodeBackend,
			Workers:       s.options.Workers, Verify: s.options.Verify, Stored: s.storedForm(module),
		})
	})
}

func (s *session) generate(module *ssa.Module, listing io.Writer) (code *obj.File, err error) {
	err = s.stage("codegen", func() (err error) {
		code, err = codegen.Compile(module, s.plan, codegen.Options{
			Workers: s.options.Workers, Verify: s.options.Verify, Listing: listing, Outermost: []string{entrypoint.Task, threadEntry}, Stored: s.storedForm(module),
		})
		return s.reportRefusal(err)
	})
	return code, err
}

func (s *session) checkerInput(modules []*check.Module, evaluator *lower.Lowerer, diagnostics *diag.List) check.Input {
	return check.Input{
		Plan: s.plan, Files: &s.files, Modules: modules, Evaluator: evaluator,
		Assembler: assembler{s.plan.StandIn()}, Diagnostics: diagnostics,
	}
}
