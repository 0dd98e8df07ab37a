package platform

import (
	"slices"
	"strings"
	"testing"
)

var amd64Host = target{os: "linux", architecture: AMD64}

func TestTargets(t *testing.T) {
	for text, want := range map[string]string{
		"": "linux-amd64", "Linux-X64": "linux-amd64", "x86_64-pc-linux-gnu": "linux-amd64", "x86_64-linux": "linux-amd64",
		"linux-armv7": "linux-arm32", "armv7-unknown-linux-gnueabihf": "linux-arm32", "arm-none-linux-musl": "linux-arm32",
		"armv7-linux-gnueabi":        "unsupported-combination",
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

func TestProcessors(t *testing.T) {
	plan, err := Resolve(Request{Target: "linux-riscv32", CPU: "RV32IMAFDC"})
	if err != nil || !plan.Has("d") || plan.Machine().ABI != "ilp32d" || plan.Image().ELFFlags != 5 {
		t.Errorf("got %+v, %v", plan, err)
	}
	if _, err := Resolve(Request{Target: "linux-arm64", CPU: "rv32i"}); err == nil || !strings.Contains(err.Error(), "arm64 processor") {
		t.Errorf("a processor of another architecture gives %v", err)
	}
}
