package abitest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
)

const strict = "-fsyntax-only -ffreestanding -Wall -Wextra -pedantic -Werror"

func headerOf(archive string) string { return strings.TrimSuffix(archive, ".a") + ".h" }

func TestProgramsUseALibraryThroughItsHeader(t *testing.T) {
	forEachABI(t, func(t *testing.T, a abi) {
		archive := a.compileSec(t, "testdata/motor.sec", "release", build.StaticLibrary)
		a.gcc(t, strict+" -std=c99 -Wstrict-prototypes", headerOf(archive))
		program := a.compileC(t, "testdata/motor.c", "-I", filepath.Dir(archive))
		for _, linker := range linkers {
			if got := a.run(t, a.link(t, linker, program, archive)); !slices.Equal(got, []int{8}) {
				t.Errorf("%s: got %v, want 8 checks and no failure", linker, got)
			}
		}
	})
}

func TestHeaderText(t *testing.T) {
	header := headerOf(abis[0].compileSec(t, "testdata/motor.sec", "debug", build.StaticLibrary))
	if got, want := testtool.Must(os.ReadFile(header))(t), testtool.Must(os.ReadFile("testdata/expected.h"))(t); string(got) != string(want) {
		t.Errorf("the header is not testdata/expected.h:\n%s", got)
	}
	for _, standard := range []string{"-std=c++11", "-std=gnu++20"} {
		tool(t, "x86_64-linux-gnu-g++", append(strings.Fields(strict), standard, "-xc++", header)...)
	}
}

func TestOnlyAGeneratedHeaderIsReplaced(t *testing.T) {
	result := testtool.Must(build.Compile(build.Options{Path: "testdata/motor.sec", Platform: abis[0].request, Emit: build.StaticLibrary}))(t)
	const own = "int written_by_hand;\n"
	header := save(t, "own.h", []byte(own))
	for attempt := range 2 {
		if !result.Save(filepath.Join(filepath.Dir(header), "libmotor.a")) {
			t.Errorf("attempt %d to save the library failed", attempt+1)
		}
	}
	if result.Save(filepath.Join(filepath.Dir(header), "own.a")) || string(testtool.Must(os.ReadFile(header))(t)) != own {
		t.Error("a header written by hand was replaced")
	}
}

// The header has each struct's size checked, so this also compares the layouts that it asks for.
func TestHeadersOfGeneratedTypes(t *testing.T) {
	forEachABI(t, func(t *testing.T, a abi) {
		p := newProgram(*firstSeed)
		for range 60 {
			p.declare(p.anyType())
		}
		_, sec := p.sources()
		a.gcc(t, strict+" -std=c99", headerOf(a.compileSec(t, save(t, "half.sec", []byte(sec)), "debug", build.StaticLibrary)))
	})
}
