package build_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/boardtest"
	"github.com/secc-lang/secc/internal/footprint"
	"github.com/secc-lang/secc/internal/paniccode"
)

func stackSource(t *testing.T, names ...string) (source string) {
	t.Helper()
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("testdata", "stack", name+".sec"))
		if err != nil {
			t.Fatal(err)
		}
		source += string(text)
	}
	return source
}

func stackOf(t *testing.T, firmware *build.Result) *footprint.Stack {
	t.Helper()
	report, err := footprint.Read(firmware.Output)
	if err != nil {
		t.Fatal(err)
	}
	return report.Stack
}

func stackTop(t *testing.T, firmware *build.Result) uint64 {
	t.Helper()
	image, err := elf.NewFile(bytes.NewReader(firmware.Output))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := image.Symbols()
	at := slices.IndexFunc(symbols, func(symbol elf.Symbol) bool { return symbol.Name == "__stack_top" })
	if at < 0 {
		t.Fatal("the image has no __stack_top")
	}
	return symbols[at].Value
}

// paintedUse runs a program that prints the lowest address of its stack that has lost its paint.
func paintedUse(t *testing.T, firmware *build.Result) uint64 {
	t.Helper()
	top, size, paint := stackTop(t, firmware), stackOf(t, firmware).Size, filepath.Join(t.TempDir(), "paint")
	if err := os.WriteFile(paint, bytes.Repeat([]byte{0xA5}, int(size)), 0o666); err != nil {
		t.Fatal(err)
	}
	loader := fmt.Sprintf("loader,file=%s,addr=%#x,force-raw=on", strings.ReplaceAll(paint, ",", ",,"), top-size)
	outcome := boardtest.Run(t, firmware, "", "-device", loader)
	lowest, err := strconv.ParseUint(strings.TrimSpace(outcome.Console), 10, 32)
	if err != nil || outcome.Status != 0 {
		t.Fatalf("the run gave %+v", outcome)
	}
	return top - lowest
}

func TestStackBoundIsSoundAndTight(t *testing.T) {
	for _, program := range []string{"calls", "handlers"} {
		for _, device := range []string{"mps2-an385", "mps2-an386", "qemu-virt-riscv32"} {
			for _, profile := range []string{"debug", "release"} {
				t.Run(program+"/"+device+"/"+profile, func(t *testing.T) {
					t.Parallel()
					firmware := boardtest.Firmware{
						Source: stackSource(t, program, "paint"), Device: device, Profile: profile, Settings: []string{"limits.main_stack=16KiB"},
					}.Build(t)
					stack, used := stackOf(t, firmware), paintedUse(t, firmware)
					if t.Logf("it used %d bytes of %d", used, stack.Need); used > stack.Need || used*100 < stack.Need*80 {
						t.Errorf("the bound does not suit that; its path is %v", stack.Path)
					}
					if stack.Protection != "" {
						t.Errorf("a stack that is proved to fit is protected by %s", stack.Protection)
					}
				})
			}
		}
	}
}

// withoutGuard returns a copy of a built-in device that has no MPU or PMP.
func withoutGuard(t *testing.T, device string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "platform", "devices", device+".toml"))
	if err != nil {
		t.Fatal(err)
	}
	changed := strings.NewReplacer(`"mpu"`, `"none"`, `"pmp"`, `"none"`, `name = "`+device+`"`, `name = "unguarded"`).Replace(string(text))
	file := filepath.Join(t.TempDir(), "unguarded.toml")
	if err := os.WriteFile(file, []byte(changed), 0o666); err != nil {
		t.Fatal(err)
	}
	return file
}

func expectOverflow(t *testing.T, firmware boardtest.Firmware, protection string) {
	t.Helper()
	built := firmware.Build(t)
	if got := stackOf(t, built).Protection; !strings.Contains(got, protection) {
		t.Errorf("the stack is protected by %q, not by %s", got, protection)
	}
	outcome := boardtest.Run(t, built, "")
	if code, isCode := paniccode.Parse(strings.TrimSpace(strings.TrimPrefix(outcome.Console, "start\npanic: "))); isCode && firmware.Profile == "size" {
		line, _ := paniccode.Explain(built.Output, code)
		outcome.Console = "start\n" + line
	}
	if want := (boardtest.Outcome{Console: "start\npanic: stack overflow\n", Status: 101}); outcome != want {
		t.Errorf("got %+v, want %+v", outcome, want)
	}
}

func TestGuardCatchesRunawayRecursion(t *testing.T) {
	for _, device := range boardtest.Boards() {
		for _, c := range []struct{ profile, frame string }{{"debug", "8"}, {"release", "1500"}, {"size", "300"}} {
			t.Run(device+"/"+c.profile, func(t *testing.T) {
				t.Parallel()
				source := strings.Replace(stackSource(t, "runaway"), ":= 8", ":= "+c.frame, 1)
				expectOverflow(t, boardtest.Firmware{Source: source, Device: device, Profile: c.profile}, "guard of")
			})
		}
	}
}

const (
	growingProgram = `module main
import "fmt"
fn main() void {
    fmt.Println("start")
    for i in 0..<100000 {
        defer { fmt.Println(i) }
    }
}
`
	largeProgram = `module main
import "fmt"
fn Large(fill: byte) byte {
    let mut buffer: byte[6000]
    unsafe { buffer.Ptr.VolatileWrite(fill) }
    return buffer[uint(fill)]
}
fn main() void {
    fmt.Println("start")
    fmt.Println(Large(1))
}
`
	faultHandlers = `
@target(arch: "arm32")
@interrupt(vector: Interrupt.HardFault)
fn OnFault() void {}

@target(arch: "riscv32")
@interrupt(vector: Interrupt.Exception)
fn OnFault() void {}
`
)

func TestEveryKindOfOverflowIsCaught(t *testing.T) {
	atRunTime := []string{"limits.main_stack.value=2KiB", "limits.main_stack.enforcement=runtime"}
	for name, source := range map[string]string{"recursion": stackSource(t, "runaway") + faultHandlers, "defer": growingProgram, "large": largeProgram} {
		for _, device := range boardtest.Families() {
			t.Run(name+"/"+device, func(t *testing.T) {
				t.Parallel()
				expectOverflow(t, boardtest.Firmware{Source: source, Device: device, Settings: atRunTime}, "guard of")
				expectOverflow(t, boardtest.Firmware{Source: source, Device: withoutGuard(t, device), Settings: atRunTime}, "limit checks")
			})
		}
	}
}

func TestProtectedRecursionThatFitsRuns(t *testing.T) {
	source := strings.Replace(stackSource(t, "runaway"), "uint.Max", "20", 1)
	for _, device := range boardtest.Families() {
		for _, file := range []string{device, withoutGuard(t, device)} {
			outcome := boardtest.Run(t, boardtest.Firmware{Source: source, Device: file, Profile: "release"}.Build(t), "")
			if want := (boardtest.Outcome{Console: "start\n3\n"}); outcome != want {
				t.Errorf("%s: got %+v, want %+v", file, outcome, want)
			}
		}
	}
}
