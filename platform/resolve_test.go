package platform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var amd64Host = host{
	target:  target{os: "linux", architecture: AMD64},
	cpuInfo: func() string { return "model name\t: bmi2\nflags\t\t: fpu pni popcnt abm sse4_2\n" },
}

func TestTargets(t *testing.T) {
	for text, want := range map[string]string{
		"": "linux-amd64", "Linux-X64": "linux-amd64", "x86_64-pc-linux-gnu": "linux-amd64", "x86_64-linux": "linux-amd64",
		"linux-armv7": "linux-arm32", "armv7-unknown-linux-gnueabihf": "linux-arm32", "arm-none-linux-musl": "linux-arm32",
		"x86_64-linux-gnueabi":       "unsupported-combination",
		"aarch64-unknown-linux-musl": "linux-arm64",
		"thumbv7em-none-eabihf":      "missing-backend-support: the platform `baremetal-arm32`",
		"arm64-apple-darwin25.0.0":   "missing-backend-support: the platform `macos-arm64`",
		"vm":                         "missing-backend-support: the platform `vm`",
		"linux":                      "unknown-definition", "linux-amd46": "unknown-definition", "-": "unknown-definition",
	} {
		plan, err := resolve(Request{Target: text}, amd64Host)
		if err == nil && plan.Name() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want %s", text, plan, err, want)
		}
	}
}

func TestPlan(t *testing.T) {
	plan, err := Resolve(Request{Target: "linux-arm32", Profile: "release"})
	if err != nil {
		t.Fatal(err)
	}
	if want := (Machine{ARM32, 4, "armv7-a", "armv7-a", "aapcs-vfp"}); plan.Machine() != want {
		t.Errorf("machine is %v, want %v", plan.Machine(), want)
	}
	if want := (Image{40, 0x05000400, 0x10000, 0x1000, "_start"}); plan.Image() != want {
		t.Errorf("image is %v, want %v", plan.Image(), want)
	}
	if want := []string{"portable", "posix", "linux", "linux-arm32"}; !slices.Equal(plan.Layers(), want) {
		t.Errorf("layers are %v, want %v", plan.Layers(), want)
	}
	if plan.Has("hwdiv") || !plan.Has("vfp-double") {
		t.Errorf("features are %v", plan.features)
	}
}

func TestEmulatorIsForOtherMachines(t *testing.T) {
	for name, want := range map[string]string{"linux-amd64": "", "linux-arm32": "qemu-arm"} {
		if plan, _ := resolve(Request{Target: name}, amd64Host); plan.Emulator() != want {
			t.Errorf("%s runs with %q, want %q", name, plan.Emulator(), want)
		}
	}
}

func TestProfiles(t *testing.T) {
	for request, want := range map[Request]BackendPasses{
		{}:                            0,
		{Profile: "size"}:             AllBackendPasses,
		{BackendOptimizations: "all"}: AllBackendPasses,
		{Profile: "release", BackendOptimizations: "none"}:     0,
		{BackendOptimizations: "peephole,register-allocation"}: Peephole | RegisterAllocation,
	} {
		if profile, err := resolveProfile(request); err != nil || profile.BackendPasses != want {
			t.Errorf("%v gives %v, %v; want passes %b", request, profile, err, want)
		}
	}
	for request, help := range map[Request]string{
		{Profile: "relase"}: "`release`", {BackendOptimizations: "peepole"}: "`peephole`", {BackendOptimizations: "all,peephole"}: "alone",
	} {
		if _, err := resolveProfile(request); err == nil || !strings.Contains(err.Help, help) {
			t.Errorf("%v gives %v, want help with %s", request, err, help)
		}
	}
}

func TestEachNameHasOneMeaning(t *testing.T) {
	seen := map[string]bool{}
	claim := func(kind, name string, aliases []string) {
		for _, spelling := range append([]string{name}, aliases...) {
			if seen[kind+spelling] {
				t.Errorf("%s %s is defined twice", kind, spelling)
			}
			seen[kind+spelling] = true
		}
	}
	for name, entry := range builtIn().Systems {
		claim("os", name, entry.Aliases)
	}
	for name, entry := range builtIn().Architectures {
		claim("architecture", name, entry.Aliases)
	}
}

func TestMachines(t *testing.T) {
	const arm, riscv = "linux-arm32", "linux-riscv32"
	for request, want := range map[Request]string{
		{}:                                    "x86-64-v1 x86-64-v1 sysv [] 0",
		{CPU: "X86-64-V2", TuneCPU: "znver3"}: "x86-64-v2 znver3 sysv [popcnt sse3 sse4.1 sse4.2 ssse3] 0",
		{CPU: "x86-64-v2", Features: "-ssse3, +BMI2"}: "x86-64-v2 x86-64-v2 sysv [bmi2 popcnt sse3] 0",
		{CPU: "native"}:                                     "x86-64-v1 x86-64-v1 sysv [lzcnt popcnt sse3 sse4.1 sse4.2 ssse3] 0",
		{Target: arm, CPU: "cortex-a7"}:                     "cortex-a7 cortex-a7 aapcs-vfp [dsp hwdiv vfp vfp-double] 5000400",
		{Target: riscv, CPU: "rv32imac"}:                    "rv32imac rv32imac ilp32 [a c m] 1",
		{Target: riscv, CPU: "rv32imac", Features: "+d,-c"}: "rv32imac rv32imac ilp32d [a d f m] 4",
		{Target: "riscv32i-unknown-linux-gnu"}:              "rv32i rv32i ilp32 [] 0",

		{Target: riscv, CPU: "RV32IMAFDC"}: "rv32imafdc rv32imafdc ilp32d [a c d f m] 5",

		{CPU: "znver4"}:         "unknown-definition: unknown CPU",
		{TuneCPU: "nope"}:       "unknown-definition: unknown CPU",
		{Features: "+popcount"}: "unknown-definition: unknown feature",
		{ABI: "win64"}:          "unknown-definition: unknown ABI",
		{Features: "popcnt"}:    "invalid-configuration",
		{Features: "+popcnt,"}:  "invalid-configuration",
		{Features: "+avx,-avx"}: "invalid-configuration",
		{Target: riscv, CPU: "rv32imac", Features: "-f,+d"}: "unsupported-combination: the feature `d` needs `f`",
		{CPU: "cortex-a7"}:                                  "unsupported-combination: the CPU `cortex-a7` is for arm32",
		{ABI: "ilp32"}:                                      "unsupported-combination",
		{Target: arm, CPU: "native"}:                        "unsupported-combination",
		{Target: riscv, CPU: "rv32imac", ABI: "ilp32d"}:     "unsupported-combination: the ABI `ilp32d` needs",
		{Target: "armv7-linux-gnueabihf", CPU: "cortex-m3"}: "unsupported-combination: the ABI `aapcs-vfp` needs",
		{Target: "armv7-linux-gnueabihf", ABI: "aapcs"}:     "unsupported-combination: the triple",
	} {
		wanted, _ := parseTarget(cmp.Or(request.Target, "linux-amd64"))
		plan, got := &Plan{name: wanted.name(), machine: Machine{Architecture: wanted.architecture}}, ""
		if err := plan.resolveMachine(request, wanted, amd64Host); err != nil {
			got = err.Error()
		} else {
			got = fmt.Sprintf("%s %s %s %s %x", plan.machine.CPU, plan.machine.TuneCPU, plan.machine.ABI, plan.features, plan.image.ELFFlags)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%+v gives %s; want %s", request, got, want)
		}
	}
}

func TestRegistryNamesOnlyWhatItDefines(t *testing.T) {
	definitions := builtIn()
	for name, entry := range definitions.Architectures {
		table := definitions.Features[Architecture(name)]
		var used []Feature
		for _, feature := range table {
			used = append(used, feature.Needs...)
		}
		for _, cpu := range definitions.CPUs[Architecture(name)] {
			used = append(used, cpu.Features...)
		}
		for _, abi := range entry.ABIs {
			if _, ok := definitions.ABIs[abi]; !ok {
				t.Errorf("%s has the unknown ABI %s", name, abi)
			}
			used = append(used, definitions.ABIs[abi].Needs...)
		}
		for _, feature := range used {
			if _, ok := table[feature]; !ok {
				t.Errorf("%s uses the unknown feature %s", name, feature)
			}
		}
	}
}
