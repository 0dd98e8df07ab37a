package bench_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/internal/testtool"
)

func buildSecc(b *testing.B) string {
	secc := filepath.Join(b.TempDir(), "secc")
	mustRun(b, "", testtool.Need(b, "go"), "build", "-o", secc, "../cmd/secc")
	return secc
}

// generate returns a folder with one program in Sec, C and Go. The shape is "functions" or "function".
func generate(b *testing.B, shape string, lines int) string {
	folder := b.TempDir()
	mustRun(b, "", testtool.Need(b, "python3"), "tools/generate.py", shape, strconv.Itoa(lines), folder)
	return folder
}

// compilation is a command, with the least time and the most memory that it has taken.
type compilation struct {
	folder             string
	words              []string
	seconds, megabytes float64
}

func newCompilation(folder, compiler, arguments string) *compilation {
	return &compilation{folder: folder, words: append([]string{compiler}, strings.Fields(arguments)...), seconds: math.Inf(1)}
}

func (c *compilation) measure(b *testing.B) {
	// Go may cache its library, but not the program.
	twin := filepath.Join(c.folder, "main.go")
	text, err := os.ReadFile(twin)
	if err == nil {
		err = os.WriteFile(twin, fmt.Appendf(text, "// %d\n", time.Now().UnixNano()), 0o644)
	}
	if err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	mustRun(b, c.folder, slices.Concat([]string{testtool.Need(b, "time"), "-f", "%M", "-o", "peak"}, c.words)...)
	c.seconds = min(c.seconds, time.Since(start).Seconds())
	var kibibytes float64
	if text, err = os.ReadFile(filepath.Join(c.folder, "peak")); err == nil {
		_, err = fmt.Sscan(string(text), &kibibytes)
	}
	if err != nil {
		b.Fatal(err)
	}
	c.megabytes = max(c.megabytes, kibibytes*1024/1e6)
}

func measureAll(b *testing.B, compilations ...*compilation) {
	for b.Loop() {
		for _, c := range compilations {
			c.measure(b)
		}
	}
	b.ReportMetric(0, "ns/op")
}

const (
	debugBuild   = "build main.sec --no-cache -o out"
	releaseBuild = debugBuild + " --release"
)

// BenchmarkCompile gives how many times faster than its peers secc builds 20,000 lines.
func BenchmarkCompile(b *testing.B) {
	secc, gcc, folder := buildSecc(b), testtool.Need(b, "gcc"), generate(b, "functions", 20_000)
	release, debug := newCompilation(folder, secc, releaseBuild), newCompilation(folder, secc, debugBuild)
	optimising, plain := newCompilation(folder, gcc, "-O2 -o out main.c"), newCompilation(folder, gcc, "-O0 -o out main.c")
	byGo := newCompilation(folder, testtool.Need(b, "go"), "build -o out main.go")
	byGo.measure(b)
	measureAll(b, optimising, byGo, release, plain, debug)
	b.ReportMetric(optimising.seconds/release.seconds, "release-v-gcc-O2")
	b.ReportMetric(byGo.seconds/release.seconds, "release-v-go")
	b.ReportMetric(plain.seconds/debug.seconds, "debug-v-gcc-O0")
}

// BenchmarkScaling gives the time for ten times the lines over the time for the smaller program, and the larger one's memory.
func BenchmarkScaling(b *testing.B) {
	secc := buildSecc(b)
	for _, input := range []struct {
		shape string
		lines int
	}{{"functions", 20_000}, {"function", 5_000}} {
		small, large := generate(b, input.shape, input.lines), generate(b, input.shape, 10*input.lines)
		for _, profile := range []string{"debug", "release"} {
			b.Run(input.shape+"/"+profile, func(b *testing.B) {
				arguments := debugBuild + " --profile " + profile
				once, tenfold := newCompilation(small, secc, arguments), newCompilation(large, secc, arguments)
				measureAll(b, once, tenfold)
				b.ReportMetric(tenfold.seconds/once.seconds, "x-time")
				b.ReportMetric(tenfold.megabytes, "MB")
			})
		}
	}
}
