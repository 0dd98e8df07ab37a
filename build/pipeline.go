package build

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/check"
	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/cheader"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/runtime"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/lower"
	"github.com/secc-lang/secc/ssa/opt"
)

func (s *session) checkOnly() error {
	_, err := s.frontEnd((*loader).openEntry, lower.New(s.plan, &s.files), forChecking)
	return err
}

func (s *session) compile() error {
	if filepath.Ext(s.options.Path) == irExtension && !isFolder(s.options.Path) {
		var module *ssa.Module
		if err := s.stage("parse", func() error { module = s.readIR(); return nil }); err != nil {
			return err
		}
		return s.compileIR(module)
	}
	wanted := forProgramOrLibrary
	switch s.options.Emit {
	case Executable, Map:
		wanted = forProgram
	case StaticLibrary:
		wanted = forLibrary
	}
	module, err := s.lower((*loader).openEntry, wanted, codegen.Helpers(s.plan))
	if err != nil {
		return err
	}
	return s.compileIR(module)
}

// purpose says whether the entry module is that of a program, with a `main`.
type purpose uint8

const (
	forChecking purpose = iota
	forProgram
	forLibrary
	forProgramOrLibrary // a program if it is `module main`
)

func (s *session) frontEnd(openEntry func(*loader) *module, evaluator *lower.Lowerer, wanted purpose) (program *mir.Program, err error) {
	var modules []*check.Module
	err = s.tolerantStage("parse", func() (err error) {
		modules, err = s.load(openEntry, wanted == forProgram)
		return err
	})
	if err != nil {
		return nil, err
	}
	executable := wanted == forProgram || wanted == forProgramOrLibrary && slices.ContainsFunc(modules[len(modules)-1].Files, declaresEntry)
	err = s.stage("check", func() error {
		program = check.Check(check.Input{
			Plan: s.plan, Files: &s.files, Modules: modules, Evaluator: evaluator,
			Assembler: assembler{s.plan}, Diagnostics: &s.diagnostics, Executable: executable,
		})
		if s.externs == nil {
			s.externs = program.Externs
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
	lowerer := lower.New(s.plan, &s.files)
	program, err := s.frontEnd(openEntry, lowerer, wanted)
	if err != nil {
		return nil, err
	}
	err = s.stage("lower", func() (err error) {
		if wanted == forLibrary {
			s.Header = cheader.Generate(s.programName(), s.plan.Name(), program.Roots)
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
		}
		return err
	})
	return lowered, err
}

// compileIR takes a module through the stages that know nothing of Sec.
func (s *session) compileIR(module *ssa.Module) error {
	if err := s.optimise(module); err != nil {
		return err
	}
	if s.options.Emit == IR {
		return s.stage("print", func() error { s.Output = []byte(module.String()); return nil })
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
	if err != nil {
		return err
	}
	return s.stage("link", func() (err error) {
		s.Output, err = s.link(objects)
		return s.reportSymbols(err)
	})
}

func (s *session) optimise(module *ssa.Module) error {
	return s.stage("optimise", func() error {
		return opt.Run(module, opt.Options{Level: s.plan.Profile().Optimization, Workers: s.options.Workers, Verify: s.options.Verify})
	})
}

func (s *session) generate(module *ssa.Module, listing io.Writer) (code *obj.File, err error) {
	err = s.stage("codegen", func() (err error) {
		code, err = codegen.Compile(module, s.plan, codegen.Options{Workers: s.options.Workers, Verify: s.options.Verify, Listing: listing})
		return err
	})
	return code, err
}

// reportSymbols makes diagnostics of the linker's errors that a program can cause, and returns the rest.
func (s *session) reportSymbols(err error) error {
	switch err := err.(type) {
	case *link.UndefinedError:
		s.diagnostics.Errorf(diag.LinkFailure, s.externs[err.Symbol], "%v", err).
			Note("secc links no C library; `--emit obj` leaves the symbol to `secc link` or another linker")
	case *link.DuplicateError:
		s.diagnostics.Errorf(diag.LinkFailure, source.Span{}, "%v", err)
	case interface{ Unwrap() []error }:
		var rest []error
		for _, each := range err.Unwrap() {
			rest = append(rest, s.reportSymbols(each))
		}
		return errors.Join(rest...)
	default:
		return err
	}
	return nil
}

// link joins objects with the run time's start-up code, if they have the function that it calls.
func (s *session) link(objects []*obj.File) ([]byte, error) {
	if s.options.Emit != StaticLibrary && defines(objects, startFunction) && !defines(objects, s.plan.Image().Entry) {
		for _, file := range runtime.Assembly(s.plan.Layers()) {
			object, err := codegen.Assemble(libraryPrefix+file.Name, file.Text, s.plan)
			if err != nil {
				return nil, err
			}
			objects = append(objects, object)
		}
	}
	if s.options.Emit == Executable || s.options.Emit == Map {
		return s.linkImage(link.Request{Objects: objects, Image: s.plan.Image()})
	}
	combined, err := link.Combine(objects)
	if err != nil {
		return nil, err
	}
	hideHelpers(combined)
	if s.options.Emit == Object {
		return obj.Write(combined)
	}
	combined.Name = s.programName() + ".o"
	return obj.WriteArchive([]*obj.File{combined})
}

// linkImage returns the executable or its map.
func (s *session) linkImage(request link.Request) ([]byte, error) {
	if s.options.Emit != Map {
		return link.Link(request)
	}
	var text bytes.Buffer
	request.Map = &text
	_, err := link.Link(request)
	return text.Bytes(), err
}
