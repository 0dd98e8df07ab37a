package randomsec_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/randomsec"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

var (
	programs = flag.Uint64("programs", 12, "how many programs to try on each target")
	targets  = flag.String("targets", "linux-amd64,linux-arm64,linux-arm32,linux-arm32:cortex-m3,linux-arm32:cortex-m4,linux-riscv32", "a list of PLATFORM or PLATFORM:CPU")
	first    = flag.Uint64("first", 1, "the seed of the first program")
	wide     = flag.Bool("wide", true, "use integers of 128 and 256 bits in some programs")
	verify   = flag.Bool("verify", true, "run the compiler's verifiers, which take about half the time")
	keep     = flag.String("keep", "", "a folder for the programs that fail, which are then shrunk")
)

const (
	panicStatus = 101
	mostFaults  = 3 // on one target, in one profile
)

// A fault is how a build disagrees with a case. Shrinking keeps its class.
type fault struct{ class, detail string }

type judge struct {
	request platform.Request
	path    string
}

func (j judge) try(t *testing.T, c randomsec.Case) *fault {
	if err := os.WriteFile(j.path, []byte(c.Source), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := build.Compile(build.Options{Path: j.path, Platform: j.request, Verify: *verify, Workers: 1})
	if err != nil {
		return &fault{"internal error", err.Error()}
	}
	for _, entry := range result.Diagnostics {
		if entry.Severity == diag.Error {
			return &fault{"error " + string(entry.ID), describe(result.Diagnostics)}
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	command, remove := result.Command(ctx)
	if command == nil {
		t.Fatal(describe(result.Diagnostics))
	}
	defer remove()
	var output, report strings.Builder
	command.Stdout, command.Stderr = &output, &report
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	status, wanted := 0, "^$"
	if c.Panic != "" {
		status, wanted = panicStatus, fmt.Sprintf(`^panic: panic\.%s.* at .*\.sec:%d:`, c.Panic, c.PanicLine)
	}
	if command.ProcessState.ExitCode() != status || !regexp.MustCompile(wanted).MatchString(report.String()) || output.String() != c.Output {
		return &fault{"wrong result", fmt.Sprintf("%v with %q and %q, want status %d with %q and %#q",
			command.ProcessState, &output, &report, status, c.Output, wanted)}
	}
	return nil
}

func describe(diagnostics build.Diagnostics) string {
	var text strings.Builder
	for _, entry := range diagnostics {
		if entry.Severity == diag.Error {
			_ = build.Diagnostics{entry}.WriteText(&text, build.Style{}) // a strings.Builder never fails
		}
	}
	return text.String()
}

func (j judge) shrink(t *testing.T, program *randomsec.Program, found *fault, seed uint64) {
	program.Shrink(func(c randomsec.Case) bool {
		again := j.try(t, c)
		return again != nil && again.class == found.class
	})
	c, _ := program.Case()
	path := filepath.Join(*keep, fmt.Sprintf("%s-%s-%d.sec", j.request.Target, j.request.Profile, seed))
	if err := errors.Join(os.MkdirAll(*keep, 0o700), os.WriteFile(path, []byte(c.Source), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Logf("shrunk to %s: %v", path, j.try(t, c))
}

func (j judge) run(t *testing.T, wordBits int) {
	faults := 0
	for seed := *first; seed < *first+*programs && faults < mostFaults; seed++ {
		program := randomsec.Generate(randomsec.Options{Seed: seed, WordBits: wordBits, Wide: *wide && seed%4 == 0, PanicOdds: 5})
		c, ok := program.Case()
		if !ok {
			t.Fatalf("seed %d gives no valid program", seed)
		}
		if found := j.try(t, c); found != nil {
			t.Errorf("seed %d: %s: %s", seed, found.class, found.detail)
			if faults++; *keep != "" {
				j.shrink(t, program, found, seed)
			}
		}
	}
}

func TestPrograms(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // compilations are short, and keep nothing
	for _, target := range strings.Split(*targets, ",") {
		for _, profile := range []string{"debug", "release"} {
			name, cpu, _ := strings.Cut(target, ":")
			request := platform.Request{Target: name, CPU: cpu, Profile: profile}
			plan, err := platform.Resolve(request)
			if err != nil {
				t.Fatal(err)
			}
			t.Run(target+"/"+profile, func(t *testing.T) {
				t.Parallel()
				if emulator := plan.Emulator(); emulator != "" {
					testtool.Need(t, emulator)
				}
				judge{request, filepath.Join(t.TempDir(), "random.sec")}.run(t, 8*plan.Machine().WordBytes)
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
