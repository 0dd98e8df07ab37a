// Package build is the Go API of secc. It drives a program from its source files through every
// stage, and writes or runs the result.
//
//	result, err := build.Compile(build.Options{Path: "hello.sec"})
//	if err == nil && !result.Diagnostics.Failed() {
//		result.Save("hello")
//	}
//	result.Diagnostics.WriteText(os.Stderr, build.Style{})
//
// Whatever is wrong with the program or the configuration is a diagnostic. A Go error is always
// an *InternalError, a bug in secc.
package build

import (
	"time"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Emit is a kind of output.
type Emit uint8

// The kinds of output.
const (
	Executable    Emit = iota
	Object             // one relocatable object with all that the program needs
	Assembly           // a listing of the generated code
	IR                 // the optimised IR, in the text form that Compile also reads
	StaticLibrary      // an archive of the exported functions with all that they need, for C programs
	Map                // the address and origin of every section and symbol of the executable
)

// IsText reports whether the output is for people to read.
func (e Emit) IsText() bool { return e == Assembly || e == IR || e == Map }

// Options describe one build.
type Options struct {
	Path     string // a `.sec` file or a module's folder; for Compile also a `.ssa` file
	Platform platform.Request
	Emit     Emit
	Workers  int  // 0 means one for each processor; the output does not depend on it
	Verify   bool // check the IR after every pass, and the register allocation
}

// Diagnostics is a sorted list of errors and warnings, which can write itself as text or JSON.
type Diagnostics = diag.Report

// Style says how Diagnostics are written as text.
type Style = diag.Style

// Timing is the wall-clock time of one stage.
type Timing struct {
	Stage    string
	Duration time.Duration
}

// Result is the outcome of a build.
type Result struct {
	Diagnostics Diagnostics
	Timings     []Timing
	Output      []byte // nil after Check, or if there are errors
	Header      []byte // the C declarations of a StaticLibrary that is built from Sec

	options Options
	plan    *platform.Plan
	inputs  []string // the paths of the files that were read
}

// Check reports the errors of a program or module, and generates nothing. The result is never nil.
func Check(options Options) (*Result, error) {
	return run(options, (*session).checkOnly)
}

// Compile builds a program. The result is never nil.
func Compile(options Options) (*Result, error) {
	return run(options, (*session).compile)
}

// CompileModule builds IR from any front end, and uses the module up. It ignores options.Path.
//
// An executable starts at the module's exported `_start` if it has one, and otherwise calls its
// exported `main`. Helpers such as ssa.HelperPanic are supplied unless the module defines them.
// The result is never nil.
func CompileModule(module *ssa.Module, options Options) (*Result, error) {
	options.Path = entryName
	return run(options, func(s *session) error {
		if err := s.stage("verify", func() error { s.checkIR(module); return nil }); err != nil {
			return err
		}
		return s.compileIR(module)
	})
}
