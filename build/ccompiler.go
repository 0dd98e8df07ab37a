package build

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

const (
	cExtension = ".c"
	cProgram   = "program" // the name of the executable, and with the extension of its source, in a temporary folder
)

// compileC replaces the C in Output with the executable that the user's compiler makes of it. The
// C is kept as an intermediate, and ends with the command.
func (s *session) compileC() error {
	compiler := s.findCompiler()
	if compiler == nil {
		return nil
	}
	text, shown := s.Output, s.compilerCommand(compiler, "")
	// A line comment ends with its line, so no word can close it.
	kept := fmt.Appendf(slices.Clip(text), "\n// Compiled, as %s, by %q.\n", cProgram+cExtension, shown)
	s.intermediates = append(s.intermediates, intermediate{cExtension, kept})
	folder, err := os.MkdirTemp("", "secc-c-")
	if err == nil {
		defer func() { _ = os.RemoveAll(folder) }() // the system clears its temporary files in the end
		err = os.WriteFile(filepath.Join(folder, cProgram+cExtension), text, 0o600)
	}
	if err != nil {
		s.diagnostics.Errorf(diag.UnwritableOutput, source.Span{}, "cannot write the C to a temporary folder in `%s`: %s", os.TempDir(), disk.Reason(err)).
			Helpf("choose another folder with TMPDIR")
	} else if printed, err := s.runCompiler(compiler, folder); err != nil {
		s.reportCompiler(shown, printed, err)
	}
	return nil
}

// findCompiler returns the compiler's name and flags, or reports that there is none and returns nil.
func (s *session) findCompiler() []string {
	named := cmp.Or(s.options.CC, os.Getenv("CC"), "cc")
	words := []string{named}
	if _, err := exec.LookPath(named); err != nil && strings.TrimSpace(named) != "" {
		words = strings.Fields(named)
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		s.diagnostics.Platformf(diag.MissingToolchain, source.Span{}, "the back end `c` needs a C compiler, but there is no `%s`", words[0]).
			Helpf("name a GCC-compatible one with `--cc` or $CC, or write only the C with `--emit c`")
		return nil
	}
	return words
}

// compilerCommand returns the words that compile the program in a folder.
func (s *session) compilerCommand(compiler []string, folder string) []string {
	program := filepath.Join(folder, cProgram)
	words := slices.Concat(compiler, cFlags(s.plan), []string{"-o", program, program + cExtension})
	objects, _ := s.listedInputs(nativeObjects)
	for _, object := range objects {
		words, s.inputs = append(words, asOperand(disk.Shown(object.Path))), append(s.inputs, object.Path)
	}
	return append(words, "-lm")
}

// asOperand keeps a compiler from taking the name of a file for a flag, or for a file of flags.
func asOperand(name string) string {
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@") {
		return "." + string(filepath.Separator) + name
	}
	return name
}

// runCompiler compiles the program in a folder, and makes the executable the output.
func (s *session) runCompiler(compiler []string, folder string) (printed []byte, err error) {
	// Debug information must name neither the temporary folder nor the current one.
	words := append(s.compilerCommand(compiler, folder),
		"-fdebug-prefix-map="+disk.Absolute(".")+"="+cmp.Or(s.plan.Profile().SourceRoot, "."), "-fdebug-prefix-map="+folder+"=.")
	if printed, err = exec.CommandContext(context.Background(), words[0], words[1:]...).CombinedOutput(); err == nil {
		s.Output, err = os.ReadFile(filepath.Join(folder, cProgram))
	}
	return printed, err
}

func (s *session) reportCompiler(words []string, printed []byte, err error) {
	const mostLines = 20
	lines := strings.Split(string(bytes.TrimSpace(printed)), "\n")
	said := slices.DeleteFunc(lines[:min(len(lines), mostLines)], func(line string) bool { return line == "" })
	if !s.plan.RunsNatively() && !bytes.Contains(printed, []byte("undefined")) {
		s.diagnostics.Platformf(diag.MissingToolchain, source.Span{}, "`%s` cannot build for %s: %v", words[0], s.plan.Name(), err).
			Helpf("name a compiler for that platform with `--cc`, or write only the C with `--emit c`").Notes = said
		return
	}
	s.diagnostics.Errorf(diag.LinkFailure, source.Span{}, "`%s` failed: %v", strings.Join(words, " "), err).Notes = said
}

func cFlags(plan *platform.Plan) []string {
	profile := plan.Profile()
	level := [...]string{platform.OptimizeNone: "-O0", platform.OptimizeSpeed: "-O2", platform.OptimizeSize: "-Os"}[profile.Optimization]
	flags := []string{"-std=c99", level, "-ffp-contract=off", "-fno-math-errno"}
	switch {
	case profile.Strip:
		flags = append(flags, "-s")
	case profile.FullDebug:
		flags = append(flags, "-g")
	case profile.Debug:
		flags = append(flags, "-g1")
	}
	return append(flags, plan.CompilerFlags()...)
}
