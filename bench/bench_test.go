// Package bench_test measures secc beside its peers. docs/performance.md has the figures.
package bench_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

// A program is a folder with main.sec, its twins main.c and main.go, and what both print.
type program string

func programs(t testing.TB) (all []program) {
	entries, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		all = append(all, program(entry.Name()))
	}
	return all
}

func (p program) file(name string) string { return filepath.Join("testdata", string(p), name) }

// compile builds the program with secc.
func (p program) compile(t testing.TB, request platform.Request, emit build.Emit) *build.Result {
	result, err := build.Compile(build.Options{Path: p.file("main.sec"), Platform: request, Emit: emit})
	if err != nil || result.Diagnostics.Failed() {
		t.Fatal(p, err, result.Diagnostics)
	}
	return result
}

// bySecc returns the path of a release build.
func (p program) bySecc(t testing.TB, request platform.Request) string {
	request.Profile = "release"
	executable := filepath.Join(t.TempDir(), "ours")
	if result := p.compile(t, request, build.Executable); !result.Save(executable) {
		t.Fatal(p, result.Diagnostics)
	}
	return executable
}

// byC returns the path of what a C compiler makes of the twin. The arguments follow the source.
func (p program) byC(t testing.TB, compiler string, arguments ...string) string {
	output := filepath.Join(t.TempDir(), "peer")
	mustRun(t, "", append([]string{testtool.Need(t, compiler), "-ffp-contract=off", p.file("main.c"), "-o", output}, arguments...)...)
	return output
}

func (p program) byGo(t testing.TB) string {
	output := filepath.Join(t.TempDir(), "peer")
	mustRun(t, "", testtool.Need(t, "go"), "build", "-o", output, p.file("main.go"))
	return output
}

func mustRun(t testing.TB, folder string, words ...string) {
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", words, err, output)
	}
}

// run checks what a build of the program prints, and returns how long it took.
func (p program) run(t testing.TB, command *exec.Cmd) time.Duration {
	want, err := os.ReadFile(p.file("expected.txt"))
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	got, err := command.Output()
	elapsed := time.Since(start)
	if err != nil || string(got) != string(want) {
		t.Fatalf("%s printed %q (%v), want %q", p, got, err, want)
	}
	return elapsed
}

func TestProgramsPrintWhatIsExpected(t *testing.T) {
	for _, p := range programs(t) {
		t.Run(string(p), func(t *testing.T) {
			t.Parallel()
			p.run(t, exec.CommandContext(t.Context(), p.bySecc(t, platform.Request{})))
		})
	}
}
