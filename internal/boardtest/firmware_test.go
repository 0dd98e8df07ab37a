package boardtest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/paniccode"
)

const panicStatus = 101

var profiles = []string{"debug", "release", "size"}

// each runs a subtest for each device, and gives them the profiles in turn.
func each(t *testing.T, devices []string, test func(t *testing.T, firmware Firmware)) {
	t.Parallel()
	for i, device := range devices {
		t.Run(filepath.Base(device), func(t *testing.T) {
			t.Parallel()
			test(t, Firmware{Device: device, Profile: profiles[i%len(profiles)]})
		})
	}
}

func want(t *testing.T, got Outcome, console string, status int) {
	t.Helper()
	if got != (Outcome{console, status}) {
		t.Errorf("it printed %q with the status %d, want %q and %d", got.Console, got.Status, console, status)
	}
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

// derived returns the file of a built-in device under another name, with pairs of texts replaced.
func derived(t *testing.T, device string, changes ...string) string {
	t.Helper()
	data, err := os.ReadFile("../../platform/devices/" + device + ".toml")
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Replace(string(data), `name = "`, `name = "like-`, 1)
	for i := 0; i < len(changes); i += 2 {
		pattern := regexp.MustCompile(changes[i])
		if !pattern.MatchString(text) {
			t.Fatalf("%s has no %s", device, pattern)
		}
		text = pattern.ReplaceAllLiteralString(text, changes[i+1])
	}
	return save(t, "like-"+device+".toml", []byte(text))
}

const consoleTable = `\[console\]\nkind = .*\nbase = .*`

func TestConsoles(t *testing.T) {
	devices := Boards()
	for _, device := range Families() {
		devices = append(devices, derived(t, device, consoleTable, "[console]\nkind = \"semihosting\"", `"-serial", "stdio"`, `"-serial", "none"`))
	}
	input := strings.Repeat("a line, with \r and \xff in it\n", 9) + "."
	each(t, devices, func(t *testing.T, firmware Firmware) {
		firmware.Path = "testdata/echo.sec"
		want(t, Run(t, firmware.Build(t), input), input, 9)
	})
}

func TestAProjectsOwnConsole(t *testing.T) {
	t.Parallel()
	got := Run(t, Firmware{Path: "testdata/driver"}.Build(t), "x")
	want(t, got, "GOT 120\nPANIC: PANIC.EXPLICIT: ENOUGH AT MAIN.SEC:13:5\n", panicStatus)
}

const statics = "2 4294967298 3 4 7 0 4.5\n"

func TestStartUpWithDirtyRAM(t *testing.T) {
	withFPU := derived(t, "qemu-virt-riscv32", `rv32imac`, "rv32imafdc", `sifive-e31`, "rv32")
	each(t, append(Boards(), withFPU), func(t *testing.T, firmware Firmware) {
		firmware.Path, firmware.Settings = "testdata/statics.sec", []string{"limits.main_stack={value=4096,enforcement=\"runtime\"}"}
		built, junk := firmware.Build(t), bytes.Repeat([]byte{0xA5}, 12<<10)
		start := built.Plan().Device().Data().Base
		if built.Plan().Device().Code().Base == start {
			firmware.Emit = build.Binary
			start += uint64(len(firmware.Build(t).Output))
		}
		loader := fmt.Sprintf("loader,file=%s,addr=%#x,force-raw=on", save(t, "junk.bin", junk), start)
		want(t, Run(t, built, "", "-device", loader), statics, 7)
	})
}

func TestFlatImagesBoot(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		device string
		emit   build.Emit
		load   string
	}{
		{"netduinoplus2", build.Binary, `"-kernel", "%s"`},
		{"qemu-virt-riscv32", build.Binary, `"-device", "loader,file=%s,addr=0x80000000,force-raw=on"`},
		{"mps2-an385", build.IntelHex, `"-device", "loader,file=%s"`},
		{"sifive_e", build.IntelHex, `"-device", "loader,file=%s"`},
	} {
		flat := save(t, "image", Firmware{Path: "testdata/statics.sec", Device: c.device, Emit: c.emit}.Build(t).Output)
		// The emulator of this device is given the flat image, and never sees the ELF file.
		device := derived(t, c.device, `"-kernel", "\{elf\}"`, fmt.Sprintf(c.load, filepath.ToSlash(flat)))
		want(t, Run(t, Firmware{Source: "module main\nfn main() void {}", Device: device}.Build(t), ""), statics, 7)
	}
}

func TestClock(t *testing.T) {
	each(t, Boards(), func(t *testing.T, firmware Firmware) {
		firmware.Path = "testdata/sleep.sec"
		want(t, Run(t, firmware.Build(t), "", "-icount", "shift=4,sleep=off"), "", 0)
	})
}

func TestHeap(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ device, limit, want string }{
		{"mps2-an385", "limits.heap=5KiB", "5 5\n"},
		{"sifive_e", "limits.main_stack={value=\"6KiB\",enforcement=\"runtime\"}", "9 9\n"}, // what is left of 16 KiB
	} {
		firmware := Firmware{Path: "testdata/heap.sec", Device: c.device, Settings: []string{"capabilities.heap=true", c.limit}}
		want(t, Run(t, firmware.Build(t), ""), c.want, 0)
	}
}

const panicking = `module main
import "fmt"
import "platform/cpu"
let mut Items: int[2]
fn OnPanic(info: ref PanicInfo) never {
    fmt.Println(uint32(info.ID), info.Line, info.Function)
    cpu.Halt()
}
fn main() int {
    defer { fmt.Println("deferred") }
    fmt.Print("before ")
    Items[0] = 2
    return Items[Items[0]]
}
`

var handler = []string{"panic=handler", "panic_handler=main.OnPanic"}

func TestPanicStrategies(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		firmware.Source = panicking
		for _, c := range []struct {
			settings []string
			want     Outcome
		}{
			{nil, Outcome{"before panic: panic.bounds at main.sec:13:17\n", panicStatus}},
			{[]string{"panic=halt"}, Outcome{"before ", panicStatus}},
			{[]string{"panic=reset"}, Outcome{"before ", 0}}, // the emulator exits when it is reset
			{handler, Outcome{"before 4 13 main\n", 0}},
		} {
			firmware.Settings = c.settings
			want(t, Run(t, firmware.Build(t), ""), c.want.Console, c.want.Status)
		}
	})
}

// explained replaces a panic's code with its text.
func explained(t *testing.T, firmware *build.Result, got Outcome) Outcome {
	t.Helper()
	before, text, _ := strings.Cut(got.Console, "panic: ")
	code, isCode := paniccode.Parse(strings.TrimSpace(text))
	if isCode != firmware.Plan().HasPanicCodes() {
		t.Fatalf("it printed %q", got.Console)
	}
	if isCode {
		line, err := paniccode.Explain(firmware.Output, code)
		if got.Console = before + line; err != nil {
			t.Fatal(err)
		}
	}
	return got
}

func TestPanicCodes(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		// Neither the line nor the column fits the bits that a check passes.
		firmware.Source = strings.Replace(panicking, "    return", strings.Repeat("\n", 5000)+strings.Repeat(" ", 304)+"return", 1)
		firmware.Profile = "size"
		built := firmware.Build(t)
		want(t, explained(t, built, Run(t, built, "")), "before panic: panic.bounds at main.sec:5013:317\n", panicStatus)
	})
}

func TestUnhandledInterrupts(t *testing.T) {
	t.Parallel()
	const enablePLIC = `Set(0x0C00_0028, 1)
		Set(0x0C00_2000, 1 << 10)
		RawPtr[byte](uint(0x1000_0001)).VolatileWrite(2)
		Set(0x0C20_0000, 0)
		asm { "csrs mie, a0" inputs: a0(0x800) }`
	for i, c := range []struct{ device, cause, name string }{
		{"mps2-an385", `asm { "udf #0" }`, "HardFault"},
		{"mps2-an385", `asm { "svc #0" }`, "SVCall"},
		{"mps2-an386", "Set(0xE000E100, 1 << 8)\nSet(0xE000E200, 1 << 8)", "TIMER0"},
		{"lm3s6965evb", "Set(0xE000E100, 1 << 7)\nSet(0xE000E200, 1 << 7)", "7"},
		{"netduinoplus2", "Set(0xE000ED04, 1 << 26)", "SysTick"},
		{"sifive_e", `asm { "ecall" }`, "Exception"},
		{"sifive_e", `asm { "csrs mie, a0" inputs: a0(0x80) }`, "MachineTimer"},
		{"qemu-virt-riscv32", enablePLIC, "UART0"},
	} {
		main := "fn Set(address: uint, value: uint32) void { unsafe { RawPtr[uint32](address).VolatileWrite(value) } }\n" +
			"fn main() void {\nunsafe {\n" + c.cause + "\n}\nfor { cpu.WaitForInterrupt() }\n}\n"
		declarations, _, _ := strings.Cut(panicking, "fn main")
		firmware := Firmware{Source: declarations + main, Device: c.device}
		for _, firmware.Profile = range []string{profiles[i%2], "size"} {
			built := firmware.Build(t)
			want(t, explained(t, built, Run(t, built, "")), "panic: unhandled interrupt "+c.name+"\n", panicStatus)
		}
		if firmware.Settings = handler; i == 0 {
			want(t, Run(t, firmware.Build(t), ""), "0 0 HardFault\n", 0)
		}
	}
}

// The word beyond all that the program knows of survives a reset, and so counts the starts.
func TestResetStartsAgain(t *testing.T) {
	each(t, []string{derived(t, "mps2-an385", `"-no-reboot", `, ""), derived(t, "qemu-virt-riscv32", `"-no-reboot", `, ""), "sifive_e"}, func(t *testing.T, firmware Firmware) {
		counter := "0x80003FFC"
		if strings.Contains(firmware.Device, "mps2") {
			counter = "0x2003FFFC"
		} else if strings.Contains(firmware.Device, "virt") {
			counter = "0x8003FFFC"
		}
		firmware.Source = `module main
import "fmt"
import "platform/cpu"
let mut Fresh := 5
fn main() void {
    unsafe {
        let starts := RawPtr[uint32](uint(` + counter + `))
        starts.VolatileWrite(starts.VolatileRead() + 1)
        Fresh += 1
        fmt.Println(starts.VolatileRead(), Fresh)
        if starts.VolatileRead() < 2 { cpu.Reset() }
    }
}`
		want(t, Run(t, firmware.Build(t), ""), "1 6\n2 6\n", 0)
	})
}

func TestNothingAssumesAnEmulator(t *testing.T) {
	t.Parallel()
	for device, call := range map[string]string{"mps2-an385": "bkpt", "sifive_e": "ebreak"} {
		for file, isWanted := range map[string]bool{device: true, derived(t, device, `\[termination\]\naction = .*`, ""): false} {
			image := save(t, "image.elf", Firmware{Source: panicking, Device: file}.Build(t).Output)
			listing, err := build.Disassemble(image)
			if err != nil || bytes.Contains(listing.Output, []byte(call)) != isWanted {
				t.Errorf("%s: want a `%s`: %v; %v", file, call, isWanted, err)
			}
		}
	}
}

func TestTooLarge(t *testing.T) {
	t.Parallel()
	const plain = "module main\nlet mut Log: byte[%d]\nlet Table: byte[4] := [1, 2, 3, 4]\nfn main() int {\nLog[1] = 1\nreturn int(Table[Log[2]]) }"
	for _, c := range []struct {
		firmware Firmware
		want     string
	}{
		{Firmware{Source: fmt.Sprintf(plain, 13000), Device: "sifive_e"}, "memory `ram`.*16 ?KiB.*`main.Log` takes 13000 bytes.*the stack .* takes"},
		{Firmware{Source: fmt.Sprintf(plain, 8), Device: derived(t, "lm3s6965evb", `"256KiB"`, "256")}, "memory `flash`.*`.*` takes.*--profile size"},
		{Firmware{Path: "testdata/heap.sec", Device: "sifive_e", Settings: []string{"capabilities.heap=true", "limits.heap=14KiB"}}, "the heap .* takes 14336 bytes"},
		{Firmware{Source: fmt.Sprintf(plain, 2000), Device: "mps2-an385", Emit: build.IntelHex, Settings: []string{"limits.static_storage=1KiB"}}, "static_storage.*`main.Log` takes 2000 bytes"},
	} {
		result := c.firmware.Compile(t)
		if got := Diagnostics(t, result); result.Output != nil || !regexp.MustCompile("(?s)resource-bound-exceeded.*"+c.want).MatchString(got) {
			t.Errorf("want %s, got\n%s", c.want, got)
		}
	}
}
