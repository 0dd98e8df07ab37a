package randomsec_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/randomsec"
	"github.com/secc-lang/secc/platform"
)

const panicStatus = 101

// A fault is how a build disagrees with a case. Shrinking keeps its class.
type fault struct{ class, detail string }

// An outcome is how a run ended.
type outcome struct {
	status         int
	output, report string
}

// A judge builds cases in one way, and runs them.
type judge struct {
	request platform.Request
	cc      string
	folder  string
	run     runner
}

func (j judge) String() string {
	r := j.request
	words := []string{r.Target, r.CPU, r.Backend, j.cc, r.Profile, r.BackendOptimizations}
	return strings.Join(strings.Fields(strings.Join(words, " ")), "_")
}

func (j judge) compile(t *testing.T, c randomsec.Case, emit build.Emit) (*build.Result, *fault) {
	path := filepath.Join(j.folder, "random.sec")
	if err := os.WriteFile(path, []byte(c.Source), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := build.Compile(build.Options{Path: path, Platform: j.request, Emit: emit, CC: j.cc, Verify: *verify, Workers: 1})
	if err != nil {
		return nil, &fault{"internal error", err.Error()}
	}
	for _, entry := range result.Diagnostics {
		if entry.Severity == diag.Error {
			return nil, &fault{"error " + string(entry.ID), describe(result.Diagnostics)}
		}
	}
	return result, nil
}

func (j judge) try(t *testing.T, c randomsec.Case) *fault {
	result, found := j.compile(t, c, build.Executable)
	if found != nil {
		return found
	}
	status, wanted := 0, "^$"
	if c.Panic != "" {
		status, wanted = panicStatus, fmt.Sprintf(`^panic: panic\.%s.* at .*\.sec:%d:`, c.Panic, c.PanicLine)
	}
	if got := j.run(t, result); got.status != status || !regexp.MustCompile(wanted).MatchString(got.report) || got.output != c.Output {
		return &fault{"wrong result", fmt.Sprintf("status %d with %q and %q, want status %d with %q and %#q",
			got.status, got.output, got.report, status, c.Output, wanted)}
	}
	return nil
}

func runAsProcess(t *testing.T, result *build.Result) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), *patience)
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
	return outcome{command.ProcessState.ExitCode(), output.String(), report.String()}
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

// A group is the programs of consecutive seeds that are built as one.
type group struct {
	first, count, size uint64
	options            randomsec.Options
}

func groups(count, size uint64, options randomsec.Options) (all []group) {
	for seed, end := *first, *first+count; seed < end; seed += size {
		all = append(all, group{seed, min(size, end-seed), size, options})
	}
	return all
}

// String gives the flags that repeat the group.
func (g group) String() string {
	return fmt.Sprintf("-first %d -programs %d -join %d", g.first, g.count, g.size)
}

// program lets only the last of several panic, so that they all run.
func (g group) program() *randomsec.Program {
	programs := make([]*randomsec.Program, g.count)
	for i := range programs {
		options := g.options
		options.Seed = g.first + uint64(i)
		if options.Wide = *wide && options.Seed%4 == 0; i == len(programs)-1 {
			options.PanicOdds = max(2, 6-len(programs))
		}
		programs[i] = randomsec.Generate(options)
	}
	return randomsec.Join(programs)
}

func (g group) testCase(t *testing.T) randomsec.Case {
	c, ok := g.program().Case()
	if !ok {
		t.Fatalf("seed %d gives no valid program", g.first)
	}
	return c
}

// passes reports a fault, and with -keep saves the program, shrunk if that is wanted.
func (j judge) passes(t *testing.T, g group, c randomsec.Case) bool {
	found := j.try(t, c)
	if found == nil {
		return true
	}
	t.Errorf("%v, %v: %s: %s", j, g, found.class, found.detail)
	if *keep == "" {
		return false
	}
	if *shrink {
		program := g.program()
		program.Shrink(func(c randomsec.Case) bool { return cmp.Or(j.try(t, c), &fault{}).class == found.class })
		c, _ = program.Case()
	}
	path := filepath.Join(*keep, fmt.Sprintf("%v_%d.sec", j, g.first))
	if err := errors.Join(os.MkdirAll(*keep, 0o700), os.WriteFile(path, []byte(c.Source), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Logf("kept as %s", path)
	return false
}
