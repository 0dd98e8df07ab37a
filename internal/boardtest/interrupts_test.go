package boardtest

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

// A case in testdata/interrupts lists its devices in `// device:`. Each line that must get a diagnostic
// ends with a comment of its id. A case with `// stdout:` lines is run too, and must end with its `// status:`.
type interruptCase struct{ path, text string }

func (c interruptCase) headers(key string) (values []string) {
	for line := range strings.Lines(c.text) {
		if value, ok := strings.CutPrefix(line, "// "+key+": "); ok {
			values = append(values, strings.TrimSuffix(value, "\n"))
		}
	}
	return values
}

var diagnosticMark = regexp.MustCompile(`// ([SB]\d{4})$`)

func (c interruptCase) judge(t *testing.T, result *build.Result) {
	var got, marked []string
	for _, d := range result.Diagnostics {
		line := 0
		if d.Primary != nil {
			line = d.Primary.Start.Line
		}
		got = append(got, fmt.Sprint(line, " ", d.ID))
	}
	for i, line := range strings.Split(c.text, "\n") {
		if mark := diagnosticMark.FindStringSubmatch(line); mark != nil {
			marked = append(marked, fmt.Sprint(i+1, " ", mark[1]))
		}
	}
	if !slices.Equal(got, marked) {
		t.Fatalf("the diagnostics are %v, want %v:\n%s", got, marked, Diagnostics(t, result))
	}
}

func (c interruptCase) check(t *testing.T, device string) {
	request := platform.Request{Device: device, Settings: c.headers("set")}
	if strings.HasPrefix(device, "linux-") {
		request = platform.Request{Target: device}
	}
	result, err := build.Check(build.Options{Path: c.path, Platform: request})
	if err != nil {
		t.Fatal(err)
	}
	c.judge(t, result)
}

func (c interruptCase) run(t *testing.T, device, profile string) {
	if device == "virt-with-floats" {
		device = derived(t, "qemu-virt-riscv32", `cpu = "rv32imac"`, `cpu = "rv32imafdc"`, `"sifive-e31"`, `"rv32"`)
	}
	firmware := Firmware{Path: c.path, Device: device, Profile: profile, Settings: c.headers("set")}.Compile(t)
	c.judge(t, firmware)
	status, _ := strconv.Atoi(strings.Join(c.headers("status"), ""))
	// Counting instructions makes timers repeatable, and lets them strike between any two.
	want(t, Run(t, firmware, "", "-icount", "shift=0,sleep=off"), strings.Join(c.headers("stdout"), "\n")+"\n", status)
}

func TestInterrupts(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/interrupts/*.sec")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := interruptCase{path, string(text)}
		for _, device := range strings.Fields(c.headers("device")[0]) {
			name := strings.TrimSuffix(filepath.Base(path), ".sec") + "/" + device
			if c.headers("stdout") == nil {
				t.Run(name, func(t *testing.T) { t.Parallel(); c.check(t, device) })
				continue
			}
			for _, profile := range profiles {
				// In the profile `size`, a failure is reported as a number.
				if profile != "size" || c.headers("status") == nil {
					t.Run(name+"/"+profile, func(t *testing.T) { t.Parallel(); c.run(t, device, profile) })
				}
			}
		}
	}
}

func TestExportedHandlerIsATrapEntry(t *testing.T) {
	t.Parallel()
	firmware := Firmware{Path: "testdata/exported_handler.sec", Device: "qemu-virt-riscv32", Profile: "release"}.Build(t)
	image, err := elf.NewFile(bytes.NewReader(firmware.Output))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := image.Symbols()
	at := slices.IndexFunc(symbols, func(symbol elf.Symbol) bool { return symbol.Name == "own_trap" })
	if at < 0 {
		t.Fatal("the image lacks the exported handler")
	}
	want(t, Run(t, firmware, "", "-device", fmt.Sprintf("loader,addr=0x84000000,data=%d,data-len=4", symbols[at].Value)), "1\n", 0)
}

func TestLibraryBindsNoHandler(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		firmware.Emit, firmware.Source = build.StaticLibrary, "module driver\n@isr\n@export\nfn on_event() void {}\n"
		if library := firmware.Build(t); !bytes.Contains(library.Header, []byte("void on_event(void)")) {
			t.Errorf("the header lacks the handler:\n%s", library.Header)
		}
		firmware.Source += fmt.Sprintf("@interrupt(vector: %d)\nfn Bound() void {}\n", map[string]int{"mps2-an385": 8, "qemu-virt-riscv32": 10}[firmware.Device])
		if got := Diagnostics(t, firmware.Compile(t)); !strings.Contains(got, "a library has no vector table") {
			t.Errorf("the diagnostics are %q", got)
		}
	})
}
