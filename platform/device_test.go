package platform

import (
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/config"
)

const smallDevice = `[device]
name = "small"
cpu = "cortex-m4"
[memory.ram]
kind = "ram"
base = 0x2000_0000
size = "64 KiB"
[memory.io]
kind = "mmio"
base = "0x40000000"
size = 0x100
[peripheral.UART]
region = "io"
offset = 0xF8
registers.IN = { offset = 4, access = "read" }
registers.OUT = { offset = 4, access = "write" }
[interrupt.RX]
number = 3
`

func TestWrongDeviceFiles(t *testing.T) {
	const header, end = `cpu = "cortex-m4"`, "number = 3"
	for _, c := range []struct{ old, new, want string }{
		{header, `cpu = "cortex-m5"`, "3: unknown-definition"},
		{header, "", "1: invalid-configuration...lacks the key `cpu`"},
		{header, header + "\npriority_bit = 3", "4: invalid-configuration...`priority_bits`"},
		{header, header + "\npriority_bits = 9", "4: invalid-configuration...from 1 to 8"},
		{header, header + "\nrequired_features = [\"neon\"]", "4: unsupported-combination...conflicts"},
		{header, header + "\nrequired_features = [\"vfp\", \"-vfp\"]", "4: invalid-configuration"},
		{header, header + "\nstack_guard = \"pmp\"", "4: registry-definition"},
		{header, header + "\ndefault_stack = \"1M\"", "4: registry-definition"},
		{header, header + "\nlayers = [\"a\", \"a\"]", "4: registry-definition...ties"},
		{header, `cpu = "rv32imac"`, "17: registry-definition...no `[plic]`"},
		{`"ram"`, `"flash"`, "1: invalid-configuration...no RAM"},
		{`"64 KiB"`, `"64KB"`, "7: invalid-configuration...`64KiB` or `64000`"},
		{`"64 KiB"`, `64KiB`, "7: invalid-configuration...needs quotes"},
		{`"64 KiB"`, `0`, "7: registry-definition...empty"},
		{`"64 KiB"`, `"4G"`, "7: registry-definition...past the last address"},
		{`"64 KiB"`, `0x2000_0001`, "8: registry-definition: the memory `io` overlaps `ram`"},
		{"0x2000_0000", "0x2000_0040", "6: registry-definition...a multiple of 0x80"},
		{end, "number = 48\n[memory.rom]\nkind = \"flash\"\nbase = 0x100\nsize = 1024", "21: registry-definition...a multiple of 0x200"},
		{"[memory.io]", "[memory.ram]", "8: invalid-configuration...defined twice"},
		{`region = "io"`, `region = "ioo"`, "13: unknown-definition...`io`"},
		{`region = "io"`, `region = "ram"`, "13: registry-definition...not mmio"},
		{"0xF8", "0x100", "14: registry-definition...outside"},
		{`offset = 4, access = "read"`, "offset = 5", "15: registry-definition...`UART.IN` lies outside"},
		{`offset = 4, access = "read"`, `offset = "0xFFFFFFFFFFFFFFFF"`, "15: registry-definition...outside"},
		{`access = "read"`, "width = 24", "15: invalid-configuration"},
		{end, "number = 240", "18: invalid-configuration...from 0 to 239"},
		{end, end + "\n[interrupt.TX]\n" + end, "20: registry-definition...both have the number 3"},
		{"interrupt.RX", "interrupt.SysTick", "17: registry-definition...of the processor"},
		{end, end + "\n[mapping.far]\nregion = \"io\"\nbase = 0xFFFF_FFF0", "19: registry-definition...past the last address"},
		{end, end + "\n[console]\nkind = \"cmsdk\"", "19: invalid-configuration...lacks the key `base`"},
		{end, end + "\n[clock]\nsource = \"clint\"\nhz = 1", "20: registry-definition"},
		{end, end + "\n[emulator]\ncommand = []", "20: invalid-configuration"},
		{`"small"`, `"Sifive_E"`, "2: registry-definition...built in"},
	} {
		var problems config.Problems
		ReadProject(config.Parse("sec.toml", "", &problems), []DeviceFile{{"small.toml", strings.Replace(smallDevice, c.old, c.new, 1)}})
		if len(problems.List) != 1 || !matches(describe(problems.List[0]), c.want) {
			t.Errorf("%q gives %v, want %s", c.new, problems.Report(), c.want)
		}
	}
}

func TestADeviceMeansTheSameHoweverItIsSaved(t *testing.T) {
	fingerprints := func(text string) Fingerprints {
		return mustResolve(t, Request{Project: mustRead(t, "", DeviceFile{text[:9], text}), Device: "small"}).Fingerprints()
	}
	ram, io := strings.Index(smallDevice, "[memory.ram]"), strings.Index(smallDevice, "[memory.io]")
	reordered := smallDevice[:ram] + smallDevice[io:] + "# last\n" + strings.Replace(smallDevice[ram:io], `"64 KiB"`, "65536", 1)
	if changed := fingerprints(smallDevice).Changed(fingerprints("\uFEFF" + strings.ReplaceAll(reordered, "\n", "\r\n"))); changed != nil {
		t.Errorf("%v changed", changed)
	}
}

func TestDeviceFileVersions(t *testing.T) {
	var problems config.Problems
	if readDevice(DeviceFile{"d.toml", "device_version = 1\n" + smallDevice}, &problems) == nil {
		t.Fatal(problems.List[0].Message)
	}
	later := readDevice(DeviceFile{"d.toml", "device_version = 2\nnovelty = true\n" + smallDevice}, &problems)
	if later != nil || len(problems.List) != 1 || !strings.Contains(problems.List[0].Message, "format version 2") {
		t.Errorf("a later version gives %v", problems.Report())
	}
}

func TestAProjectsDevice(t *testing.T) {
	const manifest = `
		variant.v = { device = "small" }
		mapping.io = { region = "io", base = 0x5000_0000, establishment = "boot-contract" }`
	project := mustRead(t, manifest, DeviceFile{"small.toml", strings.Replace(smallDevice, "[memory.ram]", "required_features = [\"vfp\"]\n[memory.ram]", 1)})
	checkRequests(t, []string{"mapping.io", "limits.main_stack", "capabilities.console"}, []requestCase{
		{Request{Project: project, Variant: "v"}, "^io at 0x50000000, boot-contract, image | 16KiB (runtime) | disabled (unsupported)$"},
		{Request{Project: project, Variant: "v", Features: "-vfp"}, "unsupported-combination: device small needs the feature `vfp`, but --features removes it"},
	})
	var problems config.Problems
	ReadProject(config.Parse("sec.toml", "", &problems), []DeviceFile{{"a.toml", smallDevice}, {"b.toml", smallDevice}})
	if len(problems.List) != 1 || !matches(describe(problems.List[0]), "registry-definition...defined twice") {
		t.Errorf("two devices of one name give %v", problems.Report())
	}
}

// Each line of a device file in turn is dropped, or gets a value of another kind.
func TestDamagedDeviceFilesNeverPanic(t *testing.T) {
	file, _ := builtInDeviceFile("qemu-virt-riscv32")
	lines, refused := strings.Split(file.Text, "\n"), 0
	for i, line := range lines {
		key, _, _ := strings.Cut(strings.Trim(line, "[]"), "=")
		for _, damaged := range []string{"", key + " = -1", key + ` = "x"`, key + " = {}", key + " = [1]"} {
			lines[i] = damaged
			var problems config.Problems
			if device := readDevice(DeviceFile{"d.toml", strings.Join(lines, "\n")}, &problems); (device == nil) != problems.Failed() {
				t.Fatalf("line %d as %q gives %v and %v", i+1, damaged, device, problems.Report())
			} else if device == nil {
				refused++
			}
		}
		lines[i] = line
	}
	if refused < len(lines) {
		t.Errorf("only %d damaged files were refused", refused)
	}
}
