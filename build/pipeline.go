package build

import (
	"bytes"
	"errors"
	"path/filepath"

	"github.com/secc-lang/secc/check"
	"github.com/secc-lang/secc/codegen"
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
	_, err := s.frontEnd(lower.New(s.plan, &s.files), false)
	return err
}

func (s *session) compile() error {
	module, err := s.intermediate()
	if err != nil {
		return err
	}
	err = s.stage("optimise", func() error {
		return opt.Run(module, opt.Options{Level: s.plan.Profile().Optimization, Workers: s.options.Workers, Verify: s.options.Verify})
	})
	if err != nil {
		return err
	}
	if s.options.Emit == IR {
		return s.stage("print", func() error { s.Output = []byte(module.String()); return nil })
	}
	return s.backEnd(module)
}

func (s *session) frontEnd(evaluator *lower.Lowerer, executable bool) (program *mir.Program, err error) {
	var modules []*check.Module
	err = s.tolerantStage("parse", func() (err error) {
		modules, err = s.load(executable)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = s.stage("check", func() error {
		program = check.Check(check.Input{
			Plan: s.plan, Files: &s.files, Modules: modules, Evaluator: evaluator,
			Assembler: assembler{s.plan}, Diagnostics: &s.diagnostics, Executable: executable,
		})
		return nil
	})
	return program, err
}

// intermediate returns the program's IR, before optimisation.
func (s *session) intermediate() (module *ssa.Module, err error) {
	if filepath.Ext(s.options.Path) == irExtension && !isFolder(s.options.Path) {
		err = s.stage("parse", func() error { module = s.readIR(); return nil })
		return module, err
	}
	lowerer := lower.New(s.plan, &s.files)
	program, err := s.frontEnd(lowerer, true)
	if err != nil {
		return nil, err
	}
	err = s.stage("lower", func() (err error) {
		module, err = lowerer.Lower(program, codegen.Helpers(s.plan))
		if failure, ok := errors.AsType[*lower.StaticError](err); ok {
			s.diagnostics.Errorf(diag.NotConstant, failure.Static.Span, "%v", failure)
		}
		switch {
		case s.diagnostics.ErrorCount() > 0:
			return errReported
		case err == nil && s.options.Verify:
			return ssa.Verify(module)
		}
		return err
	})
	return module, err
}

func (s *session) readIR() *ssa.Module {
	text, ok := s.read(s.options.Path)
	if !ok {
		return nil
	}
	module, err := ssa.Parse(shown(s.options.Path), text)
	if err == nil {
		err = ssa.Verify(module)
	}
	if err != nil {
		s.diagnostics.Errorf(diag.InvalidIR, source.Span{}, "%v", err)
	} else if wanted := s.plan.Machine().WordBytes; module.WordBytes != wanted {
		s.diagnostics.Errorf(diag.InvalidIR, source.Span{}, "this IR has %d-bit pointers, but %s has %d-bit ones", 8*module.WordBytes, s.plan.Name(), 8*wanted).
			Helpf("choose the platform that it was made for with `--target`")
	}
	return module
}

func (s *session) backEnd(module *ssa.Module) error {
	options := codegen.Options{Workers: s.options.Workers, Verify: s.options.Verify}
	var listing bytes.Buffer
	if s.options.Emit == Assembly {
		options.Listing = &listing
	}
	var code *obj.File
	err := s.stage("codegen", func() (err error) {
		code, err = codegen.Compile(module, s.plan, options)
		return err
	})
	if err != nil || s.options.Emit == Assembly {
		s.Output = append([]byte{}, listing.Bytes()...)
		return err
	}
	return s.stage("link", func() (err error) {
		s.Output, err = s.link(code)
		return s.reportSymbols(err)
	})
}

// reportSymbols makes diagnostics of the linker's errors that a program can cause, and returns the rest.
func (s *session) reportSymbols(err error) error {
	switch err := err.(type) {
	case *link.UndefinedError:
		s.diagnostics.Errorf(diag.LinkFailure, source.Span{}, "%v", err).
			Note("secc links no C library; `--emit obj` leaves the symbol to another linker")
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

// link joins the program's code with the assembly files of the run time.
func (s *session) link(code *obj.File) ([]byte, error) {
	objects := []*obj.File{code}
	for _, file := range runtime.Assembly(s.plan.Layers()) {
		object, err := codegen.Assemble(libraryPrefix+file.Name, file.Text, s.plan)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	if s.options.Emit == Executable {
		return link.Executable(objects, s.plan)
	}
	combined, err := link.Combine(objects)
	if err != nil {
		return nil, err
	}
	return obj.Write(combined)
}
