package build_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

const panicStatus = 101

var targets = []string{"linux-amd64", "linux-arm64", "linux-arm32", "linux-riscv32"}

// thorough is set in CI. Elsewhere the slow tests take a sample.
var thorough = os.Getenv("CI") != ""

func TestMain(m *testing.M) {
	debug.SetGCPercent(1600) // as in the command, collecting often would take most of the time
	m.Run()
}

// program is a conformance case; testdata/conformance/README.md has the format.
type program struct {
	path  string
	lines []string
}

func (p program) headers(key string) (values []string) {
	for _, line := range p.lines {
		if value, ok := strings.CutPrefix(line, "// "+key+":"); ok {
			values = append(values, strings.TrimPrefix(value, " "))
		}
	}
	return values
}

func (p program) marked(mark string) (numbers []int) {
	for i, line := range p.lines {
		if strings.HasSuffix(strings.TrimSpace(line), "// "+mark) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

func (p program) appliesTo(t *testing.T, target string) bool {
	for _, only := range p.headers("target") {
		if mustResolve(t, only).Name() != target {
			return false
		}
	}
	return true
}

func mustResolve(t *testing.T, target string) *platform.Plan {
	plan, err := platform.Resolve(platform.Request{Target: target})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestConformance(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/conformance/*/*.sec")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for number, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n"), "\n")
		c := program{path, lines}
		expect := strings.Fields(c.headers("expect")[0])
		judge, profiles := c.judgeRun, []string{"debug", "release"}
		if expect[0] == "ok" || expect[0] == "error" {
			judge, profiles = c.judgeCheck, profiles[:1]
		}
		if device := c.headers("device"); device != nil {
			t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".sec")+"/"+device[0], func(t *testing.T) {
				t.Parallel()
				c.judgeCheck(t, expect, build.Options{Path: path, Platform: platform.Request{Device: device[0]}, Verify: true})
			})
			continue
		}
		for i, target := range targets {
			for j, profile := range profiles {
				// The sample is two builds of each case: the first target's, and one of the others in turn.
				sampled := i == 0 && j == number%len(profiles) || i == 1+number%(len(targets)-1) && j == (number+1)%len(profiles)
				// CI has every target, the first in both profiles and the others in one.
				sampled = sampled || *everyCase || thorough && (i == 0 || j == (number+i)%len(profiles))
				if !c.appliesTo(t, target) || !sampled && c.headers("target") == nil {
					continue
				}
				name := filepath.Base(filepath.Dir(path)) + "/" + strings.TrimSuffix(filepath.Base(path), ".sec")
				t.Run(name+"/"+target+"/"+profile, func(t *testing.T) {
					t.Parallel()
					judge(t, expect, build.Options{Path: path, Platform: platform.Request{Target: target, Profile: profile}, Verify: true})
				})
			}
		}
	}
}

// TestFloatsOnEachProcessor runs on models that refuse what the processor lacks.
func TestFloatsOnEachProcessor(t *testing.T) {
	const path, plain = "../testdata/conformance/runtime/float_rounding.sec", "rv32,zba=false,zbb=false,zbc=false,zbs=false"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ target, cpu, model string }{
		{"linux-riscv32", "rv32i", plain + ",m=false,a=false,c=false,f=false,d=false"},
		{"linux-riscv32", "rv32imac", "sifive-e31"},
		{"linux-riscv32", "rv32imafdc", plain},
		{"linux-arm32", "cortex-m3", "cortex-r5"},
		{"linux-arm32", "cortex-m4", "cortex-r5f"},
	} {
		t.Run(c.cpu, func(t *testing.T) {
			t.Setenv("QEMU_CPU", c.model)
			request := platform.Request{Target: c.target, CPU: c.cpu, Profile: "release"}
			program{path, strings.Split(string(text), "\n")}.judgeRun(t, []string{"exit", "0"}, build.Options{Path: path, Platform: request})
		})
	}
}

func describe(diagnostics build.Diagnostics) string {
	var text strings.Builder
	_ = diagnostics.WriteText(&text, build.Style{}) // a strings.Builder never fails
	return text.String()
}

func (p program) judgeCheck(t *testing.T, _ []string, options build.Options) {
	result, err := build.Check(options)
	if err != nil {
		t.Fatal(err)
	}
	var lines []int
	for _, entry := range result.Diagnostics {
		if _, registered := diag.Lookup(entry.ID); !registered {
			t.Errorf("%s is not in the registry", entry.ID)
		}
		if entry.Severity != diag.Error {
			continue
		}
		line := 0
		if entry.Primary != nil && filepath.Base(entry.Primary.File) == filepath.Base(p.path) {
			line = entry.Primary.Start.Line
		}
		lines = append(lines, line)
	}
	if lines, want := slices.Compact(lines), p.marked("ERROR"); !slices.Equal(lines, want) {
		t.Errorf("errors on lines %v, want %v:\n%s", lines, want, describe(result.Diagnostics))
	}
}

func (p program) judgeRun(t *testing.T, expect []string, options build.Options) {
	status, stdout, stderr := buildAndRun(t, options)
	p.judgeOutcome(t, expect, status, stdout, stderr)
}

func (p program) judgeOutcome(t *testing.T, expect []string, status int, stdout, stderr string) {
	if expect[0] == "panic" {
		for _, line := range p.marked("PANIC") {
			place := regexp.MustCompile(fmt.Sprintf(`panic: .* at %s:%d:`, regexp.QuoteMeta(filepath.Base(p.path)), line))
			if status == panicStatus && place.MatchString(stderr) {
				return
			}
		}
		t.Fatalf("status %d and %q, want a panic on line %v", status, stderr, p.marked("PANIC"))
	}
	if strconv.Itoa(status) != expect[1] {
		t.Errorf("status %d, want %s: %s", status, expect[1], stderr)
	}
	if want := p.headers("stdout"); want != nil && strings.TrimSuffix(stdout, "\n") != strings.Join(want, "\n") {
		t.Errorf("printed\n%s\nwant\n%s", stdout, strings.Join(want, "\n"))
	}
}

func mustCompile(t *testing.T, options build.Options) *build.Result {
	t.Helper()
	result, err := build.Compile(options)
	if err != nil || result.Output == nil {
		t.Fatalf("%v\n%s", err, describe(result.Diagnostics))
	}
	return result
}

func buildAndRun(t *testing.T, options build.Options) (status int, stdout, stderr string) {
	t.Helper()
	return execute(t, mustCompile(t, options), options.Platform.Target)
}

func execute(t *testing.T, result *build.Result, target string) (status int, stdout, stderr string) {
	t.Helper()
	if emulator := mustResolve(t, target).Emulator(); emulator != "" {
		testtool.Need(t, emulator)
	}
	got, ended := runFor(t, result, time.Minute)
	if !ended || got.status < 0 {
		t.Fatalf("it ran out of time, or a signal ended it: %s", got.stderr)
	}
	return got.status, got.stdout, got.stderr
}

// An outcome is all that a run shows. The status is negative after a signal.
type outcome struct {
	status         int
	stdout, stderr string
}

// runFor stops a program that has not ended within the limit.
func runFor(t *testing.T, result *build.Result, limit time.Duration) (got outcome, ended bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	command, remove := result.Command(ctx)
	if command == nil {
		t.Fatal(describe(result.Diagnostics))
	}
	defer remove()
	var output, errors strings.Builder
	command.Stdout, command.Stderr = &output, &errors
	if err := command.Run(); command.ProcessState == nil && ctx.Err() == nil {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), output.String(), errors.String()}, ctx.Err() == nil
}
