package platform

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/hardware"
)

var amd64Host = host{
	target:  target{os: "linux", architecture: AMD64},
	cpuInfo: func() string { return "model name\t: bmi2\nflags\t\t: fpu pni popcnt abm sse4_2\n" },
}

func mustResolve(t *testing.T, request Request) *Plan {
	t.Helper()
	plan, err := resolve(request, amd64Host)
	if err != nil {
		t.Fatalf("%+v: %v", request, err)
	}
	return plan
}

func mustRead(t *testing.T, manifest string, devices ...DeviceFile) *Project {
	t.Helper()
	var problems config.Problems
	project := ReadProject(config.Parse("sec.toml", manifest, &problems), devices)
	if problems.Failed() {
		t.Fatal(problems.Report())
	}
	return project
}

// outcome gives the error with its line, or else the values of some facts.
func outcome(request Request, facts ...string) string {
	plan, err := resolve(request, amd64Host)
	if err != nil {
		return describe(err.problems.List[0])
	}
	values := make([]string, len(facts))
	for _, fact := range plan.describeFacts() {
		if at := slices.Index(facts, fact.Name); at >= 0 {
			values[at] = fact.Value
		}
	}
	return strings.Join(values, " | ")
}

func describe(problem *config.Problem) string {
	return fmt.Sprintf("%d: %s: %s; %s", problem.At.Position().Line, problem.ID.Category(), problem.Message, problem.Help)
}

// matches reports whether text has all the parts of a pattern that `...` separates, in order.
func matches(text, pattern string) bool {
	for part := range strings.SplitSeq(pattern, "...") {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return true
}

type requestCase struct {
	request Request
	want    string
}

func checkRequests(t *testing.T, facts []string, cases []requestCase) {
	t.Helper()
	for _, c := range cases {
		if got := outcome(c.request, facts...); !matches("^"+got+"$", c.want) {
			t.Errorf("%+v gives\n\t%s, want\n\t%s", c.request, got, c.want)
		}
	}
}

func TestTargets(t *testing.T) {
	var cases []requestCase
	for text, want := range map[string]string{
		"": "^linux-amd64", "Linux-X64": "^linux-amd64", "x86_64-pc-linux-gnu": "^linux-amd64", "x86_64-linux": "^linux-amd64",
		"linux-armv7": "^linux-arm32", "armv7-unknown-linux-gnueabihf": "^linux-arm32", "arm-none-linux-musl": "^linux-arm32",
		"aarch64-unknown-linux-musl": "^linux-arm64", "riscv32-unknown-linux-gnu": "^linux-riscv32 | rv32imac | ilp32$",
		"thumbv7m-none-eabi":           "^baremetal-arm32 | cortex-m3 | aapcs$",
		"thumbv7em-none-eabihf":        "^baremetal-arm32 | cortex-m4 | aapcs-vfp$",
		"riscv32imac-unknown-none-elf": "^baremetal-riscv32 | rv32imac | ilp32$",
		"arm64-apple-darwin25.0.0":     "^macos-arm64", "darwin-arm64": "^macos-arm64",
		"x86_64-w64-windows-msvc": "^windows-amd64 | x86-64-v1 | win64$", "vm": "^vm | vm | vm$", "freebsd-amd64": "^freebsd-amd64",
		"x86_64-linux-gnueabi": "unsupported-combination", "windows-riscv32": "unsupported-combination",
		"freertos-arm32": "missing-platform-implementation",
		"linux":          "unknown-definition", "linux-amd46": "unknown-definition...did you mean `linux-amd64`", "-": "unknown-definition",
	} {
		cases = append(cases, requestCase{Request{Target: text}, want})
	}
	checkRequests(t, []string{"platform", "cpu", "abi"}, append(cases,
		requestCase{Request{Backend: "jvm"}, "^vm"},
		requestCase{Request{Backend: "pcode", Target: "linux-amd64"}, "unsupported-combination"},
	))
}

func TestPlan(t *testing.T) {
	plan := mustResolve(t, Request{Target: "linux-arm32", Profile: "release"})
	if want := (Machine{ARM32, 4, "armv7-a", "armv7-a", "aapcs-vfp"}); plan.Machine() != want {
		t.Errorf("machine is %v, want %v", plan.Machine(), want)
	}
	if want := (Image{40, 0x05000400, 0x10000, 0x1000, "_start"}); plan.Image() != want {
		t.Errorf("image is %v, want %v", plan.Image(), want)
	}
	if want := []string{"portable", "posix", "linux", "linux-arm32"}; !slices.Equal(plan.Layers(), want) {
		t.Errorf("layers are %v, want %v", plan.Layers(), want)
	}
	if plan.Emulator() != "qemu-arm" || plan.RunsNatively() || plan.Buildable() != nil {
		t.Errorf("it runs with %q, and builds with the error %v", plan.Emulator(), plan.Buildable())
	}
	if flags := mustResolve(t, Request{Target: "linux-riscv32", CPU: "rv32imafdc"}).Image().ELFFlags; flags != 5 {
		t.Errorf("the ELF flags are %#x, want those of compressed code and double floats", flags)
	}
}

func TestAHostWithoutABackEndRunsInTheVirtualMachine(t *testing.T) {
	mac := host{target: target{os: "macos", architecture: ARM64}}
	for runs, want := range map[bool]string{false: "macos-arm64 native", true: "vm pcode"} {
		plan, err := resolve(Request{Runs: runs}, mac)
		if err != nil || plan.Name()+" "+string(plan.Profile().Backend) != want || (plan.Buildable() == nil) != runs {
			t.Errorf("with Runs %t: %+v, %v; want %s", runs, plan, err, want)
		}
	}
}

func TestMachines(t *testing.T) {
	const arm, riscv = "linux-arm32", "linux-riscv32"
	checkRequests(t, []string{"cpu", "tune_cpu", "abi", "features"}, []requestCase{
		{Request{}, "^x86-64-v1 | x86-64-v1 | sysv | none$"},
		{Request{CPU: "X86-64-V2", TuneCPU: "znver3"}, "^x86-64-v2 | znver3 | sysv | popcnt, sse3, sse4.1, sse4.2, ssse3$"},
		{Request{CPU: "x86-64-v2", Features: "-ssse3, +BMI2"}, "| bmi2, popcnt, sse3$"},
		{Request{CPU: "native"}, "^x86-64-v1 | x86-64-v1 | sysv | lzcnt, popcnt, sse3, sse4.1, sse4.2, ssse3$"},
		{Request{Target: riscv, Features: "+d,-c"}, "| ilp32d | a, d, f, m$"},
		{Request{Target: "riscv32i-unknown-linux-gnu"}, "^rv32i | rv32i | ilp32 | none$"},
		{Request{Target: arm, ABI: "gnu"}, "| aapcs-vfp |"},
		{Request{Device: "MPS2-AN386", Target: "thumbv7m-none-eabi"}, "^cortex-m4 | cortex-m4 | aapcs |"},
		{Request{Device: "mps2-an385", TuneCPU: "cortex-m4"}, "^cortex-m3 | cortex-m4 | aapcs |"},

		{Request{CPU: "znver4"}, "unknown-definition: unknown CPU...`znver3`"},
		{Request{TuneCPU: "nope"}, "unknown-definition: unknown CPU"},
		{Request{Features: "+popcount"}, "unknown-definition: unknown feature"},
		{Request{ABI: "stdcall"}, "unknown-definition: unknown ABI"},
		{Request{Device: "mps2-an358"}, "unknown-definition: unknown device...`mps2-an385`"},
		{Request{Features: "popcnt"}, "invalid-configuration"},
		{Request{Features: "+popcnt,"}, "invalid-configuration"},
		{Request{Features: "+avx,-avx"}, "invalid-configuration"},
		{Request{Target: riscv, Features: "-f,+d"}, "unsupported-combination: the feature `d` needs `f`"},
		{Request{Device: "mps2-an386", Features: "+neon"}, "unsupported-combination: the feature `neon` conflicts with `m-profile`"},
		{Request{Device: "mps2-an385", Features: "+vfp"}, "unsupported-combination: no `cortex-m3` has the feature `vfp`"},
		{Request{Device: "mps2-an386", Features: "+vfp-double"}, "unsupported-combination: no `cortex-m4` has the feature `vfp-double`"},
		{Request{Device: "mps2-an386", Features: "-m-profile"}, "unsupported-combination...fixed by the CPU"},
		{Request{CPU: "cortex-a7"}, "unsupported-combination: the CPU `cortex-a7` is for arm32"},
		{Request{ABI: "ilp32"}, "unsupported-combination"},
		{Request{ABI: "msvc"}, "unsupported-combination"},
		{Request{Target: arm, CPU: "native"}, "unsupported-combination"},
		{Request{Target: riscv, ABI: "ilp32d"}, "unsupported-combination: the ABI `ilp32d` needs"},
		{Request{Target: "thumbv7em-none-eabihf", Device: "mps2-an385"}, "unsupported-combination: the ABI `aapcs-vfp` needs"},
		{Request{Target: "armv7-linux-gnueabihf", ABI: "aapcs"}, "unsupported-combination: the triple"},
		{Request{Device: "mps2-an385", CPU: "cortex-m7"}, "device mps2-an385 needs CPU cortex-m3, but --cpu selects cortex-m7"},
		{Request{Device: "sifive_e", Target: "baremetal-arm32"}, "needs the architecture riscv32, but --target selects arm32"},
		{Request{Target: "baremetal-arm32", CPU: "cortex-a7"}, "unsupported-combination...needs an operating system"},
	})
}

func TestBuildProfiles(t *testing.T) {
	project := mustRead(t, `
		build = { profile = "small", strip = true, backend = "mlir" }
		profile.small = { optimization = "size", backend_optimizations = ["peephole"] }
		profile.release = { strip = false }`)
	checkRequests(t, []string{"build_profile", "optimization", "strip", "backend", "backend_optimizations"}, []requestCase{
		{Request{}, "^debug | none | false | native | none$"},
		{Request{Profile: "release", BackendOptimizations: "peephole,register-allocation"}, "^release | speed | false | native | register-allocation, peephole$"},
		{Request{Project: project}, "^small | size | true | native | peephole$"},
		{Request{Project: project, Profile: "size"}, "^size | size | true | native | register-allocation"},
		{Request{Project: project, Profile: "release"}, "^release | speed | false |"},
		{Request{Profile: "relase"}, "unknown-definition...`release`"},
		{Request{BackendOptimizations: "peepole"}, "invalid-configuration...did you mean `peephole`"},
		{Request{BackendOptimizations: "all,peephole"}, "stand alone"},
		{Request{Settings: []string{"overflow_checks=false"}}, "invalid-configuration"},
	})
}

func TestTargetProfiles(t *testing.T) {
	board := func(settings ...string) Request { return Request{Device: "lm3s6965evb", Settings: settings} }
	hosted := func(settings ...string) Request { return Request{Settings: settings} }
	facts := []string{"capabilities.heap", "capabilities.scheduler", "allocation", "panic", "limits.main_stack", "limits.scheduler_queue"}
	checkRequests(t, facts, []requestCase{
		{hosted(), "^enabled | enabled...| hosted | report-and-exit | unknown | none$"},
		{board(), "^disabled | disabled | noalloc | report-and-halt | 16KiB (runtime) | 8 (runtime)$"},
		{board("capabilities.heap=true", "capabilities.tasks=true", "limits.max_tasks=3"), "^enabled | enabled...| embedded-arena |...| 3 (runtime)$"},
		{board("limits.main_stack=0x400", "panic=reset"), "| reset | 1KiB (static) |"},
		{board("limits.main_stack.enforcement=advisory", "limits.main_stack=2 KiB"), "| 2KiB (advisory) |"},
		{hosted("allocation.mode=noalloc"), "^disabled |...| noalloc |"},
		{hosted("allocation.mode=embedded-arena", "limits.heap=1M"), "| embedded-arena |"},

		{hosted("capabilities.hep=true"), "unknown-definition...`heap`"},
		{hosted("capabilities.heap=yes"), "invalid-configuration: `capabilities.heap` must be true or false"},
		{hosted("capabilities.heap"), "invalid-configuration"},
		{hosted("limit.heap=1"), "invalid-configuration...`limits`"},
		{hosted("limits.heap=64KB"), "invalid-configuration...`64KiB` or `64000`"},
		{hosted("limits.max_tasks=4K"), "invalid-configuration"},
		{hosted("limits.max_tasks=4", "limits.scheduler_queue=3"), "invalid-configuration: `scheduler_queue` is 3"},
		{hosted("limits.static_storage.enforcement=runtime"), "invalid-configuration"},
		{hosted("allocation.mode=embedded-arena"), "invalid-configuration...size of its region"},
		{hosted("allocation.mode=noalloc", "capabilities.heap=true"), "invalid-configuration...contradicts"},
		{hosted("allocation.mode=noalloc", "allocation.provider=system"), "invalid-configuration...no `provider`"},
		{hosted("panic=handler"), "invalid-configuration...`panic_handler`"},
		{hosted("panic_handler=main.OnPanic"), "invalid-configuration...the panic strategy is `report-and-exit`"},
		{hosted("panic=reset"), "unsupported-combination"},
		{hosted("capabilities.process=false"), "unsupported-combination...requires `process`"},
		{hosted("capabilities.scheduler=false"), "unsupported-combination: `tasks` needs `scheduler`"},
		{hosted("capabilities.interrupts=true"), "capability-missing"},
		{hosted("capabilities.task_local=true"), "missing-backend-support"},
		{board("capabilities.threads=true"), "capability-missing"},
		{board("allocation.mode=hosted"), "unsupported-combination"},
		{board("limits.heap=1MiB"), "resource-bound-exceeded...64KiB of RAM"},
		{Request{Device: "sifive_e", TargetProfile: "hosted"}, "capability-missing...requires `process`"},
		{Request{Target: "baremetal-arm32", Settings: []string{"capabilities.mmio=true"}}, "capability-missing...not known to have"},
		{Request{TargetProfile: "release"}, "unknown-definition...is a build profile"},
	})
}

const layeredManifest = `
[parameters]
level = 0
ratio = 0.5

[target_profile.base]
base = "rtos"
limits = { max_tasks = 1, task_stack = "1KiB" }
context.task.forbid = ["alloc"]

[target_profile.derived]
base = "base"
limits.max_tasks = 2

[variant.board]
device = "mps2-an385"
profile = "derived"
limits = { max_threads = 3, max_detached_tasks = 3, channel_storage = 3 }
context.task.forbid = ["panic"]
parameters.level = 3

[target.app]
variants = ["board"]
limits = { max_detached_tasks = 4, channel_storage = 4 }

[target.app.variant.board]
limits.channel_storage = 5
context.task.forbid = ["block"]
`

func TestPrecedenceAndProvenance(t *testing.T) {
	plan := mustResolve(t, Request{
		Project: mustRead(t, layeredManifest), ProjectTarget: "app", Variant: "board",
		Settings: []string{"limits.heap=6"}, Parameters: []string{"ratio=2"},
	})
	want := map[string]string{
		"limits.task_stack":         "1KiB (static), manifest, sec.toml:8",
		"limits.max_tasks":          "2 (runtime), manifest, sec.toml:13",
		"limits.max_threads":        "3 (runtime), manifest, sec.toml:18",
		"limits.max_detached_tasks": "4 (runtime), manifest, sec.toml:24",
		"limits.channel_storage":    "5B (runtime), manifest, sec.toml:27",
		"limits.heap":               "6B (runtime), command-line, --set",
		"context.task.forbid":       "alloc, block, manifest, sec.toml:28",
		"family":                    "rtos, manifest, sec.toml:7",
		"cpu":                       "cortex-m3, device, mps2-an385.toml:5",
		"parameters.level":          "3, manifest, sec.toml:20",
		"parameters.ratio":          "2.0, command-line, --param",
	}
	for _, fact := range plan.describeFacts() {
		if got := fmt.Sprintf("%s, %s, %s", fact.Value, fact.Level, fact.Source); want[fact.Name] != "" && got != want[fact.Name] || fact.Level == "" || fact.Source == "" {
			t.Errorf("%s is %s, want %s", fact.Name, got, want[fact.Name])
		}
		delete(want, fact.Name)
	}
	if len(want) > 0 {
		t.Errorf("the plan lacks %v", want)
	}
}

func TestParameters(t *testing.T) {
	project := mustRead(t, `parameters = { a = "text", b = true }`)
	checkRequests(t, []string{"parameters.a", "parameters.b"}, []requestCase{
		{Request{Parameters: []string{"a=0x10", "b=1e3"}}, "^16 | 1000.0$"},
		{Request{Parameters: []string{"a=x=y, z", "b=1 # c"}}, `^"x=y, z" | "1 # c"$`},
		{Request{Project: project, Parameters: []string{"a=12", "b=false"}}, `^"12" | false$`},
		{Request{Project: project, Parameters: []string{"b=1"}}, "invalid-configuration...has the type bool"},
		{Request{Project: project, Parameters: []string{"c=1"}}, "invalid-configuration...does not declare `c`"},
		{Request{Parameters: []string{"a"}}, "invalid-configuration"},
	})
}

func TestWrongManifests(t *testing.T) {
	for manifest, want := range map[string]string{
		"[variant.v]\nos = \"linux\"":                                        "1: invalid-configuration...both `os` and `arch`",
		"[variant.v]\nos = \"linx\"\narch = \"amd64\"":                       "2: unknown-definition...`linux`",
		"[variant.v]\nprofile = \"rtoss\"":                                   "2: unknown-definition...`rtos`",
		"[variant.v]\nfeatures = \"+lse\"":                                   "2: invalid-configuration: `variant.v.features` must be an array",
		"[variant.v]\nc_runtime_version = \"2\"":                             "2: invalid-configuration",
		"[variant.v.context.task]\nforbid = [\n\"aloc\"]":                    "3: invalid-configuration...`alloc`",
		"[variant.v.parameters]\nx = 1":                                      "2: invalid-configuration...does not declare",
		"[parameters]\nx = [1]":                                              "2: invalid-configuration",
		"[build]\nbounds_checks = false":                                     "2: invalid-configuration",
		"[build]\nprofile = \"fast\"":                                        "2: unknown-definition",
		"[target_profile.p]":                                                 "1: invalid-configuration...lacks the key `base`",
		"[target_profile.rtos]\nbase = \"hosted\"":                           "1: registry-definition",
		"[target_profile.a]\nbase = \"b\"\n[target_profile.b]\nbase = \"a\"": "2: registry-definition...derived from itself",
	} {
		var problems config.Problems
		ReadProject(config.Parse("sec.toml", manifest, &problems), nil)
		if len(problems.List) != 1 || !matches(describe(problems.List[0]), want) {
			t.Errorf("%q gives %v, want %s", manifest, problems.Report(), want)
		}
	}
}

func TestEachRefusalHasItsCategory(t *testing.T) {
	for _, c := range []struct {
		request    Request
		capability Capability
		want       string
	}{
		{Request{}, Heap, ""},
		{Request{}, MMIO, "capability-disabled"},
		{Request{Settings: []string{"capabilities.mmio=true"}}, MMIO, "capability-disabled"},
		{Request{}, Interrupts, "capability-missing"},
		{Request{}, Threads, ""},
		{Request{Device: "sifive_e"}, Heap, "capability-disabled"},
		{Request{Device: "sifive_e"}, Process, "capability-missing"},
		{Request{Device: "sifive_e"}, Console, ""},
		{Request{Target: "windows-amd64"}, Process, "missing-platform-implementation"},
	} {
		var got string
		if refusal := mustResolve(t, c.request).Require(c.capability); refusal != nil {
			got = refusal.Category
		}
		if got != c.want {
			t.Errorf("%s under %+v gives %q, want %q", c.capability, c.request, got, c.want)
		}
	}
}

func TestPreemption(t *testing.T) {
	arm, riscv := mustResolve(t, Request{Device: "mps2-an385"}).Execution(), mustResolve(t, Request{Device: "sifive_e"}).Execution()
	hosted := mustResolve(t, Request{}).Execution()
	main, task, thread := execution.Root{Context: execution.OrdinaryContext}, execution.Root{Context: execution.TaskContext}, execution.Root{Context: execution.ThreadContext}
	handler := func(name string, priority int) execution.Root {
		return execution.Root{Context: execution.InterruptContext, Interrupt: name, Priority: priority}
	}
	low, equal, high, nmi := handler("A", 1), handler("B", 1), handler("C", 2), handler("NMI", 0)
	varying := execution.Root{Context: execution.InterruptContext, Interrupt: "D", Varies: true}
	for i, c := range []struct {
		model execution.Model
		a, b  execution.Root
		want  bool
	}{
		{arm, low, main, true}, {arm, main, low, false}, {arm, high, low, true}, {arm, low, high, false}, {arm, low, equal, false},
		{arm, nmi, high, true}, {arm, high, nmi, false}, {arm, varying, high, true}, {arm, handler("", 0), high, true},
		{arm, task, main, false}, {riscv, low, task, true}, {riscv, high, low, false}, {hosted, thread, main, true}, {hosted, task, main, false},
	} {
		if got := c.model.MayPreempt(c.a, c.b); got != c.want {
			t.Errorf("case %d: %+v preempts %+v is %t", i, c.a, c.b, got)
		}
	}
	if arm.MaxPriority != 7 || arm.EntryBytes != 36 || riscv.MaxPriority != 6 {
		t.Errorf("the models are %+v and %+v", arm, riscv)
	}
}

func TestWhatChangesEachFingerprint(t *testing.T) {
	set := func(settings ...string) Request { return Request{Settings: settings} }
	for _, c := range []struct {
		from, to Request
		want     string
	}{
		{Request{}, Request{Target: "X86_64-pc-linux-gnu", CPU: "x86-64-v1", Settings: []string{"capabilities.heap=true"}}, ""},
		{set("limits.heap=64K"), set("limits.heap=0x10000"), ""},
		{Request{}, Request{Parameters: []string{"a=1"}}, ""},
		{Request{}, Request{TuneCPU: "znver3"}, "optimization"},
		{Request{}, Request{Profile: "release"}, "optimization"},
		{Request{}, set("strip=true"), "optimization"},
		{Request{}, Request{Features: "+popcnt"}, "architecture"},
		{Request{}, set("limits.max_tasks=4"), "execution"},
		{Request{}, set("limits.heap=1M"), "memory runtime"},
		{Request{}, set("panic=halt"), "runtime"},
		{Request{}, set(`context.ordinary.forbid=["alloc"]`), "execution"},
		{Request{Target: "linux-arm32"}, Request{Target: "linux-arm32", ABI: "aapcs"}, "abi link"},
	} {
		from, to := mustResolve(t, c.from), mustResolve(t, c.to)
		if got := strings.Join(to.Fingerprints().Changed(from.Fingerprints()), " "); got != c.want {
			t.Errorf("%+v changes %q, want %q", c.to, got, c.want)
		}
		isSame := len(c.to.Parameters) == 0 && (c.want == "" || c.want == "optimization")
		if (from.CheckKey() == to.CheckKey()) != isSame {
			t.Errorf("%+v: the check keys should be equal: %t", c.to, isSame)
		}
	}
}

func TestTheRunTimeHasThreadsOnlyWhereTheBackEndDoes(t *testing.T) {
	for backend, want := range map[string]string{"native": "true", "pcode": "false", "c": "false"} {
		if got, _ := mustResolve(t, Request{Backend: backend}).ForRuntime().Parameter("hasThreads"); got.Text != want {
			t.Errorf("hasThreads is %s for the back end %s", got.Text, backend)
		}
	}
}

func TestTheDefaultStackCountsWhereNoLimitReplacesIt(t *testing.T) {
	for limit, counts := range map[string]bool{"none": true, "unknown": true, "4KiB": false} {
		plan := mustResolve(t, Request{Device: "mps2-an385", Settings: []string{"limits.main_stack=" + limit}})
		before := plan.BuildKey()
		if plan.device.DefaultStack *= 2; (plan.BuildKey() != before) != counts {
			t.Errorf("with main_stack = %s, default_stack should change the key: %t", limit, counts)
		}
	}
}

// A fact that no fingerprint covers would let the cache give a stale result.
func TestEveryFieldOfAPlanIsHashedOrKnownToBeHarmless(t *testing.T) {
	harmless := strings.Fields("projectTarget variant targetProfile emulator isHosts unbuildable facts")
	harmless = append(harmless, "cpuFamily", "traits") // the CPU and the back end decide them
	changes := map[string]func(*Plan){
		"name": func(p *Plan) { p.name += "x" }, "os": func(p *Plan) { p.os += "x" }, "isFirmware": func(p *Plan) { p.isFirmware = false },
		"machine": func(p *Plan) { p.machine.CPU += "x" }, "features": func(p *Plan) { p.features = nil },
		"widths": func(p *Plan) { p.widths = widths{} }, "stackAlignment": func(p *Plan) { p.stackAlignment++ },
		"tuning": func(p *Plan) { p.tuning.IssueWidth++ }, "c": func(p *Plan) { p.c.LongDoubleBytes++ },
		"image": func(p *Plan) { p.image.PageBytes++ }, "format": func(p *Plan) { p.format += "x" }, "extension": func(p *Plan) { p.extension += "x" },
		"layers": func(p *Plan) { p.layers = nil }, "standIns": func(p *Plan) { p.standIns++ }, "device": func(p *Plan) { p.device.Clock.Hz++ },
		"execution": func(p *Plan) { p.execution.MaxPriority++ }, "toolchain": func(p *Plan) { p.toolchain = []string{"x"} },
		"family": func(p *Plan) { p.family = rtosFamily }, "capabilities": func(p *Plan) { delete(p.capabilities, MMIO) },
		"limits": func(p *Plan) { delete(p.limits, ChannelStorage) }, "forbidden": func(p *Plan) { p.forbidden[execution.TaskContext] = execution.Blocking },
		"panic": func(p *Plan) { p.panic.Function = "x" }, "allocation": func(p *Plan) { p.allocation = regionHeap },
		"profile": func(p *Plan) { p.profile.LTO = true }, "parameters": func(p *Plan) { p.parameters = []Parameter{{Name: "x"}} },
		"hardware": func(p *Plan) { p.hardware.Access = &hardware.Plan{} },
		"uses":     func(p *Plan) { p.uses.Tasks = true },
		"devices":  func(p *Plan) { p.devices = []*Device{{Name: "x"}} },
	}
	for field := range reflect.TypeFor[Plan]().Fields() {
		plan := mustResolve(t, Request{Device: "mps2-an385"})
		before := plan.BuildKey()
		if change := changes[field.Name]; change != nil {
			change(plan)
		}
		if plan.BuildKey() == before && !slices.Contains(harmless, field.Name) {
			t.Errorf("no fingerprint is shown to cover the field %s", field.Name)
		}
	}
}

func TestTheRegistryNamesOnlyWhatItDefinesAndEachNameOnce(t *testing.T) {
	definitions, seen := builtIn(), map[string]bool{}
	claim := func(kind string, spellings ...string) {
		for _, spelling := range spellings {
			if seen[kind+spelling] {
				t.Errorf("%s %s is defined twice", kind, spelling)
			}
			seen[kind+spelling] = true
		}
	}
	for name, entry := range definitions.systems {
		claim("os", append([]string{name}, entry.aliases...)...)
	}
	for name, entry := range definitions.architectures {
		claim("architecture", append([]string{string(name)}, entry.aliases...)...)
		claim("cpu", sortedKeys(entry.cpus)...)
		var used []Feature
		for _, feature := range entry.features {
			used = slices.Concat(used, feature.needs, feature.conflicts)
		}
		for _, cpu := range entry.cpus {
			used = append(used, cpu.features...)
		}
		for _, abi := range entry.abis {
			used = append(used, definitions.abis[abi].needs...)
		}
		for _, feature := range used {
			if _, ok := entry.features[feature]; !ok {
				t.Errorf("%s uses the unknown feature %s", name, feature)
			}
		}
	}
	for name := range definitions.platforms {
		if plan := mustResolve(t, Request{Target: name}); plan.Name() != name {
			t.Errorf("%s resolves to %s", name, plan.Name())
		}
	}
	for _, name := range builtInDeviceNames() {
		for _, profile := range []string{"baremetal", "rtos"} {
			if device := mustResolve(t, Request{Device: name, TargetProfile: profile}).Device(); device.Name != name || device.Board != name {
				t.Errorf("the file of %s names %s on %s", name, device.Name, device.Board)
			}
		}
	}
}
