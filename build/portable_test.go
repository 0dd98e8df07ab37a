package build_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

var everyCase = flag.Bool("every-case", false, "run every conformance case on every target, profile and back end, not a sample")

// runnableCases calls test with one in so many of the cases that run anywhere, and with its number.
func runnableCases(t *testing.T, oneIn int, test func(t *testing.T, c program, number int)) {
	t.Parallel()
	paths, _ := filepath.Glob("../testdata/conformance/*/*.sec")
	number := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := program{path, strings.Split(strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n"), "\n")}
		if kind := c.expectation()[0]; kind == "ok" || kind == "error" || c.headers("device") != nil || c.headers("target") != nil || c.headers("native") != nil {
			continue
		}
		if number++; *everyCase || number%oneIn == 0 {
			own := number / oneIn
			if *everyCase {
				own = number
			}
			t.Run(strings.TrimSuffix(filepath.Base(path), ".sec"), func(t *testing.T) {
				t.Parallel()
				test(t, c, own)
			})
		}
	}
}

func (p program) expectation() []string { return strings.Fields(p.headers("expect")[0]) }

func (p program) mentions(pattern string) bool {
	return regexp.MustCompile(pattern).MatchString(strings.Join(p.lines, "\n"))
}

// rotating goes through both profiles with each of the eight sets of passes.
func rotating(backend platform.Backend, number int) platform.Request {
	passes := strings.Join(platform.BackendPasses(number/2%8).Names(), ",")
	if passes == "" {
		passes = "none"
	}
	return platform.Request{Backend: string(backend), Profile: []string{"debug", "release"}[number%2], BackendOptimizations: passes}
}

// compilePortably returns nil if the back end has refused a case that needs what it may lack.
func (p program) compilePortably(t *testing.T, options build.Options) *build.Result {
	options.Path, options.Verify = p.path, true
	result, err := build.Compile(options)
	if err == nil && result.Output != nil {
		return result
	}
	lacks := `spawn thread|\bThread(Local)?\b|\basm\b|process\.Run`
	if options.Platform.Backend != string(platform.CBackend) {
		lacks += `|\bextern\b`
	}
	if options.Platform.Backend != string(platform.PCodeBackend) {
		lacks += `|\b(spawn|Task)\b`
	}
	if report := describe(result.Diagnostics); err != nil || !strings.Contains(report, string(diag.MissingBackendSupport)) || !p.mentions(lacks) {
		t.Fatalf("%v\n%s", err, report)
	}
	return nil
}

// runAnywhere runs the output of any back end, with more variables.
func runAnywhere(t *testing.T, result *build.Result, variables ...string) (status int, stdout, stderr string) {
	t.Helper()
	var output, errors strings.Builder
	variables = append(os.Environ(), variables...)
	if result.Plan().Profile().Backend == platform.PCodeBackend {
		path := filepath.Join(t.TempDir(), "program.pcode")
		result.Save(path)
		status, ran, err := build.RunPCode(path, build.Process{Environment: variables, Output: &output, Errors: &errors})
		if err != nil || ran.Diagnostics.Failed() {
			t.Fatalf("%v\n%s", err, describe(ran.Diagnostics))
		}
		return status, output.String(), errors.String()
	}
	command, remove := result.Command(t.Context())
	if command == nil {
		t.Fatal(describe(result.Diagnostics))
	}
	defer remove()
	command.Stdout, command.Stderr, command.Env = &output, &errors, variables
	if err := command.Run(); command.ProcessState == nil || !command.ProcessState.Exited() {
		t.Fatalf("%v: %s", err, &errors)
	}
	return command.ProcessState.ExitCode(), output.String(), errors.String()
}

func (p program) judgePortably(t *testing.T, options build.Options) {
	if result := p.compilePortably(t, options); result != nil {
		status, stdout, stderr := runAnywhere(t, result)
		p.judgeOutcome(t, p.expectation(), status, stdout, stderr)
	}
}

func TestConformanceInPCode(t *testing.T) {
	runnableCases(t, 5, func(t *testing.T, c program, number int) {
		c.judgePortably(t, build.Options{Platform: rotating(platform.PCodeBackend, number)})
	})
}

func TestConformanceInC(t *testing.T) {
	compiler := testtool.Need(t, "tcc")
	runnableCases(t, 11, func(t *testing.T, c program, number int) {
		c.judgePortably(t, build.Options{Platform: rotating(platform.CBackend, number), CC: compiler})
	})
}

func TestConformanceOnTheJVM(t *testing.T) {
	testtool.Need(t, "java")
	runnableCases(t, 19, func(t *testing.T, c program, number int) {
		c.judgePortably(t, build.Options{Platform: rotating(platform.JVMBackend, number)})
	})
}

const strictFlags = "-std=c99 -pedantic -Wall -Wextra -Werror"

func TestCIsCleanUnderWarningsAndSanitizers(t *testing.T) {
	compilers := []string{testtool.Need(t, "gcc"), testtool.Need(t, "clang")}
	t.Run("hosted", func(t *testing.T) {
		t.Parallel()
		options := build.Options{Path: "testdata/hosted.sec", Platform: platform.Request{Backend: "c"}, CC: compilers[0] + " " + strictFlags}
		if status, _, stderr := runAnywhere(t, mustCompile(t, options)); status != 55 {
			t.Errorf("status %d: %s", status, stderr)
		}
	})
	runnableCases(t, 71, func(t *testing.T, c program, number int) {
		compiler := compilers[number/2%2] + " " + strictFlags + " -fsanitize=address,undefined -fno-sanitize-recover=all"
		c.judgePortably(t, build.Options{Platform: rotating(platform.CBackend, number), CC: compiler})
	})
}

func TestCFlushesItsStreamsAndProbesItsFrames(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "deep.sec")
	text := "module main\nextern \"C\" fn putchar(code: int32) int32\nfn Deep() int {\nlet mut large: byte[200_000_000]\nlarge[5] = 1\nreturn int(large[5])\n}\n" +
		"fn main() int {\nunsafe { discard putchar(65) }\nreturn Deep()\n}\n"
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	options := build.Options{Path: path, Platform: platform.Request{Backend: "c"}, CC: testtool.Need(t, "gcc")}
	built := mustCompile(t, options)
	if status, stdout, stderr := runAnywhere(t, built); status != panicStatus || stdout != "A" || stderr != "panic: stack overflow\n" {
		t.Errorf("status %d, %q and %q", status, stdout, stderr)
	}
	if string(built.Output) != string(mustCompile(t, options).Output) {
		t.Error("two builds differ")
	}
}

func TestCForMacOS(t *testing.T) {
	t.Parallel()
	clang := testtool.Need(t, "clang")
	for target, triple := range map[string]string{"macos-arm64": "arm64-apple-macos11", "macos-amd64": "x86_64-apple-macos11"} {
		result := mustCompile(t, build.Options{Path: "testdata/hosted.sec", Emit: build.CSource, Platform: platform.Request{Target: target, Backend: "c"}})
		command := exec.CommandContext(t.Context(), clang, append(strings.Fields(strictFlags), "-target", triple, "-ffreestanding", "-S", "-o", "-", "-x", "c", "-")...)
		command.Stdin = strings.NewReader(string(result.Output))
		listing, err := command.CombinedOutput()
		if err != nil || !strings.Contains(string(listing), "___error") || strings.Contains(string(listing), "_readdir$INODE64") != (target == "macos-amd64") {
			t.Errorf("%s: %v\n%.2000s", target, err, listing)
		}
	}
}

// profileOf runs an instrumented build, and returns the lines of its profile but for P-code's own.
func profileOf(t *testing.T, result *build.Result) (status int, counters string) {
	path := filepath.Join(t.TempDir(), "counters")
	status, _, _ = runAnywhere(t, result, "SECC_PROFILE="+path)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	counters, _, _ = strings.Cut(string(text), "opcode ")
	return status, counters
}

func TestBackEndsAgreeOnCountsAndOnTheLibrary(t *testing.T) {
	t.Parallel()
	testtool.Need(t, "java")
	compiler := testtool.Need(t, "tcc")
	for kind, want := range map[string]string{"calls": `call "main.Fibonacci" "hosted.sec" 13 4 177`, "heap": `heap "main.Words" "hosted.sec" 24 `} {
		var first string
		for i, traits := range build.Capabilities() {
			request := rotating(traits.Name, 5*i)
			request.Instrument = kind
			status, counters := profileOf(t, mustCompile(t, build.Options{Path: "testdata/hosted.sec", Platform: request, CC: compiler}))
			if first == "" {
				first = counters
			}
			if status != 55 || counters != first || !strings.Contains(counters, want) {
				t.Errorf("%s: status %d and\n%s\nwant 55 and %s in\n%s", traits.Name, status, counters, want, first)
			}
		}
	}
}

func TestSafeProgramsFreeAllTheyAllocate(t *testing.T) {
	runnableCases(t, 7, func(t *testing.T, c program, _ int) {
		_, counters := profileOf(t, mustCompile(t, build.Options{Path: c.path, Platform: platform.Request{Instrument: "heap"}}))
		// What a static holds stays, and so does all at a panic or an exit.
		mayKeep := c.expectation()[0] == "panic" || c.mentions(`\bunsafe\b|(?m)^let mut |static let mut|\.Exit\(|env\.Set|[pP]anic|\bdetach\b`)
		for line := range strings.Lines(counters) {
			var function, file string
			var number, column, allocations, frees int
			if _, err := fmt.Sscanf(line, "heap %q %q %d %d %d %d", &function, &file, &number, &column, &allocations, &frees); err == nil {
				if frees > allocations || frees < allocations && !mayKeep {
					t.Errorf("%s:%d: %d allocations, but %d frees", file, number, allocations, frees)
				}
			}
		}
	})
}
