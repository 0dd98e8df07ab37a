// Package bench_test times release code beside gcc's. docs/performance.md has the figures.
package bench_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

// A program is a folder with main.sec, its twin main.c, and what both print.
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

// bySecc builds the program, and returns a source of commands that run it.
func (p program) bySecc(t testing.TB) func() *exec.Cmd {
	result, err := build.Compile(build.Options{Path: p.file("main.sec"), Platform: platform.Request{Profile: "release"}})
	if err != nil {
		t.Fatal(err)
	}
	return func() *exec.Cmd {
		command, remove := result.Command(t.Context())
		if command == nil {
			t.Fatalf("%s cannot be run: %v", p, result.Diagnostics)
		}
		t.Cleanup(remove)
		return command
	}
}

func (p program) byGCC(t testing.TB) func() *exec.Cmd {
	executable := filepath.Join(t.TempDir(), "peer")
	compile := exec.CommandContext(t.Context(), testtool.Need(t, "gcc"), "-O2", "-ffp-contract=off", p.file("main.c"), "-o", executable, "-lm")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return func() *exec.Cmd { return exec.CommandContext(t.Context(), executable) }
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
			p.run(t, p.bySecc(t)())
		})
	}
}

// BenchmarkRun reports secc's best time over gcc's. Runs alternate, so that both meet the same noise.
func BenchmarkRun(b *testing.B) {
	var logSum, count float64
	for _, p := range programs(b) {
		b.Run(string(p), func(b *testing.B) {
			ours, theirs := p.bySecc(b), p.byGCC(b)
			ourBest, theirBest := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
			for b.Loop() {
				theirBest = min(theirBest, p.run(b, theirs()))
				ourBest = min(ourBest, p.run(b, ours()))
			}
			ratio := ourBest.Seconds() / theirBest.Seconds()
			logSum, count = logSum+math.Log(ratio), count+1
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ratio, "x-gcc")
		})
	}
	b.Logf("geometric mean: %.2f", math.Exp(logSum/count))
}
