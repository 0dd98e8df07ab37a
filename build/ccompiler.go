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
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

const cExtension = ".c"

// compileC replaces the C in Output with the executable that the user's compiler makes of it. The
// C is kept as an intermediate, and ends with the command.
func (s *session) compileC() error {
	named := cmp.Or(s.options.CC, os.Getenv("CC"), "cc")
	words := []string{named}
	if _, err := exec.LookPath(named); err != nil && strings.TrimSpace(named) != "" {
		words = strings.Fields(named)
	}
	compiler, err := exec.LookPath(words[0])
	if err == nil {
		compiler, err = filepath.Abs(compiler)
	}
	if err != nil {
		s.diagnostics.Platformf(diag.MissingToolchain, source.Span{}, "the back end `c` needs a C compiler, but there is no `%s`", words[0]).
			Helpf("name a GCC-compatible one with `--cc` or $CC, or write only the C with `--emit c`")
		return nil
	}
	const input, output = "program.c", "program"
	words = slices.Concat(words, cFlags(s.plan), []string{"-o", output, input}, s.objectPaths(), []string{"-lm"})
	text := s.Output
	// A line comment ends with its line, so no word can close it.
	s.intermediates = append(s.intermediates, intermediate{cExtension, fmt.Appendf(slices.Clip(text), "\n// Compiled, as %s, by %q.\n", input, words)})
	var printed []byte
	folder, err := os.MkdirTemp("", "secc-c-")
	if err == nil {
		defer func() { _ = os.RemoveAll(folder) }() // the system clears its temporary files in the end
		err = os.WriteFile(filepath.Join(folder, input), text, 0o600)
	}
	if err == nil {
		arguments := slices.Clone(words[1:])
		at := slices.Index(arguments, input)
		arguments[at-1], arguments[at] = filepath.Join(folder, output), filepath.Join(folder, input)
		// Debug information must name neither the temporary folder nor the current one.
		if current, err := os.Getwd(); err == nil {
			arguments = append(arguments, "-fdebug-prefix-map="+current+"="+cmp.Or(s.plan.Profile().SourceRoot, "."), "-fdebug-prefix-map="+folder+"=.")
		}
		printed, err = exec.CommandContext(context.Background(), compiler, arguments...).CombinedOutput()
	}
	if err == nil {
		s.Output, err = os.ReadFile(filepath.Join(folder, output))
	}
	if err != nil {
		s.reportCompiler(words, printed, err)
	}
	return nil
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

// objectPaths returns the `objects` of the manifest, as seen from any folder.
func (s *session) objectPaths() (paths []string) {
	inputs, _ := s.listedInputs(true)
	for _, input := range inputs {
		if absolute, err := filepath.Abs(input.Path); err == nil {
			paths, s.inputs = append(paths, absolute), append(s.inputs, input.Path)
		}
	}
	return paths
}
