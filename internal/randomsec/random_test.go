package randomsec_test

import (
	"cmp"
	"flag"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/internal/randomsec"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

var (
	programs = flag.Uint64("programs", 0, "how many programs to try on each target or back end; by default a few")
	join     = flag.Uint64("join", 0, "how many programs to build as one; by default a few")
	targets  = flag.String("targets", "linux-amd64,linux-arm64,linux-arm32,linux-arm32:cortex-m3,linux-arm32:cortex-m4,linux-riscv32", "a list of PLATFORM or PLATFORM:CPU")
	first    = flag.Uint64("first", 1, "the seed of the first program")
	wide     = flag.Bool("wide", true, "use integers of 128 and 256 bits in some programs")
	verify   = flag.Bool("verify", true, "run the compiler's verifiers, which take about half the time")
	patience = flag.Duration("patience", time.Minute, "how long one program may take as a process or in a JVM")
	keep     = flag.String("keep", "", "a folder for the programs that fail")
	shrink   = flag.Bool("shrink", true, "shrink the programs that are kept")
)

const mostFaults = 3 // in one subtest

// Compilations are short, and keep nothing.
func collectRarely(t *testing.T) {
	before := debug.SetGCPercent(800)
	t.Cleanup(func() { debug.SetGCPercent(before) })
}

func resolve(t *testing.T, request platform.Request) *platform.Plan {
	plan, err := platform.Resolve(request)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// TestPrograms tries the native back end on every target.
func TestPrograms(t *testing.T) {
	collectRarely(t)
	for _, target := range strings.Split(*targets, ",") {
		for _, profile := range []string{"debug", "release"} {
			name, cpu, _ := strings.Cut(target, ":")
			request := platform.Request{Target: name, CPU: cpu, Profile: profile}
			plan := resolve(t, request)
			t.Run(target+"/"+profile, func(t *testing.T) {
				t.Parallel()
				if emulator := plan.Emulator(); emulator != "" {
					testtool.Need(t, emulator)
				}
				j, faults := judge{request: request, folder: t.TempDir(), run: runAsProcess}, 0
				for _, g := range groups(cmp.Or(*programs, 6), cmp.Or(*join, 3), randomsec.Options{WordBits: 8 * plan.Machine().WordBytes}) {
					if faults < mostFaults && !j.passes(t, g, g.testCase(t)) {
						faults++
					}
				}
			})
		}
	}
}

func TestSeedDecidesTheProgram(t *testing.T) {
	source := func(seed uint64) string {
		c, _ := randomsec.Generate(randomsec.Options{Seed: seed, WordBits: 64}).Case()
		return c.Source
	}
	if once := source(1); once != source(1) || once == source(2) {
		t.Error("programs must be equal just when their seeds are")
	}
}

func TestShrinkingKeepsOnlyTheFault(t *testing.T) {
	shrunk := 0
	for seed := uint64(1); shrunk < 3; seed++ {
		program := randomsec.Generate(randomsec.Options{Seed: seed, WordBits: 64, PanicOdds: 1})
		before, _ := program.Case()
		if before.Panic == "" {
			continue
		}
		shrunk++
		program.Shrink(func(c randomsec.Case) bool { return c.Panic == before.Panic })
		if after, ok := program.Case(); !ok || after.Panic != before.Panic || len(after.Source) > len(before.Source)/2 {
			t.Errorf("seed %d shrinks from %d bytes to\n%s", seed, len(before.Source), after.Source)
		}
	}
}

func TestProgramsUseEachConstruct(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(150) {
		c, ok := randomsec.Generate(randomsec.Options{Seed: seed, WordBits: 64}).Case()
		if !ok {
			t.Fatalf("seed %d gives no valid program", seed)
		}
		all.WriteString(c.Source)
	}
	for _, construct := range []string{
		"free {", "is available", "discard ", "defer {", " where ", "(ref mut b", "capture(<-", "capture(ref mut ", "[P](", "(fuel - ",
		"[] :=", "list[", "map[", "set[", ".Insert(", ".RemoveAt(", `$"`, ".ToString()",
	} {
		if !strings.Contains(all.String(), construct) {
			t.Errorf("no program has %q", construct)
		}
	}
}
