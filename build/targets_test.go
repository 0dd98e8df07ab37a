package build_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

func save(t *testing.T, result *build.Result, name string) string {
	t.Helper()
	if name = filepath.Join(t.TempDir(), name); !result.Save(name) {
		t.Fatal(describe(result.Diagnostics))
	}
	return name
}

func TestForeignIRGetsTheRunTime(t *testing.T) {
	for _, target := range targets {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			plan := mustResolve(t, target)
			result, err := build.CompileModule(factorialProgram(plan, 13), build.Options{Platform: platform.Request{Target: target}, Verify: true})
			if err != nil || result.Output == nil {
				t.Fatal(err, describe(result.Diagnostics))
			}
			if status, _, stderr := execute(t, result, target); status != panicStatus || !strings.HasPrefix(stderr, "panic: ") {
				t.Errorf("13! gives status %d and %q", status, stderr)
			}
		})
	}
}

const featuresOutput = "10 8 3 1763667 3 1763668414462 7 27 12\n"

// TestFeatures runs code on emulated CPUs that have no more than the plan says, and makes sure that
// the features that they do have are used.
func TestFeatures(t *testing.T) {
	for _, c := range []struct {
		request            platform.Request
		emulator, cpu      string
		present, forbidden string // instructions
	}{
		{platform.Request{Target: "linux-amd64"}, "qemu-x86_64", "qemu64,-pni", "bsr", "popcnt|lzcnt|tzcnt|shlx|roundsd"},
		{platform.Request{Target: "linux-amd64", CPU: "x86-64-v2"}, "qemu-x86_64", "Nehalem", "popcnt", "lzcnt|shlx"},
		{platform.Request{Target: "linux-amd64", CPU: "x86-64-v3", Features: "-popcnt"}, "qemu-x86_64", "max,-popcnt", "", "popcnt"},
		{platform.Request{Target: "linux-amd64", CPU: "znver3"}, "qemu-x86_64", "max", "popcnt", ""},
		{platform.Request{Target: "linux-arm32"}, "qemu-arm", "cortex-a8,neon=off", "", "sdiv|udiv"},
		{platform.Request{Target: "linux-arm32", CPU: "cortex-a7"}, "qemu-arm", "cortex-r5f", "sdiv|udiv", ""},
		// qemu-arm cannot start a program on an M-profile model, so the nearest R-profile ones stand in.
		{platform.Request{Target: "linux-arm32", CPU: "cortex-m3"}, "qemu-arm", "cortex-r5", "sdiv|udiv", `v\S+`},
		{platform.Request{Target: "linux-arm32", CPU: "cortex-m4"}, "qemu-arm", "cortex-r5f", "vmul.f32", `v\S+f64`},
		{platform.Request{Target: "linux-arm64"}, "qemu-aarch64", "cortex-a53", "sdiv|udiv", ""},
		{platform.Request{Target: "linux-riscv32"}, "qemu-riscv32", "sifive-e31", "divu?", "fmul.[sd]"},
		{platform.Request{Target: "linux-riscv32", CPU: "rv32i"}, "qemu-riscv32", "rv32,m=false,a=false,c=false,f=false,d=false,zba=false,zbb=false", "", "mul|divu?"},
		{platform.Request{Target: "linux-riscv32", Features: "+f"}, "qemu-riscv32", "rv32,d=false,zba=false,zbb=false", "fmul.s", "fmul.d"},
		{platform.Request{Target: "linux-riscv32", CPU: "rv32imafdc"}, "qemu-riscv32", "rv32,zba=false,zbb=false", "fmul.d", ""},
	} {
		for _, profile := range []string{"debug", "release"} {
			t.Run(c.cpu+"/"+profile, func(t *testing.T) {
				t.Parallel()
				request := c.request
				request.Profile = profile
				program := save(t, mustCompile(t, build.Options{Path: "testdata/features.sec", Platform: request, Verify: true}), "features")
				listing, err := build.Disassemble(program)
				uses := func(names string) bool { return regexp.MustCompile(`  (` + names + `)\s`).Match(listing.Output) }
				if err != nil || c.present != "" && !uses(c.present) || c.forbidden != "" && uses(c.forbidden) {
					t.Errorf("the code should have %q but not %q: %v", c.present, c.forbidden, err)
				}
				if unknown := regexp.MustCompile(`.*  \.inst.*`).Find(listing.Output); unknown != nil {
					t.Errorf("the disassembler does not know %s", unknown)
				}
				output, err := exec.Command(testtool.Need(t, c.emulator), "-cpu", c.cpu, program).Output()
				if err != nil || string(output) != featuresOutput {
					t.Errorf("got %q, %v; want %q", output, err, featuresOutput)
				}
			})
		}
	}
}

func TestTuningReordersInstructions(t *testing.T) {
	var outputs [2][]byte
	for i, cpu := range []string{"cortex-a53", "apple-m3"} {
		request := platform.Request{Target: "linux-arm64", TuneCPU: cpu, Profile: "release"}
		result := mustCompile(t, build.Options{Path: "testdata/features.sec", Platform: request})
		if _, output, _ := execute(t, result, request.Target); output != featuresOutput {
			t.Errorf("tuned for %s, the program prints %q", cpu, output)
		}
		outputs[i] = result.Output
	}
	if bytes.Equal(outputs[0], outputs[1]) {
		t.Error("the tuning changed nothing")
	}
}

// TestOtherHosts builds secc for other machines. Those that can run here must give the same bytes.
func TestOtherHosts(t *testing.T) {
	// An amd64 kernel runs the 386 build itself, through env; Go's run time crashes under qemu-i386.
	for host, emulator := range map[string]string{"linux/386": "env", "linux/arm64": "qemu-aarch64", "darwin/arm64": "", "windows/amd64": ""} {
		if !thorough && host != "linux/386" {
			continue
		}
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			if emulator != "" {
				emulator = testtool.Need(t, emulator)
			}
			secc := filepath.Join(t.TempDir(), "secc")
			system, architecture, _ := strings.Cut(host, "/")
			arguments := []string{"build", "-o", secc}
			if emulator == "" { // it will not run, and builds much sooner unoptimised
				arguments = append(arguments, "-gcflags=github.com/secc-lang/secc/...=-N -l")
			}
			command := exec.Command(testtool.Need(t, "go"), append(arguments, "../cmd/secc")...)
			command.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0")
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			if emulator == "" {
				return
			}
			for _, target := range targets {
				want := mustCompile(t, build.Options{Path: "testdata/features.sec", Platform: platform.Request{Target: target, Profile: "release"}})
				command := exec.Command(emulator, secc, "build", "--release", "--target", target, "-j", "1", "-o", "-", "features.sec")
				command.Dir = "testdata"
				if got, err := command.Output(); err != nil || !bytes.Equal(got, want.Output) {
					t.Errorf("%s: other bytes, or %v", target, err)
				}
			}
		})
	}
}

func TestWorkersChangeNothing(t *testing.T) {
	for _, target := range targets {
		for _, profile := range []string{"debug", "release", "size"} {
			options := build.Options{Path: "testdata/features.sec", Platform: platform.Request{Target: target, Profile: profile}, Workers: 1}
			alone := mustCompile(t, options)
			if options.Workers = 8; !bytes.Equal(alone.Output, mustCompile(t, options).Output) {
				t.Errorf("%s, %s: one worker and eight give different bytes", target, profile)
			}
		}
	}
}
