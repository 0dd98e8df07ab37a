package bench_test

import (
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

// race returns the best time of each executable over that of the first. Runs alternate, so that all meet the same noise.
func (p program) race(b *testing.B, executables ...string) []float64 {
	best := slices.Repeat([]float64{math.Inf(1)}, len(executables))
	for b.Loop() {
		for i, executable := range executables {
			best[i] = min(best[i], p.run(b, exec.CommandContext(b.Context(), executable)).Seconds())
		}
	}
	for i := range best[1:] {
		best[i+1] /= best[0]
	}
	return best[1:]
}

// BenchmarkRun gives times over those of gcc -O2.
func BenchmarkRun(b *testing.B) {
	tabulate(b, programs(b), []string{"secc", "Go"}, func(b *testing.B, p program) []float64 {
		return p.race(b, p.byC(b, "gcc", "-O2", "-lm"), p.bySecc(b, platform.Request{}), p.byGo(b))
	})
}

// BenchmarkPasses gives the time without each back-end pass, over the time with all three.
func BenchmarkPasses(b *testing.B) {
	passes := build.OptimizationOrder()
	tabulate(b, programs(b), passes, func(b *testing.B, p program) []float64 {
		executables := []string{p.bySecc(b, platform.Request{})}
		for i := range passes {
			others := slices.Delete(slices.Clone(passes), i, i+1)
			executables = append(executables, p.bySecc(b, platform.Request{BackendOptimizations: strings.Join(others, ",")}))
		}
		return p.race(b, executables...)
	})
}

// BenchmarkThroughC gives the time of the back end `c` under gcc -O2, over that of the handwritten C.
func BenchmarkThroughC(b *testing.B) {
	b.Setenv("CC", "gcc")
	tabulate(b, programs(b), []string{"secc"}, func(b *testing.B, p program) []float64 {
		return p.race(b, p.byC(b, "gcc", "-O2", "-lm"), p.bySecc(b, platform.Request{Backend: "c"}))
	})
}
